"""Results in, Plotly figures out. Users' text is escaped, so that it stays text."""

from .curves import labelling, rejection
from .decisions import class_coverage, costs, outcomes
from .diagnosis import feature_effects, loss_by_rows, uncertainty_by_rows
from .digit_images import digits
from .held_out import by_group, calibration, row_scatter
from .member_spread import members
from .mistakes import by_period, confusion, predictions
from .reasons import cell_effects, column_shift, errors_by_group

__all__ = [
    "by_group",
    "by_period",
    "calibration",
    "cell_effects",
    "class_coverage",
    "column_shift",
    "confusion",
    "costs",
    "digits",
    "errors_by_group",
    "feature_effects",
    "labelling",
    "loss_by_rows",
    "members",
    "outcomes",
    "predictions",
    "rejection",
    "row_scatter",
    "uncertainty_by_rows",
]
