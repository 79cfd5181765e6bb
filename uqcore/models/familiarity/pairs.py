"""Pairs of values that never occur together, though each is common."""

from collections.abc import Iterator

import numpy as np

from ...results import Array
from .combinations import Combinations
from .dependence import most_dependent
from .signs import Columns

# A column is cut into this many quantile bins, or its most frequent categories. One more bin holds
# blanks and all other categories, and is never judged.
_BINS = 32
# Quantiles alone would make neighbours of two clusters' facing edges, however wide the gap. So this
# share of the bins is spread evenly over the column's range, without its outer bins.
_WIDTH_SHARE = 1 / 3
# Pairs are screened on a sample, with this many neighbouring bins of a number merged.
_SCREENING_ROWS, _MERGED_BINS = 2_048, 4
_MAX_COLUMNS = 192  # screening costs their number squared
_MAX_PAIRS = 64  # those with the largest empty parts, to bound the cost of a row
# Of the windows around a bin, in bins. A category has no neighbours.
_RADII = 1, 2, 3, 4, 6, 9, 14, 20
# The degree leaves 0 where an empty window would hold ln(pairs of columns) + this many rows if the
# columns were independent, which chance rarely leaves empty. It starts later if more than this
# share of the training rows are alone in such a window.
_MIN_EXPECTED, _FALSE_ALARMS = 7, 0.002


class Pairs(Combinations):
    """Rows in an empty part of the table of two columns, whatever the other columns hold."""

    def __init__(self, cells: Array, numeric: list[int]) -> None:
        #: For each bin, the share of the rows that the empty window around it should hold.
        self.tables: dict[tuple[int, int], Array] = {}
        self.edges: dict[int, Array] = {}
        # Two numbers alone are a plane, whose holes the neighbours outline more finely.
        if len(cells) < 2 or len(cells) == len(numeric) == 2:
            return
        chosen = most_dependent(cells[:, :_SCREENING_ROWS], _MAX_COLUMNS).tolist()
        self.edges = {column: _edges(cells[column]) for column in set(numeric) & set(chosen)}
        bins = np.array([self._bins(column, cells[column]) for column in chosen], np.int16)
        ordered = np.isin(chosen, numeric)
        onset = _MIN_EXPECTED + np.log(len(chosen) * (len(chosen) - 1) / 2)
        first, second = _screen(bins, ordered, onset)
        if not len(first):
            return
        flat = (bins[first] * (_BINS + 1) + bins[second]).astype(np.intp)
        tallies = [np.bincount(row, minlength=(_BINS + 1) ** 2) for row in flat]
        counts = np.reshape(tallies, (-1, _BINS + 1, _BINS + 1))
        empty, alone = _expected_in_windows(counts, ordered[first], ordered[second])
        left_out = np.take_along_axis(alone.reshape(len(flat), -1), flat, axis=1).max(axis=0)
        self.onset = float(max(onset, np.quantile(left_out, 1 - _FALSE_ALARMS))) / cells.shape[1]
        for a, b, table in zip(first, second, empty / cells.shape[1], strict=True):
            if table.max() > self.onset:
                self.tables[chosen[a], chosen[b]] = table

    def _bins(self, column: int, values: Array) -> Array:
        if column in self.edges:
            return np.where(np.isnan(values), _BINS, np.searchsorted(self.edges[column], values))
        return np.where((values >= 0) & (values < _BINS), values, _BINS).astype(int)

    def sizes(self, columns: Columns) -> Iterator[tuple[tuple[int, ...], Array]]:
        bins = {i: self._bins(i, columns[i]) for i in set().union(*self.tables)}
        for (a, b), table in self.tables.items():
            yield (a, b), table.take(bins[a] * (_BINS + 1) + bins[b])


def _edges(values: Array) -> Array:
    """Cut at quantiles, each moved to the middle of the nearest gap between distinct values."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 2:
        return np.empty(0, values.dtype)
    shares = (np.cumsum(counts) - counts / 2) / counts.sum()  # each value's mid-rank
    low, high = np.interp([1 / _BINS, 1 - 1 / _BINS], shares, distinct)
    shares += _WIDTH_SHARE * (np.interp(distinct, [low, high], [0, 1]) - shares)
    above = np.searchsorted(shares, np.arange(1, _BINS) / _BINS)
    middles = (distinct[1:] + distinct[:-1]) / 2
    return np.concatenate([[-np.inf], middles, [np.inf]], dtype=values.dtype)[above]


def _screen(bins: Array, ordered: Array, least: float) -> tuple[Array, Array]:
    """Find the pairs whose coarse tables have empty cells that should hold ``least`` rows."""
    sample = bins[:, :_SCREENING_ROWS]
    column, row = np.nonzero(sample < _BINS)
    coarse = np.where(ordered[:, None], sample // _MERGED_BINS, sample)
    keys = column * _BINS + coarse[column, row]
    used = np.flatnonzero(np.bincount(keys))
    place = np.zeros(len(bins) * _BINS, int)
    place[used] = np.arange(len(used))
    indicators = np.zeros((len(used), sample.shape[1]), np.float32)
    indicators[place[keys], row] = 1
    together = indicators @ indicators.T
    shares = together.diagonal().astype(float) / sample.shape[1]
    weights = (used // _BINS == np.arange(len(bins))[:, None]) * shares
    missing = np.triu(weights @ (together == 0) @ weights.T, 1) * bins.shape[1]
    best = np.argsort(-missing, axis=None, kind="stable")[:_MAX_PAIRS]
    first, second = np.unravel_index(best[missing.flat[best] >= least], missing.shape)
    return first, second


def _expected_in_windows(counts: Array, down: Array, across: Array) -> tuple[Array, Array]:
    """For each bin, the rows expected in the largest window around it with no row; with one row.

    ``counts`` is (pairs, bins, bins). ``down`` and ``across`` say which axes are ordered.
    """
    counts = counts[:, :_BINS, :_BINS].astype(np.float32)
    rows = np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)
    steps = np.abs(np.subtract.outer(np.arange(_BINS), np.arange(_BINS)))
    found = np.zeros((2, len(counts), _BINS + 1, _BINS + 1), np.float32)
    for radius in _RADII:
        bands = np.array([steps == 0, steps <= radius], np.float32)
        left, right = bands[down.astype(int)], bands[across.astype(int)]
        seen = left @ counts @ right
        by_row = left @ counts.sum(axis=2, keepdims=True)
        expected = by_row * (counts.sum(axis=1, keepdims=True) @ right / rows)
        for count, largest in enumerate(found[..., :_BINS, :_BINS]):
            np.maximum(largest, expected * (seen == count), out=largest)
    return found[0], found[1]
