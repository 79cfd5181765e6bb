"""Codes for missing values, such as -9999, told apart from a numeric column's real values.

A value is a code if it is

- isolated from the column's body by a wide gap, recurs, and is spelled like a code;
- remote, which is far more than isolated, and either recurs or is spelled like a code; or
- spelled like a code, recurs, and is negative where nothing else is.
"""

import re

import numpy as np

from ..results import Array

# Such as -9, 99, 997, 8888, -999.9 and 1e30, and the largest number in single precision.
_SPELLING = re.compile(r"-9|-?(9+[6-9]|7{2,}|8{2,})(\.9+)?|-?(1|3\.4\d*)e\+\d\d+")
_MIN_CELLS = 3  # from which a value recurs
_MAX_CODES_PER_SIDE = 5  # more values on one side are a second mode, not a list of codes
_GAP_MARGIN = 1.5  # times the shortest range that holds half of the distinct values
# A remote value is this many times the body's range away from it. The range of very few values
# says little, as in 0, 1, 100, so there it takes more.
_REMOTE_RANGES, _FEW_VALUES, _REMOTE_RANGES_OF_FEW = 20, 3, 150


def missing_codes(values: Array) -> Array:
    """Find a column's codes, in ascending order. A zero is taken at its word, however remote.

    >>> missing_codes(np.r_[np.arange(18.0, 90), [-99] * 3, [300] * 5, [999] * 40])
    array([-99., 999.])
    """
    codes = codes_or_zero(ordered_finite(values))
    return codes[codes != 0]


def without(values: Array, codes: Array) -> Array:
    """Return a copy with NaN for the codes and for infinities."""
    return np.where(np.isinf(values) | np.isin(values, codes), np.nan, values)


def spelled_like_codes(values: Array) -> Array:
    """Mark the values whose digits are those of a customary code."""
    return np.array([bool(_SPELLING.fullmatch(f"{value:.7g}")) for value in values], dtype=bool)


def ordered_finite(values: Array) -> Array:
    """Return the finite values in ascending order."""
    return np.sort(values[np.isfinite(values)])


def runs(ordered: Array) -> tuple[Array, Array]:
    """Return where each distinct value starts, and how often it occurs."""
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    return edges[:-1], edges[1:] - edges[:-1]


def codes_or_zero(ordered: Array) -> Array:
    """Find the codes among ascending values, and a zero that is remote."""
    starts, counts = runs(ordered)
    if len(starts) < 3:
        return ordered[:0]
    distinct, recurs = ordered[starts], counts >= _MIN_CELLS
    is_code = np.zeros(len(distinct), dtype=bool)
    for side, remote in _beyond_body(distinct / 4):  # differences of these cannot overflow
        if remote and len(side) <= _MAX_CODES_PER_SIDE:
            is_code[side] = recurs[side] | spelled_like_codes(distinct[side])
        elif len(recurring := side[recurs[side]]) <= _MAX_CODES_PER_SIDE:
            is_code[recurring] = spelled_like_codes(distinct[recurring])
    negatives = distinct.searchsorted(0)
    if negatives <= min(_MAX_CODES_PER_SIDE, len(distinct) - 2):
        is_code[:negatives] |= (recurs[:negatives] & spelled_like_codes(distinct[:negatives])).all()
    return distinct[is_code]


def _beyond_body(distinct: Array) -> list[tuple[Array, bool]]:
    """Return, for each side that has isolated values, their positions and whether they are remote.

    The body is judged by the distinct values, among which a code counts once however many cells
    hold it. It grows from their densest half until it meets a wide gap.
    """
    half = len(distinct) // 2
    widths = distinct[half:] - distinct[: len(distinct) - half]
    first = int(widths.argmin())
    last, width = first + half, widths[first]
    middle = (distinct[first] + distinct[last]) / 2
    low = first - _steps_to_gap(middle - distinct[first::-1], width)
    high = last + _steps_to_gap(distinct[last:] - middle, width)
    ranges = _REMOTE_RANGES if high - low >= _FEW_VALUES else _REMOTE_RANGES_OF_FEW
    sides = ((np.arange(low)[::-1], low), (np.arange(high + 1, len(distinct)), high))
    return [
        (side, abs(distinct[side[0]] - distinct[edge]) / ranges > distinct[high] - distinct[low])
        for side, edge in sides
        if len(side)
    ]


def _steps_to_gap(distances: Array, width: float) -> int:
    """Count the steps along rising distances from the middle before the first wide gap.

    A gap must also exceed the distance at which it opens, since a heavy tail thins out.
    """
    wide = np.diff(distances) > _GAP_MARGIN * np.maximum(distances[:-1], width)
    return int(np.append(wide, True).argmax())
