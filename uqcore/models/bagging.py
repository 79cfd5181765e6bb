"""Any scikit-learn classifier, fitted to bootstrap samples (Breiman 1996)."""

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

_MAX_NEIGHBOURS = 25  # k is √rows, the usual rule, capped because a query's cost grows with k
_VARIANCE_SMOOTHING = 0.02  # or a class of one row and a one-hot column would have no variance
# Trees in a boosted member. Each round grows one for each class, so more classes get fewer rounds.
_BOOSTED_TREES = 40
_BOOSTING_RATE = 0.3  # three times scikit-learn's default, to make up for the few rounds
_LEAF_ROWS_PER_ROOT = 0.5  # × √rows: smaller leaves would memorise noise
_PARALLEL_POINTS = 1_000  # with more points than this, the members predict in threads


@dataclass(frozen=True)
class BaseEstimatorChoice:
    """An estimator that can be asked for by name."""

    title: str
    #: The numbers of rows and of classes -> an unfitted estimator that suits them.
    factory: Callable[[int, int], Any]


BASE_ESTIMATORS: dict[str, BaseEstimatorChoice] = {
    "neighbours": BaseEstimatorChoice(
        "Nearest neighbours",
        lambda rows, classes: KNeighborsClassifier(min(round(rows**0.5), _MAX_NEIGHBOURS)),
    ),
    "naive-bayes": BaseEstimatorChoice(
        "Naive Bayes",
        lambda rows, classes: GaussianNB(var_smoothing=_VARIANCE_SMOOTHING),
    ),
    "boosting": BaseEstimatorChoice(
        "Boosting",
        lambda rows, classes: GradientBoostingClassifier(
            n_estimators=max(2, _BOOSTED_TREES // classes),
            learning_rate=_BOOSTING_RATE,
            min_samples_leaf=max(1, round(_LEAF_ROWS_PER_ROOT * rows**0.5)),
            max_features="sqrt",
        ),
    ),
}


class BootstrapClassifier(Classifier):
    """Bagging: each member is a copy of ``estimator`` fitted to a bootstrap sample.

    Parameters
    ----------
    n_members : int, default 10
        The number of bootstrap samples.
    estimator : classifier or {"naive-bayes", "neighbours", "boosting"}, default "naive-bayes"
        Any scikit-learn classifier, or a name in ``BASE_ESTIMATORS``. It is given the encoded,
        standardised features. Without ``predict_proba``, each member casts a vote.
    max_rows : int or None, default 5,000
        The most rows to fit on; None for all. Given more, ``fit`` draws a random sample and gives
        a ``SamplingWarning``.
    weighting : {"equal", "likelihood"}, default "equal"
        How the members are weighted; see ``member_weights``.
    random_state : int, RandomState or None, default 0
        Seeds the fit. The result does not depend on the order of the rows.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The sorted labels, in the order of the probabilities.
    n_rows_ : int
        The number of rows that the model was fitted on.
    estimators_ : list of length n_members
        The fitted copies.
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
        # The members break ties by label, so the classes are renumbered by their first rows.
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

        probs = by_blocks(work, self.n_members, 1 if len(Z) > _PARALLEL_POINTS else self.n_members)[
            0
        ]
        return probs.take(self.ranks_, axis=2)


def member_probabilities(member: Any, X: Any, classes: int) -> Array:
    """Return (points, classes) from a classifier that may lack some class codes, or only vote."""
    probs = np.zeros((X.shape[0], classes))
    if hasattr(member, "predict_proba"):
        probs[:, member.classes_.astype(int)] = member.predict_proba(X)
    else:
        probs[np.arange(len(probs)), member.predict(X).astype(int)] = 1
    if not np.isfinite(probs).all():
        raise InputError(f"{type(member).__name__} gave probabilities that are NaN.")
    return probs
