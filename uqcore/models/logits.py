"""Softmax and label-independent class order, for the families that compute logits."""

import numpy as np

from ..results import Array

#: Logits are clipped this far below the largest, because underflow in ``exp`` is slow.
MIN_LOGIT = -60


def class_ranks(y: Array, classes: int) -> Array:
    """Rank the classes by their first rows. Random draws made in this order ignore the labels."""
    first = np.full(classes, len(y))
    seen, rows = np.unique(y, return_index=True)
    first[seen] = rows
    return np.argsort(np.argsort(first, kind="stable"))


def probabilities(logits: Array) -> Array:
    """Softmax from (members, classes, points), which it overwrites, to (members, points, classes).

    With the points last, every step runs over long rows.
    """
    logits -= logits.max(axis=1, keepdims=True)
    np.exp(np.clip(logits, MIN_LOGIT, 0, out=logits), out=logits)
    total = logits.sum(axis=1)
    probs = np.empty((*total.shape, logits.shape[1]), logits.dtype)
    for k in range(logits.shape[1]):
        np.divide(logits[:, k], total, out=probs[..., k])
    return probs
