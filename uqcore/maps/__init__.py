"""Maps of uncertainty: planes through a table's columns, and grids of cells on them."""

from .axes import Axis, round_outward
from .grids import boundaries, cell_centres, on_plane, plane_map, uncertainty_map
from .planes import Plane, hot_spot, middle

__all__ = [
    "Axis",
    "Plane",
    "boundaries",
    "cell_centres",
    "hot_spot",
    "middle",
    "on_plane",
    "plane_map",
    "round_outward",
    "uncertainty_map",
]
