"""The Gaussian process, against exact references."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel

import uqcore as uq
from uqcore.models.gp.latent import Latent, Prior
from uqcore.models.gp.sites import expected_sigmoid


def test_one_more_point_does_not_make_the_map_jump():
    world = uq.WORLDS["moons"]
    new = world.sample(500, seed=9).X
    samples = [world.sample(rows, seed=0) for rows in range(300, 310)]
    maps = [uq.make_model("gp").fit(data.X, data.y).uncertainty(new).total for data in samples]
    assert np.abs(np.diff(maps, axis=0)).mean(axis=1).max() < 0.03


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
