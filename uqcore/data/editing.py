"""Points painted onto a dataset, and rows erased from it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..results import Array
from .dataset import Dataset
from .encoding import as_labels, as_numbers, from_numbers, is_category
from .robust import Scale
from .structure import Structure, marked
from .target_outliers import keep_outliers

# A painted point's missing columns are imputed from its nearest neighbour among at most this many
# rows, taken at an even stride, so that a stroke costs the same on any table.
_DONORS = 2_000
_OTHER_CLASS_PENALTY = 1e9  # outweighs any distance, so a donor of the same class always wins


class Point(NamedTuple):
    """A painted row.

    Attributes
    ----------
    target : str or float
        Its class as text, or its number in regression.
    cells : tuple of (str, str or float)
        Pairs of a column and a value in raw units. Dates count in days since 1970.
    """

    target: str | float
    cells: tuple[tuple[str, str | float], ...]


def point(row: pd.DataFrame, target: str | float) -> Point:
    """Make a painted point from a frame's single row.

    Parameters
    ----------
    row : DataFrame of shape (1, columns)
        Its features. Missing values are left out.
    target : str or float
        Its class as text, or its number in regression.

    Returns
    -------
    Point
        An item for ``edit``.
    """
    cells = [
        (str(name), as_labels(column)[0] if is_category(column) else float(as_numbers(column)[0]))
        for name, column in row.items()
    ]
    return Point(target, tuple((name, v) for name, v in cells if v != "" and not pd.isna(v)))


def edit(
    data: Dataset, painted: Sequence[Point] = (), erased: Sequence[int] = (), blank: bool = False
) -> Dataset:
    """Add painted points to a dataset, and erase rows from it.

    Parameters
    ----------
    data : Dataset
        The rows to start from; they are not modified.
    painted : sequence of Point, optional
        Pairs of a target and its cells. A point takes the columns that it lacks from the nearest
        row of its class, among up to 2,000 evenly spaced rows, so that it still makes sense when
        another feature is switched on.
    erased : sequence of int, optional
        The index labels of rows to remove, original or painted.
    blank : bool, default False
        Whether to leave out all of the original rows.

    Returns
    -------
    Dataset
        The remaining original rows, then the painted ones, which are indexed -1, -2, ...

    Examples
    --------
    >>> from uqcore import WORLDS
    >>> data = WORLDS["moons"].sample(3)
    >>> edit(data, painted=[("A", (("x1", 0.0), ("x2", 1.0)))], erased=[0]).X.index.tolist()
    [1, 2, -1]
    """
    X, y = (data.X[:0], data.y[:0]) if blank else (data.X, data.y)
    if painted:
        index = -1 - np.arange(len(painted))
        targets = _targets(data, [target for target, _ in painted]).set_axis(index)
        cells = pd.DataFrame([dict(cells) for _, cells in painted], index=index)
        X, y = pd.concat([X, _imputed(data, cells, targets)]), pd.concat([y, targets])
    if erased:
        kept = ~X.index.isin(erased)
        X, y = X[kept], y[kept]
    # A point that was painted far from the rest is meant to be there.
    y = y if data.classes else keep_outliers(y)
    structure = Structure(*(_at_rows(column, X) for column in data.structure.keywords.values()))
    return replace(data, X=X, y=marked(y, structure), structure=structure)


def _at_rows(column: pd.Series | None, X: pd.DataFrame) -> pd.Series | None:
    """Return the edited rows' subjects or times, if two are left. Only features are painted."""
    if column is None:
        return None
    is_feature = column.name in X and is_category(X[column.name]) == is_category(column)
    column = X[column.name] if is_feature else column.reindex(X.index)
    return column if column.nunique() > 1 else None


def _targets(data: Dataset, targets: list[str | float]) -> pd.Series:
    classes = {str(label): label for label in data.classes}
    for target in targets:
        if target not in classes if classes else isinstance(target, str):
            raise InputError(f"A painted point has the target {target!r}, which the data lacks.")
    values = [classes[str(target)] for target in targets] if classes else targets
    return pd.Series(values, name=data.y.name, dtype=data.y.dtype)


def _imputed(data: Dataset, cells: pd.DataFrame, targets: pd.Series) -> pd.DataFrame:
    stride = -(-len(data.X) // _DONORS)
    donors, classes = data.X[::stride], data.y[::stride]
    cells = cells[[column for column in cells if column in donors]]
    numeric = [column for column in cells if not is_category(donors[column])]
    nearest: Array = np.zeros(len(cells), dtype=int)
    if cells.shape[1] < donors.shape[1] or cells.isna().any(axis=None):
        distance = np.zeros((len(cells), len(donors)))
        for column in numeric:
            scale = Scale.of(as_numbers(donors[column]))
            new, known = (scale.standardise(as_numbers(t[column])) for t in (cells, donors))
            distance += np.nan_to_num(np.subtract.outer(new, known) ** 2, nan=1)
        if data.classes:
            distance += _OTHER_CLASS_PENALTY * (targets.to_numpy()[:, None] != classes.to_numpy())
        nearest = distance.argmin(axis=1)
    rows = donors.iloc[nearest].set_axis(cells.index)
    for column, given in cells.items():
        if column in numeric:
            numbers = np.where(given.isna(), as_numbers(rows[column]), as_numbers(given))
            rows[column] = from_numbers(numbers, donors[column])
        else:
            rows[column] = given.astype(object).fillna(rows[column]).astype("str")
    return rows
