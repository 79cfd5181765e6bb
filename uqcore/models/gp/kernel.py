"""The RBF kernel, a small basis that spans it, and how well rows cover a place."""

import numpy as np
from scipy.linalg import lapack

from ...results import Array
from ..grid import Grid

_ANCHORS = 2_048
_ANCHOR_BLOCK = 256
_EMPTY = 0.4  # rows nearby below which a place begins to count as empty
_COVERED = 16.0  # in units of _EMPTY: beyond this, more rows make no difference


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
    return np.exp(np.maximum(exponent, -200, out=exponent), out=exponent)  # underflow is slow


def rbf_factors(grid: Grid, centres: Array, lengths: Array | float) -> tuple[Array, Array]:
    """On a grid the kernel is a product: k[row, column] = down[row] * across[column]."""
    on_y = grid.follows_y
    across = rbf((grid.along_x / lengths)[:, ~on_y], centres[:, ~on_y])
    down = rbf((grid.along_y / lengths)[:, on_y], centres[:, on_y])
    return across, down


def inducing_rows(points: Array, most: int, tolerance: float) -> tuple[Array, Array]:
    """The rows that span the kernel, by pivoted Cholesky, and the matrix that whitens them.

    With it, Φ(x) = k(x, rows) @ whitener gives k(x, x') ≈ Φ(x) · Φ(x').
    """
    kernel = rbf(points, points)
    np.fill_diagonal(kernel, 1 + np.linspace(1e-10, 0, len(points)))  # or rounding breaks the ties
    factor, pivots, rank, _ = lapack.dpstrf(kernel.T, tol=tolerance, overwrite_a=True)
    rank = min(rank, most)
    return pivots[:rank] - 1, np.triu(lapack.dtrtri(factor[:rank, :rank])[0])


class Coverage:
    """How empty of training rows a place is: 0 with a few rows nearby, rising to 1 far from all.

    A long length scale lets a Gaussian process bridge any gap with confidence, though no row says
    that the function stays smooth there. Emptiness is the share of the prior that it gets back.
    """

    def __init__(self, Z: Array) -> None:
        rows = Z[:_ANCHORS].astype(float)
        closeness = log_rbf(rows[:_ANCHOR_BLOCK], rows)
        np.fill_diagonal(closeness, -np.inf)
        nearest = np.sqrt(np.abs(2 * closeness.max(axis=1))) if len(rows) > 1 else np.zeros(1)
        # Wide enough that 19 rows in 20 would be covered by their nearest neighbour alone.
        usual = min(np.quantile(nearest, 0.95), 0.5 * Z.shape[1])
        smooth = 0.6 * len(rows) ** (-1 / 4 if Z.shape[1] == 1 else -1 / 6)
        self.width = np.float64(max(usual / 1.2, smooth))
        self.anchors = rows / self.width
        self.weight = len(Z) / len(rows) / _EMPTY

    def at(self, Z: Array) -> Array:
        nearby = np.zeros(len(Z))
        points, open_ = Z / self.width, np.arange(len(Z))
        for start in range(0, len(self.anchors), _ANCHOR_BLOCK):
            anchors = self.anchors[start : start + _ANCHOR_BLOCK]
            nearby[open_] += rbf(points[open_], anchors).sum(axis=1)
            open_ = open_[nearby[open_] * self.weight < _COVERED]
        return self._emptiness(nearby)

    def on(self, grid: Grid) -> Array:
        across, down = rbf_factors(grid, self.anchors, self.width)
        return self._emptiness(down @ across.T)

    def _emptiness(self, nearby: Array) -> Array:
        rows = np.minimum(nearby * self.weight, _COVERED)
        return np.exp(-rows) / (1 + 6 * rows**0.25) ** 2  # the divisor makes the rise gradual
