"""What ``check_batch`` returns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ....results import Assessment


@dataclass(frozen=True, eq=False)
class Shift:
    """How one column differs between the training rows and the new ones.

    Attributes
    ----------
    column : str or int
        The column's name, or its position in an array.
    size : float
        The largest change in a share of rows, as Cohen's h: 0.2 is small, and 0.8 large.
    shares : DataFrame of shape (bands, 2)
        The share of the ``training`` rows and of the ``new`` ones in each band or category.
    sentence : str
        The change in words.
    """

    column: Any
    size: float
    shares: pd.DataFrame
    sentence: str


@dataclass(frozen=True, eq=False)
class Batch:
    """New rows beside the training rows, and beside what held-out rows promised.

    Attributes
    ----------
    assessment : Assessment
        Of the new rows, by a model of all training rows.
    unfamiliar : float
        The share of the new rows that the model finds unfamiliar.
    shifts : list of Shift
        The columns that changed, the most first.
    target : Shift or None
        The same for the target, if there are labels and it changed. That alone raises no alarm.
    bias : float or None
        In regression with labels, the mean of prediction less truth.
    new_categories : dict of str to Series
        For each column that has any, the new rows in each category that training lacks.
    figures : DataFrame of shape (figures, 3)
        What was ``promised`` by held-out rows, what the ``new`` ones give, and whether that is
        clearly ``worse``. It has the share that is "unfamiliar", and the mean "aleatoric" and
        "epistemic" uncertainty, in regression as standard deviations. With labels it also has
        "accuracy" or "RMSE", the "recall" of the rarest class if one is rare, and the "coverage"
        of the conformal sets or intervals.
    labelled : int
        The new rows whose labels gave those figures.
    rare : object
        The class that "recall" is of, or None.
    repeated : int
        The labelled new rows that were left out of them, as copies of training rows.
    alarm : bool
        Whether a column changed, or a figure is clearly worse.
    headline : str
        The main finding.
    sentences : tuple of str
        The ``figures`` in words.
    notes : tuple of str
        Sentences on any new categories, on the target and its bias, and on repeated rows.
    """

    assessment: Assessment
    unfamiliar: float
    shifts: list[Shift]
    target: Shift | None
    bias: float | None
    new_categories: dict[Any, pd.Series]
    figures: pd.DataFrame
    labelled: int
    rare: Any
    repeated: int
    alarm: bool
    headline: str = ""
    sentences: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def columns(self) -> list[Any]:
        """The names of the columns that changed, the most first."""
        return [shift.column for shift in self.shifts]

    @property
    def sentence(self) -> str:
        """All findings in words."""
        return " ".join(
            [self.headline, *(each.sentence for each in self.shifts), *self.sentences, *self.notes]
        )
