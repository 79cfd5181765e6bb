"""A numeric column's usual values: those that are neither codes for missing values nor outliers.

All arithmetic holds at any magnitude that a float has.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..results import Array
from .missing_values import codes_or_zero, missing_codes, ordered_finite, runs, without

# Outliers lie beyond fences like Tukey's, but around the central 80%: 9 standard deviations of a
# normal column. They are left out only if they multiply its standard deviation by this much, so a
# column that is merely skewed keeps its tail.
_FENCE_SHARE, _FENCE_WIDTHS, _MAX_INFLATION = 0.1, 3, 3
# Scales are estimated after winsorising this much of each tail, so that one typo does not set them.
# That clips at least one value a side, which is too large a share of a very short column.
_WINSORISED_PERCENT = 1
_MIN_ROBUST_ROWS = 20
_MAX_DEVIATIONS = 1e6  # standard scores end here, so that their squares and sums stay finite


def mean_and_std(values: Array) -> tuple[float, float]:
    """Return the mean and standard deviation without overflow or underflow; 0 and 0 if empty."""
    if not len(values):
        return 0.0, 0.0
    _, exponent = np.frexp(np.abs(values).max())
    scaled = np.ldexp(values, -exponent)
    offsets = scaled - scaled[0]  # so that a constant has no spread from rounding
    mean, std = np.ldexp([scaled[0] + offsets.mean(), offsets.std()], exponent)
    return float(mean), float(std)


def standard_scores(values: Array, centre: Array | float, scale: Array | float) -> Array:
    """Return (values - centre) / scale, bounded however extreme a value is."""
    with np.errstate(over="ignore"):
        scores = (values - centre) / scale
    return np.clip(scores, -_MAX_DEVIATIONS, _MAX_DEVIATIONS, out=scores)


def usual_values(values: Array) -> Array:
    """Return the finite values in ascending order, without codes and gross outliers."""
    return _without_outliers(ordered_finite(without(values, missing_codes(values))))


@dataclass(frozen=True)
class Scale:
    """What standardises a column: its codes, and the mean and spread of its usual values."""

    codes: Array
    centre: float
    #: The standard deviation, or 1 for a constant.
    spread: float

    @classmethod
    def of(cls, values: Array) -> Self:
        """Measure a column for derived features and maps."""
        centre, spread = mean_and_std(usual_values(values))
        return cls(missing_codes(values), centre, spread or 1.0)

    @classmethod
    def winsorised(cls, values: Array) -> Self:
        """Measure a column for a model. A remote zero is a code here, or it would set the scale."""
        ordered = ordered_finite(values)
        if len(codes := codes_or_zero(ordered)):
            ordered = ordered[~np.isin(ordered, codes)]
        if len(ordered) >= _MIN_ROBUST_ROWS:
            trim = -(-len(ordered) * _WINSORISED_PERCENT // 100)
            if (low := ordered[trim]) < (high := ordered[-1 - trim]):
                ordered = np.clip(ordered, low, high)
        centre, spread = mean_and_std(_without_outliers(ordered))
        return cls(codes, centre, spread or 1.0)

    def standardise(self, values: Array) -> Array:
        """Return standard scores, with NaN for codes and missing values."""
        return standard_scores(without(values, self.codes), self.centre, self.spread)


def _without_outliers(ordered: Array) -> Array:
    """Drop the values beyond the fences, if they would swamp the spread of the rest.

    The fences ignore the commonest value's count, or they would close in on a column of zeros.
    """
    if len(ordered) < _MIN_ROBUST_ROWS:
        return ordered
    starts, counts = runs(ordered)
    mode, ties = starts[counts.argmax()], counts.max() - 1
    tail = int(_FENCE_SHARE * (len(ordered) - ties))
    low, high = (
        float(ordered[i + ties * (i > mode)]) for i in (tail, len(ordered) - ties - 1 - tail)
    )
    if ties > tail:
        low, high = min(low, float(ordered[mode])), max(high, float(ordered[mode]))
    reach = _FENCE_WIDTHS * (high - low)
    inside = ordered[
        ordered.searchsorted(low - reach) : ordered.searchsorted(high + reach, "right")
    ]
    if len(inside) == len(ordered) or not reach:
        return ordered
    swamped = mean_and_std(ordered)[1] > _MAX_INFLATION * mean_and_std(inside)[1]
    return inside if swamped else ordered
