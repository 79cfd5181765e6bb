"""New rows in the shape of the rows that a model was fitted on."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..results import Array
from ..wording import listed, quoted
from .cells import MISSING, match_key, tidy
from .dataset import Dataset
from .encoding import as_labels, as_numbers, is_category, is_date
from .reading import Reading
from .reading.dates import parse_dates
from .reading.kinds import is_missing
from .reading.numbers import parse_numbers


@dataclass(frozen=True, eq=False)
class TableDataset(Dataset):
    """A dataset that remembers the table that it came from."""

    #: All columns in their order, for new rows that come without a header.
    columns: tuple[str, ...] = ()


def match_name(name: str, frame: pd.DataFrame) -> str | None:
    """The column of that name, or else the only one that differs just in case and spacing."""
    if name in frame.columns:
        return name
    alike = [column for column in frame.columns if _bare(column) == _bare(name)]
    return alike[0] if len(alike) == 1 else None


def _bare(name: str) -> str:
    return re.sub(r"[ _]", "", match_key(name))


def conform(new: Reading | pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """Bring new rows to the columns, kinds and spellings of a dataset's features.

    Parameters
    ----------
    new : Reading or DataFrame
        The new rows. Columns are found by name, in any order. Without a header they are taken by
        position: all of the training table's, all but the target, or the features alone.
    dataset : Dataset
        The training data, as from ``prepare``.

    Returns
    -------
    DataFrame of shape (new rows, features)
        Input for a model that was fitted on ``dataset.X``.

    Examples
    --------
    >>> from uqcore.data.roles import prepare
    >>> data = prepare(pd.DataFrame({"colour": ["red", "blue"] * 2, "class": list("abab")}))
    >>> conform(pd.DataFrame({"Colour": ["RED "]}), data).to_dict("list")
    {'colour': ['red']}
    """
    frame, cells = (new.frame, new.cells) if isinstance(new, Reading) else (new, new)
    names = _names([str(name) for name in frame.columns], dataset)
    frame, cells = (t.set_axis(names, axis=1).reset_index(drop=True) for t in (frame, cells))
    # A column that has its exact name in the training table stands in for no other.
    others = frame.drop(columns=[*dataset.X, *dataset.set_aside, dataset.y.name], errors="ignore")
    found = {name: name if name in frame else match_name(name, others) for name in dataset.X}
    if missing := [name for name, match in found.items() if match is None]:
        raise InputError(
            f"The new rows lack the column{'s' * (len(missing) > 1)} {listed(missing, 12)}; "
            "add what is missing, under the same names as in the training table."
        )
    columns = {n: _conformed(cells[at], frame[at], dataset.X[n]) for n, at in found.items()}
    return pd.DataFrame(columns, copy=False)


def conform_target(new: Reading, dataset: Dataset) -> pd.Series | None:
    """Spell the new rows' targets as the dataset does. None if they have no such column."""
    name = str(dataset.y.name)
    names = _names([str(each) for each in new.frame], dataset)
    frame, cells = (table.set_axis(names, axis=1) for table in (new.frame, new.cells))
    others = frame.drop(columns=[*dataset.X, *dataset.set_aside], errors="ignore")
    if (match := match_name(name, others)) is None:
        return None
    y = pd.Series(_conformed(cells[match], frame[match], dataset.y), name=name)
    given = pd.Index(as_labels(y.dropna().drop_duplicates()))
    known = as_labels(pd.Series(dataset.classes))
    if len(given) and len(known) and not given.isin(known).any():
        raise InputError(
            f"They are such as {quoted(given[0])}, but the classes are {listed(known)}."
        )
    return y


def _conformed(cells: pd.Series, read: pd.Series, known: pd.Series) -> pd.Series | Array:
    return _categories(cells, known) if is_category(known) else _values(cells, read, is_date(known))


def _names(names: list[str], dataset: Dataset) -> list[str]:
    if len(set(names)) < len(names):
        raise InputError("Several columns of the new rows share a name; give each its own.")
    if names != [str(i) for i in range(len(names))]:
        return names
    features = list(dataset.X)
    table = list(dataset.columns) if isinstance(dataset, TableDataset) else features
    for order in (table, [name for name in table if name != dataset.y.name], features):
        if len(order) == len(names):
            return order
    raise InputError(
        f"The new rows have no header and {len(names):,} columns, where the training table has "
        f"{len(table):,}; give the same columns in the same order, with or without the target."
    )


def _categories(cells: pd.Series, known: pd.Series) -> pd.Series:
    """The cells' own text is used, as a few rows of 007 or NA alone do not look like words."""
    labels = [label for label in as_labels(known.drop_duplicates()) if label]
    exact, by_key = set(labels), {match_key(label): label for label in labels}
    by_value = {_number(label): label for label in labels}

    def spelled(text: str) -> str | None:
        text = tidy(text)
        if text in exact:
            return text
        if text.lower() in MISSING:
            return by_key.get(match_key(text))
        number = _number(text)
        by_number = text if number is None else by_value.get(number, text)
        return by_key.get(match_key(text)) or by_number

    codes, texts = pd.factorize(as_labels(cells))
    return pd.Series(pd.array([spelled(text) for text in texts], dtype="str").take(codes))


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return float(text.replace(",", "."))
    return None


def _values(cells: pd.Series, read: pd.Series, dates: bool) -> pd.Series | Array:
    if not is_category(read) and is_date(read) == dates:
        return read if dates else as_numbers(read)
    text = pa.chunked_array([as_labels(cells)], pa.large_string())
    if dates:
        when = parse_dates(text)
        values, ambiguous = when.values(bool(when.order)), when.order is None and when.ambiguous
    else:
        numbers = parse_numbers(text)
        values = numbers.values(numbers.mark or ".")
        ambiguous = not numbers.mark and "," in (numbers.ambiguous or "") and numbers.ambiguous
    kind = "dates" if dates else "numbers"
    if ambiguous:
        raise InputError(
            f"In column {quoted(cells.name)} of the new rows, {quoted(ambiguous)} can be read in "
            f"two ways; write {kind} like {'2024-12-31' if dates else '1234.5'}."
        )
    unparsed = np.flatnonzero(pd.isna(values) & ~is_missing(text))
    if len(unparsed) > np.count_nonzero(~pd.isna(values)):
        raise InputError(
            f"Column {quoted(cells.name)} held {kind} in training, but the new rows have "
            f"{quoted(text[unparsed[0]].as_py())}; correct such cells or leave them blank."
        )
    return values
