"""Whether a model deserves to be believed: its held-out scores beside a baseline's."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from ..results import Array, Assessment
from .heldout import HeldOut
from .scores import SCORE_NAMES, errors, log_losses, score, worded

_BINS = 10
_LEVELS = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95])


@dataclass(frozen=True, eq=False)
class Calibration:
    """What was promised against what happened; equal for a calibrated model.

    For classes: the predicted class's probability, in bins, against how often it was right.
    For numbers: the level of a central interval against the share of rows inside it.
    """

    promised: Array
    observed: Array
    rows: Array
    #: The mean distance between the two, weighted by rows.
    error: float


@dataclass(frozen=True, eq=False)
class Quality:
    """The baseline predicts the training rows' class shares, or their mean and variance."""

    #: "accuracy" or "RMSE".
    score_name: str
    score: float
    baseline_score: float
    #: In bits.
    log_loss: float
    baseline_log_loss: float
    calibration: Calibration
    #: Whether the model beats the baseline, in either respect, by more than chance explains.
    learned: bool
    rows: int
    sentence: str


def quality(held_out: HeldOut) -> Quality:
    """Score the rows that are done."""
    done, task, whole = held_out.done, held_out.task, held_out.assessment
    seen = Assessment(
        whole.total[done], whole.aleatoric[done], whole.epistemic[done], whole.mean[done]
    )
    y, groups = held_out.y[done], held_out.groups[done]
    wrong, plain_wrong = errors(seen, y), held_out.baseline_errors[done]
    loss, plain_loss = log_losses(seen, y), held_out.baseline_log_losses[done]
    closer, sharper = _positive(plain_wrong - wrong, groups), _positive(plain_loss - loss, groups)
    ours, plain = float(score(wrong.mean(), task)), float(score(plain_wrong.mean(), task))

    guess = "the most common class" if held_out.classes else "the mean"
    sentence = (
        f"On held-out rows, {SCORE_NAMES[task]} is {worded(ours, task)}, against "
        f"{worded(plain, task)} for always predicting {guess}."
    )
    if not (closer or sharper):
        sentence += " These rows do not show that the model learned anything: distrust its maps."
    elif not closer:
        sentence += " That is no clear gain, but its log loss shows that it learned something."
    elif loss.mean() > plain_loss.mean():
        sentence += " Yet its log loss is the worse of the two: distrust how sure it says it is."
    return Quality(
        score_name=SCORE_NAMES[task],
        score=ours,
        baseline_score=plain,
        log_loss=float(loss.mean()),
        baseline_log_loss=float(plain_loss.mean()),
        calibration=_calibration(seen, wrong),
        learned=closer or sharper,
        rows=len(y),
        sentence=sentence,
    )


def _positive(gains: Array, groups: Array) -> bool:
    """A one-sided test at 1%, because there are two, and folds share their training rows.

    Copies count as one row: they are no further evidence, and a large group would drown the rest.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    means = np.bincount(group, gains) / sizes
    if len(means) < 2 or gains.mean() <= 0:
        return False
    error = means.std(ddof=1) / len(means) ** 0.5
    return bool(means.mean() > stdtrit(len(means) - 1, 0.99) * error)


def _calibration(seen: Assessment, wrong: Array) -> Calibration:
    if seen.mean.ndim == 1:
        distances = np.sort(np.sqrt(wrong / seen.total))
        promised, rows = _LEVELS, np.full(len(_LEVELS), len(wrong))
        observed = distances.searchsorted(ndtri(0.5 + _LEVELS / 2), side="right") / rows
    else:
        confidence = seen.mean.max(axis=1)
        bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int)
        _, bins, rows = np.unique(bins, return_inverse=True, return_counts=True)
        promised = np.bincount(bins, confidence) / rows
        observed = np.bincount(bins, 1 - wrong) / rows
    error = float(np.average(np.abs(promised - observed), weights=rows))
    return Calibration(promised, observed, rows, error)
