"""Averages of rows: a plane cut into tiles, each of which shows the mean of the rows in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from ..results import Array
from .axes import Axis

#: Bins are as wide as one of these times a power of ten, so that their ends are easy to read.
_ROUND = np.array([1, 2, 2.5, 5])
#: Bins along an axis: enough to show a shape, and few enough that each tile can be pointed at.
_FEWEST_BINS, _MOST_BINS = 6, 16
_ROWS_PER_TILE = 2.5  # if the rows filled the window evenly; they fill about half of it
#: An axis gets a bin for each value if it has at most this many, such as the months, or if that
#: makes at most so many times more bins than were wanted.
_FEW_VALUES, _OWN_BINS = 12, 1.5
_COARSER = 1.15  # between two round widths, the wider gives the steadier means
_TOLERANCE = 1e-6  # of a step: 0.3 is a multiple of 0.1, though not in floating point
_RESOLUTION, _SMALLEST_STEP = 1e-12, 1e-300  # finer bins would drown in rounding errors
#: Pairs of axes are judged on a sample, by coarse tiles that lean on so many rows of the average.
_JUDGED_ROWS, _JUDGED_BINS, _PRIOR_ROWS = 2_000, 6, 2


@dataclass(frozen=True)
class Bins:
    """Equal intervals along one axis.

    Attributes
    ----------
    start : float
        The coordinate at which the first begins.
    step : float
        The width of each.
    count : int
        How many there are.
    unit : float
        What all values are multiples of, such as 1 for counts, or 0. Bins then begin half a unit
        before a value, so that each holds equally many possible values.
    """

    start: float
    step: float
    count: int
    unit: float = 0.0

    @property
    def ends(self) -> tuple[float, float]:
        """Where the first bin begins and the last one ends."""
        return self.start, self.start + self.count * self.step

    def find(self, coordinates: Array) -> Array:
        """Find the bin of each coordinate.

        Parameters
        ----------
        coordinates : ndarray of shape (points,)
            On this axis. They may be NaN.

        Returns
        -------
        ndarray of int, shape (points,)
            From 0, or -1 outside all bins.
        """
        with np.errstate(over="ignore"):
            position = np.floor((coordinates - self.start) / self.step)
        return np.where((position >= 0) & (position < self.count), position, -1).astype(int)

    def span(self, position: int) -> tuple[float, float]:
        """Give the lowest and the highest value that one bin can hold.

        Parameters
        ----------
        position : int
            The bin, from 0.

        Returns
        -------
        tuple of float
            Coordinates. They are equal if the bin holds one value.
        """
        low = self.start + position * self.step + self.unit / 2
        low = self.step * round(low / self.step)
        return low, low + (self.step - self.unit)


def _round_numbers(low: float, high: float) -> Array:
    powers = np.arange(np.floor(np.log10(low)), np.floor(np.log10(high)) + 1)
    return np.outer(10**powers, _ROUND).ravel()


def _is_multiple(values: Array, unit: float) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        ratio = values / unit
        return abs(ratio - np.rint(ratio)) < _TOLERANCE


def _bins(axis: Axis, coordinates: Array, low: float, high: float, wanted: float) -> Bins:
    """Cover a range with about so many bins, or with one for each level or value."""
    if axis.levels:
        first, last = axis.level(np.array([low + _TOLERANCE, high - _TOLERANCE]))
        return Bins(first - 0.5, 1.0, int(max(last - first, 0)) + 1, 1.0)
    values = np.unique(coordinates[(coordinates >= low) & (coordinates <= high)])
    ideal = max((high - low) / wanted, _RESOLUTION * abs(low), _SMALLEST_STEP)
    candidates = _round_numbers(ideal / 1000, 10 * ideal)
    # Of a few values, most round numbers would pass for the unit: only the usual one counts then.
    units = candidates if len(values) > 2 else candidates[candidates == 1]
    unit = next((float(u) for u in units[::-1] if len(values) and _is_multiple(values, u).all()), 0)
    if unit and unit * max(_OWN_BINS * wanted, _FEW_VALUES) >= high - low:
        step = unit
    else:
        steps = candidates[_is_multiple(candidates, unit)] if unit else candidates
        step = float(steps[abs(np.log(steps / (_COARSER * ideal))).argmin()])
    start = min(float(step * np.floor((low + unit / 2) / step) - unit / 2), float(low))
    return Bins(start, step, int((high - start) / step) + 1, unit)


@dataclass(frozen=True, eq=False)
class Tiles:
    """A window on a plane, cut into tiles, and the tile of each row.

    Attributes
    ----------
    bins : tuple of Bins
        Along the horizontal axis, then the vertical one.
    of_rows : ndarray of int, shape (rows,)
        Each row's tile, counted with the first axis varying fastest, or -1 if it is in none.
    min_rows : int
        A tile with fewer rows counts as empty, so that it gives none of them away.

    Examples
    --------
    >>> rows = pd.DataFrame({"plan": ["a", "a", "b"], "paid": ["no", "no", "yes"]})
    >>> axes = [Axis(rows[name]) for name in rows]
    >>> places = np.column_stack([axis.place(rows[axis.name]) for axis in axes])
    >>> Tiles.over(axes, places, [0, 1, 0, 1]).means(np.array([0.2, 0.4, 0.9]))
    array([[0.3, nan],
           [nan, 0.9]])
    """

    bins: tuple[Bins, ...]
    of_rows: Array
    min_rows: int = 1

    @classmethod
    def over(
        cls,
        axes: Sequence[Axis],
        places: Array,
        window: Sequence[float],
        *,
        bins: int | None = None,
        min_rows: int = 1,
    ) -> Tiles:
        """Cover a window with tiles: one for each category, and round ranges of numbers.

        Parameters
        ----------
        axes : sequence of Axis
            The two of a plane.
        places : ndarray of shape (rows, 2)
            The rows' coordinates, as from ``Plane.place``.
        window : sequence of float
            (x low, x high, y low, y high). The outer tiles may reach beyond it.
        bins : int, optional
            About how many along a numeric axis. By default 6 to 16, by the rows in the window.
        min_rows : int, default 1
            A tile with fewer rows counts as empty. Tiles are larger to make up for it.

        Returns
        -------
        Tiles
            With the tile of each of those rows.
        """
        low, high = np.reshape(window, (2, 2)).T
        rows = ((places >= low) & (places <= high)).all(axis=1).sum() / min_rows
        wanted = bins or float(np.clip(np.sqrt(rows / _ROWS_PER_TILE), _FEWEST_BINS, _MOST_BINS))
        cuts = tuple(_bins(axes[i], places[:, i], low[i], high[i], wanted) for i in range(2))
        return cls(cuts, np.empty(0, dtype=int), min_rows).of(places)

    def of(self, places: Array) -> Tiles:
        """Put other rows into the same tiles.

        Parameters
        ----------
        places : ndarray of shape (rows, 2)
            Their coordinates.

        Returns
        -------
        Tiles
            With the tile of each of those rows.
        """
        across, up = (bins.find(at) for bins, at in zip(self.bins, places.T, strict=True))
        tiles = np.where((across < 0) | (up < 0), -1, up * self.bins[0].count + across)
        return replace(self, of_rows=tiles)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of tiles up and across."""
        return self.bins[1].count, self.bins[0].count

    @property
    def window(self) -> tuple[float, ...]:
        """What the tiles cover: (x low, x high, y low, y high)."""
        return tuple(float(end) for bins in self.bins for end in bins.ends)

    def _sums(self, values: Array) -> Array:
        inside = self.of_rows >= 0
        sums = np.zeros((self.shape[0] * self.shape[1], *values.shape[1:]))
        np.add.at(sums, self.of_rows[inside], values[inside])
        return sums.reshape(self.shape + values.shape[1:])

    def counts(self, values: Array) -> Array:
        """Count the rows of each tile that have a value.

        Parameters
        ----------
        values : ndarray of shape (rows,) or (rows, columns)
            NaN for a row that has none.

        Returns
        -------
        ndarray of int, shape (up, across)
            0 where there are fewer than ``min_rows``.
        """
        counts = self._sums(~np.isnan(values.reshape(len(values), -1)[:, 0])).astype(int)
        return np.where(counts < self.min_rows, 0, counts)

    def means(self, values: Array) -> Array:
        """Average a value over the rows of each tile.

        Parameters
        ----------
        values : ndarray of shape (rows,) or (rows, columns)
            NaN for a row that has none.

        Returns
        -------
        ndarray of shape (up, across) or (up, across, columns)
            NaN where ``counts`` is 0.
        """
        counts = self.counts(values).reshape(self.shape + (1,) * (values.ndim - 1))
        return self._sums(np.nan_to_num(values)) / np.where(counts, counts, np.nan)


def telling_pair(rows: pd.DataFrame, y: pd.Series, has_classes: bool) -> tuple[str, str]:
    """Choose the two columns whose tiles predict the target best, each row being left out in turn.

    The two most informative columns often say the same, and their rows then lie along a line.

    >>> a, b = np.random.default_rng(0).normal(size=(2, 500))
    >>> rows = pd.DataFrame({"a": a, "twin": a + b / 100, "b": b})
    >>> telling_pair(rows, pd.Series(2 * a + b), has_classes=False)[1]
    'b'
    """
    rows = rows.sample(min(len(rows), _JUDGED_ROWS), random_state=0)
    y = y[rows.index]
    # Ranks, so that neither an outlier nor the target's unit matters.
    target = (pd.get_dummies(y) if has_classes else y.rank().to_frame()).to_numpy(float)
    target = target - target.mean(axis=0)
    axes = {name: Axis(rows[name]) for name in rows}
    at = {name: axis.place(rows[name]) for name, axis in axes.items()}

    def error(pair: tuple[str, str]) -> float:
        window = [end for name in pair for end in axes[name].extent(at[name], margin=0)]
        places = np.column_stack([at[name] for name in pair])
        tiles = Tiles.over([axes[name] for name in pair], places, window, bins=_JUDGED_BINS)
        own = tiles.of_rows
        counts = tiles.counts(target).reshape(-1, 1)[own]
        others = counts * tiles.means(target).reshape(-1, target.shape[1])[own] - target
        guess = np.where(own[:, None] < 0, 0, others / (counts - 1 + _PRIOR_ROWS))
        return float(((guess - target) ** 2).sum())

    return min(combinations(rows.columns, 2), key=error)
