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
from .robust import Scale

#: For each kind: how many columns it takes, its name, and its value from standardised columns.
DERIVED: dict[str, tuple[int, str, Callable[..., Array]]] = {
    "square": (1, "{}²", np.square),
    "product": (2, "{} × {}", np.multiply),
    "sine": (1, "sin({})", lambda z: np.sin(2 * z)),
}
# The forest that ranks the columns only has to order them, and a user waits for it. So it is small,
# sees a sample of the rows, and tries all of a narrow table's columns but a share of a wide one's.
_RANKING_ROWS = 2_000
_RANKING_TREES = 40
_RANKING_LEAF_ROWS = 3  # with single-row leaves, noise columns would gain more importance
_RANKING_CANDIDATES, _RANKING_DIVISOR = 12, 10


class Feature(NamedTuple):
    """One input of a model: a column, a function of columns, or pure noise.

    Attributes
    ----------
    kind : {"column", "noise", "square", "product", "sine"}
        The last three are z², z₁ z₂ and sin(2z) of standardised columns z.
    columns : tuple of str
        The columns that it is made of: two for a product, otherwise one. Noise names a column of
        its own, which ``add_noise`` creates.
    name : str
        Its column's name in the model's input, such as ``"x1²"``.
    """

    kind: str
    columns: tuple[str, ...]

    @property
    def name(self) -> str:
        pattern = DERIVED[self.kind][1] if self.kind in DERIVED else "{}"
        return pattern.format(*self.columns)


def unused_name(name: str, taken: Collection[str]) -> str:
    return unused_name(f"{name}′", taken) if name in taken else name


def add_noise(X: pd.DataFrame, features: Sequence[Feature], seed: int = 0) -> pd.DataFrame:
    """Add the standard normal columns that the noise features name.

    Parameters
    ----------
    X : DataFrame of shape (rows, columns)
        The rows; they are not modified.
    features : sequence of Feature
        Each of the kind ``"noise"`` adds a column, unless ``X`` already has it.
    seed : int, default 0
        Determines the values, together with a column's name. Appending rows leaves the values of
        the earlier ones unchanged.

    Returns
    -------
    DataFrame of shape (rows, columns + noise features)
        ``X`` with the new columns last.
    """
    X = X.copy(deep=False)
    for name in (f.name for f in features if f.kind == "noise" and f.name not in X):
        X[name] = np.random.default_rng([seed, crc32(name.encode())]).normal(size=len(X))
    return X


class FeatureSet:
    """A transformation from a table's rows to a model's input. Call it on any rows.

    Parameters
    ----------
    features : sequence of Feature
        The inputs to make.
    rows : DataFrame of shape (rows, columns)
        The rows on which columns are standardised for the derived features, so that units and
        offsets drop out.

    Attributes
    ----------
    inputs : list of str
        The columns that the features are made of.
    derived : list of Feature
        The squares, products and sines among the features.
    outputs : list of Feature
        All features, in the order of the result's columns.

    Examples
    --------
    >>> rows = pd.DataFrame({"x": [10.0, 30.0]})
    >>> FeatureSet([Feature("column", ("x",)), Feature("square", ("x",))], rows)(rows)
          x   x²
    0  10.0  1.0
    1  30.0  1.0
    """

    def __init__(self, features: Sequence[Feature], rows: pd.DataFrame) -> None:
        self.features = tuple(features)
        used = {column for feature in features for column in feature.columns}
        if unknown := used - set(rows.columns):
            raise InputError(f"The data has no usable column {min(unknown)!r}.")
        self.inputs = [column for column in rows.columns if column in used]
        self.derived = [feature for feature in features if feature.kind in DERIVED]
        self._plain = [feature for feature in features if feature.kind not in DERIVED]
        self.outputs = self._plain + self.derived
        self._scales = {}
        for column in {column for feature in self.derived for column in feature.columns}:
            if is_category(rows[column]):
                raise InputError(f"Column {column!r} holds categories; nothing derives from them.")
            self._scales[column] = Scale.of(as_numbers(rows[column]))

    def __call__(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Compute the features.

        Parameters
        ----------
        rows : DataFrame of shape (rows, columns)
            Any rows that have the columns in ``inputs``.

        Returns
        -------
        DataFrame of shape (rows, features)
            The plain columns in raw units, then the derived ones, which have no unit.
        """
        plain = [feature.name for feature in self._plain]
        X = rows.copy(deep=False) if plain == list(rows.columns) else rows[plain]
        for feature in self.derived:
            standard = [
                self._scales[column].standardise(as_numbers(rows[column]))
                for column in feature.columns
            ]
            X[unused_name(feature.name, X.columns)] = DERIVED[feature.kind][2](*standard)
        return X


def importances(X: pd.DataFrame, y: Any, task: Task, seed: int = 0) -> Array:
    """Return each column's impurity importance in a small extra-trees forest, as (columns,)."""
    encoder, y = Encoder().fit(X), np.asarray(y)
    y = pd.get_dummies(y).to_numpy(float) if task == "classification" else y / (y.std() or 1)
    columns = len(encoder.sources_)
    tried = min(columns, _RANKING_CANDIDATES + columns // _RANKING_DIVISOR)
    forest = ExtraTreesRegressor(
        _RANKING_TREES, min_samples_leaf=_RANKING_LEAF_ROWS, max_features=tried, random_state=seed
    )
    forest.fit(encoder.transform(X), y)
    return np.bincount(encoder.sources_, forest.feature_importances_, X.shape[1])


def by_information(data: Dataset) -> list[str]:
    """List the columns by falling importance, estimated on a sample of up to 2,000 rows."""
    X = data.X.sample(min(len(data.X), _RANKING_ROWS), random_state=0)
    return list(X.columns[np.argsort(-importances(X, data.y[X.index], data.task), kind="stable")])
