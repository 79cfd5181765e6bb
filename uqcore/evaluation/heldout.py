"""Every row, as seen by a model that was not fitted on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..results import Array, Assessment, Task, Uncertainty
from .repeats import Stream, Streamed, stream
from .rows import Rows, check_count, prepare
from .scores import baseline, errors, log_losses

_PARTS = ("total", "aleatoric", "epistemic")


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Out-of-fold results, with one entry for each row in input order."""

    task: Task
    classes: tuple[Any, ...]
    #: NaN for the rows that are not ``done``, which only an early result has.
    assessment: Assessment
    done: Array
    #: Each row's position in ``classes``, or its number.
    y: Array
    #: What the training labels alone would have scored: ``errors`` and ``log_losses``.
    baseline_errors: Array
    baseline_log_losses: Array
    groups: Array
    #: The most rows that one fold's model learnt from.
    rows_fitted: int
    notes: tuple[str, ...]


@Streamed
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
    """Assess every row by stratified cross-validation, fitting on ``max_rows`` at most."""
    check_count("folds", folds, 2)
    check_count("max_rows", max_rows, 2)
    rows = prepare(model, X, y, measure, classes, seed, least=max(folds, 4))
    rng = np.random.default_rng(seed)
    whole = rows.folds(folds, rng)
    most = min(max_rows, rows.model.max_rows or max_rows)
    splits = [(rows.shuffled(train, rng)[:most], test) for train, test in whole]
    notes = rows.notes
    if any(len(train) > most for train, _ in whole):
        notes += (f"Each row was assessed by a model fitted on a sample of {most:,} other rows.",)
    plain = np.empty((2, len(rows)))
    for train, test in splits:
        guess = baseline(rows.y[train], len(rows.classes), len(test))
        plain[:, test] = errors(guess, rows.y[test]), log_losses(guess, rows.y[test])

    def summarise(results: list[Assessment]) -> HeldOut:
        parts = np.full((3, len(rows)), np.nan)
        mean = np.full((len(rows), *results[0].mean.shape[1:]), np.nan)
        for (_, test), result in zip(splits, results, strict=False):
            parts[:, test] = result.total, result.aleatoric, result.epistemic
            mean[test] = result.mean
        return HeldOut(
            task=rows.task,
            classes=rows.classes,
            assessment=Assessment(parts[0], parts[1], parts[2], mean),
            done=~np.isnan(parts[0]),
            y=rows.y,
            baseline_errors=plain[0],
            baseline_log_losses=plain[1],
            groups=rows.groups,
            rows_fitted=max(len(train) for train, _ in splits),
            notes=notes,
        )

    return stream(Rows.assess, [(rows, *split) for split in splits], summarise)


def score_frame(assessment: Assessment, classes: Sequence[Any], index: Any = None) -> pd.DataFrame:
    """Columns prediction, total, aleatoric, epistemic, then ``p(<class>)`` for each class.

    In regression ``classes`` is empty and the uncertainties are variances.
    """
    mean, names = assessment.mean, list(classes)
    if mean.shape[1:] != ((len(names),) if names else ()):
        raise InputError(f"{len(names)} classes do not fit predictions of shape {mean.shape}.")
    frame = pd.DataFrame({part: getattr(assessment, part) for part in _PARTS})
    if names:
        best = pd.Series(names).take(mean.argmax(axis=1)).reset_index(drop=True)
        frame.insert(0, "prediction", best.where(~np.isnan(assessment.total)))
        shares = pd.DataFrame(mean, columns=[f"p({name})" for name in names])
        frame = pd.concat([frame, shares], axis=1)
    else:
        frame.insert(0, "prediction", mean)
    return frame if index is None else frame.set_axis(index)


def uncertainty_by_group(uncertainty: Uncertainty, groups: Any) -> pd.DataFrame:
    """Columns rows, total, aleatoric, epistemic: the means for each value of ``groups``.

    The most uncertain group comes first. Rows without a value are a group too, indexed by NaN.
    """
    if len(groups) != len(uncertainty.total):
        raise InputError(f"There are {len(groups):,} groups for {len(uncertainty.total):,} rows.")
    frame = pd.DataFrame({part: getattr(uncertainty, part) for part in _PARTS})
    grouped = frame.groupby(pd.Series(groups).reset_index(drop=True), dropna=False, sort=False)
    table = grouped.mean()
    table.insert(0, "rows", grouped["total"].count())
    return table.sort_values("total", ascending=False, kind="stable")
