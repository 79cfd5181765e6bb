"""The law of total variance, for classes (Sale et al. 2024) and numbers (Kendall and Gal 2017)."""

import numpy as np

from ..results import Array, Uncertainty
from .entropy import average, split, sum_classes


def label_variance(probs: Array) -> Array:
    """Σ p(1 - p) over the last axis."""
    return sum_classes(probs * (1 - probs))


def variance_parts(probs: Array, weights: Array) -> Uncertainty:
    """aleatoric = Σ_k E[p_k (1 - p_k)], epistemic = Σ_k Var(p_k)."""
    return split(label_variance(average(probs, weights)), average(label_variance(probs), weights))


def regression_parts(means: Array, variances: Array, weights: Array) -> Uncertainty:
    """aleatoric = the mean of the variances, epistemic = the variance of the means."""
    aleatoric = average(variances, weights)
    epistemic = average(np.square(means - average(means, weights)), weights)
    return Uncertainty(aleatoric + epistemic, aleatoric, epistemic)
