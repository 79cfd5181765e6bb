"""Sentences about abstaining and about sets."""

import pandas as pd

from uqcore.evaluation import Abstention, Conformal, HeldOut, Spread
from uqcore.wording import counted, number, percent, span

from ..state.analysis import Analysis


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


def coverage_range(found: Conformal) -> str:
    return _over_folds("coverage", found.coverage, True)


def how_measured(held_out: HeldOut) -> str:
    """The rows behind the figures of a rule or of sets."""
    later = sum(len(split.rows) for split in held_out.each[1:])
    if held_out.scheme.is_forward and later:
        return f"Measured on the latest {counted(later, 'row')}, with rules set on earlier ones."
    return "Measured on rows that neither fitted the model nor set the rule."
