"""What a map shows far from all rows."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from ..results import Array

_FAR = 0.15  # of the window, from the nearest row: clearly apart to the eye
_CELLS = 25  # along each axis: enough for a median
_LEAST_SHARE = 0.05  # of the map: a smaller remote part is a corner that nobody would mean


def remote_median(values: Array, lines: Sequence[Array], places: Array) -> float:
    """Return the median of a map's values over its cells that lie far from all places, or NaN.

    >>> line = np.linspace(0, 1, 11)
    >>> remote_median(10 * line, [line], np.array([[0.0], [0.4]]))
    7.5
    """
    strides = [max(len(line) // _CELLS, 1) for line in lines]
    few = [line[::stride] for line, stride in zip(lines, strides, strict=True)]
    cells = np.stack(np.meshgrid(*few), axis=-1)
    values = values[tuple(slice(None, None, stride) for stride in reversed(strides))]
    widths = [np.ptp(line) for line in lines]
    tree = KDTree(places[~np.isnan(places).any(axis=1)] / widths)
    far = tree.query(cells / widths)[0] > _FAR
    return float(np.median(values[far])) if far.mean() >= _LEAST_SHARE else np.nan
