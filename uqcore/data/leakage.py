"""Target leakage: features that alone predict the target almost perfectly."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ..results import Array
from .dataset import Dataset
from .encoding import as_numbers, is_category

_SAMPLE_ROWS = 2_000  # enough to see a near-perfect fit, and quick on any table
# With fewer rows, or fewer label changes expected between neighbours, a perfect fit may be chance.
_MIN_ROWS = 20
_MIN_EXPECTED_CHANGES = 8
# The thresholds are strict, so that a merely strong feature is not reported.
_MAX_CHANGE_SHARE = 0.02  # of the label changes expected by chance
_MAX_SQUARED_DIFFERENCE = 0.002  # within a category, as a share of the target's variance
_MIN_RANK_CORRELATION = 0.9995


def giveaways(dataset: Dataset) -> list[str]:
    """Find the features that alone predict the target almost perfectly.

    Such a column is usually derived from the target, and unknown when a prediction is needed.

    Parameters
    ----------
    dataset : Dataset
        As from ``prepare``. It is judged on a random sample of up to 2,000 rows.

    Returns
    -------
    list of str
        The columns' names; empty for fewer than 20 rows.

    Examples
    --------
    >>> from uqcore.data.roles import prepare
    >>> table = pd.DataFrame({"refund": [0, 50] * 20, "size": [1, 1, 2, 2] * 10})
    >>> giveaways(prepare(table.assign(outcome=["kept", "returned"] * 20)))
    ['refund']
    """
    rows = np.random.default_rng(0).permutation(len(dataset.y))[:_SAMPLE_ROWS]
    if len(rows) < _MIN_ROWS:
        return []
    X, y = dataset.X.iloc[rows], dataset.y.iloc[rows]
    if dataset.task == "classification":
        return [name for name in X if _predicts_class(X[name], pd.factorize(y)[0])]
    return [name for name in X if _predicts_number(X[name], as_numbers(y))]


def _neighbours(column: pd.Series, y: Array) -> tuple[Array, Array]:
    """The targets of pairs of rows in the same category, or next to each other in value."""
    values = pd.factorize(column)[0] if is_category(column) else as_numbers(column)
    order = np.argsort(values, kind="stable")
    paired = np.diff(values[order]) == 0 if is_category(column) else slice(None)
    return y[order][:-1][paired], y[order][1:][paired]


def _predicts_class(column: pd.Series, y: Array) -> bool:
    a, b = _neighbours(column, y)
    by_chance = len(a) * (1 - float(np.sum((np.bincount(y) / len(y)) ** 2)))
    borders = 0 if is_category(column) else int(y.max())
    changes = int(np.sum(a != b)) - borders
    return (
        len(a) >= len(y) / 2
        and by_chance - borders >= _MIN_EXPECTED_CHANGES
        and changes <= _MAX_CHANGE_SHARE * by_chance
    )


def _predicts_number(column: pd.Series, y: Array) -> bool:
    if is_category(column):
        a, b = _neighbours(column, y)
        return len(a) >= len(y) / 2 and np.mean((a - b) ** 2) < _MAX_SQUARED_DIFFERENCE * y.var()
    values = as_numbers(column)
    known = np.isfinite(values)
    ranks = rankdata([values[known], y[known]], axis=1)
    if known.mean() < 0.5 or not ranks.std(axis=1).all():
        return False
    return abs(np.corrcoef(ranks)[0, 1]) > _MIN_RANK_CORRELATION
