"""Aleatoric and epistemic uncertainty: arrays and tables in, arrays and tables out."""

from .data.worlds import WORLDS
from .errors import InputError
from .maps import uncertainty_map
from .measures import MEASURES, decompose, decompose_regression
from .measures.likelihood import relative_likelihood
from .models import MODELS, make_model
from .results import Assessment, Uncertainty

__all__ = [
    "MEASURES",
    "MODELS",
    "WORLDS",
    "Assessment",
    "InputError",
    "Uncertainty",
    "decompose",
    "decompose_regression",
    "make_model",
    "relative_likelihood",
    "uncertainty_map",
]
