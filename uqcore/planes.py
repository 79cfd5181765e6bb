"""A line or plane through a table's columns: where each row lies on it, and the reverse."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.decomposition import PCA

from .data.encoding import MAX_CATEGORIES, as_labels, as_numbers, from_numbers, is_category, is_date
from .results import Array

_SAMPLE = 1_000
_TREND_ROWS = 2  # the straight trend counts as this many rows nearby
_FEW_VALUES = 3  # a numeric column with no more than these is drawn like categories


class Axis:
    """One column as coordinates. Categories stand at 0, 1, 2, ...; dates count days."""

    def __init__(self, column: pd.Series) -> None:
        self.name = self.title = str(column.name)
        self._like, self._origin = column[:0], 0.0
        self.levels: list[Any] = []
        if is_category(column):
            counts = pd.Series(as_labels(column.dropna())).value_counts()
            self.levels = sorted(counts.index[:MAX_CATEGORIES]) or [""]
        elif is_date(column) and column.notna().any():
            self._origin = float(np.floor(np.nanmin(as_numbers(column))))
            self.title += f" (days since {column.min():%Y-%m-%d})"
        elif column.nunique() <= min(_FEW_VALUES, len(column) / 4):
            self.levels = sorted(set(as_numbers(column.dropna()).tolist()))

    @property
    def ticks(self) -> list[str]:
        return list(as_labels(pd.Series(self.levels, dtype=object)))

    def place(self, column: pd.Series) -> Array:
        """Coordinates, NaN where a row has no place. Rows of one level are spread around it."""
        values = as_labels(column) if is_category(self._like) else as_numbers(column)
        if not self.levels:
            return np.where(np.isfinite(values), values - self._origin, np.nan)
        level = pd.Index(self.levels).get_indexer(pd.Index(values))
        scatter = (
            pd.util.hash_array(column.index.to_numpy() + sum(self.name.encode())) % 1000 / 1000
        )
        return np.where(level < 0, np.nan, level + 0.7 * (scatter - 0.5))

    def level(self, coordinates: Array | float) -> Any:
        return np.rint(np.clip(coordinates, 0, len(self.levels) - 1)).astype(int)

    def values(self, coordinates: Array) -> Any:
        if self.levels:
            return np.take(self.levels, self.level(coordinates))
        return from_numbers(coordinates + self._origin, self._like)

    def extent(self, coordinates: Array) -> tuple[float, float]:
        """A range that shows the rows, but for wild outliers, and some emptiness around them."""
        if self.levels:
            return -0.5, len(self.levels) - 0.5
        if np.isnan(coordinates).all():
            return -1.0, 1.0
        low, inner_low, inner_high, high = np.nanquantile(coordinates, [0, 0.02, 0.98, 1])
        if reach := 1.5 * (inner_high - inner_low):
            low, high = max(low, inner_low - reach), min(high, inner_high + reach)
        margin = 0.15 * (high - low) or 1.0
        return float(low - margin), float(high + margin)


class Plane:
    """One or two axes, and a rule for the other columns.

    Parameters
    ----------
    rows : the columns that the model's features are made of
    axes : names of columns, or none for the first two principal components of the numeric ones
    held : values for other columns, as a frame of one row
        Any column left over follows its typical value given the axes, so that the plane bends to
        stay on the data. A flat slice through many columns would miss the rows altogether.
    """

    def __init__(self, rows: pd.DataFrame, axes: Sequence[str], held: pd.DataFrame) -> None:
        sample = rows.sample(_SAMPLE, random_state=0) if len(rows) > _SAMPLE else rows
        self.columns = list(rows.columns)
        self._mixed = [] if axes else [c for c in rows if not is_category(rows[c])]
        if axes:
            self.axes = [Axis(rows[name]) for name in axes]
        else:
            numbers = pd.DataFrame(self._numbers(sample))
            self._centre = numbers.mean().fillna(0).to_numpy()
            self._scale = numbers.std().replace(0, 1).fillna(1).to_numpy()
            self._pca = PCA(2, random_state=0).fit(self._standard(sample))
            shares = np.nan_to_num(self._pca.explained_variance_ratio_)
            self.axes = [
                Axis(pd.Series(dtype=float, name=f"component {i + 1} ({share:.0%} of the spread)"))
                for i, share in enumerate(shares)
            ]
        others = [c for c in rows if c not in axes and c not in self._mixed]
        self.held = held[[c for c in others if c in held]]
        self.following = [c for c in others if c not in held]
        places = self.place(sample)
        placed = ~np.isnan(places).any(axis=1)
        self._sample, self._places = sample[placed], places[placed]

    @property
    def is_flat(self) -> bool:
        """Whether each column varies along one axis at most."""
        return not self.following and not self._mixed

    def _numbers(self, rows: pd.DataFrame) -> Array:
        numbers = np.column_stack([as_numbers(rows[column]) for column in self._mixed])
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def _standard(self, rows: pd.DataFrame) -> Array:
        return np.nan_to_num((self._numbers(rows) - self._centre) / self._scale)

    def place(self, rows: pd.DataFrame) -> Array:
        """(rows, axes): where the rows are drawn."""
        if self._mixed:
            return (self._standard(rows) - self._pca.mean_) @ self._pca.components_.T
        return np.column_stack([axis.place(rows[axis.name]) for axis in self.axes])

    def extent(self, rows: pd.DataFrame) -> tuple[float, ...]:
        """Low and high of the first axis, then of the second."""
        places = self.place(rows).T
        return tuple(end for a, at in zip(self.axes, places, strict=True) for end in a.extent(at))

    def rows(self, *coordinates: Sequence[float] | Array) -> pd.DataFrame:
        """The table's rows at every combination of xs and ys, with x running fastest."""
        lines = [np.asarray(line, dtype=float) for line in coordinates]
        cells = np.array([mesh.ravel() for mesh in np.meshgrid(*lines)])
        if self._mixed:
            numbers = self._centre + self._scale * self._pca.inverse_transform(cells.T)
            columns = {
                name: from_numbers(values, self._sample[name])
                for name, values in zip(self._mixed, numbers.T, strict=True)
            }
        else:
            columns = {a.name: a.values(at) for a, at in zip(self.axes, cells, strict=True)}
        first = np.zeros(cells.shape[1], dtype=int)
        columns |= {name: column.array.take(first) for name, column in self.held.items()}
        if self.following:
            columns |= self._typical(lines, cells)
        return pd.DataFrame({name: columns[name] for name in self.columns}, copy=False)

    def _typical(self, lines: list[Array], cells: Array) -> dict[str, Any]:
        """Each following column's mean, or commonest category, among the rows near each cell.

        Where rows thin out it gives way to the column's straight trend over the axes.
        """
        count = len(self._places)
        weights, known, asked = (
            [np.ones((1, count))] * 2,
            [np.ones(count)],
            [np.ones(len(cells[0]))],
        )
        for i, (axis, line, at) in enumerate(zip(self.axes, lines, self._places.T, strict=True)):
            if axis.levels:
                weights[i] = (axis.level(line)[:, None] == axis.level(at)).astype(float)
            elif count and (spread := at.std()):
                width = 0.7 * spread * count ** (-1 / 6)
                weights[i] = np.exp(-np.minimum(((line[:, None] - at) / width) ** 2 / 2, 100))
                known.append((at - at.mean()) / spread)
                asked.append((cells[i] - at.mean()) / spread)
        (across, down), basis = weights, np.column_stack(known)
        nearby, solve = (down @ across.T).ravel(), np.linalg.pinv(basis)

        def smooth(values: Array) -> Array:
            trend = solve @ values
            local = ((down * (values - basis @ trend)) @ across.T).ravel()
            return trend @ asked + local / (nearby + _TREND_ROWS)

        typical = {}
        for name in self.following:
            column = self._sample[name]
            if is_category(column):
                labels, levels = as_labels(column), Axis(column).levels
                typical[name] = np.take(levels, np.argmax([smooth(labels == v) for v in levels], 0))
            else:
                numbers = pd.Series(as_numbers(column)).replace([np.inf, -np.inf], np.nan)
                means = smooth(numbers.fillna(numbers.mean()).to_numpy())
                typical[name] = from_numbers(means.clip(numbers.min(), numbers.max()), column)
        return typical


def hot_spot(places: Array, values: Array) -> Array | None:
    """The centre of the neighbourhood, a twentieth of the rows, whose mean value is highest."""
    placed = ~np.isnan(places).any(axis=1)
    if not placed.any():
        return None
    places, values = places[placed], values[placed]
    scaled = places / np.where(places.std(axis=0) > 0, places.std(axis=0), 1)
    count = min(max(len(places) // 20, 5), len(places))
    near = KDTree(scaled).query(scaled, k=range(1, count + 1))[1]
    return places[near[values[near].mean(axis=1).argmax()]].mean(axis=0)


def middle(rows: pd.DataFrame) -> pd.DataFrame:
    """One row: each column's median, or its commonest category."""
    return pd.DataFrame(
        {
            name: column.mode()[:1].reindex([0])
            if is_category(column)
            else from_numbers(np.array([pd.Series(as_numbers(column)).median()]), column)
            for name, column in rows.items()
        },
        index=[0],
    )
