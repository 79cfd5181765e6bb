"""Files to tables, with an account of every guess.

A module for each format cuts the file into named columns of text. From there on all formats share
one path, which decides what each column holds.
"""

import gzip
import io
import os
import zlib
from typing import IO, Any

import pandas as pd

from ...errors import InputError
from . import limits
from .arff import is_arff, read_arff
from .limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from .options import COLUMN_KINDS, RawTable, Reading, ReadOptions
from .parquet import read_parquet
from .text import as_utf8, read_text
from .values import interpret
from .workbook import read_workbook

__all__ = [
    "COLUMN_KINDS",
    "MAX_BYTES",
    "MAX_CELLS",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "ReadOptions",
    "Reading",
    "content_of",
    "read",
    "read_table",
]

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]
_GUESS = ReadOptions()


def read(source: Source, options: ReadOptions = _GUESS, *, like: ReadOptions = _GUESS) -> Reading:
    """Read a table, with an account of every guess and change.

    Parameters
    ----------
    source : str, path, bytes or open file
        Delimited text, a workbook, Parquet or ARFF, optionally gzipped. The format is detected from
        the content, not the name. A string is a local path.
    options : ReadOptions, optional
        The guesses to override.
    like : ReadOptions, optional
        The ``used`` options of a related file. Its decimal mark and date order apply only where
        this file would be refused as ambiguous, as a few new rows easily are.

    Returns
    -------
    Reading
        The table as ``frame``, with the ``notes`` and the ``used`` options.

    Examples
    --------
    >>> reading = read(b"item;price\\ntea;1,5\\ncake;2,5\\n")
    >>> reading.frame.shape, reading.used.delimiter, reading.used.decimal
    ((2, 2), ';', ',')
    """
    return interpret(_raw_table(source, options), like)


def read_table(source: Source, **options: Any) -> pd.DataFrame:
    """Read the table in a file, guessing its layout and each column's kind.

    Parameters
    ----------
    source : str, path, bytes or open file
        Delimited text, a workbook, Parquet or ARFF, optionally gzipped. The format is detected from
        the content, not the name. A string is a local path.
    **options
        Guesses to override, as the fields of ``ReadOptions``: ``sheet``, ``delimiter``, ``header``,
        ``skip_lines``, ``decimal``, ``day_first``, ``kinds`` and ``keep_na``.

    Returns
    -------
    DataFrame of shape (rows, columns)
        Columns of numbers, dates or text, under unique names.

    Examples
    --------
    >>> read_table(b"Prices\\n\\nitem;price\\ntea;1,5\\ncake;2,5\\n")
       item  price
    0   tea    1.5
    1  cake    2.5
    """
    return read(source, ReadOptions(**options)).frame


def _raw_table(source: Source, options: ReadOptions) -> RawTable:
    data = content_of(source)
    if data.startswith(b"\x1f\x8b"):
        data = _unpacked(data)
    if not data or data.isspace():
        raise InputError("The file is empty; export it again, or choose another one.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(data, options)
    if data.startswith(b"PAR1\x15"):
        return read_parquet(data, options)
    data, encoding = as_utf8(data)
    if is_arff(data):
        return read_arff(data, options)
    raw = read_text(data, options)
    raw.notes.insert(0, f"Read as text in {encoding}.")
    return raw


def content_of(source: Source) -> bytes:
    """Load a source's bytes, and raise ``InputError`` early if they exceed ``MAX_BYTES``.

    Parameters
    ----------
    source : str, path, bytes or open file
        A string is a local path. A seekable file is read from its start.

    Returns
    -------
    bytes
        The content, not yet decompressed.
    """
    if isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        try:
            with open(os.path.expanduser(path), "rb") as file:
                limits.check_bytes(os.fstat(file.fileno()).st_size)
                return content_of(file)
        except InputError:
            raise
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or "Not a path"
            raise InputError(
                f"Cannot read {path[:200]!r} ({reason.lower()}); give the path of a local file."
            ) from error
    if isinstance(source, bytes | bytearray | memoryview):
        limits.check_bytes(len(source))
        return bytes(source)
    if not hasattr(source, "read"):
        raise InputError(f"Give a path, bytes or an open file, not a {type(source).__name__}.")
    try:
        if source.seekable():
            source.seek(0)
        content = source.read(limits.MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError("The file cannot be read; open it for reading in binary mode.") from error
    return content_of(content.encode(errors="replace") if isinstance(content, str) else content)


def _unpacked(data: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            data = file.read(limits.MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("This gzip file is damaged or cut short; export it again.") from error
    limits.check_bytes(len(data), unpacked=True)
    return data
