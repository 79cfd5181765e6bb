"""More rows, better features or another model? Learning curves, and flexible models as a check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import InputError
from ...models import MODELS, make_model
from ...results import Array
from ..metrics import LOSS_NAMES, Spread, baseline, losses, spread
from ..streaming import Stream, stream, streamed
from ..validation.problem import Problem, make_problem
from .fold_losses import MIN_ROWS, Change, FoldResult, evaluate_fold, loss_change, mean_loss
from .verdict import Evidence, Verdict, judge

_FOLDS = 5  # the usual number
_SHARES = np.array([1 / 8, 1 / 4, 1 / 2, 1])  # of the training rows: even steps on a log scale
_QUARTER = 1  # the index of 1/4 in _SHARES, where the last fourfold step starts
_RIVALS = ("gp", "forest")  # one for smooth patterns, one for sharp ones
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
    sizes : ndarray of int, shape (4,)
        The mean number of training rows at each point of the curves.
    aleatoric : Spread
        Mean aleatoric uncertainty of the test rows: arrays of shape (4,), in the measure's unit.
    epistemic : Spread
        The same for epistemic uncertainty.
    loss_name : {"log loss", "squared error"}
        Log loss is in bits; squared error is in the target's unit, squared.
    loss : Spread
        The held-out loss, as arrays of shape (4,).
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
    rivals: Sequence[str] = _RIVALS,
    max_rows: int = 5_000,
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
    max_rows : int, default 5000
        Of a larger table, a random sample of this many rows is used. The curves also end at the
        model's own ``max_rows``.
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
    problem = make_problem(
        model, X, y, measure, None, seed, min_rows=MIN_ROWS, max_rows=max_rows, every_row=False
    )
    rng = np.random.default_rng(seed)
    repeats = _SMALL_TABLE_REPEATS if len(problem) < _SMALL_TABLE_ROWS else 1
    folds = problem.folds(_FOLDS, repeats)
    largest = max(len(train) for train, _ in folds)
    # Beyond the model's own max_rows the curve would go flat, and the features would be blamed.
    size = problem.fit_size(largest)
    folds = [(problem.stratified_sample(train, size, rng), test) for train, test in folds]
    sizes = np.ceil(np.outer([len(train) for train, _ in folds], _SHARES)).astype(int)
    checks = _rivals(problem, rivals)
    jobs = []
    for (train, test), counts in zip(folds, sizes, strict=True):
        jobs += [(problem, train[:count], test) for count in counts]
        jobs += [(rival, train, test) for rival in checks.values()]
    each = len(_SHARES) + len(checks)
    baselines = [
        losses(baseline(problem.y[train], len(problem.classes), len(test)), problem.y[test])
        for train, test in folds
    ]
    notes = problem.notes + problem.fit_notes(largest)
    if len(problem) == max_rows < len(X) or size < largest:
        notes += ("The verdict is about that sample: the table itself holds more rows.",)
    for title, rival in checks.items():
        if (used := rival.fit_size(size)) < size:
            notes += (f"The check by another model ({title}) used a sample of {used:,} rows.",)

    def summarise(results: list[FoldResult]) -> Diagnosis:
        curve = [results[i::each] for i in range(len(_SHARES))]
        others = {title: results[i::each] for i, title in enumerate(checks, len(_SHARES))}
        step = loss_change(curve[-1], curve[_QUARTER])
        evidence = Evidence(
            task=problem.task,
            loss=mean_loss(curve[-1]),
            baseline_loss=float(np.concatenate(baselines[: len(curve[-1])]).mean()),
            # If the removable loss falls as 1 / √rows, each fourfold step gains half of the last.
            from_rows=Change(step.mean / 2, step.low / 2, step.high / 2),
            from_models={title: loss_change(own, curve[-1]) for title, own in others.items()},
            events=_count_events(problem),
        )
        early: tuple[Verdict, str] = "unclear", "The evidence is still coming in."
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

    return stream(evaluate_fold, jobs, summarise, every=each)


def _rivals(problem: Problem, names: Sequence[str]) -> dict[str, Problem]:
    """Pose the same problem to each flexible model that is not the one being diagnosed."""
    rivals = {}
    for name in names:
        rival = make_model(name, problem.task, random_state=problem.model.random_state)
        same_family = type(rival) is type(problem.model)
        if not same_family or rival.get_params() != problem.model.get_params():
            rivals[MODELS[name].title] = replace(
                problem, model=rival, measure=rival.default_measure
            )
    if not rivals:
        raise InputError("rivals must name at least one model other than the one to diagnose.")
    return rivals


def _count_events(problem: Problem) -> int:
    """Count the distinct rows outside the most common class; in regression, half of them all."""
    distinct = problem.y[np.unique(problem.clusters, return_index=True)[1]]
    if not problem.classes:
        return len(distinct) // 2
    return len(distinct) - int(np.bincount(distinct).max())
