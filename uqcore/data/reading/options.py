"""What goes into the reader and what comes out."""

from dataclasses import dataclass, field, replace

import pandas as pd
import pyarrow as pa

from ...errors import InputError

COLUMN_KINDS = ("number", "category", "date")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None leaves a choice to the reader.

    Attributes
    ----------
    sheet : str or None
        The name of a workbook's sheet.
    delimiter : str or None
        One character; a space stands for runs of spaces and tabs.
    header : bool or None
        Whether the first row holds the columns' names.
    skip_lines : int or None
        The number of lines above the table, blank ones included.
    decimal : {".", ","} or None
        The decimal mark of ambiguous numbers, such as 1.234.
    day_first : bool or None
        The order of ambiguous dates, such as 01/02/2024.
    kinds : tuple of (str, str)
        Pairs of a column and ``"number"``, ``"category"`` or ``"date"``. A dict is also accepted.
    keep_na : bool or None
        Whether NA, None and null in a column of text are categories rather than missing values.
    """

    sheet: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    kinds: tuple[tuple[str, str], ...] = ()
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

    def for_values(self) -> ReadOptions:
        """Drop the choices about layout, for the formats that state their own.

        Returns
        -------
        ReadOptions
            A copy without ``sheet``, ``delimiter``, ``header`` and ``skip_lines``.
        """
        return replace(self, sheet=None, delimiter=None, header=None, skip_lines=None)


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, with the account of how it was read.

    Attributes
    ----------
    frame : DataFrame of shape (rows, columns)
        Columns of numbers, dates or text, under unique names.
    format : {"text", "Excel", "Parquet", "ARFF"}
        The file's format.
    used : ReadOptions
        The options with the guesses filled in. Reading with them gives the same frame.
    sheets : tuple of str
        The names of a workbook's sheets; otherwise empty.
    notes : tuple of str
        Sentences on how the file was read, and on everything that was skipped or changed.
    cells : DataFrame of shape (rows, columns)
        The same table as the file's own text; only decimal commas become points.
    """

    frame: pd.DataFrame
    format: str
    used: ReadOptions
    sheets: tuple[str, ...]
    notes: tuple[str, ...]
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
