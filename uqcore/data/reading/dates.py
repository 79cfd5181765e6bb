"""Dates in the common spellings. Each is rewritten in ISO order and left to pandas."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...results import Array
from .numbers import matches

_MONTHS = (
    "jan(?:uary?)?", "feb(?:ruary?)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?",
    "july?", "aug(?:ust)?", "sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?",
)  # fmt: skip
_TIME = r"((?:[ T]|, )\d\d?:\d\d.*)?$"
_YEAR_FIRST = rf"^(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}"
_YEAR_LAST = rf"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}|\d\d){_TIME}"
_VERSION = r"^(\d\.\d\d?|\d\d\.\d)\.\d\d$"  # 1.2.10 is no date, 01.02.10 is
_NAMED = r"(?i)^(\d\d?\w{0,2}\.?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*\d\d"


@dataclass(frozen=True, eq=False)
class Dates:
    """A column's cells, read both with the day first and with the month first."""

    #: NaT where a cell is no date in that order.
    day_first: Array
    month_first: Array
    #: Whether the column itself shows that the day comes first; None if it does not tell.
    order: bool | None = None
    #: A cell that means two different dates, if there is one.
    ambiguous: str | None = None
    zoned: bool = False

    def values(self, day_first: bool) -> Array:
        return self.day_first if day_first else self.month_first


def may_be_dates(cells: pa.ChunkedArray) -> Array:
    return matches(cells, r"^\s*(\d{1,4}[-/.] ?\d\d?[-/.] ?\d|\d{4}-\d\d\s*$)") | matches(
        cells, _NAMED
    )


def parse_dates(cells: pa.ChunkedArray) -> Dates:
    text = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, r"[\x{a0}\x{202f}]", " "))
    zoned = bool(matches(text, r":\d\d(\.\d+)? ?[-+]\d\d(:?\d\d)?$").any())
    iso = pc.replace_substring_regex(text, _YEAR_FIRST, r"\1-\2-\3\4")
    if matches(text, _NAMED).any():
        iso = _without_month_names(iso)
    iso = pc.if_else(matches(iso, _VERSION), "", iso)
    if not matches(iso, _YEAR_LAST).any():
        dates = _from_iso(iso)
        return Dates(dates, dates, zoned=zoned)

    day = _from_iso(pc.replace_substring_regex(iso, _YEAR_LAST, r"\3-\2-\1\4"))
    month = _from_iso(pc.replace_substring_regex(iso, _YEAR_LAST, r"\3-\1-\2\4"))
    lead = np.count_nonzero(np.isnat(month)) - np.count_nonzero(np.isnat(day))
    either = np.flatnonzero(~np.isnat(day) & ~np.isnat(month) & (day != month))
    ambiguous = text[either[0]].as_py() if len(either) else None
    order = None
    if lead:
        order = bool(lead > 0)
    elif ambiguous and "." in ambiguous[:3]:  # nobody writes the month first with points
        order = True
    elif _is_monthly(day) != _is_monthly(month):
        order = _is_monthly(day)
    return Dates(day, month, order, ambiguous, zoned)


def text_as_dates(column: pd.Series) -> pd.Series | None:
    """Read a column that did not come through the reader. None unless all its cells are dates."""
    codes, values = pd.factorize(column)
    text = pa.chunked_array([[str(value) for value in values]], pa.large_string())
    if not len(values) or not may_be_dates(text[:1]).all():
        return None
    found = parse_dates(text)
    dates = found.values(bool(found.order))
    if np.isnat(dates).any():
        return None
    return pd.Series(dates[codes], column.index, name=column.name).mask(codes < 0)


def _is_monthly(dates: Array) -> bool:
    """The first of more than twelve months, rather than twelve days of each January."""
    days = np.unique(dates[~np.isnat(dates)].astype("datetime64[D]"))
    return len(days) > 12 and bool(np.all(days == days.astype("datetime64[M]")))


def _without_month_names(text: pa.ChunkedArray) -> pa.ChunkedArray:
    day, year = r"(\d\d?)(?:st|nd|rd|th|\.)?", rf"(\d{{4}}|\d\d){_TIME}"
    for number, name in enumerate(_MONTHS, 1):
        for pattern in (rf"{day}[ -]{name}\.?,?[ -]{year}", rf"{name}\.? {day},? {year}"):
            text = pc.replace_substring_regex(text, f"(?i)^{pattern}", rf"\2-{number}-\1 \3")
        text = pc.replace_substring_regex(text, rf"(?i)^{name}\.?[ -](\d{{4}})$", rf"\1-{number}-1")
    # With its century, a year in front is not taken for a day again.
    return pc.if_else(matches(text, r"^\d\d-\d+-\d+ ( |,|$)"), _with_century(text), text)


def _with_century(text: pa.ChunkedArray) -> pa.ChunkedArray:
    text = pc.replace_substring_regex(text, r"^(69|[7-9]\d)-", r"19\1-")
    return pc.replace_substring_regex(text, r"^(\d\d)-", r"20\1-")


def _from_iso(text: pa.ChunkedArray) -> Array:
    """Times with an offset come out in UTC."""
    am, pm = matches(text, r"(?i)\d ?am$"), matches(text, r"(?i)\d ?pm$")
    text = pc.replace_substring_regex(_with_century(text), r"(?i) ?([ap]m|utc)?$", "")
    text = pc.replace_substring_regex(text, r"[ ,]+", " ")
    text = pc.replace_substring_regex(text, r"(\.\d{6})\d+", r"\1")
    text = pc.if_else(matches(text, r"^\d{4}-(\d\d$|\d\d?-\d)"), text, "")
    parsed = pd.to_datetime(text.to_pandas(), format="ISO8601", errors="coerce", utc=True)
    dates = parsed.dt.tz_localize(None).dt.as_unit("us")
    hour = dates.dt.hour.to_numpy()
    half_days = (pm & (hour < 12)).astype(int) - (am & (hour == 12))
    return dates.to_numpy() + half_days * np.timedelta64(12, "h")
