"""Conformal and credal prediction sets, conformal intervals, and their held-out coverage."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...results import Array, Assessment
from ..metrics import Spread
from ..validation.cross_validation import HeldOut
from ..validation.repeated_holdout import Splits
from .conformal_quantiles import Scores, rows_needed
from .pooling import Pool, pooled_mean
from .set_sentences import describe, describe_credal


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
    """A conformal predictor, with its coverage and size on held-out rows.

    A new row's set is to hold the truth with probability ``level`` or more: by default whatever its
    class, but on average over places on a map and over calibration samples.

    Attributes
    ----------
    coverage : Spread
        The share of rows whose set holds the truth, under thresholds that other rows set.
    size : Spread
        The mean number of classes in a set, or the mean width of an interval in the target's unit.
        Like ``size_shares``, it is that of ``sets`` on the held-out rows.
    size_shares : ndarray of shape (classes + 1,)
        The share of sets with 0, 1, 2, ... classes. Empty in regression.
    class_coverage : ndarray of shape (classes,)
        Coverage among each class's rows; NaN if none was held out. Empty in regression.
    sentence : str
        The headline, and what else there is to know.
    headline : str
        The main finding.
    by_class : DataFrame of shape (classes, 5)
        Each true class's ``rows``, the number ``covered`` and their share, ``coverage``; the share
        of other rows whose set names it, ``in_other_sets``; and its rows, or subjects, among those
        that set the thresholds, ``calibrated_on``. Empty in regression.
    level : float
        The coverage asked for, between 0 and 1.
    model : estimator
        The ``model`` of the splits, which was fitted without some of the rows.
    threshold : ndarray of shape (classes,), or float
        The largest nonconformity score inside a set: 1 - p(class), or in regression the distance
        from the mean in predicted standard deviations. Infinite with too few calibration rows.
        It is one number in regression and for marginal sets.
    calibration_rows : int
        The number of rows that set the thresholds.
    rows_needed : int
        The fewest rows, or subjects, that give a finite threshold at this level.
    measure : str
        The uncertainty measure with which ``model`` assesses rows.
    """

    headline: str
    by_class: pd.DataFrame
    level: float
    model: Any
    threshold: Any
    calibration_rows: int
    rows_needed: int
    measure: str

    def sets(self, assessment: Assessment) -> Array:
        """Turn an assessment into prediction sets or intervals.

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
        """Predict a set or an interval for each row, by ``model``.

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


def conformal_sets(
    splits: HeldOut | Splits,
    level: float = 0.9,
    *,
    by_class: bool = True,
    target_name: str | None = None,
) -> Conformal:
    """Calibrate conformal prediction sets, or intervals, and measure their coverage.

    The scores of all folds of ``out_of_fold`` set the thresholds together (cross-conformal). Of
    ``repeated_splits``, the first split's test rows calibrate its own model (split conformal).
    Coverage is measured on rows that did not set their thresholds; going forward in time, earlier
    folds set them. Where subjects were held out whole, each counts as one calibration row.

    Parameters
    ----------
    splits : HeldOut or Splits
        From ``out_of_fold`` or ``repeated_splits``. Nothing is refitted.
    level : float, default 0.9
        The coverage to reach, between 0 and 1.
    by_class : bool, default True
        Give each class its own threshold (Mondrian), so that each is covered. If False, all share
        one: the sets are smaller, but may cover a rare class hardly ever. Ignored in regression.
    target_name : str, optional
        The name of the predicted column, with which sentences explain labels such as 1 or "yes".

    Returns
    -------
    Conformal
        A predictor for new rows, with the measured coverage and size.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> held = ev.out_of_fold(uq.make_model("linear"), data.X, data.y)
    >>> conformal = ev.conformal_sets(held, 0.9)
    >>> conformal.predict([[-3, -2], [3, 2]]).tolist(), conformal.calibration_rows
    ([[True, False], [False, True]], 200)
    """
    needed, pool = rows_needed(level), Pool(splits, each_alone=True)
    scores = Scores(pool, by_class)
    # Repeats overlap and have a model each, so only the first one's rows go with its model.
    calibration = np.flatnonzero((pool.source == 0) | isinstance(splits, HeldOut))
    thresholds = scores.thresholds(calibration, level)
    threshold = thresholds if by_class and splits.classes else float(thresholds[0])
    hits, sets = (
        scores.covered(thresholds, level),
        pool.column(lambda s: _sets(s.assessment, threshold)),
    )
    table = pd.DataFrame()
    if splits.classes:
        table = _by_class(pool, hits, sets).assign(calibrated_on=scores.units(calibration))
    found = Conformal(
        coverage=pool.mean(hits),
        size=_size(pool, sets),
        size_shares=_size_shares(sets) if splits.classes else np.empty(0),
        class_coverage=table["coverage"].to_numpy() if splits.classes else np.empty(0),
        sentence="",
        headline="",
        by_class=table,
        level=level,
        model=splits.model,
        threshold=threshold,
        calibration_rows=len(calibration),
        rows_needed=needed,
        measure=splits.measure,
    )
    sentences = describe(found, pool, target_name)
    return replace(found, headline=sentences[0], sentence=" ".join(sentences))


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
    if not splits.classes:
        raise InputError("Credal sets are sets of classes. For numbers, use conformal intervals.")
    pool = Pool(splits)
    pool.judged[:] = True  # no row sets anything
    sets = pool.column(lambda split: np.asarray(split.credal))
    hits = sets[np.arange(len(sets)), pool.y]
    covered = _by_class(pool, hits, sets)["coverage"].to_numpy()
    found = SetQuality(pool.mean(hits), _size(pool, sets), _size_shares(sets), covered, "")
    return replace(found, sentence=describe_credal(found, pool))


def _sets(assessment: Assessment, threshold: Any) -> Array:
    mean = assessment.mean
    if mean.ndim > assessment.total.ndim:
        return 1 - mean <= threshold
    reach = threshold * np.sqrt(assessment.total)
    return np.stack([mean - reach, mean + reach], axis=-1)


def _size(pool: Pool, sets: Array) -> Spread:
    sizes = sets.sum(axis=1) if pool.classes else sets[:, 1] - sets[:, 0]
    return pooled_mean(sizes, pool.source) if np.isfinite(sizes).all() else Spread(*[np.inf] * 3)


def _size_shares(sets: Array) -> Array:
    return np.bincount(sets.sum(axis=1), minlength=sets.shape[1] + 1) / len(sets)


def _by_class(pool: Pool, hits: Array, sets: Array) -> pd.DataFrame:
    table = pd.DataFrame(
        {"rows": pool.count(), "covered": pool.count(hits)}, pd.Index(pool.classes, name="class")
    )
    own = np.bincount(pool.y, sets[np.arange(len(sets)), pool.y], len(table))
    others = len(sets) - np.bincount(pool.y, minlength=len(table))
    return table.assign(
        coverage=table["covered"] / table["rows"],
        in_other_sets=(sets.sum(axis=0) - own) / np.maximum(others, 1),
    )
