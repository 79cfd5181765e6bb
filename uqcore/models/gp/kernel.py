"""The RBF kernel, its inducing rows, and how well the training rows cover a point."""

import numpy as np
from scipy.linalg import lapack

from ...results import Array
from ..grid import Grid

_MIN_EXPONENT = -200  # underflow in ``exp`` is slow

# Coverage is a kernel density estimate on a random sample of the rows, its anchors, whose counts
# are scaled up to all rows. The sample bounds the cost of a prediction.
_ANCHORS = 2_048
_ANCHOR_BLOCK = 256  # summed at one time; the first block also supplies the neighbour distances
# The bandwidth lets 19 rows in 20 be covered by their nearest neighbour alone: at 1.2 bandwidths
# a row counts 0.49, just over _EMPTY. The distance is capped, so that the bandwidth of a few
# scattered rows does not cover the space between them.
_NEIGHBOUR_QUANTILE, _NEIGHBOUR_BANDWIDTHS = 0.95, 1.2
_MAX_DISTANCE_PER_FEATURE = 0.5
# The least bandwidth is this × rows^exponent, so that dense data leave no holes between rows. The
# exponent is that of Scott's rule in a plane; on a line the window narrows faster.
_MIN_BANDWIDTH = 0.6
_LINE_EXPONENT, _PLANE_EXPONENT = -1 / 4, -1 / 6
_EMPTY = 0.4  # rows nearby below which a point begins to count as uncovered
_COVERED = 16.0  # in units of _EMPTY: beyond this, more rows make no difference
# Emptiness is divided by (1 + factor × count^power)², which makes its rise gradual.
_TAPER_FACTOR, _TAPER_POWER = 6, 0.25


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


def inducing_rows(points: Array, most: int, tolerance: float) -> tuple[Array, Array]:
    """Choose inducing rows by pivoted Cholesky; return them and their whitening matrix.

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
        usual = np.quantile(nearest, _NEIGHBOUR_QUANTILE)
        usual = min(usual, _MAX_DISTANCE_PER_FEATURE * Z.shape[1])
        exponent = _LINE_EXPONENT if Z.shape[1] == 1 else _PLANE_EXPONENT
        least = _MIN_BANDWIDTH * len(rows) ** exponent
        self.width = np.float64(max(usual / _NEIGHBOUR_BANDWIDTHS, least))
        self.anchors = rows / self.width
        self.weight = len(Z) / len(rows) / _EMPTY

    def at(self, Z: Array) -> Array:
        nearby = np.zeros(len(Z))
        points, uncovered = Z / self.width, np.arange(len(Z))
        for start in range(0, len(self.anchors), _ANCHOR_BLOCK):
            anchors = self.anchors[start : start + _ANCHOR_BLOCK]
            nearby[uncovered] += rbf(points[uncovered], anchors).sum(axis=1)
            uncovered = uncovered[nearby[uncovered] * self.weight < _COVERED]
        return self._emptiness(nearby)

    def on(self, grid: Grid) -> Array:
        across, down = rbf_factors(grid, self.anchors, self.width)
        return self._emptiness(down @ across.T)

    def _emptiness(self, nearby: Array) -> Array:
        rows = np.minimum(nearby * self.weight, _COVERED)
        return np.exp(-rows) / (1 + _TAPER_FACTOR * rows**_TAPER_POWER) ** 2
