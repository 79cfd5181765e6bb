"""What classifiers and regressors share: fitting, weighting and block-wise evaluation."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, check_random_state

from ..blocks import by_blocks, single_threaded_blas
from ..data.encoding import Encoder
from ..data.recognition import recognise
from ..data.structure import AUTO, Structure, structure_of
from ..errors import InputError, SamplingWarning
from ..input_checks import as_input_error, check_count, check_limit
from ..measures import MEASURES, find_measure
from ..results import Array, Assessment, Task, Uncertainty
from .familiarity import Familiarity
from .folds import subject_folds
from .grid import Grid
from .inputs import Inputs

#: Mean, total, aleatoric and epistemic, each with the points on its first axis.
Parts = tuple[Array, ...]

#: Members × points × classes held in memory at one time.
BLOCK_VALUES = 400_000
# Likelihood weights are estimated on at most this many training rows, which the model keeps.
_WEIGHT_SAMPLE_ROWS = 2_000
# The likelihood is tempered to that of this many rows. Over thousands of rows it would give all
# the weight to one member, and leave no disagreement.
_TEMPERED_ROWS = 30


class Ensemble(Inputs):
    """Fitting, weighting and block-wise evaluation for classifiers and regressors alike.

    A family sees only ``Z``, the features encoded and standardised as float32, with the training
    rows in an order that does not depend on the order in which they were given.
    """

    task: ClassVar[Task]
    default_measure: ClassVar[str]

    #: The default for a family whose constructor has no such parameter: all rows.
    max_rows: int | None = None
    #: Whether ``_fit`` holds out rows, by the subjects and times in ``_structure``.
    _has_inner_folds: ClassVar[bool] = False
    n_members: int
    weighting: str
    random_state: Any
    weight_sample_: tuple[Array, Array]

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        """Fit to class codes, of which some may be absent, or to a standardised target."""
        raise NotImplementedError

    def _members(self, Z: Array) -> Array:
        """Return (members, points, classes), or (members, points, 2) of means and variances."""
        raise NotImplementedError

    def _assess(self, Z: Array, measure: str, weights: Array) -> Parts:
        """Reduce the members block by block. A family may override it for speed."""

        def work(block: slice) -> Parts:
            return self._reduce(self._members(Z[block]), measure, weights)

        return tuple(by_blocks(work, len(Z), BLOCK_VALUES // (len(weights) * self._outputs)))

    def _assess_grid(self, grid: Grid, measure: str, weights: Array) -> Parts:
        """Apply ``_assess`` to a map's cells, row by row. A family may override it for speed."""
        return self._assess(grid.points(), measure, weights)

    @property
    def _outputs(self) -> int:
        raise NotImplementedError

    def _reduce(self, members: Array, measure: str, weights: Array) -> Parts:
        raise NotImplementedError

    def _log_likelihoods(self, members: Array, y: Array) -> Array:
        raise NotImplementedError

    def _training_rows(
        self, X: Any, y: Any, classes: Sequence[Any] | None, reference_y: Any
    ) -> tuple[Any, Array]:
        """Return the rows to learn from, and their target as ``_fit`` takes it."""
        raise NotImplementedError

    def _in_target_units(self, parts: Parts) -> Parts:
        raise NotImplementedError

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        classes: Sequence[Any] | None = None,
        reference: Any = None,
        reference_y: Any = None,
        groups: Any = AUTO,
        time: Any = AUTO,
    ) -> Self:
        """Fit the members to rows in raw units.

        Parameters
        ----------
        X : array-like or DataFrame of shape (rows, features)
            A DataFrame may hold categories and dates. Any value may be missing.
        y : array-like of shape (rows,)
            Labels of any type, or numbers in regression. None may be missing.
        classes : sequence, optional
            All classes that exist, where ``y`` may lack some. Ignored in regression.
        reference : array-like or DataFrame of shape (any rows, features), optional
            Rows that set the features' scales and categories in place of ``X``.
        reference_y : array-like of shape (any rows,), optional
            In regression, targets that show how much ``y`` can vary, where it is too short to.
        groups, time : "auto", None, str or array-like of shape (rows,), default "auto"
            Each row's subject and time: a column's name, the values, or None for none. The stack
            and boosting recognise them by default, and then calibrate themselves on subjects or
            periods that they held out whole.

        Returns
        -------
        self
            The fitted model.

        Warns
        -----
        SamplingWarning
            If ``X`` has more than ``max_rows`` rows. ``n_rows_`` holds the number used.
        OutlierWarning
            If rows were left out of a regression because their target looks mistyped.

        Examples
        --------
        >>> import uqcore as uq
        >>> data = uq.WORLDS["gaussians"].sample(200)
        >>> model = uq.make_model("gp").fit(data.X, data.y)
        >>> model.classes_.tolist(), model.n_rows_
        (['A', 'B'], 200)
        """
        check_count("n_members", self.n_members, 1)
        check_limit("max_rows", self.max_rows)
        if self.weighting not in ("equal", "likelihood"):
            raise InputError(f"weighting is 'equal' or 'likelihood', not {self.weighting!r}.")
        with as_input_error():
            X = self._checked(X, reset=True)
            given = pd.DataFrame(X, copy=False), y
            X, y = self._training_rows(X, y, classes, reference_y)
            structure = self._structure_of(*given, y, groups, time)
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
        structure = structure.take(order)
        subject, clock = structure.positions_in(given[0])
        folds = subject_folds(Z, structure)
        self.familiarity_ = Familiarity(self.encoder_, X, order, Z, subject, clock, folds)
        sample = Z[:_WEIGHT_SAMPLE_ROWS].copy()
        if self._heeds_familiarity:
            self.familiarity_.prepare()
            sample = np.pad(sample, [(0, 0), (0, 1)])  # a training row is familiar
        self.weight_sample_ = sample, y[:_WEIGHT_SAMPLE_ROWS].copy()
        with single_threaded_blas():
            self._structure = structure
            self._fit(Z, y, rng)
            del self._structure
        return self

    def _structure_of(
        self, X: pd.DataFrame, y: Any, used: Array, groups: Any, time: Any
    ) -> Structure:
        """Resolve the subjects and times of the rows that have a target among ``used``."""
        rows = np.delete(np.arange(len(X)), getattr(self, "outliers_", []))

        def find(X: pd.DataFrame, **wanted: Any) -> tuple[int | None, int | None]:
            return recognise(X.iloc[rows], used, self.task, heeds_order=False, **wanted)

        return structure_of(X, y, groups, time, find if self._has_inner_folds else None).take(rows)

    def member_weights(self, measure: str | None = None) -> Array:
        """Return the members' weights: equal, or proportional to their tempered likelihoods.

        A likelihood weight is exp(30 × the member's mean log likelihood on a sample of up to
        2,000 training rows), with the number of rows in place of 30 if there are fewer.

        Parameters
        ----------
        measure : str, optional
            The measure that the weights are for. ``"gs"`` always uses likelihood weights; the
            others follow ``weighting``.

        Returns
        -------
        ndarray of shape (members,)
            Non-negative weights that sum to 1.
        """
        check_is_fitted(self)
        graded = measure in MEASURES and MEASURES[measure].graded
        if self.weighting == "equal" and not graded:
            return np.full(self.n_members, 1 / self.n_members)
        Z, y = self.weight_sample_
        per_row = self._log_likelihoods(self._members(Z), y).mean(axis=1)
        tempered = per_row * min(len(y), _TEMPERED_ROWS)
        weights = np.exp(tempered - tempered.max(), dtype=float)
        return weights / weights.sum()

    def predict_members(self, X: Any) -> Array:
        """Predict with every member.

        Parameters
        ----------
        X : array-like or DataFrame of shape (points, features)
            Rows in raw units. A DataFrame's columns are matched by name.

        Returns
        -------
        ndarray of shape (members, points, classes)
            Probabilities, in the order of ``classes_``.
        """
        return np.asarray(self._members(self._encoded(X)), dtype=float)

    def assess(self, X: Any, measure: str | None = None) -> Assessment:
        """Compute the prediction and its uncertainties in one pass, for any number of rows.

        Parameters
        ----------
        X : array-like or DataFrame of shape (points, features)
            Rows in raw units. A DataFrame's columns are matched by name.
        measure : str, optional
            One of ``measures()``. By default ``"entropy"``, or ``"variance"`` in regression.

        Returns
        -------
        Assessment
            ``total``, ``aleatoric`` and ``epistemic`` of shape (points,), in the measure's unit,
            and the prediction as ``mean``: (points, classes), or (points,) in regression.

        Examples
        --------
        >>> import uqcore as uq
        >>> data = uq.WORLDS["gaussians"].sample(200)
        >>> model = uq.make_model("gp").fit(data.X, data.y)
        >>> result = model.assess([[-2, -1], [0, 0], [2, 1]])
        >>> result.mean.shape, int(result.aleatoric.argmax())
        ((3, 2), 1)
        """
        check_is_fitted(self)
        measure = self.check_measure(measure, self._outputs)
        with as_input_error():
            X = self._checked(X, reset=False)
        weights = self.member_weights(measure)
        chunks = [self._assess(self._inputs(rows), measure, weights) for rows in self._chunks(X)]
        return self._assessment(tuple(map(np.concatenate, zip(*chunks, strict=True))), (len(X),))

    def assess_grid(self, along_x: Any, along_y: Any, measure: str | None = None) -> Assessment:
        """Assess the cells of a map, given its first row and its first column.

        ``uncertainty_map`` is the simpler call for a model of two features.

        Parameters
        ----------
        along_x : array-like or DataFrame of shape (width, features)
            The cells of the first row, in raw units.
        along_y : array-like or DataFrame of shape (height, features)
            The cells of the first column. No feature may vary along both axes.
        measure : str, optional
            One of ``measures()``. By default ``"entropy"``, or ``"variance"`` in regression.

        Returns
        -------
        Assessment
            As from ``assess``, with (height, width) in place of (points,).
        """
        check_is_fitted(self)
        measure = self.check_measure(measure, self._outputs)
        with as_input_error():
            along_x, along_y = (self._checked(edge, reset=False) for edge in (along_x, along_y))
            grid = Grid(self.encoder_.transform(along_x), self.encoder_.transform(along_y))
        with single_threaded_blas():
            if self._heeds_familiarity:
                grid = replace(grid, unfamiliarity=self.familiarity_.on(along_x, along_y, grid))
            parts = self._assess_grid(grid, measure, self.member_weights(measure))
        return self._assessment(parts, grid.shape)

    def uncertainty(self, X: Any, measure: str | None = None) -> Uncertainty:
        """Split the uncertainty at each row into its aleatoric and epistemic parts.

        Parameters
        ----------
        X : array-like or DataFrame of shape (points, features)
            Rows in raw units. A DataFrame's columns are matched by name.
        measure : str, optional
            One of ``measures()``. By default ``"entropy"``, or ``"variance"`` in regression.

        Returns
        -------
        Uncertainty
            ``total``, ``aleatoric`` and ``epistemic`` of shape (points,), in the measure's unit:
            bits by default, or the target's unit squared in regression.

        Examples
        --------
        >>> import uqcore as uq
        >>> data = uq.WORLDS["gaussians"].sample(200)
        >>> model = uq.make_model("gp").fit(data.X, data.y)
        >>> u = model.uncertainty([[0, 0], [8, -8]])  # where the classes overlap; far from all rows
        >>> (u.aleatoric > u.epistemic).tolist()
        [True, False]
        """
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


def _shuffled_by_content(Z: Array, y: Array, rng: np.random.Generator) -> Array:
    """Return a random permutation of the rows that does not depend on their given order."""
    fingerprint = np.einsum("ij,j->i", Z, rng.normal(size=Z.shape[1]))
    return np.lexsort((y, fingerprint))[rng.permutation(len(Z))]
