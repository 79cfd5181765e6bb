"""Numbers as people write them: either decimal mark, thousands, signs and units."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...results import Array

_PREVIEW_CELLS = 1_000  # searched for a decimal mark that allows the fast path
_EXPONENT = r"([eE][-+]?\d+)?"
_WITH_POINT = rf"^[-+]?(\d+\.?\d*|\.\d+|[1-9]\d{{0,2}}(,\d\d)*(,\d{{3}})+(\.\d*)?){_EXPONENT}$"
_WITH_COMMA = rf"^[-+]?(\d+|\d*,\d+|[1-9]\d{{0,2}}(\.\d{{3}})+(,\d*)?){_EXPONENT}$"
_AMBIGUOUS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|EUR|USD|GBP|CHF)"
_UNIT = rf"(?: ?(?:[%‰]|°[CF]?|{_CURRENCY}|[kmμc]?[gm]|m?[sl]|h)| \pL[\pL/]{{0,7}}[23]?)"
_FORMATTED = (
    rf"^'?(?P<open>\(?)(?P<sign>[-+]?) ?(?P<before>{_CURRENCY}?) ?(?P<inner>-?)"
    rf"(?P<digits>[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?)(?P<minus>-?)(?P<after>{_UNIT}?)(?P<close>\)?)$"
)


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column's cells, read both with a decimal point and with a decimal comma."""

    #: NaN where a cell is no number with that mark.
    with_point: Array
    with_comma: Array
    #: The decimal mark that the column itself proves, if any.
    mark: str | None = None
    #: A cell that means two different numbers, if there is one.
    ambiguous: str | None = None
    unit: str = ""

    def values(self, mark: str) -> Array:
        """A cell that makes sense with one mark only is read with that one."""
        first, second = (self.with_point, self.with_comma)[:: 1 if mark == "." else -1]
        return first if first is second else np.where(np.isnan(first), second, first)


def matches(cells: pa.ChunkedArray, pattern: str) -> Array:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def parse_numbers(cells: pa.ChunkedArray) -> Numbers:
    start = pc.utf8_trim_whitespace(cells[:_PREVIEW_CELLS])
    unambiguous = start.filter(~matches(start, _AMBIGUOUS))
    if (plain := _plain(cells)) is not None:
        if _contains(unambiguous, "."):
            return Numbers(plain, plain, ".")
        if not _contains(cells, "."):
            return Numbers(plain, plain)
    elif _contains(unambiguous, ",") and not _contains(cells, "."):
        plain = _plain(pc.replace_substring(cells, ",", "."))
        if plain is not None:
            return Numbers(np.broadcast_to(np.nan, len(plain)), plain, ",")

    bare, unit = _strip_formatting(pc.utf8_trim_whitespace(cells))
    point = _floats(bare, matches(bare, _WITH_POINT), ",", ".")
    comma = _floats(bare, matches(bare, _WITH_COMMA), ".", ",")
    only_point = np.count_nonzero(np.isnan(comma) & ~np.isnan(point))
    only_comma = np.count_nonzero(np.isnan(point) & ~np.isnan(comma))
    mark = "," if only_comma > only_point else "." if only_point else None
    either = np.flatnonzero(matches(bare, _AMBIGUOUS))
    return Numbers(point, comma, mark, bare[either[0]].as_py() if len(either) else None, unit)


def _contains(cells: pa.ChunkedArray, text: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, text)).as_py())


def _plain(cells: pa.ChunkedArray) -> Array | None:
    """Parse a column of only machine-written numbers and common missing markers: the fast path."""
    try:
        return cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        bare = pc.utf8_trim_whitespace(cells)
    missing = pc.is_in(bare, pa.array(["", "NA", "?", "N/A", "n/a", "NULL", "null"], bare.type))
    try:
        return pc.if_else(missing, None, bare).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _floats(cells: pa.ChunkedArray, valid: Array, thousands: str, decimal: str) -> Array:
    values = np.full(len(cells), np.nan)
    digits = pc.replace_substring(cells.filter(valid), thousands, "")
    values[valid] = pc.replace_substring(digits, decimal, ".").cast(pa.float64()).to_numpy()
    return values


def _strip_formatting(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, str]:
    """Sign and digits of cells like ($1 200.50), 7- or 3 kg, and the column's unit.

    A cell in another unit than the column's comes back blank, like any other that is no number.
    """
    odd = matches(cells, r"[^\d.,+\-]|.[-+]")
    if not odd.any():
        return cells, ""
    text = pc.utf8_normalize(cells.filter(odd), "NFKC")
    text = pc.replace_substring_regex(text, r"[−–]", "-")
    text = pc.replace_substring_regex(text, r"[\x00\x{200b}\x{feff}]", "")
    for _ in range(2):  # matches cannot overlap, so each pass takes every other gap
        text = pc.replace_substring_regex(text, r"(\d)[ '’](\d{3})\b", r"\1\2")
    parts = pc.extract_regex(text, _FORMATTED)
    names = ("open", "sign", "before", "inner", "digits", "minus", "after", "close")
    part = {name: pc.struct_field(parts, name).to_pandas().fillna("") for name in names}
    units = (part["before"] + part["after"]).str.strip()
    found = units[units != ""].value_counts()
    # One "3 kg" among bare numbers may be in another unit than they are.
    unit = found.index[0] if len(found) and 2 * found.iloc[0] >= _with_digits(cells) else ""
    sign = (part["open"] + part["sign"] + part["inner"] + part["minus"]).str.replace("(", "-")
    valid = (part["digits"] != "") & units.isin(["", unit])
    valid &= (part["open"] == "") == (part["close"] == "")
    bare = pa.array((sign + part["digits"]).where(valid, "").tolist(), cells.type)
    return pa.chunked_array([pc.replace_with_mask(cells.combine_chunks(), odd, bare)]), unit


def _with_digits(cells: pa.ChunkedArray) -> int:
    return int(matches(cells, r"[1-9]").sum())


def with_decimal_points(cells: pa.ChunkedArray, changed: Array) -> pa.ChunkedArray:
    """Rewrite 1.234,5 as 1234.5 in the ``changed`` cells."""
    rewritten = pc.replace_substring(pc.replace_substring(cells, ".", ""), ",", ".")
    return pc.if_else(changed, rewritten, cells)
