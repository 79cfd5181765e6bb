"""Plain sentences about an analysis. They are text, never markup."""

from collections.abc import Iterable

from uqcore import MEASURES, MODELS, SplitAssessment
from uqcore.evaluation import ExcessNoise
from uqcore.results import KINDS
from uqcore.scales import between_share, excess_share, readable, typical
from uqcore.wording import counted, joined, number, percent, quoted

from ..state.analysis import Analysis
from ..state.scene import VARIANTS

#: Shares of the scale's top. A map looks blank below the first, and coloured above the second.
_LOW, _HIGH = 0.12, 0.3
#: How many times the other kind one must be for the doubt to be "mostly" that. Noise needs more,
#: because entropy counts part of any ignorance as aleatoric.
_MOSTLY_NOISE, _MOSTLY_IGNORANCE = 2.5, 1.5
#: A smaller share of the aleatoric figure is within the reach of a sound model on few rows.
_MUCH_EXCESS = 0.4
_MOST_DECIMALS = 5
SINGLE_MEMBER = (
    "This model has a single member, so nothing can disagree and epistemic uncertainty is zero."
)


def amount(analysis: Analysis, value: float) -> str:
    if not analysis.data.classes:
        return f"±{number(value)}"
    text = f"{value:.3f}" if 0.0005 <= value < 0.01 else f"{value:.2f}"
    return f"{text} bits" if analysis.model.unit == "bits" else text


def part_of(analysis: Analysis, value: float, whole: float) -> str:
    """To the decimals that show the whole to two digits, so that the parts are seen to add up."""
    if not analysis.data.classes:
        return amount(analysis, value)
    decimals = next((n for n in range(2, _MOST_DECIMALS) if whole * 10**n >= 10), _MOST_DECIMALS)
    return f"{max(value, 0):.{decimals}f}" + " bits" * (analysis.model.unit == "bits")


def model_name(analysis: Analysis) -> str:
    family, variant = analysis.model.family, analysis.model.variant
    variants, title = VARIANTS.get(family), MODELS[family].title
    if variants and (variant or family == "bagging"):
        return f"{title} ({variants[variant or next(iter(variants))][0].lower()})"
    return title


def measure_name(analysis: Analysis) -> str:
    return MEASURES[analysis.model.measure].title


def own_doing(analysis: Analysis, excess: ExcessNoise) -> str:
    """That finding is in entropy, whichever measure the page shows."""
    other = analysis.data.classes and analysis.model.measure != "entropy"
    return excess.sentence + " That is measured by entropy." * bool(other)


def worst_excess(analysis: Analysis, found: Iterable[ExcessNoise]) -> str:
    """The finding about the model whose noise is most its own doing."""
    worst = max(found, key=lambda each: each.share)
    if worst.share:
        return own_doing(analysis, worst)
    return "None of these models reports clearly more noise than the lowest held-out loss allows."


def headline(analysis: Analysis, advise: bool = True, excess: ExcessNoise | None = None) -> str:
    """What the picture shows, and what that suggests. An ``excess`` overrules talk of noise."""
    if analysis.model.cannot_disagree:
        return f"{SINGLE_MEMBER} {own_doing(analysis, excess)}" if excess else SINGLE_MEMBER
    if excess:
        return own_doing(analysis, excess)
    noise, ignorance, total = (analysis.model.means[kind] for kind in KINDS)
    parts = f"({amount(analysis, noise)} aleatoric, {amount(analysis, ignorance)} epistemic)"
    if total < _LOW * analysis.model.ceiling:
        admits = (
            readable(analysis.maps.values.epistemic, analysis.data.task).max()
            > _HIGH * analysis.model.ceiling
        )
        away = "; away from them it admits that it does not know" if admits else ""
        return f"The model is fairly sure near its rows {parts}{away}."
    if noise > _MOSTLY_NOISE * ignorance:
        if overstated := _overstated(analysis):
            return overstated
        what, advice = "mostly noise", "a better feature or model may remove it, more rows will not"
    elif ignorance > _MOSTLY_IGNORANCE * noise:
        what, advice = "mostly ignorance", "more rows should help"
    else:
        what, advice = "part noise, part ignorance", "more rows remove only the second"
    return f"Near its rows the model's doubt is {what} {parts}{f': {advice}' * advise}."


def _overstated(analysis: Analysis) -> str:
    """In a toy world, whose truth has the lowest loss of all. Empty unless that is much lower."""
    data, model = analysis.data, analysis.model
    if not data.world or data.is_edited or not data.sees_its_inputs:
        return ""
    noise, truth = model.means["aleatoric"], typical(model.true_noise, data.task)
    if (share := excess_share(noise, truth, data.task)) < _MUCH_EXCESS:
        return ""
    what = "this “noise”" if data.classes else "the variance of this “noise”"
    return (
        f"About {percent(share)} of {what} is the model's own doing: it reports "
        f"{amount(analysis, noise)} near its rows, where the world has {amount(analysis, truth)}."
    )


def fitted_on(analysis: Analysis) -> str:
    rows, used = len(analysis.data.X), analysis.model.fitted.n_rows_
    sample = f"a random {used:,} of " if used < rows else ""
    members = analysis.scene.model.members
    size = f" with {counted(members, 'member')}" if members else ""
    return f"{model_name(analysis)}{size} on {sample}{counted(rows, 'row')}."


def family_weights(analysis: Analysis) -> str:
    """Of a stack."""
    weights = analysis.model.fitted.family_weights_.items()
    shares = [f"{MODELS[name].title} {percent(weight)}" for name, weight in weights]
    return f"The families' weights: {joined(shares)}."


def split(analysis: Analysis) -> str:
    """Where a stack's epistemic part lies. It needs a measure that splits."""
    model = analysis.model
    weights, found = model.fitted.family_weights_, model.at_rows
    if model.cannot_disagree:
        return SINGLE_MEMBER
    if len(used := [name for name, weight in weights.items() if weight]) == 1:
        return (
            f"The stack gives all weight to one family ({MODELS[used[0]].title}), so it shows no "
            "disagreement between families."
        )
    if len(model.fitted.member_families_) == len(weights):
        return (
            "Each family has a single member, so all disagreement counts as between families. "
            "More members would tell the two parts apart."
        )
    assert isinstance(found, SplitAssessment)
    what = "uncertainty" if analysis.data.classes else "variance"
    return (
        f"Near its rows, {percent(between_share(found))} of the stack's epistemic {what} is "
        "disagreement between its families, which no one family can see."
    )


def task(analysis: Analysis) -> str:
    """What is predicted, and which rows' targets were not believed."""
    text, rows = f"Predicting {analysis.data.target}.", analysis.data.table.outliers
    if len(rows) == 1:
        return f"{text} Its value in row {rows[0] + 1:,} looks mistyped, and is left out."
    return text + f" {len(rows):,} of its values look mistyped, and are left out." * bool(rows)


def reading_notes(analysis: Analysis) -> list[str]:
    """Everything that was guessed, changed or set aside between the file and the model."""
    aside = [
        f"Set aside {quoted(name)}: {why}." for name, why in analysis.data.table.set_aside.items()
    ]
    return [*analysis.data.reading.notes, *analysis.data.table.notes, *aside]
