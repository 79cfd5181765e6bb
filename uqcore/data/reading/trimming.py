"""From a block of cells to named columns, without the rows and columns that hold no data."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...results import Array
from ...wording import counted, quoted
from ..cells import tidy
from .layout import NO_ROWS, WORD, Layout, look

ROW_NAMES = "rownames"
_MAX_FOOTER_ROWS = 10  # bounds what a wrong guess can remove from the end of a table
_MIN_BLANK_ROWS = 10  # in fewer rows, a last column may be blank by chance
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum(me)?:?|gesamt(summe)?:?", re.IGNORECASE)


def unique_names(names: Sequence[str], notes: list[str]) -> list[str]:
    """Names on one line and without padding; blank and repeated ones get a name of their own."""
    wanted = [" ".join(tidy(name).split()) for name in names]
    taken, seen, result = set(wanted), set(), []
    for position, name in enumerate(wanted, 1):
        new = name
        if not name or name in seen:
            new = stem = name or (ROW_NAMES if position == 1 else f"column {position}")
            copy = 1
            while new in taken:
                copy += 1
                new = f"{stem} ({copy})"
            reason = f"repeats the name {quoted(name)}" if name else "has no name"
            notes.append(f"Column {position} {reason}, so it is called {quoted(new)}.")
        seen.add(name)
        taken.add(new)
        result.append(new)
    return result


def trimmed(
    columns: list[pa.ChunkedArray], layout: Layout, notes: list[str]
) -> tuple[dict[str, pa.ChunkedArray], list[int]]:
    """The columns by name, and the position that each had in the list.

    The list is emptied, so that no cell is held twice.
    """
    header = ((layout.header or []) + [""] * len(columns))[: len(columns)]
    keep = np.ones(len(columns[0]), dtype=bool)
    blank = _rows_like(columns, [""] * len(columns))
    keep[blank] = False
    if len(blank):
        notes.append(f"Skipped {counted(len(blank), 'blank row')}.")
    if layout.header:
        repeats = _rows_like(columns, header)
        if not header[0] and not len(repeats):
            repeats = _rows_like(columns, [*header[1:], ""])
        if keep[repeats].any():
            notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header.")
        keep[repeats] = False
    for row in np.flatnonzero(keep)[:0:-1][:_MAX_FOOTER_ROWS].tolist():
        if not _is_footer(columns, row, after_gap=not keep[row - 1]):
            break
        keep[row] = False
        text = " ".join(filter(None, _row(columns, row)))
        notes.append(f"Skipped a line of totals or remarks below the table: {quoted(text)}.")
    if not keep.any():
        raise InputError(NO_ROWS)

    names: list[str] = []
    kept: dict[int, pa.ChunkedArray] = {}
    for position, name in enumerate(header):
        column = columns.pop(0)
        column = column if keep.all() else column.filter(keep)
        # Without a header columns are identified by position, so only trailing ones can go.
        spare = layout.header or (len(column) >= _MIN_BLANK_ROWS and all(map(_is_blank, columns)))
        if not name and spare and _is_blank(column):
            continue
        names.append(name if layout.header else str(len(names)))
        kept[position] = column
    if not kept:
        raise InputError(NO_ROWS)
    if empty := len(header) - len(kept):
        notes.append(f"Skipped {counted(empty, 'column')} with neither a name nor values.")
    return dict(zip(unique_names(names, notes), kept.values(), strict=True)), list(kept)


def _is_blank(column: pa.ChunkedArray) -> bool:
    return not tidy(column[0].as_py()) and len(_rows_like([column], [""])) == len(column)


def _row(columns: list[pa.ChunkedArray], row: int) -> list[str]:
    return [tidy(column[row].as_py()) for column in columns]


def _rows_like(columns: list[pa.ChunkedArray], cells: list[str]) -> Array:
    """Positions of the rows that consist of these cells."""
    rows = np.arange(len(columns[0]))
    for column, cell in zip(columns, cells, strict=True):
        candidates = column if len(rows) == len(column) else column.take(rows)
        bare = pc.utf8_trim(candidates, " \t\xa0\ufeff\x1a\0")
        rows = rows[pc.equal(bare, cell).to_numpy()]
        if not len(rows):
            break
    return rows


def _is_footer(columns: list[pa.ChunkedArray], row: int, after_gap: bool) -> bool:
    cells = _row(columns, row)
    filled = [i for i, cell in enumerate(cells) if cell]
    if not filled:
        return False
    label, column = cells[filled[0]], columns[filled[0]]
    if pc.sum(pc.equal(column, column[row])).as_py() > 1:
        return False
    if _TOTAL.fullmatch(label):
        return len(filled) > 1 and all(look(cells[i]) != WORD for i in filled[1:])
    if len(filled) > 1 or filled[0] > 1:
        return False
    remark = look(label) == WORD and (after_gap or ": " in label or label.startswith("# "))
    return label == "```" or (remark and len(columns) > 1)
