"""What held-out rows say about a model, and what to do about it.

A call that fits many models also has a ``.stream`` form, which yields early results.
"""

from .abstention import Abstention, abstain
from .dominance import predict_credal, undominated
from .heldout import HeldOut, out_of_fold, score_frame, uncertainty_by_group
from .quality import Calibration, Quality, quality
from .rejection import (
    AccuracyRejection,
    ErrorRejection,
    RejectionCurves,
    accuracy_rejection,
    error_rejection,
    rejection_curves,
)
from .repeats import Stream
from .scores import Spread
from .sets import Conformal, SetQuality, conformal_sets, conformal_threshold, credal_sets
from .splits import Split, Splits, repeated_splits

__all__ = [
    "Abstention",
    "AccuracyRejection",
    "Calibration",
    "Conformal",
    "ErrorRejection",
    "HeldOut",
    "Quality",
    "RejectionCurves",
    "SetQuality",
    "Split",
    "Splits",
    "Spread",
    "Stream",
    "abstain",
    "accuracy_rejection",
    "conformal_sets",
    "conformal_threshold",
    "credal_sets",
    "error_rejection",
    "out_of_fold",
    "predict_credal",
    "quality",
    "rejection_curves",
    "repeated_splits",
    "score_frame",
    "uncertainty_by_group",
    "undominated",
]
