"""What is left when the most uncertain rows are set aside."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..results import KINDS, Array
from .scores import SCORE_NAMES, Spread, score, spread, worded
from .splits import Splits

_STEPS = 100


@dataclass(frozen=True, eq=False)
class AccuracyRejection:
    #: The share of rows set aside: 0, 1/n, ... up to all but one.
    rejected: Array
    #: On the rows that remain.
    accuracy: Array
    #: The curve's mean height.
    area: float


@dataclass(frozen=True, eq=False)
class ErrorRejection:
    rejected: Array
    #: The RMSE of the rows that remain.
    error: Array
    area: float


@dataclass(frozen=True, eq=False)
class RejectionCurves:
    """Keyed by "aleatoric", "epistemic", "total", "random" and "oracle"."""

    #: "accuracy" or "RMSE".
    score_name: str
    rejected: Array
    curves: dict[str, Spread]
    areas: dict[str, Spread]
    #: The kind of uncertainty with the best mean area.
    best: str
    sentence: str


def accuracy_rejection(correct: ArrayLike, uncertainty: ArrayLike) -> AccuracyRejection:
    """Accuracy against the share rejected. Ties are averaged over all their orders.

    >>> accuracy_rejection([1, 0, 1, 1], [0.1, 0.9, 0.2, 0.3]).accuracy
    array([0.75, 1.  , 1.  , 1.  ])
    """
    right, doubt = _paired(correct, uncertainty)
    if not np.isin(right, (0, 1)).all():
        raise InputError("correct must hold only True and False, or 1 and 0.")
    curve = _kept_means(right, doubt)
    return AccuracyRejection(np.arange(len(curve)) / len(curve), curve, float(curve.mean()))


def error_rejection(residuals: ArrayLike, uncertainty: ArrayLike) -> ErrorRejection:
    """RMSE against the share rejected, from each row's target less its prediction.

    >>> error_rejection([1, -7], [0.1, 0.9]).error
    array([5., 1.])
    """
    misses, doubt = _paired(residuals, uncertainty)
    curve = np.sqrt(_kept_means(misses**2, doubt))
    return ErrorRejection(np.arange(len(curve)) / len(curve), curve, float(curve.mean()))


def rejection_curves(splits: Splits) -> RejectionCurves:
    """The curves of each kind of uncertainty, between those of chance and of hindsight."""
    task, steps = splits.task, np.arange(_STEPS)
    curves: dict[str, list[Array]] = {}
    areas: dict[str, list[float]] = {}
    for split in splits.each:
        orders = {kind: getattr(split.assessment, kind) for kind in KINDS}
        orders |= {"random": np.zeros(len(split.y)), "oracle": split.errors}
        for name, doubt in orders.items():
            curve = score(_kept_means(split.errors, doubt), task)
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
    elif spread(lead).low <= 1e-9 * start:
        sentence = "No kind of uncertainty picks out the mistakes reliably better than chance."
    else:
        sentence = (
            f"{best.capitalize()} uncertainty has the best area. Rejecting half of the rows by it "
            f"takes {SCORE_NAMES[task]} from {worded(start, task)} to {worded(half, task)}."
        )
    return RejectionCurves(SCORE_NAMES[task], steps / _STEPS, bands, sizes, best, sentence)


def _kept_means(values: Array, doubt: Array) -> Array:
    """The mean of the n, n - 1, ..., 1 least doubtful values."""
    _, tie, sizes = np.unique(doubt, return_inverse=True, return_counts=True)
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
