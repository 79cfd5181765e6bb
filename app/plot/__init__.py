"""Results in, Plotly figures out. Users' text is escaped, so that it stays text."""

from .curves import labelling, rejection
from .diagnosis import feature_effects, loss_by_rows, uncertainty_by_rows
from .digit_images import digits
from .held_out import by_group, calibration, row_scatter
from .member_spread import members
from .mistakes import by_period, confusion, predictions

__all__ = [
    "by_group",
    "by_period",
    "calibration",
    "confusion",
    "digits",
    "feature_effects",
    "labelling",
    "loss_by_rows",
    "members",
    "predictions",
    "rejection",
    "row_scatter",
    "uncertainty_by_rows",
]
