"""Monte Carlo dropout (Gal and Ghahramani 2016) and DropConnect (Mobiny et al. 2017)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..input_checks import check_number
from ..results import Array
from . import losses, mlp
from .networks import NetworkClassifier, NetworkRegressor, Networks

# A batch is divided among this many masks. One for each row would multiply the cost of a step.
_MASKS_PER_STEP = 4


class _Dropout(Networks):
    """One network, trained under random masks. A member is one mask, the same for all points."""

    def __init__(
        self,
        n_members: int = 30,
        *,
        rate: float = 0.1,
        hidden: Sequence[int] = (32, 32),
        steps: int | None = None,
        penalty: float | None = None,
        early_stopping: bool | str = "auto",
        max_rows: int | None = 50_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.rate = rate
        self.hidden = hidden
        self.steps = steps
        self.penalty = penalty
        self.early_stopping = early_stopping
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

    def _train(
        self, Z: Array, y: Array, loss: losses.Loss, rng: np.random.Generator
    ) -> list[Array]:
        check_number("rate", self.rate, least=0, below=1)

        def masks(layers: Sequence[Array]) -> list[Array]:
            return self._masks(layers, _MASKS_PER_STEP, rng)

        options: dict[str, Any] = self._training_options(*Z.shape) | {"masks": masks, "rng": rng}
        held_out = self._validation_rows(*Z.shape)
        layers, ends = mlp.train(Z, y, loss, *mlp.rotated_splits(len(Z), 1, held_out), **options)
        if held_out:  # no other network has seen those rows, so refit on all
            options["steps"] = int(ends[0])
            layers, _ = mlp.train(Z, y, loss, *mlp.rotated_splits(len(Z), 1, 0), **options)
        fixed = self._masks(layers, self.n_members, rng)
        return [layer * mask for layer, mask in zip(layers, fixed, strict=True)]


class _DropConnect(_Dropout):
    """As dropout, but a mask drops single weights."""

    def _mask_shape(self, layer: Array) -> tuple[int, ...]:
        return layer.shape[1:]


class DropoutClassifier(_Dropout, NetworkClassifier):
    """One network whose members each lack a random set of hidden units.

    Parameters
    ----------
    n_members : int, default 30
        The number of fixed masks.
    rate : float, default 0.1
        The share of hidden units that a mask drops. Inputs and biases are always kept.
    hidden : sequence of int, default (32, 32)
        The number of units in each hidden layer.
    steps : int, optional
        The number of batches of 64 rows to train on. By default 20 √rows, from 400 to 2,000.
    penalty : float, optional
        The strength of the Gaussian prior on the weights. By default 0.025 for each encoded
        feature, up to 0.1.
    early_stopping : bool or "auto", default "auto"
        Whether to stop by the loss on a sixth of the rows, at most 500, that are held out.
        ``"auto"`` does so once rows × encoded features reaches 120. The network is then
        refitted on all rows for the number of steps found.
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


class DropoutRegressor(_Dropout, NetworkRegressor):
    """One network of a mean and a variance, whose members each lack some hidden units.

    Parameters
    ----------
    n_members : int, default 30
        The number of fixed masks.
    rate : float, default 0.1
        The share of hidden units that a mask drops. Inputs and biases are always kept.
    hidden : sequence of int, default (32, 32)
        The number of units in each hidden layer.
    steps : int, optional
        The number of batches of 64 rows to train on. By default 20 √rows, from 400 to 2,000.
    penalty : float, optional
        The strength of the Gaussian prior on the weights. By default 0.025 for each encoded
        feature, up to 0.1.
    early_stopping : bool or "auto", default "auto"
        Whether to stop by the loss on a sixth of the rows, at most 500, that are held out.
        ``"auto"`` does so once rows × encoded features reaches 120. The network is then
        refitted on all rows for the number of steps found.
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


class DropConnectClassifier(_DropConnect, NetworkClassifier):
    """One network whose members each lack a random set of weights.

    Parameters
    ----------
    n_members : int, default 30
        The number of fixed masks.
    rate : float, default 0.1
        The share of weights that a mask drops. Inputs and biases are always kept.
    hidden : sequence of int, default (32, 32)
        The number of units in each hidden layer.
    steps : int, optional
        The number of batches of 64 rows to train on. By default 20 √rows, from 400 to 2,000.
    penalty : float, optional
        The strength of the Gaussian prior on the weights. By default 0.025 for each encoded
        feature, up to 0.1.
    early_stopping : bool or "auto", default "auto"
        Whether to stop by the loss on a sixth of the rows, at most 500, that are held out.
        ``"auto"`` does so once rows × encoded features reaches 120. The network is then
        refitted on all rows for the number of steps found.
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


class DropConnectRegressor(_DropConnect, NetworkRegressor):
    """One network of a mean and a variance, whose members each lack some weights.

    Parameters
    ----------
    n_members : int, default 30
        The number of fixed masks.
    rate : float, default 0.1
        The share of weights that a mask drops. Inputs and biases are always kept.
    hidden : sequence of int, default (32, 32)
        The number of units in each hidden layer.
    steps : int, optional
        The number of batches of 64 rows to train on. By default 20 √rows, from 400 to 2,000.
    penalty : float, optional
        The strength of the Gaussian prior on the weights. By default 0.025 for each encoded
        feature, up to 0.1.
    early_stopping : bool or "auto", default "auto"
        Whether to stop by the loss on a sixth of the rows, at most 500, that are held out.
        ``"auto"`` does so once rows × encoded features reaches 120. The network is then
        refitted on all rows for the number of steps found.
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
