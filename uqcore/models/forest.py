"""Random forests with Laplace-corrected leaves (Shaker and Hüllermeier 2020)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from ..blocks import BLOCKS_PER_THREAD, THREADS, by_blocks
from ..input_checks import as_input_error
from ..measures.entropy import entropy, split
from ..measures.likelihood import relative_likelihood
from ..measures.variance import label_variance
from ..results import Array, Uncertainty
from .base import Classifier, Regressor
from .ensemble import Ensemble, Parts
from .grid import Grid
from .leaves import Leaves

#: Measures whose total is a function of the average, and aleatoric the average of that function.
_IMPURITY: dict[str, Callable[[Array], Array]] = {"entropy": entropy, "variance": label_variance}
_PARALLEL_ROWS = 2_000  # from here on trees are grown in threads; the result is the same
# Candidate features at a split, as (a, b) in a + features // b: all of a narrow table, and a share
# of a wide one. A third is the usual share in regression.
_RANDOM_SPLIT_FEATURES = 8, 8
_REGRESSION_FEATURES = 2, 3
# × √rows. A regression leaf estimates a variance, so it needs several rows.
_LEAF_ROWS_PER_ROOT = 0.25


def _candidates(features: int, least: int, divisor: int) -> int:
    return min(features, least + features // divisor)


class _Forest(Ensemble):
    """Grows the trees. ``predictions_`` holds what each node of each tree would predict."""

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

        batch = (
            len(seeds) // (BLOCKS_PER_THREAD * THREADS) if rows >= _PARALLEL_ROWS else len(seeds)
        )
        with as_input_error():
            return Leaves(list(by_blocks(grow, len(seeds), batch)[0]))

    def _members(self, Z: Array) -> Array:
        return self.predictions_.take(self.leaves_.of(Z), axis=0)

    leaves_: Leaves
    predictions_: Array


class LaplaceForestClassifier(Classifier, _Forest):
    """A forest in which a leaf with n rows, n_k of class k, predicts (n_k + 1) / (n + K).

    The published forest is ``max_depth=10, min_samples_leaf=1, splitter="best"``.

    Parameters
    ----------
    n_members : int, default 100
        The number of trees, each grown on a bootstrap sample.
    min_samples_leaf : int, optional
        The fewest rows in a leaf. By default a node with fewer than √rows rows is not split.
        With small leaves, trees memorise noise and disagree about it, so noise counts as epistemic.
    max_depth : int, optional
        The greatest depth of a tree. Unlimited by default.
    splitter : {"random", "best"}, optional
        How a split's threshold is chosen; by default ``"random"``.
    max_rows : int or None, default 50,000
        The most rows to fit on; None for all. Given more, ``fit`` draws a random sample and gives
        a ``SamplingWarning``.
    weighting : {"equal", "likelihood"}, default "equal"
        How the members are weighted; see ``member_weights``.
    random_state : int, RandomState or None, default 0
        Seeds the fit. The result does not depend on the order of the rows.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The sorted labels, in the order of the probabilities.
    n_rows_ : int
        The number of rows that the model was fitted on.
    """

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        rows, features = Z.shape
        splitter = self.splitter or "random"
        # Squared error on class indicators is the Gini criterion, and gives every class a column.
        self.leaves_ = self._grow(
            Z,
            np.eye(self._outputs)[y],
            rng,
            splitter=splitter,
            # Not min_samples_leaf: one random split near an edge would then end the whole branch.
            min_samples_split=max(2, round(rows**0.5)),
            max_features="sqrt"
            if splitter == "best"
            else _candidates(features, *_RANDOM_SPLIT_FEATURES),
        )
        self.counts_ = np.rint(self.leaves_.values() * self.leaves_.sizes()[:, None])
        self.predictions_ = (self.counts_ + 1) / (self.leaves_.sizes()[:, None] + self._outputs)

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
        """Split the uncertainty by each leaf's counts, and average over the trees."""
        u = relative_likelihood(*self.counts_.T)
        table = np.column_stack([u.total, u.aleatoric, u.epistemic])
        return Uncertainty(*self.leaves_.average_at(Z, table, self.member_weights()).T)

    def _table(self, measure: str) -> Array:
        return np.column_stack([self.predictions_, _IMPURITY[measure](self.predictions_)])

    def _from_sums(self, sums: Array, measure: str) -> Parts:
        mean = np.ascontiguousarray(sums[:, :-1])
        u = split(_IMPURITY[measure](mean), sums[:, -1])
        return mean, u.total, u.aleatoric, u.epistemic


class LaplaceForestRegressor(Regressor, _Forest):
    """A forest in which a leaf predicts the mean and the variance of its rows.

    Parameters
    ----------
    n_members : int, default 100
        The number of trees, each grown on a bootstrap sample.
    min_samples_leaf : int, optional
        The fewest rows in a leaf. By default √rows / 4.
        With small leaves, trees memorise noise and disagree about it, so noise counts as epistemic.
    max_depth : int, optional
        The greatest depth of a tree. Unlimited by default.
    splitter : {"random", "best"}, optional
        How a split's threshold is chosen; by default ``"best"``.
    max_rows : int or None, default 50,000
        The most rows to fit on; None for all. Given more, ``fit`` draws a random sample and gives
        a ``SamplingWarning``.
    weighting : {"equal", "likelihood"}, default "equal"
        How the members are weighted; see ``member_weights``.
    random_state : int, RandomState or None, default 0
        Seeds the fit. The result does not depend on the order of the rows.

    Attributes
    ----------
    centre_, scale_ : float
        The target's mean and standard deviation, in its own unit.
    n_rows_ : int
        The number of rows that the model was fitted on.
    """

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        rows, features = Z.shape
        self.leaves_ = self._grow(
            Z,
            y,
            rng,
            splitter=self.splitter or "best",
            min_samples_leaf=max(1, round(_LEAF_ROWS_PER_ROOT * rows**0.5)),
            max_features=_candidates(features, *_REGRESSION_FEATURES),
        )
        size = self.leaves_.sizes()
        squares = size * np.maximum(self.leaves_.impurities(), 0)
        prior_squares = len(y) ** -0.5  # keeps a leaf of equal targets from having no variance
        variance = (squares + prior_squares) / size
        self.predictions_ = np.column_stack([self.leaves_.values()[:, 0], variance])
