"""Abstention: a threshold on uncertainty above which a person decides, and its expected effect.

The test predictions of all splits are pooled, and the choice of threshold is cross-validated:
each fold is judged by the threshold chosen on the others. All predictions of one row, and of its
duplicates, share a fold, so that no row is judged by a threshold that it helped to choose.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...measures import MEASURES
from ...results import KINDS, Array, Assessment, Task
from ...splitters import k_folds, random_state
from ...wording import number, percent
from ..metrics import SCORE_NAMES, Spread, format_score, score, spread
from ..validation.cross_validation import HeldOut
from ..validation.repeated_holdout import Splits

_FOLDS = 5  # the usual number; each threshold is then chosen on 80% of the predictions
_SHARE_TOLERANCE = 0.02  # thresholds come in steps, so a share is seldom met exactly
_MIN_KEPT = 0.1  # a target met on a smaller share of the cases is more likely luck
_ROUNDING = 1e-9  # relative; a target met exactly must not be missed by floating-point error


@dataclass(frozen=True, eq=False)
class Abstention:
    """A rule that hands over the cases whose uncertainty is above a threshold, and its effect.

    Each ``Spread`` is over the splits, and measured on rows that did not choose the threshold.

    Attributes
    ----------
    kind : {"total", "aleatoric", "epistemic"}
        The uncertainty that the threshold applies to.
    threshold : float
        In the measure's unit, for models fitted like ``Splits.model``. It is ``inf`` if all cases
        are kept and ``-inf`` if none is.
    handed_over : Spread
        The share of cases handed over.
    score_name : {"accuracy", "RMSE"}
        Accuracy is a share; RMSE is in the target's unit.
    before : Spread
        The score on all cases.
    after : Spread
        The score on the cases kept; NaN if there are none.
    reachable : bool
        False if no threshold gives the share or the target that was asked for.
    sentence : str
        The finding in words.
    condition : str
        When a case is handed over, as a phrase to follow "where".
    cost_before : Spread or None
        The mean cost of a case without reviews, in the unit of ``costs``. None without ``costs``.
    cost_after : Spread or None
        The same with reviews.
    """

    kind: str
    threshold: float
    handed_over: Spread
    score_name: str
    before: Spread
    after: Spread
    reachable: bool
    sentence: str
    condition: str
    cost_before: Spread | None = None
    cost_after: Spread | None = None

    def hands_over(self, assessment: Assessment) -> Array:
        """Apply the rule.

        Parameters
        ----------
        assessment : Assessment
            Of rows or of a map, with uncertainties of any shape (...).

        Returns
        -------
        ndarray of bool, shape (...)
            True where a person decides.
        """
        return getattr(assessment, self.kind) > self.threshold

    def decide(self, assessment: Assessment) -> Array:
        """Choose an answer for each case, or hand it over.

        Parameters
        ----------
        assessment : Assessment
            Of rows or of a map, with uncertainties of any shape (...).

        Returns
        -------
        ndarray of shape (...)
            The index of the class to answer, or -1 where a person decides. In regression the
            predicted value, or NaN.
        """
        if assessment.mean.ndim == assessment.total.ndim:
            return np.where(self.hands_over(assessment), np.nan, assessment.mean)
        return np.where(self.hands_over(assessment), -1, assessment.mean.argmax(axis=-1))


#: Takes, for each candidate threshold, the share of rows kept and the kept rows' summed squared
#: and absolute errors, divided by the number of all rows. Returns the index of the threshold to
#: use, and whether it meets the aim.
_Rule = Callable[[Array, Array, Array], tuple[int, bool]]


def abstain(
    splits: HeldOut | Splits,
    kind: str = "total",
    *,
    share: float | None = None,
    target: float | None = None,
    costs: tuple[float, float] | None = None,
) -> Abstention:
    """Choose an uncertainty threshold above which to abstain, and cross-validate its effect.

    Give exactly one of ``share``, ``target`` and ``costs``. A threshold never separates ties.

    Parameters
    ----------
    splits : HeldOut or Splits
        From ``out_of_fold`` or ``repeated_splits``. Nothing is refitted.
    kind : {"total", "aleatoric", "epistemic"}, default "total"
        The uncertainty to set a threshold on.
    share : float, optional
        The share of cases to hand over, from 0 to 1.
    target : float, optional
        The accuracy (0 to 1) or RMSE (in the target's unit) to reach on the rest, while handing
        over as little as possible and keeping at least a tenth of the cases.
    costs : (float, float), optional
        The cost of an error and of a review, in any one unit. In regression the first is per unit
        of absolute error. A reviewed case is assumed to end up right.

    Returns
    -------
    Abstention
        The threshold, the share handed over, and the score before and after.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> splits = ev.repeated_splits(model, data.X, data.y, repeats=3)
    >>> plan = ev.abstain(splits, share=0.2)
    >>> round(plan.handed_over.mean, 1), plan.after.mean > plan.before.mean
    (0.2, True)
    """
    if kind not in KINDS:
        raise InputError(f"The kind of uncertainty is one of {', '.join(KINDS)}, not {kind!r}.")
    task, rule = splits.task, _rule(splits.task, share, target, costs)
    uncertainty = np.concatenate([getattr(split.assessment, kind) for split in splits.each])
    order = uncertainty.argsort()
    uncertainty = uncertainty[order]
    wrong = np.concatenate([split.errors for split in splits.each])[order]
    clusters = np.concatenate([split.clusters for split in splits.each])[order]
    source = np.repeat(range(len(splits.each)), [len(split.y) for split in splits.each])[order]

    threshold, reachable = _choose(rule, uncertainty, wrong)
    kept = uncertainty <= threshold
    if np.isfinite(threshold):  # keeping all cases, or none, involves no choice to validate
        renumbered = np.unique(clusters, return_inverse=True)[1]
        for train, test in k_folds(renumbered, _FOLDS, random_state(splits.seed)):
            kept[test] = uncertainty[test] <= _choose(rule, uncertainty[train], wrong[train])[0]

    def by_split(values: Array) -> Array:
        return np.bincount(source, values) / np.bincount(source)

    with np.errstate(invalid="ignore"):
        after = spread(score(by_split(wrong * kept) / by_split(kept), task))
    before, handed = spread(score(by_split(wrong), task)), spread(by_split(~kept))
    sentence = _effect(task, handed.mean, before.mean, after.mean)
    paid: tuple[Spread, Spread] | tuple[None, None] = None, None
    if costs is not None:
        price = costs[0] * np.sqrt(wrong)
        paid = spread(by_split(price)), spread(by_split(np.where(kept, price, costs[1])))
        sentence = _with_costs(sentence, threshold, paid[0].mean, paid[1].mean)
    elif target is not None:
        sentence = _with_target(sentence, task, target, after.mean, reachable)
    elif not reachable:
        sentence = (
            f"No threshold gives that share: cases tie in uncertainty, or are few. {sentence}"
        )
    words = sentence, _condition(kind, threshold, splits.measure)
    return Abstention(
        kind, threshold, handed, SCORE_NAMES[task], before, after, reachable, *words, *paid
    )


def _condition(kind: str, threshold: float, measure: str) -> str:
    if not np.isfinite(threshold):
        return f"{kind} uncertainty {'is too high' if threshold > 0 else 'has any value'}"
    unit = MEASURES[measure].unit
    amount = f"±{number(np.sqrt(threshold))}" if unit == "variance" else f"{threshold:.2g}"
    return f"{kind} uncertainty is above {amount}{' bits' * (unit == 'bits')}"


def _rule(
    task: Task, share: float | None, target: float | None, costs: tuple[float, float] | None
) -> _Rule:
    if sum(aim is not None for aim in (share, target, costs)) != 1:
        raise InputError("Give exactly one of share, target and costs.")
    if share is not None and not 0 <= share <= 1:
        raise InputError(f"The share to hand over is between 0 and 1, not {share!r}.")
    if target is not None and not 0 <= target <= (1 if task == "classification" else np.inf):
        raise InputError(f"The {SCORE_NAMES[task]} cannot be {target!r}.")
    if costs is not None and not (np.shape(costs) == (2,) and all(0 <= c < np.inf for c in costs)):
        raise InputError("costs are two numbers from 0: that of an error and that of a review.")

    def rule(kept: Array, squared: Array, absolute: Array) -> tuple[int, bool]:
        if share is not None:
            miss = np.abs(1 - kept - share)
            return int(miss.argmin()), bool(miss.min() <= _SHARE_TOLERANCE)
        if costs is not None:
            return int((costs[0] * absolute + costs[1] * (1 - kept)).argmin()), True
        assert target is not None
        error = (squared / np.maximum(kept, _MIN_KEPT))[kept >= _MIN_KEPT]
        met = error <= (1 - target if task == "classification" else target**2) * (1 + _ROUNDING)
        return int(met.argmax() if met.any() else error.argmin()), bool(met.any())

    return rule


def _cuts(ordered: Array) -> tuple[Array, Array]:
    """List every distinct threshold, from keeping all rows to none, and how many each keeps."""
    inner = np.flatnonzero(np.diff(ordered))[::-1]
    return np.r_[np.inf, ordered[inner], -np.inf], np.r_[len(ordered), inner + 1, 0]


def _choose(rule: _Rule, ordered: Array, wrong: Array) -> tuple[float, bool]:
    thresholds, kept = _cuts(ordered)
    squared, absolute = (np.r_[0, e.cumsum()][kept] / len(wrong) for e in (wrong, np.sqrt(wrong)))
    cut, reachable = rule(kept / len(wrong), squared, absolute)
    return float(thresholds[cut]), reachable


def _effect(task: Task, handed: float, before: float, after: float) -> str:
    name, old = SCORE_NAMES[task], format_score(before, task)
    if handed == 0:
        return f"With no case handed over, {name} is {old}."
    if np.isnan(after):
        return f"Every case is handed over; the model's own {name} is {old}."
    new, verb = format_score(after, task), "raises" if after > before else "lowers"
    change = f"{verb} {name} on the rest from {old} to {new}"
    if new == old:
        change = f"leaves {name} on the rest at {old}"
    return f"Handing over {percent(handed)} of cases {change}."


def _with_target(effect: str, task: Task, target: float, after: float, reachable: bool) -> str:
    aim = format_score(target, task)
    if not reachable:
        return (
            f"No threshold reaches an {SCORE_NAMES[task]} of {aim} while keeping a tenth of the "
            f"cases; this one comes closest. {effect}"
        )
    short = after < target if task == "classification" else after > target
    if short and format_score(after, task) != aim:
        return f"{effect} The rows that chose the threshold reached {aim}; other rows fall short."
    return effect


def _with_costs(effect: str, threshold: float, before: float, after: float) -> str:
    if threshold == np.inf:
        return f"At these costs no review pays. {effect} A case costs {number(before)} on average."
    change = f"The average cost of a case goes from {number(before)} to {number(after)}"
    return f"{effect} {change}{'.' if after < before else ', so the reviews do not pay.'}"
