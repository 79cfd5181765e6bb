"""Conditions on one column, and all of those that a search may choose from."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ....data.cuts import band_of, round_cuts, values_of, written
from ....data.encoding import as_labels, is_category
from ....results import Array
from ....wording import shortened

#: A threshold is offered between each two of these quantiles: finer in the tails, for thin regions.
_TAIL = np.array([0, 0.005, 0.01, 0.015, 0.02, 0.03])
_QUANTILES = np.r_[_TAIL, np.linspace(0.05, 0.95, 37), 1 - _TAIL[::-1]]
#: A category is offered if it has this many rows: fewer show no pattern, and could be told apart.
_LEAST_ROWS = 5
#: The most common categories are offered alone, and the first few of them in twos and threes.
_SINGLE_CATEGORIES, _JOINED_CATEGORIES, _MOST_JOINED = 100, 12, 3


@dataclass(frozen=True)
class Condition:
    """A band of one column's numbers, or some of its categories.

    Attributes
    ----------
    column : str or int
        The column's name, or its position in an array.
    low, high : float
        A number must be at least ``low`` and under ``high``, so it cannot be blank. Dates count in
        days since 1970.
    labels : tuple of str
        If there are any, a cell must be one of them instead. A blank cell is "".
    negated : bool
        Whether it must be none of ``labels``.
    kind : str
        That of the column's dtype, which says how to write a threshold.
    """

    column: Any
    low: float = -np.inf
    high: float = np.inf
    labels: tuple[str, ...] = ()
    negated: bool = False
    kind: str = "f"

    def holds(self, cells: pd.Series) -> Array:
        """Test the column's cells.

        Parameters
        ----------
        cells : Series of shape (rows,)
            In raw units.

        Returns
        -------
        ndarray of bool, shape (rows,)
            True where the condition holds.
        """
        if self.labels:
            return pd.Series(as_labels(cells)).isin(self.labels).to_numpy() != self.negated
        values = values_of(cells)
        return (values >= self.low) & (values < self.high)

    def __str__(self) -> str:
        name = shortened(self.column) if isinstance(self.column, str) else f"x{self.column}"
        name = name if any(map(str.isalpha, name)) else f"column {name}"
        if self.labels:
            words = [shortened(label) or "blank" for label in self.labels]
            listed = " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
            return f"{name} is {'not ' * self.negated}{listed}"
        if self.low == -np.inf:
            return f"{name} < {written(self.high, self.kind)}"
        if self.high == np.inf:
            return f"{name} ≥ {written(self.low, self.kind)}"
        return f"{written(self.low, self.kind)} ≤ {name} < {written(self.high, self.kind)}"


class Candidates(NamedTuple):
    """All conditions on one column, as sets of the bins that its rows fall into."""

    #: Each row's bin.
    bins: Array
    #: Of shape (conditions, bins): which bins each condition admits.
    members: Array
    #: Description lengths in nats: the logarithm of how many conditions are as simple. So a
    #: rounder threshold costs less, and so does a shorter list of categories.
    costs: Array
    condition: Callable[[int], Condition]


def candidates(name: Any, column: pd.Series) -> Candidates:
    """List the conditions on a column. One with two values is named by them, like categories."""
    if is_category(column) or (column.dtype.kind not in "Mm" and column.nunique() <= 2):
        return _of_categories(name, as_labels(column))
    return _of_numbers(name, values_of(column), column.dtype.kind)


def _of_numbers(name: Any, values: Array, kind: str) -> Candidates:
    """Offer the band between any two ends, and last of all the blank cells."""
    cuts, steps = round_cuts(values, np.r_[_QUANTILES, _around_gap(values)], kind == "M")
    ends, bins = np.r_[-np.inf, cuts, np.inf], np.arange(len(cuts) + 2)
    cost = np.r_[0, np.log(2 * (steps >= steps[:, None]).sum(axis=1)), 0]
    low, high = np.triu_indices(len(ends), 1)

    def condition(at: int) -> Condition:
        if at == len(low) or high[at] - low[at] == len(ends) - 1:
            return Condition(name, labels=("",), negated=at < len(low))
        return Condition(name, float(ends[low[at]]), float(ends[high[at]]), kind=kind)

    members = np.vstack([(bins >= low[:, None]) & (bins < high[:, None]), bins == bins[-1]])
    costs = np.r_[cost[low] + cost[high], 0]
    return Candidates(band_of(values, cuts, len(cuts) + 1), members, costs, condition)


def _around_gap(values: Array) -> Array:
    """Return the quantiles on both sides of the widest gap, so that a threshold falls into it."""
    known = np.sort(values[~np.isnan(values)])
    gaps = np.diff(known[_LEAST_ROWS - 1 : 1 - _LEAST_ROWS] / 2)  # halved, so that none overflows
    if not len(gaps):
        return np.empty(0)
    return (gaps.argmax() + _LEAST_ROWS - np.array([1, 0])) / (len(known) - 1)


def _of_categories(name: Any, cells: Array) -> Candidates:
    """Offer a few categories, or all but those. Rare ones share the last bin."""
    counts = pd.Series(cells).value_counts().sort_index()
    counts = counts.sort_values(ascending=False, kind="stable")
    labels = counts.index[counts >= _LEAST_ROWS][:_SINGLE_CATEGORIES]
    sets: list[tuple[list[int], bool]] = []
    costs: list[float] = []
    for size in range(1, min(_MOST_JOINED, len(counts) // 2) + 1):
        offered = range(len(labels) if size == 1 else min(len(labels), _JOINED_CATEGORIES))
        sets += [
            (list(each), side) for side in (False, True) for each in combinations(offered, size)
        ]
        costs += [np.log(len(sets) or 1)] * (len(sets) - len(costs))
    members = np.zeros((len(sets), len(labels) + 1), bool)
    for row, (chosen, negated) in zip(members, sets, strict=True):
        row[chosen] = True
        row ^= negated

    def condition(at: int) -> Condition:
        chosen, negated = labels[sets[at][0]], sets[at][1]
        if negated and len(labels) == len(counts) <= len(chosen) + 2:  # "is not No" reads badly
            chosen, negated = labels.difference(chosen), False
        return Condition(name, labels=tuple(sorted(chosen)), negated=negated)

    bins = labels.get_indexer(pd.Index(cells)) % (len(labels) + 1)
    return Candidates(bins, members, np.array(costs), condition)
