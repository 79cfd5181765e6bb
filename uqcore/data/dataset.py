"""Rows that are ready for a model."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import pandas as pd

from ..results import Task
from .structure import Structure


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and target of the labelled rows, in raw units.

    ``X``, ``y`` and ``unlabelled`` are indexed by each row's position in the original table.

    Attributes
    ----------
    X : DataFrame of shape (rows, features)
        A column holds numbers, dates or, in any other dtype, categories.
    y : Series of shape (rows,)
        Named after the target column; never missing.
    task : {"classification", "regression"}
        The kind of target.
    classes : tuple
        The labels, sorted as a model's ``classes_``; empty in regression.
    unlabelled : DataFrame of shape (other rows, features)
        The features of the rows whose target is missing.
    set_aside : dict of str to str
        The columns that are not features, each with the reason.
    notes : tuple of str
        Sentences about anything else that was changed or left out.
    outliers : tuple of int
        The rows among ``unlabelled`` whose target looked mistyped.
    anonymous_notes : tuple of str
        The notes without the values of single rows.
    structure : Structure
        Its ``groups`` and ``time`` are the labelled rows' subjects and times, each a Series or
        None. ``y`` carries them too, so that fits and evaluations heed them by default.
    """

    X: pd.DataFrame
    y: pd.Series
    task: Task
    classes: tuple[Any, ...] = ()
    unlabelled: pd.DataFrame = field(default_factory=pd.DataFrame)
    set_aside: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    _: KW_ONLY
    outliers: tuple[int, ...] = ()
    anonymous_notes: tuple[str, ...] = ()
    structure: Structure = field(default_factory=Structure)
