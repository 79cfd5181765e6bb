"""Raw columns to the unit-free numbers that every model works on."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import MissingIndicator
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.validation import check_is_fitted

from ..errors import InputError
from ..results import Array
from .robust import Scale, standard_scores

MAX_CATEGORIES = 24  # rarer ones share a column
_LINEAR_UP_TO = 6.0  # standard deviations; outliers beyond them are compressed logarithmically
_MILLISECONDS_PER_DAY = 86_400_000


def is_date(column: pd.Series) -> bool:
    return column.dtype.kind == "M"


def is_category(column: pd.Series) -> bool:
    if column.dtype == object:
        return pd.api.types.infer_dtype(column) not in (
            "integer",
            "floating",
            "mixed-integer-float",
            "decimal",
        )
    return column.dtype.kind not in "iufMm"


def column_kind(column: pd.Series) -> str:
    return "category" if is_category(column) else "date" if is_date(column) else "number"


def as_numbers(column: pd.Series) -> Array:
    """A numeric column as floats, NaN where missing. Dates and durations count in days."""
    if is_date(column):
        column = column - pd.Timestamp(0, tz=column.dt.tz).as_unit("s")
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1).as_unit("s")
    try:
        return column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {column.name!r} should hold numbers, but holds text.") from error


def from_numbers(numbers: Array, like: pd.Series) -> Any:
    """The reverse of ``as_numbers``."""
    if like.dtype.kind not in "Mm":
        return numbers
    span = pd.to_timedelta(np.round(numbers * _MILLISECONDS_PER_DAY).astype("timedelta64[ms]"))
    return span + pd.Timestamp(0, tz=like.dt.tz).as_unit("ms") if is_date(like) else span


def as_labels(column: pd.Series) -> Array:
    """A categorical column as text, so that 1, 1.0 and '1' agree. Missing cells are empty."""
    codes, values = pd.factorize(column)
    names = [str(int(v)) if isinstance(v, float) and v.is_integer() else str(v) for v in values]
    return np.array([*names, ""], dtype=object)[codes]


class Encoder(TransformerMixin, BaseEstimator):
    """Standardise numbers, impute missing ones with the mean, and one-hot encode categories.

    A code such as -9999 counts as missing. A category that the training rows lack is encoded as
    all zeros.

    Attributes
    ----------
    numeric_, categorical_ : list of int
        The positions of the raw columns of each kind. Dates and durations are numeric.
    centre_, scale_ : ndarray of shape (numeric columns,)
        The winsorised mean and standard deviation, in each column's own unit, without codes and
        gross outliers.
    codes_ : list of (int, float)
        The codes for missing values, each after its column's position in ``numeric_``.
    marked_ : list of (int, float)
        The codes that get an indicator of their own, because their column has blanks or other
        codes too. So nothing is lost if a code is in truth a measurement.
    missing_ : MissingIndicator or None
        Adds an indicator for each numeric column that had missing values in training.
    one_hot_ : OneHotEncoder
        Present if there are categorical columns.
    sources_ : ndarray of shape (encoded columns,)
        For each encoded column, the position of the raw column behind it.
    """

    def fit(self, X: pd.DataFrame | Array, y: Any = None) -> Self:
        """Learn the scales and categories of ``X``, of shape (rows, columns); ignore ``y``."""
        self.categorical_ = [
            i
            for i in range(X.shape[1])
            if isinstance(X, pd.DataFrame) and is_category(X.iloc[:, i])
        ]
        self.numeric_ = [i for i in range(X.shape[1]) if i not in self.categorical_]
        self.missing_: MissingIndicator | None = None
        self.codes_: list[tuple[int, float]] = []
        self.marked_: list[tuple[int, float]] = []
        sources = list(self.numeric_)
        if self.numeric_:
            numbers = self._cells(X)
            scales = [Scale.winsorised(column) for column in numbers.T]
            self.centre_, self.scale_ = np.array([(s.centre, s.spread) for s in scales]).T
            for i, scale in enumerate(scales):
                codes = [(i, code) for code in scale.codes.tolist()]
                self.codes_ += codes
                self.marked_ += codes if codes and np.isnan(numbers[:, i]).any() else codes[1:]
            numbers = self._blanked(numbers)
            if np.isnan(numbers).any():
                self.missing_ = MissingIndicator(error_on_new=False).fit(numbers)
                sources += [self.numeric_[i] for i in self.missing_.features_]
            sources += [self.numeric_[i] for i, _ in self.marked_]
        if self.categorical_:
            self.one_hot_ = OneHotEncoder(
                handle_unknown="ignore", max_categories=MAX_CATEGORIES, sparse_output=False
            ).fit(self._labels(X))
            for i, seen in zip(self.categorical_, self.one_hot_.categories_, strict=True):
                sources += [i] * min(len(seen), MAX_CATEGORIES)
        self.sources_ = np.array(sources)
        return self

    def transform(self, X: pd.DataFrame | Array) -> Array:
        """Encode rows as (rows, encoded columns) in float32, which rounds away the unit's trace."""
        check_is_fitted(self, "sources_")
        parts = []
        if self.numeric_:
            numbers = self._cells(X)
            marks = [numbers[:, [i]] == code for i, code in self.marked_]
            numbers = self._blanked(numbers)
            parts.append(_impute_and_compress(standard_scores(numbers, self.centre_, self.scale_)))
            if self.missing_ is not None:
                parts.append(self.missing_.transform(numbers))
            parts += marks
        if self.categorical_:
            parts.append(self.one_hot_.transform(self._labels(X)))
        return np.ascontiguousarray(np.concatenate(parts, axis=1, dtype=np.float32))

    def _numbers(self, X: pd.DataFrame | Array) -> Array:
        """Return the numeric columns, with NaN for whatever counts as missing."""
        return self._blanked(self._cells(X))

    def _blanked(self, numbers: Array) -> Array:
        for i, code in self.codes_:
            numbers[numbers[:, i] == code, i] = np.nan
        return numbers

    def _cells(self, X: pd.DataFrame | Array) -> Array:
        if isinstance(X, pd.DataFrame):
            numbers = np.array([as_numbers(X.iloc[:, i]) for i in self.numeric_]).T
        else:
            numbers = np.asarray(X[:, self.numeric_], dtype=float, order="F")
        numbers[np.isinf(numbers)] = np.nan
        return numbers

    def _labels(self, X: pd.DataFrame | Array) -> Array:
        frame = pd.DataFrame(X)
        return np.column_stack([as_labels(frame.iloc[:, i]) for i in self.categorical_])


def _impute_and_compress(z: Array) -> Array:
    z[np.isnan(z)] = 0
    outliers = np.abs(z) > _LINEAR_UP_TO
    z[outliers] = np.sign(z[outliers]) * (
        _LINEAR_UP_TO + np.log1p(np.abs(z[outliers]) - _LINEAR_UP_TO)
    )
    return z
