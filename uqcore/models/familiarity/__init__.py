"""How unlike the training rows a row is, as a degree from 0 to 1, and why."""

from collections.abc import Iterator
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
from .signs import Columns, Reason, Sign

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
    """

    def __init__(self, encoder: Encoder, X: pd.DataFrame | Array, order: Array, Z: Array) -> None:
        X = X.iloc[order] if isinstance(X, pd.DataFrame) else X[order]
        self.reader = CellReader(encoder, X)
        cells = self.reader.read(X)
        self.ranges = Ranges(cells, encoder.numeric_)
        self._categories = Categories(cells, encoder.categorical_)
        self._blanks = Blanks(cells, encoder.numeric_, encoder.categorical_)
        self._rows = len(order)
        self._sample = cells[:, : max(_SAMPLE_CELLS // len(cells), ANCHORS)].copy()
        self._anchors = Z[:ANCHORS].copy()

    @cached_property
    def _joint(self) -> tuple[Relations, Pairs, Neighbours]:
        numeric = self.reader.encoder.numeric_
        with single_threaded_blas():
            return (
                Relations(self._sample, numeric),
                Pairs(self._sample, numeric),
                Neighbours(self._anchors, self._rows),
            )

    def prepare(self) -> None:
        """Fit all checks now."""
        _ = self._joint

    def signs(self, X: pd.DataFrame | Array, Z: Array) -> Iterator[Sign]:
        """Yield what the checks find in rows, given raw and encoded: single cells come first."""
        yield from self._cell_signs(list(self.reader.read(X)))
        yield Sign(Reason.FAR, (), self._joint[2].at(Z))

    def degree(self, X: pd.DataFrame | Array, Z: Array) -> Array:
        """Return each row's degree, of shape (rows,), given the rows raw and encoded."""
        return reduce(np.maximum, (sign.degree for sign in self.signs(X, Z)))

    def on(self, along_x: pd.DataFrame | Array, along_y: pd.DataFrame | Array, grid: Grid) -> Array:
        """Return a map's degrees, of shape (height, width), given its edges raw and encoded."""
        edges = zip(self.reader.read(along_x), self.reader.read(along_y), strict=True)
        columns = [x[None] if len(np.unique(y)) == 1 else y[:, None] for x, y in edges]
        degrees = (sign.degree for sign in self._cell_signs(columns))
        return reduce(np.maximum, degrees, self._joint[2].on(grid))

    def _cell_signs(self, columns: Columns) -> Iterator[Sign]:
        for check in (self.ranges, self._categories, self._blanks, *self._joint[:2]):
            yield from check.signs(columns)
