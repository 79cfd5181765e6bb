"""scikit-learn's splitters, applied to clusters: sets of rows that no split may separate.

Clusters are numbered from 0 without gaps. The splitters see one entry for each cluster, and the
result is expanded to rows. ``StratifiedGroupKFold`` would take the rows directly, but it loops
over the groups in Python, which is far too slow where nearly every row is its own group.
"""

from collections.abc import Iterable

import numpy as np
from numpy.random import RandomState
from sklearn.model_selection import KFold, ShuffleSplit, StratifiedKFold

from .results import Array

#: The positions of the training rows and of the test rows, each in ascending order.
TrainTest = tuple[Array, Array]


def random_state(seed: int) -> RandomState:
    """Create the generator that scikit-learn would for this seed, or for its low 32 bits."""
    return RandomState(int(seed) % 2**32)


def k_folds(
    clusters: Array, count: int, state: RandomState, labels: Array | None = None
) -> list[TrainTest]:
    """Split into ``count`` shuffled folds, or one for each cluster if there are fewer.

    With the rows' class codes as ``labels``, the clusters are stratified, each by one of its rows.
    """
    n_clusters = int(clusters.max()) + 1
    if labels is not None and count < n_clusters:
        strata = np.empty(n_clusters, np.min_scalar_type(labels.max()))  # narrow types sort faster
        strata[clusters] = labels
        tests = _stratified_tests(strata, count, state)
        if all(len(test) for test in tests):  # only a tiny table of rare classes leaves one empty
            return _to_rows(clusters, tests)
    splitter = KFold(min(count, n_clusters), shuffle=True, random_state=state)
    return _to_rows(clusters, (test for _, test in splitter.split(np.empty(n_clusters))))


def shuffle_splits(
    clusters: Array, repeats: int, test_clusters: int, state: RandomState
) -> list[TrainTest]:
    """Draw independent splits that each hold out that many clusters, as ``GroupShuffleSplit``."""
    splitter = ShuffleSplit(repeats, test_size=test_clusters, random_state=state)
    return _to_rows(clusters, (test for _, test in splitter.split(np.empty(clusters.max() + 1))))


def _stratified_tests(strata: Array, count: int, state: RandomState) -> list[Array]:
    """Return each fold's test positions.

    ``StratifiedKFold`` warns or fails on classes with fewer members than folds. They are padded
    with placeholders that are dropped afterwards, so their members land in different folds.
    """
    sizes = np.bincount(strata)
    missing = np.where(sizes > 0, np.maximum(count - sizes, 0), 0)
    padded = np.r_[strata, np.repeat(np.arange(len(sizes), dtype=strata.dtype), missing)]
    splitter = StratifiedKFold(count, shuffle=True, random_state=state)
    return [test[test < len(strata)] for _, test in splitter.split(padded, padded)]


def _to_rows(clusters: Array, tests: Iterable[Array]) -> list[TrainTest]:
    splits, n_clusters = [], clusters.max() + 1
    for test in tests:
        in_test = np.zeros(n_clusters, dtype=bool)
        in_test[test] = True
        in_test = in_test[clusters]
        splits.append((np.flatnonzero(~in_test), np.flatnonzero(in_test)))
    return splits
