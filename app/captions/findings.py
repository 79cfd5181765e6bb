"""The sentences that lead a page or a report. Any advice in them is that of ``judge``."""

from collections.abc import Iterable

from uqcore import MODELS
from uqcore import evaluation as ev
from uqcore.maps.remote import remote_median
from uqcore.results import KINDS
from uqcore.scales import excess_share, readable, typical
from uqcore.wording import percent

from ..plot.curves import FOLDS
from ..state import evaluations, row_values
from ..state.analysis import Analysis
from .basics import SINGLE_MEMBER, amount

#: Shares of the scale's top. A map looks blank below the first, and coloured above the second.
_LOW, _HIGH = 0.12, 0.3
#: How many times the other kind one must be for the doubt to be "mostly" that. Noise needs more,
#: because entropy counts part of any ignorance as aleatoric.
_MOSTLY_NOISE, _MOSTLY_IGNORANCE = 2.5, 1.5
#: A smaller share of the aleatoric figure is within the reach of a sound model on few rows.
_MUCH_EXCESS = 0.4


def own_doing(analysis: Analysis, excess: ev.ExcessNoise) -> str:
    """That finding is in entropy, whichever measure the page shows."""
    other = analysis.data.classes and analysis.model.measure != "entropy"
    return excess.sentence + " That is measured by entropy." * bool(other)


def worst_excess(analysis: Analysis, found: Iterable[ev.ExcessNoise]) -> str:
    """The finding about the model whose noise is most its own doing."""
    worst = max(found, key=lambda each: each.share)
    if worst.share:
        return own_doing(analysis, worst)
    return "None of these models reports clearly more noise than the lowest held-out loss allows."


def headline(analysis: Analysis, advise: bool = True, excess: ev.ExcessNoise | None = None) -> str:
    """How good a table's model is; or what the picture shows and, by the truth, what would help.

    Without ``advise``, only what the picture shows. An ``excess`` overrules talk of noise.
    """
    if analysis.model.cannot_disagree:
        return f"{SINGLE_MEMBER} {own_doing(analysis, excess)}" if excess else SINGLE_MEMBER
    if excess:
        return own_doing(analysis, excess)
    if advise and analysis.maps.shows_rows and (held_out := row_values.held_out(analysis)):
        found = ev.quality(held_out, analysis.data.target)
        return found.headline if found.learned else found.sentence
    picture = _picture(analysis)
    if not evaluations.has_truth(analysis):
        return picture
    points = evaluations.new_points(analysis)
    evidence = points.evidence(analysis.model.fitted)
    if evidence.nearly_perfect:
        return picture
    verdict, advice = points.judge(evidence)
    if verdict != "features" and (overstated := _overstated(analysis)):
        return overstated
    return f"{picture} {advice}" if advise else picture


def _picture(analysis: Analysis) -> str:
    """The model's own account, which is no ground for advice."""
    noise, ignorance, total = map(row_values.means(analysis).__getitem__, KINDS)
    are_held_out = analysis.maps.shows_rows
    if total < _LOW * analysis.model.ceiling:
        where = (
            "of held-out rows, on average"
            if are_held_out
            else f"near its rows{_far_away(analysis)}"
        )
        return f"The model is fairly sure {where}."
    if noise > _MOSTLY_NOISE * ignorance:
        what = "mostly noise"
    elif ignorance > _MOSTLY_IGNORANCE * noise:
        what = "mostly ignorance"
    else:
        what = "part noise, part ignorance"
    return f"{'In held-out' if are_held_out else 'Near its'} rows the model sees {what}."


def _far_away(analysis: Analysis) -> str:
    """What most of the map looks like where it has no rows."""
    maps, top = analysis.maps, analysis.model.ceiling
    ignorance, total = (
        remote_median(readable(values, analysis.data.task), maps.lines, maps.places)
        for values in (maps.values.epistemic, maps.values.total)
    )
    if ignorance > _HIGH * top:
        return "; away from them it admits that it does not know"
    return ", and in most places far from them too" * (total < _LOW * top)


def _overstated(analysis: Analysis) -> str:
    """Empty unless a toy world's noise is much lower than the model says."""
    data, model = analysis.data, analysis.model
    noise, truth = model.means["aleatoric"], typical(model.true_noise, data.task)
    share = excess_share(noise, truth, data.task)
    if share < _MUCH_EXCESS or noise < _LOW * model.ceiling:
        return ""
    what = "this “noise”" if data.classes else "the variance of this “noise”"
    return (
        f"About {percent(share)} of {what} is the model's own doing: it reports "
        f"{amount(analysis, noise)} near its rows, where the world has {amount(analysis, truth)}."
    )


def how_diagnosed(found: ev.Diagnosis) -> str:
    if found.evidence.noise is None:
        return FOLDS
    return "The world supplied the further rows. Losses are measured against its truth."


def of_features(analysis: Analysis, found: ev.FeatureEffects) -> str:
    family = evaluations.tries_features(analysis).model.family
    if family == analysis.model.family:
        return found.sentence
    return f"{found.sentence} That was tried with a {MODELS[family].title.lower()}, for speed."
