"""Points painted onto a dataset, and rows erased from it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from ..errors import InputError
from ..results import Array
from .dataset import Dataset
from .encoding import as_labels, as_numbers, from_numbers, is_category

_DONORS = 2_000


class Point(NamedTuple):
    """A class as text, or a number, and (column, value) pairs. Dates count in days since 1970."""

    target: str | float
    cells: tuple[tuple[str, str | float], ...]


def point(row: pd.DataFrame, target: str | float) -> Point:
    """The point at a frame's one row."""
    cells = [
        (str(name), as_labels(column)[0] if is_category(column) else float(as_numbers(column)[0]))
        for name, column in row.items()
    ]
    return Point(target, tuple((name, v) for name, v in cells if v != "" and not pd.isna(v)))


def edit(
    data: Dataset, painted: Sequence[Point] = (), erased: Sequence[int] = (), blank: bool = False
) -> Dataset:
    """The data's rows, or none if ``blank``, then the painted ones, numbered -1, -2, ...

    ``erased`` holds numbers of either kind. A point takes the columns that it lacks from the
    nearest row of its class, so that it still makes sense when another feature is switched on.
    """
    X, y = (data.X[:0], data.y[:0]) if blank else (data.X, data.y)
    if painted:
        index = -1 - np.arange(len(painted))
        targets = _targets(data, [target for target, _ in painted]).set_axis(index)
        cells = pd.DataFrame([dict(cells) for _, cells in painted], index=index)
        X, y = pd.concat([X, _completed(data, cells, targets)]), pd.concat([y, targets])
    if erased:
        kept = ~X.index.isin(erased)
        X, y = X[kept], y[kept]
    return replace(data, X=X, y=y)


def _targets(data: Dataset, targets: list[str | float]) -> pd.Series:
    classes = {str(label): label for label in data.classes}
    for target in targets:
        if target not in classes if classes else isinstance(target, str):
            raise InputError(f"A painted point has the target {target!r}, which the data lacks.")
    values = [classes[str(target)] for target in targets] if classes else targets
    return pd.Series(values, name=data.y.name, dtype=data.y.dtype)


def _completed(data: Dataset, cells: pd.DataFrame, targets: pd.Series) -> pd.DataFrame:
    step = -(-len(data.X) // _DONORS)
    donors, classes = data.X[::step], data.y[::step]
    cells = cells[[column for column in cells if column in donors]]
    numeric = [column for column in cells if not is_category(donors[column])]
    nearest: Array = np.zeros(len(cells), dtype=int)
    if cells.shape[1] < donors.shape[1] or cells.isna().any(axis=None):
        distance = np.zeros((len(cells), len(donors)))
        for column in numeric:
            known = as_numbers(donors[column])[:, None]
            squares = cdist(as_numbers(cells[column])[:, None], known, "sqeuclidean")
            distance += np.nan_to_num(squares / (np.nanvar(known) or 1), nan=1)
        if data.classes:
            distance += 1e9 * (targets.to_numpy()[:, None] != classes.to_numpy())
        nearest = distance.argmin(axis=1)
    rows = donors.iloc[nearest].set_axis(cells.index)
    for column, given in cells.items():
        if column in numeric:
            numbers = np.where(given.isna(), as_numbers(rows[column]), as_numbers(given))
            rows[column] = from_numbers(numbers, donors[column])
        else:
            rows[column] = given.astype(object).fillna(rows[column]).astype("str")
    return rows
