"""Which cases to hand to a person: a threshold on uncertainty, and what it can be expected to do.

The held-out predictions of all splits are pooled, and their rows dealt into five lots. Each lot is
judged by the threshold that the other four chose, so no row vouches for its own choice.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..results import KINDS, Array, Task
from .scores import SCORE_NAMES, Spread, number, percent, score, spread, worded
from .splits import Splits

_LOTS = 5
_SHARE_SLACK = 0.02
_LEAST_KEPT = 0.1  # a target met on a smaller share of the cases is more likely luck


@dataclass(frozen=True, eq=False)
class Abstention:
    """Hand over the cases whose uncertainty is above ``threshold``. Ties are never parted."""

    kind: str
    #: For models fitted like ``Splits.model``. Infinite where all cases are kept, or none.
    threshold: float
    handed_over: Spread
    #: "accuracy" or "RMSE": of all cases before, of the kept ones after (NaN if there are none).
    score_name: str
    before: Spread
    after: Spread
    #: False if no threshold gives the share or the target that was asked for.
    reachable: bool
    sentence: str
    #: For each case, where costs were given.
    cost_before: Spread | None = None
    cost_after: Spread | None = None


#: For each cut: the share kept, and the kept rows' summed squared and plain errors over all rows.
#: Gives the cut to take, and whether it does what was asked.
_Rule = Callable[[Array, Array, Array], tuple[int, bool]]


def abstain(
    splits: Splits,
    kind: str = "total",
    *,
    share: float | None = None,
    target: float | None = None,
    costs: tuple[float, float] | None = None,
) -> Abstention:
    """Choose a threshold by exactly one of three aims.

    Parameters
    ----------
    kind : "total", "aleatoric" or "epistemic"
    share : the share of cases to hand over.
    target : the accuracy, or RMSE, to reach on the rest, handing over as little as possible.
    costs : (an error, a review). In regression an error costs that much for each unit of the
        target that it is off. A reviewed case is taken to end up right.
    """
    if kind not in KINDS:
        raise InputError(f"The kind of uncertainty is one of {', '.join(KINDS)}, not {kind!r}.")
    task, rule = splits.task, _rule(splits.task, share, target, costs)
    doubt = np.concatenate([getattr(split.assessment, kind) for split in splits.each])
    order = doubt.argsort()
    doubt = doubt[order]
    wrong = np.concatenate([split.errors for split in splits.each])[order]
    lots = np.concatenate([split.lots for split in splits.each])[order]
    lots = np.unique(lots, return_inverse=True)[1] % _LOTS
    source = np.repeat(range(len(splits.each)), [len(split.y) for split in splits.each])[order]

    threshold, reachable = _choose(rule, doubt, wrong)
    others = [_choose(rule, doubt[lots != lot], wrong[lots != lot])[0] for lot in range(_LOTS)]
    # To keep all cases, or none, is a rule that needs no estimate of what it will do.
    kept = doubt <= (threshold if np.isinf(threshold) else np.array(others)[lots])

    def by_split(values: Array) -> Array:
        return np.bincount(source, values) / np.bincount(source)

    with np.errstate(invalid="ignore"):
        after = spread(score(by_split(wrong * kept) / by_split(kept), task))
    before, handed = spread(score(by_split(wrong), task)), spread(by_split(~kept))
    sentence = _effect(task, handed.mean, before.mean, after.mean)
    paid: tuple[Spread, Spread] | tuple[None, None] = None, None
    if costs is not None:
        price = costs[0] * np.sqrt(wrong)
        paid = spread(by_split(price)), spread(by_split(np.where(kept, price, costs[1])))
        sentence = _with_costs(sentence, threshold, paid[0].mean, paid[1].mean)
    elif target is not None:
        sentence = _with_target(sentence, task, target, after.mean, reachable)
    elif not reachable:
        sentence = (
            f"No threshold gives that share: cases tie in uncertainty, or are few. {sentence}"
        )
    return Abstention(
        kind, threshold, handed, SCORE_NAMES[task], before, after, reachable, sentence, *paid
    )


def _rule(
    task: Task, share: float | None, target: float | None, costs: tuple[float, float] | None
) -> _Rule:
    if sum(aim is not None for aim in (share, target, costs)) != 1:
        raise InputError("Give exactly one of share, target and costs.")
    if share is not None and not 0 <= share <= 1:
        raise InputError(f"The share to hand over is between 0 and 1, not {share!r}.")
    if target is not None and not 0 <= target <= (1 if task == "classification" else np.inf):
        raise InputError(f"The {SCORE_NAMES[task]} cannot be {target!r}.")
    if costs is not None and not (np.shape(costs) == (2,) and all(0 <= c < np.inf for c in costs)):
        raise InputError("costs are two numbers from 0: that of an error and that of a review.")

    def rule(kept: Array, squared: Array, plain: Array) -> tuple[int, bool]:
        if share is not None:
            miss = np.abs(1 - kept - share)
            return int(miss.argmin()), bool(miss.min() <= _SHARE_SLACK)
        if costs is not None:
            return int((costs[0] * plain + costs[1] * (1 - kept)).argmin()), True
        assert target is not None
        error = (squared / np.maximum(kept, _LEAST_KEPT))[kept >= _LEAST_KEPT]
        met = error <= (1 - target if task == "classification" else target**2) * (1 + 1e-9)
        return int(met.argmax() if met.any() else error.argmin()), bool(met.any())

    return rule


def _cuts(ordered: Array) -> tuple[Array, Array]:
    """Every threshold that makes a difference, from keeping all to none, and how many it keeps."""
    inner = np.flatnonzero(np.diff(ordered))[::-1]
    return np.r_[np.inf, ordered[inner], -np.inf], np.r_[len(ordered), inner + 1, 0]


def _choose(rule: _Rule, ordered: Array, wrong: Array) -> tuple[float, bool]:
    thresholds, kept = _cuts(ordered)
    squared, plain = (np.r_[0, e.cumsum()][kept] / len(wrong) for e in (wrong, np.sqrt(wrong)))
    cut, reachable = rule(kept / len(wrong), squared, plain)
    return float(thresholds[cut]), reachable


def _effect(task: Task, handed: float, before: float, after: float) -> str:
    name, old = SCORE_NAMES[task], worded(before, task)
    if handed == 0:
        return f"With no case handed over, {name} is {old}."
    if np.isnan(after):
        return f"Every case is handed over; the model's own {name} is {old}."
    new, verb = worded(after, task), "raises" if after > before else "lowers"
    change = f"{verb} {name} on the rest from {old} to {new}"
    if new == old:
        change = f"leaves {name} on the rest at {old}"
    return f"Handing over {percent(handed)} of cases {change}."


def _with_target(effect: str, task: Task, target: float, after: float, reachable: bool) -> str:
    aim = worded(target, task)
    if not reachable:
        return (
            f"No threshold reaches an {SCORE_NAMES[task]} of {aim} while keeping a tenth of the "
            f"cases; this one comes closest. {effect}"
        )
    short = after < target if task == "classification" else after > target
    if short and worded(after, task) != aim:
        return f"{effect} The rows that chose the threshold reached {aim}; other rows fall short."
    return effect


def _with_costs(effect: str, threshold: float, before: float, after: float) -> str:
    if threshold == np.inf:
        return f"At these costs no review pays. {effect} A case costs {number(before)} on average."
    change = f"The average cost of a case goes from {number(before)} to {number(after)}"
    return f"{effect} {change}{'.' if after < before else ', so the reviews do not pay.'}"
