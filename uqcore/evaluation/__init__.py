"""Evaluate a model on held-out rows, and turn its uncertainty into decisions.

Every public name is here, in one namespace. The subpackages only arrange the source:

- ``validation``: ``out_of_fold``, ``repeated_splits``, ``quality``
- ``decisions``: ``rejection_curves``, ``abstain``, ``conformal_sets``, ``credal_sets``,
  ``decision_frame``, ``simulate_labelling``, ``rank_for_labelling``
- ``diagnosis``: ``diagnose``, ``feature_effects``, ``excess_noise``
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
from .diagnosis.excess_noise import ExcessNoise, excess_noise
from .diagnosis.fold_losses import Change
from .diagnosis.learning_curves import Diagnosis, diagnose
from .diagnosis.verdict import Evidence
from .dominance import predict_credal, undominated
from .metrics import Spread
from .streaming import Stream
from .synthetic.gaps import Gaps, Ideal, MeanGaps, Reference, best_in_family
from .synthetic.scorecards import Scorecard, scorecard
from .synthetic.true_losses import diagnose_world
from .validation.cross_validation import HeldOut, out_of_fold
from .validation.frames import describe_unfamiliar, score_frame, uncertainty_by_group
from .validation.quality import Calibration, Quality, quality
from .validation.repeated_holdout import Split, Splits, repeated_splits
from .validation.scheme import Scheme

__all__ = [
    "STRATEGIES",
    "Abstention",
    "AccuracyRejection",
    "Calibration",
    "Change",
    "Conformal",
    "CostRule",
    "Diagnosis",
    "Effect",
    "ErrorRejection",
    "Evidence",
    "ExcessNoise",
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
    "Scheme",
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
    "decision_frame",
    "describe_unfamiliar",
    "diagnose",
    "diagnose_world",
    "error_rejection",
    "excess_noise",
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
