"""Aleatoric and epistemic uncertainty: arrays and tables in, arrays and tables out."""

from .data.reading import read_table
from .data.target_outliers import keep_outliers
from .data.worlds import WORLDS
from .errors import InputError, OutlierWarning, SamplingWarning
from .evaluation import accuracy_rejection
from .maps import uncertainty_map
from .measures import MEASURES, decompose, decompose_regression
from .measures.likelihood import relative_likelihood
from .models import MODELS, decompose_ensemble, make_model
from .results import Assessment, SplitAssessment, Uncertainty

__all__ = [
    "MEASURES",
    "MODELS",
    "WORLDS",
    "Assessment",
    "InputError",
    "OutlierWarning",
    "SamplingWarning",
    "SplitAssessment",
    "Uncertainty",
    "accuracy_rejection",
    "decompose",
    "decompose_ensemble",
    "decompose_regression",
    "keep_outliers",
    "make_model",
    "read_table",
    "relative_likelihood",
    "uncertainty_map",
]
