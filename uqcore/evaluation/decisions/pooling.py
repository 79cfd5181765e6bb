"""Held-out predictions in one pool, split again so that no row judges a rule that it helped set."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...results import Array
from ...splitters import TrainTest, k_folds, random_state
from ..metrics import Spread, rare_classes, spread
from ..validation.cross_validation import HeldOut
from ..validation.repeated_holdout import Split, Splits

_FOLDS = 5  # the usual number; each rule is then set on 80% of the predictions


class Pool:
    """The test rows of all splits, one after the other.

    ``folds`` pairs the positions that set a rule with those that judge it: the earlier folds with
    the next one if the scheme is forward, and otherwise each fold with the rest. Repeated splits
    overlap, so their rows are divided anew, by cluster. With ``each_alone``, a repeat's rows are
    judged only by rules that the same repeat set.
    """

    def __init__(self, splits: HeldOut | Splits, each_alone: bool = False) -> None:
        self.splits, self.task, self.classes = splits, splits.task, splits.classes
        self.y = self.column(lambda split: split.y)
        self.clusters = self.column(lambda split: split.clusters)
        self.source = np.repeat(range(len(splits.each)), [len(split.y) for split in splits.each])
        self.folds = self._by_split() or self._by_cluster(each_alone)
        #: The rows that count in figures. Going forward, the first fold only sets a rule.
        self.judged = np.zeros(len(self.y), dtype=bool)
        self.judged[np.concatenate([test for _, test in self.folds])] = True

    def column(self, of: Callable[[Split], Array]) -> Array:
        """Join one array from each split."""
        return np.concatenate([of(split) for split in self.splits.each])

    def _by_split(self) -> list[TrainTest]:
        is_forward = self.splits.scheme.is_forward
        if not (is_forward or isinstance(self.splits, HeldOut)):
            return []
        rows, folds = self.column(lambda split: split.rows), []
        later = 1 if isinstance(self.splits, HeldOut) or _are_consecutive(self.splits.each) else -1
        for at, split in enumerate(self.splits.each):
            others = later * self.source < later * at if is_forward else self.source != at
            train = np.flatnonzero(others & ~np.isin(rows, split.rows))
            if len(train) and len(split.rows):
                folds.append((train, np.flatnonzero(self.source == at)))
        return folds

    def _by_cluster(self, each_alone: bool) -> list[TrainTest]:
        state, folds = random_state(self.splits.seed), []
        parts = self.source if each_alone else np.zeros_like(self.source)
        for rows in (np.flatnonzero(parts == part) for part in np.unique(parts)):
            distinct, clusters = np.unique(self.clusters[rows], return_inverse=True)
            if len(distinct) > 1:
                folds += [(rows[a], rows[b]) for a, b in k_folds(clusters, _FOLDS, state)]
            else:  # as in the first partial result of a tiny table
                folds.append((rows, rows))
        return folds

    def mean(
        self, values: Array, among: Array | None = None, then: Callable[[Any], Any] = lambda x: x
    ) -> Spread:
        """Average over the judged rows, or those ``among`` them, with the range over the splits."""
        rows = self.judged if among is None else self.judged & among
        return pooled_mean(values[rows], self.source[rows], then)

    def count(self, among: Array | bool = True, classes: Array | None = None) -> Array:
        """Count judged rows by their true class, or by other ``classes``."""
        codes = self.y if classes is None else classes
        return np.bincount(codes[self.judged & among], minlength=len(self.classes))

    @property
    def rare(self) -> Sequence[int]:
        """The rare classes that have judged rows, the rarest first."""
        if not self.classes:
            return []
        if isinstance(self.splits, HeldOut):
            y = self.splits.y
        else:  # a row that was held out several times counts once
            y = self.y[np.unique(self.column(lambda split: split.rows), return_index=True)[1]]
        judged = self.count()
        return [int(code) for code in rare_classes(np.bincount(y)) if judged[code]]


def _are_consecutive(each: Sequence[Split]) -> bool:
    """Tell a caller's forward splits from rolling ones, which overlap and come latest first."""
    return all(a.rows.max() < b.rows.min() for a, b in pairwise(s for s in each if len(s.rows)))


def pooled_mean(values: Array, source: Array, then: Callable[[Any], Any] = lambda x: x) -> Spread:
    """Average all values, and give the range of the splits' own averages."""
    if not len(values):
        return Spread(np.nan, np.nan, np.nan)
    sums, counts = np.bincount(source, values), np.bincount(source)
    by_split = spread(then(sums[counts > 0] / counts[counts > 0]))
    return replace(by_split, mean=float(then(sums.sum() / len(values))))
