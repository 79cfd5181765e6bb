"""What ``find_segments`` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ....errors import InputError
from ....results import Array, Task
from ....wording import quoted
from ...validation.problem import as_frame
from .remedies import Remedy
from .rules import Condition


@dataclass(frozen=True, eq=False)
class Rule:
    """Up to three conditions, each on another column, that must all hold.

    Attributes
    ----------
    conditions : tuple of Condition
        The most telling first.
    """

    conditions: tuple[Condition, ...]

    @property
    def rule(self) -> str:
        """The conditions as text, in the columns' own units."""
        return " and ".join(map(str, self.conditions))

    def contains(self, X: Any) -> Array:
        """Tell which rows meet the rule.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, features)
            Any rows, in raw units. A DataFrame's columns are matched by name.

        Returns
        -------
        ndarray of bool, shape (rows,)
            True for the rows that meet all conditions.
        """
        frame = as_frame(X)
        for condition in self.conditions:
            if condition.column not in frame:
                raise InputError(f"These rows lack the column {quoted(condition.column)}.")
        return np.all([each.holds(frame[each.column]) for each in self.conditions], axis=0)


@dataclass(frozen=True, eq=False)
class Segment(Rule):
    """Rows on which a model does badly. Errors and uncertainties are those of the checking rows.

    Attributes
    ----------
    conditions : tuple of Condition
        The most telling first.
    rows : int
        The measured rows that meet the rule, whether they chose it or checked it.
    share : float
        Their share of all measured rows.
    checked : int
        Those of them that had no part in choosing it.
    error_share : float
        The segment's share of all errors, or absolute errors: its rows times its mean error, over
        the same for it and for all other rows.
    error : float
        Its error rate, or its mean absolute error in the target's unit.
    rest_error : float
        The same for the rows that are in no segment.
    expected_error : float
        The same as the model's own probabilities, or variances, predict it for the segment.
    errs_more : bool
        Whether ``error`` is clearly above ``rest_error``. If not, it stands out by its ignorance.
    aleatoric, epistemic : float
        Its mean uncertainties in bits. In regression they are variances.
    remedy : {"rows", "features", "labels", "model", "unclear"}
        More rows like these, a new feature, a check of the labels, another model, or too early to
        say.
    advice : str
        The remedy in a few words.
    reason : str
        A plain sentence on why.
    sentence : str
        The figures, the reason and the advice.
    """

    rows: int
    share: float
    checked: int
    error_share: float
    error: float
    rest_error: float
    expected_error: float
    errs_more: bool
    aleatoric: float
    epistemic: float
    remedy: Remedy
    advice: str = ""
    reason: str = ""
    sentence: str = ""


@dataclass(frozen=True, eq=False)
class BlindSpot(Rule):
    """Where a rare class is hardly ever caught. Errors are few there, so it is no segment.

    Attributes
    ----------
    conditions : tuple of Condition
        The most telling first.
    label : object
        The class.
    rows : int
        Its measured rows that meet the rule.
    checked : int
        Those of them that had no part in choosing the rule.
    caught : int
        How many of those were predicted as that class.
    rest_recall : float
        The share that is caught of the class's other checking rows.
    sentence : str
        The finding in words.
    """

    label: Any
    rows: int
    checked: int
    caught: int
    rest_recall: float
    sentence: str = ""


@dataclass(frozen=True, eq=False)
class Segments:
    """Where a model does badly, and what would help.

    Attributes
    ----------
    task : {"classification", "regression"}
        The model's task.
    segments : list of Segment
        The most important first: by their errors beyond the rate of the rest. It may be empty.
    blind_spot : BlindSpot or None
        Where the rarest class is missed, if there is such a place.
    checking : ndarray of bool, shape (rows,)
        The half of the measured rows that gave the figures. The other half chose the rules.
    rest : Series
        The ``rows``, ``share``, ``error``, ``aleatoric`` and ``epistemic`` of those in no segment.
    sentence : str
        The main finding.
    notes : tuple of str
        Sentences on the method.
    """

    task: Task
    segments: list[Segment]
    blind_spot: BlindSpot | None
    checking: Array
    rest: pd.Series
    sentence: str
    notes: tuple[str, ...]
