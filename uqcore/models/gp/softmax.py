"""Probabilities and entropies straight from logits of shape (functions, members, points).

With two classes there is one function: the log-odds of the second class.
"""

import numpy as np

from ...measures.entropy import entropy, split
from ...results import Array
from ..logits import MIN_LOGIT, probabilities

_PRODUCT_MEMBERS = 120  # a product of this many numbers down to ½ still fits float32


def to_probabilities(logits: Array) -> Array:
    """Probabilities, as (members, points, classes). May overwrite ``logits``."""
    if len(logits) == 1:
        lead = 0.5 * np.tanh(logits[0] / 2)
        return np.stack([0.5 - lead, 0.5 + lead], axis=-1)
    return probabilities(logits.swapaxes(0, 1))


def entropy_summary(logits: Array, weights: Array) -> tuple[Array, ...]:
    """Mean, total, aleatoric and epistemic without a logarithm of each probability.

    Overwrites ``logits``.
    """
    weights = weights.astype(logits.dtype)
    mean, nats = (_two if len(logits) == 1 else _many)(logits, weights)
    mean = np.clip(mean, 0, 1, dtype=float)
    u = split(entropy(mean), nats / np.log(2))
    return mean, u.total, u.aleatoric, u.epistemic


def _two(logits: Array, weights: Array) -> tuple[Array, Array]:
    """With log-odds f and t = |p - ½|, a member's entropy is |f| (½ - t) - ln(½ + t)."""
    (f,) = logits
    with np.errstate(over="ignore"):
        t = np.exp(f)
    t += 1
    first = weights @ np.reciprocal(t, out=t)
    t -= 0.5
    np.abs(t, out=t)
    nats = 0.5 * (weights @ np.abs(f, out=f))
    f *= t
    nats -= weights @ f
    t += 0.5
    if len(weights) <= _PRODUCT_MEMBERS and weights.min() == weights.max():
        nats -= np.log(t.prod(axis=0)) * weights[0]
    else:
        nats -= weights @ np.log(t)
    return np.column_stack([first, 1 - first]), nats


def _many(logits: Array, weights: Array) -> tuple[Array, Array]:
    """A member's entropy is ln Σ exp l - Σ p l."""
    logits -= logits.max(axis=0)
    p = np.exp(np.clip(logits, MIN_LOGIT, 0, out=logits))
    sums = p.sum(axis=0)
    p /= sums
    logits *= p
    return np.ascontiguousarray((weights @ p).T), weights @ (np.log(sums) - logits.sum(axis=0))
