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


def periods(times: Array, count: float) -> Array:
    """Number up to ``count`` consecutive periods of about equal size, parting no equal times."""
    earlier = np.searchsorted(np.sort(times), times)
    return np.unique(earlier * count // len(times), return_inverse=True)[1]


def forward_splits(times: Array, count: int) -> list[TrainTest]:
    """Test up to ``count`` consecutive periods, each after training on all that came before it.

    These are ``TimeSeriesSplit``'s folds, with each cut moved so that it parts no equal times.
    """
    dated = np.sort(times[np.isfinite(times)])
    size = max(len(dated) // (count + 1), 1)
    cuts = _cuts(dated, len(dated) - size * np.arange(count, 0, -1))
    ends = np.append(cuts[1:], np.inf)
    return [_window(times, start, end) for start, end in zip(cuts, ends, strict=True)]


def rolling_splits(times: Array, repeats: int, test_share: float) -> list[TrainTest]:
    """Test that share of the rows after each of up to ``repeats`` origins, the latest first.

    The earliest origin has half as many training rows as the latest.
    """
    dated = np.sort(times[np.isfinite(times)])
    size = int(np.clip(round(test_share * len(dated)), 1, len(dated) - 1))
    origins = np.linspace(1, 0.5, repeats) * (len(dated) - size)
    splits = []
    for start in _cuts(dated, origins.astype(int))[::-1]:
        last = dated[min(np.searchsorted(dated, start) + size, len(dated)) - 1]
        splits.append(_window(times, start, np.nextafter(last, np.inf)))
    return splits


def _cuts(dated: Array, positions: Array) -> Array:
    """Return the distinct times at those of the sorted rows, with some row before each."""
    earliest = np.searchsorted(dated, dated[0], "right")
    cuts = dated[np.maximum(positions, earliest)]
    return np.unique(cuts)


def _window(times: Array, start: float, end: float) -> TrainTest:
    return np.flatnonzero(times < start), np.flatnonzero((times >= start) & (times < end))


def of_new_subjects(
    splits: list[TrainTest], clusters: Array, state: RandomState
) -> list[TrainTest]:
    """Test each split's clusters in two halves, each without its own rows among the training rows.

    A half that this leaves nothing to train on is dropped.
    """
    half = state.permutation(clusters.max() + 1)[clusters] % 2
    parts = [(train, test[half[test] == side]) for train, test in splits for side in (0, 1)]
    parts = [(train[~np.isin(clusters[train], clusters[test])], test) for train, test in parts]
    return [(train, test) for train, test in parts if len(train) and len(test)]
