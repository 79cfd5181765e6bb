"""Delimited text to columns of cells."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes

from ...errors import InputError
from ...wording import counted
from .delimiters import ALIGNED, DELIMITERS, guess_delimiter, is_aligned, records, stated
from .layout import HEAD_ROWS, Row, find_layout
from .limits import check_shape
from .options import RawTable, ReadOptions
from .trimming import trimmed

NOT_A_TABLE = (
    "This file is not a table in a known format; save it as CSV (UTF-8), Excel, Parquet or ARFF."
)
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_DOCUMENT = re.compile(rb'(?i)\s*(\{\s*"[^"]*"\s*:|\[\s*[\[{]|<(!doctype|html|\?xml|table)|%PDF-)')
_END = "\x03end"  # a line of our own, which goes missing if a quotation mark is left open
# A file is binary if its first characters hold more than one control character in this many.
_SNIFFED_CHARACTERS, _CHARACTERS_PER_CONTROL = 4_096, 50
# The head that the layout is judged on: bounded in size, with room for cells of several lines.
_HEAD_CHARACTERS, _LINES_PER_ROW = 4_000_000, 5
_ARROW_BLOCK_BYTES = 1 << 23  # the limits are checked after each block; a row must fit in one
_BLOCK_CELLS, _MIN_BLOCK_ROWS = 200_000, 500  # held as Python strings at one time


def as_utf8(data: bytes) -> tuple[bytes, str]:
    """The same text in UTF-8, and the name of the encoding that it had."""
    # Digits and punctuation mislead the library's scores for prose, so it gets next to nothing
    # to score. It then takes the first encoding in which the whole file is valid.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=list(_ENCODINGS),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(NOT_A_TABLE)
    start = str(match)[:_SNIFFED_CHARACTERS]
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", start)) > 1 + len(start) / _CHARACTERS_PER_CONTROL:
        raise InputError(NOT_A_TABLE)
    if match.encoding != "utf_8" or match.bom:
        data = str(match).encode()
    return data, _ENCODINGS[match.encoding]


def lines_of(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def read_text(data: bytes, options: ReadOptions) -> RawTable:
    """``data`` is in UTF-8."""
    if _DOCUMENT.match(data):
        raise InputError(NOT_A_TABLE)
    skip = min(options.skip_lines or 0, len(data))
    lines = list(
        islice(_within(lines_of(data), _HEAD_CHARACTERS), skip + _LINES_PER_ROW * HEAD_ROWS)
    )
    sample = lines[skip:][:HEAD_ROWS]
    delimiter = options.delimiter or guess_delimiter(sample)
    gap = ALIGNED if delimiter == " " and is_aligned(sample) else delimiter

    head, ends = [], [0]
    for end, row in islice(records(lines, gap), skip + HEAD_ROWS):
        head.append([] if end == 1 and stated(lines[0]) else row)
        ends.append(end)
    layout = find_layout(head, options)
    above = ends[layout.first]
    offset = len("".join(lines[:above]).encode())

    notes = list(layout.notes)
    if layout.width > 1:
        notes.insert(0, f"Cells are separated by {DELIMITERS.get(delimiter, repr(delimiter))}.")
    columns = _split_with_arrow(data, offset, delimiter, layout.width)
    if columns is None:
        rest = chain(islice(lines_of(data), above, None), [_END])
        columns = _split_with_csv(records(rest, gap, above), above, layout.width, notes)
    used = replace(
        options,
        sheet=None,
        delimiter=delimiter,
        header=layout.header is not None,
        skip_lines=layout.skipped,
    )
    return RawTable(trimmed(columns, layout, notes)[0], "text", used, notes)


def _within(lines: Iterable[str], characters: int) -> Iterator[str]:
    for line in lines:
        yield line
        characters -= len(line)
        if characters < 0:
            return


def _split_with_arrow(
    data: bytes, offset: int, delimiter: str, width: int
) -> list[pa.ChunkedArray] | None:
    """Arrow's parser, or None for what it cannot do: uneven rows, and padding before quotes."""
    quotes = data.count(b'"', offset)
    if not quotes:
        check_shape(data.count(b"\n", offset), width)
    if delimiter == " " or quotes % 2 or (quotes and f'{delimiter} "'.encode() in data):
        return None
    names = [str(i) for i in range(width)]
    batches, rows = [], 0
    try:
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(pa.py_buffer(data).slice(offset)),
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=_ARROW_BLOCK_BYTES, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=bool(quotes), ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        ):
            batches.append(batch)
            rows += len(batch)
            check_shape(rows, width)
    except pa.ArrowInvalid:
        return None
    return pa.Table.from_batches(batches).columns if batches else None


def _split_with_csv(
    rows: Iterator[tuple[int, Row]], line: int, width: int, notes: list[str]
) -> list[pa.ChunkedArray]:
    """Short rows are padded. A long one is refused, as its cells may be under wrong names."""
    short: list[int] = []

    def even(line: int) -> Iterator[Row]:
        for end, row in rows:
            if row and row[-1].rstrip().endswith(_END):
                if row == [_END]:
                    return
                raise InputError(f"Line {line + 1:,} opens a quotation mark; close or remove it.")
            if len(row) > width and "".join(row[width:]).strip():
                raise InputError(
                    f"Line {line + 1:,} has {len(row):,} cells where the table has {width:,}; put "
                    "quotation marks around cells that hold the delimiter, or choose another one."
                )
            if len(row) < width and "".join(row).strip():
                short.append(line + 1)
            line = end
            yield row if len(row) == width else (row + [""] * width)[:width]

    columns = columns_of(even(line), width)
    if short:
        notes.append(
            f"Found {counted(len(short), 'line')} with fewer than {width} cells, first line "
            f"{short[0]:,}; the last cells count as missing there."
        )
    return columns


def columns_of(rows: Iterator[Row], width: int) -> list[pa.ChunkedArray]:
    """Turn rows of equal length into columns, a block at a time."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    count = 0
    while block := list(islice(rows, max(_MIN_BLOCK_ROWS, _BLOCK_CELLS // width))):
        count += len(block)
        check_shape(count, width)
        for parts, cells in zip(chunks, zip(*block, strict=True), strict=True):
            parts.append(pa.array(cells, pa.large_string()))
    return [pa.chunked_array(parts, pa.large_string()) for parts in chunks]
