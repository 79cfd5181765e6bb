"""What the checks of several columns share: a size for each row, and an onset that it must pass."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import reduce
from typing import Self

import numpy as np

from ...results import Array
from .signs import Columns, Reason, Sign, ramp

_FULL_PER_ONSET = 1.75  # the degree leaves 0 at the onset, and reaches 1 at this many times that
# The share of the rows of new subjects that may pass the onset. It is far more than that
# of single rows, or one odd subject would blunt the check.
_FALSE_ALARMS = 0.05


class Combinations(ABC):
    """Learnt from (columns, rows) of cells, of which ``numeric`` lists the numbers."""

    onset = np.inf

    @abstractmethod
    def __init__(self, cells: Array, numeric: list[int]) -> None: ...

    @abstractmethod
    def sizes(self, columns: Columns) -> Iterator[tuple[tuple[int, ...], Array]]:
        """Yield the columns of each rule, and how far each row is from obeying it."""

    @classmethod
    def calibrated(cls, cells: Array, numeric: list[int], folds: Array | None) -> Self:
        """Learn it, with an onset that is rare also for the rows of a fold that it has not seen.

        Rows of one subject vouch for each other, so left out singly they all look usual, though
        every new subject brings a combination of its own.
        """
        check = cls(cells, numeric)
        if folds is None or not any(check.sizes(list(cells[:, :1]))):
            return check
        worst = np.zeros(len(folds))
        for own in folds == np.unique(folds)[:, None]:
            sizes = cls(cells[:, ~own], numeric).sizes(list(cells[:, own]))
            worst[own] = reduce(np.fmax, (size for _, size in sizes), worst[own])
        check.onset = max(check.onset, float(np.quantile(worst, 1 - _FALSE_ALARMS)))
        return check

    def signs(self, columns: Columns) -> Iterator[Sign]:
        for named, size in self.sizes(columns):
            if np.any(size > self.onset):
                degree = ramp(size, self.onset, _FULL_PER_ONSET * self.onset)
                yield Sign(Reason.COMBINATION, named, degree)
