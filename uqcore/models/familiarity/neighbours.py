"""How far a point is from its nearest training rows, by a narrow kernel density estimate."""

import numpy as np
from scipy.optimize import brentq

from ...blocks import by_blocks
from ...results import Array
from ..grid import Grid
from ..rbf import log_rbf, rbf, rbf_factors

#: The density is estimated on a random sample of the rows, its anchors, which bounds the cost.
ANCHORS = 2_048
_PROBES = 512  # anchors that are left out in turn, to see what is usual
_ANCHOR_BLOCK, _POINT_BLOCK = 256, 512  # summed at one time
# In a plane, the bandwidth lets 19 rows in 20 be covered by their nearest neighbour alone. The
# distance is capped, so that a few scattered rows do not cover the space between them.
_NEIGHBOUR_QUANTILE, _NEIGHBOUR_BANDWIDTHS = 0.95, 1.2
_MAX_DISTANCE_PER_FEATURE = 0.5
# The least bandwidth is this × rows^exponent, so that dense data leave no holes between rows. The
# exponent is that of Scott's rule in a plane; on a line the window narrows faster.
_MIN_BANDWIDTH = 0.6
_LINE_EXPONENT, _PLANE_EXPONENT = -1 / 4, -1 / 6
_COVERED = 3.2
_SPARSE_SHARE = 0.15
_FALSE_ALARMS, _LONE_ROWS = 0.005, 3
_MAX_STRETCH = 10
_EMPTY = 8.0
_TAPER_FACTOR, _TAPER_POWER = 6, 0.25


class Neighbours:
    """A degree that is 0 among the training rows and rises gradually to 1 far from all of them."""

    def __init__(self, Z: Array, rows: int) -> None:
        anchors = Z[:ANCHORS].astype(float)
        features = Z.shape[1]
        closeness = log_rbf(anchors[:_PROBES], anchors)
        np.fill_diagonal(closeness, -np.inf)
        nearest = np.sqrt(np.abs(2 * closeness.max(axis=1))) if len(anchors) > 1 else np.zeros(1)
        usual = np.quantile(nearest, _NEIGHBOUR_QUANTILE)
        usual = min(usual, _MAX_DISTANCE_PER_FEATURE * features)
        least = _MIN_BANDWIDTH * len(anchors) ** (
            _LINE_EXPONENT if features == 1 else _PLANE_EXPONENT
        )
        narrowing = _NEIGHBOUR_BANDWIDTHS * min(max(features / 2, 1) ** 0.5, NARROW)
        self.width = np.float64(max(usual / narrowing, least))
        self.anchors = anchors / self.width
        self.covered, self.stretch = _COVERED * len(anchors) / rows, 1.0
        if features > 2 and len(anchors) > 1:
            closeness /= self.width**2
            left_out = np.exp(np.maximum(closeness, -200, out=closeness), out=closeness).sum(axis=1)
            self.covered = min(self.covered, np.quantile(left_out, _SPARSE_SHARE))
            budget = max(_FALSE_ALARMS, _LONE_ROWS / rows)

            def excess(stretch: float) -> float:
                return float(_degree(left_out / self.covered, stretch).mean() - budget)

            if excess(_MAX_STRETCH) > 0:
                self.stretch = _MAX_STRETCH
            elif excess(1) > 0:
                self.stretch = brentq(excess, 1, _MAX_STRETCH)

    def at(self, Z: Array) -> Array:
        def work(block: slice) -> tuple[Array]:
            points = Z[block] / self.width
            nearby, uncovered = np.zeros(len(points)), np.arange(len(points))
            for start in range(0, len(self.anchors), _ANCHOR_BLOCK):
                anchors = self.anchors[start : start + _ANCHOR_BLOCK]
                nearby[uncovered] += rbf(points[uncovered], anchors).sum(axis=1)
                uncovered = uncovered[nearby[uncovered] < self.covered]
            return (nearby,)

        return _degree(by_blocks(work, len(Z), _POINT_BLOCK)[0] / self.covered, self.stretch)

    def on(self, grid: Grid) -> Array:
        across, down = rbf_factors(grid, self.anchors, self.width)
        return _degree(down @ across.T / self.covered, self.stretch)


NARROW = 3


def _degree(density: Array, stretch: float) -> Array:
    def curve(rows: Array | float) -> Array:
        return np.exp(-rows / 2) / (1 + _TAPER_FACTOR * np.sqrt(np.sqrt(rows)))

    floor = curve(_EMPTY)
    share = np.minimum(density, 1)
    return np.where(share < 1, (curve(_EMPTY * share ** (1 / stretch)) - floor) / (1 - floor), 0)
