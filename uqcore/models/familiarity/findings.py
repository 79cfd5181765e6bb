"""The checks' results as a table: which cells of which rows are unfamiliar, and why."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...data.encoding import as_labels, as_numbers, from_numbers
from ...results import Array
from ...wording import joined, quoted
from . import Familiarity
from .signs import Reason, Sign

# The degree from which a row is called unfamiliar: 1.5 standard deviations past a column's range.
# About one ordinary row in a hundred reaches it.
_LEAST_DEGREE = 0.25
# A quoted number has this many significant digits, and more where its column's range needs them
# to have this many of its own.
_DIGITS, _RANGE_DIGITS = 6, 3
_WORDS = {
    Reason.BLANK: "{}: blank",
    Reason.FILLED: "{}: always blank in training",
    Reason.MANY_BLANKS: "unusually many blanks",
    Reason.COMBINATION: "{}: never seen together",
    Reason.FAR: "far from the training rows",
}
_REASONS = pd.CategoricalDtype([reason.value for reason in Reason])


def findings(
    familiarity: Familiarity,
    chunks: Iterable[pd.DataFrame | Array],
    names: list[str],
    most: int | None,
) -> pd.DataFrame:
    """Tabulate at most ``most`` findings for each row of consecutive chunks of raw rows."""
    tables, start = [], 0
    for X in chunks:
        table = _in_chunk(familiarity, X, names, most)
        tables.append(table.assign(row=table["row"] + start))
        start += len(X)
    return concatenated(tables)


def concatenated(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Join tables of findings, keeping their columns' names as categories."""
    names = sorted(set().union(*(table["column"].cat.categories for table in tables)))
    kind = pd.CategoricalDtype(pd.Index(names, dtype="str"))
    return pd.concat([table.astype({"column": kind}) for table in tables], ignore_index=True)


def _in_chunk(
    familiarity: Familiarity, X: pd.DataFrame | Array, names: list[str], most: int | None
) -> pd.DataFrame:
    counts = np.zeros(len(X), np.int32)
    odd_cell = np.zeros(len(X), bool)
    named: dict[tuple[int, ...], Array] = {}
    pieces = []

    def add(sign: Sign, rows: Array) -> None:
        counts[rows] += 1
        if len(rows := rows[counts[rows] <= (most or np.inf)]):
            pieces.append(_piece(familiarity, X, names, sign, rows))

    for sign in familiarity.cell_signs(X):
        flagged = sign.degree >= _LEAST_DEGREE
        if sign.reason == Reason.COMBINATION:
            # A cell that is odd in itself breaks its combinations too, and two checks may object
            # to the same columns. Neither is said twice.
            said = named.get(sign.columns, odd_cell)
            flagged &= ~said
            named[sign.columns] = said | flagged
        else:
            if sign.reason == Reason.MANY_BLANKS:
                flagged &= ~odd_cell
            odd_cell |= flagged
        add(sign, np.flatnonzero(flagged))
    far, rest = Sign(Reason.FAR, (), np.zeros(len(X))), np.flatnonzero(counts == 0)
    if len(rest):
        Z = familiarity.reader.encoder.transform(X.take(rest, axis=0))
        far.degree[rest] = familiarity.neighbours.at(Z, _LEAST_DEGREE)
    add(far, np.flatnonzero(far.degree >= _LEAST_DEGREE))
    table = concatenated(pieces or [_piece(familiarity, X, names, far, rest[:0])])
    table = table.sort_values("row", kind="stable")
    return table.assign(in_row=counts[table["row"]])


def _piece(
    familiarity: Familiarity, X: pd.DataFrame | Array, names: list[str], sign: Sign, rows: Array
) -> pd.DataFrame:
    blamed = [names[column] for column in sign.columns]
    name = joined(blamed)
    text: Any
    if sign.reason in _WORDS:
        text = pa.repeat(_WORDS[sign.reason].format(name), len(rows))
    elif sign.reason == Reason.UNSEEN:
        codes, labels = pd.factorize(as_labels(_cells(X, rows, sign)))
        text = pa.array([f"{name}: {quoted(label)} never seen" for label in labels]).take(codes)
    else:
        column = _cells(X, rows, sign)
        ends = familiarity.reader.ranges[sign.columns[0]]
        low, high = _written(ends, ends, column).to_pylist()
        side = "above" if sign.reason == Reason.ABOVE else "below"
        end = f" is far {side} the range {low} to {high}"
        end = f" differs from the only value seen, {low}" if low == high else end
        text = pc.binary_join_element_wise(
            f"{name}: ", _written(as_numbers(column), ends, column), end, ""
        )
    if sign.reason == Reason.COMBINATION:
        name = joined([quoted(one) for one in blamed])  # so that it is not taken for one column
    same = np.zeros(len(rows), np.int8)
    return pd.DataFrame(
        {
            "row": rows,
            "column": pd.Categorical.from_codes(same, pd.Index([name], dtype="str")),
            "reason": pd.Categorical([sign.reason.value], dtype=_REASONS).take(same),
            "degree": sign.degree[rows].astype(np.float32),
            "text": pd.array(text, dtype="str"),
        }
    )


def _cells(X: pd.DataFrame | Array, rows: Array, sign: Sign) -> pd.Series:
    (column,) = sign.columns
    return (
        X.iloc[:, column].take(rows) if isinstance(X, pd.DataFrame) else pd.Series(X[rows, column])
    )


def _written(numbers: Array, ends: Array, like: pd.Series) -> pa.Array:
    """Write numbers, or the dates or durations that they stand for, to tell them from ``ends``."""
    if like.dtype.kind in "Mm":
        codes, distinct = pd.factorize(numbers)
        return pa.array(from_numbers(distinct, like).astype(str).tolist()).take(codes)
    with np.errstate(divide="ignore", over="ignore"):
        size, span = np.floor(np.log10(np.abs(numbers))), np.floor(np.log10(np.ptp(ends)))
    decimals = np.maximum(np.maximum(_DIGITS - size, _RANGE_DIGITS - span) - 1, 0)
    # Beyond the precision of a float, scaling adds digits of its own.
    exact = decimals + np.maximum(size, 0) <= np.finfo(float).precision
    scale = 10.0 ** np.where(exact, decimals, 0)
    return pa.array(np.where(exact, np.round(numbers * scale) / scale, numbers)).cast(pa.string())
