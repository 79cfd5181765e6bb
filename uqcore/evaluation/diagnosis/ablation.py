"""Feature ablation: the effect of removing each feature, or of adding each candidate."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...data.features import importances
from ...data.structure import AUTO
from ...errors import InputError
from ...input_checks import check_count
from ...results import Array, Task
from ...scales import readable
from ...wording import listed, percent, quoted
from ..metrics import LOSS_NAMES, Spread, spread
from ..streaming import Stream, stream, streamed
from ..validation.problem import Problem, as_frame, make_problem
from .fold_losses import ALPHA, MIN_ROWS, Change, FoldResult, evaluate_fold, loss_change, mean_loss
from .verdict import loss_in_words

_FOLDS = 3  # fewer than the usual five, because each fold refits for every feature


@dataclass(frozen=True, eq=False)
class Effect:
    """The effect of removing or adding one feature. Each figure is its value after minus before.

    Attributes
    ----------
    feature : hashable
        The column's name, or its position in an array.
    aleatoric : Spread
        The change in mean aleatoric uncertainty over the folds, in the measure's unit.
    epistemic : Spread
        The same for epistemic uncertainty.
    loss : Change
        The change in held-out loss, with bounds that hold at 95% for all columns together.
    clear : bool
        Whether those bounds exclude 0.
    """

    feature: Any
    aleatoric: Spread
    epistemic: Spread
    loss: Change
    clear: bool


@dataclass(frozen=True, eq=False)
class FeatureEffects:
    """The effects of removing each feature and of adding each candidate.

    Attributes
    ----------
    removed : tuple of Effect
        For the features, with the most harmful removal first.
    added : tuple of Effect
        For the candidates, with the most helpful first.
    aleatoric : Spread
        Mean aleatoric uncertainty with the features as they are, in the measure's unit.
    epistemic : Spread
        The same for epistemic uncertainty.
    loss_name : {"log loss", "squared error"}
        Log loss is in bits; squared error is in the target's unit, squared.
    loss : float
        The held-out loss with the features as they are.
    sentence : str
        The finding in words.
    rows_used : int
        The rows of the table, or of the sample that ``max_rows`` allowed.
    notes : tuple of str
        Sentences on any sampling, columns left untried, duplicate rows and rare classes.
    """

    removed: tuple[Effect, ...]
    added: tuple[Effect, ...]
    aleatoric: Spread
    epistemic: Spread
    loss_name: str
    loss: float
    sentence: str
    rows_used: int
    notes: tuple[str, ...]


@streamed
def feature_effects(
    model: Any,
    X: Any,
    y: Any,
    candidates: Any = None,
    *,
    max_features: int = 10,
    max_rows: int = 2_000,
    groups: Any = AUTO,
    time: Any = AUTO,
    cv: Any = None,
    measure: str | None = None,
    seed: int = 0,
) -> Stream[FeatureEffects]:
    """Refit without each feature, and with each candidate, on the same three folds.

    One column changes at a time, so redundant features hide each other, and candidates that help
    only together are missed. ``feature_effects.stream`` takes the same arguments and yields a
    result after each fit.

    Parameters
    ----------
    model : estimator
        From ``make_model``. It is cloned, and never fitted itself.
    X : DataFrame or array of shape (rows, features)
        In raw units. A DataFrame may hold categories, dates and missing values.
    y : array-like of shape (rows,)
        Class labels, or numbers in regression.
    candidates : DataFrame or array of shape (rows, candidates), optional
        Further columns to try, for the rows of ``X`` in the same order.
    max_features : int, default 10
        Of more features, or more candidates, a forest's importances pick this many to try.
    max_rows : int, default 2000
        Of a larger table, a random sample of this many rows is used.
    groups : "auto", None, str or array-like of shape (rows,), default "auto"
        Each row's subject, as in ``out_of_fold``.
    time : "auto", None, str or array-like of shape (rows,), default "auto"
        Each row's time, likewise.
    cv : splitter, int or iterable of (train, test), optional
        The splits to use, likewise.
    measure : str, optional
        A key of ``uqcore.MEASURES``. By default entropy, or variance in regression.
    seed : int, default 0
        Fixes the splits and any sampling, and seeds a model that has no seed of its own.

    Returns
    -------
    FeatureEffects
        The change in held-out loss and in uncertainty for each column tried.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> found = ev.feature_effects(model, data.X[["x2"]], data.y, candidates=data.X[["x1"]])
    >>> [(effect.feature, effect.clear) for effect in found.added]
    [('x1', True)]
    """
    check_count("max_features", max_features, 1)
    given = {"max_rows": max_rows, "every_row": False, "groups": groups, "time": time, "cv": cv}
    problem = make_problem(model, X, y, measure, None, seed, min_rows=MIN_ROWS, **given)
    extra = _aligned(candidates, len(X), problem)
    names, width = [*problem.X.columns, *extra.columns], problem.X.shape[1]
    table = pd.concat([problem.X.reset_index(drop=True), extra], axis=1, ignore_index=True)
    both, used, notes = replace(problem, X=table), list(range(width)), problem.notes
    tried: list[int] = []
    for noun, first, end in (("features", 0, width), ("candidates", width, len(names))):
        columns = np.arange(first, end)
        if len(columns) > max_features:
            notes += (f"Of {len(columns):,} {noun}, the {max_features} most promising were tried.",)
            promise = importances(table.iloc[:, :end], problem.y, problem.task, seed)[columns]
            columns = columns[np.argsort(-promise, kind="stable")[:max_features]]
        tried += columns.tolist()
    variants = [used] + [sorted(set(used) ^ {column}) for column in tried]
    folds = problem.folds(_FOLDS)
    notes += problem.fit_notes(max(len(train) for train, _ in folds))
    alpha = ALPHA / 2 / len(names)  # two-sided, and Bonferroni-corrected for all columns
    jobs = [(both, columns, train, test) for train, test in folds for columns in variants]
    effects: dict[int, Effect] = {}

    def summarise(results: list[FoldResult]) -> FeatureEffects:
        unchanged = results[:: len(variants)]
        if latest := (len(results) - 1) % len(variants):  # each fit bears on one column
            column, own = tried[latest - 1], results[latest :: len(variants)]
            effects[column] = _effect(names[column], unchanged, own, alpha)
        ranked = sorted(effects, key=lambda column: effects[column].loss.mean)
        removed = tuple(effects[column] for column in reversed(ranked) if column < width)
        added = tuple(effects[column] for column in ranked if column >= width)
        loss, loss_name = mean_loss(unchanged), LOSS_NAMES[problem.task]
        sentence = "The evidence is still coming in."
        if len(results) == len(jobs):
            sentence = _sentence(removed, added, problem.task, loss)
        return FeatureEffects(
            removed=removed,
            added=added,
            aleatoric=spread([fit.aleatoric for fit in unchanged]),
            epistemic=spread([fit.epistemic for fit in unchanged]),
            loss_name=loss_name,
            loss=loss,
            sentence=sentence,
            rows_used=len(problem),
            notes=notes,
        )

    return stream(_with_columns, jobs, summarise)


def _aligned(candidates: Any, count: int, problem: Problem) -> pd.DataFrame:
    if candidates is None or 0 in np.shape(candidates)[1:]:
        return pd.DataFrame(index=range(len(problem)))
    frame = as_frame(candidates)
    if len(frame) != count:
        raise InputError(f"The candidates have {len(frame):,} rows, the features {count:,}.")
    return frame.iloc[problem.positions].reset_index(drop=True)


def _with_columns(problem: Problem, columns: list[int], train: Array, test: Array) -> FoldResult:
    X = problem.X.iloc[:, columns] if columns else pd.DataFrame(np.zeros(len(problem)))
    return evaluate_fold(replace(problem, X=X), train, test)


def _effect(name: Any, before: list[FoldResult], after: list[FoldResult], alpha: float) -> Effect:
    pairs, loss = list(zip(before, after, strict=False)), loss_change(before, after, alpha)
    return Effect(
        feature=name,
        aleatoric=spread([b.aleatoric - a.aleatoric for a, b in pairs]),
        epistemic=spread([b.epistemic - a.epistemic for a, b in pairs]),
        loss=loss,
        clear=loss.low > 0 or loss.high < 0,
    )


def _sentence(
    removed: tuple[Effect, ...], added: tuple[Effect, ...], task: Task, loss: float
) -> str:
    """Give changes as shares: with fewer folds and rows, the loss differs from ``quality``'s."""

    def move(effect: Effect) -> str:
        before, after = readable(np.array([loss, loss + effect.loss.mean]), task)
        name, ratio = loss_in_words(loss, task)[0], after / before if before else np.inf
        if ratio < 2:
            return f"the held-out {name} by {percent(abs(ratio - 1))}"
        return f"the held-out {name} " + (f"{ratio:.1f}-fold" if ratio < 10 else "many times over")

    found = []
    if helpful := [effect for effect in added if effect.loss.high < 0]:
        found.append(f"Adding {quoted(helpful[0].feature)} cuts {move(helpful[0])}.")
        if helpful[1:]:
            found.append(f"Also of help: {listed(effect.feature for effect in helpful[1:])}.")
    elif added:
        found.append("No single candidate clearly helps.")
    if needed := [effect for effect in removed if effect.loss.low > 0]:
        found.append(
            f"Of the present features, {quoted(needed[0].feature)} matters most: removing it "
            f"raises {move(needed[0])}."
        )
    else:
        found.append(
            "None of the present features stands out: removing any one alone does no clear harm."
        )
    if harmful := [effect.feature for effect in reversed(removed) if effect.loss.high < 0]:
        found.append(f"Predictions are better without {listed(harmful)}.")
    return " ".join(found)
