"""Turn learning curves into one of four verdicts.

One criterion serves throughout: a gain counts if it is a tenth of the present loss. A cause is
named if its gain is that large and statistically significant. The features are blamed only if the
confidence bounds rule out such a gain from every other cause.
"""

from dataclasses import dataclass
from typing import Literal

from ...results import Task
from ...wording import number, percent
from ..metrics import LOSS_NAMES
from .fold_losses import Change

Verdict = Literal["rows", "features", "model", "unclear"]

_WORTHWHILE = 0.1  # of the present loss: with enough rows, even a useless gain is significant
_NEGLIGIBLE = 0.05  # of the baseline's loss: so little left, or removed, changes the advice
_MIN_EVENTS = 50  # with fewer, a flat curve may just not have begun to fall


@dataclass(frozen=True)
class Evidence:
    """The held-out losses behind a verdict: in bits, or in regression the target's unit squared.

    Each ``Change`` is a gain, so positive is better, and has one-sided 95% bounds.

    Attributes
    ----------
    task : {"classification", "regression"}
        The model's task.
    loss : float
        The model's loss with all training rows.
    baseline_loss : float
        The loss of a prediction from the target alone.
    from_rows : Change
        The gain expected from four times the rows: half that of the last fourfold step, as when
        the removable loss falls with the square root of the rows.
    from_models : dict of str to Change
        The gain from each flexible model, by its title.
    events : int
        The distinct rows outside the most common class; in regression, half of all distinct rows.
    """

    task: Task
    loss: float
    baseline_loss: float
    from_rows: Change
    from_models: dict[str, Change]
    events: int

    @property
    def nearly_perfect(self) -> bool:
        """Whether at most 5% of the baseline's loss is left."""
        return self.loss <= _NEGLIGIBLE * self.baseline_loss


def judge(evidence: Evidence) -> tuple[Verdict, str]:
    """Return the verdict and its sentence."""
    worthwhile, more = _WORTHWHILE * evidence.loss, evidence.from_rows
    title, other = max(evidence.from_models.items(), key=lambda item: item[1].low)
    name, loss = LOSS_NAMES[evidence.task], _amount(evidence.loss, evidence.task)
    # Coming down to the baseline's loss is no gain: it only undoes overfitting.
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
    elif most < worthwhile and evidence.events >= _MIN_EVENTS:
        verdict = "features"
        sentence = (
            f"The limit is the features: the held-out {name} has levelled off at {loss}, and "
            "neither four times the rows nor a more flexible model promises a real gain."
        )
        if evidence.loss > (1 - _NEGLIGIBLE) * evidence.baseline_loss:
            sentence += (
                " These features say next to nothing about the target, unless through a pattern "
                "too fine for this many rows."
            )
    else:
        verdict = "unclear"
        sentence = f"The evidence is too thin to say. {_why_unclear(evidence, name, loss)}"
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


def _why_unclear(evidence: Evidence, name: str, loss: str) -> str:
    worthwhile = _WORTHWHILE * evidence.loss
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
