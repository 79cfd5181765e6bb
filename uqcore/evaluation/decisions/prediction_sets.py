"""Conformal and credal prediction sets, conformal intervals, and their held-out coverage."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...errors import InputError
from ...results import Array, Assessment
from ...splitters import random_state, shuffle_splits
from ...wording import number, percent
from ..metrics import Spread, spread
from ..validation.cross_validation import HeldOut
from ..validation.repeated_holdout import Split, Splits

_HALVINGS = 10  # they cost no fit, and steady the measured coverage
_ROUNDING = 1e-9  # keeps floating-point error from pushing a whole number up to the next rank
_MIN_EMPTY_SHARE = 0.005  # a smaller share of empty sets is not worth a sentence


@dataclass(frozen=True, eq=False)
class SetQuality:
    """The coverage and size of prediction sets on held-out rows.

    Attributes
    ----------
    coverage : Spread
        The share of rows whose set holds the truth.
    size : Spread
        The mean number of classes in a set, or the mean width of an interval in the target's unit.
    size_shares : ndarray of shape (classes + 1,)
        The share of sets with 0, 1, 2, ... classes. Empty in regression.
    class_coverage : ndarray of shape (classes,)
        Coverage among each class's rows; NaN if none was held out. Empty in regression.
    sentence : str
        The finding in words.
    """

    coverage: Spread
    size: Spread
    size_shares: Array
    class_coverage: Array
    sentence: str


@dataclass(frozen=True, eq=False)
class Conformal(SetQuality):
    """A split conformal predictor, with the method's coverage and size on held-out rows.

    The guarantee is about ``model`` with ``threshold``. A new row's set holds the truth with
    probability ``level`` or more, on average over rows and calibration samples: not for each
    class, nor at each place on a map.

    Attributes
    ----------
    coverage : Spread
        The share of rows whose set holds the truth.
    size : Spread
        The mean number of classes in a set, or the mean width of an interval in the target's unit.
    size_shares : ndarray of shape (classes + 1,)
        The share of sets with 0, 1, 2, ... classes. Empty in regression.
    class_coverage : ndarray of shape (classes,)
        Coverage among each class's rows; NaN if none was held out. Empty in regression.
    sentence : str
        The finding in words.
    level : float
        The coverage asked for, between 0 and 1.
    model : estimator
        The fitted model of the first split.
    threshold : float
        The largest nonconformity score inside a set: 1 - p(class), or in regression the distance
        from the mean in predicted standard deviations. Infinite with too few calibration rows.
    calibration_rows : int
        The number of rows that set the threshold.
    measure : str
        The uncertainty measure with which ``model`` assesses rows.
    """

    level: float
    model: Any
    threshold: float
    calibration_rows: int
    measure: str

    def sets(self, assessment: Assessment) -> Array:
        """Turn an assessment by ``model`` into prediction sets or intervals.

        Parameters
        ----------
        assessment : Assessment
            Of rows or of a map, with uncertainties of any shape (...).

        Returns
        -------
        ndarray of shape (..., classes) or (..., 2)
            True for the classes in each set. In regression, each interval's lower and upper end in
            the target's unit.
        """
        return _sets(assessment, self.threshold)

    def predict(self, X: Any) -> Array:
        """Predict a set or an interval for each row.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, features)
            In raw units.

        Returns
        -------
        ndarray of shape (rows, classes) or (rows, 2)
            True for the classes in each set. In regression, each interval's lower and upper end in
            the target's unit.
        """
        return self.sets(self.model.assess(X, self.measure))


def conformal_threshold(scores: ArrayLike, level: float) -> float:
    """Compute the conformal quantile: the ⌈(n + 1) level⌉-th smallest of n scores.

    Parameters
    ----------
    scores : array-like of shape (n,)
        Nonconformity scores of calibration rows.
    level : float
        The coverage, between 0 and 1.

    Returns
    -------
    float
        In the scores' unit. Infinite if there are too few scores for that level.

    Examples
    --------
    >>> conformal_threshold(range(1, 20), 0.9), conformal_threshold(range(1, 9), 0.9)
    (18.0, inf)
    """
    if not 0 < level < 1:
        raise InputError(f"The coverage is a share between 0 and 1, such as 0.9, not {level!r}.")
    ordered = np.r_[np.sort(np.asarray(scores, dtype=float)), np.inf]
    return float(ordered[max(ceil(len(ordered) * level - _ROUNDING), 1) - 1])


def conformal_sets(splits: HeldOut | Splits, level: float = 0.9) -> Conformal:
    """Calibrate conformal prediction sets, or intervals, and measure their coverage.

    ``splits.model`` is calibrated on its own test rows. To measure the method, every split's test
    rows are halved at random, and each half calibrates the sets of the other.

    Parameters
    ----------
    splits : HeldOut or Splits
        From ``out_of_fold`` or ``repeated_splits``. Nothing is refitted.
    level : float, default 0.9
        The coverage to guarantee, between 0 and 1.

    Returns
    -------
    Conformal
        A predictor for new rows, with the measured coverage and size.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> splits = ev.repeated_splits(model, data.X, data.y, repeats=3)
    >>> conformal = ev.conformal_sets(splits, 0.9)
    >>> conformal.predict([[-3, -2], [3, 2]]).tolist(), conformal.calibration_rows
    ([[True, False], [False, True]], 60)
    """
    outcomes, unbounded, state = [], False, random_state(splits.seed)
    for split in splits.each:
        scores = _scores(split)
        distinct, clusters = np.unique(split.clusters, return_inverse=True)
        halves = shuffle_splits(clusters, _HALVINGS, len(distinct) // 2, state)
        for calibration, test in [*halves, *(pair[::-1] for pair in halves)]:
            threshold = conformal_threshold(scores[calibration], level)
            outcomes.append((_sets(split.assessment, threshold)[test], split.y[test]))
            unbounded |= threshold == np.inf
    found = _quality(outcomes, len(splits.classes), f"Asked for {100 * level:.4g}%, conformal")
    sentence = found.sentence
    if unbounded:
        needed = ceil(level / (1 - level) - _ROUNDING)
        sentence += (
            f" That level needs {needed:,} rows to calibrate on; with fewer, nothing can be "
            f"ruled out."
        )
    scores = _scores(splits.each[0])
    return Conformal(
        coverage=found.coverage,
        size=found.size,
        size_shares=found.size_shares,
        class_coverage=found.class_coverage,
        sentence=sentence,
        level=level,
        model=splits.model,
        threshold=conformal_threshold(scores, level),
        calibration_rows=len(scores),
        measure=splits.measure,
    )


def credal_sets(splits: HeldOut | Splits) -> SetQuality:
    """Measure the coverage and size of the sets of undominated classes.

    These sets guarantee no coverage. They grow where members disagree, and stay small where all
    agree that the classes overlap.

    Parameters
    ----------
    splits : HeldOut or Splits
        From ``out_of_fold`` or ``repeated_splits`` with a classifier. Nothing is refitted.

    Returns
    -------
    SetQuality
        Coverage as a share of rows, and size as a number of classes.

    See Also
    --------
    predict_credal : The sets themselves, for new rows.
    """
    outcomes = [(split.credal, split.y) for split in splits.each if split.credal is not None]
    if not outcomes:
        raise InputError("Credal sets are sets of classes. For numbers, use conformal intervals.")
    return _quality(outcomes, len(splits.classes), "Credal")


def _scores(split: Split) -> Array:
    if split.assessment.mean.ndim == 1:
        return np.sqrt(split.errors / split.assessment.total)
    return 1 - split.assessment.mean[np.arange(len(split.y)), split.y]


def _sets(assessment: Assessment, threshold: float) -> Array:
    mean = assessment.mean
    if mean.ndim > assessment.total.ndim:
        return 1 - mean <= threshold
    reach = threshold * np.sqrt(assessment.total)
    return np.stack([mean - reach, mean + reach], axis=-1)


def _quality(outcomes: list[tuple[Array, Array]], classes: int, name: str) -> SetQuality:
    if not classes:
        coverage = spread([np.mean((ends[:, 0] <= y) & (y <= ends[:, 1])) for ends, y in outcomes])
        widths = [np.diff(ends).mean() for ends, _ in outcomes]
        bounded = np.isfinite(widths).all()
        size = spread(widths) if bounded else Spread(np.inf, float(min(widths)), np.inf)
        sentence = (
            f"{name} intervals hold the true value for {percent(coverage.mean)} of held-out rows, "
            f"and are {f'{number(size.mean)} wide on average' if bounded else 'unbounded'}."
        )
        return SetQuality(coverage, size, np.empty(0), np.empty(0), sentence)
    hits = [sets[np.arange(len(y)), y] for sets, y in outcomes]
    sizes = [sets.sum(axis=1) for sets, _ in outcomes]
    labels = np.concatenate([y for _, y in outcomes])
    coverage, size = spread([h.mean() for h in hits]), spread([s.mean() for s in sizes])
    shares = np.bincount(np.concatenate(sizes), minlength=classes + 1) / len(labels)
    with np.errstate(invalid="ignore"):
        covered = np.bincount(labels, np.concatenate(hits), classes)
        by_class = covered / np.bincount(labels, minlength=classes)
    sentence = (
        f"{name} sets hold the true class for {percent(coverage.mean)} of held-out rows, with "
        f"{size.mean:.2f} classes on average; {percent(shares[1])} name a single class."
    )
    if shares[0] >= _MIN_EMPTY_SHARE:
        sentence += f" For {percent(shares[0])} no class is probable enough, and the set is empty."
    return SetQuality(coverage, size, shares, by_class, sentence)
