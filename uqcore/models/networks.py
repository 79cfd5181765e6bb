"""Deep ensembles (Lakshminarayanan et al. 2017), dropout (Gal and Ghahramani 2016) and
DropConnect (Mobiny et al. 2017). They differ only in what makes one member unlike another."""

from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from ..errors import InputError
from ..results import Array
from ..validation import check_count, check_number
from . import mlp
from .base import Classifier, Ensemble, Parts, Regressor
from .float32_maps import assess_cells
from .grid import Grid
from .logits import class_ranks, probabilities

_MASKS_A_STEP = 4
_BLOCK_UNITS = 150_000  # members × units × points that exist at one time


class _Networks(Ensemble):
    """Trains the networks. ``layers_`` holds every member's weights, masks included.

    Parameters
    ----------
    hidden : sequence of int
        The units in each hidden layer.
    steps : int, optional
        Batches of 64 rows to train on. By default from 400 to 2,000, growing with the rows.
    penalty : float, optional
        The strength of the Gaussian prior on the weights. By default 0.025 for each feature, up to
        0.1: a plane needs fine boundaries, and a wide table needs restraint.
    """

    def __init__(
        self,
        n_members: int = 10,
        *,
        hidden: Sequence[int] = (32, 32),
        steps: int | None = None,
        penalty: float | None = None,
        max_rows: int | None = 50_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.hidden = hidden
        self.steps = steps
        self.penalty = penalty
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def _train(self, Z: Array, y: Array, loss: mlp.Loss, rng: np.random.Generator) -> list[Array]:
        plan = self._plan(*Z.shape)
        return mlp.train(Z, y, loss, networks=self.n_members, masks=None, rng=rng, **plan)[0]

    def _plan(self, rows: int, features: int) -> dict[str, Any]:
        widths = list(np.atleast_1d(self.hidden))
        if not widths or not all(isinstance(w, Integral) and int(w) > 0 for w in widths):
            raise InputError(f"hidden lists each layer's units, as (32, 32), not {self.hidden!r}.")
        steps = min(max(400, round(20 * rows**0.5)), 2_000) if self.steps is None else self.steps
        check_count("steps", steps, 1)
        penalty = 0.025 * min(features, 4) if self.penalty is None else self.penalty
        check_number("penalty", penalty, least=0)
        return {
            "widths": [*widths, self._outputs],
            "steps": steps,
            "penalty": float(penalty),
            # A few points in a plane have none to spare, and little room to overfit.
            "held_out": min(rows // 6, 500) if rows * features >= 120 else 0,
        }

    def _answers(self, outputs: Array) -> Array:
        raise NotImplementedError

    def _members(self, Z: Array, dtype: type = np.float64) -> Array:
        layers: list[Array] = [layer.astype(dtype, copy=False) for layer in self.layers_]
        inputs: Array = np.ascontiguousarray(mlp.with_ones(Z).T[None], dtype)
        step = max(16, _BLOCK_UNITS // (self.n_members * max(w.shape[1] for w in layers)))
        outputs = [
            mlp.forward(layers, inputs[..., start : start + step])[-1]
            for start in range(0, len(Z), step)
        ]
        return self._answers(np.concatenate(outputs, axis=2))

    def _assess_grid(self, grid: Grid, measure: str, weights: Array) -> Parts:
        members = partial(self._members, dtype=np.float32)
        return assess_cells(self, members, grid.points(), measure, weights)

    layers_: list[Array]


class _Dropout(_Networks):
    """One network, trained under random masks. A member is one mask, the same for all points.

    Parameters
    ----------
    rate : float
        The share that a mask drops. Inputs and biases are always kept.
    """

    def __init__(
        self,
        n_members: int = 30,
        *,
        rate: float = 0.1,
        hidden: Sequence[int] = (32, 32),
        steps: int | None = None,
        penalty: float | None = None,
        max_rows: int | None = 50_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.rate = rate
        self.hidden = hidden
        self.steps = steps
        self.penalty = penalty
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def _mask_shape(self, layer: Array) -> tuple[int, ...]:
        """Dropping a unit drops all the weights that read it."""
        return 1, layer.shape[2]

    def _masks(self, layers: Sequence[Array], count: int, rng: np.random.Generator) -> list[Array]:
        masks: list[Array] = [np.ones((1, 1, 1), np.float32)]
        for layer in layers[1:]:
            kept = rng.random((count, *self._mask_shape(layer)), np.float32) >= self.rate
            masks.append(kept / np.float32(1 - self.rate))
            masks[-1][..., -1] = 1
        return masks

    def _train(self, Z: Array, y: Array, loss: mlp.Loss, rng: np.random.Generator) -> list[Array]:
        check_number("rate", self.rate, least=0, below=1)

        def masks(layers: Sequence[Array]) -> list[Array]:
            return self._masks(layers, _MASKS_A_STEP, rng)

        plan = self._plan(*Z.shape)
        plan |= {"networks": 1, "masks": masks, "rng": rng}
        layers, ends = mlp.train(Z, y, loss, **plan)
        if plan["held_out"]:  # no other network has learnt those rows, so start again with them
            plan |= {"held_out": 0, "steps": int(ends[0])}
            layers, _ = mlp.train(Z, y, loss, **plan)
        fixed = self._masks(layers, self.n_members, rng)
        return [layer * mask for layer, mask in zip(layers, fixed, strict=True)]


class _DropConnect(_Dropout):
    """As dropout, but a mask drops single weights."""

    def _mask_shape(self, layer: Array) -> tuple[int, ...]:
        return layer.shape[1:]


class DeepEnsembleClassifier(Classifier, _Networks):
    """Networks that differ in their first weights and in the order of their rows."""

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        ranks = class_ranks(y, self._outputs)
        *hidden, last = self._train(Z, ranks[y], mlp.cross_entropy, rng)
        self.layers_ = [*hidden, last.take(ranks, axis=1)]

    def _answers(self, outputs: Array) -> Array:
        return probabilities(outputs)


class DeepEnsembleRegressor(Regressor, _Networks):
    """Networks that each give a mean and a variance (Kendall and Gal 2017)."""

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        self.layers_ = self._train(Z, y.astype(np.float32), mlp.gaussian, rng)

    def _answers(self, outputs: Array) -> Array:
        return np.stack(mlp.mean_and_variance(outputs), axis=2)


class DropoutClassifier(_Dropout, DeepEnsembleClassifier):
    """One network whose members each lack some hidden units."""


class DropoutRegressor(_Dropout, DeepEnsembleRegressor):
    """One network of a mean and a variance whose members each lack some hidden units."""


class DropConnectClassifier(_DropConnect, DeepEnsembleClassifier):
    """One network whose members each lack some weights."""


class DropConnectRegressor(_DropConnect, DeepEnsembleRegressor):
    """One network of a mean and a variance whose members each lack some weights."""
