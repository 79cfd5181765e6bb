"""Credal prediction: the classes that no other class dominates."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..blocks import by_blocks
from ..errors import InputError
from ..results import Array
from .validation.problem import as_frame

_BLOCK_VALUES = 1_000_000  # members × rows × classes at one time, to bound memory


def undominated(members: ArrayLike) -> Array:
    """Find the classes that no other class dominates.

    A class dominates another if every member, and so every mixture of them, finds it more probable.

    Parameters
    ----------
    members : array-like of shape (members, points, classes)
        Each member's class probabilities.

    Returns
    -------
    ndarray of bool, shape (points, classes)
        True for the classes in each point's set. No set is empty.

    Examples
    --------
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
    """Predict each row's set of undominated classes.

    Parameters
    ----------
    model : estimator
        A fitted classifier from ``make_model``.
    X : DataFrame or array of shape (rows, features)
        In raw units. Rows are processed in blocks, so there may be any number.

    Returns
    -------
    ndarray of bool, shape (rows, classes)
        True for the classes in each row's set, in the order of ``model.classes_``.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> ev.predict_credal(model.fit(data.X, data.y), [[-2, -1], [2, 1]]).tolist()
    [[True, False], [False, True]]
    """
    if model.task != "classification":
        raise InputError("Credal sets are sets of classes. For numbers, use conformal intervals.")
    frame = as_frame(X)
    rows = frame.iloc if frame is X else frame.to_numpy()

    def work(block: slice) -> tuple[Array]:
        return (undominated(model.predict_members(rows[block])),)

    return by_blocks(work, len(frame), _BLOCK_VALUES // (model.n_members * len(model.classes_)))[0]
