import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq, minimize
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

import uqcore as uq
from uqcore.blocks import single_threaded_blas

MOONS = uq.WORLDS["moons"].sample(100)
PROBE = 2 * np.random.default_rng(0).normal(size=(6, 2))


@pytest.fixture(autouse=True)
def one_blas_thread():
    """The references work on tiny matrices, which BLAS's threads slow down many times over."""
    with single_threaded_blas():
        yield


def design(model, X):
    return model._design(model._encoded(X))


def table(kind):
    rng = np.random.default_rng(0)
    rows, features = {"one row": (1, 2), "wide": (60, 30)}.get(kind, (80, 2))
    X = rng.normal(size=(rows, features))
    return X, X[:, 0] + (kind != "separable") * rng.normal(size=rows) > 0


def supports_by_constrained_optimisation(A, y, x):
    """The definition: for each α, the best penalised likelihood subject to h(x) = α."""
    signed = np.where(y, 1, -1)[:, None] * A

    def lowest(*constraints):
        return minimize(
            lambda w: np.logaddexp(0, -signed @ w).sum() + w @ w / 2,
            np.zeros(len(x)),
            jac=lambda w: w - expit(-signed @ w) @ signed,
            constraints=constraints,
            method="SLSQP",
            options={"ftol": 1e-11, "maxiter": 500},
        )

    best = lowest()

    def support(x):
        def excess(logit):
            held = lowest({"type": "eq", "fun": lambda w: w @ x - logit, "jac": lambda w: x})
            return np.exp(best.fun - held.fun) - (2 * expit(logit) - 1)

        start = max(best.x @ x, 0)
        if min(excess(start), 1 - np.tanh(start / 2)) < 1e-6:
            return np.tanh(start / 2)
        return np.tanh(brentq(excess, start, start + 30, xtol=1e-5) / 2)

    return support(x), support(-x)


@pytest.mark.parametrize("kind", ["noisy", "separable", "one row", "wide"])
def test_likelihood_matches_a_direct_constrained_optimisation(kind):
    X, y = table(kind)
    model = uq.make_model("linear").fit(X, y, classes=[False, True])
    points = np.random.default_rng(1).normal(size=(4, X.shape[1])) * [[0.1], [0.5], [1], [4]]
    A = 2**0.5 * design(model, X)
    supports = np.array(
        [supports_by_constrained_optimisation(A, y, x) for x in 2**0.5 * design(model, points)]
    )
    u = model.uncertainty(points, "likelihood")
    assert_allclose(u.epistemic, supports.min(axis=1), atol=2e-4)
    assert_allclose(u.aleatoric, 1 - supports.max(axis=1), atol=2e-4)


@pytest.mark.parametrize("kind", ["noisy", "separable"])
@pytest.mark.parametrize("order", [np.sort, np.asarray])
def test_an_interpolated_likelihood_map_matches_its_cells(kind, order):
    model = uq.make_model("linear").fit(*table(kind))
    rng = np.random.default_rng(0)
    xs, ys = np.linspace(-3, 3, 120), order(rng.permutation(np.linspace(-3, 3, 40)))
    i, j = rng.integers(40, size=400), rng.integers(120, size=400)
    cells = model.uncertainty(np.column_stack([xs[j], ys[i]]), "likelihood")
    grid = uq.uncertainty_map(model, xs, ys, "likelihood")
    assert_allclose(grid.epistemic[i, j], cells.epistemic, atol=2e-3)
    assert_allclose(grid.aleatoric[i, j], cells.aleatoric, atol=2e-3)


@pytest.mark.parametrize("measure", ["entropy", "likelihood"])
def test_swapping_the_labels_changes_nothing(measure):
    u, swapped = (
        uq.make_model("linear").fit(MOONS.X, MOONS.y == label).uncertainty(PROBE, measure)
        for label in "AB"
    )
    assert_allclose(u.epistemic, swapped.epistemic, atol=1e-9)
    assert_allclose(u.aleatoric, swapped.aleatoric, atol=1e-9)


def test_members_surround_the_weights_that_scikit_learn_finds():
    data = uq.WORLDS["five"].sample(200)
    model = uq.make_model("linear", n_members=7).fit(data.X, data.y)
    peer = LogisticRegression(fit_intercept=False, tol=1e-10, max_iter=1_000)
    assert_allclose(
        model.weights_.mean(axis=0), peer.fit(design(model, data.X), data.y).coef_, atol=1e-4
    )


@pytest.mark.parametrize("world, exact", [("three", True), ("moons", True), ("moons", False)])
def test_the_draws_have_the_covariance_of_the_laplace_posterior(world, exact):
    limit = None if exact else 0  # with two classes the Kronecker product loses nothing
    data = uq.WORLDS[world].sample(60)
    model = uq.make_model("linear", n_members=40_000, max_exact_weights=limit).fit(data.X, data.y)
    A, classes = design(model, data.X), len(data.classes)
    probs = softmax(A @ model.weights_.mean(axis=0).T, axis=1)
    precision = np.eye(3 * classes) + sum(
        np.kron(np.diag(p) - np.outer(p, p), np.outer(a, a)) for p, a in zip(probs, A, strict=True)
    )
    differences = np.kron(np.eye(classes) - 1 / classes, np.eye(3))
    expected = differences @ np.linalg.inv(precision) @ differences
    drawn = np.cov(model.weights_.reshape(40_000, -1).T)
    assert_allclose(drawn, expected, atol=0.04 * expected.max())


def test_separable_classes_are_told_apart_with_doubt_between_them():
    X = np.r_[np.linspace(-3, -2, 20), np.linspace(2, 3, 20)][:, None]
    u = uq.make_model("linear").fit(X, X[:, 0] > 0).assess([[-2.5], [0], [2.5]])
    assert_allclose(u.mean[:, 1], [0, 0.5, 1], atol=0.08)
    assert u.epistemic.argmax() == 1
