"""Whether some rows have higher values than others: a likelihood ratio, and a test by it."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, xlogy

from ...results import Array


class Totals(NamedTuple):
    """Of non-negative values that are not all equal, such as errors."""

    rows: int
    mass: float
    #: Variance over mean, as in a quasi-Poisson model. None for values that are all 0 or 1.
    dispersion: float | None

    @staticmethod
    def of(values: Array) -> Totals:
        is_binary = bool(((values == 0) | (values == 1)).all())
        dispersion = None if is_binary else float(values.var() / values.mean())
        return Totals(len(values), float(values.sum()), dispersion)

    def log_ratio(self, rows: Any, mass: Any) -> Any:
        """Compare a mean of their own for some of the rows, given their sum, with a common one.

        This is Kulldorff's scan statistic: Bernoulli for 0 and 1, and otherwise Poisson.
        """
        ratio = self._poisson(rows, mass, self.mass)
        if self.dispersion is None:
            return ratio + self._poisson(rows, rows - mass, self.rows - self.mass)
        return ratio / self.dispersion

    def _poisson(self, rows: Any, mass: Any, whole: float) -> Any:
        rest, mean = np.maximum(whole - mass, 0), whole / self.rows
        return xlogy(mass, mass / rows / mean) + xlogy(rest, rest / (self.rows - rows) / mean)


def design_effect(values: Array, units: Array) -> float:
    """Tell how many times the variance of a mean exceeds that of independent rows; at least 1."""
    centred = values - values.mean()
    sums = np.bincount(units, centred)
    return max(float(sums @ sums / (centred @ centred)), 1.0) if centred.any() else 1.0


def p_higher(values: Array, inside: Array, effect: float = 1.0) -> float:
    """Test whether the rows ``inside`` have a higher mean than the others. Return the p-value.

    The signed root of the likelihood ratio is close to normal even for a few rare errors, where a
    t-statistic is not. Each row counts as 1 / ``effect``.
    """
    if not np.ptp(values) or values[inside].mean() <= values[~inside].mean():
        return 1.0
    ratio = max(Totals.of(values).log_ratio(inside.sum(), values[inside].sum()), 0)
    return float(ndtr(-np.sqrt(2 * ratio / effect)))


def p_higher_by_units(values: Array, inside: Array, units: Array) -> float:
    """Test likewise, where the rows of one unit count for as little as they resemble each other."""
    influence = (values - values.mean()) * (inside - inside.mean())
    return p_higher(values, inside, design_effect(influence, units))
