"""What each row tells a latent function, given what is believed about it so far.

A belief is (means, variances) and a site is (curvature, pull), all of shape (functions, rows).
Both are averaged over the belief instead of taken at its peak. Taken at the peak, as in the
Laplace approximation, they leave the model timid on classes that are cleanly separated.
"""

import numpy as np
from scipy.special import ndtr

from ...results import Array

#: One belief, or one site, for each ``Latent`` of a model.
Pairs = list[tuple[Array, Array]]

# The logistic function as a mixture of three normal distribution functions, to within 0.00005
# (Monahan and Stefanski 1992). Unlike it, they can be averaged over a Gaussian exactly.
_SHARES = np.array([0.2522016, 0.5852250, 0.1625734])[:, None, None]
_SLOPES = np.array([0.9079308, 0.5777873, 0.3640377])[:, None, None]
_LEAST_NOISE = 1e-6  # of the target's variance


def expected_sigmoid(mean: Array, variance: Array) -> tuple[Array, Array]:
    """E[σ(f)] and E[σ'(f)] for f ~ N(mean, variance)."""
    slopes = (_SLOPES**-2 + variance) ** -0.5
    z = slopes * mean
    density = np.exp(-0.5 * np.minimum(z * z, 200)) / np.sqrt(2 * np.pi)
    return (_SHARES * ndtr(z)).sum(axis=0), (_SHARES * slopes * density).sum(axis=0)


def class_sites(y: Array, beliefs: Pairs) -> Pairs:
    """Two classes have one function, the log-odds. More have one each, twice the class's logit,
    and each class is weighed in a contest of two with the row's likeliest class."""
    ((mean, variance),) = beliefs
    if len(mean) == 1:
        (p, curvature), seen = expected_sigmoid(mean, variance), y
    else:
        top = mean.argmax(axis=0), np.arange(len(y))
        wins, slope = expected_sigmoid((mean - mean[top]) / 2, (variance + variance[top]) / 2)
        odds = wins / (1 - wins)
        p = odds / odds.sum(axis=0)
        curvature = slope * (1 - p) / ((1 - wins) ** 2 * odds.sum(axis=0))
        seen = y == np.arange(len(mean))[:, None]
    return [(curvature, curvature * mean + seen - p)]


def number_sites(y: Array, beliefs: Pairs) -> Pairs:
    """y ~ N(f, exp g): one function for the mean, and one for the log of the noise variance."""
    (mean, variance), (log_noise, doubt) = beliefs
    precision = np.exp(np.minimum(doubt, 2) / 2 - np.maximum(log_noise, np.log(_LEAST_NOISE)))
    surprise = precision * ((y - mean) ** 2 + variance + _LEAST_NOISE)
    curvature = np.maximum(surprise, 1) / 2
    return [(precision, precision * y), (curvature, curvature * log_noise + (surprise - 1) / 2)]
