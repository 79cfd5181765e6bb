"""Credal prediction: the classes that no other class beats in every member's eyes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..blocks import by_blocks
from ..errors import InputError
from ..results import Array
from .rows import as_frame

_BLOCK_VALUES = 1_000_000


def undominated(members: ArrayLike) -> Array:
    """(members, points, classes) -> (points, classes), True for the classes in each point's set.

    A class dominates another if every member, and so every mixture of them, finds it more probable.

    >>> undominated([[[0.5, 0.4, 0.1]], [[0.3, 0.5, 0.2]]])
    array([[ True,  True, False]])
    """
    probs = np.asarray(members, dtype=float)
    if probs.ndim != 3 or 0 in probs.shape[::2] or np.isnan(probs).any():
        raise InputError("Members must be probabilities of the shape (members, points, classes).")
    kept = np.ones(probs.shape[1:], dtype=bool)
    # Dominance is transitive, so a class that is already out need not be tried against the rest.
    for leader in np.argsort(-probs[0], axis=1).T[:-1]:
        points = np.flatnonzero(kept[np.arange(len(kept)), leader])
        ahead = probs[:, points, leader[points], None] > probs[:, points]
        kept[points] &= ~ahead.all(axis=0)
    return kept


def predict_credal(model: Any, X: Any) -> Array:
    """``undominated`` for a fitted classifier at any number of rows, as (rows, classes)."""
    if model.task != "classification":
        raise InputError("Credal sets are sets of classes. For numbers, use conformal intervals.")
    frame = as_frame(X)
    rows = frame.iloc if frame is X else frame.to_numpy()

    def work(block: slice) -> tuple[Array]:
        return (undominated(model.predict_members(rows[block])),)

    return by_blocks(work, len(frame), _BLOCK_VALUES // (model.n_members * len(model.classes_)))[0]
