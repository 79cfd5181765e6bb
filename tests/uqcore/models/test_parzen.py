import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import digamma
from sklearn.metrics.pairwise import rbf_kernel

import uqcore as uq
from uqcore.measures import relative_likelihood

MOONS = uq.WORLDS["moons"].sample(200)
PROBE = np.random.default_rng(0).normal(size=(30, 2))


def test_counts_are_a_gaussian_window_and_give_the_likelihood():
    model = uq.make_model("parzen", width=0.3).fit(MOONS.X, MOONS.y)
    rows, points = (model._encoded(X).astype(float) for X in (MOONS.X, PROBE))
    window = rbf_kernel(points, rows, gamma=1 / (2 * 0.3**2))
    counts = [window @ (MOONS.y == label).to_numpy() for label in "AB"]
    assert_allclose(model.window_counts(PROBE).T, counts, atol=1e-9)
    u, expected = model.uncertainty(PROBE, "likelihood"), relative_likelihood(*counts)
    assert_allclose(u.epistemic, expected.epistemic, atol=1e-8)


@pytest.mark.parametrize("world", ["moons", "three"])
def test_members_have_the_mean_and_entropy_of_the_dirichlet_posterior(world):
    data = uq.WORLDS[world].sample(200)
    model = uq.make_model("parzen", n_members=1_024).fit(data.X, data.y)
    alpha = model.window_counts(PROBE) + 1
    size = alpha.sum(axis=1, keepdims=True)
    nats = (alpha / size * (digamma(size + 1) - digamma(alpha + 1))).sum(axis=1)
    u = model.assess(PROBE)
    assert_allclose(u.mean, alpha / size, atol=2e-3)
    assert_allclose(u.aleatoric, nats / np.log(2), atol=4e-3)


def test_far_from_the_data_it_is_completely_ignorant():
    model = uq.make_model("parzen").fit(MOONS.X, MOONS.y)
    u = model.uncertainty([[40, 40]])
    assert_allclose([u.aleatoric[0], u.epistemic[0]], [0.7213, 0.2787], atol=0.02)
    assert model.uncertainty([[40, 40]], "likelihood").epistemic == pytest.approx(1)


def test_members_are_smooth_and_ignore_the_batch_and_the_labels():
    line = np.column_stack([np.linspace(-2, 2, 2_000), np.zeros(2_000)])
    model = uq.make_model("parzen").fit(MOONS.X, MOONS.y)
    members = model.predict_members(line)
    assert np.abs(np.diff(members, axis=1)).max() < 0.01
    assert_allclose(model.predict_members(line[700:701]), members[:, 700:701], atol=1e-12)
    swapped = uq.make_model("parzen").fit(MOONS.X, MOONS.y == "A")
    assert_allclose(swapped.predict_members(line)[..., ::-1], members, atol=1e-12)


def test_a_fine_pattern_gets_a_narrower_window():
    fine, broad = (uq.WORLDS[name].sample(500) for name in ("spirals", "gaussians"))
    widths = [uq.make_model("parzen").fit(data.X, data.y).width_ for data in (fine, broad)]
    assert widths[0] < widths[1]
    with pytest.raises(uq.InputError, match="width"):
        uq.make_model("parzen", width=0).fit(MOONS.X, MOONS.y)
