"""What every check gives: a reason, the columns that it concerns, and a degree for each row."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ...results import Array

#: One array for each raw column: standardised numbers or category codes, NaN where blank. The
#: arrays broadcast against each other, so that a map needs only its two edges.
Columns = list[Array]


class Reason(StrEnum):
    """Why a row is unfamiliar."""

    ABOVE = "above the range"
    BELOW = "below the range"
    UNSEEN = "unseen category"
    BLANK = "blank"
    FILLED = "not blank"
    MANY_BLANKS = "many blanks"
    COMBINATION = "unseen combination"
    FAR = "far from the training rows"


class Sign(NamedTuple):
    """One check's result. ``columns`` are positions, and empty if no column is to blame."""

    reason: Reason
    columns: tuple[int, ...]
    degree: Array


def ramp(values: Array | float, start: Array | float, end: Array | float) -> Array:
    """Rise in a straight line from 0 at ``start`` to 1 at ``end``. NaN gives 0."""
    share = (values - start) / (end - start)
    floored = np.fmax(share, 0)
    return np.fmin(floored, 1)
