"""Round thresholds in a column's own unit, and the bands between them."""

from decimal import ROUND_FLOOR, Decimal
from itertools import pairwise

import numpy as np
import pandas as pd

from ..results import Array
from .encoding import as_labels, as_numbers, is_category, is_date

BLANK = "(blank)"
_SECONDS_PER_DAY = 86_400
#: NumPy's calendar units, from years to seconds, with their lengths in days.
_CALENDAR = {"Y": 365.0, "M": 30.0, "D": 1.0, "h": 1 / 24, "m": 1 / 1_440, "s": 1 / 86_400}
#: Between these sizes a threshold is written out. Beyond them its zeros could not be counted.
_SMALLEST, _LARGEST = 1e-6, 1e15
_SEPARATED_FROM = 10_000  # so that a year gets no comma


def values_of(column: pd.Series) -> Array:
    """Return a numeric column as floats, NaN where not finite. Dates count in local days."""
    values = as_numbers(column.dt.tz_localize(None) if is_date(column) else column)
    return np.where(np.isfinite(values), values, np.nan)


def roundest(low: float, high: float) -> tuple[float, float]:
    """Find the roundest number above ``low`` and up to ``high``, and the step that it is on.

    >>> roundest(17.3, 23.9), roundest(0.41, 0.52), roundest(-3, 8)
    ((20.0, 10.0), (0.5, 0.5), (0.0, inf))
    """
    if low < 0 <= high:
        return 0.0, np.inf
    top = Decimal(repr(float(high)))
    step = Decimal(1).scaleb(Decimal(max(abs(low), abs(high))).adjusted())
    while True:
        for size in (5 * step, step):
            if (cut := float((top / size).to_integral_value(ROUND_FLOOR) * size)) > low:
                return cut, float(size)
        step /= 10


def _roundest_date(low: float, high: float) -> tuple[float, float]:
    for unit, length in _CALENDAR.items():
        start = _moment(high).astype(f"datetime64[{unit}]").astype("datetime64[s]")
        if low < (cut := float(start.astype(np.int64)) / _SECONDS_PER_DAY) <= high:
            return cut, length
    return high, 0.0


def _moment(days: float) -> np.datetime64:
    return np.datetime64(round(days * _SECONDS_PER_DAY), "s")


def round_cuts(values: Array, quantiles: Array, dates: bool = False) -> tuple[Array, Array]:
    """Return the roundest cut between each two of these quantiles, and each one's step.

    Every cut has a value below it, and one at or above it.
    """
    known = values[~np.isnan(values)]
    ends = np.unique(np.quantile(known, quantiles, method="nearest")) if len(known) else known
    find = _roundest_date if dates else roundest
    found = np.reshape([find(low, high) for low, high in pairwise(ends.tolist())], (-1, 2))
    return found[:, 0], found[:, 1]


def written(value: float, kind: str = "f") -> str:
    """Write a threshold in full. ``kind`` is that of its column's dtype.

    >>> written(2020.0), written(25000.0), written(0.25), written(19723.0, "M"), written(2.0, "m")
    ('2020', '25,000', '0.25', '2024-01-01', '2 days')
    """
    if kind == "M":
        return str(np.datetime_as_string(_moment(value), "auto")).replace("T", " ")
    if value and not _SMALLEST <= abs(value) < _LARGEST:
        text = repr(float(value))
    else:
        exact = Decimal(repr(float(value))).normalize()
        text = f"{exact:z,f}" if abs(value) >= _SEPARATED_FROM else f"{exact:zf}"
    return text + (" day" if value == 1 else " days") * (kind == "m")


def in_bands(column: pd.Series, count: int = 8) -> pd.Categorical:
    """Group a column's cells: by value, or if it has many numbers, in about ``count`` bands.

    The bands have round ends and similar numbers of rows, and are ordered. Blanks come last.

    >>> list(in_bands(pd.Series([*range(18, 80), None]), 3).categories)
    ['under 40', '40 to under 50', '50 or more', '(blank)']
    """
    if is_category(column):
        labels = as_labels(column)
        return pd.Categorical(np.where(labels == "", BLANK, labels))
    values, kind = values_of(column), column.dtype.kind
    cuts = np.unique(values[~np.isnan(values)])
    if len(cuts) <= 2 * count:
        names, cuts = [written(value, kind) for value in cuts], cuts[1:]
    else:
        cuts, _ = round_cuts(values, np.linspace(0.5, count - 0.5, count) / count, kind == "M")
        cuts = cuts if len(cuts) else round_cuts(values, np.linspace(0, 1, count), kind == "M")[0]
        names = band_names(cuts, kind)
    bands = np.array([*names, BLANK], object)[band_of(values, cuts, len(names))]
    order = list(dict.fromkeys([*names, BLANK]))
    return pd.Categorical(bands, order, ordered=True).remove_unused_categories()


def band_of(values: Array, cuts: Array, blank: int) -> Array:
    """Count the cuts at or below each value. A missing one gets ``blank``."""
    return np.where(np.isnan(values), blank, np.searchsorted(cuts, values, "right"))


def band_names(cuts: Array, kind: str) -> list[str]:
    """Name the bands around and between one or more cuts."""
    under, more = ("before", "or later") if kind == "M" else ("under", "or more")
    ends = [written(cut, kind) for cut in cuts]
    inner = [f"{low} to {under} {high}" for low, high in pairwise(ends)]
    return [f"{under} {ends[0]}", *inner, f"{ends[-1]} {more}"]
