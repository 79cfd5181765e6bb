"""From raw rows to what a family predicts from, and which of their cells are unfamiliar."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from ..data.encoding import Encoder
from ..errors import InputError
from ..input_checks import as_input_error, check_limit
from ..results import Array
from .familiarity import Familiarity
from .familiarity.findings import findings

# Rows are encoded in chunks of about this many values, within these numbers of rows.
_CHUNK_VALUES = 2**22
_MIN_CHUNK_ROWS, _MAX_CHUNK_ROWS = 1_024, 65_536


class Inputs(BaseEstimator):
    """Validation, encoding and familiarity of the rows given to a model.

    If a family sets ``_heeds_familiarity``, every ``Z`` that it predicts from has one more, last
    column: the row's degree of unfamiliarity, from 0 to 1. ``_fit`` gets no such column.
    """

    encoder_: Encoder
    familiarity_: Familiarity

    @property
    def _heeds_familiarity(self) -> bool:
        """Whether the family raises its epistemic uncertainty at unfamiliar rows."""
        return False

    def unfamiliar(self, X: Any, max_per_row: int | None = 3) -> pd.DataFrame:
        """List the cells that are unlike the training rows, and say why.

        Parameters
        ----------
        X : array-like or DataFrame of shape (points, features)
            Rows in raw units. A DataFrame's columns are matched by name.
        max_per_row : int or None, default 3
            The most findings to list for one row, which bounds the result's size; None for all.

        Returns
        -------
        DataFrame of shape (findings, 6)
            Sorted by ``row``, the position in ``X``; a familiar row is absent. ``column`` names
            the cell, quotes the columns of a combination, or is empty if none is to blame.
            ``reason`` is one of a few categories, ``degree`` runs from 0.25 to 1, ``text`` says it
            in words, and ``in_row`` counts the row's findings, listed or not.

        Examples
        --------
        >>> import pandas as pd
        >>> import uqcore as uq
        >>> X = pd.DataFrame({"age": range(18, 90), "plant": ["north", "south"] * 36})
        >>> model = uq.make_model("forest").fit(X, X.age > 50)
        >>> new = pd.DataFrame({"age": [40, 412, 40], "plant": ["north", "north", "west"]})
        >>> model.unfamiliar(new).set_index("row").text.to_dict()
        {1: 'age: 412 is far above the range 18 to 89', 2: "plant: 'west' never seen"}
        """
        check_is_fitted(self)
        check_limit("max_per_row", max_per_row)
        with as_input_error():
            X = self._checked(X, reset=False)
            names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(X.shape[1])])
            return findings(self.familiarity_, self._chunks(X), list(names), max_per_row)

    def _encoded(self, X: Any) -> Array:
        check_is_fitted(self)
        with as_input_error():
            return self._inputs(self._checked(X, reset=False))

    def _inputs(self, X: pd.DataFrame | Array) -> Array:
        """Turn checked rows into the ``Z`` that the family predicts from."""
        Z = self.encoder_.transform(X)
        if not self._heeds_familiarity:
            return Z
        return np.concatenate([Z, self.familiarity_.degree(X, Z)[:, None]], axis=1, dtype=Z.dtype)

    def _chunks(self, X: pd.DataFrame | Array) -> Iterator[pd.DataFrame | Array]:
        rows = X.iloc if isinstance(X, pd.DataFrame) else X
        step = _CHUNK_VALUES // len(self.encoder_.sources_)
        step = max(_MIN_CHUNK_ROWS, min(_MAX_CHUNK_ROWS, step))
        return (rows[start : start + step] for start in range(0, len(X), step))

    def _checked(self, X: Any, reset: bool) -> pd.DataFrame | Array:
        names = getattr(self, "feature_names_in_", None)
        if not isinstance(X, pd.DataFrame):
            mixed = not reset and self.encoder_.categorical_
            X = check_array(X, dtype=None if mixed else "numeric", ensure_all_finite=False)
            if not reset and names is not None and X.shape[1] == len(names):
                return X
        elif 0 in X.shape:
            raise InputError(f"A model needs at least one row and one feature, not {X.shape}.")
        elif not reset and names is not None:
            if missing := [name for name in names if name not in X.columns]:
                raise InputError(f"These columns are missing: {', '.join(map(repr, missing))}.")
            return X if list(X.columns) == list(names) else X[names]
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
