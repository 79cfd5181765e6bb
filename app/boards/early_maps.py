"""The maps that stand in for the stack's while it is being fitted."""

from typing import Any

from ..captions.maps import caption
from ..state.analysis import Analysis
from .board import Board
from .uncertainty_maps import main_board

_EARLY = "Early maps, from a Gaussian process alone. The stack takes over once it is fitted."


def early_board(analysis: Analysis, **options: Any) -> Board:
    """It has no means and no finding, which a reader would take for the stack's."""
    early = analysis.but(model="gp", variant=None)
    options.setdefault("caption", caption(early, with_means=False))
    board = main_board(early, **options)
    # A map that is saved as a picture keeps only its title and this line.
    marks = {"figure": "early", "about": "early, from a Gaussian process"}
    marked = [panel | marks for panel in board["panels"]]
    return board | {"panels": marked, "headline": _EARLY, "early": True}
