"""Rejection curves: the score on the rows that remain when the most uncertain are rejected."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...errors import InputError
from ...results import KINDS, Array
from ..metrics import SCORE_NAMES, Spread, format_score, score, spread
from ..validation.cross_validation import HeldOut
from ..validation.repeated_holdout import Splits

_STEPS = 100  # splits differ in size, so their curves are averaged at whole percents
_ROUNDING = 1e-9  # relative; a lead over chance below this is floating-point error


@dataclass(frozen=True, eq=False)
class AccuracyRejection:
    """One accuracy-rejection curve.

    Attributes
    ----------
    rejected : ndarray of shape (rows,)
        The share of rows rejected: 0, 1/n, ... up to all but one.
    accuracy : ndarray of shape (rows,)
        The share of correct predictions among the rows that remain.
    area : float
        The curve's mean height.
    """

    rejected: Array
    accuracy: Array
    area: float


@dataclass(frozen=True, eq=False)
class ErrorRejection:
    """One error-rejection curve, for regression.

    Attributes
    ----------
    rejected : ndarray of shape (rows,)
        The share of rows rejected: 0, 1/n, ... up to all but one.
    error : ndarray of shape (rows,)
        The RMSE of the rows that remain, in the target's unit.
    area : float
        The curve's mean height, in the target's unit.
    """

    rejected: Array
    error: Array
    area: float


@dataclass(frozen=True, eq=False)
class RejectionCurves:
    """Rejection curves over repeated splits.

    Attributes
    ----------
    score_name : {"accuracy", "RMSE"}
        Accuracy is a share; RMSE is in the target's unit.
    rejected : ndarray of shape (100,)
        The share of rows rejected: 0, 0.01, ..., 0.99.
    curves : dict of str to Spread
        The score on the remaining rows, as arrays of shape (100,). The keys are "aleatoric",
        "epistemic", "total", "random" and "oracle", which rejects the largest errors first.
    areas : dict of str to Spread
        Each curve's mean height, with the same keys.
    best : {"aleatoric", "epistemic", "total"}
        The kind of uncertainty with the best mean area.
    sentence : str
        The finding in words.
    """

    score_name: str
    rejected: Array
    curves: dict[str, Spread]
    areas: dict[str, Spread]
    best: str
    sentence: str


def accuracy_rejection(correct: ArrayLike, uncertainty: ArrayLike) -> AccuracyRejection:
    """Compute accuracy against the share of rows rejected.

    Parameters
    ----------
    correct : array-like of bool, shape (rows,)
        Whether each prediction was right.
    uncertainty : array-like of shape (rows,)
        In any unit. The highest is rejected first, and ties are averaged over all their orders.

    Returns
    -------
    AccuracyRejection
        The curve, as arrays of shape (rows,), and its area.

    Examples
    --------
    >>> accuracy_rejection([1, 0, 1, 1], [0.1, 0.9, 0.2, 0.3]).accuracy
    array([0.75, 1.  , 1.  , 1.  ])
    """
    right, ranking = _paired(correct, uncertainty)
    if not np.isin(right, (0, 1)).all():
        raise InputError("correct must hold only True and False, or 1 and 0.")
    curve = _kept_means(right, ranking)
    return AccuracyRejection(np.arange(len(curve)) / len(curve), curve, float(curve.mean()))


def error_rejection(residuals: ArrayLike, uncertainty: ArrayLike) -> ErrorRejection:
    """Compute RMSE against the share of rows rejected.

    Parameters
    ----------
    residuals : array-like of shape (rows,)
        Each row's target minus its prediction.
    uncertainty : array-like of shape (rows,)
        In any unit. The highest is rejected first, and ties are averaged over all their orders.

    Returns
    -------
    ErrorRejection
        The curve, as arrays of shape (rows,) in the target's unit, and its area.

    Examples
    --------
    >>> error_rejection([1, -7], [0.1, 0.9]).error
    array([5., 1.])
    """
    values, ranking = _paired(residuals, uncertainty)
    curve = np.sqrt(_kept_means(values**2, ranking))
    return ErrorRejection(np.arange(len(curve)) / len(curve), curve, float(curve.mean()))


def rejection_curves(splits: HeldOut | Splits) -> RejectionCurves:
    """Compute a rejection curve for each kind of uncertainty, for random order and for an oracle.

    Parameters
    ----------
    splits : HeldOut or Splits
        From ``out_of_fold`` or ``repeated_splits``. Nothing is refitted.

    Returns
    -------
    RejectionCurves
        Accuracy or RMSE at each whole percent rejected, with its spread over the splits.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> found = ev.rejection_curves(ev.repeated_splits(model, data.X, data.y, repeats=3))
    >>> found.areas["random"].mean < found.areas["total"].mean < found.areas["oracle"].mean
    True
    """
    task, steps = splits.task, np.arange(_STEPS)
    curves: dict[str, list[Array]] = {}
    areas: dict[str, list[float]] = {}
    for split in splits.each:
        orders = {kind: getattr(split.assessment, kind) for kind in KINDS}
        orders |= {"random": np.zeros(len(split.y)), "oracle": split.errors}
        for name, ranking in orders.items():
            curve = score(_kept_means(split.errors, ranking), task)
            curves.setdefault(name, []).append(curve[steps * len(curve) // _STEPS])
            areas.setdefault(name, []).append(curve.mean())
    bands = {name: spread(values) for name, values in curves.items()}
    sizes = {name: spread(values) for name, values in areas.items()}
    sign = 1 if splits.classes else -1
    best = max(reversed(KINDS), key=lambda kind: sign * sizes[kind].mean)
    start, half = bands[best].mean[[0, _STEPS // 2]]
    # A split without mistakes has none to pick out, so it says nothing either way.
    erring = [split.errors.any() for split in splits.each]
    lead = sign * np.subtract(areas[best], areas["random"])[erring]
    if not len(lead):
        sentence = "No held-out row was predicted wrongly, so rejecting rows gains nothing."
    elif spread(lead).low <= _ROUNDING * start:
        sentence = "No kind of uncertainty picks out the mistakes reliably better than chance."
    else:
        sentence = (
            f"{best.capitalize()} uncertainty has the best area. Rejecting half of the rows by it "
            f"takes {SCORE_NAMES[task]} from {format_score(start, task)} to "
            f"{format_score(half, task)}."
        )
    return RejectionCurves(SCORE_NAMES[task], steps / _STEPS, bands, sizes, best, sentence)


def _kept_means(values: Array, uncertainty: Array) -> Array:
    """Average the n, n - 1, ..., 1 least uncertain values. Tied rows share their mean."""
    _, tie, sizes = np.unique(uncertainty, return_inverse=True, return_counts=True)
    ordered = np.repeat(np.bincount(tie, values) / sizes, sizes)
    return (ordered.cumsum() / np.arange(1, len(values) + 1))[::-1]


def _paired(values: ArrayLike, uncertainty: ArrayLike) -> tuple[Array, Array]:
    try:
        first, second = np.asarray(values, dtype=float), np.asarray(uncertainty, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("Outcomes and uncertainties must be lists of numbers.") from error
    if first.ndim != 1 or first.shape != second.shape or not len(first):
        raise InputError(
            f"Give one outcome and one uncertainty for each row, not the shapes {first.shape} "
            f"and {second.shape}."
        )
    if not np.isfinite(first).all() or np.isnan(second).any():
        raise InputError("Outcomes or uncertainties contain NaN. Leave those rows out.")
    return first, second
