"""From cells to values, with the choices that hold for a whole file: decimal mark and day order."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...results import Array
from ...wording import listed, quoted
from .dates import Dates
from .kinds import categories, parse, unparsed_cells
from .numbers import Numbers, with_decimal_points
from .options import RawTable, Reading, ReadOptions


def interpret(raw: RawTable, like: ReadOptions) -> Reading:
    """``like`` settles what would otherwise be refused as ambiguous."""
    options, notes, cells = raw.used, list(raw.notes), dict(raw.columns)
    wanted = raw.declared | dict(options.kinds)
    if unknown := [name for name in wanted if name not in cells]:
        notes.append(f"A kind was chosen for {listed(unknown)}, but there is no such column.")
    parsed = {name: parse(column, wanted.get(name)) for name, column in cells.items()}
    numbers = {name: p for name, p in parsed.items() if isinstance(p, Numbers)}
    dates = {name: p for name, p in parsed.items() if isinstance(p, Dates)}
    stored = raw.stored | {name for name, kind in raw.declared.items() if kind == "number"}
    typed = {name: column for name, column in numbers.items() if name not in stored}
    decimal = options.decimal or _decimal(typed, options.delimiter, like, notes)
    day_first = _day_first(dates, like) if options.day_first is None else options.day_first

    values: dict[str, Array | pd.Series] = {}
    commas, marks = [], set()
    for name, column in numbers.items():
        mark = (column.mark or decimal) if name in typed else "."
        found = column.values(mark)
        missing = ~np.isfinite(found)
        values[name] = (
            np.where(missing, np.nan, found) if missing.any() else _whole(found, cells[name])
        )
        if missing.any():
            texts, note = unparsed_cells(name, cells[name], missing, "number")
            marks |= texts
            notes += note
        if (changed := ~missing & (found != column.with_point)).any():
            cells[name] = with_decimal_points(cells[name], changed)
            commas.append(name)
        if column.unit:
            notes.append(f"Column {quoted(name)} was read without its unit {quoted(column.unit)}.")
    if commas:
        notes.append(
            f"Numbers have a decimal comma, or points between thousands: {listed(commas)}."
        )
    for name, when in dates.items():
        order = bool(day_first) if when.order is None else when.order
        values[name] = when.values(order)
        how = f", {'day' if order else 'month'} first" if when.ambiguous else ""
        notes.append(f"Column {quoted(name)} holds dates{how}{', now in UTC' * when.zoned}.")
        texts, note = unparsed_cells(name, cells[name], np.isnat(values[name]), "date")
        marks |= texts
        notes += note
    for name in cells:
        if name not in values:
            stated = raw.declared.get(name) == "category" and options.keep_na is None
            values[name] = categories(name, cells[name], marks, stated or options.keep_na, notes)

    kinds = {n: "number" if n in numbers else "date" if n in dates else "category" for n in cells}
    return Reading(
        pd.DataFrame({name: values[name] for name in cells}, copy=False),
        raw.format,
        replace(options, decimal=decimal, day_first=day_first, kinds=tuple(kinds.items())),
        raw.sheets,
        tuple(notes),
        pd.DataFrame(
            {n: pd.Series(column, dtype="str") for n, column in cells.items()}, copy=False
        ),
    )


def _whole(values: Array, cells: pa.ChunkedArray) -> Array:
    """Whole numbers as integers, from their digits where a float would round them."""
    if np.any(values != np.floor(values)):
        return values.copy()
    if np.abs(values).max() < 2**53:
        return values.astype(np.int64)
    try:
        return pc.utf8_trim_whitespace(cells).cast(pa.int64()).to_numpy().copy()
    except pa.ArrowInvalid:
        return values.copy()


def _decimal(
    columns: dict[str, Numbers], delimiter: str | None, like: ReadOptions, notes: list[str]
) -> str:
    """The decimal mark for the columns that do not prove their own."""
    proven = {column.mark for column in columns.values() if column.mark}
    ambiguous = {n: c.ambiguous for n, c in columns.items() if c.ambiguous and not c.mark}
    points = [name for name, cell in ambiguous.items() if "." in cell]
    if delimiter == "," and points:
        return "."
    if len(proven) == 1:
        return proven.pop()
    if not ambiguous:
        return "."
    name = next((name for name in ambiguous if name not in points), next(iter(ambiguous)))
    cell = ambiguous[name]
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    if delimiter == "," or (name in points and delimiter != ";" and not proven):
        mark = "."
    elif like.decimal:
        mark = like.decimal
    else:
        raise InputError(
            f"In column {quoted(name)}, {quoted(cell)} can mean {cell.replace(',', '.')} or "
            f"{cell.replace(',', '').replace('.', '')}; set the decimal mark to a point or a comma."
        )
    meaning = cell.replace(",", ".") if mark in cell else cell.replace(",", "").replace(".", "")
    notes.append(
        f"In column {quoted(name)}, {quoted(cell)} was read as {meaning}; "
        "if that is wrong, set the decimal mark."
    )
    return mark


def _day_first(columns: dict[str, Dates], like: ReadOptions) -> bool | None:
    """The order for the columns that do not prove their own; None if there is nothing to go by."""
    proven = {column.order for column in columns.values() if column.order is not None}
    if len(proven) == 1:
        return proven.pop()
    for name, column in columns.items():
        if column.ambiguous and column.order is None:
            if like.day_first is not None:
                return like.day_first
            raise InputError(
                f"In column {quoted(name)}, {quoted(column.ambiguous)} can be read in two ways; "
                "set the date order to day first or month first."
            )
    return None
