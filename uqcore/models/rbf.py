"""The RBF kernel, at points and on a grid."""

import numpy as np

from ..results import Array
from .grid import Grid

# Underflow in ``exp`` is slow.
_MIN_EXPONENT, _MIN_SINGLE_EXPONENT = -200, -80


def log_rbf(points: Array, centres: Array) -> Array:
    """-|x - c|² / 2 as (points, centres), for coordinates in length scales."""
    dtype = np.result_type(points, centres)
    left, right = (
        np.ones((len(points), points.shape[1] + 2), dtype),
        np.ones((len(centres), points.shape[1] + 2), dtype),
    )
    left[:, 2:], left[:, 0] = points, -0.5 * np.einsum("ij,ij->i", points, points)
    right[:, 2:], right[:, 1] = centres, -0.5 * np.einsum("ij,ij->i", centres, centres)
    return left @ right.T


def rbf(points: Array, centres: Array) -> Array:
    return floored_exp(log_rbf(points, centres))


def floored_exp(exponent: Array) -> Array:
    """Exponentiate in place, stopping short of underflow."""
    floor = _MIN_SINGLE_EXPONENT if exponent.dtype == np.float32 else _MIN_EXPONENT
    return np.exp(np.clip(exponent, floor, np.inf, out=exponent), out=exponent)


def rbf_factors(grid: Grid, centres: Array, lengths: Array | float) -> tuple[Array, Array]:
    """On a grid the kernel is a product: k[row, column] = down[row] * across[column]."""
    on_y = grid.follows_y
    across = rbf((grid.along_x / lengths)[:, ~on_y], centres[:, ~on_y])
    down = rbf((grid.along_y / lengths)[:, on_y], centres[:, on_y])
    return across, down
