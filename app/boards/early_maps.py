"""The maps that stand in while the rows are being assessed, or the stack is being fitted."""

from typing import Any

from ..captions.maps import caption
from ..state import row_values
from ..state.analysis import Analysis
from .board import Board, board
from .row_maps import marked_early, row_panels
from .uncertainty_maps import model_panels

_BEFORE_THE_STACK = (
    "Early maps, from a Gaussian process alone. The stack takes over once it is fitted."
)


def early_board(analysis: Analysis, **options: Any) -> Board:
    """It has no means and no finding, which a reader would take for the final ones."""
    if analysis.maps.shows_rows:
        found = row_values.so_far(analysis)
        found = found if found.early else found._replace(early="just ahead of the final maps")
        shown, text = row_panels(analysis, found), "Each tile is the mean of the rows in it."
        headline = f"Early maps, {found.early}. Those of all held-out rows follow."
    else:
        analysis, headline = row_values.stand_in(analysis), _BEFORE_THE_STACK
        shown = [marked_early(p, "from a Gaussian process") for p in model_panels(analysis)]
        text = caption(analysis, with_means=False)
    usual: Board = {"caption": text, "probe": analysis.maps.probe}
    return board(analysis, shown, **usual | options) | {"headline": headline}
