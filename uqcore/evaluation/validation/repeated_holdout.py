"""Repeated holdout splits, stored so that curves, thresholds and sets need no further fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...data.structure import AUTO
from ...errors import InputError
from ...input_checks import check_count
from ...models.examining import examine
from ...results import Array, Assessment, Task
from ..dominance import undominated
from ..metrics import errors
from ..streaming import Stream, stream, streamed
from .problem import TEST_SHARE, Problem, make_problem
from .scheme import Scheme

_MIN_ROWS = 10  # a 70/30 split of fewer leaves hardly any test rows


@dataclass(frozen=True, eq=False)
class Split:
    """The test rows of one split, as assessed by a model fitted on its training rows.

    Attributes
    ----------
    rows : ndarray of int, shape (test rows,)
        Positions in the input.
    y : ndarray of shape (test rows,)
        Each row's index into the classes, or its target value.
    assessment : Assessment
        Uncertainties of shape (test rows,) in the measure's unit, and the predictions.
    errors : ndarray of shape (test rows,)
        1 for the wrong class and 0 for the right one, or the squared error in regression.
    credal : ndarray of bool, shape (test rows, classes), or None
        The undominated classes. None in regression.
    clusters : ndarray of int, shape (test rows,)
        A number that identifies a row's subject, or it and its duplicates, the same in every split.
    """

    rows: Array
    y: Array
    assessment: Assessment
    errors: Array
    credal: Array | None
    clusters: Array


@dataclass(frozen=True, eq=False)
class Splits:
    """Held-out predictions of one model over repeated splits.

    Attributes
    ----------
    task : {"classification", "regression"}
        The model's task.
    classes : tuple
        The class labels, sorted. Empty in regression.
    measure : str
        The uncertainty measure, a key of ``uqcore.MEASURES``.
    each : tuple of Split
        One for each repeat.
    model : estimator
        The fitted model of the first split: the one to apply a threshold to.
    rows_used : int
        The rows of the table, or of the sample that ``max_rows`` allowed.
    rows_fitted : int
        The rows that ``model`` was fitted on.
    seed : int
        The call's seed, with which ``abstain`` and ``conformal_sets`` split the test rows further.
    notes : tuple of str
        Sentences on any sampling, duplicate rows and rare classes.
    scheme : Scheme
        How the rows were split.
    """

    task: Task
    classes: tuple[Any, ...]
    measure: str
    each: tuple[Split, ...]
    model: Any
    rows_used: int
    rows_fitted: int
    seed: int
    notes: tuple[str, ...]
    scheme: Scheme


@streamed
def repeated_splits(
    model: Any,
    X: Any,
    y: Any,
    *,
    repeats: int = 20,
    held_out: float = TEST_SHARE,
    max_rows: int = 5_000,
    groups: Any = AUTO,
    time: Any = AUTO,
    cv: Any = None,
    classes: Sequence[Any] | None = None,
    measure: str | None = None,
    seed: int = 0,
) -> Stream[Splits]:
    """Fit and assess a model on repeated random train-test splits.

    The splits depend on the rows and the seed alone, so models can be compared on them. They are
    not stratified, because conformal sets need test rows that are exchangeable with new ones.
    Duplicates and the rows of one subject stay on one side. Rows in time are split at rolling
    origins, the latest first, of which a short table may have fewer than ``repeats``.
    ``repeated_splits.stream`` takes the same arguments and yields a result after each split.

    Parameters
    ----------
    model : estimator
        From ``make_model``. It is cloned, and never fitted itself.
    X : DataFrame or array of shape (rows, features)
        In raw units. A DataFrame may hold categories, dates and missing values.
    y : array-like of shape (rows,)
        Class labels, or numbers in regression.
    repeats : int, default 20
        The number of splits.
    held_out : float, default 0.3
        The share of the distinct rows that each split holds out.
    max_rows : int, default 5000
        Of a larger table, a random sample of this many rows is used.
    groups, time : "auto", None, str or array-like of shape (rows,), default "auto"
        Each row's subject and time, as in ``out_of_fold``.
    cv : splitter, int or iterable of (train, test), optional
        Splits to use in place of the random ones, as in ``out_of_fold``.
    classes : sequence, optional
        All classes that exist, where ``y`` may lack some.
    measure : str, optional
        A key of ``uqcore.MEASURES``. By default entropy, or variance in regression.
    seed : int, default 0
        Fixes the splits and any sampling, and seeds a model that has no seed of its own.

    Returns
    -------
    Splits
        The input to ``rejection_curves``, ``abstain``, ``conformal_sets`` and ``credal_sets``.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> splits = ev.repeated_splits(model, data.X, data.y, repeats=3)
    >>> [len(split.rows) for split in splits.each], splits.rows_fitted
    ([60, 60, 60], 140)
    """
    check_count("repeats", repeats, 1)
    if not 0 < held_out < 1:
        raise InputError(f"held_out is a share between 0 and 1, not {held_out!r}.")
    problem = make_problem(
        model,
        X,
        y,
        measure,
        classes,
        seed,
        min_rows=_MIN_ROWS,
        max_rows=max_rows,
        every_row=False,
        groups=groups,
        time=time,
        cv=cv,
    )
    splits = problem.holdouts(repeats, held_out)
    notes = problem.notes + problem.fit_notes(max(len(train) for train, _ in splits))

    def summarise(results: list[tuple[Split, Any]]) -> Splits:
        fitted = results[0][1]
        return Splits(
            task=problem.task,
            classes=problem.classes,
            measure=problem.measure,
            each=tuple(split for split, _ in results),
            model=fitted,
            rows_used=len(problem),
            rows_fitted=fitted.n_rows_,
            seed=seed,
            notes=notes,
            scheme=problem.scheme,
        )

    jobs = [(problem, train, test, i == 0) for i, (train, test) in enumerate(splits)]
    return stream(_assess_split, jobs, summarise)


def _assess_split(
    problem: Problem, train: Array, test: Array, keep_model: bool
) -> tuple[Split, Any]:
    fitted = problem.fit(train)
    assessment, credal, _ = examine(fitted, problem.X.iloc[test], problem.measure, undominated)
    return split_of(problem, test, assessment, credal), fitted if keep_model else None


def split_of(problem: Problem, test: Array, assessment: Assessment, credal: Array | None) -> Split:
    """Collect what was found for the test rows, leaving out those with a mistyped target."""
    known = ~np.isnan(problem.y[test])
    test, assessment = test[known], assessment.take(known)
    return Split(
        rows=problem.positions[test],
        y=problem.y[test],
        assessment=assessment,
        errors=errors(assessment, problem.y[test]),
        credal=None if credal is None else credal[known],
        clusters=problem.clusters[test],
    )
