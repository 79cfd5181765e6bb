"""Many small ReLU networks, run and trained as one batch of matrix products.

A layer is (networks, outputs, inputs + 1), the last column being its bias, and the first axis is
1 where the networks share it. Activations are (networks, units, points).
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit

from ..results import Array

#: Outputs and targets -> each row's negative log likelihood, and its gradient in the outputs.
Loss = Callable[[Array, Array], tuple[Array, Array]]
#: The layers -> a factor for each.
Masks = Callable[[Sequence[Array]], list[Array]]

BATCH_ROWS = 64
LEARNING_RATE = 0.02
_MIN_VARIANCE = 1e-4
_WARM_UP = 40
_CHECKS = 20
_SLACK = 0.01  # in held-out loss: a later step has to be this much worse to be given up


def cross_entropy(logits: Array, y: Array) -> tuple[Array, Array]:
    shifted = logits - logits.max(axis=1, keepdims=True)
    odds = np.exp(shifted)
    total = odds.sum(axis=1)
    truth = y[:, None] == np.arange(logits.shape[1])[:, None]
    return np.log(total) - (shifted * truth).sum(axis=1), odds / total[:, None] - truth


def mean_and_variance(outputs: Array) -> tuple[Array, Array]:
    raw = outputs[:, 1]
    return outputs[:, 0], np.maximum(raw, 0) + np.log1p(np.exp(-np.abs(raw))) + _MIN_VARIANCE


def gaussian(outputs: Array, y: Array) -> tuple[Array, Array]:
    mean, variance = mean_and_variance(outputs)
    pull = (mean - y) / variance
    widen = (1 / variance - pull**2) / 2 * expit(outputs[:, 1])
    return (np.log(variance) + pull * (mean - y)) / 2, np.stack([pull, widen], axis=1)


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


def gradients(layers: Sequence[Array], inputs: Array, y: Array, loss: Loss) -> list[Array]:
    """The gradient of each network's mean loss in each layer, by backpropagation."""
    *activations, outputs = forward(layers, inputs)
    error = loss(outputs, y)[1] / y.shape[1]
    slopes = []
    for layer, below in zip(layers[::-1], activations[::-1], strict=True):
        slopes.append(error @ below.mT)
        if below is not inputs:
            error = layer[..., :-1].mT @ error
            error *= below[:, :-1] > 0
    return slopes[::-1]


def train(
    Z: Array,
    y: Array,
    loss: Loss,
    *,
    networks: int,
    widths: Sequence[int],
    steps: int,
    penalty: float,
    held_out: int,
    masks: Masks | None,
    rng: np.random.Generator,
) -> tuple[list[Array], Array]:
    """Adam on the loss plus a Gaussian prior, in float32: the layers, and the steps they are from.

    Each network sets aside its own ``held_out`` rows and returns to the step that suited them best.
    ``masks`` draws the factors of one step, for groups of rows that share a single network.
    """
    shapes = [(out, inputs + 1) for inputs, out in pairwise([Z.shape[1], *widths])]
    spread = np.concatenate([np.full(a * b, (2 / b) ** 0.5, np.float32) for a, b in shapes])
    weights = spread * rng.standard_normal((networks, len(spread)), np.float32)
    slope, speed, energy = (np.zeros_like(weights) for _ in range(3))
    layers, slopes = _as_layers(weights, shapes), _as_layers(slope, shapes)
    layers[-1] *= 0.1  # start near ignorance

    # Drawn towards zero, an ensemble's networks would all end up as the same function.
    anchor = 0 if masks else weights.copy()

    inputs = with_ones(Z)
    turns = np.arange(len(Z)) + held_out * np.arange(networks)[:, None]
    checked, learnt = np.split(turns % len(Z), [held_out], axis=1)
    decay = penalty / (learnt.shape[1] * spread**2)
    best, lowest, ends = weights.copy(), np.full(networks, np.inf), np.full(networks, steps)
    checks = set(np.ceil(steps * np.linspace(0, 1, _CHECKS + 1) ** 2))
    queue = learnt[:, :0]
    for step in range(1, steps + 1):
        while queue.shape[1] < BATCH_ROWS:
            queue = np.hstack([queue, rng.permuted(learnt, axis=1)])
        rows, queue = queue[:, :BATCH_ROWS], queue[:, BATCH_ROWS:]
        for total, part in zip(
            slopes, batch_gradients(layers, inputs, y, rows, loss, masks), strict=True
        ):
            total[:] = part
        slope += decay * (weights - anchor)
        slope += 1e-12  # a dead unit would decay into subnormal numbers, which are very slow
        speed += 0.1 * (slope - speed)
        energy += 0.01 * (slope * slope - energy)
        rate = LEARNING_RATE * min(step / _WARM_UP, 1, 2 * (1 - (step - 1) / steps))
        rate *= (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        weights -= rate * speed / (np.sqrt(energy) + 1e-6)
        if held_out and step in checks:
            outputs = forward(layers, inputs[checked].mT)[-1]
            score = loss(outputs, y[checked])[0].mean(axis=1)
            lowest = np.minimum(lowest, score)
            good = score <= lowest + _SLACK
            best[good], ends[good] = weights[good], step
    return [layer.copy() for layer in _as_layers(best if held_out else weights, shapes)], ends


def batch_gradients(
    layers: list[Array], inputs: Array, y: Array, rows: Array, loss: Loss, masks: Masks | None
) -> list[Array]:
    """``gradients`` on each network's own rows, or for one network whose masks share the rows."""
    if masks is None:
        return gradients(layers, inputs[rows].mT, y[rows], loss)
    factors = masks(layers)
    rows = rows.reshape(len(factors[-1]), -1)
    masked = [layer * factor for layer, factor in zip(layers, factors, strict=True)]
    slopes = gradients(masked, inputs[rows].mT, y[rows], loss)
    return [(s * f).mean(axis=0, keepdims=True) for s, f in zip(slopes, factors, strict=True)]


def _as_layers(weights: Array, shapes: list[tuple[int, int]]) -> list[Array]:
    """Views of (networks, all weights), so that the optimiser handles a single array."""
    pieces = np.split(weights, np.cumsum([a * b for a, b in shapes])[:-1], axis=1)
    return [piece.reshape(-1, *shape) for piece, shape in zip(pieces, shapes, strict=True)]
