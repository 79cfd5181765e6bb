"""Cross-validation: each row assessed by a model that was not fitted on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...data.structure import AUTO
from ...errors import InputError
from ...input_checks import check_count
from ...models.examining import examine
from ...models.familiarity.findings import concatenated
from ...results import Array, Assessment, Task
from ...splitters import TrainTest, periods
from ...wording import counted
from ..dominance import undominated
from ..metrics import baseline, errors, log_losses
from ..streaming import Stream, stream, streamed
from .problem import Problem, as_frame, make_problem
from .repeated_holdout import Split, split_of
from .scheme import Scheme

_MIN_ROWS = 4  # so that even two folds each train on two rows


@dataclass(frozen=True, eq=False)
class Fold:
    """One model of a cross-validation.

    Attributes
    ----------
    model : estimator
        Fitted on ``train``.
    train : ndarray of int, shape (training rows,)
        Positions in the input.
    test : ndarray of int, shape (test rows,)
        Those of the rows that it assessed.
    """

    model: Any
    train: Array
    test: Array


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Out-of-fold predictions, with one entry for each row in input order.

    Attributes
    ----------
    task : {"classification", "regression"}
        The model's task.
    classes : tuple
        The class labels, sorted. Empty in regression.
    assessment : Assessment
        Uncertainties of shape (rows,) in the measure's unit, and ``mean`` of shape
        (rows, classes), or (rows,) in regression. NaN for the rows that are not ``done``.
    done : ndarray of bool, shape (rows,)
        Whether the row's fold has been assessed. All true, except in a partial result and for
        rows that a ``cv`` never tests.
    y : ndarray of shape (rows,)
        Each row's index into ``classes``, or its target value.
    baseline_errors : ndarray of shape (rows,)
        The 0-1 loss, or squared error, of a prediction from the training folds' target alone.
    baseline_log_losses : ndarray of shape (rows,)
        That prediction's log loss, in bits.
    clusters : ndarray of int, shape (rows,)
        The rows of one subject share a number, and so do duplicates.
    unfamiliar : DataFrame of shape (findings, 6)
        What each row's model found unfamiliar in it, as from a model's ``unfamiliar``.
    rows_fitted : int
        The most rows that one fold's model was fitted on.
    notes : tuple of str
        Sentences on any sampling, duplicate rows and rare classes.
    measure : str
        The uncertainty measure, a key of ``uqcore.MEASURES``.
    seed : int
        The call's seed, with which ``abstain`` and ``conformal_sets`` split the rows further.
    each : tuple of Split
        The ``measured`` rows, fold by fold; in the order of time if the scheme is forward.
    model : estimator
        The fitted model of the last of those folds.
    scheme : Scheme
        How the rows were split.
    shuffled : HeldOut or None
        Where they were split by subject or time: the rosier result of a random split, to compare.
        It covers one fold of the rows, and is None in a partial result.
    folds : tuple of Fold
        The models, each with the rows that it was fitted on and those that it assessed.
    times : ndarray of shape (rows,), or None
        Each row's rank in time, if a column gives it.
    """

    task: Task
    classes: tuple[Any, ...]
    assessment: Assessment
    done: Array
    y: Array
    baseline_errors: Array
    baseline_log_losses: Array
    clusters: Array
    unfamiliar: pd.DataFrame
    rows_fitted: int
    notes: tuple[str, ...]
    measure: str
    seed: int
    each: tuple[Split, ...]
    model: Any
    scheme: Scheme
    shuffled: HeldOut | None
    folds: tuple[Fold, ...] = ()
    times: Array | None = None

    @property
    def units(self) -> Array:
        """Number the rows by what counts as independent: ``clusters``, or stretches of time.

        There are about as many stretches as rows in each, as in the method of batch means.
        """
        if self.scheme.group is not None or not self.scheme.is_forward:
            return self.clusters
        times = np.arange(len(self.y)) if self.times is None else self.times
        return periods(times, round(len(times) ** 0.5))

    @property
    def measured(self) -> Array:
        """Whether each row counts in figures: all but mistyped targets and the earliest period."""
        counts = np.zeros(len(self.y), dtype=bool)
        counts[np.concatenate([split.rows for split in self.each])] = True
        return counts


@dataclass
class _Assessed:
    fold: Fold
    assessment: Assessment
    baselines: Array
    unfamiliar: pd.DataFrame
    #: None for a fold that is only scored.
    split: Split | None


def _assess_fold(problem: Problem, train: Array, test: Array, is_measured: bool) -> _Assessed:
    model, rows, y = problem.fit(train), problem.X.iloc[test], problem.y[test]
    assessment, credal, odd = examine(model, rows, problem.measure, undominated)
    odd = np.union1d(odd, 0)  # a model takes no empty table
    found = model.unfamiliar(rows.iloc[odd])
    guess = baseline(problem.y[train], len(problem.classes), len(test))
    return _Assessed(
        fold=Fold(model, problem.fit_sample(train), test),
        assessment=assessment,
        baselines=np.array([errors(guess, y), log_losses(guess, y)]),
        unfamiliar=found.assign(row=test[odd[found["row"].to_numpy()]]),
        split=split_of(problem, test, assessment, credal) if is_measured else None,
    )


def _collect(problem: Problem, done: list[_Assessed]) -> HeldOut:
    """Put the folds' results in the order of the rows."""
    parts = np.full((5, len(problem)), np.nan)
    mean = np.full((len(problem), *done[0].assessment.mean.shape[1:]), np.nan)
    for each in done:
        found, test = each.assessment, each.fold.test
        parts[:, test] = found.total, found.aleatoric, found.epistemic, *each.baselines
        mean[test] = found.mean
    unfamiliar = concatenated([each.unfamiliar for each in done])
    return HeldOut(
        task=problem.task,
        classes=problem.classes,
        assessment=Assessment(parts[0], parts[1], parts[2], mean),
        done=~np.isnan(parts[0]),
        y=problem.y,
        baseline_errors=parts[3],
        baseline_log_losses=parts[4],
        clusters=problem.clusters,
        unfamiliar=unfamiliar.sort_values("row", kind="stable", ignore_index=True),
        rows_fitted=max(each.fold.model.n_rows_ for each in done),
        notes=problem.notes,
        measure=problem.measure,
        seed=problem.seed,
        each=tuple(each.split for each in done if each.split),
        model=[each.fold.model for each in done if each.split][-1],
        scheme=problem.scheme,
        shuffled=None,
        folds=tuple(each.fold for each in done),
        times=problem.structure.times,
    )


def _plan(problem: Problem, folds: int) -> tuple[list[TrainTest], list[str]]:
    """Return splits that test no row twice, and notes on the rows that they leave untested."""
    is_own, notes = isinstance(problem.cv, list), []
    if not is_own:  # the earliest period is one of the folds, though no split tests it
        folds = (problem.cv if isinstance(problem.cv, int) else folds) - problem.scheme.is_forward
        problem = replace(problem, cv=None)
    splits, untested = [], np.ones(len(problem), dtype=bool)
    for train, test in (given := problem.folds(folds)):
        if len(test := test[untested[test]]):
            splits.append((train, test))
            untested[test] = False
    if sum(len(test) for _, test in given) > (~untested).sum():
        notes.append("A row that cv tests several times was assessed by the first such split.")
    if rest := int(untested.sum()):
        notes.append(
            f"cv never tests {counted(rest, 'row')}, which have no score."
            if is_own
            else f"The earliest {counted(rest, 'row')} had no past to learn from. They were scored "
            "by a model of the later rows, and count in no figure."
        )
    if rest and not is_own:
        splits.append((np.flatnonzero(~untested), np.flatnonzero(untested)))
    return splits, notes


@streamed
def out_of_fold(
    model: Any,
    X: Any,
    y: Any,
    *,
    folds: int = 5,
    max_rows: int = 10_000,
    groups: Any = AUTO,
    time: Any = AUTO,
    cv: Any = None,
    classes: Sequence[Any] | None = None,
    measure: str | None = None,
    seed: int = 0,
) -> Stream[HeldOut]:
    """Assess every row by cross-validation.

    Folds are shuffled, and stratified in classification. Duplicates and the rows of one subject
    share a fold. Rows in time are cut into periods, each assessed by a model of the earlier ones.
    The first period is assessed by a model of the later ones, and is not ``measured``.
    ``out_of_fold.stream`` takes the same arguments and yields a result after each fold.

    Parameters
    ----------
    model : estimator
        From ``make_model``. It is cloned, and never fitted itself.
    X : DataFrame or array of shape (rows, features)
        In raw units. A DataFrame may hold categories, dates and missing values.
    y : array-like of shape (rows,)
        Class labels, or numbers in regression.
    folds : int, default 5
        The number of folds, from 2 to the number of distinct rows.
    max_rows : int, default 10000
        Each fold's model is fitted on a sample of at most this many rows, or of the model's own
        ``max_rows`` if that is less. All rows are assessed.
    groups : "auto", None, str or array-like of shape (rows,), default "auto"
        Each row's subject, whose rows are held out together: a column's name, or the values.
        "auto" recognises such a column, unless ``time`` names one, and None refuses any.
    time : "auto", None, str or array-like of shape (rows,), default "auto"
        Each row's date or time, given likewise. Models are then tested on later rows.
    cv : splitter, int or iterable of (train, test), optional
        Any scikit-learn splitter, which is given ``groups``, or the splits themselves. Nothing is
        then recognised, except groups for a splitter that needs them. A row is assessed by the
        first split that tests it. A number stands for ``folds``.
    classes : sequence, optional
        All classes that exist, where ``y`` may lack some.
    measure : str, optional
        A key of ``uqcore.MEASURES``. By default entropy, or variance in regression.
    seed : int, default 0
        Fixes the splits and any sampling, and seeds a model that has no seed of its own.

    Returns
    -------
    HeldOut
        Each row's prediction and uncertainties, in input order.

    See Also
    --------
    quality : Score the result against a baseline.
    score_frame : Turn its assessment into a DataFrame.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> held = ev.out_of_fold(model, data.X, data.y)
    >>> held.assessment.epistemic.shape, held.assessment.mean.shape
    ((200,), (200, 2))
    """
    check_count("folds", folds, 2)
    check_count("max_rows", max_rows, 2)
    problem = make_problem(
        model,
        X,
        y,
        measure,
        classes,
        seed,
        min_rows=max(folds, _MIN_ROWS),
        groups=groups,
        time=time,
        cv=cv,
    )
    splits, notes = _plan(problem, folds)
    largest = max(len(train) for train, _ in splits)
    size, rng = min(problem.fit_size(largest), max_rows), np.random.default_rng(seed)
    if size < largest:
        notes.append(f"Each row was assessed by a model fitted on a sample of {size:,} other rows.")
    problem = replace(problem, notes=(*problem.notes, *notes))

    def job(of: Problem, train: Array, test: Array, counts: bool) -> tuple[Any, ...]:
        train = of.stratified_sample(train, size, rng) if size < largest else train
        return of, train, test, counts and not np.isnan(of.y[test]).all()

    backward = (
        splits[-1] if problem.scheme.is_forward and not isinstance(problem.cv, list) else None
    )
    jobs = [job(problem, *split, split is not backward) for split in splits]
    jobs.sort(key=lambda job: not job[-1])  # so that every partial result has something measured
    if not jobs[0][-1]:
        raise InputError("No held-out row has a usable target.")
    if problem.scheme != Scheme():
        shuffled = problem.shuffled()
        if shuffled.clusters.any():
            jobs.append(job(shuffled, *shuffled.folds(folds)[0], True))

    def summarise(done: list[_Assessed]) -> HeldOut:
        own, other = done[: len(splits)], done[len(splits) :]
        rosier = _collect(shuffled, other) if other and other[0].split else None
        return replace(_collect(problem, own), shuffled=rosier)

    return stream(_assess_fold, jobs, summarise)


def held_out_for(model: Any, X: Any, y: Any, given: HeldOut | None, **more: Any) -> HeldOut:
    """Return the caller's own result of ``out_of_fold`` on these rows, or else compute one."""
    if given is None:
        return out_of_fold(model, X, y, **more)
    if not isinstance(given, HeldOut) or len(given.y) != len(as_frame(X)):
        raise InputError("held_out must be the result of out_of_fold on the same rows.")
    return given
