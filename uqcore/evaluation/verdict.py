"""From learning curves to one of four answers.

One yardstick serves throughout: a gain counts if it is a tenth of the present loss. A cause is
named if its gain is that large and not chance. The features are blamed only if the confidence
bounds rule out such a gain from every other cause.
"""

from dataclasses import dataclass
from typing import Literal

from ..results import Task
from .scores import LOSS_NAMES, number, percent
from .trials import Change

Verdict = Literal["rows", "features", "model", "unclear"]

WORTHWHILE = 0.1
_NEARLY_PERFECT = 0.05  # of the baseline's loss
_EVENTS = 50  # with fewer, a flat curve may just not have begun to fall


@dataclass(frozen=True)
class Evidence:
    """Held-out losses, in bits or as squared errors."""

    task: Task
    loss: float
    baseline_loss: float
    #: What four times the rows should take off the loss: half of what the last fourfold step did,
    #: as when the part that rows can remove falls with their square root.
    from_rows: Change
    #: What each flexible model takes off it, by title.
    from_models: dict[str, Change]
    #: The rows outside the most common class; in regression, half of all rows.
    events: int

    @property
    def nearly_perfect(self) -> bool:
        return self.loss <= _NEARLY_PERFECT * self.baseline_loss


def judge(evidence: Evidence) -> tuple[Verdict, str]:
    """The verdict and its sentence."""
    worthwhile, more = WORTHWHILE * evidence.loss, evidence.from_rows
    title, other = max(evidence.from_models.items(), key=lambda item: item[1].low)
    name, loss = LOSS_NAMES[evidence.task], _amount(evidence.loss, evidence.task)
    # Coming down to the loss of a blind guess is no gain: it only undoes overfitting.
    learnt = evidence.baseline_loss - evidence.loss
    overfit = max(-learnt, 0)
    rows_help = more.low > 0 and min(more.mean, learnt / 2) >= worthwhile
    model_helps = other.low > 0 and other.mean - overfit >= worthwhile
    most = max(more.high, *(gain.high - overfit for gain in evidence.from_models.values()))

    verdict: Verdict
    if model_helps and not (rows_help and more.mean > other.mean):
        verdict = "model"
        sentence = (
            f"The model is too simple for these rows, or ill-suited to them: a more flexible one "
            f"({title}) cuts the held-out {name} from {loss} to "
            f"{_amount(evidence.loss - other.mean, evidence.task)}. Change the model first."
        )
        if rows_help:
            sentence += " More rows will help too."
    elif rows_help:
        verdict = "rows"
        sentence = (
            f"More rows will help: the held-out {name} is still falling. It went from "
            f"{_amount(evidence.loss + 2 * more.mean, evidence.task)} with a quarter of the rows "
            f"to {loss} with all of them."
        )
        if model_helps:
            sentence += f" Another model ({title}) also does better on the rows that you have."
    elif most < worthwhile and evidence.events >= _EVENTS:
        verdict = "features"
        sentence = (
            f"The limit is the features: the held-out {name} has levelled off at {loss}, and "
            "neither four times the rows nor a more flexible model promises a real gain."
        )
        if evidence.loss > (1 - _NEARLY_PERFECT) * evidence.baseline_loss:
            sentence += (
                " These features say next to nothing about the target, unless through a pattern "
                "too fine for this many rows."
            )
    else:
        verdict = "unclear"
        sentence = f"The evidence is too thin to say. {_doubt(evidence, name, loss)}"
    if evidence.nearly_perfect:
        removed = percent(1 - evidence.loss / evidence.baseline_loss)
        opening = f"Little is left to gain: the model already removes {removed} of the {name} of "
        sentence = f"{opening}a blind guess."
        sentence += _REMAINDER[verdict].format(title=title)
    return verdict, sentence


_REMAINDER = {
    "rows": " More rows will still trim the rest.",
    "model": " Another model ({title}) trims the rest.",
    "features": " Only better features would trim the rest.",
    "unclear": "",
}


def _doubt(evidence: Evidence, name: str, loss: str) -> str:
    worthwhile = WORTHWHILE * evidence.loss
    opening = f"The held-out {name} is {loss}"
    if evidence.loss >= evidence.baseline_loss:
        return f"{opening}, no better than a blind guess, but more rows may yet show a pattern."
    if evidence.from_rows.high >= worthwhile:
        return f"{opening}, and more rows may or may not cut it by a tenth."
    if any(gain.high >= worthwhile for gain in evidence.from_models.values()):
        return f"{opening}, and another model may or may not cut it by a tenth."
    return f"{opening} and not falling, but with so few examples it may not have begun to."


def _amount(loss: float, task: Task) -> str:
    return number(loss) + (" bits" if task == "classification" else "")
