"""Maps of uncertainty: planes through a table's columns, grids of cells, and tiles of rows."""

from .axes import Axis, round_outward
from .grids import boundaries, cell_centres, on_plane, plane_map, uncertainty_map
from .planes import Plane, hot_spot, middle
from .tiles import Bins, Tiles

__all__ = [
    "Axis",
    "Bins",
    "Plane",
    "Tiles",
    "boundaries",
    "cell_centres",
    "hot_spot",
    "middle",
    "on_plane",
    "plane_map",
    "round_outward",
    "uncertainty_map",
]
