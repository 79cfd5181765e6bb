"""Held-out scores and calibration of a model, beside those of a baseline."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from ...results import Array, Assessment
from ..metrics import SCORE_NAMES, errors, format_score, log_losses, score
from .cross_validation import HeldOut

_BINS = 10  # equal-width bins of confidence, as is usual for the expected calibration error
# Coverage levels of the intervals that are checked in regression: deciles, and the common 95%.
_LEVELS = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95])
_CONFIDENCE = 0.99  # stricter than 95%: there are two tests, and folds share their training rows


@dataclass(frozen=True, eq=False)
class Calibration:
    """A reliability curve. For a calibrated model, ``promised`` equals ``observed``.

    Attributes
    ----------
    promised : ndarray of shape (bins,)
        The mean probability of the predicted class in each non-empty bin. In regression, the
        levels of central prediction intervals.
    observed : ndarray of shape (bins,)
        The accuracy in each bin. In regression, the share of rows inside each interval.
    rows : ndarray of int, shape (bins,)
        The number of rows behind each point.
    error : float
        The expected calibration error: the mean absolute difference, weighted by ``rows``.
    """

    promised: Array
    observed: Array
    rows: Array
    error: float


@dataclass(frozen=True, eq=False)
class Quality:
    """A model's out-of-fold scores beside a baseline's.

    The baseline predicts the training rows' class shares, or their mean and variance.

    Attributes
    ----------
    score_name : {"accuracy", "RMSE"}
        Accuracy is a share; RMSE is in the target's unit.
    score : float
        The model's accuracy or RMSE.
    baseline_score : float
        The baseline's.
    log_loss : float
        The model's mean log loss, in bits. In regression it is that of a Gaussian density.
    baseline_log_loss : float
        The baseline's, in bits.
    calibration : Calibration
        The reliability curve.
    learned : bool
        Whether the model beats the baseline in score or log loss, by one-sided t-tests at 1%.
    rows : int
        The number of rows scored.
    sentence : str
        The finding in words.
    """

    score_name: str
    score: float
    baseline_score: float
    log_loss: float
    baseline_log_loss: float
    calibration: Calibration
    learned: bool
    rows: int
    sentence: str


def quality(held_out: HeldOut) -> Quality:
    """Score out-of-fold predictions, and test whether they beat a baseline.

    Parameters
    ----------
    held_out : HeldOut
        From ``out_of_fold``. Of a partial result, the rows that are done are scored. Rows
        whose target looks mistyped are not.

    Returns
    -------
    Quality
        Accuracy or RMSE, log loss in bits, and calibration.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> found = ev.quality(ev.out_of_fold(model, data.X, data.y))
    >>> found.score_name, found.baseline_score < found.score, found.learned
    ('accuracy', True, True)
    """
    done, task, whole = held_out.done & ~np.isnan(held_out.y), held_out.task, held_out.assessment
    seen = Assessment(
        whole.total[done], whole.aleatoric[done], whole.epistemic[done], whole.mean[done]
    )
    y, clusters = held_out.y[done], held_out.clusters[done]
    wrong, baseline_wrong = errors(seen, y), held_out.baseline_errors[done]
    loss, baseline_loss = log_losses(seen, y), held_out.baseline_log_losses[done]
    closer, sharper = (
        _significant(baseline_wrong - wrong, clusters),
        _significant(baseline_loss - loss, clusters),
    )
    ours, baseline_score = (
        float(score(wrong.mean(), task)),
        float(score(baseline_wrong.mean(), task)),
    )

    guess = "the most common class" if held_out.classes else "the mean"
    sentence = (
        f"On held-out rows, {SCORE_NAMES[task]} is {format_score(ours, task)}, against "
        f"{format_score(baseline_score, task)} for always predicting {guess}."
    )
    if not (closer or sharper):
        sentence += " These rows do not show that the model learned anything: distrust its maps."
    elif not closer:
        sentence += " That is no clear gain, but its log loss shows that it learned something."
    elif loss.mean() > baseline_loss.mean():
        sentence += " Yet its log loss is the worse of the two: distrust how sure it says it is."
    return Quality(
        score_name=SCORE_NAMES[task],
        score=ours,
        baseline_score=baseline_score,
        log_loss=float(loss.mean()),
        baseline_log_loss=float(baseline_loss.mean()),
        calibration=_calibration(seen, wrong),
        learned=closer or sharper,
        rows=len(y),
        sentence=sentence,
    )


def _significant(gains: Array, clusters: Array) -> bool:
    """Test whether the mean gain is positive, by a one-sided t-test.

    A cluster counts as one row: duplicates are no further evidence, and a large cluster would
    outweigh the rest.
    """
    _, cluster, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    means = np.bincount(cluster, gains) / sizes
    if len(means) < 2 or gains.mean() <= 0:
        return False
    error = means.std(ddof=1) / len(means) ** 0.5
    return bool(means.mean() > stdtrit(len(means) - 1, _CONFIDENCE) * error)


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
