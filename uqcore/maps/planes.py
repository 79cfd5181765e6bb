"""A line or plane through a table's columns: where each row lies on it, and the reverse."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.decomposition import PCA

from ..data.encoding import as_labels, as_numbers, from_numbers, is_category
from ..data.robust import Scale, mean_and_std, standard_scores, usual_values
from ..input_checks import check_count
from ..results import Array
from .axes import MARGIN, Axis

# The kernel's bandwidth is Scott's rule in two dimensions, σ n^(-1/6), times this factor. Below 1
# it smooths less, and so follows bends in the data more closely.
_BANDWIDTH_FACTOR = 0.7
_MAX_EXPONENT = 100  # keeps the product of two kernel weights from underflowing
_MAX_SCORE = 6  # standard deviations; beyond them an outlier would claim a component of its own
_TREND_ROWS = 2  # the linear trend weighs as much as this many rows nearby, and so fills the gaps
_POINT_MASS = 0.2  # a value in this share of all rows, often 0, may be the majority's at some spot
# A value is common if this share of the rows have it, and this many. A column is discrete if common
# values fill this share of the rows that do not have its mode.
_COMMON_SHARE, _COMMON_ROWS, _DISCRETE_SHARE = 0.02, 5, 0.5
_HOT_SPOT_PARTS = 20  # a hot spot holds one in this many rows, so that it is a region, not a row
_HOT_SPOT_MIN_ROWS = 5  # the same for small tables


class Plane:
    """One or two axes through a table, and a rule for the values of its other columns.

    A column that is neither an axis nor held follows its typical value given the axes, so that
    the plane bends to stay on the data. A flat slice through many columns would miss the rows.

    Parameters
    ----------
    rows : DataFrame of shape (rows, columns)
        The columns that the model's features are made of, in raw units.
    axes : sequence of str
        One or two column names, or none for the first two principal components of the
        standardised numeric columns.
    held : DataFrame of one row
        Fixed values for some of the other columns, such as those of ``middle``. May be empty.
    max_rows : int, default 1000
        Principal components and typical values come from a random sample of at most this many rows.
    round_dates : bool, default False
        As for ``Axis``.

    Attributes
    ----------
    axes : list of Axis
        The horizontal axis, then the vertical one if there is one.
    columns : list of str
        The names of all columns.
    held : DataFrame of one row
        The columns that stay fixed, with their values.
    following : list of str
        The columns that take their typical value at each point.
    notes : tuple of str
        A sentence if the plane depends on a sample of the rows.

    Examples
    --------
    >>> table = pd.DataFrame({"a": [0.0, 1, 2, 3], "b": [5.0, 3, 8, 1], "c": [0.0, 2, 4, 6]})
    >>> Plane(table, ["a", "b"], held=pd.DataFrame()).rows([1, 2], [4]).round(1)
         a    b    c
    0  1.0  4.0  2.0
    1  2.0  4.0  4.0
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        axes: Sequence[str],
        held: pd.DataFrame,
        *,
        max_rows: int = 1_000,
        round_dates: bool = False,
    ) -> None:
        check_count("max_rows", max_rows, 2)
        sample = rows.sample(max_rows, random_state=0) if len(rows) > max_rows else rows
        self.columns = list(rows.columns)
        self._pca_columns = [] if axes else [c for c in rows if not is_category(rows[c])]
        if axes:
            self.axes = [Axis(rows[name], round_dates) for name in axes]
        else:
            self._scales = [Scale.of(as_numbers(sample[name])) for name in self._pca_columns]
            bounded = self._standard(sample).clip(-_MAX_SCORE, _MAX_SCORE)
            self._pca = PCA(2, random_state=0).fit(bounded)
            shares = np.nan_to_num(self._pca.explained_variance_ratio_)
            self.axes = [
                Axis(pd.Series(dtype=float, name=f"component {i + 1} ({share:.0%} of the spread)"))
                for i, share in enumerate(shares)
            ]
        others = [c for c in rows if c not in axes and c not in self._pca_columns]
        self.held = held[[c for c in others if c in held]]
        self.following = [c for c in others if c not in held]
        places = self.place(sample)
        placed = _is_usual(places)
        self._sample, self._places = sample[placed], places[placed]
        self.notes: tuple[str, ...] = ()
        if len(sample) < len(rows) and not self.is_flat:
            self.notes = (
                f"The plane was fitted to a random sample of {len(sample):,} of the "
                f"{len(rows):,} rows.",
            )

    @property
    def estimated(self) -> list[str]:
        """The columns whose values are estimated from the rows, not set by an axis or held."""
        return self.following + self._pca_columns

    @property
    def is_flat(self) -> bool:
        """Whether each column varies along one axis at most."""
        return not self.estimated

    def _standard(self, rows: pd.DataFrame) -> Array:
        pairs = zip(self._pca_columns, self._scales, strict=True)
        scores = [scale.standardise(as_numbers(rows[name])) for name, scale in pairs]
        return np.nan_to_num(np.column_stack(scores))

    def place(self, rows: pd.DataFrame) -> Array:
        """Project rows onto the plane.

        Parameters
        ----------
        rows : DataFrame of shape (rows, columns)
            In raw units.

        Returns
        -------
        ndarray of shape (rows, axes)
            The coordinates at which the rows are drawn; NaN where a row has none.
        """
        if self._pca_columns:
            return (self._standard(rows) - self._pca.mean_) @ self._pca.components_.T
        return np.column_stack([axis.place(rows[axis.name]) for axis in self.axes])

    def extent(self, rows: pd.DataFrame, margin: float = MARGIN) -> tuple[float, ...]:
        """Choose a window that shows the rows, as ``Axis.extent`` does for each axis.

        Parameters
        ----------
        rows : DataFrame of shape (rows, columns)
            In raw units.
        margin : float, default 0.15
            The room on each side, as a share of the range.

        Returns
        -------
        tuple of float
            The low and high coordinate of the first axis, then of the second.
        """
        pairs = zip(self.axes, self.place(rows).T, strict=True)
        return tuple(end for axis, at in pairs for end in axis.extent(at, margin))

    def rows(self, *coordinates: Sequence[float] | Array) -> pd.DataFrame:
        """Build the table's rows at every point of a grid on the plane.

        Parameters
        ----------
        *coordinates : array-like
            The coordinates along each axis, of shapes (width,) and (height,).

        Returns
        -------
        DataFrame of shape (height * width, columns)
            In raw units, with the first axis varying fastest.
        """
        lines = [np.asarray(line, dtype=float) for line in coordinates]
        cells = np.array([mesh.ravel() for mesh in np.meshgrid(*lines)])
        if self._pca_columns:
            scores = self._pca.inverse_transform(cells.T).T
            columns = {
                name: from_numbers(scale.centre + scale.spread * z, self._sample[name])
                for name, scale, z in zip(self._pca_columns, self._scales, scores, strict=True)
            }
        else:
            columns = {a.name: a.values(at) for a, at in zip(self.axes, cells, strict=True)}
        first = np.zeros(cells.shape[1], dtype=int)
        columns |= {name: column.array.take(first) for name, column in self.held.items()}
        if self.following:
            columns |= self._typical(lines, cells)
        return pd.DataFrame({name: columns[name] for name in self.columns}, copy=False)

    def _typical(self, lines: list[Array], cells: Array) -> dict[str, Any]:
        """Estimate each following column's mean, or most common category, at each cell.

        The estimate is a linear trend over the axes plus a kernel regression of its residuals, so
        it falls back on the trend where rows are sparse.
        """
        count = len(self._places)
        weights = [np.ones((1, count))] * 2
        basis_at_rows, basis_at_cells = [np.ones(count)], [np.ones(len(cells[0]))]
        for i, (axis, line, at) in enumerate(zip(self.axes, lines, self._places.T, strict=True)):
            if axis.levels:
                weights[i] = (axis.level(line)[:, None] == axis.level(at)).astype(float)
            elif (moments := mean_and_std(at))[1]:
                z_line, z_rows, z_cells = (
                    standard_scores(v, *moments) for v in (line, at, cells[i])
                )
                bandwidth = _BANDWIDTH_FACTOR * count ** (-1 / 6)
                exponent = ((z_line[:, None] - z_rows) / bandwidth) ** 2 / 2
                weights[i] = np.exp(-np.minimum(exponent, _MAX_EXPONENT))
                basis_at_rows.append(z_rows)
                basis_at_cells.append(z_cells)
        (across, down), basis = weights, np.column_stack(basis_at_rows)
        nearby, solve = (down @ across.T).ravel(), np.linalg.pinv(basis)

        def smooth(values: Array) -> Array:
            trend = solve @ values
            local = ((down * (values - basis @ trend)) @ across.T).ravel()
            return trend @ basis_at_cells + local / (nearby + _TREND_ROWS)

        typical = {}
        for name in self.following:
            column = self._sample[name]
            if is_category(column):
                labels, levels = as_labels(column), Axis(column).levels
                typical[name] = np.take(levels, np.argmax([smooth(labels == v) for v in levels], 0))
            else:
                typical[name] = from_numbers(_smoothed(as_numbers(column), smooth), column)
        return typical


def _is_usual(places: Array) -> Array:
    """Mark the rows that have coordinates, none of them a gross outlier."""
    usual = np.ones(len(places), dtype=bool)
    for at in places.T:
        values = usual_values(at)
        usual &= (at >= values.min(initial=np.inf)) & (at <= values.max(initial=-np.inf))
    return usual


def _smoothed(numbers: Array, smooth: Callable[[Array], Array]) -> Array:
    """Estimate a column's typical value at each cell, within its usual range.

    The mean of a discrete or mostly-zero column may never occur, and models that check familiarity
    would report ignorance right on top of the rows. So such a column takes its common values.
    Others are not rounded, which keeps exact linear relations between them.
    """
    usual = usual_values(numbers)
    if not len(usual):
        return smooth(np.zeros(len(numbers))) * np.nan
    centre, spread = mean_and_std(usual)
    inside = (numbers >= usual[0]) & (numbers <= usual[-1])
    scores = np.where(inside, standard_scores(numbers, centre, spread or 1.0), 0)
    values, counts = np.unique(usual, return_counts=True)
    typical = (centre + spread * smooth(scores)).clip(usual[0], usual[-1])
    common = counts >= max(_COMMON_SHARE * len(usual), _COMMON_ROWS)
    if counts[common].sum() - counts.max() > _DISCRETE_SHARE * (len(usual) - counts.max()):
        typical = _nearest(values[common], typical)
    if counts.max() >= max(_POINT_MASS * len(usual), _COMMON_ROWS):
        mode = values[counts.argmax()]
        typical[smooth(numbers == mode) > 0.5] = mode
    return typical


def _nearest(values: Array, wanted: Array) -> Array:
    """Round to the nearest of some sorted values."""
    return values[np.searchsorted(values[:-1] / 2 + values[1:] / 2, wanted)]


def _median(column: pd.Series) -> Any:
    usual = usual_values(as_numbers(column))
    return from_numbers(np.array([2 * np.median(usual / 2) if len(usual) else np.nan]), column)


def hot_spot(places: Array, values: Array) -> Array | None:
    """Find the neighbourhood, a twentieth of the rows, whose mean value is highest.

    Parameters
    ----------
    places : ndarray of shape (rows, axes)
        Coordinates, as from ``Plane.place``. Rows with NaN and gross outliers are ignored.
    values : ndarray of shape (rows,)
        Such as an uncertainty.

    Returns
    -------
    ndarray of shape (axes,) or None
        The coordinates of the neighbourhood's centre, or None if no row has coordinates.
    """
    placed = _is_usual(places)
    if not placed.any():
        return None
    places, values = places[placed], values[placed]
    centres, spreads = np.array([mean_and_std(at) for at in places.T]).T
    scaled = standard_scores(places, centres, np.where(spreads > 0, spreads, 1))
    count = min(max(len(places) // _HOT_SPOT_PARTS, _HOT_SPOT_MIN_ROWS), len(places))
    near = KDTree(scaled).query(scaled, k=range(1, count + 1))[1]
    return (places[near[values[near].mean(axis=1).argmax()]] / count).sum(axis=0)


def middle(rows: pd.DataFrame) -> pd.DataFrame:
    """Build one row of each column's median, or its most common category.

    Parameters
    ----------
    rows : DataFrame of shape (rows, columns)
        In raw units.

    Returns
    -------
    DataFrame of shape (1, columns)
        In raw units. It suits ``Plane``'s ``held``.
    """
    return pd.DataFrame(
        {
            name: column.mode()[:1].reindex([0]) if is_category(column) else _median(column)
            for name, column in rows.items()
        },
        index=[0],
    )
