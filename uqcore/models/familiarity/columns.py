"""Checks of one column at a time: its range, its categories, and its blanks."""

from collections.abc import Iterator

import numpy as np

from ...results import Array
from .cells import UNSEEN
from .signs import Columns, Reason, Sign, ramp

# Standard deviations past the end of the range at which the degree leaves 0 and reaches 1. Of n
# ordinary rows about two lie outside a column's range, but rarely by much.
_PAST_RANGE = 1.0, 3.0
# That standard deviation is at most this many winsorised ones, or one typo would hide all others.
_MAX_DEVIATION = 4.0
# It is at least rows^exponent of the encoder's scale: a few rows close together, as when painting
# begins, say little about the spread.
_MIN_DEVIATION_EXPONENT = -1 / 3
# A column that was constant has no scale, so any other value is unfamiliar, given this many rows.
_MIN_CONSTANT_ROWS = 20
_ANY_DIFFERENCE = 1e-20
# A new category is no surprise if the Good-Turing estimate expects one in every 20 rows, and a
# full surprise if it expects no more than one in 100: the usual levels of significance.
# The same holds for blanks of a kind that training has too few of.
_ROWS_PER_SURPRISE = 20, 100
_ENOUGH_BLANKS = 30  # in one column, for a model to learn what a blank there means


class Ranges:
    """Numbers far outside the range of their column. That of ``time`` counts as twice as long."""

    def __init__(self, cells: Array, numeric: list[int], time: int | None = None) -> None:
        values = cells[numeric]
        present = ~np.isnan(values)
        counts = np.maximum(present.sum(axis=1), 1)
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        centred = values - (np.nansum(values, axis=1) / counts).astype(values.dtype)[:, None]
        deviation = np.sqrt(np.nansum(centred**2, axis=1) / counts)
        unit = np.clip(deviation, counts**_MIN_DEVIATION_EXPONENT, _MAX_DEVIATION)
        constant = (low == 0) & (high == 0)
        unit[constant] = np.where(counts < _MIN_CONSTANT_ROWS, np.inf, _ANY_DIFFERENCE)[constant]
        high = np.where([column == time for column in numeric], 2 * high - low, high)
        self.limits = dict(zip(numeric, np.column_stack([low, high, unit]), strict=True))

    def signs(self, columns: Columns) -> Iterator[Sign]:
        for column, (low, high, unit) in self.limits.items():
            values, margin = columns[column], _PAST_RANGE[0] * unit
            if np.fmax.reduce(values, axis=None) > high + margin:
                yield Sign(Reason.ABOVE, (column,), ramp((values - high) / unit, *_PAST_RANGE))
            if np.fmin.reduce(values, axis=None) < low - margin:
                yield Sign(Reason.BELOW, (column,), ramp((low - values) / unit, *_PAST_RANGE))


class Categories:
    """Categories that the training rows lack, in columns where new ones are not expected."""

    def __init__(self, cells: Array, categorical: list[int]) -> None:
        self.surprises = {}
        for column in categorical:
            codes = cells[column][~np.isnan(cells[column])].astype(int)
            # One category seen once is an oddity. Several are evidence of more to come.
            singletons = np.count_nonzero(np.bincount(codes) == 1) - 1
            wait = len(codes) / singletons if singletons > 0 else np.inf
            self.surprises[column] = ramp(wait, *_ROWS_PER_SURPRISE)

    def signs(self, columns: Columns) -> Iterator[Sign]:
        for column, surprise in self.surprises.items():
            if surprise and (unseen := columns[column] == UNSEEN).any():
                yield Sign(Reason.UNSEEN, (column,), surprise * unseen)


class Blanks:
    """A blank where those were rare, a number where there were only blanks, or many blanks."""

    def __init__(self, cells: Array, numeric: list[int], categorical: list[int]) -> None:
        blank = np.isnan(cells)
        counts = blank.sum(axis=1)
        rarity = 1 - ramp(np.log1p(counts), 0, np.log1p(_ENOUGH_BLANKS))
        # Where rare blanks are scattered over many columns, a row with one is an ordinary row.
        wait = blank.shape[1] / max(blank[rarity > 0].any(axis=0).sum(), 1)
        self.surprises = np.where(counts, rarity * ramp(wait, *_ROWS_PER_SURPRISE), 1)
        self.empty = [column for column in numeric if blank[column].all()]
        # Each kind is counted apart too, since a source may fail for all numbers and nothing else.
        groups = [
            numeric,
            categorical,
            *([numeric + categorical] if numeric and categorical else []),
        ]
        self.most = [(group, int(blank[group].sum(axis=0).max())) for group in groups if group]

    def signs(self, columns: Columns) -> Iterator[Sign]:
        blanks = {i: blank for i, values in enumerate(columns) if (blank := np.isnan(values)).any()}
        for column, blank in blanks.items():
            if surprise := self.surprises[column]:
                yield Sign(Reason.BLANK, (column,), surprise * blank)
        for column in self.empty:
            yield Sign(Reason.FILLED, (column,), ~np.isnan(columns[column]))
        for group, most in self.most:
            found = [blanks[column] for column in group if column in blanks]
            if 0 < most < len(found):
                # One more than the record is no surprise, unless that is all there are.
                full = min(2 * most + 2, len(group))
                count = sum(found, np.zeros(1))
                yield Sign(Reason.MANY_BLANKS, (), ramp(count, min(most + 1, full - 1), full))
