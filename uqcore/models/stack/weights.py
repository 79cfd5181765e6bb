"""Weights and temperatures from held-out predictions: stacking (Wolpert 1992; Yao et al. 2018)."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ...results import Array
from ..gp.sites import dispersion_of

# Each family starts with the credit for this many rows, so that a few rows cannot rule one out.
_PRIOR_ROWS = 1.5
_LOG_SHARPNESS_SD = 0.5  # of the Gaussian prior on the logarithm of an inverse temperature
_TINY = 1e-12


def class_weights(logits: Array, y: Array, rows: Array) -> tuple[Array, Array]:
    """Find the families' weights and inverse temperatures, by their log loss.

    ``logits`` is (families, outputs, rows); a single output is the second class's log-odds.
    ``rows`` holds the rows' weights.

    Each family is calibrated alone, and the mixture then gets one more temperature. Fitted jointly,
    one family turns sharp and another flat, and that would pass for disagreement.
    """
    if logits.shape[1] == 1:
        logits = np.concatenate([np.zeros_like(logits), logits], axis=1)
    own = np.array([_best_mixture(family[None], y, rows)[1] for family in logits])
    weights, common = _best_mixture(logits * own[:, None, None], y, rows)
    return weights, own * common


def _best_mixture(logits: Array, y: Array, rows: Array) -> tuple[Array, float]:
    """Return the weights, and the one inverse temperature, with the lowest log loss."""
    true = np.s_[:, y, np.arange(len(y))]

    def loss(x: Array) -> tuple[float, Array]:
        log_weights, log_sharpness = log_softmax(x[:-1]), x[-1]
        sharpened = logits * np.exp(log_sharpness)
        p = softmax(sharpened, axis=1)
        joint = np.exp(log_weights)[:, None] * p[true] + _TINY
        credit = rows * joint / joint.sum(axis=0)
        counts = credit.sum(axis=1) + _PRIOR_ROWS
        pull = log_sharpness / _LOG_SHARPNESS_SD**2
        by_weights = np.exp(log_weights) * counts.sum() - counts
        by_sharpness = pull - np.vdot(credit, sharpened[true] - (p * sharpened).sum(axis=1))
        prior = pull * log_sharpness / 2 - _PRIOR_ROWS * log_weights.sum()
        return prior - rows @ np.log(joint.sum(axis=0)), np.r_[by_weights, by_sharpness]

    best = minimize(loss, np.zeros(len(logits) + 1), jac=True, method="L-BFGS-B").x
    return softmax(best[:-1]), float(np.exp(best[-1]))


def mean_weights(means: Array, y: Array, rows: Array) -> Array:
    """Find the weights whose average of (families, rows) of means has the lowest squared error."""
    errors = means - y
    rows = rows / dispersion_of(np.square(errors).mean(axis=0) + _TINY)
    products = (rows * errors) @ errors.T / rows.sum() + _TINY

    def loss(x: Array) -> tuple[float, Array]:
        weights = softmax(x)
        error = weights @ products @ weights
        pull = rows.sum() * weights * (products @ weights) / error - _PRIOR_ROWS
        value = rows.sum() / 2 * np.log(error) - _PRIOR_ROWS * log_softmax(x).sum()
        return value, pull - weights * pull.sum()

    return softmax(minimize(loss, np.zeros(len(means)), jac=True, method="L-BFGS-B").x)
