"""Rows that must stay on one side of every split.

A held-out row with a copy among the training rows tests memory, not learning. But where the
features allow only a few combinations, rows repeat by nature and new rows will repeat them too:
holding out a whole combination would make a good model look useless.
"""

import numpy as np
import pandas as pd

from ..data.encoding import is_category
from ..results import Array

_BY_CHANCE = 5  # a combination that chance would bring up this often is nobody's copy


def fingerprints(X: pd.DataFrame) -> Array:
    """A number from 0 for each row, shared by the rows whose features are all the same."""
    return pd.factorize(pd.util.hash_pandas_object(X, index=False))[0]


def copy_groups(X: pd.DataFrame) -> Array:
    """A number from 0 for each row, shared by the rows that look like copies of one another.

    Labels play no part. Were a row parted from its twins of another class, the model would be
    taught the wrong answer for it.

    >>> copy_groups(pd.DataFrame({"a": [0.3, 1.7, 0.3], "b": [5, 6, 5]}))
    array([0, 1, 0])
    """
    groups = fingerprints(X)
    if groups.max() + 1 == len(X):
        return groups
    natural = _expected_count(X) >= _BY_CHANCE
    return pd.factorize(np.where(natural, -1 - np.arange(len(X)), groups))[0]


def _expected_count(X: pd.DataFrame) -> Array:
    """How often each row's combination would come up if the columns were independent."""
    expected = np.full(len(X), float(len(X)))
    for _, column in X.items():
        codes, values = pd.factorize(column, use_na_sentinel=False)
        if not is_category(column) and len(values) > len(X) ** 0.5:
            return np.zeros(len(X))  # a measurement: its values recur because the rows do
        expected *= np.bincount(codes)[codes] / len(X)
    return expected
