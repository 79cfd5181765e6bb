"""Conformal thresholds from held-out scores: for each class, and for rows that share subjects."""

from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from ...errors import InputError
from ...results import Array
from ..validation.repeated_holdout import Split
from .pooling import Pool

_ROUNDING = 1e-9  # keeps floating-point error from pushing a whole number up to the next rank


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
    _check(level)
    ordered = np.r_[np.sort(np.asarray(scores, dtype=float)), np.inf]
    return float(ordered[max(ceil(len(ordered) * level - _ROUNDING), 1) - 1])


def rows_needed(level: float) -> int:
    """Count the fewest scores that give a finite threshold.

    >>> rows_needed(0.9), rows_needed(0.95)
    (9, 19)
    """
    _check(level)
    return max(ceil(level / (1 - level) - _ROUNDING), 1)


def subject_threshold(scores: Array, subjects: Array, level: float) -> float:
    """Compute the conformal quantile for a row of a new subject.

    A subject's rows are alike, so together they weigh as much as one score, and so does the new
    subject, whose score counts as infinite. With one row each, that is ``conformal_threshold``.

    >>> subject_threshold(np.array([1, 2, 3, 4, 5, 6]), np.array([0, 0, 0, 0, 1, 2]), 0.5)
    5.0
    """
    _, subject, sizes = np.unique(subjects, return_inverse=True, return_counts=True)
    order = scores.argsort()
    weight = (1 / sizes[subject[order]]).cumsum()
    rank = np.searchsorted(weight, (len(sizes) + 1) * level * (1 - _ROUNDING))
    return float(np.r_[scores[order], np.inf][rank])


class Scores:
    """The pooled rows' nonconformity scores, in strata that each get a threshold of their own."""

    def __init__(self, pool: Pool, by_class: bool) -> None:
        self.pool, self.values = pool, pool.column(_scores)
        self.count = len(pool.classes) if by_class and pool.classes else 1
        self.strata = pool.y if self.count > 1 else np.zeros(len(pool.y), dtype=int)
        self.has_subjects = pool.splits.scheme.group is not None

    def _by_stratum(self, rows: Array) -> list[Array]:
        strata = self.strata[rows].astype(
            np.min_scalar_type(self.count)
        )  # narrow types sort faster
        ends = np.bincount(strata, minlength=self.count).cumsum()
        return np.split(rows[strata.argsort(kind="stable")], ends[:-1])

    def _threshold(self, rows: Array, level: float) -> float:
        """With subjects, the level must hold both for a typical subject and for a typical row."""
        scores = self.values[rows]
        of_rows = conformal_threshold(scores, level)
        if not self.has_subjects:
            return of_rows
        return max(of_rows, subject_threshold(scores, self.pool.clusters[rows], level))

    def thresholds(self, rows: Array, level: float) -> Array:
        """Calibrate each stratum on these rows."""
        return np.array([self._threshold(own, level) for own in self._by_stratum(rows)])

    def covered(self, final: Array, level: float) -> Array:
        """Say whether each judged row's set holds the truth, under thresholds that others set.

        A fold has fewer scores than the ``final`` thresholds, and may have too few where those had
        enough. It then takes its largest, so as not to be credited with a set of everything.
        """
        hits = np.zeros(len(self.values), dtype=bool)
        for train, test in self.pool.folds:
            limits = [
                min(self._threshold(own, level), self.values[own].max()) if len(own) else np.inf
                for own in self._by_stratum(train)
            ]
            hits[test] = (
                self.values[test] <= np.where(final < np.inf, limits, final)[self.strata[test]]
            )
        return hits

    def units(self, rows: Array) -> Array:
        """Count each class's rows among these, or its subjects."""
        y, classes = self.pool.y[rows], len(self.pool.classes)
        if self.has_subjects:
            y = np.unique(self.pool.clusters[rows].astype(np.int64) * classes + y) % classes
        return np.bincount(y, minlength=classes)


def _check(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(f"The coverage is a share between 0 and 1, such as 0.9, not {level!r}.")


def _scores(split: Split) -> Array:
    if split.assessment.mean.ndim == 1:
        return np.sqrt(split.errors / split.assessment.total)
    return 1 - split.assessment.mean[np.arange(len(split.y)), split.y]
