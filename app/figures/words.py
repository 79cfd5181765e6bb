"""Plain sentences about a stage. They are text, never markup."""

from collections.abc import Iterable

import pandas as pd

from uqcore import MEASURES, MODELS
from uqcore.data.encoding import is_date
from uqcore.data.words import counted, quoted
from uqcore.evaluation import Abstention
from uqcore.evaluation.scores import number, worded
from uqcore.planes import hot_spot
from uqcore.results import KINDS
from uqcore.scales import readable

from ..scenes.scene import VARIANTS
from ..scenes.stage import Stage

_LOW = 0.12  # of the scale's top: below it, the model counts as sure
_HIGH = 0.3
_NAMED = 4


def amount(stage: Stage, value: float) -> str:
    if not stage.classes:
        return f"±{number(value)}"
    text = f"{value:.3f}" if 0.0005 <= value < 0.01 else f"{value:.2f}"
    return f"{text} bits" if stage.unit == "bits" else text


def model_name(stage: Stage) -> str:
    scene = stage.scene
    variants = VARIANTS.get(scene.model)
    title = MODELS[scene.model].title
    if variants and (scene.variant or scene.model == "bagging"):
        return f"{title} ({variants[scene.variant or next(iter(variants))][0].lower()})"
    return title


def measure_name(stage: Stage) -> str:
    return MEASURES[stage.measure].title


def headline(stage: Stage, advise: bool = True) -> str:
    """What the picture shows, and what that suggests."""
    noise, ignorance, total = (stage.means[kind] for kind in KINDS)
    parts = f"({amount(stage, noise)} aleatoric, {amount(stage, ignorance)} epistemic)"
    if total < _LOW * stage.ceiling:
        admits = readable(stage.map.epistemic, stage.task).max() > _HIGH * stage.ceiling
        away = "; away from them it admits that it does not know" if admits else ""
        return f"The model is fairly sure near its rows {parts}{away}."
    if noise > 2.5 * ignorance:
        what, advice = "mostly noise", "a better feature or model may remove it, more rows will not"
    elif ignorance > 1.5 * noise:
        what, advice = "mostly ignorance", "more rows should help"
    else:
        what, advice = "part noise, part ignorance", "more rows remove only the second"
    return f"Near its rows the model's doubt is {what} {parts}{f': {advice}' * advise}."


def fitted_on(stage: Stage) -> str:
    rows, used = len(stage.X), stage.model.n_rows_
    sample = f"a random {used:,} of " if used < rows else ""
    return f"{model_name(stage)} on {sample}{counted(rows, 'row')}."


def reading_notes(stage: Stage) -> list[str]:
    """Everything that was guessed, changed or set aside between the file and the model."""
    aside = [f"Set aside {quoted(name)}: {why}." for name, why in stage.table.set_aside.items()]
    return [*stage.reading.notes, *stage.table.notes, *aside]


def place(stage: Stage, coordinates: Iterable[float]) -> str:
    return ", ".join(
        f"{axis.title} = {axis.ticks[axis.level(at)] if axis.levels else number(at)}"
        for axis, at in zip(stage.plane.axes, coordinates, strict=True)
    )


def whereabouts(stage: Stage) -> str:
    """Where on the map the noisiest rows lie, and the least familiar ones."""
    rows = stage.rows.X.loc[stage.drawn]
    places = stage.plane.place(rows)
    found = stage.model.assess(stage.design(rows), stage.measure)
    noise, ignorance = (hot_spot(places, doubt) for doubt in (found.aleatoric, found.epistemic))
    if noise is None or ignorance is None:
        return ""
    return (
        f"Among the rows, noise is greatest around {place(stage, noise)}, and ignorance around "
        f"{place(stage, ignorance)}."
    )


def range_of(stage: Stage, found: Abstention) -> str:
    if pd.isna(found.after.mean):
        return ""
    ends = dict.fromkeys(worded(end, stage.task) for end in (found.after.low, found.after.high))
    return f"In most splits it is {' to '.join(ends)}."


def caption(stage: Stage) -> str:
    """What the map leaves out, holds still or samples."""
    plane, notes = stage.plane, [fitted_on(stage)]
    if len(stage.drawn) < len(stage.X):
        notes.append(f"A sample of {len(stage.drawn):,} is drawn.")
    if stage.stride > 1:
        notes.append(f"Means are over one row in {stage.stride:,}.")
    if plane.held.shape[1]:
        where = "" if stage.held_row is None else f" at row {stage.held_row + 1}"
        values = [f"{name} = {_cell(column)}" for name, column in plane.held.items()]
        notes.append(f"Held{where}: {_some(values)}.")
    if plane.following:
        notes.append(f"At their typical values for each spot: {_some(plane.following)}.")
    if derived := [feature.name for feature in stage.design.derived]:
        notes.append(f"Computed at each spot: {_some(derived)}.")
    return " ".join(notes)


def _cell(column: pd.Series) -> str:
    value = column.iloc[0]
    if pd.isna(value):
        return "missing"
    if is_date(column):
        return f"{value:%Y-%m-%d}"
    return number(value) if isinstance(value, float) else str(value)


def _some(items: list[str]) -> str:
    more = f" and {len(items) - _NAMED} more" if len(items) > _NAMED else ""
    return ", ".join(items[:_NAMED]) + more
