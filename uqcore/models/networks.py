"""Deep ensembles (Lakshminarayanan et al. 2017), and what all network families share."""

from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from ..errors import InputError
from ..input_checks import check_count, check_number
from ..results import Array
from . import losses, mlp
from .base import Classifier, Regressor
from .ensemble import Ensemble, Parts
from .float32_maps import assess_cells
from .grid import Grid
from .logits import class_ranks, probabilities

# The default penalty grows with the features: a plane needs fine boundaries, and a wide table
# needs more regularisation.
_PENALTY_PER_FEATURE, _MAX_PENALTY = 0.025, 0.1
# Automatic early stopping starts at this many rows × features. A few points in a plane have none
# to spare for validation, so every network fits them all, at the price of overconfidence.
_EARLY_STOPPING_VALUES = 120
_ROWS_PER_HELD_OUT, _MAX_VALIDATION_ROWS = 6, 500  # one row in six is held out, up to this many


class Networks(Ensemble):
    """Trains the networks. ``layers_`` holds every member's weights, masks included."""

    def __init__(
        self,
        n_members: int = 10,
        *,
        hidden: Sequence[int] = (32, 32),
        steps: int | None = None,
        penalty: float | None = None,
        early_stopping: bool | str = "auto",
        max_rows: int | None = 50_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.hidden = hidden
        self.steps = steps
        self.penalty = penalty
        self.early_stopping = early_stopping
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def _train(
        self, Z: Array, y: Array, loss: losses.Loss, rng: np.random.Generator
    ) -> list[Array]:
        options = self._training_options(*Z.shape)
        splits = mlp.rotated_splits(len(Z), self.n_members, self._validation_rows(*Z.shape))
        return mlp.train(Z, y, loss, *splits, masks=None, rng=rng, **options)[0]

    def _training_options(self, rows: int, features: int) -> dict[str, Any]:
        widths = list(np.atleast_1d(self.hidden))
        if not widths or not all(isinstance(w, Integral) and int(w) > 0 for w in widths):
            raise InputError(f"hidden lists each layer's units, as (32, 32), not {self.hidden!r}.")
        steps, penalty = self.steps, self.penalty
        if steps is None:
            steps = mlp.default_steps(rows)
        if penalty is None:
            penalty = min(_PENALTY_PER_FEATURE * features, _MAX_PENALTY)
        check_count("steps", steps, 1)
        check_number("penalty", penalty, least=0)
        return {"widths": [*widths, self._outputs], "steps": steps, "penalty": float(penalty)}

    def _validation_rows(self, rows: int, features: int) -> int:
        if self.early_stopping not in ("auto", True, False):
            raise InputError(
                f"early_stopping is 'auto', True or False, not {self.early_stopping!r}."
            )
        large = rows * features >= _EARLY_STOPPING_VALUES
        stop = large if self.early_stopping == "auto" else self.early_stopping
        return min(rows // _ROWS_PER_HELD_OUT, _MAX_VALIDATION_ROWS) if stop else 0

    def _predictions(self, outputs: Array) -> Array:
        raise NotImplementedError

    def _members(self, Z: Array, dtype: type = np.float64) -> Array:
        return self._predictions(mlp.predict(self.layers_, Z, dtype))

    def _assess_grid(self, grid: Grid, measure: str, weights: Array) -> Parts:
        members = partial(self._members, dtype=np.float32)
        return assess_cells(self, members, grid.points(), measure, weights)

    layers_: list[Array]


class NetworkClassifier(Classifier, Networks):
    """Networks with a softmax output, trained on cross-entropy."""

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        ranks = class_ranks(y, self._outputs)
        *hidden, last = self._train(Z, ranks[y], losses.cross_entropy, rng)
        self.layers_ = [*hidden, last.take(ranks, axis=1)]

    def _predictions(self, outputs: Array) -> Array:
        return probabilities(outputs)


class NetworkRegressor(Regressor, Networks):
    """Networks that each give a mean and a variance (Kendall and Gal 2017)."""

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        self.layers_ = self._train(Z, y.astype(np.float32), losses.gaussian, rng)

    def _predictions(self, outputs: Array) -> Array:
        return np.stack(losses.mean_and_variance(outputs), axis=2)


class DeepEnsembleClassifier(NetworkClassifier):
    """A deep ensemble: networks that differ in their initial weights and their batches.

    Parameters
    ----------
    n_members : int, default 10
        The number of networks.
    hidden : sequence of int, default (32, 32)
        The number of units in each hidden layer.
    steps : int, optional
        The number of batches of 64 rows to train on. By default 20 √rows, from 400 to 2,000.
    penalty : float, optional
        The strength of the Gaussian prior on the weights. By default 0.025 for each encoded
        feature, up to 0.1.
    early_stopping : bool or "auto", default "auto"
        Whether to stop by the loss on a sixth of the rows, at most 500, that are held out.
        ``"auto"`` does so once rows × encoded features reaches 120.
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


class DeepEnsembleRegressor(NetworkRegressor):
    """A deep ensemble of networks that each predict a mean and a variance.

    Parameters
    ----------
    n_members : int, default 10
        The number of networks.
    hidden : sequence of int, default (32, 32)
        The number of units in each hidden layer.
    steps : int, optional
        The number of batches of 64 rows to train on. By default 20 √rows, from 400 to 2,000.
    penalty : float, optional
        The strength of the Gaussian prior on the weights. By default 0.025 for each encoded
        feature, up to 0.1.
    early_stopping : bool or "auto", default "auto"
        Whether to stop by the loss on a sixth of the rows, at most 500, that are held out.
        ``"auto"`` does so once rows × encoded features reaches 120.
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
