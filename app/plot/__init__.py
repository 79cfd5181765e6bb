"""Results in, Plotly figures out. Users' text is escaped, so that it stays text."""

from .curves import labelling, rejection
from .diagnosis import feature_effects, loss_by_rows, uncertainty_by_rows
from .digit_images import digits
from .held_out import by_group, calibration, row_scatter
from .member_spread import members

__all__ = [
    "by_group",
    "calibration",
    "digits",
    "feature_effects",
    "labelling",
    "loss_by_rows",
    "members",
    "rejection",
    "row_scatter",
    "uncertainty_by_rows",
]
