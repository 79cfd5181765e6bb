"""The RBF kernel, at points and on a grid."""

import numpy as np
from numpy.typing import DTypeLike

from ..results import Array
from .grid import Grid

# Underflow in ``exp`` is slow.
_MIN_EXPONENT, _MIN_SINGLE_EXPONENT = -200, -80


def log_rbf(points: Array, centres: Array) -> Array:
    """-|x - c|² / 2 as (points, centres), for coordinates in length scales."""
    dtype = np.result_type(points, centres)
    return augmented(points, 0, dtype) @ augmented(centres, 1, dtype).T


def augmented(points: Array, side: int, dtype: DTypeLike) -> Array:
    """Prepend 1 and -|x|² / 2, so that a product of sides 0 and 1 is -|x - c|² / 2."""
    result = np.ones((len(points), points.shape[1] + 2), dtype)
    result[:, 2:], result[:, side] = points, -0.5 * np.einsum("ij,ij->i", points, points)
    return result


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
