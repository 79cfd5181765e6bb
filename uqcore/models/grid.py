"""A map's cells, kept as two edges so that models can exploit the product structure."""

from dataclasses import dataclass

import numpy as np

from ..results import Array


@dataclass(frozen=True)
class Grid:
    """Encoded features along the first row and the first column of a map.

    Each feature varies along at most one of them.
    """

    along_x: Array
    along_y: Array
    #: (height, width): each cell's degree of unfamiliarity, for a family that heeds it.
    unfamiliarity: Array | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.along_y), len(self.along_x)

    @property
    def follows_y(self) -> Array:
        """For each feature, whether it varies along y. The rest are read from ``along_x``."""
        return (self.along_y != self.along_y[0]).any(axis=0)

    def points(self) -> Array:
        """(cells, features), row after row, with any ``unfamiliarity`` as one more column."""
        cells = np.where(self.follows_y, self.along_y[:, None], self.along_x[None])
        if self.unfamiliarity is not None:
            cells = np.concatenate([cells, self.unfamiliarity[..., None]], 2, dtype=cells.dtype)
        return cells.reshape(-1, cells.shape[-1])
