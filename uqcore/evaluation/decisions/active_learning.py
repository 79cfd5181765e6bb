"""Pool-based active learning, simulated on rows whose labels are hidden until queried."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from math import ceil, comb
from typing import Any

import numpy as np
from scipy.special import stdtrit

from ...data.structure import AUTO
from ...errors import InputError
from ...input_checks import check_count, check_limit
from ...results import Array
from ...wording import joined
from ..metrics import SCORE_NAMES, Spread, errors, format_score, score, spread
from ..streaming import Stream, stream, streamed
from ..validation.problem import Problem, make_problem
from .ranking import choose_batch

#: Each strategy's name in a sentence.
STRATEGIES = {
    "epistemic": "epistemic",
    "random": "random",
    "total": "total",
    "aleatoric": "aleatoric",
    "likelihood": "relative-likelihood",
}
_MIN_ROWS = 20  # leaves a pool beyond the starting rows after 30% are held out
_START_ROWS = 10  # few, because strategies differ most while labels are scarce
_STEPS = 12  # refits along a learning curve by default; the time grows in proportion
_MIN_RUNS = 3  # with fewer, a t-test has a single degree of freedom or none
_ALPHA = 0.05  # the usual level: two-sided, and shared among all pairs of strategies
_ROUNDING = 1e-12  # identical curves must not differ by floating-point error


@dataclass(frozen=True, eq=False)
class Run:
    """One run of a simulation: a split and starting rows that all strategies share.

    Attributes
    ----------
    pool : ndarray of int, shape (pool rows,)
        Input positions of the rows that may be labelled, the starting rows among them. Their
        features set the model's scales. All runs' pools are cut to the size of the smallest.
    held_out : ndarray of int, shape (test rows,)
        Input positions of the test rows.
    order : dict of str to ndarray of shape (labelled rows,)
        For each strategy: input positions of the starting rows, then of the rows that it queried.
    scores : dict of str to ndarray of shape (steps,)
        For each strategy: its accuracy, or RMSE in the target's unit, on the test rows.
    """

    pool: Array
    held_out: Array
    order: dict[str, Array]
    scores: dict[str, Array]


@dataclass(frozen=True, eq=False)
class Simulation:
    """Learning curves of labelling strategies, and their comparison.

    At step i of a run, a strategy's model has seen ``run.order[strategy][:labels[i]]``.

    Attributes
    ----------
    score_name : {"accuracy", "RMSE"}
        Accuracy is a share; RMSE is in the target's unit.
    labels : ndarray of int, shape (steps,)
        The number of labelled rows at each step.
    runs : tuple of Run
        The runs that are complete. A partial result may hold a first run with some strategies.
    curves : dict of str to Spread
        For each strategy: its test score over the runs, as arrays of shape (steps,).
    areas : dict of str to Spread
        For each strategy: its curve's mean height after the first step.
    beats : tuple of (str, str)
        The pairs (better, worse) that differ by a paired t-test, at 5% for all pairs together.
    winner : str or None
        The strategy that beats all others, if there is one.
    sentence : str
        The finding in words.
    rows_used : int
        The rows of the table, or of the sample that ``max_rows`` allowed.
    notes : tuple of str
        Sentences on any sampling, duplicate rows and rare classes.
    """

    score_name: str
    labels: Array
    runs: tuple[Run, ...]
    curves: dict[str, Spread]
    areas: dict[str, Spread]
    beats: tuple[tuple[str, str], ...]
    winner: str | None
    sentence: str
    rows_used: int
    notes: tuple[str, ...]


def strategies_for(model: Any, classes: int) -> list[str]:
    """List the labelling strategies that apply to a model.

    Parameters
    ----------
    model : estimator
        From ``make_model``, fitted or not.
    classes : int
        The number of classes; 0 in regression.

    Returns
    -------
    list of str
        Keys of ``STRATEGIES``. "likelihood" is among them only if the model offers that measure.
    """
    return [name for name in STRATEGIES if name != "likelihood" or name in model.measures(classes)]


@streamed
def simulate_labelling(
    model: Any,
    X: Any,
    y: Any,
    *,
    strategies: Sequence[str] | None = None,
    start: int | None = None,
    budget: int | None = 60,
    batch: int | None = None,
    runs: int = 10,
    max_rows: int = 2_000,
    groups: Any = AUTO,
    time: Any = AUTO,
    cv: Any = None,
    classes: Sequence[Any] | None = None,
    measure: str | None = None,
    seed: int = 0,
) -> Stream[Simulation]:
    """Simulate active learning, and compare strategies for choosing the rows to label.

    Each run holds out 30% of the rows and hides the labels of the rest. All strategies start from
    the same rows. ``simulate_labelling.stream`` takes the same arguments and yields a result after
    each strategy of each run.

    Parameters
    ----------
    model : estimator
        From ``make_model``. It is cloned, and never fitted itself.
    X : DataFrame or array of shape (rows, features)
        In raw units. A DataFrame may hold categories, dates and missing values.
    y : array-like of shape (rows,)
        Class labels, or numbers in regression.
    strategies : sequence of str, optional
        Keys of ``STRATEGIES``. By default, all that apply to the model.
    start : int, optional
        The rows labelled at first. By default 10, or the number of classes if that is more, but
        at most half of the pool.
    budget : int or None, default 60
        The number of labels to query. None queries until the pool is empty.
    batch : int, optional
        The labels queried between fits. By default a twelfth of the budget.
    runs : int, default 10
        The number of random splits. A comparison needs at least three.
    max_rows : int, default 2000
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
    Simulation
        Each strategy's accuracy or RMSE against the number of labels, and which ones differ.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> found = ev.simulate_labelling(
    ...     model, data.X, data.y, strategies=["epistemic", "random"], budget=10, batch=5, runs=3
    ... )
    >>> found.labels.tolist(), found.curves["epistemic"].mean.shape
    ([10, 15, 20], (3,))
    """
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
    offered = strategies_for(problem.model, len(problem.classes))
    names = list(dict.fromkeys(offered if strategies is None else strategies))
    if not names or set(names) - set(offered):
        raise InputError(f"The strategies that apply here are {', '.join(offered)}.")
    for name, value in {"start": start, "budget": budget, "batch": batch}.items():
        check_limit(name, value)
    check_count("runs", runs, 1)
    rng = np.random.default_rng(seed)
    splits = problem.holdouts(runs)
    size = min(len(pool) for pool, _ in splits)
    splits = [(problem.stratified_sample(pool, size, rng), test) for pool, test in splits]
    first = start or min(max(_START_ROWS, len(problem.classes)), size // 2)
    if first >= size:
        raise InputError(f"The pool has {size} rows, so start with fewer than that, not {first}.")
    last = min(first + (budget or size), size)
    labels = np.r_[first : last : batch or ceil((last - first) / _STEPS), last]
    problem = replace(problem, notes=problem.notes + problem.fit_notes(last))

    def summarise(results: list[tuple[Array, Array]]) -> Simulation:
        finished = []
        for i, (pool, test) in enumerate(splits[: max(len(results) // len(names), 1)]):
            own = dict(zip(names, results[i * len(names) :], strict=False))
            order = {name: problem.positions[asked] for name, (asked, _) in own.items()}
            scores = {name: curve for name, (_, curve) in own.items()}
            finished.append(Run(problem.positions[pool], problem.positions[test], order, scores))
        return _compare(problem, labels, finished)

    jobs = [(problem, pool, test, name, labels) for pool, test in splits for name in names]
    return stream(_run_strategy, jobs, summarise)


def _run_strategy(
    problem: Problem, pool: Array, test: Array, strategy: str, labels: Array
) -> tuple[Array, Array]:
    """Return the rows in the order queried, and the test score at each number of ``labels``.

    The pool comes shuffled, so taking it in order is random sampling, and ties break at random.
    """
    asked, waiting = pool[: labels[0]], pool[labels[0] :]
    reference, held_out, curve = problem.X.iloc[pool], problem.X.iloc[test], []
    kind, measure = (
        ("epistemic", strategy) if strategy == "likelihood" else (strategy, problem.measure)
    )
    for batch in np.diff(labels, append=labels[-1]):
        fitted = problem.fit(asked, reference)
        curve.append(score(errors(fitted.assess(held_out), problem.y[test]).mean(), problem.task))
        picks = np.arange(batch)
        if batch and strategy != "random":
            X = problem.X.iloc[waiting]
            picks = choose_batch(fitted, X, getattr(fitted.assess(X, measure), kind), batch)
        asked, waiting = np.r_[asked, waiting[picks]], np.delete(waiting, picks)
    return asked, np.array(curve)


def _compare(problem: Problem, labels: Array, runs: list[Run]) -> Simulation:
    curves = {name: np.array([run.scores[name] for run in runs]) for name in runs[0].scores}
    heights = {name: curve[:, 1:].mean(axis=1) for name, curve in curves.items()}
    merit = {name: height if problem.classes else -height for name, height in heights.items()}
    ranked = sorted(merit, key=lambda name: -merit[name].mean())
    beats = tuple(
        (a, b) for a, b in permutations(ranked, 2) if _significant(merit[a] - merit[b], len(ranked))
    )
    best, name = ranked[0], SCORE_NAMES[problem.task]
    beaten = [worse for better, worse in beats if better == best]
    if len(runs) < _MIN_RUNS or len(ranked) < 2:
        sentence = "A comparison needs at least two strategies and three runs."
    elif not beats:
        sentence = f"Over {len(runs)} runs, the strategies cannot be told apart."
    else:
        level = format_score(heights[best].mean(), problem.task)
        sentence = f"{STRATEGIES[best].capitalize()} sampling did best, with a mean {name} of "
        sentence += f"{level} over {len(runs)} runs. {_findings(ranked, beats)}"
    return Simulation(
        score_name=name,
        labels=labels,
        runs=tuple(runs),
        curves={name: spread(curve) for name, curve in curves.items()},
        areas={name: spread(height) for name, height in heights.items()},
        beats=beats,
        winner=best if beaten and beaten == ranked[1:] else None,
        sentence=sentence,
        rows_used=len(problem),
        notes=problem.notes,
    )


def _significant(leads: Array, strategies: int) -> bool:
    """Test a lead by a paired t-test over the runs, Bonferroni-corrected for all pairs."""
    if len(leads) < _MIN_RUNS:
        return False
    critical = stdtrit(len(leads) - 1, 1 - _ALPHA / 2 / comb(strategies, 2))
    return bool(leads.mean() > critical * leads.std(ddof=1) / len(leads) ** 0.5 + _ROUNDING)


def _findings(ranked: list[str], beats: tuple[tuple[str, str], ...]) -> str:
    """Say what the best strategy beat, and what else beat epistemic or random sampling."""
    best, *others = ranked
    beaten = joined([STRATEGIES[name] for name in others if (best, name) in beats])
    level = joined([STRATEGIES[name] for name in others if (best, name) not in beats])
    claims = [f"clearly beat {beaten} sampling"] if beaten else []
    claims += [f"cannot be told apart from {level} sampling"] if level else []
    found = [f"It {', but '.join(claims)}."]
    for reference in ("epistemic", "random"):
        if better := [STRATEGIES[name] for name in others if (name, reference) in beats]:
            found.append(f"{joined(better).capitalize()} sampling beat {reference} sampling.")
    return " ".join(found)
