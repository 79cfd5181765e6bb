"""Ensembles of gradient-boosted trees, each member fitted without one fold of the rows."""

from typing import Any

import numpy as np

from ..input_checks import check_count, check_limit, check_number
from ..results import Array
from .base import Classifier, Regressor
from .ensemble import Ensemble
from .folds import FOLDS, held_out_rows
from .gp.softmax import to_probabilities
from .logits import class_ranks
from .losses import Objective
from .noise import Noise, shallow_trees
from .trees import DEPTH, MAX_DEPTH, Trees, boost


class _Boosting(Ensemble):
    trees_: Trees
    _has_inner_folds = True

    def __init__(
        self,
        n_members: int = 10,
        *,
        depth: int = DEPTH,
        rounds: int | None = None,
        max_rows: int | None = 50_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.depth = depth
        self.rounds = rounds
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def _boost(
        self, Z: Array, objective: Objective, labels: Array | None, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Return the rows held out and their outputs. That takes a fit for every fold."""
        check_count("depth", self.depth, 1)
        check_number("depth", self.depth, 1, below=MAX_DEPTH + 1)
        check_limit("rounds", self.rounds)
        held_out = held_out_rows(Z, labels, max(self.n_members, FOLDS), rng, self._structure)
        self.trees_, outputs = boost(
            Z, objective, held_out, rng, depth=self.depth, rounds=self.rounds
        )
        return held_out[:FOLDS], outputs


class BoostingClassifier(Classifier, _Boosting):
    """Gradient-boosted trees. Each member stops early by the fifth of the rows that it leaves out.

    Parameters
    ----------
    n_members : int, default 10
        The number of boosted models.
    depth : int, default 6
        The number of levels of each tree, at most 8.
    rounds : int, optional
        The most trees in a model. By default 5.6 √rows, from 150 to 400.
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
        self.ranks_ = class_ranks(y, self._outputs)
        self._boost(Z, Objective.of_classes(self.ranks_[y], self._outputs), y, rng)

    def _members(self, Z: Array) -> Array:
        logits = self.trees_(Z)[: self.n_members].swapaxes(0, 1)
        return to_probabilities(logits).take(self.ranks_, axis=2)


class BoostingRegressor(Regressor, _Boosting):
    """Gradient-boosted trees for the mean, and shallow ones for the size of its held-out errors.

    Parameters
    ----------
    n_members : int, default 10
        The number of boosted models.
    depth : int, default 6
        The number of levels of each tree, at most 8.
    rounds : int, optional
        The most trees in a model. By default 5.6 √rows, from 150 to 400.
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
        held_out, (predicted,) = self._boost(Z, Objective.of_means(y), None, rng)
        spread = self.trees_(Z)[: self.n_members, 0].var(axis=0)
        self.noise_ = Noise(
            Z, y, predicted, spread, held_out, [shallow_trees], rng, self._structure
        )

    def _members(self, Z: Array) -> Array:
        means = self.trees_(Z)[: self.n_members, 0]
        return np.stack(np.broadcast_arrays(means, self.noise_(Z, means.mean(axis=0))), axis=2)
