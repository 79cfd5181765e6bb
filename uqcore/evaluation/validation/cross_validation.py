"""Cross-validation: each row assessed by a model that was not fitted on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...input_checks import check_count
from ...models.familiarity.findings import concatenated
from ...results import Array, Assessment, Task
from ..dominance import predict_credal
from ..metrics import baseline, errors, log_losses
from ..streaming import Stream, stream, streamed
from .problem import Problem, make_problem
from .repeated_holdout import Split
from .scheme import Scheme

_MIN_ROWS = 4  # so that even two folds each train on two rows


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
        Whether the row's fold has been assessed. All true, except in a partial result.
    y : ndarray of shape (rows,)
        Each row's index into ``classes``, or its target value.
    baseline_errors : ndarray of shape (rows,)
        The 0-1 loss, or squared error, of a prediction from the training folds' target alone.
    baseline_log_losses : ndarray of shape (rows,)
        That prediction's log loss, in bits.
    clusters : ndarray of int, shape (rows,)
        Rows that were held out together, because they are duplicates, share a number.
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
    shuffled: "HeldOut | None"

    @property
    def measured(self) -> Array:
        """Whether each row counts in held-out figures. One whose target looks mistyped does not."""
        counts = np.zeros(len(self.y), dtype=bool)
        counts[np.concatenate([split.rows for split in self.each])] = True
        return counts


_Fold = tuple[Assessment, pd.DataFrame, Split, Any]


def _assess_fold(problem: Problem, train: Array, test: Array) -> _Fold:
    model, rows = problem.fit(train), problem.X.iloc[test]
    found = model.unfamiliar(rows)
    assessment, known = model.assess(rows, problem.measure), ~np.isnan(problem.y[test])
    seen, y = assessment.take(known), problem.y[test[known]]
    credal = predict_credal(model, rows) if problem.classes else None
    split = Split(test[known], y, seen, errors(seen, y), credal, problem.clusters[test[known]])
    return assessment, found.assign(row=test[found["row"].to_numpy()]), split, model


@streamed
def out_of_fold(
    model: Any,
    X: Any,
    y: Any,
    *,
    folds: int = 5,
    max_rows: int = 10_000,
    classes: Sequence[Any] | None = None,
    measure: str | None = None,
    seed: int = 0,
) -> Stream[HeldOut]:
    """Assess every row by cross-validation.

    Folds are shuffled, and stratified in classification. Duplicate rows share a fold.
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
    problem = make_problem(model, X, y, measure, classes, seed, min_rows=max(folds, _MIN_ROWS))
    splits, notes = problem.folds(folds), problem.notes
    largest = max(len(train) for train, _ in splits)
    size = min(problem.fit_size(largest), max_rows)
    if size < largest:
        rng = np.random.default_rng(seed)
        splits = [(problem.stratified_sample(train, size, rng), test) for train, test in splits]
        notes += (f"Each row was assessed by a model fitted on a sample of {size:,} other rows.",)
    baselines = np.empty((2, len(problem)))
    for train, test in splits:
        guess = baseline(problem.y[train], len(problem.classes), len(test))
        baselines[:, test] = errors(guess, problem.y[test]), log_losses(guess, problem.y[test])

    def summarise(done: list[_Fold]) -> HeldOut:
        results, findings, each, models = zip(*done, strict=True)
        unfamiliar = concatenated(list(findings))
        parts = np.full((3, len(problem)), np.nan)
        mean = np.full((len(problem), *results[0].mean.shape[1:]), np.nan)
        for (_, test), result in zip(splits, results, strict=False):
            parts[:, test] = result.total, result.aleatoric, result.epistemic
            mean[test] = result.mean
        return HeldOut(
            task=problem.task,
            classes=problem.classes,
            assessment=Assessment(parts[0], parts[1], parts[2], mean),
            done=~np.isnan(parts[0]),
            y=problem.y,
            baseline_errors=baselines[0],
            baseline_log_losses=baselines[1],
            clusters=problem.clusters,
            unfamiliar=unfamiliar.sort_values("row", kind="stable", ignore_index=True),
            rows_fitted=size,
            notes=notes,
            measure=problem.measure,
            seed=seed,
            each=each,
            model=models[-1],
            scheme=Scheme(),
            shuffled=None,
        )

    return stream(_assess_fold, [(problem, *split) for split in splits], summarise)
