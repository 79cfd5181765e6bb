"""All advice on rows, features and models: evidence in, one of four verdicts out.

One criterion serves throughout: a gain counts if it is a tenth of the present loss. A cause is
named if its gain is that large and statistically significant. The features are blamed only if such
a gain from every other cause is ruled out, by confidence bounds or by a toy world's truth.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...results import Task
from ...scales import readable
from ...wording import number, pair, percent
from ..metrics import LOSS_NAMES
from .fold_losses import Change

Verdict = Literal["rows", "features", "model", "unclear"]

#: How many times the present rows "more rows" stands for.
MORE_ROWS = 10
#: What that many rows gain, as a share of what the step from a quarter of them did. The removable
#: loss falls as 1 / rows for a simple pattern, and as 1 / √rows for a hard one.
_LEAST_GAIN, _MOST_GAIN = ((1 - MORE_ROWS**-rate) / (4**rate - 1) for rate in (1, 0.5))
_LIKELY_GAIN = (_LEAST_GAIN + _MOST_GAIN) / 2
WORTHWHILE = 0.1  # of the present loss: with enough rows, even a useless gain is significant
_NEGLIGIBLE = 0.05  # of the baseline's loss: so little left, or removed, changes the advice
_MIN_EVENTS = 50  # with fewer, a flat curve may just not have begun to fall
_READ_AS = {"classification": ("log loss", " bits"), "regression": ("RMSE", "")}


@dataclass(frozen=True)
class Evidence:
    """The losses on new rows behind a verdict: in bits, or in regression the target's unit squared.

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
        The gain from ten times the rows. In a toy world it is measured. On a table it is
        extrapolated from the last fourfold step.
    from_models : dict of str to Change
        The gain from each flexible model, by its title.
    events : int
        The independent rows outside the most common class; in regression, half of them all.
    noise : float or None
        In a toy world, the loss of the truth: no model with these features does better.
    """

    task: Task
    loss: float
    baseline_loss: float
    from_rows: Change
    from_models: dict[str, Change]
    events: int
    noise: float | None = None

    @property
    def nearly_perfect(self) -> bool:
        """Whether at most 5% of the baseline's loss is left."""
        return self.loss <= _NEGLIGIBLE * self.baseline_loss


def extrapolate(step: Change) -> Change:
    """Estimate the gain from ``MORE_ROWS`` times the rows, given that of the last fourfold step."""
    return Change(_LIKELY_GAIN * step.mean, _LEAST_GAIN * step.low, _MOST_GAIN * step.high)


def judge(evidence: Evidence) -> tuple[Verdict, str]:
    """Return the verdict and its sentence, which gives the advice, a colon and the reason."""
    worthwhile, more = WORTHWHILE * evidence.loss, evidence.from_rows
    rivals = evidence.from_models or {"": Change(0, 0, 0)}
    title, other = max(rivals.items(), key=lambda item: item[1].low)
    # Coming down to the baseline's loss is no gain: it only undoes overfitting.
    learnt = evidence.baseline_loss - evidence.loss
    overfit = max(-learnt, 0) if evidence.noise is None else 0
    model_helps = other.low > 0 and other.mean - overfit >= worthwhile
    if evidence.noise is None:  # an extrapolated gain, which is no more than was learnt so far
        rows_help = more.low > 0 and min(more.mean, _LIKELY_GAIN * learnt) >= worthwhile
        most = max(more.high, *(gain.high - overfit for gain in rivals.values()))
        is_settled = most < worthwhile and evidence.events >= _MIN_EVENTS
    else:
        rows_help = more.mean >= worthwhile
        is_settled = evidence.loss - evidence.noise < worthwhile

    verdict: Verdict
    if model_helps and not (rows_help and more.mean > other.mean):
        verdict = "model"
        sentence = (
            f"The limit is the model: on the same rows, another one ({title}) cuts the "
            f"{change_in_words(evidence.loss, evidence.loss - other.mean, evidence.task)}."
        )
        sentence += " More rows will help too." * rows_help
    elif rows_help:
        verdict, sentence = "rows", f"More rows will help: {_why_rows(evidence)}."
        sentence += f" So will another model ({title})." * model_helps
    elif is_settled:
        verdict, sentence = "features", f"The limit is the features: {_why_features(evidence)}"
    else:
        verdict, sentence = "unclear", _why_unclear(evidence)
    if evidence.nearly_perfect:
        removed = percent(1 - evidence.loss / evidence.baseline_loss)
        sentence = (
            f"Little is left to gain: the model already removes {removed} of a blind guess's "
            f"{LOSS_NAMES[evidence.task]}.{_REMAINDER[verdict].format(title=title)}"
        )
    return verdict, sentence


_REMAINDER = {
    "rows": " More rows will still trim the rest.",
    "model": " Another model ({title}) trims the rest.",
    "features": " Only a new feature would trim the rest.",
    "unclear": "",
}


def loss_in_words(loss: float, task: Task) -> tuple[str, str]:
    """Name a loss and write it as people read it: in bits, or as an RMSE in the target's unit.

    >>> loss_in_words(0.25, "classification"), loss_in_words(0.25, "regression")
    (('log loss', '0.25 bits'), ('RMSE', '0.5'))
    """
    name, unit = _READ_AS[task]
    return name, number(float(readable(np.array(loss), task))) + unit


def change_in_words(before: float, after: float, task: Task) -> str:
    """Write two losses likewise, as in "log loss from 0.50 to 0.25 bits"."""
    old, new = pair(*readable(np.maximum([before, after], 0), task))
    name, unit = _READ_AS[task]
    return f"{name} from {old} to {new}{unit}"


def _why_rows(evidence: Evidence) -> str:
    loss, gain, task = evidence.loss, evidence.from_rows.mean, evidence.task
    if evidence.noise is not None:
        return f"ten times as many cut the {change_in_words(loss, loss - gain, task)}"
    fall = change_in_words(loss + gain / _LIKELY_GAIN, loss, task)
    return f"going from a quarter of them to all took the held-out {fall}"


def _why_features(evidence: Evidence) -> str:
    if evidence.noise is not None:
        share, name = percent(min(evidence.noise / evidence.loss, 1)), LOSS_NAMES[evidence.task]
        return f"{share} of the {name} is the world's own noise, which more rows will not remove."
    name, loss = loss_in_words(evidence.loss, evidence.task)
    reason = (
        f"the held-out {name} has levelled off at {loss}. Neither more rows nor a more flexible "
        "model promises a real gain, so it would take a new feature."
    )
    if evidence.loss > (1 - _NEGLIGIBLE) * evidence.baseline_loss:
        reason += (
            " The present ones say next to nothing about the target, unless through a pattern "
            "too fine for this many rows."
        )
    return reason


def _why_unclear(evidence: Evidence) -> str:
    if evidence.noise is not None:
        share, name = percent(1 - evidence.noise / evidence.loss), LOSS_NAMES[evidence.task]
        reason = f"{share} of the {name} is not noise"
        if not evidence.from_models:  # nothing has been tried
            return f"More rows or another model may help: {reason}."
        return (
            f"No single step gains much: {reason}, but neither ten times the rows nor the other "
            f"models cut the {name} by a tenth."
        )
    worthwhile = WORTHWHILE * evidence.loss
    opening = "These rows cannot settle it: the held-out {} is {}"
    opening = opening.format(*loss_in_words(evidence.loss, evidence.task))
    if evidence.loss >= evidence.baseline_loss:
        return f"{opening}, no better than a blind guess, but more rows may yet show a pattern."
    if evidence.from_rows.high >= worthwhile:
        return f"{opening}, and more rows may or may not bring a real gain."
    if any(gain.high >= worthwhile for gain in evidence.from_models.values()):
        return f"{opening}, and another model may or may not bring a real gain."
    return f"{opening} and not falling, but with so few examples it may not have begun to."
