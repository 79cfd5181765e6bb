"""The few figures that say whether a model can be trusted."""

from typing import NamedTuple

from uqcore.evaluation import Batch, Quality, Scheme
from uqcore.evaluation.metrics import COVERAGE_LEVEL
from uqcore.results import KINDS
from uqcore.wording import counted, number, pair, percent, percents, quoted

from ..state.analysis import Analysis
from .basics import amount

#: More figures than this no longer fit in a line, or in a glance.
_MOST = 4
_ROSIER = "From a random split. It flatters the model, unless new rows really are of this kind."


class KeyFigure(NamedTuple):
    label: str
    value: str
    #: What to compare it with.
    beside: str
    about: str


def key_figures(found: Quality, scheme: Scheme) -> list[KeyFigure]:
    """The most telling first. That of a random split follows the cautious one."""
    lead = _caught(found, scheme) if found.rare else []
    return [*lead, *_scores(found, scheme), *_sureness(found)][:_MOST]


def _caught(found: Quality, scheme: Scheme) -> list[KeyFigure]:
    rows, caught, missed, alarms = found.totals(found.rare).values()
    which = quoted(found.rare[0], 20) if len(found.rare) == 1 else "the rare classes"
    about = f"The share of the rows of {which} that are predicted rightly, on {scheme.rows}."
    figures = [KeyFigure("Caught", percent(caught / rows), f"{missed:,} of {rows:,} missed", about)]
    if found.shuffled and (other := found.shuffled.totals(found.rare))["rows"]:
        share = percent(other["caught"] / other["rows"])
        figures.append(KeyFigure("Caught in a random split", share, scheme.shuffled_rows, _ROSIER))
    beside = f"of {counted(caught + alarms, 'alarm')}"
    about = f"Rows that were wrongly predicted as {which}."
    return [*figures, KeyFigure("False alarms", f"{alarms:,}", beside, about)]


def _scores(found: Quality, scheme: Scheme) -> list[KeyFigure]:
    if found.score_name == "accuracy":
        name, guess, about = "Accuracy", "the most common class", "The share predicted rightly"
        ours, plain = percents(found.score, found.baseline_score)
    else:
        name, guess, about = "RMSE", "the mean", "The typical error, in the target's unit"
        ours, plain = pair(found.score, found.baseline_score)
    about = f"{about}, on {scheme.rows}. Guessing is always predicting {guess}."
    figures = [KeyFigure(name, ours, f"guessing: {plain}", about)]
    if found.shuffled and not found.rare:
        label = f"{name} in a random split"
        rosier = (number if name == "RMSE" else percent)(found.shuffled.score)
        figures.append(KeyFigure(label, rosier, scheme.shuffled_rows, _ROSIER))
    return figures


def _sureness(found: Quality) -> list[KeyFigure]:
    if found.coverage is not None:
        about = (
            "How often the true value lies in the interval that the model's total uncertainty "
            "gives. The intervals on Decide are corrected by the held-out errors."
        )
        beside = f"promised: {COVERAGE_LEVEL:.0%}"
        return [KeyFigure("Inside its own intervals", percent(found.coverage), beside, about)]
    ours, plain = pair(found.log_loss, found.baseline_log_loss)
    return [
        KeyFigure(
            "Log loss",
            f"{ours} bits",
            f"guessing: {plain} bits",
            "How surprised the model is by the truth. Lower is better.",
        ),
        KeyFigure(
            "Calibration error",
            f"{found.calibration.error:.1%}",
            "a perfect model: 0%",
            "The mean distance between how sure it says it is and how often it is right.",
        ),
    ]


def batch_figures(analysis: Analysis, batch: Batch) -> list[tuple[str, str, str, bool]]:
    """Each figure's name, its value on the new rows, its promise, and whether it is worse."""
    sets = "Sets" if analysis.data.classes else "Intervals"
    titles = {"RMSE": "RMSE", "recall": f"{batch.rare} caught", "coverage": f"{sets} that hold"}
    figures = []
    for name, promised, new, is_worse in batch.figures.itertuples():
        if name in KINDS:
            here, there = (amount(analysis, value) for value in (new, promised))
        else:
            here, there = (pair if name == "RMSE" else percents)(new, promised)
        beside = "held out" if name in (*KINDS, "unfamiliar") else "promised"
        figures.append((titles.get(name, name.capitalize()), here, f"{there} {beside}", is_worse))
    return figures
