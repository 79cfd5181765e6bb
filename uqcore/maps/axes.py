"""One column of a table as coordinates on a map, and the reverse."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from ..data.encoding import (
    MAX_CATEGORIES,
    as_labels,
    as_numbers,
    from_numbers,
    is_category,
    is_date,
)
from ..data.missing_values import missing_codes, without
from ..data.robust import usual_values
from ..results import Array
from ..wording import number

# A numeric column is drawn like categories if it has few values and they recur. Otherwise its
# rows would hide each other on a few lines.
_MAX_NUMERIC_LEVELS = 3
_MIN_ROWS_PER_LEVEL = 4
_JITTER_WIDTH = 0.7  # levels are 1 apart, so a gap stays between them
_JITTER_STEPS = 1000  # the resolution at which a row's hash becomes its jitter
# One outlier must not set the view. It ends at fences like Tukey's, but around the inner 96%.
_INNER_QUANTILES = (0.02, 0.98)
_FENCE = 1.5
MARGIN = 0.15  # of the range, on each side: empty space is where epistemic uncertainty shows
_ROOM_BELOW_ZERO = 0.15  # of that margin: enough for the marks of rows at zero
_MAX_DAYS = 1e6  # beyond them a coordinate is no date that can be written
_DAYS_WITH_TIMES = 3  # a shorter range is written with the time of day
_MAX_COORDINATE = 1e300  # a window ends here, so that its width and margins stay finite
# Above this rank correlation, on this many rows, a column only restates another.
_COPY_CORRELATION, _COPY_ROWS = 0.9999, 1_000
_ROUND_STEPS = 5  # rounding then widens a range by two fifths at most


class Axis:
    """One column as coordinates: numbers as they are, dates in days, categories at 0, 1, 2, ...

    Parameters
    ----------
    column : Series of shape (rows,)
        In raw units.
    round_dates : bool, default False
        Count dates from 1 January, so that the title does not give away the earliest one.

    Attributes
    ----------
    name : str
        The column's name.
    title : str
        The name, with the origin for dates.
    origin : float
        The value at coordinate 0: for dates in days since 1970, and otherwise 0.
    levels : list
        The categories, or the few values of a discrete numeric column, in the order of their
        coordinates. Empty on a continuous axis.
    """

    def __init__(self, column: pd.Series, round_dates: bool = False) -> None:
        self.name = self.title = str(column.name)
        self._like, self.origin = column[:0], 0.0
        self.levels: list[Any] = []
        self._codes = np.empty(0) if is_category(column) else missing_codes(as_numbers(column))
        if is_category(column):
            counts = pd.Series(as_labels(column.dropna())).value_counts()
            self.levels = sorted(counts.index[:MAX_CATEGORIES]) or [""]
        elif is_date(column) and column.notna().any():
            first = column[~np.isin(as_numbers(column), self._codes)].min()
            first = first.replace(month=1, day=1) if round_dates else first
            self.origin = float(np.floor(as_numbers(pd.Series([first]))[0]))
            self.title += f" (days since {first:%Y-%m-%d})"
        elif column.nunique() <= min(_MAX_NUMERIC_LEVELS, len(column) / _MIN_ROWS_PER_LEVEL):
            self.levels = sorted(set(as_numbers(column.dropna()).tolist()))

    @property
    def is_date(self) -> bool:
        """Whether coordinates are days since ``origin``."""
        return is_date(self._like)

    @property
    def ticks(self) -> list[str]:
        """The levels as text. Empty on a continuous axis."""
        return list(as_labels(pd.Series(self.levels, dtype=object)))

    def place(self, column: pd.Series) -> Array:
        """Convert values to coordinates. Rows of one level are jittered around it.

        Parameters
        ----------
        column : Series of shape (rows,)
            In raw units. A row's jitter depends on its integer index, so it stays put.

        Returns
        -------
        ndarray of shape (rows,)
            Coordinates; NaN for a missing value, a code for one, or an unknown level.
        """
        values = as_labels(column) if is_category(self._like) else as_numbers(column)
        if not self.levels:
            return without(values, self._codes) - self.origin
        level = pd.Index(self.levels).get_indexer(pd.Index(values))
        return np.where(level < 0, np.nan, level + self.jitter(column.index))

    def jitter(self, rows: pd.Index) -> Array:
        """Give each row a fixed offset, so that rows with one value do not hide each other.

        Parameters
        ----------
        rows : Index of int, shape (rows,)
            The rows' numbers.

        Returns
        -------
        ndarray of shape (rows,)
            Between -0.35 and 0.35.
        """
        hashes = pd.util.hash_array(rows.to_numpy() + sum(self.name.encode()))
        return _JITTER_WIDTH * (hashes % _JITTER_STEPS / _JITTER_STEPS - 0.5)

    def level(self, coordinates: Array | float) -> Any:
        """Find the nearest level to each coordinate.

        Parameters
        ----------
        coordinates : float or ndarray of shape (points,)
            On this axis.

        Returns
        -------
        int or ndarray of shape (points,)
            Positions in ``levels``.
        """
        return np.rint(np.clip(coordinates, 0, len(self.levels) - 1)).astype(int)

    def values(self, coordinates: Array) -> Any:
        """Convert coordinates back to the column's values.

        Parameters
        ----------
        coordinates : ndarray of shape (points,)
            On this axis.

        Returns
        -------
        array-like of shape (points,)
            Numbers, dates or categories, in raw units.
        """
        if self.levels:
            return np.take(self.levels, self.level(coordinates))
        return from_numbers(coordinates + self.origin, self._like)

    def extent(self, coordinates: Array, margin: float = MARGIN) -> tuple[float, float]:
        """Choose a range that shows all rows but extreme outliers, with a margin.

        Parameters
        ----------
        coordinates : ndarray of shape (rows,)
            As from ``place``.
        margin : float, default 0.15
            The room on each side, as a share of the range. A column that is never negative,
            such as a count or a price, gets next to none below zero.

        Returns
        -------
        tuple of float
            The low and the high coordinate.
        """
        if self.levels:
            return -0.5, len(self.levels) - 0.5
        if np.isnan(coordinates).all():
            return -1.0, 1.0
        usual = usual_values(coordinates).clip(-_MAX_COORDINATE, _MAX_COORDINATE)
        low, inner_low, inner_high, high = np.quantile(usual, [0, *_INNER_QUANTILES, 1])
        if reach := _FENCE * (inner_high - inner_low):
            low, high = max(low, inner_low - reach), min(high, inner_high + reach)
        room = margin * (high - low) if high > low else max(1.0, MARGIN * abs(low))
        start = float(low - room)
        if low >= 0 and not self.is_date:
            start = max(start, -_ROOM_BELOW_ZERO * room)
        return float(start), float(high + room)

    def text(self, low: float, high: float | None = None) -> str:
        """Write a coordinate, or a range of them, as the column's values.

        Parameters
        ----------
        low : float
            On this axis.
        high : float, optional
            The other end of a range.

        Returns
        -------
        str
            A category, a date or a number, or two of them joined by "to".
        """
        if self.levels:
            return self.ticks[self.level(low)]
        ends = np.array([low] if high is None else [low, high])
        if self.is_date and (abs(ends) < _MAX_DAYS).all():
            timed = high is not None and (ends % 1).any() and high - low < _DAYS_WITH_TIMES
            texts = list(self.values(ends).strftime("%Y-%m-%d" + " %H:%M" * bool(timed)))
        elif high is None:
            texts = [number(low)]
        else:
            texts = [f"{end:,.10g}" if abs(end) >= 10_000 else f"{end:.10g}" for end in ends]
        return " to ".join(dict.fromkeys(texts))


def copies_last(rows: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """Move the columns that follow the first and only restate it to the end: they span no plane.

    >>> rows = pd.DataFrame({"km": [1, 2, 4], "m": [1000, 2000, 4000], "load": [5, 1, 3]})
    >>> copies_last(rows, ["km", "m", "load"])
    ['km', 'load', 'm']
    """

    def is_copy(name: str) -> bool:
        pair = rows[[names[0], name]][:: -(-len(rows) // _COPY_ROWS)]
        if any(is_category(column) for _, column in pair.items()):
            return False
        return bool(abs(pair.apply(as_numbers).corr("spearman").iat[0, 1]) > _COPY_CORRELATION)

    copies = list(takewhile(is_copy, names[1:]))
    return [name for name in names if name not in copies] + copies


def round_outward(low: float, high: float) -> tuple[float, float]:
    """Widen a range to round ends, which no longer tell the values that it was made from.

    Parameters
    ----------
    low, high : float
        The ends, in any unit.

    Returns
    -------
    tuple of float
        Multiples of the largest of 1, 2 or 5 times a power of ten that fits the range five times.

    Examples
    --------
    >>> round_outward(17.3, 81.2)
    (10.0, 90.0)
    """
    most = (high - low or abs(low) or 1.0) / _ROUND_STEPS
    power = 10 ** np.floor(np.log10(most))
    step = power * max(factor for factor in (1, 2, 5) if factor == 1 or factor * power <= most)
    return float(step * np.floor(low / step)), float(step * (np.floor(high / step) + 1))
