"""The folds inside a fit, on which a model stops, weighs and calibrates itself."""

import numpy as np
import pandas as pd

from ..data.duplicates import duplicate_clusters
from ..data.structure import Structure
from ..results import Array
from ..splitters import k_folds, periods, random_state

FOLDS = 5
_MIN_CLUSTERS = 3  # of subjects or periods; with two, each fit would learn from a single one


def held_out_rows(
    Z: Array,
    labels: Array | None,
    fits: int,
    rng: np.random.Generator,
    structure: Structure | None = None,
) -> Array:
    """Return (fits, rows), true where a fit must leave the row out: a fold for each fit.

    Duplicates, the rows of a subject and those of a period share a fold, or memory would pass for
    skill. Every fit keeps a row to learn from.
    """
    clusters = _clusters(Z, structure or Structure())
    state, tests = random_state(int(rng.integers(2**31))), list[Array]()
    while len(tests) < fits and len(Z) > 1:
        tests += [test for _, test in k_folds(clusters, FOLDS, state, labels)]
    held_out = np.zeros((fits, len(Z)), dtype=bool)
    for mask, test in zip(held_out, tests, strict=False):
        mask[test] = True
    return held_out


def subject_folds(Z: Array, structure: Structure) -> Array | None:
    """Number each row's fold of whole subjects. None if the rows have no subjects."""
    if structure.groups is None or len(Z) < FOLDS:
        return None
    return held_out_rows(Z, None, FOLDS, np.random.default_rng(0), structure).argmax(axis=0)


def later_rows(Z: Array, structure: Structure) -> Array:
    """Return (origins, rows), true from the start of each period but the first.

    There are no origins unless the rows are split by time alone.
    """
    if structure.times is None or structure.groups is not None:
        return np.zeros((0, len(Z)), dtype=bool)
    period = periods(structure.times, FOLDS)
    return period >= np.arange(1, period.max() + 1)[:, None]


def going_forward(known: Array, outputs: Array, later: Array) -> Array:
    """Give each row the outputs of the last fit that saw only its past, as (outputs, rows).

    ``outputs`` has a fit for each origin of ``later``. The first period keeps what is ``known``.
    """
    for own, rows in zip(outputs, later, strict=True):
        known = np.where(rows, own, known)
    return known


def _clusters(Z: Array, structure: Structure) -> Array:
    """Number the largest sets of rows of which there are enough for the folds."""
    duplicates = duplicate_clusters(pd.DataFrame(Z, copy=False))
    choices = [structure.clusters(duplicates)] if structure.groups is not None else []
    if (times := structure.times) is not None:
        choices.append(periods(times, FOLDS))
    enough = [c for c in choices if c.max() + 1 >= _MIN_CLUSTERS]
    return (
        enough[0] if enough else duplicates if duplicates.max() + 1 >= FOLDS else np.arange(len(Z))
    )


def out_of_fold(outputs: Array, held_out: Array) -> Array:
    """(fits, outputs, rows) -> (outputs, rows), averaged over the fits that left each row out."""
    return np.einsum("fkr,fr->kr", outputs, held_out / np.maximum(held_out.sum(axis=0), 1))
