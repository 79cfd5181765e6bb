"""Rejection curves: the score on the rows that remain when the most uncertain are rejected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ...errors import InputError
from ...results import KINDS, Array, Task
from ...wording import pair, percents
from ..metrics import SCORE_NAMES, Spread, score, spread
from ..validation.cross_validation import HeldOut
from ..validation.repeated_holdout import Split, Splits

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
    """Rejection curves of held-out rows: of all folds as one, or the mean over repeated splits.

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
    task, each = splits.task, splits.each
    if isinstance(splits, HeldOut) and splits.scheme.is_forward:
        each = each[1:] or each  # the rows on which ``abstain`` judges a threshold
    bands, sizes, areas = {}, {}, {}
    for name in (*KINDS, "random", "oracle"):
        curves, areas[name] = zip(*(_curve([split], name, task) for split in each), strict=True)
        bands[name], sizes[name] = spread(curves), spread(areas[name])
        if isinstance(splits, HeldOut):  # one threshold serves all folds, so they are ranked as one
            curve, area = _curve(each, name, task)
            bands[name], sizes[name] = (
                replace(bands[name], mean=curve),
                replace(sizes[name], mean=area),
            )
    sign = 1 if splits.classes else -1
    best = max(reversed(KINDS), key=lambda kind: sign * sizes[kind].mean)
    start, half = bands[best].mean[[0, _STEPS // 2]]
    # A split without mistakes has none to pick out, so it says nothing either way.
    erring = [split.errors.any() for split in each]
    lead = sign * np.subtract(areas[best], areas["random"])[erring]
    if not len(lead):
        sentence = "No held-out row was predicted wrongly, so rejecting rows gains nothing."
    elif spread(lead).low <= _ROUNDING * start:
        sentence = "No kind of uncertainty picks out the mistakes reliably better than chance."
    else:
        old, new = (percents if splits.classes else pair)(start, half)
        name = SCORE_NAMES[task]
        change = f"takes {name} from {old} to {new}" if old != new else f"leaves {name} at {old}"
        sentence = (
            f"{best.capitalize()} uncertainty has the best area. Rejecting half of the rows by it "
            f"{change}."
        )
    rejected = np.arange(_STEPS) / _STEPS
    return RejectionCurves(SCORE_NAMES[task], rejected, bands, sizes, best, sentence)


def _curve(each: Sequence[Split], by: str, task: Task) -> tuple[Array, float]:
    """Return the score at each whole percent rejected of these splits' rows, and the area."""
    errors = np.concatenate([split.errors for split in each])
    if by in KINDS:
        ranking = np.concatenate([getattr(split.assessment, by) for split in each])
    else:
        ranking = errors if by == "oracle" else np.zeros(len(errors))
    curve = score(_kept_means(errors, ranking), task)
    return curve[np.arange(_STEPS) * len(curve) // _STEPS], float(curve.mean())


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
