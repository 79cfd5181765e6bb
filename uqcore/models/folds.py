"""The folds inside a fit, on which a model stops, weighs and calibrates itself."""

import numpy as np
import pandas as pd

from ..data.duplicates import duplicate_clusters
from ..results import Array
from ..splitters import k_folds, random_state

FOLDS = 5


def held_out_rows(Z: Array, labels: Array | None, fits: int, rng: np.random.Generator) -> Array:
    """Return (fits, rows), true where a fit must leave the row out: a fold for each fit.

    Duplicates share a fold, or memory would pass for skill. Every fit keeps a row to learn from.
    """
    clusters = duplicate_clusters(pd.DataFrame(Z, copy=False))
    if clusters.max() + 1 < FOLDS:
        clusters = np.arange(len(Z))
    state, tests = random_state(int(rng.integers(2**31))), list[Array]()
    while len(tests) < fits and len(Z) > 1:
        tests += [test for _, test in k_folds(clusters, FOLDS, state, labels)]
    held_out = np.zeros((fits, len(Z)), dtype=bool)
    for mask, test in zip(held_out, tests, strict=False):
        mask[test] = True
    return held_out


def out_of_fold(outputs: Array, held_out: Array) -> Array:
    """(fits, outputs, rows) -> (outputs, rows), averaged over the fits that left each row out."""
    return np.einsum("fkr,fr->kr", outputs, held_out / np.maximum(held_out.sum(axis=0), 1))
