"""Abstention: a rule for which cases a person decides, and its expected effect.

The held-out predictions are pooled, and the rule is cross-validated: each fold is judged by the
rule that the other folds set, or going forward in time, the earlier ones.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...errors import InputError
from ...results import KINDS, Array, Assessment
from ..metrics import SCORE_NAMES, Spread, score
from ..validation.cross_validation import HeldOut
from ..validation.repeated_holdout import Splits
from . import thresholds
from .abstention_sentences import condition, describe
from .costs import HANDED_OVER, CostRule, ErrorCosts, constant_rule, read_costs, validated_rule
from .pooling import Pool


@dataclass(frozen=True, eq=False)
class Abstention:
    """A rule that answers some cases and hands the others over, and its effect.

    Figures are measured on rows whose targets did not set the rule. Each ``Spread`` has their
    pooled mean, and the range over the splits.

    Attributes
    ----------
    kind : {"total", "aleatoric", "epistemic"}
        The uncertainty that the threshold applies to.
    threshold : float
        In the measure's unit. It is ``inf`` if all cases are kept and ``-inf`` if none is. A
        ``cost_rule`` does not use it; there it is the one that hands over as many cases.
    cost_rule : CostRule or None
        What chooses the answers and the cases to hand over, if the threshold does not.
    handed_over : Spread
        The share of cases handed over.
    score_name : {"accuracy", "RMSE"}
        Accuracy is a share; RMSE is in the target's unit.
    before : Spread
        The score of plain predictions on all cases.
    after : Spread
        The score of the rule's answers on the cases kept; NaN if there are none.
    by_class : DataFrame of shape (classes, 8)
        Each true class's ``rows``, and how many of them are ``right``, ``handed_over`` and
        ``wrong``; its ``false_alarms`` (other rows answered as it); and for plain predictions,
        ``right_before``, ``wrong_before`` and ``false_alarms_before``. A row counts once for each
        split that held it out. Empty in regression.
    reachable : bool
        False if no threshold gives the share or the target that was asked for.
    headline : str
        The main finding.
    sentence : str
        The headline, and what else there is to know.
    condition : str
        When a case is handed over, as a phrase to follow "where".
    cost_before : Spread or None
        The mean cost of a plain prediction, in the unit of ``costs``. None without ``costs``.
    cost_after : Spread or None
        The same under the rule.
    cost_per_case : dict of str to float, or None
        The mean costs of "this rule", "review everything" (if reviews are possible), "review
        nothing" (the cheapest answers) and "plain predictions". The first is never above another.
    """

    kind: str
    threshold: float
    cost_rule: CostRule | None
    handed_over: Spread
    score_name: str
    before: Spread
    after: Spread
    by_class: pd.DataFrame
    reachable: bool
    headline: str = ""
    sentence: str = ""
    condition: str = ""
    cost_before: Spread | None = None
    cost_after: Spread | None = None
    cost_per_case: dict[str, float] | None = None

    def hands_over(self, assessment: Assessment) -> Array:
        """Find the cases that the rule hands over.

        Parameters
        ----------
        assessment : Assessment
            Of rows or of a map, with uncertainties of any shape (...).

        Returns
        -------
        ndarray of bool, shape (...)
            True where a person decides.
        """
        if self.cost_rule:
            return self.cost_rule.decide(assessment.mean) == HANDED_OVER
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
        if self.cost_rule:
            return self.cost_rule.decide(assessment.mean)
        if assessment.mean.ndim == assessment.total.ndim:
            return np.where(self.hands_over(assessment), np.nan, assessment.mean)
        return np.where(self.hands_over(assessment), HANDED_OVER, assessment.mean.argmax(axis=-1))


class _Policy(NamedTuple):
    """A threshold or a rule, and what it does to each pooled row when other rows set it."""

    setting: float | CostRule
    kept: Array
    #: Class indices, or values in regression.
    answers: Array


def abstain(
    splits: HeldOut | Splits,
    kind: str = "total",
    *,
    share: float | None = None,
    target: float | None = None,
    costs: tuple[ErrorCosts, float | None] | None = None,
    target_name: str | None = None,
) -> Abstention:
    """Choose which cases to hand over to a person, and cross-validate the effect.

    Give exactly one of ``share``, ``target`` and ``costs``. A threshold never separates ties.

    Parameters
    ----------
    splits : HeldOut or Splits
        From ``out_of_fold`` or ``repeated_splits``. Nothing is refitted.
    kind : {"total", "aleatoric", "epistemic"}, default "total"
        The uncertainty to set a threshold on. With classes and ``costs``, probabilities decide.
    share : float, optional
        The share of cases to hand over, from 0 to 1.
    target : float, optional
        The accuracy (0 to 1) or RMSE (in the target's unit) to reach on the rest, while handing
        over as little as possible and keeping at least a tenth of the cases.
    costs : (error, review), optional
        In any one unit. ``error`` is a number; a mapping by true class or by (true, predicted),
        where errors that it leaves out cost 1; or a matrix with a row for each true class. In
        regression it is the cost of a unit of absolute error. ``review`` is a number, or None or
        ``inf`` if no case can be handed over. A reviewed case is assumed to end up right.
    target_name : str, optional
        The name of the predicted column, with which sentences explain labels such as 1 or "yes".

    Returns
    -------
    Abstention
        The rule, the share handed over, and the score and cost before and after.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> held = ev.out_of_fold(uq.make_model("linear"), data.X, data.y)
    >>> plan = ev.abstain(held, share=0.2)
    >>> round(plan.handed_over.mean, 1), plan.after.mean > plan.before.mean
    (0.2, True)
    >>> careful = ev.abstain(held, costs=({"B": 50}, None))  # a missed B costs 50 false alarms
    >>> careful.cost_after.mean < careful.cost_before.mean / 2
    True
    """
    if kind not in KINDS:
        raise InputError(f"The kind of uncertainty is one of {', '.join(KINDS)}, not {kind!r}.")
    if sum(aim is not None for aim in (share, target, costs)) != 1:
        raise InputError("Give exactly one of share, target and costs.")
    pool = Pool(splits)
    uncertainty = pool.column(lambda split: getattr(split.assessment, kind))
    plain = pool.column(lambda split: _plain(split.assessment))
    if costs is not None:
        found = _cheapest(pool, kind, uncertainty, plain, *read_costs(costs, splits.classes))
    else:
        if target is None:
            aim = thresholds.for_share(share or 0)
        else:
            aim = thresholds.for_target(target, splits.task)
        errors = _errors(pool, plain)
        if target is None and not splits.scheme.is_forward:
            # A share is set without the target, so it flatters nothing. Only time can upset it.
            threshold, reachable = thresholds.choose(aim, uncertainty, errors)
            kept = uncertainty <= threshold
        else:
            threshold, reachable, kept = thresholds.validated(aim, pool, uncertainty, errors)
        found = _effect(pool, kind, _Policy(threshold, kept, plain), plain)
        found = replace(found, reachable=reachable)
    headline, *rest = describe(found, pool, share, target, target_name)
    sentence = " ".join([headline, *rest])
    return replace(found, headline=headline, sentence=sentence, condition=condition(found, pool))


def _plain(assessment: Assessment) -> Array:
    return assessment.mean if assessment.mean.ndim == 1 else assessment.mean.argmax(axis=1)


def _errors(pool: Pool, answers: Array) -> Array:
    return (answers != pool.y).astype(float) if pool.classes else (answers - pool.y) ** 2


def _cheapest(
    pool: Pool, kind: str, uncertainty: Array, plain: Array, error: Array, review: float
) -> Abstention:
    """Of the tuned rule and its simpler rivals, take the one that cost least on judged rows."""

    def price(answers: Array) -> Array:
        return error[pool.y, answers] if pool.classes else error * np.abs(answers - pool.y)

    def cost(policy: _Policy) -> Spread:
        return pool.mean(np.where(policy.kept, price(policy.answers), review))

    def least(policies: list[_Policy]) -> _Policy:
        return min(policies, key=lambda policy: cost(policy).mean)

    every = np.ones(len(plain), dtype=bool)
    as_predicted, all_reviewed = _Policy(np.inf, every, plain), _Policy(-np.inf, ~every, plain)
    tuned = unreviewed = as_predicted
    if pool.classes:
        rule, answers, expected = validated_rule(pool, error, review)
        tuned = _Policy(rule, expected <= review, answers)
        constant = constant_rule(pool.count(), error)
        same = np.full(len(plain), constant.decide(np.zeros(len(error))))
        answering = _Policy(replace(rule, review_cost=np.inf), every, answers)
        unreviewed = least([answering, as_predicted, _Policy(constant, every, same)])
    elif review < np.inf:
        aim = thresholds.for_cost(review)
        threshold, _, kept = thresholds.validated(aim, pool, uncertainty, price(plain))
        tuned = _Policy(threshold, kept, plain)
    rivals = {"review everything": all_reviewed} if review < np.inf else {}
    rivals |= {"review nothing": unreviewed, "plain predictions": as_predicted}
    # On a tie the tuned rule wins, so that a doubtful new case is still reviewed, unless it is only
    # a rival in disguise: it reviews every judged row, or is a threshold that reviews none.
    kept_share = tuned.kept[pool.judged].mean()
    is_distinct = kept_share > 0 and (kept_share < 1 or bool(pool.classes))
    best = least([tuned] * bool(is_distinct) + [*rivals.values()])
    found = _effect(pool, kind, best, plain)
    if found.cost_rule:
        aim = thresholds.for_share(found.handed_over.mean)
        found = replace(found, threshold=thresholds.choose(aim, uncertainty, uncertainty)[0])
    per_case = {name: cost(each).mean for name, each in ({"this rule": best} | rivals).items()}
    return replace(
        found, cost_before=cost(as_predicted), cost_after=cost(best), cost_per_case=per_case
    )


def _effect(pool: Pool, kind: str, policy: _Policy, plain: Array) -> Abstention:
    setting, kept, answers = policy
    as_score = partial(score, task=pool.task)
    return Abstention(
        kind=kind,
        threshold=np.nan if isinstance(setting, CostRule) else setting,
        cost_rule=setting if isinstance(setting, CostRule) else None,
        handed_over=pool.mean(~kept),
        score_name=SCORE_NAMES[pool.task],
        before=pool.mean(_errors(pool, plain), then=as_score),
        after=pool.mean(_errors(pool, answers), kept, as_score),
        by_class=_by_class(pool, kept, answers, plain) if pool.classes else pd.DataFrame(),
        reachable=True,
    )


def _by_class(pool: Pool, kept: Array, answers: Array, plain: Array) -> pd.DataFrame:
    wrong, wrong_before = kept & (answers != pool.y), plain != pool.y
    counts = {
        "rows": pool.count(),
        "right": pool.count(kept & ~wrong),
        "handed_over": pool.count(~kept),
        "wrong": pool.count(wrong),
        "false_alarms": pool.count(wrong, answers),
        "right_before": pool.count(~wrong_before),
        "wrong_before": pool.count(wrong_before),
        "false_alarms_before": pool.count(wrong_before, plain),
    }
    return pd.DataFrame(counts, pd.Index(pool.classes, name="class"))
