"""Forests whose leaves admit how few rows they hold (Shaker and Hüllermeier 2020)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from ..blocks import THREADS, by_blocks
from ..measures.entropy import entropy, split
from ..measures.likelihood import relative_likelihood
from ..measures.variance import label_variance
from ..results import Array, Uncertainty
from ..validation import as_input_error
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
        By default leaves grow with the square root of the rows. With small leaves, trees memorise
        noise and disagree about it, and noise is reported as epistemic.
    max_depth : int, optional
    splitter : "random" or "best", optional
        By default random for classes and best for numbers. The published forest is
        ``max_depth=10, min_samples_leaf=1, splitter="best"``.
    """

    def __init__(
        self,
        n_members: int = 100,
        *,
        min_samples_leaf: int | None = None,
        max_depth: int | None = None,
        splitter: str | None = None,
        max_rows: int | None = 50_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.splitter = splitter
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def _grow(self, Z: Array, y: Array, rng: np.random.Generator, **settings: Any) -> Leaves:
        rows = len(Z)
        if self.min_samples_leaf is not None:
            settings |= {"min_samples_leaf": self.min_samples_leaf, "min_samples_split": 2}
        seeds = rng.integers(2**31, size=self.n_members)
        columns = np.asfortranarray(Z)

        def grow(block: slice) -> tuple[Array]:
            trees = np.empty(len(seeds[block]), dtype=object)
            state = np.random.RandomState()  # scikit-learn would build a new one for each tree
            for i, seed in enumerate(seeds[block]):
                state.seed(seed)
                counts = np.bincount(state.randint(rows, size=rows), minlength=rows).astype(float)
                with config_context(skip_parameter_validation=i > 0, assume_finite=True):
                    tree = DecisionTreeRegressor(
                        max_depth=self.max_depth, random_state=state, **settings
                    )
                    trees[i] = tree.fit(columns, y, counts, check_input=False).tree_
            return (trees,)

        batch = len(seeds) // (4 * THREADS) if rows >= _PARALLEL_ROWS else len(seeds)
        with as_input_error():
            return Leaves(list(by_blocks(grow, len(seeds), batch)[0]))

    def _members(self, Z: Array) -> Array:
        return self.answers_.take(self.leaves_.of(Z), axis=0)

    leaves_: Leaves
    answers_: Array


class LaplaceForestClassifier(Classifier, _Forest):
    """A leaf with n rows, n_k of class k, predicts (n_k + 1) / (n + K)."""

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        rows, features = Z.shape
        splitter = self.splitter or "random"
        # Squared error on class indicators is the Gini criterion, and gives every class a column.
        self.leaves_ = self._grow(
            Z,
            np.eye(self._outputs)[y],
            rng,
            splitter=splitter,
            # Not a least leaf size: one random cut near an edge would then end the whole branch.
            min_samples_split=max(2, round(rows**0.5)),
            max_features="sqrt" if splitter == "best" else min(features, 8 + features // 8),
        )
        self.counts_ = np.rint(self.leaves_.values() * self.leaves_.sizes()[:, None])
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

    def _relative_likelihood(self, Z: Array) -> Uncertainty:
        """Each tree splits the uncertainty by its leaf's counts, and the forest averages."""
        u = relative_likelihood(*self.counts_.T)
        table = np.column_stack([u.total, u.aleatoric, u.epistemic])
        return Uncertainty(*self.leaves_.average_at(Z, table, self.member_weights()).T)

    def _table(self, measure: str) -> Array:
        return np.column_stack([self.answers_, _IMPURITY[measure](self.answers_)])

    def _from_sums(self, sums: Array, measure: str) -> Parts:
        mean = np.ascontiguousarray(sums[:, :-1])
        u = split(_IMPURITY[measure](mean), sums[:, -1])
        return mean, u.total, u.aleatoric, u.epistemic


class LaplaceForestRegressor(Regressor, _Forest):
    """A leaf predicts the mean and variance of its rows; a small prior keeps that above zero."""

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        rows, features = Z.shape
        self.leaves_ = self._grow(
            Z,
            y,
            rng,
            splitter=self.splitter or "best",
            min_samples_leaf=max(1, round(rows**0.5 / 4)),
            max_features=min(features, 2 + features // 3),
        )
        size = self.leaves_.sizes()
        squares = size * np.maximum(self.leaves_.impurities(), 0)
        variance = (squares + len(y) ** -0.5) / size
        self.answers_ = np.column_stack([self.leaves_.values()[:, 0], variance])
