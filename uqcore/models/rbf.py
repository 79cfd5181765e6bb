"""The RBF kernel, at points and on a grid."""

import numpy as np

from ..results import Array
from .grid import Grid

_MIN_EXPONENT = -200  # underflow in ``exp`` is slow


def log_rbf(points: Array, centres: Array) -> Array:
    """-|x - c|² / 2 as (points, centres), for coordinates in length scales."""
    left, right = (
        np.ones((len(points), points.shape[1] + 2)),
        np.ones((len(centres), points.shape[1] + 2)),
    )
    left[:, 2:], left[:, 0] = points, -0.5 * np.einsum("ij,ij->i", points, points)
    right[:, 2:], right[:, 1] = centres, -0.5 * np.einsum("ij,ij->i", centres, centres)
    return left @ right.T


def rbf(points: Array, centres: Array) -> Array:
    exponent = log_rbf(points, centres)
    return np.exp(np.maximum(exponent, _MIN_EXPONENT, out=exponent), out=exponent)


def rbf_factors(grid: Grid, centres: Array, lengths: Array | float) -> tuple[Array, Array]:
    """On a grid the kernel is a product: k[row, column] = down[row] * across[column]."""
    on_y = grid.follows_y
    across = rbf((grid.along_x / lengths)[:, ~on_y], centres[:, ~on_y])
    down = rbf((grid.along_y / lengths)[:, on_y], centres[:, on_y])
    return across, down
