"""Rows that are ready for a model."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..results import Task


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and target of the labelled rows, in raw units.

    ``X``, ``y`` and ``unlabelled`` are indexed by each row's position in the table that they came
    from. A column of ``X`` holds numbers, dates or, in any other dtype, categories.
    """

    X: pd.DataFrame
    #: Named after the target column; never missing.
    y: pd.Series
    task: Task
    #: Sorted as a model's ``classes_``; empty for regression.
    classes: tuple[Any, ...] = ()
    #: Features of the rows whose target is blank.
    unlabelled: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: Columns that are not features, each with the reason.
    set_aside: dict[str, str] = field(default_factory=dict)
    #: Sentences about anything else that was changed or left out.
    notes: tuple[str, ...] = ()
