"""Detection of the delimiter, and splitting lines by it."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ...errors import InputError
from .layout import VALUE, Row, look

# In order of preference: a comma may well be a decimal mark, a semicolon may not.
DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", " ": "spaces", ",": "commas"}
#: Stands for gaps of two spaces or more.
ALIGNED = "  "
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")
# Shares of the lines, which leave room for titles and remarks: those that a delimiter must split at
# all, and those that must have the same number of cells. Spaces also separate words, so they need
# more evidence.
_MIN_SPLIT_SHARE = 0.3
_MIN_SPACED_SHARE = 0.5
_MIN_ALIGNED_SHARE = 0.8
# Spaces score this many times lower if the cells that they give contain other delimiters. That is
# checked on the last rows, which are surely data, and on their first cells.
_MIXED_PENALTY = 10
_CHECKED_ROWS, _CHECKED_CELLS = 10, 50


def stated(line: str) -> str | None:
    """The delimiter in a first line such as ``sep=;``, which Excel understands."""
    match = re.fullmatch(r'"?sep=([\t !#-~])"?\W*', line.rstrip("\r\n"))
    return match[1] if match else None


def records(lines: Iterable[str], delimiter: str, above: int = 0) -> Iterator[tuple[int, Row]]:
    """Each row, after the number of the line that it ends on."""
    if delimiter == ALIGNED:
        lines, delimiter = (_WIDE_GAP.sub("\t", line.strip()) + "\n" for line in lines), "\t"
    elif delimiter == " ":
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


def guess_delimiter(lines: list[str]) -> str:
    """The delimiter that gives the most lines the same number of cells."""
    if lines and (given := stated(lines[0])):
        return given
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith(("#", "```"))] or lines
    if len(lines) > 1 and not re.search(r"[,;|\t]", lines[0]):
        numbers = [re.fullmatch(r"\s*-?\d+(,\d+)?\s*", line) for line in lines[1:]]
        if all(numbers) and any("," in line for line in lines):
            return ";"  # one column with decimal commas
    scores = {delimiter: _regularity(lines, delimiter) for delimiter in DELIMITERS}
    if not any(scores.values()):
        return " " if is_aligned(lines) else ","
    best = max(scores, key=lambda delimiter: scores[delimiter])
    if best == "\t" and scores[" "] == scores[best] and re.search(r"\d  +\d", lines[-1]):
        return " "  # tabs and spaces both separate the columns
    return best


def is_aligned(lines: list[str]) -> bool:
    """Whether only runs of spaces separate the cells, while single spaces occur within them."""
    lines = [line for line in lines if line.strip()]
    wide = _regularity(lines, ALIGNED)
    return wide > _MIN_ALIGNED_SHARE and wide > _regularity(lines, " ")


def _regularity(lines: list[str], delimiter: str) -> float:
    try:
        rows = [row for _, row in records(lines, delimiter)]
    except InputError:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    share = count / len(lines)
    if delimiter != " ":
        return share if widths.total() >= _MIN_SPLIT_SHARE * len(rows) else 0
    cells = [cell for row in rows[-_CHECKED_ROWS:] for cell in row[:_CHECKED_CELLS]]
    if share < _MIN_SPACED_SHARE or (
        len(rows[0]) == 1 and width == 2 and VALUE not in map(look, cells)
    ):
        return 0
    if any(re.search(r"[;|]|,(?!\d+$)|[^-\d.].*,|,.*,", cell) for cell in cells):
        return share / _MIXED_PENALTY
    return share
