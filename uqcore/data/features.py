"""What the model is shown: the data's own columns, columns derived from them, and pure noise."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

from ..errors import InputError
from ..results import Array, Task
from .dataset import Dataset
from .encoding import Encoder, as_numbers, is_category

#: For each kind: how many columns it takes, its name, and its value from standardised columns.
DERIVED: dict[str, tuple[int, str, Callable[..., Array]]] = {
    "square": (1, "{}²", np.square),
    "product": (2, "{} × {}", np.multiply),
    "sine": (1, "sin({})", lambda z: np.sin(2 * z)),
}
_RANKING_ROWS = 2_000


class Feature(NamedTuple):
    """``kind`` is "column", "noise" or a key of ``DERIVED``. Noise names a column of its own."""

    kind: str
    columns: tuple[str, ...]

    @property
    def name(self) -> str:
        pattern = DERIVED[self.kind][1] if self.kind in DERIVED else "{}"
        return pattern.format(*self.columns)


def unused_name(name: str, taken: Collection[str]) -> str:
    return unused_name(f"{name}′", taken) if name in taken else name


def add_noise(X: pd.DataFrame, features: Sequence[Feature], seed: int = 0) -> pd.DataFrame:
    """``X`` with the standard normal columns that the noise features name, where it lacks them."""
    X = X.copy(deep=False)
    for name in (f.name for f in features if f.kind == "noise" and f.name not in X):
        X[name] = np.random.default_rng([seed, crc32(name.encode())]).normal(size=len(X))
    return X


class FeatureSet:
    """Turns rows into a model's input.

    Derived features are made of columns standardised on ``rows``, so units and offsets drop out.
    """

    def __init__(self, features: Sequence[Feature], rows: pd.DataFrame) -> None:
        self.features = tuple(features)
        used = {column for feature in features for column in feature.columns}
        if unknown := used - set(rows.columns):
            raise InputError(f"The data has no usable column {min(unknown)!r}.")
        #: The columns that the features are made of.
        self.inputs = [column for column in rows.columns if column in used]
        self.derived = [feature for feature in features if feature.kind in DERIVED]
        self._scales = {}
        for column in {column for feature in self.derived for column in feature.columns}:
            if is_category(rows[column]):
                raise InputError(f"Column {column!r} holds categories; nothing derives from them.")
            numbers = pd.Series(as_numbers(rows[column]))
            self._scales[column] = numbers.mean(), numbers.std(ddof=0) or 1.0

    def __call__(self, rows: pd.DataFrame) -> pd.DataFrame:
        plain = [feature.name for feature in self.features if feature.kind not in DERIVED]
        X = rows.copy(deep=False) if plain == list(rows.columns) else rows[plain]
        for feature in self.derived:
            standard = [
                (as_numbers(rows[column]) - self._scales[column][0]) / self._scales[column][1]
                for column in feature.columns
            ]
            X[unused_name(feature.name, X.columns)] = DERIVED[feature.kind][2](*standard)
        return X


def importances(X: pd.DataFrame, y: Any, task: Task, seed: int = 0) -> Array:
    """How much each column says about the target, to a quick forest that sees them together."""
    encoder, y = Encoder().fit(X), np.asarray(y)
    y = pd.get_dummies(y).to_numpy(float) if task == "classification" else y / (y.std() or 1)
    tried = min(len(encoder.sources_), 12 + len(encoder.sources_) // 10)
    forest = ExtraTreesRegressor(40, min_samples_leaf=3, max_features=tried, random_state=seed)
    forest.fit(encoder.transform(X), y)
    return np.bincount(encoder.sources_, forest.feature_importances_, X.shape[1])


def by_information(data: Dataset) -> list[str]:
    """The columns, the most informative about the target first."""
    X = data.X.sample(min(len(data.X), _RANKING_ROWS), random_state=0)
    return list(X.columns[np.argsort(-importances(X, data.y[X.index], data.task), kind="stable")])
