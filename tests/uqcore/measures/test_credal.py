from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import entr, logsumexp, softmax

from uqcore import MEASURES, InputError, decompose
from uqcore.blocks import single_threaded_blas
from uqcore.measures.credal import credal_outline

CREDAL = ["levi", "levi-hartley", "gs"]


@pytest.fixture(autouse=True)
def one_blas_thread():
    """The references work on tiny matrices, which BLAS's threads slow down many times over."""
    with single_threaded_blas():
        yield


def bits(p):
    return entr(p).sum(axis=-1) / np.log(2)


def highest(members):
    """By duality S* = min over θ of log Σ exp θ - min_m θ·p_m, which shares nothing with ours."""
    classes = members.shape[1]
    rows = np.column_stack([members, -np.ones(len(members))])
    theta = minimize(
        lambda v: logsumexp(v[:-1]) - v[-1],
        np.zeros(classes + 1),
        jac=lambda v: np.append(softmax(v[:-1]), -1),
        constraints={"type": "ineq", "fun": lambda v: rows @ v, "jac": lambda v: rows},
        method="SLSQP",
        options={"ftol": 1e-11, "maxiter": 500},
    ).x[:-1]
    return (logsumexp(theta) - (members @ theta).min()) / np.log(2)


def hartley(members):
    def subsets(of):
        return [s for size in range(1, len(of) + 1) for s in combinations(of, size)]

    lowest = {A: members[:, A].sum(axis=1).min() for A in subsets(range(members.shape[1]))}
    return sum(
        (-1) ** (len(A) - len(B)) * lowest[B] * np.log2(len(A)) for A in lowest for B in subsets(A)
    )


def awkward(members, classes, points, seed=0):
    """Sets that are wide, narrow, sparse, on a lattice, on a line or full of duplicates."""
    rng = np.random.default_rng(seed)
    sets = []
    for i in range(points):
        logits = rng.normal(size=classes) * rng.choice([0.2, 1, 4])
        logits = logits + rng.normal(size=(members, classes)) * rng.choice([1e-4, 0.1, 1, 8])
        p = softmax(logits, axis=1)
        if i % 5 == 1:
            p = p * ((rng.random(p.shape) < 0.5) | (p == p.max(axis=1, keepdims=True)))
        elif i % 5 == 2:
            p = rng.multinomial(rng.integers(1, 7), p)
        elif i % 5 == 3:
            p = p[0] + rng.random((members, 1)) * (p[-1] - p[0])
        elif i % 5 == 4:
            p = p[rng.integers(members, size=members)]
        sets.append(p / p.sum(axis=1, keepdims=True))
    return np.stack(sets, axis=1)


@pytest.mark.parametrize("classes", [2, 3, 4, 5])
@pytest.mark.parametrize("members", [1, 2, 5, 40])
def test_levi_agents_match_brute_force(members, classes):
    probs = awkward(members, classes, 25)
    sets = probs.transpose(1, 0, 2)
    weights = np.full(members, 1 / members)
    total, size = np.array([(highest(s), hartley(s)) for s in sets]).T
    for dtype in (np.float64, np.float32):
        levi = MEASURES["levi"].parts(probs.astype(dtype), weights)
        split = MEASURES["levi-hartley"].parts(probs.astype(dtype), weights)
        assert_allclose(levi.total, total, atol=3e-4)
        assert_allclose(levi.aleatoric, bits(probs).min(axis=0), atol=3e-4)
        assert_allclose(split.total, total, atol=3e-4)
        assert_allclose(split.epistemic, size, atol=3e-4)
        for u in (levi, split):
            assert u.aleatoric.min() >= 0 and u.epistemic.min() >= 0


@pytest.mark.parametrize("classes", [2, 3, 4, 5])
def test_gs_is_the_mean_over_levels(classes):
    probs = awkward(8, classes, 15, seed=1)
    weights = np.array([3, 10, 0, 7, 7, 1, 5, 9])
    u = decompose(probs, weights, "gs")
    for point, members in enumerate(probs.transpose(1, 0, 2)):
        cuts = [members[weights >= level] for level in range(1, 11)]
        assert u.total[point] == pytest.approx(np.mean([highest(c) for c in cuts]), abs=3e-4)
        assert u.epistemic[point] == pytest.approx(np.mean([hartley(c) for c in cuts]), abs=3e-4)


def test_two_classes_by_hand():
    probs = np.array([[[0.2, 0.8], [0.1, 0.9]], [[0.7, 0.3], [0.3, 0.7]]])
    levi, split = decompose(probs, measure="levi"), decompose(probs, measure="levi-hartley")
    assert_allclose(levi.total, [1, 0.881291], atol=1e-6)
    assert_allclose(levi.aleatoric, [0.721928, 0.468996], atol=1e-6)
    assert_allclose(split.epistemic, [0.5, 0.2])


@pytest.mark.parametrize("measure", CREDAL)
@pytest.mark.parametrize("classes", [1, 2, 3, 5, 10])
def test_complete_ignorance_is_all_epistemic(measure, classes):
    u = decompose(np.eye(classes)[:, None], measure=measure)
    assert_allclose([u.total, u.epistemic], np.log2(classes), atol=3e-4)


@pytest.mark.parametrize("measure", CREDAL)
@pytest.mark.parametrize("classes", [2, 3, 4])
def test_order_and_weightless_members_do_not_matter(measure, classes):
    probs, weights = awkward(6, classes, 50), np.arange(6.0)
    u = decompose(probs, weights, measure)
    other = decompose(probs[:0:-1, :, ::-1], weights[:0:-1], measure)
    assert_allclose(u.total, other.total, atol=3e-4)
    assert_allclose(u.epistemic, other.epistemic, atol=3e-4)
    assert decompose(probs[:, :0], weights, measure).total.shape == (0,)


def test_gs_with_equal_weights_is_levi_hartley():
    probs = awkward(7, 3, 20)
    assert_array_equal(
        decompose(probs, measure="gs").epistemic, decompose(probs, measure="levi-hartley").epistemic
    )


def test_only_the_exponential_measures_limit_the_classes():
    probs = awkward(12, 20, 5)
    expected = [highest(members) for members in probs.transpose(1, 0, 2)]
    assert_allclose(decompose(probs, measure="levi").total, expected, atol=3e-4)
    for measure in ("levi-hartley", "gs"):
        with pytest.raises(InputError, match="at most 10 classes"):
            decompose(probs, measure=measure)


def test_outline_walks_around_the_polygon():
    square = np.array([[0.2, 0.2], [0.4, 0.4], [0.3, 0.3], [0.2, 0.4], [0.4, 0.2], [0.4, 0.2]])
    outline = credal_outline(np.column_stack([square, 1 - square.sum(axis=1)]))[:, :2]
    assert_allclose(np.linalg.norm(outline - np.roll(outline, 1, axis=0), axis=1), [0.2] * 4)


def test_outline_of_a_line_and_of_a_point():
    line = [[0.25, 0.5, 0.25], [0.5, 0.5, 0], [0, 0.5, 0.5]]
    assert_array_equal(credal_outline(line), line[1:])
    assert_array_equal(credal_outline([line[0]] * 4), line[:1])
    assert_array_equal(credal_outline([[0.3, 0.7]]), [[0.3, 0.7]])
    with pytest.raises(InputError, match="2 or 3"):
        credal_outline(np.eye(4))
