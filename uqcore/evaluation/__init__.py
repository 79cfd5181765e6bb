"""Evaluate a model on held-out rows, and turn its uncertainty into decisions.

Every public name is here, in one namespace. The subpackages only arrange the source:

- ``validation``: ``out_of_fold``, ``repeated_splits``, ``quality``
- ``decisions``: ``rejection_curves``, ``abstain``, ``conformal_sets``, ``credal_sets``,
  ``decision_frame``, ``simulate_labelling``, ``rank_for_labelling``
- ``diagnosis``: ``diagnose``, ``feature_effects``, ``excess_noise``, ``find_segments``,
  ``explain_row``, ``suspect_labels``, ``check_batch``
- ``synthetic``: ``scorecard``, ``best_in_family``, ``diagnose_world``

A call that fits many models also has a ``.stream`` form, which yields partial results.
A call that samples rows says so in its result's ``notes``, and emits no ``SamplingWarning``.
"""

from .decisions.abstention import Abstention, abstain
from .decisions.active_learning import (
    STRATEGIES,
    Run,
    Simulation,
    simulate_labelling,
    strategies_for,
)
from .decisions.columns import decision_frame
from .decisions.conformal_quantiles import conformal_threshold
from .decisions.costs import CostRule
from .decisions.prediction_sets import (
    Conformal,
    SetQuality,
    conformal_sets,
    credal_sets,
)
from .decisions.ranking import Ranking, rank_for_labelling
from .decisions.rejection import (
    AccuracyRejection,
    ErrorRejection,
    RejectionCurves,
    accuracy_rejection,
    error_rejection,
    rejection_curves,
)
from .diagnosis.ablation import Effect, FeatureEffects, feature_effects
from .diagnosis.batches import check_batch
from .diagnosis.batches.results import Batch, Shift
from .diagnosis.excess_noise import ExcessNoise, excess_noise
from .diagnosis.fold_losses import Change
from .diagnosis.groups import errors_by_group
from .diagnosis.learning_curves import Diagnosis, diagnose
from .diagnosis.row_reasons import RowReasons, explain_row
from .diagnosis.segments import find_segments
from .diagnosis.segments.results import BlindSpot, Segment, Segments
from .diagnosis.segments.rules import Condition
from .diagnosis.suspect_labels import suspect_labels
from .diagnosis.verdict import Evidence
from .dominance import predict_credal, undominated
from .metrics import Spread
from .streaming import Stream
from .synthetic.gaps import Gaps, Ideal, MeanGaps, Reference, best_in_family
from .synthetic.scorecards import Scorecard, scorecard
from .synthetic.true_losses import diagnose_world
from .validation.cross_validation import Fold, HeldOut, out_of_fold
from .validation.frames import (
    describe_unfamiliar,
    score_frame,
    uncertainty_by_group,
)
from .validation.quality import Calibration, Quality, quality
from .validation.repeated_holdout import Split, Splits, repeated_splits
from .validation.scheme import Scheme

__all__ = [
    "STRATEGIES",
    "Abstention",
    "AccuracyRejection",
    "Batch",
    "BlindSpot",
    "Calibration",
    "Change",
    "Condition",
    "Conformal",
    "CostRule",
    "Diagnosis",
    "Effect",
    "ErrorRejection",
    "Evidence",
    "ExcessNoise",
    "FeatureEffects",
    "Fold",
    "Gaps",
    "HeldOut",
    "Ideal",
    "MeanGaps",
    "Quality",
    "Ranking",
    "Reference",
    "RejectionCurves",
    "RowReasons",
    "Run",
    "Scheme",
    "Scorecard",
    "Segment",
    "Segments",
    "SetQuality",
    "Shift",
    "Simulation",
    "Split",
    "Splits",
    "Spread",
    "Stream",
    "abstain",
    "accuracy_rejection",
    "best_in_family",
    "check_batch",
    "conformal_sets",
    "conformal_threshold",
    "credal_sets",
    "decision_frame",
    "describe_unfamiliar",
    "diagnose",
    "diagnose_world",
    "error_rejection",
    "errors_by_group",
    "excess_noise",
    "explain_row",
    "feature_effects",
    "find_segments",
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
    "suspect_labels",
    "uncertainty_by_group",
    "undominated",
]
