"""How far a point is from its nearest training rows, by a narrow kernel density estimate."""

import numpy as np
from scipy.optimize import brentq

from ...blocks import by_blocks
from ...results import Array
from ..grid import Grid
from ..rbf import augmented, floored_exp, log_rbf, rbf_factors

#: The density is estimated on a random sample of the rows, its anchors, which bounds the cost.
ANCHORS = 2_048
_PROBES = 512  # anchors that are left out in turn, to see what is usual
_ANCHOR_BLOCK, _POINT_BLOCK = 256, 512  # summed at one time
# Covered points are screened out in single precision. The margin exceeds its rounding, so that a
# point's degree does not depend on its batch, within this many bandwidths of the origin.
_SCREENING_MARGIN, _SCREENING_REACH = 1.05, 100

# In a plane, the bandwidth lets 19 rows in 20 be covered by their nearest neighbour alone. The
# distance is capped, so that a few scattered rows do not cover the space between them.
_NEIGHBOUR_QUANTILE, _NEIGHBOUR_BANDWIDTHS = 0.95, 1.2
_MAX_DISTANCE_PER_FEATURE = 0.5
# With more features all distances grow alike, so the window narrows with the root of their number,
# or it would hold every row. Beyond this factor the nearest row decides alone anyway.
_MAX_NARROWING = 4
# The least bandwidth is this × rows^exponent, so that dense data leave no holes between rows. The
# exponent is that of Scott's rule in a plane; on a line the window narrows faster.
_MIN_BANDWIDTH = 0.6
_LINE_EXPONENT, _PLANE_EXPONENT = -1 / 4, -1 / 6

_COVERED = 3.2  # rows in the window from which the degree is 0
# A narrowed window rarely holds so many, so it is calibrated on the rows left out. At most this
# share of them get a degree above 0, and the degree's rise is stretched until their mean is within
# a budget. The budget is larger for few rows, of which several always stand alone.
_SPARSE_SHARE = 0.18
_FALSE_ALARMS, _LONE_ROWS, _MAX_STRETCH = 0.005, 3, 10
# The degree is exp(-rate × share) / (1 + taper × share^¼) for a share of the covered density. It
# gains about 0.06 for each factor of e, which makes the outline of the data soft.
_RATE, _TAPER = 4, 10


class Neighbours:
    """A degree that is 0 among the training rows and rises gradually to 1 far from all of them."""

    def __init__(self, Z: Array, rows: int, heeded: Array, folds: Array | None = None) -> None:
        #: Whether each encoded column counts in distances.
        self.heeded = heeded
        anchors, features = Z[:ANCHORS].astype(float) * heeded, max(int(heeded.sum()), 1)
        closeness = log_rbf(anchors[:_PROBES], anchors)
        own = np.arange(len(anchors)) if folds is None else folds[: len(anchors)]
        closeness[own[:_PROBES, None] == own] = -np.inf  # a row is left out with its fold
        nearest = np.sqrt(np.abs(2 * closeness.max(axis=1))) if len(anchors) > 1 else np.zeros(1)
        usual = min(np.quantile(nearest, _NEIGHBOUR_QUANTILE), _MAX_DISTANCE_PER_FEATURE * features)
        narrowing = np.clip(np.sqrt(features / 2), 1, _MAX_NARROWING)
        exponent = _LINE_EXPONENT if features == 1 else _PLANE_EXPONENT
        least = _MIN_BANDWIDTH * len(anchors) ** exponent
        self.width = np.float64(max(usual / _NEIGHBOUR_BANDWIDTHS / narrowing, least))
        self.anchors = anchors / self.width
        self.covered, self.stretch = _COVERED * len(anchors) / rows, 1.0
        if narrowing > 1 and len(anchors) > 1:
            closeness /= self.width**2
            self._calibrate(floored_exp(closeness).sum(axis=1), rows)

    def _calibrate(self, left_out: Array, rows: int) -> None:
        self.covered = min(self.covered, float(np.quantile(left_out, _SPARSE_SHARE)))
        budget = max(_FALSE_ALARMS, _LONE_ROWS / rows)

        def excess(stretch: float) -> float:
            return float(_degree(left_out / self.covered, stretch).mean() - budget)

        if excess(_MAX_STRETCH) > 0:
            self.stretch = _MAX_STRETCH
        elif excess(1) > 0:
            self.stretch = brentq(excess, 1, _MAX_STRETCH)

    def at(self, Z: Array, least: float = 0.0) -> Array:
        """Return the degree at each point. It may be 0 in place of one under ``least``."""
        share = brentq(lambda share: _degree(np.array(share), 1) - least, 0, 1) if least else 1
        enough = _SCREENING_MARGIN * self.covered * share**self.stretch
        anchors = augmented(self.anchors, 1, float)
        starts = range(0, len(anchors), _ANCHOR_BLOCK)
        double = [anchors[start : start + _ANCHOR_BLOCK].T.copy() for start in starts]
        single = [part.astype(np.float32) for part in double]

        def work(block: slice) -> tuple[Array]:
            points = augmented(Z[block] * self.heeded / self.width, 0, float)
            sparse = points[:, 0] < -(_SCREENING_REACH**2) / 2
            near = np.flatnonzero(~sparse)
            sparse[near[_short_of(enough, points[near].astype(np.float32), single)]] = True
            degree, rest = np.zeros(len(points)), points[sparse]
            if len(rest):
                density = np.sum([_density(rest, part) for part in double], axis=0)
                degree[sparse] = _degree(density / self.covered, self.stretch)
            return (degree,)

        return by_blocks(work, len(Z), _POINT_BLOCK)[0]

    def on(self, grid: Grid) -> Array:
        """Return the degree at a map's cells, of shape (height, width)."""
        grid = Grid(grid.along_x * self.heeded, grid.along_y * self.heeded)
        across, down = rbf_factors(grid, self.anchors, self.width)
        return _degree(down @ (across.T / self.covered), self.stretch)


def _density(points: Array, anchors: Array) -> Array:
    """Sum the kernel, given augmented points as rows and augmented anchors as columns."""
    return floored_exp(points @ anchors) @ np.ones_like(anchors[0])  # faster than a sum


def _short_of(enough: float, points: Array, blocks: list[Array]) -> Array:
    """Find the points whose density is under ``enough``, leaving each as soon as it has that."""
    places, density = np.arange(len(points)), np.zeros(len(points), np.float32)
    for anchors in blocks:
        density += _density(points, anchors)
        short = density < enough
        places, density, points = places[short], density[short], points[short]
        if not len(places):
            break
    return places


def _degree(share: Array, stretch: float) -> Array:
    share = np.minimum(share, 1) ** (1 / stretch)
    floor = np.exp(-_RATE) / (1 + _TAPER)
    curve = np.exp(-_RATE * share) / (1 + _TAPER * np.sqrt(np.sqrt(share)))
    return np.where(share < 1, (curve - floor) / (1 - floor), 0)
