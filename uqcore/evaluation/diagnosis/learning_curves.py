"""More rows, better features or another model? Learning curves, and flexible models as a check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...data.structure import AUTO
from ...errors import InputError
from ...models import MODELS, make_model
from ...results import Array
from ...wording import quoted
from ..metrics import LOSS_NAMES, Spread, baseline, losses, spread
from ..streaming import Stream, stream, streamed
from ..validation.cross_validation import HeldOut
from ..validation.problem import Problem, make_problem
from .fold_losses import MIN_ROWS, FoldResult, evaluate_fold, fold_result, loss_change, mean_loss
from .verdict import Evidence, Verdict, extrapolate, judge

_FOLDS = 5  # the usual number
_QUARTER = 1 / 4  # of the training rows: where the step starts that the verdict rests on
_LEAST_FITTED = 2
RIVALS = ("gp", "forest")  # one for smooth patterns, one for sharp ones
# On a small table the verdict depends on the folds drawn, so cross-validation is repeated. On 150
# samples of 40 clean moons, one to five repeats found "rows" 132, 138, 140, 143 and 142 times.
_SMALL_TABLE_ROWS = 100
_SMALL_TABLE_REPEATS = 4


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Learning curves, and a verdict on what limits the model. Each ``Spread`` is over the folds.

    Attributes
    ----------
    verdict : {"rows", "features", "model", "unclear"}
        What to improve. Every partial result says "unclear".
    sentence : str
        The finding in words.
    sizes : ndarray of int, shape (points,)
        The mean number of training rows at each point of the curves.
    aleatoric : Spread
        Mean aleatoric uncertainty of the test rows, of shape (points,), in the measure's unit.
    epistemic : Spread
        The same for epistemic uncertainty.
    loss_name : {"log loss", "squared error"}
        Log loss is in bits; squared error is in the target's unit, squared.
    loss : Spread
        The held-out loss, as arrays of shape (points,).
    rivals : dict of str to Spread
        The loss of each flexible model at the largest size, by the model's title.
    evidence : Evidence
        The figures that the verdict rests on.
    rows_used : int
        The rows of the table, or of the sample that ``max_rows`` allowed.
    notes : tuple of str
        Sentences on any sampling, duplicate rows and rare classes.
    """

    verdict: Verdict
    sentence: str
    sizes: Array
    aleatoric: Spread
    epistemic: Spread
    loss_name: str
    loss: Spread
    rivals: dict[str, Spread]
    evidence: Evidence
    rows_used: int
    notes: tuple[str, ...]


@streamed
def diagnose(
    model: Any,
    X: Any,
    y: Any,
    *,
    rivals: Sequence[str] = RIVALS,
    shares: Sequence[float] = (1 / 8, 1 / 2),
    held_out: Sequence[HeldOut] = (),
    max_rows: int = 5_000,
    groups: Any = AUTO,
    time: Any = AUTO,
    cv: Any = None,
    measure: str | None = None,
    seed: int = 0,
) -> Stream[Diagnosis]:
    """Diagnose whether more rows, better features or another model would help most.

    The model is cross-validated with an eighth, a quarter, half and all of the training rows, and
    compared with flexible rivals. The verdict rests on held-out loss, not on the model's own
    uncertainty. ``diagnose.stream`` takes the same arguments and yields a result after each fold.

    Parameters
    ----------
    model : estimator
        From ``make_model``. It is cloned, and never fitted itself.
    X : DataFrame or array of shape (rows, features)
        In raw units. A DataFrame may hold categories, dates and missing values.
    y : array-like of shape (rows,)
        Class labels, or numbers in regression.
    rivals : sequence of str, default ("gp", "forest")
        Names in ``MODELS``, to check whether another model does better. On real tables,
        ``"stack"`` is a stricter check, and a slower one.
    shares : sequence of float, default (1/8, 1/2)
        The shares of the training rows at which to draw the curves, besides a quarter and all.
    held_out : sequence of HeldOut, optional
        Results of ``out_of_fold`` for the model or for rivals, with the same rows, splits and seed.
        Their fits are not repeated, and their sample takes the place of ``max_rows``.
    max_rows : int, default 5000
        Of a larger table, a random sample of this many rows is used. The curves also end at the
        model's own ``max_rows``.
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
    Diagnosis
        The verdict, and learning curves of loss and uncertainty.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> rings = uq.WORLDS["rings"].sample(100)
    >>> ev.diagnose(uq.make_model("linear"), rings.X, rings.y).verdict
    'model'
    """
    if not all(0 < share <= 1 for share in shares):
        raise InputError(f"shares of the training rows are above 0 and up to 1, not {shares!r}.")
    steps = sorted({*shares, _QUARTER, 1})
    # To get the folds of ``out_of_fold``, the problem must have its rows and classes.
    classes = held_out[0].classes or None if held_out else None
    given = {"groups": groups, "time": time, "cv": cv, "every_row": bool(held_out)}
    given["max_rows"] = None if held_out else max_rows
    problem = make_problem(model, X, y, measure, classes, seed, min_rows=MIN_ROWS, **given)
    repeats = _SMALL_TABLE_REPEATS if len(problem) < _SMALL_TABLE_ROWS else 1
    folds = problem.folds(_FOLDS - problem.scheme.is_forward, repeats)
    is_known = ~np.isnan(problem.y)
    folds = [(train[is_known[train]], test[is_known[test]]) for train, test in folds]
    largest = max(len(train) for train, _ in folds)
    # Beyond the model's own max_rows the curve would go flat, and the features would be blamed.
    size = min([problem.fit_size(largest), *(each.rows_fitted for each in held_out[:1])])
    rng = np.random.default_rng(seed)
    folds = [(_in_order_of_arrival(problem, train, size, rng), test) for train, test in folds]
    sizes = np.ceil(np.outer([len(train) for train, _ in folds], steps)).astype(int)
    sizes = np.maximum(sizes, _LEAST_FITTED)
    checks = {
        title: replace(problem, model=rival, measure=rival.default_measure)
        for title, rival in other_models(problem.model, rivals).items()
    }
    jobs: list[tuple[Any, ...]] = []
    for (train, test), counts in zip(folds, sizes, strict=True):
        jobs += [(problem, train[:count], test, None) for count in counts[:-1]]
        for own in (problem, *checks.values()):
            jobs.append((own, train, test, _known_result(own, test, held_out)))
    each = len(steps) + len(checks)
    baselines = [
        losses(baseline(problem.y[train], len(problem.classes), len(test)), problem.y[test])
        for train, test in folds
    ]
    notes = (*problem.notes, *problem.fit_notes(largest), *_arrival_notes(problem))
    if len(problem) == max_rows < len(X) or size < largest:
        notes += (f"The verdict is about {size:,} training rows: the table itself holds more.",)
    for title, rival in checks.items():
        if (used := rival.fit_size(size)) < size:
            notes += (f"The check by another model ({title}) used a sample of {used:,} rows.",)

    def summarise(results: list[FoldResult]) -> Diagnosis:
        curve = [results[i::each] for i in range(len(steps))]
        others = {title: results[i::each] for i, title in enumerate(checks, len(steps))}
        evidence = Evidence(
            task=problem.task,
            loss=mean_loss(curve[-1]),
            baseline_loss=float(np.concatenate(baselines[: len(curve[-1])]).mean()),
            from_rows=extrapolate(loss_change(curve[-1], curve[steps.index(_QUARTER)])),
            from_models={title: loss_change(own, curve[-1]) for title, own in others.items()},
            events=_count_events(problem),
        )
        early: tuple[Verdict, str] = "unclear", "No verdict yet: the fits are still running."
        verdict, sentence = judge(evidence) if len(results) == len(jobs) else early
        by_fold = list(zip(*curve, strict=True))
        return Diagnosis(
            verdict=verdict,
            sentence=sentence,
            sizes=sizes.mean(axis=0).round().astype(int),
            aleatoric=spread([[fit.aleatoric for fit in fold] for fold in by_fold]),
            epistemic=spread([[fit.epistemic for fit in fold] for fold in by_fold]),
            loss_name=LOSS_NAMES[problem.task],
            loss=spread([[fit.losses.mean() for fit in fold] for fold in by_fold]),
            rivals={name: spread([f.losses.mean() for f in own]) for name, own in others.items()},
            evidence=evidence,
            rows_used=len(problem),
            notes=notes,
        )

    return stream(_unless_known, jobs, summarise, every=each)


def _in_order_of_arrival(
    problem: Problem, train: Array, size: int, rng: np.random.Generator
) -> Array:
    """Sample training rows, and order them so that each prefix is what a smaller table would be.

    A smaller table has fewer subjects or a shorter history, not fewer rows of each.
    """
    train = problem.stratified_sample(train, size, rng)
    if (times := problem.structure.times) is not None:
        return train[np.argsort(-times[train], kind="stable")]
    if problem.scheme.group is None:
        return train
    turns = rng.permutation(int(problem.clusters.max()) + 1)
    return train[np.argsort(turns[problem.clusters[train]], kind="stable")]


def _arrival_notes(problem: Problem) -> tuple[str, ...]:
    if problem.structure.times is not None:
        return ("More rows here means a longer history.",)
    group = problem.scheme.group
    return () if group is None else (f"More rows here means more of {quoted(group)}.",)


def _known_result(problem: Problem, test: Array, held_out: Sequence[HeldOut]) -> FoldResult | None:
    """Look up a fold among the results that the caller already has."""
    for found in held_out:
        if _are_alike(found.model, problem.model) and found.measure == problem.measure:
            for split in found.each:
                if np.array_equal(split.rows, test):
                    return fold_result(problem, test, split.assessment)
    return None


def _unless_known(
    problem: Problem, train: Array, test: Array, known: FoldResult | None
) -> FoldResult:
    return known or evaluate_fold(problem, train, test)


def _are_alike(one: Any, other: Any) -> bool:
    return type(one) is type(other) and one.get_params() == other.get_params()


def other_models(model: Any, names: Sequence[str]) -> dict[str, Any]:
    """Make each of these models that is not the one being diagnosed, and key it by its title."""
    rivals = {}
    for name in names:
        rival = make_model(name, model.task, random_state=model.random_state)
        if not _are_alike(rival, model):
            rivals[MODELS[name].title] = rival
    if not rivals:
        raise InputError("rivals must name at least one model other than the one to diagnose.")
    return rivals


def _count_events(problem: Problem) -> int:
    """Count the distinct rows outside the most common class; in regression, half of them all."""
    distinct = problem.y[np.unique(problem.clusters, return_index=True)[1]]
    if not problem.classes:
        return len(distinct) // 2
    return len(distinct) - int(np.bincount(distinct).max())
