"""The two classes that a family extends. It supplies ``_fit`` and ``_members``."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import column_or_1d

from ..data.robust import mean_and_std
from ..data.target_outliers import screen
from ..errors import OutlierWarning
from ..input_checks import check_magnitude, check_target
from ..measures import MEASURES
from ..measures.entropy import average
from ..measures.variance import regression_parts
from ..results import Array, Uncertainty
from .ensemble import Ensemble, Parts

_MIN_PROBABILITY = 1e-6  # so that one confident mistake does not give a member zero weight


def _column(y: Any) -> Array | None:
    return None if y is None else column_or_1d(y, warn=True)


class Classifier(ClassifierMixin, Ensemble):
    """An ensemble whose members give class probabilities.

    A family subclasses it, and implements ``_fit`` and ``_members``.
    """

    task = "classification"
    default_measure = "entropy"

    def _relative_likelihood(self, Z: Array) -> Uncertainty:
        """Compute the ``likelihood`` measure, in the families that have a likelihood to profile."""
        raise NotImplementedError

    @classmethod
    def measures(cls, classes: int = 2) -> list[str]:
        profiles = cls._relative_likelihood is not Classifier._relative_likelihood
        return [
            name
            for name, measure in MEASURES.items()
            if (measure.parts or profiles) and classes <= (measure.max_classes or classes)
        ]

    def predict_proba(self, X: Any) -> Array:
        """Predict class probabilities as the members' weighted mean.

        Parameters
        ----------
        X : array-like or DataFrame of shape (points, features)
            Rows in raw units. A DataFrame's columns are matched by name.

        Returns
        -------
        ndarray of shape (points, classes)
            Probabilities, in the order of ``classes_``.
        """
        return self.assess(X).mean

    def predict(self, X: Any) -> Array:
        """Predict the most probable class of each row.

        Parameters
        ----------
        X : array-like or DataFrame of shape (points, features)
            Rows in raw units. A DataFrame's columns are matched by name.

        Returns
        -------
        ndarray of shape (points,)
            Labels from ``classes_``.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    @property
    def _outputs(self) -> int:
        return len(self.classes_)

    def _training_rows(
        self, X: Any, y: Any, classes: Sequence[Any] | None, reference_y: Any
    ) -> tuple[Any, Array]:
        codes, self.classes_ = check_target(_column(y), self.task, classes, rows=len(X))
        return X, codes

    def _assess(self, Z: Array, measure: str, weights: Array) -> Parts:
        if MEASURES[measure].parts:
            return super()._assess(Z, measure, weights)
        u = self._relative_likelihood(Z)
        return self._assess(Z, "variance", weights)[0], u.total, u.aleatoric, u.epistemic

    def _reduce(self, members: Array, measure: str, weights: Array) -> Parts:
        parts = MEASURES[measure].parts
        assert parts is not None
        u = parts(members, weights)
        return average(members, weights), u.total, u.aleatoric, u.epistemic

    def _in_target_units(self, parts: Parts) -> Parts:
        return (np.clip(parts[0], 0, 1), *parts[1:])  # rounding can overshoot

    def _log_likelihoods(self, members: Array, y: Array) -> Array:
        of_truth = members[:, np.arange(len(y)), y]
        return np.log(np.maximum(of_truth, _MIN_PROBABILITY))


class Regressor(RegressorMixin, Ensemble):
    """An ensemble whose members give a mean and a variance. Uncertainties are variances.

    A family subclasses it, and implements ``_fit`` and ``_members``.
    """

    task = "regression"
    default_measure = "variance"

    def predict(self, X: Any) -> Array:
        """Predict the target as the weighted mean of the members' means.

        Parameters
        ----------
        X : array-like or DataFrame of shape (points, features)
            Rows in raw units. A DataFrame's columns are matched by name.

        Returns
        -------
        ndarray of shape (points,)
            Predictions in the target's unit.
        """
        return self.assess(X).mean

    def predict_members(self, X: Any) -> Array:
        """Predict with every member.

        Parameters
        ----------
        X : array-like or DataFrame of shape (points, features)
            Rows in raw units. A DataFrame's columns are matched by name.

        Returns
        -------
        ndarray of shape (members, points, 2)
            Each member's mean, in the target's unit, then its variance, in that unit squared.
        """
        members = super().predict_members(X)
        return members * [self.scale_, self.scale_**2] + [self.centre_, 0]

    @property
    def _outputs(self) -> int:
        return 2

    def _training_rows(
        self, X: Any, y: Any, classes: Sequence[Any] | None, reference_y: Any
    ) -> tuple[Any, Array]:
        values, _ = check_target(_column(y), self.task, rows=len(X), allow_constant=True)
        wrong, note = screen(X, values, y)
        #: The positions of the rows that were left out, because their target looks mistyped.
        self.outliers_ = np.flatnonzero(wrong)
        if note:
            warnings.warn(note, OutlierWarning, stacklevel=3)
            X, values = X.loc[~wrong] if isinstance(X, pd.DataFrame) else X[~wrong], values[~wrong]
        self.centre_, spread = mean_and_std(values)
        if reference_y is not None:
            known, _ = check_target(reference_y, self.task, allow_constant=True)
            check_magnitude(known, "reference_y")
            spread = max(spread, mean_and_std(known)[1])
        self.scale_ = spread or 1.0
        # Rounded like the features, so that the target's unit leaves no trace either.
        return X, ((values - self.centre_) / self.scale_).astype(np.float32).astype(float)

    def _reduce(self, members: Array, measure: str, weights: Array) -> Parts:
        u = regression_parts(members[..., 0], members[..., 1], weights)
        return average(members[..., 0], weights), u.total, u.aleatoric, u.epistemic

    def _in_target_units(self, parts: Parts) -> Parts:
        mean, *variances = parts
        return (self.centre_ + self.scale_ * mean, *(self.scale_**2 * v for v in variances))

    def _log_likelihoods(self, members: Array, y: Array) -> Array:
        mean, variance = members[..., 0], members[..., 1]
        return -0.5 * (np.log(variance) + (y - mean) ** 2 / variance)
