"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...errors import InputError
from .layout import NO_ROWS, Row
from .limits import check_shape
from .options import RawTable, ReadOptions
from .text import columns_of, lines_of
from .trimming import unique_names

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[^,\s]+")
_CELL = re.compile(rf"{_QUOTED}|%.*|[^,\s](?:(?!\s%)[^,])*")
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "date": "", "string": ""}


@dataclass(frozen=True)
class _Attribute:
    name: str
    #: Empty where the values must tell.
    kind: str
    #: What a sparse row means by leaving it out.
    default: str


def is_arff(data: bytes) -> bool:
    lines = (line.strip() for line in lines_of(data))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return re.match(r"@(relation|attribute)\s", first + " ", re.IGNORECASE) is not None


def read_arff(data: bytes, options: ReadOptions) -> RawTable:
    stripped = enumerate(map(str.strip, lines_of(data)), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@relation"):
            attributes.append(_attribute(number, line))
            check_shape(0, len(attributes))
    columns = columns_of(_rows(lines, attributes), len(attributes)) if attributes else []
    if not columns or not len(columns[0]):
        raise InputError(NO_ROWS)
    notes = ["Read as an ARFF file."]
    names = unique_names([attribute.name for attribute in attributes], notes)
    declared = {name: a.kind for name, a in zip(names, attributes, strict=True) if a.kind}
    return RawTable(
        dict(zip(names, columns, strict=True)), "ARFF", options.for_values(), notes, declared
    )


def _attribute(number: int, line: str) -> _Attribute:
    if match := _ATTRIBUTE.match(line):
        name, kind = _unquoted(match[1]), match[2]
        if kind.startswith("{"):
            return _Attribute(name, "category", [*_cells(kind[1:].rstrip("}")), ""][0])
        if (word := re.split(r"\W", kind.lower())[0]) in _KINDS:
            return _Attribute(name, _KINDS[word], "0")
    raise InputError(
        f"Line {number:,} does not declare a numeric, nominal, string or date attribute; "
        "correct it, or save the table as CSV."
    )


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(['\"\\%])", r"\1", cell[1:-1])
    return cell


def _cells(line: str, pattern: re.Pattern[str] = _CELL) -> Row:
    return [_unquoted(cell.strip()) for cell in pattern.findall(line) if cell[0] != "%"]


def _rows(lines: Iterator[tuple[int, str]], attributes: list[_Attribute]) -> Iterator[Row]:
    width = len(attributes)
    for number, line in lines:
        if line.startswith("{"):
            row = _sparse(_cells(line[1:].rpartition("}")[0], _TOKEN), attributes)
        else:
            row = _cells(line) if re.search(r"['\"%]", line) else line.split(",")
            if len(row) != width:
                row = _cells(line, _TOKEN)
        if len(row) != width:
            raise InputError(
                f"Line {number:,} does not match the {width:,} declared attributes; correct it."
            )
        yield row


def _sparse(tokens: Row, attributes: list[_Attribute]) -> Row:
    """The full row for pairs of position and value; empty if they make no sense."""
    row = [attribute.default for attribute in attributes]
    try:
        for position, value in zip(tokens[::2], tokens[1::2], strict=True):
            row[int(position)] = value
    except ValueError, IndexError:
        return []
    return row
