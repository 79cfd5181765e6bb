"""Any scikit-learn classifier, fitted again and again on bootstrap samples (Breiman 1996)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from ..blocks import by_blocks
from ..errors import InputError
from ..results import Array
from .base import Classifier
from .logits import class_ranks


@dataclass(frozen=True)
class BaseEstimatorChoice:
    """An estimator that can be asked for by name."""

    title: str
    #: The numbers of rows and of classes -> an unfitted estimator that suits them.
    factory: Callable[[int, int], Any]


BASE_ESTIMATORS: dict[str, BaseEstimatorChoice] = {
    "neighbours": BaseEstimatorChoice(
        "Nearest neighbours",
        lambda rows, classes: KNeighborsClassifier(min(round(rows**0.5), 25)),
    ),
    "naive-bayes": BaseEstimatorChoice(
        "Naive Bayes",
        # Smoothed, or a class of one row and a one-hot column would have no variance.
        lambda rows, classes: GaussianNB(var_smoothing=0.02),
    ),
    "boosting": BaseEstimatorChoice(
        "Boosting",
        # Every round grows a tree for each class, so many classes get fewer rounds.
        lambda rows, classes: GradientBoostingClassifier(
            n_estimators=max(2, 40 // classes),
            learning_rate=0.3,
            min_samples_leaf=max(1, round(0.5 * rows**0.5)),
            max_features="sqrt",
        ),
    ),
}


class BootstrapClassifier(Classifier):
    """A member is a copy of ``estimator`` that learnt from rows drawn with replacement.

    Parameters
    ----------
    estimator : classifier or str
        Any scikit-learn classifier, or a name in ``BASE_ESTIMATORS``. It is given the encoded,
        standardised features. Without ``predict_proba``, each member casts a vote.
    """

    def __init__(
        self,
        n_members: int = 10,
        *,
        estimator: Any = "naive-bayes",
        max_rows: int | None = 5_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.estimator = estimator
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def _template(self, rows: int, classes: int) -> Any:
        if isinstance(self.estimator, str) and self.estimator in BASE_ESTIMATORS:
            return BASE_ESTIMATORS[self.estimator].factory(rows, classes)
        known = hasattr(self.estimator, "__sklearn_tags__") and not isinstance(self.estimator, type)
        if not (known and is_classifier(self.estimator)):
            raise InputError(
                f"estimator must be a scikit-learn classifier or one of "
                f"{', '.join(BASE_ESTIMATORS)}, not {self.estimator!r}."
            )
        return self.estimator

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        template = self._template(len(Z), len(np.unique(y)))
        seeded = [name for name in template.get_params() if name.split("__")[-1] == "random_state"]
        # The members break ties by label, so they are given labels that the rows decide.
        self.ranks_ = class_ranks(y, self._outputs)
        self.estimators_ = []
        for seed in rng.integers(2**31, size=self.n_members):
            rows = rng.integers(len(Z), size=len(Z))
            sample, labels = Z[rows].astype(float), self.ranks_[y[rows]]
            member = clone(template).set_params(**dict.fromkeys(seeded, int(seed)))
            if (labels == labels[0]).all() or (sample == sample[0]).all():
                member = DummyClassifier()  # nothing to tell apart, which many estimators refuse
            try:
                member_probabilities(member.fit(sample, labels), sample[:1], self._outputs)
            except ValueError as error:
                name = type(template).__name__
                raise InputError(f"{name} failed on a bootstrap sample: {error}") from error
            self.estimators_.append(member)

    def _members(self, Z: Array) -> Array:
        points = Z.astype(float)

        def work(block: slice) -> tuple[Array]:
            members = self.estimators_[block]
            return (np.array([member_probabilities(m, points, self._outputs) for m in members]),)

        probs = by_blocks(work, self.n_members, 1 if len(Z) > 1_000 else self.n_members)[0]
        return probs.take(self.ranks_, axis=2)


def member_probabilities(member: Any, X: Any, classes: int) -> Array:
    """(points, classes) from a classifier that may lack some class numbers, or only vote."""
    probs = np.zeros((X.shape[0], classes))
    if hasattr(member, "predict_proba"):
        probs[:, member.classes_.astype(int)] = member.predict_proba(X)
    else:
        probs[np.arange(len(probs)), member.predict(X).astype(int)] = 1
    if not np.isfinite(probs).all():
        raise InputError(f"{type(member).__name__} gave probabilities that are NaN.")
    return probs
