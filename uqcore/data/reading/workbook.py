"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from typing import Any

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...errors import InputError
from ...wording import listed, quoted
from .layout import HEAD_ROWS, NO_ROWS, find_layout
from .limits import MAX_CELLS, check_bytes, check_shape
from .options import RawTable, ReadOptions
from .trimming import trimmed

_DIMENSION_BYTES = 4_096  # a sheet states its dimension at the start of its XML
_MARKED = re.compile(r"\d[.,]\d")
_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*><[vfi]')


def read_workbook(data: bytes, options: ReadOptions) -> RawTable:
    try:
        if data.startswith(b"PK"):
            _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets = tuple(sheet.name for sheet in about)
        if options.sheet is not None and options.sheet not in sheets:
            raise InputError(
                f"There is no sheet {quoted(options.sheet)}; choose one of {listed(sheets, 12)}."
            )
        shown = [sheet.name for sheet in about if sheet.visible == SheetVisibleEnum.Visible]
        candidates = [options.sheet] if options.sheet is not None else shown or sheets
        if not candidates:
            raise InputError(NO_ROWS)
        loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in candidates)
        sheet = max(loaded, key=lambda s: (s.width > 1, s.height * s.width))
        check_shape(sheet.height - 1, sheet.width)
        top = sheet.start[0] if sheet.start else 0
        rows: list[list[Any]] = [[]] * top + sheet.to_python(preserve_errors=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise InputError(
            "This file is not a workbook, or is damaged or locked with a password; unpack or "
            "open it, and save the table as Excel or CSV."
        ) from error

    head = rows[: (options.skip_lines or 0) + top + HEAD_ROWS]
    layout = find_layout([[_text(cell) for cell in row] for row in head], options)
    notes = [f"Read the sheet {quoted(sheet.name)}.", *layout.notes]
    if others := [name for name in sheets if name != sheet.name]:
        notes.insert(1, f"Other sheets were not read: {listed(others)}.")
    converted = [_column(cells) for cells in zip(*rows[layout.first :], strict=True)]
    columns, positions = trimmed([column for column, _ in converted], layout, notes)
    stored = frozenset(n for n, i in zip(columns, positions, strict=True) if not converted[i][1])
    used = replace(
        options,
        sheet=sheet.name,
        delimiter=None,
        header=layout.header is not None,
        skip_lines=layout.skipped,
    )
    return RawTable(columns, "Excel", used, notes, stored=stored, sheets=sheets)


def _check_archive(data: bytes) -> None:
    """A sheet is loaded as one rectangle, so a stray cell far out must be found beforehand."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(part.file_size for part in archive.infolist()), unpacked=True)
        for part in archive.infolist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename) or part.flag_bits & 1:
                continue
            with archive.open(part) as file:
                start = file.read(_DIMENSION_BYTES)
                rows, columns = _extent(_DIMENSION, start)
                if not 1 < rows * columns <= MAX_CELLS:  # formatting alone can inflate it
                    rows, columns = _extent(_FILLED_CELL, start + file.read(part.file_size))
                    if rows * columns > MAX_CELLS:
                        check_shape(rows, columns)


def _extent(pattern: re.Pattern[bytes], xml: bytes) -> tuple[int, int]:
    rows, letters = 0, {b""}
    for match in pattern.finditer(xml):
        rows = max(rows, int(match[2]))
        letters.add(match[1])
    last = max(letters, key=lambda name: (len(name), name))
    return rows, sum((letter - 64) * 26**i for i, letter in enumerate(reversed(last)))


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _column(cells: tuple[Any, ...]) -> tuple[pa.ChunkedArray, bool]:
    """The cells as text, and whether any number with a point or comma was typed as text."""
    texts = [_text(cell) for cell in cells]
    typed = any(isinstance(cell, str) and _MARKED.search(cell) for cell in cells)
    if typed:  # a fourth decimal keeps a stored 1.234 from being taken for a thousand and more
        for i, cell in enumerate(cells):
            if isinstance(cell, float) and texts[i][-4:-3] == ".":
                texts[i] += "0"
    return pa.chunked_array([texts], pa.large_string()), typed
