"""Active learning, replayed on rows whose labels are known but hidden until asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from math import ceil, comb
from typing import Any

import numpy as np
from scipy.special import stdtrit

from ..errors import InputError
from ..results import Array
from .labelling import choose_batch
from .repeats import Stream, Streamed, stream
from .rows import Rows, check_count, prepare
from .scores import SCORE_NAMES, Spread, errors, joined, score, spread, worded

#: Each strategy's name in a sentence.
STRATEGIES = {
    "epistemic": "epistemic",
    "random": "random",
    "total": "total",
    "aleatoric": "aleatoric",
    "likelihood": "relative-likelihood",
}
_STEPS = 12


@dataclass(frozen=True, eq=False)
class Run:
    """One start, shared by all strategies. Arrays of rows hold positions in the input."""

    #: The rows that may be labelled, the start among them. Their features set the model's scales.
    pool: Array
    held_out: Array
    #: For each strategy: the starting rows, then the others in the order in which it asked.
    order: dict[str, Array]
    #: For each strategy: its accuracy, or RMSE, on the held-out rows at each step.
    scores: dict[str, Array]


@dataclass(frozen=True, eq=False)
class Simulation:
    """At step i of a run, a strategy's model has seen ``run.order[strategy][:labels[i]]``."""

    #: "accuracy" or "RMSE".
    score_name: str
    labels: Array
    runs: tuple[Run, ...]
    curves: dict[str, Spread]
    #: Each curve's mean height after the start.
    areas: dict[str, Spread]
    #: The pairs (better, worse) that differ by more than chance explains.
    beats: tuple[tuple[str, str], ...]
    #: The strategy that beats all others, if there is one.
    winner: str | None
    sentence: str
    rows_used: int
    notes: tuple[str, ...]


def strategies_for(model: Any, classes: int) -> list[str]:
    """The strategies that apply to a model with that many classes."""
    return [name for name in STRATEGIES if name != "likelihood" or name in model.measures(classes)]


@Streamed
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
    classes: Sequence[Any] | None = None,
    measure: str | None = None,
    seed: int = 0,
) -> Stream[Simulation]:
    """Let each strategy ask for labels from the same starts, and score it on 30% held-out rows.

    Parameters
    ----------
    start : the rows labelled at first; by default 10, or one for each class if that is more.
    budget : the labels to ask for. None asks until the pool is empty.
    batch : the labels asked for between fits; by default a twelfth of the budget.
    """
    rows = prepare(model, X, y, measure, classes, seed, least=20, most=max_rows)
    offered = strategies_for(rows.model, len(rows.classes))
    names = list(dict.fromkeys(offered if strategies is None else strategies))
    if not names or set(names) - set(offered):
        raise InputError(f"The strategies that apply here are {', '.join(offered)}.")
    for name, value in {"start": start, "budget": budget, "batch": batch, "runs": runs}.items():
        check_count(name, 1 if value is None else value, 1)
    rng = np.random.default_rng(seed)
    splits = [rows.split(0.3, rng) for _ in range(runs)]
    size = min(len(pool) for pool, _ in splits)
    splits = [(rows.shuffled(pool, rng)[:size], test) for pool, test in splits]
    first = start or min(max(10, len(rows.classes)), size // 2)
    if first >= size:
        raise InputError(f"The pool has {size} rows, so start with fewer than that, not {first}.")
    last = min(first + (budget or size), size)
    labels = np.r_[first : last : batch or ceil((last - first) / _STEPS), last]

    def summarise(results: list[tuple[Array, Array]]) -> Simulation:
        finished = []
        for i, (pool, test) in enumerate(splits[: max(len(results) // len(names), 1)]):
            own = dict(zip(names, results[i * len(names) :], strict=False))
            order = {name: rows.positions[asked] for name, (asked, _) in own.items()}
            scores = {name: curve for name, (_, curve) in own.items()}
            finished.append(Run(rows.positions[pool], rows.positions[test], order, scores))
        return _compare(rows, labels, finished)

    jobs = [(rows, pool, test, name, labels) for pool, test in splits for name in names]
    return stream(_play, jobs, summarise)


def _play(
    rows: Rows, pool: Array, test: Array, strategy: str, labels: Array
) -> tuple[Array, Array]:
    """The pool comes shuffled, so taking it in order is random sampling, and ties fall by lot."""
    asked, waiting = pool[: labels[0]], pool[labels[0] :]
    reference, held_out, curve = rows.X.iloc[pool], rows.X.iloc[test], []
    kind, measure = (
        ("epistemic", strategy) if strategy == "likelihood" else (strategy, rows.measure)
    )
    for batch in np.diff(labels, append=labels[-1]):
        fitted = rows.fit(asked, reference)
        curve.append(score(errors(fitted.assess(held_out), rows.y[test]).mean(), rows.task))
        picks = np.arange(batch)
        if batch and strategy != "random":
            X = rows.X.iloc[waiting]
            picks = choose_batch(fitted, X, getattr(fitted.assess(X, measure), kind), batch)
        asked, waiting = np.r_[asked, waiting[picks]], np.delete(waiting, picks)
    return asked, np.array(curve)


def _compare(rows: Rows, labels: Array, runs: list[Run]) -> Simulation:
    curves = {name: np.array([run.scores[name] for run in runs]) for name in runs[0].scores}
    heights = {name: curve[:, 1:].mean(axis=1) for name, curve in curves.items()}
    merit = {name: height if rows.classes else -height for name, height in heights.items()}
    ranked = sorted(merit, key=lambda name: -merit[name].mean())
    beats = tuple(
        (a, b) for a, b in permutations(ranked, 2) if _clear(merit[a] - merit[b], len(ranked))
    )
    best, name = ranked[0], SCORE_NAMES[rows.task]
    beaten = [worse for better, worse in beats if better == best]
    if len(runs) < 3 or len(ranked) < 2:
        sentence = "A comparison needs at least two strategies and three runs."
    elif not beats:
        sentence = f"Over {len(runs)} runs, the strategies cannot be told apart."
    else:
        level = worded(heights[best].mean(), rows.task)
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
        rows_used=len(rows),
        notes=rows.notes,
    )


def _clear(leads: Array, strategies: int) -> bool:
    """A paired t-test over the runs, at 5% for all pairs of strategies together."""
    if len(leads) < 3:
        return False
    critical = stdtrit(len(leads) - 1, 1 - 0.025 / comb(strategies, 2))
    return bool(leads.mean() > critical * leads.std(ddof=1) / len(leads) ** 0.5 + 1e-12)


def _findings(ranked: list[str], beats: tuple[tuple[str, str], ...]) -> str:
    """What the best strategy beat and what it did not, then other wins over the two yardsticks."""
    best, *others = ranked
    beaten = joined([STRATEGIES[name] for name in others if (best, name) in beats])
    level = joined([STRATEGIES[name] for name in others if (best, name) not in beats])
    claims = [f"clearly beat {beaten} sampling"] if beaten else []
    claims += [f"cannot be told apart from {level} sampling"] if level else []
    found = [f"It {', but '.join(claims)}."]
    for yardstick in ("epistemic", "random"):
        if better := [STRATEGIES[name] for name in others if (name, yardstick) in beats]:
            found.append(f"{joined(better).capitalize()} sampling beat {yardstick} sampling.")
    return " ".join(found)
