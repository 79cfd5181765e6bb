"""Shannon entropy and mutual information (Depeweg et al. 2018; Shaker and Hüllermeier 2020)."""

import math

import numpy as np

from ..results import Array, Uncertainty

_BIT = math.log(2)


def _p_log_p(probs: Array) -> Array:
    """In nats, because NumPy's natural logarithm is its quickest."""
    terms = np.maximum(probs, np.finfo(probs.dtype).tiny)  # so that 0 log 0 = 0
    np.log(terms, out=terms)
    terms *= probs
    return terms


def sum_classes(values: Array) -> Array:
    """Sum over the last axis; for a short axis a product is several times faster than ``sum``."""
    classes = values.shape[-1]
    return (values.reshape(-1, classes) @ np.ones(classes, values.dtype)).reshape(values.shape[:-1])


def average(values: Array, weights: Array) -> Array:
    """The weighted mean over the first axis, that of the members."""
    flat = values.reshape(len(values), -1)
    return (weights.astype(values.dtype) @ flat).reshape(values.shape[1:])


def entropy(probs: Array) -> Array:
    """H(p) = -Σ p log₂ p over the last axis, in bits.

    >>> entropy(np.array([[0.5, 0.5], [1.0, 0.0]]))
    array([1., 0.])
    """
    return 0.0 - sum_classes(_p_log_p(probs)) / _BIT


def split(total: Array, aleatoric: Array) -> Uncertainty:
    """Epistemic is what aleatoric leaves of the total; rounding may not make either negative."""
    total = np.maximum(total, 0)
    aleatoric = np.clip(aleatoric, 0, total)
    return Uncertainty(total, aleatoric, total - aleatoric)


def entropy_parts(probs: Array, weights: Array) -> Uncertainty:
    """total = H(Σ w p), aleatoric = Σ w H(p), epistemic = their difference."""
    aleatoric = -sum_classes(average(_p_log_p(probs), weights)) / _BIT
    return split(entropy(average(probs, weights)), aleatoric)
