"""How unlike the training rows a row is, as a degree from 0 to 1, and why."""

from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from ...blocks import single_threaded_blas
from ...data.encoding import Encoder
from ...results import Array
from ..grid import Grid
from .cells import CellReader
from .columns import Blanks, Categories, Ranges
from .neighbours import ANCHORS, Neighbours
from .pairs import Pairs
from .relations import Relations
from .signs import Columns, Sign

_SAMPLE_CELLS = 2**20  # combinations are learnt from a random sample of about this many cells


class Familiarity:
    """Checks of single cells, of combinations and of distance. A row's degree is their largest.

    The checks of combinations and distance are fitted when first needed, from a sample that is
    kept, so that a model which never asks for them does not pay for them.

    Parameters
    ----------
    encoder : Encoder
        The model's, fitted.
    X : DataFrame or ndarray of shape (given rows, columns)
        Raw rows.
    order : ndarray of shape (rows,)
        The positions of the rows that the model is trained on, in random order.
    Z : ndarray of shape (rows, encoded columns)
        Those rows, encoded.
    subject, time : int, optional
        The positions of the columns in which new rows are expected to bring new values. A subject
        is never unfamiliar, and a time only far outside the training rows' period.
    folds : ndarray of shape (rows,), optional
        Where rows share subjects, each one's fold of those. What is usual for a new row is then
        learnt by leaving out whole folds.
    """

    def __init__(
        self,
        encoder: Encoder,
        X: pd.DataFrame | Array,
        order: Array,
        Z: Array,
        subject: int | None = None,
        time: int | None = None,
        folds: Array | None = None,
    ) -> None:
        X = X.take(order, axis=0)
        self.reader = CellReader(encoder, X)
        cells = self.reader.read(X)
        novel = frozenset(column for column in (subject, time) if column is not None)
        self._ranges = Ranges(cells, [c for c in encoder.numeric_ if c != subject], time)
        self._categories = Categories(cells, [c for c in encoder.categorical_ if c not in novel])
        self._blanks = Blanks(cells, encoder.numeric_, encoder.categorical_)
        self._rows = len(order)
        self._sample = cells[:, : max(_SAMPLE_CELLS // len(cells), ANCHORS)].copy()
        self._sample[list(novel)] = np.nan  # so that they are part of no combination
        self._anchors = Z[:ANCHORS].copy()
        self._folds = None if folds is None else folds[: self._sample.shape[1]]
        self._heeded = ~np.isin(encoder.sources_, list(novel))
        #: Combinations with these columns are not judged.
        self._excused = frozenset[int]()

    @cached_property
    def neighbours(self) -> Neighbours:
        with single_threaded_blas():
            return Neighbours(self._anchors, self._rows, self._heeded, self._folds)

    @cached_property
    def _combinations(self) -> tuple[Relations, Pairs]:
        given = self._sample, self.reader.encoder.numeric_, self._folds
        with single_threaded_blas():
            return Relations.calibrated(*given), Pairs.calibrated(*given)

    def prepare(self) -> None:
        """Fit all checks now, and drop the sample."""
        _ = self.neighbours, self._combinations
        self._sample = self._anchors = self._folds = np.empty(0)

    def of_averages(self, columns: Iterable[int]) -> Familiarity:
        """Return a copy for rows whose cells in these columns are averages over real rows.

        Averages of common values need not go together, so their combinations are not judged.
        """
        lenient = copy(self)
        lenient._excused = self._excused.union(columns)
        return lenient

    def degree(self, X: pd.DataFrame | Array, Z: Array) -> Array:
        """Return each row's degree, of shape (rows,), given the rows raw and encoded."""
        degree = reduce(np.maximum, (sign.degree for sign in self.cell_signs(X)), np.zeros(len(Z)))
        open_ = degree < 1
        degree[open_] = np.maximum(degree[open_], self.neighbours.at(Z[open_]))
        return degree

    def on(self, along_x: pd.DataFrame | Array, along_y: pd.DataFrame | Array, grid: Grid) -> Array:
        """Return a map's degrees, of shape (height, width), given its edges raw and encoded."""
        edges = zip(self.reader.read(along_x), self.reader.read(along_y), strict=True)
        columns = [x[None] if len(np.unique(y)) == 1 else y[:, None] for x, y in edges]
        degrees = (sign.degree for sign in self._signs(columns))
        return reduce(np.maximum, degrees, self.neighbours.on(grid))

    def cell_signs(self, X: pd.DataFrame | Array) -> Iterator[Sign]:
        """Yield what all checks but that of distance find in raw rows; combinations come last."""
        return self._signs(list(self.reader.read(X)))

    def _signs(self, columns: Columns) -> Iterator[Sign]:
        for check in (self._categories, self._ranges, self._blanks):
            yield from check.signs(columns)
        for joint in self._combinations:
            yield from (s for s in joint.signs(columns) if self._excused.isdisjoint(s.columns))
