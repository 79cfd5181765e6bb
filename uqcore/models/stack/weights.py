"""Weights and temperatures from held-out predictions: stacking (Wolpert 1992; Yao et al. 2018)."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, ndtr, softmax

from ...results import Array
from ..gp.sites import dispersion_of

# Stacking weights are noisy where families predict alike. So each family starts with the credit
# for a part of a row, and a few more rows are shared by each one's chance of being the best alone.
_EQUAL_ROWS, _EARNED_ROWS = 0.5, 10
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
    own = np.array([_best_mixture(family[None], y, rows, np.zeros(1))[1] for family in logits])
    calibrated = logits * own[:, None, None]
    losses = -rows * log_softmax(calibrated, axis=1)[:, y, np.arange(len(y))]
    weights, common = _best_mixture(calibrated, y, rows, _prior_rows(losses))
    return weights, own * common


def _prior_rows(losses: Array) -> Array:
    """Return the Dirichlet prior's counts, by paired z-tests on (families, rows) of losses."""
    excess = losses - losses[losses.sum(axis=1).argmin()]
    chances = ndtr(-excess.mean(axis=1) * losses.shape[1] ** 0.5 / (excess.std(axis=1) + _TINY))
    return _EQUAL_ROWS + _EARNED_ROWS * chances / chances.sum()


def _best_mixture(logits: Array, y: Array, rows: Array, prior_rows: Array) -> tuple[Array, float]:
    """Return the weights, and the one inverse temperature, with the lowest log loss."""
    true = np.s_[:, y, np.arange(len(y))]

    def loss(x: Array) -> tuple[float, Array]:
        log_weights, log_sharpness = log_softmax(x[:-1]), x[-1]
        sharpened = logits * np.exp(log_sharpness)
        p = softmax(sharpened, axis=1)
        joint = np.exp(log_weights)[:, None] * p[true] + _TINY
        credit = rows * joint / joint.sum(axis=0)
        counts = credit.sum(axis=1) + prior_rows
        pull = log_sharpness / _LOG_SHARPNESS_SD**2
        by_weights = np.exp(log_weights) * counts.sum() - counts
        by_sharpness = pull - np.vdot(credit, sharpened[true] - (p * sharpened).sum(axis=1))
        prior = pull * log_sharpness / 2 - prior_rows @ log_weights
        return prior - rows @ np.log(joint.sum(axis=0)), np.r_[by_weights, by_sharpness]

    best = minimize(loss, np.zeros(len(logits) + 1), jac=True, method="L-BFGS-B").x
    return softmax(best[:-1]), float(np.exp(best[-1]))


def mean_weights(means: Array, y: Array, rows: Array) -> Array:
    """Find the weights whose average of (families, rows) of means has the lowest squared error."""
    errors = means - y
    rows = rows / dispersion_of(np.square(errors).mean(axis=0) + _TINY)
    prior_rows = _prior_rows(rows * np.square(errors))
    products = (rows * errors) @ errors.T / rows.sum() + _TINY

    def loss(x: Array) -> tuple[float, Array]:
        weights = softmax(x)
        error = weights @ products @ weights
        pull = rows.sum() * weights * (products @ weights) / error - prior_rows
        value = rows.sum() / 2 * np.log(error) - prior_rows @ log_softmax(x)
        return value, pull - weights * pull.sum()

    return softmax(minimize(loss, np.zeros(len(means)), jac=True, method="L-BFGS-B").x)
