"""Find the column that puts the rows in time, if time changes the target.

A date of birth or a year of building changes it too, but new rows do not come later by it. So a
column must tick like a clock, or else have an effect that no smooth curve follows.
"""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ...results import Array
from ...splitters import periods
from ..encoding import is_category, is_date
from ..guessing import has_time_name
from ..reading.dates import text_as_dates
from .resemblance import Evidence, Resemblance, numbers_of
from .subjects import are_even, are_flat, is_whole

_MIN_TIMES, _MIN_COUNTS = 5, 20  # distinct values of a calendar, and of a plain count
_YEARS = 1800, 2100
_SECONDS_PER_DAY = 86_400
_STAMPS = 9e8, 2.2e9  # seconds since 1970, from 1998 to 2039
_MIN_STAMPED_SECONDS = 3_600  # numbers that lie closer together are more likely codes
_RECORD_DAYS = 15 * 365  # records seldom span more, and dates of birth seldom less
# Times are regular if this share of the gaps is within this share of the median gap.
_REGULAR_GAPS, _GAP_TOLERANCE = 0.7, 0.12
# Rows are compared within short runs, for what lingers, and within a few long periods, for drift.
_RUN_ROWS, _PERIODS = 4, 10
# The share of the error that neighbours must have in common, by a plain and a doubtful clock.
_ANY_CHANGE_SHARE, _ROUGH_CHANGE_SHARE = 0.1, 0.3
_COUNTER_SHARE = 0.5  # the same by a row counter, which is seldom time
_TRACKING_SHARE = 0.5  # a feature that a run fixes this far tells a model where the run is
_LONGEST_CYCLE = 53  # a count up to this may be the day of a month or the week of a year
_SORTED_STEPS = 0.9  # a target that takes this share of its steps one way was sorted, in pieces
_MAX_TESTS = 3


class Clock(NamedTuple):
    at: int
    values: Array
    kind: Literal["dates", "years", "count"]


def clock(at: int, column: pd.Series, heeds_order: bool) -> Clock | None:
    """Tell cheaply whether a column could be time. Dates come back in days."""
    if is_category(column):
        is_period = isinstance(column.dtype, pd.PeriodDtype)
        dates = column.dt.to_timestamp() if is_period else text_as_dates(column)
        return None if dates is None else clock(at, dates, heeds_order)
    values = numbers_of(column)[0]
    known = values[~np.isnan(values)]
    if len(known) < max(len(values) / 2, 1) or column.dtype.kind == "m":
        return None
    low, high, found = known.min(), known.max(), None
    is_named = has_time_name(column)
    if is_date(column):
        found = Clock(at, values, "dates")
    elif _YEARS[0] <= low and high <= _YEARS[1]:
        found = Clock(at, values, "years")
    elif (days := _written_as_days(values, low, high)) is not None and (
        is_named or is_whole(column)
    ):
        found = Clock(at, days, "dates")
    elif ((heeds_order and _is_sorted(known)) or is_named) and is_whole(column):
        found = Clock(at, values, "count")
    least = _MIN_COUNTS if found and found.kind == "count" else _MIN_TIMES
    return found if found and len(pd.unique(known)) >= least else None


def _written_as_days(values: Array, low: float, high: float) -> Array | None:
    """Convert yyyymm, yyyymmdd, and stamps from seconds to nanoseconds since 1970."""
    for unit in (1, 1e3, 1e6, 1e9):
        if (
            _STAMPS[0] * unit <= low
            and low + _MIN_STAMPED_SECONDS * unit <= high <= _STAMPS[1] * unit
        ):
            return values / unit / _SECONDS_PER_DAY
    for unit in (100, 10_000):
        if _YEARS[0] * unit <= low and high <= _YEARS[1] * unit:
            year, rest = np.divmod(values if unit > 100 else values * 100 + 1, 10_000)
            month, day = np.divmod(rest, 100)
            if not ((month < 1) | (month > 12) | (day < 1) | (day > 31) | (values % 1 > 0)).any():
                return (year + (month - 1) / 12) * 365.25 + day
    return None


def _is_sorted(values: Array) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _is_regular(values: Array, is_named: bool = False) -> bool:
    """Tell whether times come at even gaps, with about as many rows at each.

    For a column that is named like time, the numbers of rows may vary by chance.
    """
    times, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    gaps = np.diff(times)
    usual = np.abs(gaps / np.median(gaps) - 1) <= _GAP_TOLERANCE
    return bool(usual.mean() >= _REGULAR_GAPS and (are_flat if is_named else are_even)(sizes))


def _stretches(values: Array, rows: float) -> Array:
    """Number stretches of about that many rows in time. Equal times share one; missing is -1."""
    return np.where(np.isnan(values), -1, periods(values, len(values) / rows))


def find_time(
    evidence: Evidence, clocks: list[Clock], heeds_order: bool
) -> tuple[Clock, Resemblance] | None:
    """Return the first clock that changes the target: dates before years before counts."""
    kinds = ["dates", "years", "count"]
    for one in sorted(clocks, key=lambda one: kinds.index(one.kind))[:_MAX_TESTS]:
        if alike := _change(evidence, one, heeds_order):
            return one, alike
    return None


def _change(evidence: Evidence, one: Clock, heeds_order: bool) -> Resemblance | None:
    runs = _stretches(one.values, _RUN_ROWS)
    if _ticks(evidence, one, heeds_order, runs):
        alike = evidence.resemblance(runs, one.at, smooth=False)
        if alike.share < _ANY_CHANGE_SHARE and one.kind != "count":
            spans = _stretches(one.values, len(runs) / _PERIODS)
            alike = evidence.resemblance(spans, one.at, smooth=False, slopes=True)
        return alike if alike.share >= _ANY_CHANGE_SHARE else None
    if one.kind == "dates" or (heeds_order and _may_count_time(evidence, one, runs)):
        alike = evidence.resemblance(runs, one.at, smooth=True)
        least = _ROUGH_CHANGE_SHARE if one.at in evidence.columns else _COUNTER_SHARE
        return alike if alike.share >= least else None
    return None


def _ticks(evidence: Evidence, one: Clock, heeds_order: bool, runs: Array) -> bool:
    """Tell whether a column is so plainly a clock that even a smooth trend counts."""
    values, is_named = one.values, has_time_name(evidence.table.iloc[:, one.at])
    in_order, span = heeds_order and _is_sorted(values), np.nanmax(values) - np.nanmin(values)
    if one.kind == "dates" and (is_named or span < _RECORD_DAYS):
        return True
    if one.kind != "count":
        return in_order or _is_regular(values, is_named)
    if is_named:
        return (in_order or span > _LONGEST_CYCLE) and _is_regular(values, is_named)
    is_feature = one.at in evidence.columns
    return is_feature and np.nanmin(values) in (0, 1) and _may_count_time(evidence, one, runs)


def _may_count_time(evidence: Evidence, one: Clock, runs: Array) -> bool:
    """Tell whether sorted integers may be a clock, by which a model could look up its neighbours.

    They are none if the table was merely sorted by its target or by a measurement.
    """
    if not _is_sorted(one.values):
        return False
    others = [values for at, (values, _) in evidence.columns.items() if at != one.at]
    if not others or any(_is_sorted(v) and len(np.unique(v)) >= _MIN_COUNTS for v in others):
        return False
    is_number = evidence.task == "regression"
    steps = np.diff(evidence.y if is_number else pd.factorize(evidence.y)[0])
    if max(np.sum(steps > 0), np.sum(steps < 0)) >= _SORTED_STEPS * np.count_nonzero(steps):
        return False
    if one.at in evidence.columns:
        return _is_regular(one.values) and evidence.changes_gradually(runs)
    traits = evidence.traits(runs, one.at)
    return any(fixed >= _TRACKING_SHARE and count >= _MIN_COUNTS for fixed, count in traits)
