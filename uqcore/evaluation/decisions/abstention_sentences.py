"""A rule for abstaining in words. Every figure is read from the result that the words go with."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, logit

from ...measures import MEASURES
from ...wording import counted, joined, number, pair, percent, percents, quoted
from ..metrics import MIN_PROBABILITY, format_score
from ..validation.cross_validation import HeldOut
from ..validation.quality_sentences import which_class
from .costs import HANDED_OVER, CostRule
from .pooling import Pool
from .thresholds import SHARE_TOLERANCE

if TYPE_CHECKING:
    from .abstention import Abstention

#: The probabilities at which a rule for two classes is tried, to find where its answer changes.
_CHANCES = expit(np.linspace(logit(MIN_PROBABILITY), -logit(MIN_PROBABILITY), 10_001))
_RIVALS = {
    "review nothing": "without reviews",
    "review everything": "with everything reviewed",
}


def describe(
    found: Abstention, pool: Pool, share: float | None, target: float | None, name: str | None
) -> list[str]:
    """Write the sentences, the headline first."""
    lead = [_of_rare(found, pool, name)] if pool.rare else []
    is_usual = pool.splits.scheme.rows == "held-out rows"
    opening = "" if lead or is_usual else f"on {pool.splits.scheme.rows}, "
    if found.cost_per_case:
        lead.append(_capital(opening + _cost(found.cost_per_case)))
        rest = _rivals(found.cost_per_case) + _cost_rule(found, pool)
    else:
        effect = _capital(opening + _effect(found, pool))
        lead += [*_unreachable(found, pool, target), *([] if lead else [effect])]
        rest = [effect] * bool(pool.rare) + _shortfall(found, pool, target)
    return [" ".join(lead + _drift(found, pool, share)), *rest, *_false_alarms(found, pool)]


def condition(found: Abstention, pool: Pool) -> str:
    """Say when a case is handed over, in a phrase to follow "where"."""
    if found.cost_rule and (where := _where(found.cost_rule, pool, HANDED_OVER)):
        return where
    if found.cost_per_case and (pool.classes or not np.isfinite(found.threshold)):
        return "a review is the cheapest choice"
    if not np.isfinite(found.threshold):
        return (
            f"{found.kind} uncertainty {'is too high' if found.threshold > 0 else 'has any value'}"
        )
    unit = MEASURES[pool.splits.measure].unit
    if unit == "variance":
        return f"{found.kind} uncertainty is above ±{number(np.sqrt(found.threshold))}"
    limit = number(float(f"{found.threshold:.2g}"))
    return f"{found.kind} uncertainty is above {limit}{' bits' * (unit == 'bits')}"


def which_rare(pool: Pool, name: str | None) -> str:
    """Name the rare classes, to follow "rows"."""
    rare = pool.rare
    return (
        f"of {len(rare)} rare classes"
        if len(rare) > 1
        else which_class(pool.classes[rare[0]], name)
    )


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _of_rare(found: Abstention, pool: Pool, name: str | None) -> str:
    sums, scheme = found.by_class.iloc[list(pool.rare)].sum(), pool.splits.scheme
    counts = sums[["right", "handed_over", "wrong", "wrong_before"]]
    if isinstance(pool.splits, HeldOut):
        rows, texts = counted(sums["rows"], "row"), [f"{count:,}" for count in counts]
    else:  # repeats hold a row out several times, so counts would mislead
        rows, texts = "the rows", [percent(count / sums["rows"]) for count in counts]
    caught, handed, missed, before = texts
    handing = f"hands over {handed} and " if found.handed_over.mean else ""
    return (
        f"On {scheme.rows}, the rule misses {missed} of {rows} {which_rare(pool, name)}, against "
        f"{before} with plain predictions. It {handing}catches {caught}."
    )


def _false_alarms(found: Abstention, pool: Pool) -> list[str]:
    if not pool.rare or not isinstance(pool.splits, HeldOut):
        return []
    sums = found.by_class.iloc[list(pool.rare)].sum()
    old, new = sums["false_alarms_before"], sums["false_alarms"]
    return [f"False alarms {'rise' if new > old else 'fall'} from {old:,} to {new:,}."] * int(
        old != new
    )


def _effect(found: Abstention, pool: Pool) -> str:
    name, before, after = found.score_name, found.before.mean, found.after.mean
    if found.handed_over.mean == 0:
        return f"with no case handed over, {name} is {format_score(after, pool.task)}."
    if np.isnan(after):
        own = format_score(before, pool.task)
        return f"every case is handed over; the model's own {name} is {own}."
    old, new = (percents if pool.classes else pair)(before, after)
    change = f"{'raises' if after > before else 'lowers'} {name} on the rest from {old} to {new}"
    if new == old:
        change = f"leaves {name} on the rest at {old}"
    return f"handing over {percent(found.handed_over.mean)} of cases {change}."


def _unreachable(found: Abstention, pool: Pool, target: float | None) -> list[str]:
    if found.reachable:
        return []
    if target is None:
        return ["No threshold gives that share: cases tie in uncertainty, or are few."]
    return [
        f"No threshold reaches an {found.score_name} of {format_score(target, pool.task)} while "
        "keeping a tenth of the cases; this one comes closest."
    ]


def _shortfall(found: Abstention, pool: Pool, target: float | None) -> list[str]:
    if target is None or not found.reachable:
        return []
    aim, after = format_score(target, pool.task), found.after.mean
    short = after < target if pool.classes else after > target
    others = "later" if pool.splits.scheme.is_forward else "other"
    text = f"The rows that chose the threshold reached {aim}; {others} rows fall short."
    return [text] * bool(short and format_score(after, pool.task) != aim)


def _drift(found: Abstention, pool: Pool, share: float | None) -> list[str]:
    """Going forward, the rule that all folds set can differ much from those that were judged."""
    if not pool.splits.scheme.is_forward:
        return []
    own = pool.column(lambda split: found.hands_over(split.assessment)).mean()
    if abs(own - found.handed_over.mean) <= SHARE_TOLERANCE:
        return []
    if share is not None and found.reachable:
        return [
            f"The threshold was set for {percent(share)} of earlier rows, but uncertainty drifts."
        ]
    return [f"Set on all tested periods at once, the rule hands over {percent(own)} of their rows."]


def _cost(per_case: dict[str, float]) -> str:
    own, plain = number(per_case["this rule"]), number(per_case["plain predictions"])
    rival = "as" if own == plain else f"against {plain}"
    return f"a case costs {own} on average, {rival} with plain predictions."


def _rivals(per_case: dict[str, float]) -> list[str]:
    """A rival that costs what the rule or plain predictions do is no news."""
    said = number(per_case["this rule"]), number(per_case["plain predictions"])
    news = [name for name in _RIVALS if name in per_case and number(per_case[name]) not in said]
    costs = joined([f"{number(per_case[name])} {_RIVALS[name]}" for name in news])
    return [f"It would cost {costs}."] * bool(news)


def _cost_rule(found: Abstention, pool: Pool) -> list[str]:
    assert found.cost_per_case is not None
    rule, handed = found.cost_rule, found.handed_over.mean
    if handed == 1:
        return ["At these costs it is cheapest to review every case."]
    if handed:
        sentences = [
            f"The rule hands over {percent(handed)} of cases, where {condition(found, pool)}."
        ]
    else:
        sentences = ["At these costs no review of these cases pays."] * (
            "review everything" in found.cost_per_case
        )
    if not rule:
        return sentences or ["No other answers were cheaper than the plain predictions."]
    if not rule.slopes.any():
        answer = pool.classes[int(rule.decide(np.zeros(len(pool.classes))))]
        return [*sentences, f"It is cheapest to ignore the model and answer {quoted(answer)}."]
    if not handed and (where := _where(rule, pool, _watched(pool))):
        sentences.append(f"The rule answers {quoted(pool.classes[_watched(pool)])} where {where}.")
    return sentences


def _watched(pool: Pool) -> int:
    return pool.rare[0] if pool.rare else 1


def _where(rule: CostRule, pool: Pool, action: int) -> str:
    """With two classes, name the probabilities that lead to an action, if some do and some not."""
    if len(pool.classes) != 2:
        return ""
    code = _watched(pool)
    taken = rule.decide(np.c_[1 - _CHANCES, _CHANCES][:, :: 1 if code else -1]) == action
    if taken.all() or not taken.any():
        return ""
    low, high = (f"{number(100 * chance)}%" for chance in _CHANCES[taken][[0, -1]])
    ends = f"above {low}" if taken[-1] else f"below {high}" if taken[0] else f"{low} to {high}"
    return f"the model's probability of {quoted(pool.classes[code])} is {ends}"
