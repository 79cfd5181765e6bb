"""Errors and losses of predictions, and their spread over repeats."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, ndtri

from ..results import Array, Assessment, Task
from ..wording import number, percent

MIN_PROBABILITY = 1e-6  # one confident mistake costs 20 bits, not infinitely many
#: The level of a regression's own intervals, whose coverage is quoted. The maps draw the same.
COVERAGE_LEVEL = 0.9
SCORE_NAMES = {"classification": "accuracy", "regression": "RMSE"}
LOSS_NAMES = {"classification": "log loss", "regression": "squared error"}
_SPREAD_QUANTILES = (0.1, 0.9)  # unlike the full range, these do not widen with more repeats
_PSEUDO_COUNT = 0.5  # Jeffreys' prior: a class that the training rows lack keeps a finite loss
#: Beside a class twice its size, a class can be missed every time at an accuracy of two thirds.
_RARE_RATIO = 0.5
_UNEVEN_LEVEL = 0.05  # of the test that keeps a small sample of even classes from looking uneven


@dataclass(frozen=True, eq=False)
class Spread:
    """A figure's mean over repeats, and the range of the middle 80% of them.

    It shows how much the split matters, and is not a confidence interval. All three values have
    the figure's own unit, and are NaN if no repeat gave a value.

    Attributes
    ----------
    mean : float or ndarray of shape (points,)
        The mean; an array where the figure is a curve.
    low : float or ndarray of shape (points,)
        The 10th percentile.
    high : float or ndarray of shape (points,)
        The 90th percentile.
    """

    mean: Any
    low: Any
    high: Any


def spread(repeats: ArrayLike) -> Spread:
    """Summarise over the first axis, leaving out the repeats that gave no value."""
    values = np.asarray(repeats, dtype=float)
    values = values[~np.isnan(values).reshape(len(values), -1).any(axis=1)]
    if not len(values):
        return Spread(np.nan, np.nan, np.nan)
    parts = values.mean(axis=0), *np.quantile(values, _SPREAD_QUANTILES, axis=0)
    return Spread(*(parts if values.ndim > 1 else map(float, parts)))


def errors(assessment: Assessment, y: Array) -> Array:
    """Compute each row's 0-1 loss, or its squared error in regression."""
    if assessment.mean.ndim == 1:
        return (y - assessment.mean) ** 2
    return (assessment.mean.argmax(axis=1) != y).astype(float)


def absolute_errors(assessment: Assessment, y: Array) -> Array:
    """Compute each row's 0-1 loss, or how far off it is in the target's unit."""
    return np.abs(y - assessment.mean) if assessment.mean.ndim == 1 else errors(assessment, y)


def score(mean_error: Any, task: Task) -> Any:
    """Convert the mean of ``errors`` to accuracy or RMSE."""
    return 1 - mean_error if task == "classification" else np.sqrt(mean_error)


def log_losses(assessment: Assessment, y: Array) -> Array:
    """Compute each row's log loss in bits; in regression, under a Gaussian of total variance."""
    if assessment.mean.ndim == 1:
        variance = assessment.total
        return (np.log(2 * np.pi * variance) + errors(assessment, y) / variance) / np.log(4)
    return -np.log2(np.maximum(assessment.mean[np.arange(len(y)), y], MIN_PROBABILITY))


def losses(assessment: Assessment, y: Array) -> Array:
    """Compute log loss or squared error, which share the unit of the default uncertainties."""
    return errors(assessment, y) if assessment.mean.ndim == 1 else log_losses(assessment, y)


def is_covered(assessment: Assessment, y: Array) -> Array:
    """Tell whether each target lies in its regression's own Gaussian 90% interval."""
    return errors(assessment, y) <= ndtri(0.5 + COVERAGE_LEVEL / 2) ** 2 * assessment.total


def baseline(y: Array, classes: int, count: int) -> Assessment:
    """Predict ``count`` rows from the target alone: class shares, or mean and variance."""
    none = np.zeros(count)
    if not classes:
        variance = none + (np.nanvar(y) or 1.0)
        return Assessment(variance, variance, none, none + np.nanmean(y))
    shares = (np.bincount(y, minlength=classes) + _PSEUDO_COUNT) / (
        len(y) + classes * _PSEUDO_COUNT
    )
    return Assessment(none, none, none, np.broadcast_to(shares, (count, classes)))


def rare_classes(counts: ArrayLike) -> Array:
    """Find the classes so small that accuracy hides their errors, the rarest first.

    They have some rows, but fewer than half as many as the largest class. There are none if a
    chi-squared test finds that even classes could have given these counts.

    >>> rare_classes([900, 70, 0, 30]).tolist(), rare_classes([55, 45]).tolist()
    ([3, 1], [])
    """
    sizes = np.asarray(counts)
    seen = sizes[sizes > 0]
    if len(seen) < 2 or chdtrc(len(seen) - 1, len(seen) * seen.var() / seen.mean()) > _UNEVEN_LEVEL:
        return np.empty(0, dtype=int)
    rare = np.flatnonzero((sizes > 0) & (sizes < _RARE_RATIO * sizes.max()))
    return rare[np.argsort(sizes[rare], kind="stable")]


def standard_error(values: Array, clusters: Array) -> float:
    """Compute the cluster-robust standard error of the mean."""
    sums = np.bincount(pd.factorize(clusters)[0], values - values.mean())
    if len(sums) < 2:
        return np.inf
    return float(np.sqrt(sums @ sums * len(sums) / (len(sums) - 1)) / len(values))


def format_score(value: float, task: Task) -> str:
    """Write an accuracy as a percentage, or an RMSE as a number."""
    return percent(value) if task == "classification" else number(value)
