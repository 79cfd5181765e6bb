"""Model families. Each is a scikit-learn estimator with the contract of ``base``."""

from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from .bagging import BASE_ESTIMATORS, BootstrapClassifier
from .base import Classifier, Regressor
from .boosting import BoostingClassifier, BoostingRegressor
from .dropout import (
    DropConnectClassifier,
    DropConnectRegressor,
    DropoutClassifier,
    DropoutRegressor,
)
from .ensemble import Ensemble
from .fitted import decompose_ensemble
from .forest import LaplaceForestClassifier, LaplaceForestRegressor
from .gp import GPClassifier, GPRegressor
from .linear import LinearClassifier
from .networks import DeepEnsembleClassifier, DeepEnsembleRegressor
from .parzen import ParzenClassifier
from .stack import StackClassifier, StackRegressor

__all__ = [
    "BASE_ESTIMATORS",
    "DEFAULT_MODEL",
    "MODELS",
    "BoostingClassifier",
    "BoostingRegressor",
    "BootstrapClassifier",
    "Classifier",
    "DeepEnsembleClassifier",
    "DeepEnsembleRegressor",
    "DropConnectClassifier",
    "DropConnectRegressor",
    "DropoutClassifier",
    "DropoutRegressor",
    "Ensemble",
    "Family",
    "GPClassifier",
    "GPRegressor",
    "LaplaceForestClassifier",
    "LaplaceForestRegressor",
    "LinearClassifier",
    "ParzenClassifier",
    "Regressor",
    "StackClassifier",
    "StackRegressor",
    "decompose_ensemble",
    "make_model",
    "models_for",
]


@dataclass(frozen=True)
class Family:
    """An entry of ``MODELS``: a model family and its estimators.

    Attributes
    ----------
    title : str
        The name shown to users.
    about : str
        What one member is.
    misleads : str
        Where its uncertainty should not be believed.
    classifier : type
        The estimator for classification.
    regressor : type or None
        The estimator for regression, if the family has one.
    """

    title: str
    about: str
    misleads: str
    classifier: type[Classifier]
    regressor: type[Regressor] | None = None

    def estimator(self, task: str) -> type[Classifier] | type[Regressor] | None:
        """Return the family's estimator class for a task.

        Parameters
        ----------
        task : {"classification", "regression"}
            The kind of target.

        Returns
        -------
        type or None
            None if the family cannot do the task.
        """
        return {"classification": self.classifier, "regression": self.regressor}[task]


MODELS: dict[str, Family] = {
    "stack": Family(
        "Stack",
        "Its members are Gaussian processes, boosted trees and networks, weighted by how well "
        "each family predicts held-out rows.",
        "A mistake that all three families share still counts as noise.",
        StackClassifier,
        StackRegressor,
    ),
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
    "boosting": Family(
        "Boosted trees",
        "Each member is a sum of small trees, fitted to four fifths of the rows.",
        "Its members share most rows and agree too well, and are as sure far from the data as at "
        "their edge.",
        BoostingClassifier,
        BoostingRegressor,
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
DEFAULT_MODEL = "stack"


def models_for(task: str) -> list[str]:
    """List the families that can do a task.

    Parameters
    ----------
    task : {"classification", "regression"}
        The kind of target.

    Returns
    -------
    list of str
        Names in ``MODELS``.
    """
    return [name for name, family in MODELS.items() if family.estimator(task)]


def make_model(name: str = DEFAULT_MODEL, task: str = "classification", **settings: Any) -> Any:
    """Create an unfitted model.

    Parameters
    ----------
    name : str, default "stack"
        A name in ``MODELS``.
    task : {"classification", "regression"}, default "classification"
        The kind of target.
    **settings
        Parameters of the family's estimator. All take ``n_members``, ``max_rows``, ``weighting``
        and ``random_state``; ``help(make_model(name))`` lists the rest.

    Returns
    -------
    Classifier or Regressor
        A scikit-learn estimator that also has ``uncertainty``, ``assess`` and ``predict_members``.

    Examples
    --------
    >>> make_model("forest", n_members=50, random_state=1)
    LaplaceForestClassifier(n_members=50, random_state=1)
    >>> make_model("gp", "regression", max_rows=500)
    GPRegressor(max_rows=500)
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
