"""Delimited text to columns of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes

from ...errors import InputError
from ..words import counted
from .layout import HEAD_ROWS, VALUE, Row, find_layout, look
from .limits import check_shape
from .options import Grid, ReadOptions
from .trimming import trimmed

NOT_A_TABLE = (
    "This file is not a table in a known format; save it as CSV (UTF-8), Excel, Parquet or ARFF."
)
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
# In order of preference: a comma may well be a decimal mark, a semicolon may not.
_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", " ": "spaces", ",": "commas"}
_DOCUMENT = re.compile(rb'(?i)\s*(\{\s*"[^"]*"\s*:|\[\s*[\[{]|<(!doctype|html|\?xml|table)|%PDF-)')
_END = "\x03end"  # a line of our own, which goes missing if a quotation mark is left open


def as_utf8(data: bytes) -> tuple[bytes, str]:
    """The same text in UTF-8, and the name of the encoding that it had."""
    # Tables are mostly digits and punctuation, which the default threshold rejects as noise.
    match = from_bytes(
        data, cp_isolation=list(_ENCODINGS), threshold=100, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(NOT_A_TABLE)
    start = str(match)[:4096]
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", start)) > 1 + len(start) / 50:
        raise InputError(NOT_A_TABLE)
    if match.encoding != "utf_8" or match.bom:
        data = str(match).encode()
    return data, _ENCODINGS[match.encoding]


def lines_of(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def read_text(data: bytes, options: ReadOptions) -> Grid:
    """``data`` is in UTF-8."""
    if _DOCUMENT.match(data):
        raise InputError(NOT_A_TABLE)
    skip = min(options.skip_lines or 0, len(data))
    lines = list(islice(_within(lines_of(data), 4_000_000), skip + 5 * HEAD_ROWS))
    delimiter = options.delimiter or _guess_delimiter(lines[skip:][:HEAD_ROWS])

    head, ends = [], [0]
    for end, row in islice(_records(lines, delimiter), skip + HEAD_ROWS):
        head.append([] if end == 1 and _stated(lines[0]) else row)
        ends.append(end)
    layout = find_layout(head, options)
    above = ends[layout.first]
    offset = len("".join(lines[:above]).encode())

    notes = list(layout.notes)
    if layout.width > 1:
        notes.insert(0, f"Cells are separated by {_DELIMITERS.get(delimiter, repr(delimiter))}.")
    columns = _split_quickly(data, offset, delimiter, layout.width)
    if columns is None:
        rest = chain(islice(lines_of(data), above, None), [_END])
        columns = _split_patiently(_records(rest, delimiter, above), above, layout.width, notes)
    used = replace(
        options,
        sheet=None,
        delimiter=delimiter,
        header=layout.header is not None,
        skip_lines=layout.skipped,
    )
    return Grid(trimmed(columns, layout, notes)[0], "text", used, notes)


def _within(lines: Iterable[str], characters: int) -> Iterator[str]:
    for line in lines:
        yield line
        characters -= len(line)
        if characters < 0:
            return


def _stated(line: str) -> str | None:
    """The delimiter in a first line such as ``sep=;``, which Excel understands."""
    match = re.fullmatch(r'"?sep=([\t !#-~])"?\W*', line.rstrip("\r\n"))
    return match[1] if match else None


def _records(lines: Iterable[str], delimiter: str, above: int = 0) -> Iterator[tuple[int, Row]]:
    """Each row, after the number of the line that it ends on."""
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    end = above
    try:
        for row in reader:
            end = above + reader.line_num
            yield end, row
    except csv.Error as error:
        raise InputError(
            f"A cell on line {end + 1:,} does not end; check the quotation marks there."
        ) from error


def _guess_delimiter(lines: list[str]) -> str:
    """The delimiter that gives the most lines the same number of cells."""
    if lines and (stated := _stated(lines[0])):
        return stated
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith(("#", "```"))] or lines
    if len(lines) > 1 and not re.search(r"[,;|\t]", lines[0]):
        numbers = [re.fullmatch(r"\s*-?\d+(,\d+)?\s*", line) for line in lines[1:]]
        if all(numbers) and any("," in line for line in lines):
            return ";"  # one column with decimal commas
    scores = {delimiter: _regularity(lines, delimiter) for delimiter in _DELIMITERS}
    best = max(scores, key=lambda delimiter: scores[delimiter])
    return best if scores[best] > 0 else ","


def _regularity(lines: list[str], delimiter: str) -> float:
    try:
        rows = [row for _, row in _records(lines, delimiter)]
    except InputError:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    share = count / len(lines)
    if delimiter != " ":
        return share if widths.total() >= 0.3 * len(rows) else 0
    # Spaces also stand between words, so they have more to prove.
    cells = [cell for row in rows[-10:] for cell in row[:50]]
    if share < 0.5 or (len(rows[0]) == 1 and width == 2 and VALUE not in map(look, cells)):
        return 0
    if any(re.search(r"[;|]|,(?!\d+$)|[^-\d.].*,|,.*,", cell) for cell in cells):
        return share / 10
    return share


def _split_quickly(
    data: bytes, offset: int, delimiter: str, width: int
) -> list[pa.ChunkedArray] | None:
    """Arrow's parser, or None for what it cannot do: uneven rows, and padding before quotes."""
    quotes = data.count(b'"', offset)
    if delimiter == " " or quotes % 2 or (quotes and f'{delimiter} "'.encode() in data):
        return None
    names = [str(i) for i in range(width)]
    batches, rows = [], 0
    try:
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(pa.py_buffer(data).slice(offset)),
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 23, use_threads=False),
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


def _split_patiently(
    records: Iterator[tuple[int, Row]], line: int, width: int, notes: list[str]
) -> list[pa.ChunkedArray]:
    """Short rows are filled up. A long one is refused, as its cells may be under wrong names."""
    short: list[int] = []

    def even(line: int) -> Iterator[Row]:
        for end, row in records:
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
    while block := list(islice(rows, max(500, 200_000 // width))):
        count += len(block)
        check_shape(count, width)
        for parts, cells in zip(chunks, zip(*block, strict=True), strict=True):
            parts.append(pa.array(cells, pa.large_string()))
    return [pa.chunked_array(parts, pa.large_string()) for parts in chunks]
