"""A caller's own splits: a scikit-learn splitter, or pairs of training and test rows."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

from ...data.structure import Structure
from ...errors import InputError
from ...input_checks import as_input_error
from ...results import Array
from ...splitters import TrainTest


def needs_groups(cv: Any) -> bool:
    routing = getattr(cv, "get_metadata_routing", None)
    return bool(routing and routing().consumes("split", ["groups"]))


def custom_splits(cv: Any, X: pd.DataFrame, y: Array, structure: Structure) -> list[TrainTest]:
    """Validate the splits that ``cv`` makes. ``TimeSeriesSplit`` sees the rows in time order."""
    rows = np.arange(len(X))
    if isinstance(cv, TimeSeriesSplit) and structure.times is not None:
        rows = np.argsort(structure.times, kind="stable")
    if isinstance(cv, str) or not (hasattr(cv, "split") or np.iterable(cv)):
        raise InputError(f"cv is a splitter, a number or pairs of (train, test), not {cv!r}.")
    with as_input_error():
        if hasattr(cv, "split"):
            # scikit-learn's own splitters warn of groups that they do not use.
            is_deaf = type(cv).__module__.startswith("sklearn.") and not needs_groups(cv)
            groups = None if is_deaf or structure.groups is None else _labels(structure)
            cv = cv.split(X, y, groups)
        splits = [_positions(rows, split) for split in cv]
    if any(np.isin(test, train).any() for train, test in splits):
        raise InputError("A split of cv tests rows that it also trains on.")
    return splits


def _labels(structure: Structure) -> Array | None:
    """The subjects as they were given, unless some are missing."""
    assert structure.groups is not None
    return structure.subjects if structure.groups.hasnans else structure.groups.to_numpy()


def _positions(rows: Array, split: Any) -> TrainTest:
    try:
        train, test = (
            np.unique(rows[np.asarray(side)] if len(side) else rows[:0]) for side in split
        )
    except (IndexError, TypeError, ValueError) as error:
        raise InputError(
            f"cv must give pairs of (train, test): positions among the {len(rows):,} rows."
        ) from error
    return train, test


def within(splits: list[TrainTest], kept: Array) -> list[TrainTest]:
    """Restrict splits to the ``kept`` rows, and count positions among those."""
    parts = [[np.flatnonzero(np.isin(kept, side)) for side in split] for split in splits]
    if not (usable := [(train, test) for train, test in parts if len(train) and len(test)]):
        raise InputError("cv gives no split with both training rows and test rows.")
    return usable


def keeps_apart(splits: list[TrainTest], subjects: Array) -> bool:
    """Tell whether no subject is on both sides of a split."""
    return not any(np.isin(subjects[test], subjects[train]).any() for train, test in splits)


def goes_forward(splits: list[TrainTest], times: Array) -> bool:
    """Tell whether no split trains on a row that is later than one of its test rows."""
    return all(times[train].max() <= times[test].min() for train, test in splits)
