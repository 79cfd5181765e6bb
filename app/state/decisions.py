"""A scene's rules, applied to its held-out predictions. They fit no model, so can move freely."""

from typing import Any

from uqcore import evaluation as ev

from .analysis import Analysis
from .cache import cached
from .scene import RANGES

#: The highest cost of a review that a scene can hold. It stands for "nobody can review".
NO_REVIEW = RANGES["review_cost"][1]


def error_costs(analysis: Analysis, classes: tuple[Any, ...]) -> dict[tuple[Any, Any], float]:
    """The cost of each kind of error. The scene names classes as text, and may name others."""
    rule = analysis.scene.decision
    own, usual = {(true, said): cost for true, said, cost in rule.error_costs}, rule.error_cost
    pairs = ((true, said) for true in classes for said in classes if true != said)
    return {(true, said): own.get((str(true), str(said)), usual) for true, said in pairs}


def own_costs(analysis: Analysis) -> dict[tuple[Any, Any], float]:
    """Those that differ from the usual cost of an error."""
    costs, usual = error_costs(analysis, analysis.data.classes), analysis.scene.decision.error_cost
    return {error: cost for error, cost in costs.items() if cost != usual}


@cached()
def abstention(analysis: Analysis, found: ev.HeldOut) -> ev.Abstention:
    rule = analysis.scene.decision
    aim: dict[str, Any]
    if rule.rule == "share":
        aim = {"share": rule.share}
    elif rule.rule == "costs":
        error = error_costs(analysis, found.classes) if found.classes else rule.error_cost
        aim = {"costs": (error, rule.review_cost if rule.review_cost < NO_REVIEW else None)}
    elif found.classes:
        aim = {"target": rule.goal}
    else:
        aim = {"target": (1 - rule.cut) * ev.abstain(found, share=0).before.mean}
    return ev.abstain(found, rule.by, target_name=analysis.data.target, **aim)


@cached()
def conformal(analysis: Analysis, found: ev.HeldOut) -> ev.Conformal:
    level = analysis.scene.decision.coverage
    return ev.conformal_sets(found, level, target_name=analysis.data.target)
