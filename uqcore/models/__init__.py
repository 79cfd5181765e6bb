"""Model families. Each is a scikit-learn estimator with the contract of ``base``."""

from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from .bagging import BASE_ESTIMATORS as BASE_ESTIMATORS
from .bagging import BootstrapClassifier
from .base import Classifier, Ensemble, Regressor
from .fitted import decompose_ensemble as decompose_ensemble
from .forest import LaplaceForestClassifier, LaplaceForestRegressor
from .gp import GPClassifier, GPRegressor
from .linear import LinearClassifier
from .networks import (
    DeepEnsembleClassifier,
    DeepEnsembleRegressor,
    DropConnectClassifier,
    DropConnectRegressor,
    DropoutClassifier,
    DropoutRegressor,
)
from .parzen import ParzenClassifier


@dataclass(frozen=True)
class Family:
    """A line of the registry."""

    title: str
    #: What one member is.
    about: str
    #: Where its uncertainty should not be believed.
    misleads: str
    classifier: type[Classifier]
    regressor: type[Regressor] | None = None

    def estimator(self, task: str) -> type[Classifier] | type[Regressor] | None:
        return {"classification": self.classifier, "regression": self.regressor}[task]


MODELS: dict[str, Family] = {
    "gp": Family(
        "Gaussian process",
        "Each member is a smooth function drawn from the posterior.",
        "It assumes one smoothness everywhere, so it blurs sharp edges into noise.",
        GPClassifier,
        GPRegressor,
    ),
    "forest": Family(
        "Forest",
        "Each member is a tree grown on a resample of the rows.",
        "Its leaves reach to infinity, so it stays as sure far from the data as at their edge.",
        LaplaceForestClassifier,
        LaplaceForestRegressor,
    ),
    "deep-ensemble": Family(
        "Deep ensemble",
        "Each member is a small neural network trained from its own random start.",
        "Its networks extrapolate alike, so they are often sure together far from the data.",
        DeepEnsembleClassifier,
        DeepEnsembleRegressor,
    ),
    "dropout": Family(
        "Dropout",
        "Each member is the same network with some of its units switched off.",
        "The dropout rate sets its epistemic part, which shrinks only slowly with more rows.",
        DropoutClassifier,
        DropoutRegressor,
    ),
    "dropconnect": Family(
        "DropConnect",
        "Each member is the same network with some of its weights switched off.",
        "Its members agree even after few rows, and are sure together far from the data.",
        DropConnectClassifier,
        DropConnectRegressor,
    ),
    "linear": Family(
        "Logistic regression",
        "Each member is a straight boundary drawn from the posterior.",
        "Where the true boundary is curved, all members are wrong alike and call it noise.",
        LinearClassifier,
    ),
    "parzen": Family(
        "Parzen window",
        "Each member is a guess at the class shares, given the rows counted nearby.",
        "Its window blurs fine patterns into noise, and with many features it is nearly empty.",
        ParzenClassifier,
    ),
    "bagging": Family(
        "Bagging",
        "Each member is the same estimator fitted to a resample of the rows.",
        "It sees only what resampling changes: not the estimator's bias, nor empty regions.",
        BootstrapClassifier,
    ),
}
DEFAULT_MODEL = "gp"


def models_for(task: str) -> list[str]:
    """The names of the families that can do a task."""
    return [name for name, family in MODELS.items() if family.estimator(task)]


def make_model(name: str = DEFAULT_MODEL, task: str = "classification", **settings: Any) -> Any:
    """An unfitted model. ``settings`` are its estimator's parameters, such as ``n_members``.

    >>> make_model("forest", n_members=50, random_state=1)
    LaplaceForestClassifier(n_members=50, random_state=1)
    """
    if name not in MODELS:
        raise InputError(f"There is no model called {name!r}. Choose from {', '.join(MODELS)}.")
    if task not in ("classification", "regression"):
        raise InputError(f"The task is 'classification' or 'regression', not {task!r}.")
    estimator = MODELS[name].estimator(task)
    if estimator is None:
        raise InputError(f"{name!r} cannot do {task}. Choose from {', '.join(models_for(task))}.")
    model: Ensemble = estimator()
    if unknown := settings.keys() - model.get_params().keys():
        raise InputError(
            f"{name!r} has no setting {min(unknown)!r}. It has {', '.join(model.get_params())}."
        )
    return model.set_params(**settings)
