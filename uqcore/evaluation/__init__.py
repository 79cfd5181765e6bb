"""What held-out rows say about a model, and what to do about it.

A call that fits many models also has a ``.stream`` form, which yields early results.
"""

from .abstention import Abstention, abstain
from .active import STRATEGIES, Run, Simulation, simulate_labelling, strategies_for
from .diagnosis import Diagnosis, diagnose
from .dominance import predict_credal, undominated
from .effects import Effect, FeatureEffects, feature_effects
from .gaps import Gaps, Ideal, MeanGaps, Reference, best_in_family
from .heldout import HeldOut, out_of_fold, score_frame, uncertainty_by_group
from .labelling import Ranking, rank_for_labelling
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
from .trials import Change
from .truth import Scorecard, scorecard
from .verdict import Evidence

__all__ = [
    "STRATEGIES",
    "Abstention",
    "AccuracyRejection",
    "Calibration",
    "Change",
    "Conformal",
    "Diagnosis",
    "Effect",
    "ErrorRejection",
    "Evidence",
    "FeatureEffects",
    "Gaps",
    "HeldOut",
    "Ideal",
    "MeanGaps",
    "Quality",
    "Ranking",
    "Reference",
    "RejectionCurves",
    "Run",
    "Scorecard",
    "SetQuality",
    "Simulation",
    "Split",
    "Splits",
    "Spread",
    "Stream",
    "abstain",
    "accuracy_rejection",
    "best_in_family",
    "conformal_sets",
    "conformal_threshold",
    "credal_sets",
    "diagnose",
    "error_rejection",
    "feature_effects",
    "out_of_fold",
    "predict_credal",
    "quality",
    "rank_for_labelling",
    "rejection_curves",
    "repeated_splits",
    "score_frame",
    "scorecard",
    "simulate_labelling",
    "strategies_for",
    "uncertainty_by_group",
    "undominated",
]
