import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import entropy

import uqcore as uq


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ([[1, 0], [0, 1]], (1, 0, 1)),
        ([[0.5, 0.5]] * 2, (1, 1, 0)),
        ([[1, 0]], (0, 0, 0)),
        (np.float32([[0.1, 0.2, 0.7]] * 77), (1.15678, 1.15678, 0)),
        ([[t, 1 - t] for t in (np.arange(5000) + 0.5) / 5000], (1, 0.7213, 0.2787)),
    ],
)
def test_known_entropies(members, expected):
    u = uq.decompose(np.asarray(members)[:, None])
    np.testing.assert_allclose([u.total[0], u.aleatoric[0], u.epistemic[0]], expected, atol=1e-4)
    assert u.epistemic[0] >= 0


def test_weighted_measures_against_their_definitions():
    rng = np.random.default_rng(0)
    probs, weights = rng.dirichlet([0.3] * 4, size=(9, 30_000)), rng.random(9)
    mean = np.average(probs, axis=0, weights=weights)
    divergence = np.average(entropy(probs, mean, base=2, axis=2), axis=0, weights=weights)
    u, v = uq.decompose(probs, weights), uq.decompose(probs, weights, "variance")
    np.testing.assert_allclose(u.epistemic, divergence, atol=1e-12)
    np.testing.assert_allclose(u.total, entropy(mean, base=2, axis=1), atol=1e-12)
    spread = np.average((probs - mean) ** 2, axis=0, weights=weights).sum(axis=1)
    np.testing.assert_allclose(v.epistemic, spread, atol=1e-12)
    np.testing.assert_allclose(v.total, 1 - (mean**2).sum(axis=1), atol=1e-12)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([[[np.nan, 1]]],), "NaN"),
        (([[[-0.2, 1.2]]],), "negative"),
        (([[[0.2, 0.2]]],), "sum to 1"),
        (([[[np.inf, 0]]],), "sum to 1"),
        (([[0.5, 0.5]],), "shape"),
        (([[["a", "b"]]],), "numbers"),
        (([[[0.5, 0.5]]], [1, 1]), "2 weights for 1"),
        (([[[0.5, 0.5]]], [0]), "not all zero"),
        (([[[0.5, 0.5]]], None, "gini"), "no measure"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(uq.InputError, match=words):
        uq.decompose(*arguments)


def test_the_core_loads_no_user_interface():
    code = "import sys, uqcore; print({'streamlit', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
