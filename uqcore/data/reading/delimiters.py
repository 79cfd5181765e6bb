"""What stands between the cells of a line."""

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
        return " "  # both stand between the columns
    return best


def is_aligned(lines: list[str]) -> bool:
    """Whether only wide gaps part the cells, while single spaces stand within names and words."""
    lines = [line for line in lines if line.strip()]
    wide = _regularity(lines, ALIGNED)
    return wide > 0.8 and wide > _regularity(lines, " ")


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
        return share if widths.total() >= 0.3 * len(rows) else 0
    # Spaces also stand between words, so they have more to prove.
    cells = [cell for row in rows[-10:] for cell in row[:50]]
    if share < 0.5 or (len(rows[0]) == 1 and width == 2 and VALUE not in map(look, cells)):
        return 0
    if any(re.search(r"[;|]|,(?!\d+$)|[^-\d.].*,|,.*,", cell) for cell in cells):
        return share / 10
    return share
