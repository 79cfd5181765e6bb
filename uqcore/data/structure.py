"""What ties a table's rows together: the subjects that they repeat, and their order in time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..errors import InputError
from ..results import Array, Task
from ..wording import listed, quoted
from .encoding import as_numbers, is_category
from .reading.dates import text_as_dates

#: In place of a column: have it recognised.
AUTO = "auto"


@dataclass(frozen=True, eq=False)
class Structure:
    """The columns that name each row's subject and time, where there are any. Rows go by position.

    A column that came as a bare array has no name.
    """

    groups: pd.Series | None = None
    time: pd.Series | None = None

    def take(self, rows: Array) -> "Structure":
        return Structure(*(c if c is None else c.iloc[rows] for c in (self.groups, self.time)))

    @property
    def keywords(self) -> dict[str, Any]:
        """What tells a fit or an evaluation all this, and has nothing recognised."""
        return {"groups": self.groups, "time": self.time}

    @cached_property
    def subjects(self) -> Array | None:
        """Each row's subject, numbered from 0. A row without one is a subject of its own."""
        if self.groups is None:
            return None
        codes = pd.factorize(self.groups)[0]
        return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]

    @cached_property
    def times(self) -> Array | None:
        """Each row's time as a number. A row without one counts as earlier than all others."""
        if self.time is None:
            return None
        times = as_numbers(self.time)
        return np.where(np.isfinite(times), times, -np.inf)

    def clusters(self, duplicates: Array) -> Array:
        """Number the sets of rows that must stay together: subjects, joined by their duplicates.

        Where equal rows would chain most subjects together, they are equal by chance.
        """
        subjects = self.subjects
        if subjects is None:
            return duplicates
        count = int(subjects.max()) + 1
        size = count + int(duplicates.max()) + 1
        links = coo_array((np.ones(len(subjects)), (subjects, count + duplicates)), (size, size))
        joined = pd.factorize(connected_components(links, directed=False)[1][subjects])[0]
        largest, own = (np.bincount(codes).max() for codes in (joined, subjects))
        is_chain = joined.max() + 1 <= count / 2 or largest > max(2 * own, len(joined) / 10)
        return subjects if is_chain else joined

    def check(self) -> None:
        """Raise an ``InputError`` unless the rows can be split by these columns."""
        for column, what in ((self.groups, "subjects"), (self.time, "times")):
            if column is not None and column.nunique() < 2:
                name = "The array" if column.name is None else f"Column {quoted(column.name)}"
                raise InputError(
                    f"{name} does not hold two different {what}, so the rows cannot be split by "
                    "it; choose another column, or none."
                )


def is_auto(given: Any) -> bool:
    return isinstance(given, str) and given == AUTO


def structure_of(X: pd.DataFrame, y: Any, task: Task, groups: Any, time: Any) -> Structure:
    """Resolve the ``groups`` and ``time`` of a call: each "auto", None, a name or an array."""
    groups, time = (None if is_auto(given) else given for given in (groups, time))
    time = _column(X, time, "time")
    return Structure(_column(X, groups, "groups"), None if time is None else as_time(time))


def _column(X: pd.DataFrame, given: Any, keyword: str) -> pd.Series | None:
    if given is None:
        return None
    if np.isscalar(given):
        if list(X.columns).count(given) != 1:
            raise InputError(
                f"There is no column {quoted(given)} for {keyword}; choose from "
                f"{listed(X.columns, 12)}, or give a value for each row."
            )
        return X[given]
    if np.shape(given) != (len(X),):
        raise InputError(
            f"There are {len(X):,} rows, but {keyword} has the shape {np.shape(given)}."
        )
    return given if isinstance(given, pd.Series) else pd.Series(given)


def as_time(column: pd.Series) -> pd.Series:
    """Return the column as dates or numbers."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        return column.cat.codes.where(column.notna()).rename(column.name)
    if not is_category(column):
        return column
    if (dates := text_as_dates(column)) is None:
        name = "time" if column.name is None else f"Column {quoted(column.name)}"
        raise InputError(f"{name} holds neither dates nor numbers, so it cannot put rows in order.")
    return dates
