"""Forests whose leaves admit how few rows they hold (Shaker and Hüllermeier 2020)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..blocks import THREADS, by_blocks
from ..errors import InputError
from ..measures.entropy import entropy, split
from ..measures.variance import label_variance
from ..results import Array
from .base import Classifier, Ensemble, Parts, Regressor
from .grid import Grid
from .leaves import Leaves

#: Measures whose total is a function of the average, and aleatoric the average of that function.
_IMPURITY: dict[str, Callable[[Array], Array]] = {"entropy": entropy, "variance": label_variance}
_PARALLEL_ROWS = 2_000


class _Forest(Ensemble):
    """Grows the trees. ``answers_`` holds what each node of each tree would predict.

    Parameters
    ----------
    min_samples_leaf : int, optional
        By default it grows with the square root of the rows. With small leaves, trees memorise
        noise and disagree about it, and noise is reported as epistemic.
    max_depth : int, optional
    splitter : "random" or "best"
        The published forest is ``max_depth=10, min_samples_leaf=1, splitter="best"``.
    """

    max_rows = 100_000
    _leaf_factor: float

    def __init__(
        self,
        n_members: int = 100,
        *,
        min_samples_leaf: int | None = None,
        max_depth: int | None = None,
        splitter: str = "random",
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.splitter = splitter
        self.weighting = weighting
        self.random_state = random_state

    def _grow(self, kind: Any, Z: Array, y: Array, rng: np.random.Generator) -> list[Any]:
        rows, features = Z.shape
        leaf = self.min_samples_leaf
        settings = {
            "splitter": self.splitter,
            "max_depth": self.max_depth,
            "min_samples_leaf": max(1, round(self._leaf_factor * rows**0.5))
            if leaf is None
            else leaf,
            # Random cuts need several candidates to find a useful one among many features.
            "max_features": "sqrt" if self.splitter == "best" else min(features, 8 + features // 8),
        }
        seeds = rng.integers(2**31, size=self.n_members)
        columns = np.asfortranarray(Z)

        def grow(block: slice) -> tuple[Array]:
            trees = np.empty(len(seeds[block]), dtype=object)
            state = np.random.RandomState()  # scikit-learn would build a new one for each tree
            for i, seed in enumerate(seeds[block]):
                state.seed(seed)
                counts = np.bincount(state.randint(rows, size=rows), minlength=rows).astype(float)
                with config_context(skip_parameter_validation=i > 0, assume_finite=True):
                    tree = kind(**settings, random_state=state)
                    trees[i] = tree.fit(columns, y, counts, check_input=False).tree_
            return (trees,)

        batch = len(seeds) // (4 * THREADS) if rows >= _PARALLEL_ROWS else len(seeds)
        try:
            return list(by_blocks(grow, len(seeds), batch)[0])
        except ValueError as error:
            raise InputError(str(error)) from error

    def _members(self, Z: Array) -> Array:
        return self.answers_.take(self.leaves_.of(Z), axis=0)

    leaves_: Leaves
    answers_: Array


class LaplaceForestClassifier(Classifier, _Forest):
    """A leaf with n rows, n_k of class k, predicts (n_k + 1) / (n + K)."""

    _leaf_factor = 0.4

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        self.leaves_ = Leaves(self._grow(DecisionTreeClassifier, Z, y, rng))
        self.counts_ = np.zeros((self.leaves_.nodes, self._outputs))
        self.counts_[:, np.unique(y)] = np.rint(
            self.leaves_.values() * self.leaves_.sizes()[:, None]
        )
        self.answers_ = (self.counts_ + 1) / (self.leaves_.sizes()[:, None] + self._outputs)

    def _assess(self, Z: Array, measure: str, weights: Array) -> Parts:
        if measure not in _IMPURITY:
            return super()._assess(Z, measure, weights)
        return self._from_sums(self.leaves_.average_at(Z, self._table(measure), weights), measure)

    def _assess_grid(self, grid: Grid, measure: str, weights: Array) -> Parts:
        if measure not in _IMPURITY:
            return super()._assess_grid(grid, measure, weights)
        return self._from_sums(
            self.leaves_.average_on(grid, self._table(measure), weights), measure
        )

    def _table(self, measure: str) -> Array:
        return np.column_stack([self.answers_, _IMPURITY[measure](self.answers_)])

    def _from_sums(self, sums: Array, measure: str) -> Parts:
        mean = np.ascontiguousarray(sums[:, :-1])
        u = split(_IMPURITY[measure](mean), sums[:, -1])
        return mean, u.total, u.aleatoric, u.epistemic


class LaplaceForestRegressor(Regressor, _Forest):
    """A leaf predicts the mean and variance of its rows; a small prior keeps that above zero."""

    _leaf_factor = 0.25

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        self.leaves_ = Leaves(self._grow(DecisionTreeRegressor, Z, y, rng))
        size = self.leaves_.sizes()
        squares = size * np.maximum(self.leaves_.impurities(), 0)
        variance = (squares + len(y) ** -0.5) / size
        self.answers_ = np.column_stack([self.leaves_.values()[:, 0], variance])
