"""Amounts, names, and what an analysis was made from."""

from uqcore import MEASURES, MODELS, SplitAssessment, wording
from uqcore.scales import between_share
from uqcore.wording import counted, joined, percent, plus_minus, quoted

from ..state.analysis import Analysis
from ..state.scene import VARIANTS

_MOST_DECIMALS = 5
_NAMED_ROWS = 20
SINGLE_MEMBER = (
    "This model has a single member, so nothing can disagree and epistemic uncertainty is zero."
)


def amount(analysis: Analysis, value: float) -> str:
    return wording.amount(value, analysis.model.unit if analysis.data.classes else plus_minus())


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


def mistyped(analysis: Analysis) -> str:
    """Which rows' targets were left out before any model saw them."""
    rows = analysis.data.table.outliers
    named = joined([f"{row + 1:,}" for row in rows[:_NAMED_ROWS]])
    more = f" and {len(rows) - _NAMED_ROWS:,} more" * (len(rows) > _NAMED_ROWS)
    return f"Already left out as mistyped: {'row' if len(rows) == 1 else 'rows'} {named}{more}."


def reading_notes(analysis: Analysis) -> list[str]:
    """Everything that was guessed, changed or set aside between the file and the model."""
    aside = [
        f"Set aside {quoted(name)}: {why}." for name, why in analysis.data.table.set_aside.items()
    ]
    return [*analysis.data.reading.notes, *analysis.data.table.notes, *aside]
