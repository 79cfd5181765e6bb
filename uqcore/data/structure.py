"""What ties a table's rows together: the subjects that they repeat, and their order in time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..errors import InputError
from ..results import Array
from ..wording import counted, listed, quoted
from .encoding import is_category
from .reading.dates import text_as_dates

#: In place of a column: have it recognised.
AUTO = "auto"
_MARK = "uqcore.structure"  # the key in a Series' ``attrs``
#: ``recognise``, given all but the table and what to look for.
Finder = Callable[..., tuple[int | None, int | None]]


@dataclass(frozen=True, eq=False)
class Structure:
    """The columns that name each row's subject and time, where there are any. Rows go by position.

    A column that came as a bare array has no name.
    """

    groups: pd.Series | None = None
    time: pd.Series | None = None

    def positions_in(self, X: pd.DataFrame) -> tuple[int | None, ...]:
        """Return where the subjects and the times are among these columns, if they are."""
        names = list(X.columns)
        return tuple(
            names.index(c.name) if c is not None and c.name in names else None
            for c in (self.groups, self.time)
        )

    def take(self, rows: Array) -> Structure:
        return Structure(*(c if c is None else c.iloc[rows] for c in (self.groups, self.time)))

    @property
    def is_empty(self) -> bool:
        return self.groups is None and self.time is None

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
        """Each row's time as a rank. A row without one counts as earlier than all others."""
        if self.time is None:
            return None
        ranks = pd.factorize(self.time, sort=True)[0]
        return np.where(ranks < 0, -np.inf, ranks)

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
        largest, own = (int(np.bincount(codes).max()) for codes in (joined, subjects))
        is_chain = joined.max() + 1 <= count / 2 or largest > max(2 * own, len(joined) / 10)
        return subjects if is_chain else joined

    def notes(self) -> list[str]:
        """Say what the columns mean for the figures."""
        notes = []
        if (groups := self.groups) is not None:
            notes.append(
                f"Column {quoted(groups.name)} names {counted(groups.nunique(), 'subject')}. Each "
                "is held out whole, so that the figures hold for new ones."
                + _missing(groups, "a subject of its own")
            )
        if (time := self.time) is not None:
            notes.append(
                f"Column {quoted(time.name)} puts the rows in time. Models are tested on rows "
                "later than those that they learnt from." + _missing(time, "earlier than the rest")
            )
        return notes

    def check(self) -> None:
        """Raise an ``InputError`` unless the rows can be split by these columns."""
        for column, what in ((self.groups, "subjects"), (self.time, "times")):
            if column is not None and column.nunique() < 2:
                name = "The array" if column.name is None else f"Column {quoted(column.name)}"
                raise InputError(
                    f"{name} does not hold two different {what}, so the rows cannot be split by "
                    "it; choose another column, or none."
                )


def _missing(column: pd.Series, meaning: str) -> str:
    count = int(column.isna().sum())
    return f" A row without one counts as {meaning} ({counted(count, 'row')})." if count else ""


def is_auto(given: Any) -> bool:
    return isinstance(given, str) and given == AUTO


class _Mark(str):
    """A target's structure, as kept in its ``attrs``: cheap to copy, compare and serialise."""

    structure: Structure
    y: pd.Series

    def __deepcopy__(self, memo: object) -> _Mark:
        return self


def marked(y: pd.Series, structure: Structure) -> pd.Series:
    """Return the target with its rows' structure attached, for "auto" to find in any slice of it.

    A column of subjects that was set aside could otherwise not be recognised again.
    """
    mark, y = _Mark("subjects and times"), y.copy(deep=False)
    mark.structure, mark.y = structure, pd.Series(y.array, y.index)
    y.attrs = {**y.attrs, _MARK: mark}
    return y


def _attached(y: Any) -> Structure | None:
    """Return what ``marked`` attached, unless the rows were relabelled or their target changed."""
    mark = y.attrs.get(_MARK) if isinstance(y, pd.Series) else None
    if not isinstance(mark, _Mark):
        return None
    rows = mark.y.index.get_indexer(y.index)
    is_same = (rows >= 0).all() and np.array_equal(mark.y.to_numpy()[rows], y.to_numpy())
    return mark.structure.take(rows) if is_same else None


def structure_of(X: pd.DataFrame, y: Any, groups: Any, time: Any, find: Finder | None) -> Structure:
    """Resolve a call's ``groups`` and ``time``: each "auto", None, a column's name or its values.

    Whoever names one has said how to split, and the other is not looked for. Without ``find``,
    "auto" gives only what is attached to ``y``.
    """
    wanted = is_auto(groups), is_auto(time)
    known = _attached(y)
    given = _column(X, groups, "groups", known), _column(X, time, "time", known)
    if given[0] is not None or given[1] is not None or not any(wanted):
        return Structure(given[0], None if given[1] is None else as_time(given[1]))
    if known and (known.groups is None or wanted[0]) and (known.time is None or wanted[1]):
        return known
    found = find(X, subjects=wanted[0], time=wanted[1]) if find else (None, None)
    groups, time = (at if at is None else X.iloc[:, at] for at in found)
    return Structure(groups, time if time is None else as_time(time))


def _column(X: pd.DataFrame, given: Any, keyword: str, known: Structure | None) -> pd.Series | None:
    if given is None or is_auto(given):
        return None
    if np.isscalar(given):
        attached = known.keywords[keyword] if known and given not in X else None
        if attached is not None and attached.name == given:
            return attached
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
