"""A scene's rules, applied to its held-out predictions. They fit nothing, so can move freely."""

from uqcore import evaluation as ev

from .analysis import Analysis


def abstention(analysis: Analysis, found: ev.HeldOut) -> ev.Abstention:
    rule = analysis.scene.decision
    if rule.rule == "share":
        return ev.abstain(found, rule.by, share=rule.share)
    if rule.rule == "costs":
        return ev.abstain(found, rule.by, costs=(rule.error_cost, rule.review_cost))
    goal = rule.goal if found.classes else (1 - rule.cut) * ev.abstain(found, share=0).before.mean
    return ev.abstain(found, rule.by, target=goal)


def conformal(analysis: Analysis, found: ev.HeldOut) -> ev.Conformal:
    return ev.conformal_sets(found, analysis.scene.decision.coverage)
