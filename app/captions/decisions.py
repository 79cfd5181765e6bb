"""Sentences about abstaining and about sets."""

import pandas as pd

from uqcore import Assessment
from uqcore.evaluation import Abstention, Conformal, HeldOut, Spread
from uqcore.wording import counted, number, percent, quoted, span

from ..state.analysis import Analysis
from ..state.decisions import NO_REVIEW, own_costs


def details(found: Abstention | Conformal) -> str:
    """What the sentence says after its headline."""
    return found.sentence.removeprefix(found.headline).strip()


def _over_folds(name: str, values: Spread, is_share: bool) -> str:
    """Empty where the folds agree, since the figure itself has been said."""
    worded = percent if is_share else number
    if pd.isna(values.mean) or worded(values.low) == worded(values.high):
        return ""
    return f"In most folds, {name} is {span(values.low, values.high, worded)}."


def range_of(analysis: Analysis, found: Abstention) -> str:
    if found.cost_after:
        return _over_folds("the cost of a case", found.cost_after, False)
    return _over_folds(f"{found.score_name} on the rest", found.after, bool(analysis.data.classes))


def costs_given(analysis: Analysis) -> str:
    """The costs that a rule was chosen by. Each error is named that has a cost of its own."""
    rule, classes = analysis.scene.decision, analysis.data.classes
    own = [
        f"{quoted(true)} taken for {quoted(said)} costs {number(cost)}"
        for (true, said), cost in own_costs(analysis).items()
    ]
    if not classes or len(own) < len(classes) * (len(classes) - 1):
        what = "a unit of error" if not classes else "any other error" if own else "an error"
        own.append(f"{what} costs {number(rule.error_cost)}")
    is_possible = rule.review_cost < NO_REVIEW
    own.append(
        f"a review costs {number(rule.review_cost)}" if is_possible else "no case is reviewed"
    )
    text = "; ".join(own)
    return f"{text[0].upper()}{text[1:]}."


def coverage_range(found: Conformal) -> str:
    return _over_folds("coverage", found.coverage, True)


def how_measured(held_out: HeldOut, is_share: bool = False) -> str:
    """The rows behind the figures of a rule or of sets."""
    differ = " The map and the scored rows use the rule that all rows set, so can differ."
    later = sum(len(split.rows) for split in held_out.each[1:])
    if held_out.scheme.is_forward and later:
        rows = counted(later, "row")
        return f"Measured on the latest {rows}, with rules set on earlier ones.{differ}"
    if is_share:
        return "Measured on rows that the model was not fitted on."
    return f"Measured on rows that neither fitted the model nor set the rule.{differ}"


def handed_over(rule: Abstention, new: Assessment) -> str:
    here, there = percent(rule.hands_over(new).mean()), percent(rule.handed_over.mean)
    return f"The rule hands over {here} of the new rows, against {there} of held-out ones."
