"""Held-out scores and calibration of a model, beside those of a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from ...results import Array, Assessment, Task
from ..metrics import SCORE_NAMES, errors, is_covered, log_losses, rare_classes, score
from .cross_validation import HeldOut
from .quality_sentences import describe

_BINS = 10  # equal-width bins of confidence, as is usual for the expected calibration error
# Coverage levels of the intervals that are checked in regression: deciles, and the common 95%.
_LEVELS = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95])
_CONFIDENCE = 0.99  # stricter than 95%: there are two tests, and folds share their training rows
#: For the test over periods. A handful of them has little power, and the two tests together
#: still stay within 5%.
_PERIOD_CONFIDENCE = 0.975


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
    coverage : float or None
        In regression, the share of rows inside the model's own 90% intervals.
    confusion : DataFrame of shape (classes, classes)
        The number of rows of each true class (index) by predicted class. Empty in regression.
    by_class : DataFrame of shape (classes, 6)
        Each class's ``rows``, how many of them were ``caught`` and ``missed``, its
        ``false_alarms`` (other rows predicted as it), ``recall`` and ``precision``. The last two
        are NaN for a class without rows, and for one that is never predicted.
    rare : tuple
        The classes with fewer than half the rows of the largest, the rarest first.
    periods : DataFrame of shape (periods, 3)
        Going forward in time, each period's ``rows``, ``score`` and ``baseline_score``, and in
        regression also its ``coverage``. Periods are numbered from 1. Otherwise empty.
    learned : bool
        Whether the model beats the baseline in score or log loss, by one-sided t-tests at 1%, in
        which a subject counts once. Going forward in time a period counts once, at 2.5%.
    rows : int
        The number of rows scored.
    shuffled : Quality or None
        Where rows were split by subject or time: the same for a random split, to compare.
    headline : str
        The main finding in a short sentence, followed by the figure of any ``shuffled``.
    sentence : str
        The headline, and what else there is to know.
    """

    score_name: str
    score: float
    baseline_score: float
    log_loss: float
    baseline_log_loss: float
    calibration: Calibration
    coverage: float | None
    confusion: pd.DataFrame
    by_class: pd.DataFrame
    rare: tuple[Any, ...]
    periods: pd.DataFrame
    learned: bool
    rows: int
    shuffled: Quality | None
    headline: str
    sentence: str

    def totals(self, classes: Sequence[Any]) -> dict[str, int]:
        """Add up the counts of some classes, such as the ``rare`` ones.

        Parameters
        ----------
        classes : sequence
            Their labels.

        Returns
        -------
        dict of str to int
            Their ``"rows"``, ``"caught"``, ``"missed"`` and ``"false_alarms"``.
        """
        own = self.by_class[self.by_class.index.isin(classes)]
        return {name: int(own[name].sum()) for name in ("rows", "caught", "missed", "false_alarms")}


def quality(held_out: HeldOut, target: str | None = None) -> Quality:
    """Score out-of-fold predictions, and test whether they beat a baseline.

    Parameters
    ----------
    held_out : HeldOut
        From ``out_of_fold``. Its ``measured`` rows are scored: of a partial result those that are
        done, and never one whose target looks mistyped.
    target : str, optional
        The target's name, with which sentences explain labels such as 1 or "yes".

    Returns
    -------
    Quality
        Accuracy or RMSE, what is caught and missed of each class, log loss in bits, and
        calibration.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> found = ev.quality(ev.out_of_fold(model, data.X, data.y))
    >>> found.score_name, found.baseline_score < found.score, found.learned
    ('accuracy', True, True)
    >>> found.confusion.shape, int(found.by_class["rows"].sum())
    ((2, 2), 200)
    """
    rows = np.concatenate([split.rows for split in held_out.each])
    seen, y, task = held_out.assessment.take(rows), held_out.y[rows], held_out.task
    wrong, baseline_wrong = errors(seen, y), held_out.baseline_errors[rows]
    loss, baseline_loss = log_losses(seen, y), held_out.baseline_log_losses[rows]
    covered = None if held_out.classes else is_covered(seen, y)

    if held_out.scheme.is_forward:
        period = np.repeat(range(len(held_out.each)), [len(each.rows) for each in held_out.each])
        periods = _periods(period, wrong, baseline_wrong, covered)
        # Errors grow and shrink with the level of a series, so each period's gain is relative.
        size = pd.Series(wrong + baseline_wrong).groupby(period).transform("mean").to_numpy()
        units, confidence, size = period, _PERIOD_CONFIDENCE, np.where(size > 0, size, 1)
    else:
        periods = pd.DataFrame(columns=["rows", "score", "baseline_score"])
        units, confidence, size = held_out.clusters[rows], _CONFIDENCE, np.ones(len(rows))
    closer = bool(wrong.mean() < baseline_wrong.mean()) and _significant(
        (baseline_wrong - wrong) / size, units, confidence
    )
    sharper = _significant(baseline_loss - loss, units, confidence)

    confusion = _confusion(seen, y, held_out.classes)
    by_class = _by_class(confusion)
    # Judged on all rows, so that a partial result does not change its mind.
    rare = rare_classes(np.bincount(held_out.y) if held_out.classes else [])
    found = Quality(
        score_name=SCORE_NAMES[task],
        score=float(score(wrong.mean(), task)),
        baseline_score=float(score(baseline_wrong.mean(), task)),
        log_loss=float(loss.mean()),
        baseline_log_loss=float(baseline_loss.mean()),
        calibration=_calibration(seen, wrong),
        coverage=None if covered is None else float(covered.mean()),
        confusion=confusion,
        by_class=by_class,
        rare=tuple(held_out.classes[code] for code in rare if by_class["rows"].iloc[code]),
        periods=periods,
        learned=closer or sharper,
        rows=len(y),
        shuffled=quality(held_out.shuffled, target) if held_out.shuffled else None,
        headline="",
        sentence="",
    )
    sentences = describe(found, held_out.scheme, target, closer)
    return replace(found, headline=sentences[0], sentence=" ".join(sentences))


def _significant(gains: Array, units: Array, confidence: float) -> bool:
    """Test whether the mean gain is positive, by a one-sided t-test.

    The rows of a unit count as one: duplicates, a subject's visits or a period's days are no
    independent evidence, and a large unit would outweigh the rest.
    """
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    means = np.bincount(unit, gains) / sizes
    if len(means) < 2 or gains.mean() <= 0:
        return False
    error = means.std(ddof=1) / len(means) ** 0.5
    return bool(means.mean() > stdtrit(len(means) - 1, confidence) * error)


def _confusion(seen: Assessment, y: Array, classes: tuple[Any, ...]) -> pd.DataFrame:
    count = len(classes)
    cells = y * count + seen.mean.argmax(axis=1) if classes else np.empty(0, dtype=int)
    counts = np.bincount(cells, minlength=count**2).reshape(count, count)
    return pd.DataFrame(counts, pd.Index(classes, name="true"), pd.Index(classes, name="predicted"))


def _by_class(confusion: pd.DataFrame) -> pd.DataFrame:
    counts = confusion.to_numpy()
    rows, caught, predicted = counts.sum(axis=1), counts.diagonal(), counts.sum(axis=0)
    table = pd.DataFrame(
        {
            "rows": rows,
            "caught": caught,
            "missed": rows - caught,
            "false_alarms": predicted - caught,
        },
        confusion.index.rename("class"),
    )
    return table.assign(recall=table["caught"] / rows, precision=table["caught"] / predicted)


def _periods(
    period: Array, wrong: Array, baseline_wrong: Array, covered: Array | None
) -> pd.DataFrame:
    def means(values: Array) -> pd.Series:
        return pd.Series(values).groupby(period + 1).mean()

    task: Task = "classification" if covered is None else "regression"
    table = pd.DataFrame(
        {
            "rows": pd.Series(period + 1).value_counts().sort_index(),
            "score": score(means(wrong), task),
            "baseline_score": score(means(baseline_wrong), task),
        }
    )
    if covered is not None:
        table["coverage"] = means(covered)
    return table.rename_axis("period")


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
