"""Gaussian approximations to each row's likelihood, given the current posterior.

A marginal is (means, variances) and a site is (curvature, shift), all of shape (functions, rows).
Sites are expectations under the marginal. Evaluated at its mode, as in the Laplace approximation,
they leave the model underconfident on classes that are cleanly separated.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from ...results import Array

#: One marginal, or one site, for each ``Latent`` of a model.
Pairs = list[tuple[Array, Array]]
#: The target and the marginals -> the sites.
Likelihood = Callable[[Array, Pairs], Pairs]

# The logistic function as a mixture of three normal distribution functions, to within 0.00005
# (Monahan and Stefanski 1992). Unlike it, they can be averaged over a Gaussian exactly.
_SHARES = np.array([0.2522016, 0.5852250, 0.1625734])[:, None, None]
_SLOPES = np.array([0.9079308, 0.5777873, 0.3640377])[:, None, None]
_MIN_NOISE = 1e-6  # of the target's variance, so that exact targets have a finite precision
# E[exp(-g)] grows exponentially with g's variance, which is large while g is still unknown.
_MAX_LOG_NOISE_VARIANCE = 2
# The mean weighs a row by its own noise variance to this power, and by the average one for the
# rest. At 1, large values lose all weight; at 0, noisy regions set the length scales for all.
_OWN_NOISE_POWER = 0.5
# A row counts as at most this many standard deviations off, or one freak value would make a spike.
_MAX_PULL = 10
_MAX_SQUARED_Z = 200  # underflow in ``exp`` is slow


def expected_sigmoid(mean: Array, variance: Array) -> tuple[Array, Array]:
    """E[σ(f)] and E[σ'(f)] for f ~ N(mean, variance)."""
    slopes = (_SLOPES**-2 + variance) ** -0.5
    z = slopes * mean
    density = np.exp(-0.5 * np.minimum(z * z, _MAX_SQUARED_Z)) / np.sqrt(2 * np.pi)
    return (_SHARES * ndtr(z)).sum(axis=0), (_SHARES * slopes * density).sum(axis=0)


def class_sites(y: Array, marginals: Pairs) -> Pairs:
    """Two classes have one function, the log-odds. More have one each, twice the class's logit,
    and each class is compared pairwise with the row's most probable class."""
    ((mean, variance),) = marginals
    if len(mean) == 1:
        (p, curvature), observed = expected_sigmoid(mean, variance), y
    else:
        top = mean.argmax(axis=0), np.arange(len(y))
        wins, slope = expected_sigmoid((mean - mean[top]) / 2, (variance + variance[top]) / 2)
        odds = wins / (1 - wins)
        p = odds / odds.sum(axis=0)
        curvature = slope * (1 - p) / ((1 - wins) ** 2 * odds.sum(axis=0))
        observed = y == np.arange(len(mean))[:, None]
    return [(curvature, curvature * mean + observed - p)]


def constant_noise_sites(y: Array, marginals: Pairs) -> Pairs:
    """y ~ N(f, σ²), with the σ² that maximises the evidence bound."""
    ((mean, variance),) = marginals
    precision = np.full_like(mean, 1 / (np.mean((y - mean) ** 2 + variance) + _MIN_NOISE))
    return [(precision, precision * y)]


def regression_sites(y: Array, marginals: Pairs) -> Pairs:
    """y ~ N(f, exp g): one function for the mean, and one for the log of the noise variance.

    The plain Gaussian sites fail on skewed noise. The noise level rises around each large value,
    the mean then ignores that value, and it sinks to the mode. Both sites are tempered against
    this: the mean's as in β-NLL (Seitzer et al. 2022), the noise's as in a quasi-likelihood.
    """
    (mean, variance), (log_noise, log_noise_variance) = marginals
    inflation = np.minimum(log_noise_variance, _MAX_LOG_NOISE_VARIANCE) / 2
    noise = np.exp(np.maximum(log_noise, np.log(_MIN_NOISE)) - inflation)
    tempered = noise**_OWN_NOISE_POWER * noise.mean() ** (1 - _OWN_NOISE_POWER)
    error = (y - mean) ** 2
    precision = 1 / np.maximum(tempered, error / _MAX_PULL**2)
    scaled_error = (error + variance + _MIN_NOISE) / noise
    curvature = np.maximum(scaled_error, 1) / 2
    shift = curvature * log_noise + (scaled_error - 1) / 2
    dispersion = dispersion_of(scaled_error)
    return [(precision, precision * y), (curvature / dispersion, shift / dispersion)]


def dispersion_of(squares: Array) -> float:
    """Return how many times more these squared errors vary than normal ones, and at least 1.

    That many rows of a heavy-tailed target say as much about the noise level as one normal row.
    """
    return max(float(squares.var() / squares.mean() ** 2) / 2, 1.0)
