"""Find the duplicate rows that must stay on one side of every split.

A test row with a duplicate among the training rows is leakage: it tests memory, not learning. But
where the features allow only a few combinations, rows recur by chance and new rows will repeat
them too. Holding out such a combination whole would make a good model look useless.
"""

import numpy as np
import pandas as pd

from ..results import Array
from .encoding import is_category

_CHANCE_COUNT = 5  # a combination expected this often by chance is no evidence of duplication


def row_ids(X: pd.DataFrame) -> Array:
    """Number the distinct rows from 0. Rows with identical features share a number."""
    return pd.factorize(pd.util.hash_pandas_object(X, index=False))[0]


def duplicate_clusters(X: pd.DataFrame) -> Array:
    """Number the rows from 0, such that duplicates share a number and chance repeats do not.

    Labels play no part. If a row were separated from its duplicates of another class, the model
    would be taught the wrong answer for it.

    >>> duplicate_clusters(pd.DataFrame({"a": [0.3, 1.7, 0.3], "b": [5, 6, 5]}))
    array([0, 1, 0])
    """
    ids = row_ids(X)
    if ids.max() + 1 == len(X):
        return ids
    by_chance = _expected_count(X) >= _CHANCE_COUNT
    return pd.factorize(np.where(by_chance, -1 - np.arange(len(X)), ids))[0]


def _expected_count(X: pd.DataFrame) -> Array:
    """Estimate how often each row's combination would occur if the columns were independent."""
    expected = np.full(len(X), float(len(X)))
    for _, column in X.items():
        codes, values = pd.factorize(column, use_na_sentinel=False)
        if not is_category(column) and len(values) > len(X) ** 0.5:
            return np.zeros(len(X))  # a continuous column: its values recur only in duplicates
        expected *= np.bincount(codes)[codes] / len(X)
    return expected
