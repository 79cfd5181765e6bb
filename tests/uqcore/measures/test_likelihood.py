import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import xlogy

from uqcore import InputError, decompose
from uqcore.measures.likelihood import leaf_supports, relative_likelihood


def test_known_values():
    u = relative_likelihood([0, 1, 1, 5, 50, 600], [0, 0, 1, 5, 50, 600])
    assert_allclose(u.epistemic, [1, 1 / 3, 0.6180, 0.4061, 0.1828, 0.067], atol=5e-4)
    assert_allclose(u.aleatoric, [0, 0, 0.3820, 0.5939, 0.8172, 0.933], atol=5e-4)
    assert_allclose(u.total, u.aleatoric + u.epistemic)
    assert u.epistemic[2] == pytest.approx((5**0.5 - 1) / 2, abs=1e-9)


@pytest.mark.parametrize("pos, neg", [(3, 1), (0.2, 0.7), (0, 9), (40, 2.5), (1e-3, 0), (300, 280)])
def test_supports_match_the_definition_on_a_fine_grid(pos, neg):
    theta = np.linspace(0, 1, 200_001)
    log_likelihood = xlogy(pos, theta) + xlogy(neg, 1 - theta)
    plausibility = np.exp(log_likelihood - log_likelihood.max())
    expected = [np.minimum(plausibility, sign * (2 * theta - 1)).max() for sign in (1, -1)]
    assert_allclose(leaf_supports(pos, neg), expected, atol=1e-4)


def test_swapping_the_labels_changes_nothing_at_all():
    pos, neg = np.random.default_rng(0).gamma(0.3, 30, size=(2, 40, 50))
    u, swapped = relative_likelihood(pos, neg), relative_likelihood(neg, pos)
    assert u.total.shape == (40, 50)
    assert_array_equal(u.epistemic, swapped.epistemic)
    assert_array_equal(u.aleatoric, swapped.aleatoric)


@pytest.mark.filterwarnings("error")
def test_extreme_counts_stay_on_the_scale():
    counts = np.array([0, 5e-324, 1e-30, 1, 1e9, 1e18, 1e300])
    u = relative_likelihood(counts[:, None], counts)
    for part in (u.total, u.aleatoric, u.epistemic):
        assert ((part >= 0) & (part <= 1)).all()
    assert_allclose(u.epistemic[:3, :3], 1)
    assert_allclose(u.aleatoric.diagonal()[4:], 1, atol=1e-3)
    assert relative_likelihood([], []).total.shape == (0,)


@pytest.mark.parametrize(
    "pos, neg, cause",
    [(-1, 2, "negative"), (1, np.nan, "NaN"), (np.inf, 1, "finite"), ("a", 1, "numbers")],
)
def test_bad_counts_are_named(pos, neg, cause):
    with pytest.raises(InputError, match=cause):
        relative_likelihood(pos, neg)


def test_members_alone_are_not_enough():
    with pytest.raises(InputError, match="needs a likelihood"):
        decompose([[[0.5, 0.5]]], measure="likelihood")
