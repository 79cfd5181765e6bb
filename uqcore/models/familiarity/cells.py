"""Raw rows as one number a cell, keeping what the encoder hides: blanks and rare categories."""

import numpy as np
import pandas as pd

from ...data.encoding import Encoder, as_labels
from ...data.robust import standard_scores
from ...results import Array

UNSEEN = -1  # the code of a category that the training rows lack


class CellReader:
    """Standardise numbers without compressing outliers, and number categories by frequency."""

    def __init__(self, encoder: Encoder, X: pd.DataFrame | Array) -> None:
        self.encoder = encoder
        #: For each numeric column, its least and greatest value in its own unit.
        self.ranges: dict[int, Array] = {}
        if encoder.numeric_:
            numbers = encoder._numbers(X)
            ends = np.column_stack([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
            self.ranges = dict(zip(encoder.numeric_, ends, strict=True))
        #: For each categorical column, its labels by falling frequency.
        self.categories: dict[int, pd.Index] = {}
        for column in encoder.categorical_:
            counts = pd.Series(as_labels(pd.DataFrame(X).iloc[:, column])).value_counts()
            counts = counts.drop("", errors="ignore").sort_index()
            self.categories[column] = counts.sort_values(ascending=False, kind="stable").index

    def read(self, X: pd.DataFrame | Array) -> Array:
        """Return (columns, rows) in float32, which rounds away the unit's trace; NaN is blank."""
        encoder = self.encoder
        cells = np.empty(X.shape[::-1], np.float32)
        if encoder.numeric_:
            scores = standard_scores(encoder._numbers(X), encoder.centre_, encoder.scale_)
            cells[encoder.numeric_] = scores.T
        for column, seen in self.categories.items():
            codes, values = pd.factorize(pd.DataFrame(X).iloc[:, column])
            labels = as_labels(pd.Series(values))
            known = np.where(labels == "", np.nan, seen.get_indexer(pd.Index(labels)))
            cells[column] = np.append(known, np.nan)[codes]
        return cells
