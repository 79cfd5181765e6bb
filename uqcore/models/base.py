"""The contract that every model shares. A family supplies ``_fit`` and ``_members``."""

import warnings
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, column_or_1d
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from ..blocks import by_blocks, single_threaded_blas
from ..data.encoding import Encoder
from ..errors import InputError, SamplingWarning
from ..measures import MEASURES, find_measure
from ..measures.entropy import average
from ..measures.variance import regression_parts
from ..results import Array, Assessment, Task, Uncertainty
from ..validation import as_input_error, check_count, check_limit, check_target
from .grid import Grid

#: Mean, total, aleatoric and epistemic, each with the points on its first axis.
Parts = tuple[Array, ...]

_BLOCK_VALUES = 400_000  # members × points × classes that exist at one time
_ENCODE_ROWS = 65_536
_WEIGHT_SAMPLE = 2_000
_WEIGHT_ROWS = 30


class Ensemble(BaseEstimator):
    """Validation, encoding and block-wise evaluation for classifiers and regressors alike.

    A family sees only ``Z``, the features encoded and standardised as float32, with the training
    rows in an order that does not depend on the order in which they were given.
    """

    task: ClassVar[Task]
    default_measure: ClassVar[str]

    #: The default for a family whose constructor has no such parameter: all rows.
    max_rows: int | None = None
    n_members: int
    weighting: str
    random_state: Any
    encoder_: Encoder
    sample_: tuple[Array, Array]

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        """Learn from class numbers, of which some may be absent, or from a standardised target."""
        raise NotImplementedError

    def _members(self, Z: Array) -> Array:
        """(members, points, classes), or (members, points, 2) of means and variances."""
        raise NotImplementedError

    def _assess(self, Z: Array, measure: str, weights: Array) -> Parts:
        """Reduce the members block by block. A family may know a shorter way."""

        def work(block: slice) -> Parts:
            return self._reduce(self._members(Z[block]), measure, weights)

        return tuple(by_blocks(work, len(Z), _BLOCK_VALUES // (len(weights) * self._outputs)))

    def _assess_grid(self, grid: Grid, measure: str, weights: Array) -> Parts:
        """``_assess`` for the cells of a map, row after row. A family may know a shorter way."""
        return self._assess(grid.points(), measure, weights)

    @property
    def _outputs(self) -> int:
        raise NotImplementedError

    def _reduce(self, members: Array, measure: str, weights: Array) -> Parts:
        raise NotImplementedError

    def _log_likelihoods(self, members: Array, y: Array) -> Array:
        raise NotImplementedError

    def _encode_target(self, y: Any, rows: int, classes: Sequence[Any] | None) -> Array:
        raise NotImplementedError

    def _in_target_units(self, parts: Parts) -> Parts:
        raise NotImplementedError

    def fit(
        self, X: Any, y: Any, *, classes: Sequence[Any] | None = None, reference: Any = None
    ) -> Self:
        """Learn from rows in raw units.

        Parameters
        ----------
        X : (rows, features), array or DataFrame
            A DataFrame may hold categories and dates. Any cell may be missing.
        y : (rows,)
        classes : optional
            All classes that exist, where ``y`` may lack some.
        reference : optional
            Rows like ``X`` that set the features' scales in its place.
        """
        check_count("n_members", self.n_members, 1)
        check_limit("max_rows", self.max_rows)
        if self.weighting not in ("equal", "likelihood"):
            raise InputError(f"weighting is 'equal' or 'likelihood', not {self.weighting!r}.")
        with as_input_error():
            X = self._checked(X, reset=True)
            y = self._encode_target(y if y is None else column_or_1d(y, warn=True), len(X), classes)
            seed = check_random_state(self.random_state).randint(2**31)
        reference = X if reference is None else self._checked(reference, reset=False)
        self.encoder_ = Encoder().fit(reference)
        Z = self.encoder_.transform(X)
        rng = np.random.default_rng(seed)
        order = _shuffled_by_content(Z, y, rng)[: self.max_rows]
        if len(order) < len(Z):
            warnings.warn(
                f"{type(self).__name__} was fitted on a random sample of {len(order):,} of the "
                f"{len(Z):,} rows. Raise max_rows, or set max_rows=None to use all rows.",
                SamplingWarning,
                stacklevel=2,
            )
        Z, y = Z[order], y[order]
        self.n_rows_ = len(order)
        self.sample_ = Z[:_WEIGHT_SAMPLE].copy(), y[:_WEIGHT_SAMPLE].copy()
        with single_threaded_blas():
            self._fit(Z, y, rng)
        return self

    def member_weights(self, measure: str | None = None) -> Array:
        """(members,), summing to 1: equal, or by each member's likelihood.

        The likelihood is tempered to that of 30 typical training rows. Taken over thousands of
        rows it would hand all the weight to one member, and no disagreement would be left.
        """
        check_is_fitted(self)
        graded = measure in MEASURES and MEASURES[measure].graded
        if self.weighting == "equal" and not graded:
            return np.full(self.n_members, 1 / self.n_members)
        Z, y = self.sample_
        fit = self._log_likelihoods(self._members(Z), y).mean(axis=1) * min(len(y), _WEIGHT_ROWS)
        weights = np.exp(fit - fit.max(), dtype=float)
        return weights / weights.sum()

    def predict_members(self, X: Any) -> Array:
        """Every member's answer, as (members, points, classes) in the order of ``classes_``."""
        return np.asarray(self._members(self._encoded(X)), dtype=float)

    def assess(self, X: Any, measure: str | None = None) -> Assessment:
        """The prediction and its uncertainties in one pass, for any number of rows."""
        check_is_fitted(self)
        measure = self.check_measure(measure, self._outputs)
        with as_input_error():
            X = self._checked(X, reset=False)
        weights = self.member_weights(measure)
        rows = X.iloc if isinstance(X, pd.DataFrame) else X
        step = max(1024, min(_ENCODE_ROWS, 64 * _ENCODE_ROWS // len(self.encoder_.sources_)))
        chunks = [
            self._assess(self.encoder_.transform(rows[start : start + step]), measure, weights)
            for start in range(0, len(X), step)
        ]
        return self._assessment(tuple(map(np.concatenate, zip(*chunks, strict=True))), (len(X),))

    def assess_grid(self, along_x: Any, along_y: Any, measure: str | None = None) -> Assessment:
        """``assess`` on a map whose first row and first column of cells are given.

        No feature may vary along both. The result's arrays are (len(along_y), len(along_x)).
        """
        check_is_fitted(self)
        measure = self.check_measure(measure, self._outputs)
        grid = Grid(self._encoded(along_x), self._encoded(along_y))
        with single_threaded_blas():
            parts = self._assess_grid(grid, measure, self.member_weights(measure))
        return self._assessment(parts, grid.shape)

    def uncertainty(self, X: Any, measure: str | None = None) -> Uncertainty:
        """Total, aleatoric and epistemic for each row: by entropy, or variance in regression."""
        return self.assess(X, measure)

    @classmethod
    def measures(cls, classes: int = 2) -> list[str]:
        """List the measures that apply to this family.

        Parameters
        ----------
        classes : int, default 2
            The number of classes. Ignored in regression, whose only measure is ``"variance"``.

        Returns
        -------
        list of str
            Names in ``MEASURES``.
        """
        return [cls.default_measure]

    def check_measure(self, measure: str | None, n_classes: int) -> str:
        """Resolve a measure's name, and raise ``InputError`` unless it applies to this model.

        The model need not be fitted.

        Parameters
        ----------
        measure : str or None
            A name in ``MEASURES``, or None for the default.
        n_classes : int
            The number of classes. Ignored in regression.

        Returns
        -------
        str
            The name; for None, ``"entropy"`` in classification and ``"variance"`` in regression.
        """
        measure = measure or self.default_measure
        if measure in (offered := self.measures(n_classes)):
            return measure
        if self.task == "regression":
            raise InputError(f"Regression is measured by 'variance', not {measure!r}.")
        find_measure(measure, n_classes)
        raise InputError(
            f"The measure {measure!r} does not apply to {type(self).__name__}. "
            f"Choose from {', '.join(offered)}."
        )

    def _assessment(self, parts: Parts, shape: tuple[int, ...]) -> Assessment:
        exact = self._in_target_units(tuple(np.asarray(part, dtype=float) for part in parts))
        mean, total, aleatoric, epistemic = (p.reshape(shape + p.shape[1:]) for p in exact)
        return Assessment(total, aleatoric, epistemic, mean)

    def _encoded(self, X: Any) -> Array:
        check_is_fitted(self)
        with as_input_error():
            return self.encoder_.transform(self._checked(X, reset=False))

    def _checked(self, X: Any, reset: bool) -> pd.DataFrame | Array:
        names = getattr(self, "feature_names_in_", None)
        if not isinstance(X, pd.DataFrame):
            mixed = not reset and self.encoder_.categorical_
            X = check_array(X, dtype=None if mixed else "numeric", ensure_all_finite=False)
            if not reset and names is not None and X.shape[1] == len(names):
                return X
        elif 0 in X.shape:
            raise InputError(f"A model needs at least one row and one feature, not {X.shape}.")
        elif not reset and names is not None:
            if missing := [name for name in names if name not in X.columns]:
                raise InputError(f"These columns are missing: {', '.join(map(repr, missing))}.")
            return X if list(X.columns) == list(names) else X[names]
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Classifier(ClassifierMixin, Ensemble):
    """An ensemble whose members give class probabilities."""

    task = "classification"
    default_measure = "entropy"

    def _relative_likelihood(self, Z: Array) -> Uncertainty:
        """The ``likelihood`` measure, in the families that have a likelihood to profile."""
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
        """(points, classes): the members' average."""
        return self.assess(X).mean

    def predict(self, X: Any) -> Array:
        """The most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    @property
    def _outputs(self) -> int:
        return len(self.classes_)

    def _encode_target(self, y: Any, rows: int, classes: Sequence[Any] | None) -> Array:
        codes, self.classes_ = check_target(y, self.task, classes, rows=rows)
        return codes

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
        return np.log(np.maximum(members[:, np.arange(len(y)), y], 1e-6))


class Regressor(RegressorMixin, Ensemble):
    """An ensemble whose members give a mean and a variance. Uncertainties are variances."""

    task = "regression"
    default_measure = "variance"

    def predict(self, X: Any) -> Array:
        """The mean of the members' means."""
        return self.assess(X).mean

    def predict_members(self, X: Any) -> Array:
        """(members, points, 2): each member's mean, then its variance."""
        members = super().predict_members(X)
        return members * [self.scale_, self.scale_**2] + [self.centre_, 0]

    @property
    def _outputs(self) -> int:
        return 2

    def _encode_target(self, y: Any, rows: int, classes: Sequence[Any] | None) -> Array:
        values, _ = check_target(y, self.task, rows=rows, allow_constant=True)
        self.centre_ = values.mean()
        self.scale_ = values.std() or 1.0
        # Rounded like the features, so that the target's unit leaves no trace either.
        return ((values - self.centre_) / self.scale_).astype(np.float32).astype(float)

    def _reduce(self, members: Array, measure: str, weights: Array) -> Parts:
        u = regression_parts(members[..., 0], members[..., 1], weights)
        return average(members[..., 0], weights), u.total, u.aleatoric, u.epistemic

    def _in_target_units(self, parts: Parts) -> Parts:
        mean, *variances = parts
        return (self.centre_ + self.scale_ * mean, *(self.scale_**2 * v for v in variances))

    def _log_likelihoods(self, members: Array, y: Array) -> Array:
        mean, variance = members[..., 0], members[..., 1]
        return -0.5 * (np.log(variance) + (y - mean) ** 2 / variance)


def _shuffled_by_content(Z: Array, y: Array, rng: np.random.Generator) -> Array:
    """A random order of the rows that is the same however they were ordered before."""
    fingerprint = np.einsum("ij,j->i", Z, rng.normal(size=Z.shape[1]))
    return np.lexsort((y, fingerprint))[rng.permutation(len(Z))]
