"""How rows were held out, and so which new cases a held-out figure speaks for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.structure import Structure
from ...splitters import TrainTest
from ...wording import quoted
from .custom_splits import goes_forward, keeps_apart


@dataclass(frozen=True)
class Scheme:
    """How the rows were split. With the defaults, at random.

    Attributes
    ----------
    group : str or None
        The name of the column whose subjects were held out whole.
    time : str or None
        The name of the column by which models were fitted on earlier rows and tested on later ones.
    """

    group: str | None = None
    time: str | None = None

    @property
    def is_forward(self) -> bool:
        """Whether the test folds follow each other in time."""
        return self.time is not None

    @property
    def rows(self) -> str:
        """The held-out rows in words, to follow "on" or "of"."""
        if self.group is None:
            return "later rows" if self.is_forward else "held-out rows"
        return f"{'later ' * self.is_forward}rows of a new {quoted(self.group)}"

    @property
    def shuffled_rows(self) -> str:
        """The same for the rows that a random split would hold out."""
        if self.group is None:
            return "rows from within the known period" if self.is_forward else "held-out rows"
        return f"new rows of a known {quoted(self.group)}{' and period' * self.is_forward}"

    @property
    def note(self) -> str:
        """A sentence on how the rows were split; empty if at random."""
        ways = []
        if self.group is not None:
            ways.append(f"all rows of one {quoted(self.group)} were held out together")
        if self.time is not None:
            ways.append(f"models were tested on later rows, going by {quoted(self.time)}")
        return f"To prevent leakage, {', and '.join(ways)}." if ways else ""


def scheme_of(structure: Structure, own: list[TrainTest] | None, rows: int) -> Scheme:
    """Name the scheme. A caller's ``own`` splits are judged by what they do."""
    group, time = _name(structure.groups, "subject"), _name(structure.time, "time")
    if own is None:
        return Scheme(group, time)
    subjects, times = structure.subjects, structure.times
    return Scheme(
        group if subjects is not None and keeps_apart(own, subjects) else None,
        (time or "row") if goes_forward(own, np.arange(rows) if times is None else times) else None,
    )


def _name(column: pd.Series | None, unnamed: str) -> str | None:
    return None if column is None else unnamed if column.name is None else str(column.name)
