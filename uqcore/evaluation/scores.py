"""How wrong a prediction was, how far a figure varies, and how to say it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..results import Array, Assessment, Task

LEAST_PROBABILITY = 1e-6  # one confident mistake costs 20 bits, not infinitely many
SCORE_NAMES = {"classification": "accuracy", "regression": "RMSE"}
LOSS_NAMES = {"classification": "log loss", "regression": "squared error"}


@dataclass(frozen=True, eq=False)
class Spread:
    """The mean over repeats, and the range of the middle 80% of them: numbers, or curves."""

    mean: Any
    low: Any
    high: Any


def spread(repeats: ArrayLike) -> Spread:
    """Summarise over the first axis, leaving out the repeats that gave no value."""
    values = np.asarray(repeats, dtype=float)
    values = values[~np.isnan(values).reshape(len(values), -1).any(axis=1)]
    if not len(values):
        return Spread(np.nan, np.nan, np.nan)
    parts = values.mean(axis=0), *np.quantile(values, [0.1, 0.9], axis=0)
    return Spread(*(parts if values.ndim > 1 else map(float, parts)))


def errors(assessment: Assessment, y: Array) -> Array:
    """For each row: 1 for the wrong class and 0 for the right one, or the squared error."""
    if assessment.mean.ndim == 1:
        return (y - assessment.mean) ** 2
    return (assessment.mean.argmax(axis=1) != y).astype(float)


def score(mean_error: Any, task: Task) -> Any:
    """Accuracy or RMSE, from the mean of ``errors``."""
    return 1 - mean_error if task == "classification" else np.sqrt(mean_error)


def log_losses(assessment: Assessment, y: Array) -> Array:
    """For each row, in bits. A number is scored under a Gaussian with the total variance."""
    if assessment.mean.ndim == 1:
        variance = assessment.total
        return (np.log(2 * np.pi * variance) + errors(assessment, y) / variance) / np.log(4)
    return -np.log2(np.maximum(assessment.mean[np.arange(len(y)), y], LEAST_PROBABILITY))


def losses(assessment: Assessment, y: Array) -> Array:
    """Log loss or squared error: 0 when perfect, and in the unit of the default uncertainties."""
    return errors(assessment, y) if assessment.mean.ndim == 1 else log_losses(assessment, y)


def baseline(y: Array, classes: int, count: int) -> Assessment:
    """What the labels alone predict for ``count`` rows: the class shares, or mean and variance."""
    none = np.zeros(count)
    if not classes:
        variance = none + (y.var() or 1.0)
        return Assessment(variance, variance, none, none + y.mean())
    shares = (np.bincount(y, minlength=classes) + 0.5) / (len(y) + classes / 2)
    return Assessment(none, none, none, np.broadcast_to(shares, (count, classes)))


def standard_error(values: Array, clusters: Array) -> float:
    """Of the mean, where the values of one cluster are not independent of each other."""
    sums = np.bincount(pd.factorize(clusters)[0], values - values.mean())
    if len(sums) < 2:
        return np.inf
    return float(np.sqrt(sums @ sums * len(sums) / (len(sums) - 1)) / len(values))


def percent(share: float) -> str:
    """Whole percents, but never rounded to all or nothing.

    >>> percent(0.784), percent(0.997), percent(0.0002), percent(1)
    ('78%', '99.7%', 'under 0.1%', '100%')
    """
    edge = min(share, 1 - share)
    if edge < 1e-9 or edge >= 0.015:
        return f"{abs(share):.0%}"
    return f"{share:.1%}" if edge >= 0.001 else "under 0.1%" if share < 0.5 else "over 99.9%"


def number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"


def worded(value: float, task: Task) -> str:
    """An accuracy or an RMSE."""
    return percent(value) if task == "classification" else number(value)


def joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
