"""The default model must be true: checked against the toy worlds' exact answers."""

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.metrics import log_loss, roc_auc_score

import uqcore as uq
from uqcore.measures.entropy import entropy
from uqcore.models.gp.latent import Latent, Prior
from uqcore.models.gp.sites import expected_sigmoid

SEEDS = range(3)


def fitted(world, rows, seed, columns=slice(None)):
    data = world.sample(rows, seed=seed)
    return uq.make_model("gp", task=world.task).fit(data.X.iloc[:, columns], data.y)


@pytest.mark.parametrize(
    "name",
    [
        "moons",
        "three",
        *(
            pytest.param(name, marks=pytest.mark.study)
            for name in ("gaussians", "rings", "xor", "gap", "five")
        ),
    ],
)
def test_overlapping_worlds(name):
    world = uq.WORLDS[name]
    new = world.sample(1500, seed=99).X
    truth = entropy(world.truth(new))
    turn = np.linspace(0, 2 * np.pi, 100)
    far = new.mean().to_numpy() + 5 * new.std().to_numpy() * np.c_[np.cos(turn), np.sin(turn)]
    figures = []
    for seed in SEEDS:
        model = fitted(world, 2000, seed)
        u = model.uncertainty(new)
        scores = np.r_[u.epistemic, model.uncertainty(far).epistemic]
        figures.append(
            [
                np.abs(u.aleatoric - truth).mean(),
                u.epistemic[truth > 0.8].mean(),
                fitted(world, 50, seed).uncertainty(new).epistemic.mean() / u.epistemic.mean(),
                roc_auc_score(np.arange(len(scores)) >= len(new), scores),
            ]
        )
    error, in_overlap, shrinkage, auroc = np.mean(figures, axis=0)
    assert error <= 0.06
    assert in_overlap <= 0.03
    assert shrinkage >= 5
    assert auroc >= 0.98


@pytest.mark.parametrize("rows", [300, 2000])
def test_a_gap_is_noticed(rows):
    world = uq.WORLDS["gap"]
    new = world.sample(1000, seed=99).X
    for seed in SEEDS:
        model = fitted(world, rows, seed)
        between = model.uncertainty(new.assign(x1=np.linspace(-1, 1, len(new)))).epistemic
        assert between.mean() >= 5 * model.uncertainty(new).epistemic.mean()


def test_a_second_feature_removes_aleatoric_uncertainty():
    world = uq.WORLDS["diagnosis"]
    new = world.sample(2000, seed=99).X
    overlap = new[entropy(world.truth(new.iloc[:, :1])) > 0.9]
    for seed in SEEDS:
        one = fitted(world, 300, seed, slice(1)).uncertainty(overlap.iloc[:, :1])
        assert one.aleatoric.mean() >= 0.85
        assert fitted(world, 300, seed).uncertainty(overlap).aleatoric.mean() <= 0.1


def test_twenty_irrelevant_features_do_little_harm():
    data = uq.WORLDS["xor"].sample(1500)
    wide = pd.DataFrame(np.c_[data.X, np.random.default_rng(0).normal(size=(1500, 20))])
    losses = [
        log_loss(
            data.y[500:], uq.make_model("gp").fit(X[:500], data.y[:500]).predict_proba(X[500:])
        )
        for X in (data.X, wide)
    ]
    assert losses[1] <= 1.2 * losses[0]


def test_swapping_two_labels_changes_nothing():
    data = uq.WORLDS["moons"].sample(200)
    a, b = (uq.make_model("gp").fit(data.X, data.y == label).assess(data.X * 2) for label in "AB")
    np.testing.assert_allclose(a.epistemic, b.epistemic, atol=1e-6)
    np.testing.assert_allclose(a.mean, b.mean[:, ::-1], atol=1e-6)


def test_one_more_point_does_not_make_the_map_jump():
    world = uq.WORLDS["moons"]
    new = world.sample(500, seed=9).X
    maps = [fitted(world, rows, 0).uncertainty(new).total for rows in range(300, 310)]
    assert np.abs(np.diff(maps, axis=0)).mean(axis=1).max() < 0.03


@pytest.mark.parametrize("name", ["wave", "burst", "hills"])
def test_regression_finds_the_noise_and_the_gap(name):
    world = uq.WORLDS[name]
    new = world.sample(4000, seed=99)
    model = fitted(world, 2000, 0)
    u = model.assess(new.X)
    assert np.abs(np.sqrt(u.aleatoric / world.truth(new.X)[:, 1]) - 1).mean() <= 0.15
    assert 0.87 <= (np.abs(new.y - u.mean) <= norm.ppf(0.95) * np.sqrt(u.total)).mean() <= 0.93
    gap = new.X.assign(**{world.columns[0]: np.mean(world.gap)})
    assert model.uncertainty(gap).epistemic.mean() >= 5 * u.epistemic.mean()


@pytest.mark.parametrize(("mean", "deviation"), [(0, 1), (2, 0.1), (-3, 4), (12, 8)])
def test_expected_sigmoid_against_quadrature(mean, deviation):
    def average(function):
        return quad(lambda z: function(mean + deviation * z) * norm.pdf(z), -9, 9, limit=200)[0]

    value, slope = expected_sigmoid(np.array([[mean]]), np.array([[deviation**2]]))
    assert value.item() == pytest.approx(average(expit), abs=1e-4)
    assert slope.item() == pytest.approx(average(lambda f: expit(f) * expit(-f)), abs=2e-4)


def test_latent_agrees_with_an_exact_gaussian_process():
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(40, 2))
    y = np.sin(2 * Z[:, 0]) + 0.3 * rng.normal(size=40)
    latent = Latent(Prior(amplitude=1.5, limits=(1, 2), offset=0, tolerance=1e-8), features=2)
    exact = GaussianProcessRegressor(
        ConstantKernel(1.5**2) * RBF(latent.lengths), alpha=0.1, optimizer=None
    ).fit(Z, y)
    gradients = []
    latent._adam_step = lambda gradient, step: gradients.append(gradient)
    latent.select_basis(Z, most=40)
    latent.set_rows(Z)
    mean, variance = latent.infer(np.full((1, 40), 10.0), 10 * y[None], step=1)
    expected_mean, deviation = exact.predict(Z, return_std=True)
    np.testing.assert_allclose(mean[0], expected_mean, atol=1e-4)
    np.testing.assert_allclose(variance[0], deviation**2, atol=1e-4)
    slope = exact.log_marginal_likelihood(exact.kernel_.theta, eval_gradient=True)[1]
    np.testing.assert_allclose(gradients[0], slope * [2, 1, 1], rtol=0.01)


@pytest.mark.parametrize("name", ["spirals", "five", "hills"])
@pytest.mark.parametrize("reach", [0.05, 1.5, 30])
def test_the_shortcut_for_maps_loses_nothing_at_any_zoom(name, reach):
    data = uq.WORLDS[name].sample(500, noise=0.3)
    X = data.X.to_numpy()
    model = uq.make_model("gp", task=data.task).fit(X, data.y)
    xs, ys = (column.mean() + reach * np.ptp(column) * np.linspace(-0.5, 0.5, 90) for column in X.T)
    points = model.uncertainty(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    cells = uq.uncertainty_map(model, xs, ys)
    np.testing.assert_allclose(cells.total.ravel(), points.total, atol=5e-5)
    np.testing.assert_allclose(cells.epistemic.ravel(), points.epistemic, atol=5e-5)
