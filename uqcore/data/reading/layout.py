"""Where the table starts: title lines, the header and a row of units, judged on the first rows."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from ...errors import InputError
from ...wording import counted, listed
from ..cells import MISSING, tidy
from .limits import check_shape
from .options import ReadOptions

HEAD_ROWS = 200  # the layout is judged on this many rows, so that a long file costs no more
_TITLE_FRACTION = 3  # the first third of them may be titles, so the rest stand for the data
_TYPED_ROWS = 40  # whose median look is taken as their column's
_UNIQUE_SHARE = 0.9  # of row names; a few may repeat
# A better header is sought this far below the first candidate, and compared with this many rows.
_HEADER_SEARCH_ROWS, _COMPARED_ROWS = 12, 20
# Evenly spaced numbers are column names if they are this many, or start in these years.
_MIN_NUMBERED_NAMES = 5
_FIRST_YEAR, _LAST_YEAR = 1800, 2200
NO_ROWS = "The file has no rows of data; export it again, or skip fewer lines."

Row = list[str]
# What a cell looks like, from nothing to most like a name. "12 kg" and "3 May" are MIXED.
ABSENT, VALUE, MIXED, WORD = range(4)
_NUMERIC = re.compile(r"[-+−($€£. ]{0,3}\d([\d\s.,:/'+\-)%$€£]|[eET](?=[-+\d])|Z$)*")


@dataclass(frozen=True)
class Layout:
    #: Rows above the table.
    skipped: int
    header: Row | None
    #: Position of the first row of data.
    first: int
    width: int
    notes: tuple[str, ...]


def look(cell: str) -> int:
    if cell.lower() in MISSING:
        return ABSENT
    start = _NUMERIC.match(cell)
    return WORD if start is None else VALUE if start.end() == len(cell) else MIXED


def find_layout(head: list[Row], options: ReadOptions) -> Layout:
    """``head`` holds the file's first rows, blank ones too. They may differ in length."""
    check_shape(0, max(map(len, head), default=0))
    rows = [[tidy(cell) for cell in row] for row in head]
    filled = [i for i, row in enumerate(rows) if any(row) and i >= (options.skip_lines or 0)]
    if not filled:
        raise InputError(NO_ROWS)
    below = filled[max(1, len(filled) // _TITLE_FRACTION) :]
    body = _Body([rows[i] for i in below] or [rows[filled[0]]])
    start = filled[0] if options.skip_lines is not None else _start(rows, filled, body)
    top, rest = rows[start], [i for i in filled if i > start]

    notes = []
    if start:
        titles = [" ".join(filter(None, row)) for row in rows[:start] if any(row)]
        shown = f": {listed(titles, 3)}" if titles else ""
        notes.append(f"Skipped {counted(start, 'line')} above the table{shown}.")
    data = _Body([rows[i] for i in rest]) if rest else None
    has_header = options.header
    if has_header is None:
        has_header = data.is_header(top) if data else VALUE not in map(look, top)
    if not has_header:
        notes.append("There is no header, so the columns are numbered from 0.")
        return Layout(start, None, start, max(len(top), body.width), tuple(notes))
    if data is None:
        raise InputError(
            "The file has column names but no rows; export it again with its data, "
            "or read it without a header."
        )

    header, first = [top[0].removeprefix("# "), *top[1:]], start + 1
    if data.has_row_names(top):
        header.insert(0, "")
    elif len(rest) > 1 and _Body(data.rows[1:]).is_units(data.rows[0]):
        notes.append(f"Skipped a row of units below the header: {listed(data.rows[0])}.")
        first = rest[0] + 1
    return Layout(start, header, first, max(len(header), data.width), tuple(notes))


class _Body:
    """Rows that are taken to be data, to compare other rows with."""

    def __init__(self, rows: list[Row]) -> None:
        lengths = Counter(map(len, rows))
        self.width = max(lengths, key=lambda length: (lengths[length], length))
        self.rows = rows
        self.columns = list(zip(*map(self._fitted, rows), strict=True))
        self.used = sum(map(any, self.columns))
        looks = [sorted(filter(None, map(look, column[:_TYPED_ROWS]))) for column in self.columns]
        usual = {i: found[(len(found) - 1) // 2] for i, found in enumerate(looks) if found}
        #: The columns of numbers or dates, each with the look of its cells.
        self.typed = {i: k for i, k in usual.items() if k != WORD}

    def _fitted(self, row: Row) -> Row:
        return (row + [""] * self.width)[: self.width]

    def _votes(self, row: Row) -> tuple[int, int]:
        """Of the row's cells over numbers or dates: how many are names, and how many values."""
        row = self._fitted(row)
        looks = [(look(row[i]), usual) for i, usual in self.typed.items()]
        return sum(k > usual for k, usual in looks), sum(0 < k <= usual for k, usual in looks)

    def _recurring(self, row: Row) -> int:
        pairs = zip(row, self.columns, strict=False)
        return sum(cell.lower() not in MISSING and cell in column for cell, column in pairs)

    def has_row_names(self, header: Row) -> bool:
        """R leaves the name of its first column out, so that the header is one cell short."""
        names = self.columns[0]
        return (
            len(header) == self.width - 1
            and any(self.columns[-1])
            and len(set(names)) > _UNIQUE_SHARE * len(names)
        )

    def is_header(self, row: Row) -> bool:
        if self.has_row_names(row):
            row = ["", *row]
        names, values = self._votes(row)
        if names + values == 0:
            return 2 * self._recurring(row) < sum(map(bool, row))
        if names >= values:
            # One stray word over numbers, beside words that the data has too, is data.
            return not values or names > min(1, self._recurring(row))
        counting = sum(map(_counts_up, self.rows))
        return _counts_up(row) and 2 * counting < len(self.rows) and self._recurring(row) <= 1

    def is_units(self, row: Row) -> bool:
        if all(re.fullmatch(r":?[-=]+:?|", cell) for cell in row):
            return True
        names, values = self._votes(row)
        others = [cell for i, cell in enumerate(row) if i not in self.typed and look(cell)]
        return not values and not self._recurring(row) and names >= (2 if others else 1)

    def is_title(self, row: Row) -> bool:
        cells = sum(map(bool, row))
        names, values = self._votes(row)
        if row[0].startswith(("#", "//", "```")) and len(row) != self.width:
            return True
        if len(row) >= self.width and not names and (values or self._recurring(row)):
            return False
        if cells == 1 and self.used == 2:
            return bool(row[0])  # else a header over row names and one column
        return 2 * cells <= self.used and (len(row) != self.width or cells == 1)

    def is_names(self, row: Row) -> bool:
        names, values = self._votes(row)
        return names > 0 and not values and not self._recurring(row)


def _counts_up(row: Row) -> bool:
    """Names that are numbers: 0, 1, 2, or years, or a longer run in equal steps."""
    numbers = [float(cell) for cell in row if re.fullmatch(r"\d{1,9}(\.\d+)?", cell)]
    steps = {round(b - a, 6) for a, b in pairwise(numbers)}
    if len(steps) != 1 or min(steps) <= 0 or len(numbers) < list(map(look, row)).count(VALUE):
        return False
    years = _FIRST_YEAR <= numbers[0] <= _LAST_YEAR
    return len(numbers) >= _MIN_NUMBERED_NAMES or years or numbers[:3] == [0, 1, 2]


def _start(rows: list[Row], filled: list[int], body: _Body) -> int:
    """The first row that is not a title, unless a better header follows close below."""
    start = next((i for i in filled if not body.is_title(rows[i])), filled[0])
    later = [i for i in filled if i > start]
    # R's header for row names and one column is a single name, much like a title.
    numbered = [rows[i][0] for i in [start, *later[:1]]] == ["1", "2"]
    if numbered and start - 1 in filled and len(rows[start - 1]) == body.width - 1:
        return start - 1
    # Export details and group names come with fewer names than the header, or above a gap.
    for i in later[:_HEADER_SEARCH_ROWS]:
        data = [rows[j] for j in later if j > i][:_COMPARED_ROWS]
        if data and rows[i] != rows[start] and _Body(data).is_names(rows[i]):
            after_gap = i - 1 not in filled
            if _distinct(rows[i]) + after_gap > _distinct(rows[start]):
                start = i
        elif sum(map(bool, rows[i])) > max(2, body.used / 2):
            break
    return start


def _distinct(row: Row) -> int:
    """How many different names a row offers. The first may be blank, above row names."""
    return len({row[0], *filter(look, row[1:])})
