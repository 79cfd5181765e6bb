"""Many small ReLU networks, run and trained as one batch of matrix products.

A layer is (networks, outputs, inputs + 1), the last column being its bias, and the first axis is
1 where the networks share it. Activations are (networks, units, points).
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ..results import Array
from .losses import Loss

#: The layers -> a factor for each.
Masks = Callable[[Sequence[Array]], list[Array]]

BATCH_ROWS = 64
# Adam's peak rate: high, as a fit has only a few hundred steps. The rate rises linearly during the
# warm-up, and falls linearly to zero over the second half of the steps.
LEARNING_RATE = 0.02
_WARM_UP_STEPS = 40
# Adam's 1 - β₁ and 1 - β₂. The second moment averages over about 100 steps, to suit short fits.
_MOMENT_1_RATE, _MOMENT_2_RATE = 0.1, 0.01
_ADAM_EPSILON = 1e-6
_OUTPUT_SCALE = 0.1  # shrinks the initial output layer, so that predictions start near uniform
# Early stopping evaluates the validation loss this often, spaced quadratically so that early steps
# are sampled densely. It keeps the last step whose loss is within the tolerance of the best.
_VALIDATIONS = 20
_VALIDATION_TOLERANCE = 0.01  # nats
# The default number of steps is this × √rows, within bounds that keep a refit interactive.
_STEPS_PER_ROOT = 20
_MIN_STEPS, _MAX_STEPS = 400, 2_000
_BLOCK_UNITS = 150_000  # networks × units × points held in memory at one time
_MIN_BLOCK_POINTS = 16


def default_steps(rows: int) -> int:
    return min(max(_MIN_STEPS, round(_STEPS_PER_ROOT * rows**0.5)), _MAX_STEPS)


def with_ones(Z: Array) -> Array:
    """(points, features + 1), in float32."""
    return np.column_stack([Z, np.ones(len(Z), np.float32)])


def forward(layers: Sequence[Array], inputs: Array) -> list[Array]:
    """Each layer's input, with a last row of ones for its bias, and then the outputs."""
    activations = [inputs]
    for layer in layers[:-1]:
        below = activations[-1]
        shape = max(len(layer), len(below)), layer.shape[1] + 1, below.shape[2]
        hidden = np.empty(shape, layer.dtype)
        np.matmul(layer, below, out=hidden[:, :-1])
        hidden[:, -1] = 1
        activations.append(np.maximum(hidden, np.zeros(shape[1:], layer.dtype), out=hidden))
    return [*activations, layers[-1] @ activations[-1]]


def predict(layers: Sequence[Array], Z: Array, dtype: type = np.float64) -> Array:
    """Return the outputs, as (networks, outputs, points)."""
    cast: list[Array] = [layer.astype(dtype, copy=False) for layer in layers]
    inputs: Array = np.ascontiguousarray(with_ones(Z).T[None], dtype)
    units = len(layers[-1]) * max(layer.shape[1] for layer in layers)
    step = max(_MIN_BLOCK_POINTS, _BLOCK_UNITS // units)
    blocks = (inputs[..., start : start + step] for start in range(0, len(Z), step))
    return np.concatenate([forward(cast, block)[-1] for block in blocks], axis=2)


def rotated_splits(rows: int, networks: int, held_out: int) -> tuple[Array, Array]:
    """Return each network's validation rows, ``held_out`` of its own, and its training rows."""
    rotated = (np.arange(rows) + held_out * np.arange(networks)[:, None]) % rows
    return rotated[:, :held_out], rotated[:, held_out:]


def gradients(layers: Sequence[Array], inputs: Array, y: Array, loss: Loss) -> list[Array]:
    """The gradient of each network's mean loss in each layer, by backpropagation."""
    *activations, outputs = forward(layers, inputs)
    error = loss(outputs, y)[1] / y.shape[1]
    by_layer = []
    for layer, below in zip(layers[::-1], activations[::-1], strict=True):
        by_layer.append(error @ below.mT)
        if below is not inputs:
            error = layer[..., :-1].mT @ error
            error *= below[:, :-1] > 0
    return by_layer[::-1]


def train(
    Z: Array,
    y: Array,
    loss: Loss,
    validation: Array,
    training: Array,
    *,
    widths: Sequence[int],
    steps: int,
    penalty: float,
    masks: Masks | None,
    rng: np.random.Generator,
) -> tuple[list[Array], Array]:
    """Minimise the loss plus a Gaussian prior with Adam, in float32.

    ``validation``, for early stopping, and ``training`` hold a list of rows for each network.
    ``masks`` draws the factors of one step, for groups of rows that share a single network.
    Returns the layers, and for each network the step that they are from.
    """
    networks, validation_rows = validation.shape
    shapes = [(out, inputs + 1) for inputs, out in pairwise([Z.shape[1], *widths])]
    # He initialisation; the prior has the same standard deviations.
    spread = np.concatenate([np.full(a * b, (2 / b) ** 0.5, np.float32) for a, b in shapes])
    weights = spread * rng.standard_normal((networks, len(spread)), np.float32)
    gradient, moment_1, moment_2 = (np.zeros_like(weights) for _ in range(3))
    layers, by_layer = _as_layers(weights, shapes), _as_layers(gradient, shapes)
    layers[-1] *= _OUTPUT_SCALE

    # An anchored prior: decayed towards zero, an ensemble would collapse into one function.
    anchor = 0 if masks else weights.copy()

    inputs = with_ones(Z)
    decay = penalty / (training.shape[1] * spread**2)
    best, lowest, ends = weights.copy(), np.full(networks, np.inf), np.full(networks, steps)
    checks = set(np.ceil(steps * np.linspace(0, 1, _VALIDATIONS + 1) ** 2))
    queue = training[:, :0]
    for step in range(1, steps + 1):
        while queue.shape[1] < BATCH_ROWS:
            queue = np.hstack([queue, rng.permuted(training, axis=1)])
        rows, queue = queue[:, :BATCH_ROWS], queue[:, BATCH_ROWS:]
        parts = batch_gradients(layers, inputs, y, rows, loss, masks)
        for total, part in zip(by_layer, parts, strict=True):
            total[:] = part
        gradient += decay * (weights - anchor)
        gradient += 1e-12  # a dead unit would decay into subnormal numbers, which are very slow
        moment_1 += _MOMENT_1_RATE * (gradient - moment_1)
        moment_2 += _MOMENT_2_RATE * (gradient * gradient - moment_2)
        rate = LEARNING_RATE * min(step / _WARM_UP_STEPS, 1, 2 * (1 - (step - 1) / steps))
        rate *= (1 - (1 - _MOMENT_2_RATE) ** step) ** 0.5 / (1 - (1 - _MOMENT_1_RATE) ** step)
        weights -= rate * moment_1 / (np.sqrt(moment_2) + _ADAM_EPSILON)
        if validation_rows and step in checks:
            outputs = forward(layers, inputs[validation].mT)[-1]
            score = loss(outputs, y[validation])[0].mean(axis=1)
            lowest = np.minimum(lowest, score)
            good = score <= lowest + _VALIDATION_TOLERANCE
            best[good], ends[good] = weights[good], step
    final = best if validation_rows else weights
    return [layer.copy() for layer in _as_layers(final, shapes)], ends


def batch_gradients(
    layers: list[Array], inputs: Array, y: Array, rows: Array, loss: Loss, masks: Masks | None
) -> list[Array]:
    """``gradients`` on each network's own rows, or for one network whose masks share the rows."""
    if masks is None:
        return gradients(layers, inputs[rows].mT, y[rows], loss)
    factors = masks(layers)
    rows = rows.reshape(len(factors[-1]), -1)
    masked = [layer * factor for layer, factor in zip(layers, factors, strict=True)]
    by_layer = gradients(masked, inputs[rows].mT, y[rows], loss)
    return [(s * f).mean(axis=0, keepdims=True) for s, f in zip(by_layer, factors, strict=True)]


def _as_layers(weights: Array, shapes: list[tuple[int, int]]) -> list[Array]:
    """Views of (networks, all weights), so that the optimiser handles a single array."""
    pieces = np.split(weights, np.cumsum([a * b for a, b in shapes])[:-1], axis=1)
    return [piece.reshape(-1, *shape) for piece, shape in zip(pieces, shapes, strict=True)]
