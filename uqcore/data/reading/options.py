"""What goes into the reader and what comes out."""

from dataclasses import dataclass, field, replace

import pandas as pd
import pyarrow as pa

from ...errors import InputError

COLUMN_KINDS = ("number", "category", "date")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. ``None`` leaves the choice to the reader."""

    sheet: str | None = None
    #: One character; a space stands for runs of spaces and tabs.
    delimiter: str | None = None
    header: bool | None = None
    #: Lines above the table, blank ones included.
    skip_lines: int | None = None
    #: Settles numbers that can be read in two ways, such as 1.234.
    decimal: str | None = None
    #: Settles dates that can be read in two ways, such as 01/02/2024.
    day_first: bool | None = None
    #: Pairs of a column and one of ``COLUMN_KINDS``. A dict or lists will do.
    kinds: tuple[tuple[str, str], ...] = ()
    #: Whether NA, None and null are categories in a column of words, or mark missing cells.
    keep_na: bool | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "kinds", tuple(dict(self.kinds).items()))
        mark = self.delimiter
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise InputError(f"The delimiter must be one character, such as ';', not {mark!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.skip_lines is not None and self.skip_lines < 0:
            raise InputError("The number of lines to skip must be 0 or more.")
        for name, kind in self.kinds:
            if kind not in COLUMN_KINDS:
                raise InputError(
                    f"The kind of column {name!r} must be number, category or date, not {kind!r}."
                )

    def for_values(self) -> "ReadOptions":
        """Without the choices about layout, for the formats that state their own."""
        return replace(self, sheet=None, delimiter=None, header=None, skip_lines=None)


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, with the account of how it was read."""

    #: Columns of numbers, dates or text, under unique names.
    frame: pd.DataFrame
    #: "text", "Excel", "Parquet" or "ARFF".
    format: str
    #: The options with the guesses filled in. Reading with them gives the same frame.
    used: ReadOptions
    sheets: tuple[str, ...]
    #: Sentences on how the file was read, and on everything that was skipped or changed.
    notes: tuple[str, ...]
    #: The same rows and columns as the file's own text; only decimal commas become points.
    cells: pd.DataFrame


@dataclass(eq=False)
class RawTable:
    """What each format hands on: named columns of text, blank where a cell is empty."""

    columns: dict[str, pa.ChunkedArray]
    format: str
    used: ReadOptions
    notes: list[str]
    #: Kinds that the file itself states.
    declared: dict[str, str] = field(default_factory=dict)
    #: Columns whose numbers were stored as numbers, so that the decimal mark is not in doubt.
    stored: frozenset[str] = frozenset()
    sheets: tuple[str, ...] = ()
