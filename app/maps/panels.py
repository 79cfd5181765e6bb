"""The panels of a board: a heatmap over two features, or curves along one."""

from typing import Any

import numpy as np

from uqcore.results import KINDS, Array
from uqcore.scales import bands, readable, true_aleatoric, typical

from ..figures import words
from ..figures.style import HUES, PLAIN, TITLES, mark
from ..scenes.stage import Stage

Panel = dict[str, Any]
_LEVELS = 65_535


def field(stage: Stage, values: Array, title: str, about: str, hue: str, **scale: Any) -> Panel:
    """A quantity at every cell. ``scale`` may set ``low``, ``top`` and ``unit``."""
    panel: Panel = {"low": 0.0, "top": stage.ceiling, "unit": stage.unit} | scale
    panel |= {"title": title, "about": about, "colour": HUES[hue]}
    least, most = float(values.min()), float(values.max())
    if stage.scene.stretch and most > panel["low"]:
        panel["top"] = scale.get("shared_top", most)
    if values.ndim == 1:
        curve = {"name": title, "y": values.astype(float), "colour": HUES[hue], "fill": True}
        return panel | {"curves": [curve], "points": "lanes"}
    step = (most - least) / _LEVELS
    levels = np.rint((values - least) / (step or 1)).astype(np.uint16)
    return panel | {"levels": levels, "least": least, "step": step, "points": "plane"}


def uncertainty(stage: Stage, kind: str, before: dict[str, float] | None = None) -> Panel:
    values = readable(getattr(stage.map, kind), stage.task)
    panel = field(stage, values, TITLES[kind], PLAIN[kind], kind)
    now = words.amount(stage, stage.means[kind])
    then = words.amount(stage, before[kind]).removesuffix(" bits") + " → " if before else ""
    return panel | {"figure": f"mean {then}{now}"}


def regions(
    choice: Array, strength: Array, legend: list[dict[str, str]], title: str, about: str
) -> Panel:
    """One of several named outcomes at every cell, the more solid the greater its strength."""
    panel = {"title": title, "about": about, "colour": HUES["neutral"], "legend": legend}
    if choice.ndim == 2:
        share = np.rint(255 * strength).astype(np.uint8)
        return panel | {"choice": choice.astype(np.uint8), "strength": share, "points": "plane"}
    curves = [
        {
            "name": entry["name"],
            "y": np.where(choice == i, 1.0, 0),
            "colour": entry["color"],
            "fill": True,
        }
        for i, entry in enumerate(legend)
        if entry["color"]
    ]
    return panel | {"curves": curves, "low": 0, "top": 1, "unit": "", "points": "lanes"}


def class_legend(stage: Stage) -> list[dict[str, str]]:
    return [{"name": str(label), **mark(i)} for i, label in enumerate(stage.classes)]


def prediction(stage: Stage, mean: Array, title: str = "Prediction", about: str = "") -> Panel:
    """Class probabilities, or predicted values, at every cell."""
    line = len(stage.lines) == 1
    if stage.classes and not line:
        about = about or "the likeliest class, paler where less sure"
        panel = regions(mean.argmax(axis=-1), mean.max(axis=-1), class_legend(stage), title, about)
        return panel | {"chance": 1 / len(stage.classes)}
    panel = {"title": title, "colour": HUES["neutral"]}
    if stage.classes:
        curves = [
            {"name": entry["name"], "y": mean[:, i].astype(float), "colour": entry["color"]}
            for i, entry in enumerate(class_legend(stage))
        ]
        panel |= {"about": about or "each class's probability", "low": 0, "top": 1}
        return panel | {"curves": curves, "unit": "probability", "points": "lanes"}
    low, top = stage.backdrop.y.quantile([0, 1] if line else [0.01, 0.99])
    margin = 0.25 * (top - low) * line
    scale = {"low": low - margin, "top": top + margin, "unit": str(stage.table.y.name)}
    about = about or "the members' average"
    if not line:
        return field(stage, mean, title, about, "neutral", **scale)
    curve = {"name": title, "y": mean.astype(float), "colour": HUES["neutral"]}
    return panel | scale | {"about": about, "curves": [curve], "points": "plane"}


def nested_bands(stage: Stage) -> Panel:
    """Regression along one feature: the prediction inside its two 90% bands."""
    mean, (inner, outer) = stage.map.mean, bands(stage.map)
    panel = prediction(stage, mean, about="90% bands: noise, plus ignorance")
    strips = [
        (-outer, -inner, "epistemic"),
        (inner, outer, "epistemic"),
        (-inner, inner, "aleatoric"),
    ]
    panel["bands"] = [
        {"from": mean + low, "to": mean + high, "colour": HUES[kind]} for low, high, kind in strips
    ]
    return panel


def truth(stage: Stage) -> list[Panel]:
    """The estimated aleatoric uncertainty, the world's own, and the distance between them."""
    estimate = readable(stage.map.aleatoric, stage.task)
    exact = true_aleatoric(stage.true_map, stage.task, stage.measure).reshape(estimate.shape)
    at_rows = true_aleatoric(stage.truth(stage.rows.X[:: stage.stride]), stage.task, stage.measure)
    found = readable(
        stage.model.assess(stage.X[:: stage.stride], stage.measure).aleatoric, stage.task
    )
    known = (
        "of the world as it was before your edits" if stage.is_edited else "known in a toy world"
    )
    top: Panel = {"shared_top": float(max(estimate.max(), exact.max()))}
    panels = [
        (estimate, found, "Estimated aleatoric", "what the model found", "aleatoric"),
        (exact, at_rows, "True aleatoric", known, "aleatoric"),
        (abs(estimate - exact), abs(found - at_rows), "Error", "how far apart they are", "error"),
    ]
    return [
        field(stage, cells, title, about, hue, **top)
        | {"figure": f"mean {words.amount(stage, typical(rows, stage.task))}"}
        for cells, rows, title, about, hue in panels
    ]


def standard(stage: Stage, before: dict[str, float] | None = None) -> list[Panel]:
    """The three panels that the scene asks for."""
    if stage.scene.show == "truth":
        return truth(stage)
    aleatoric, epistemic, total = (uncertainty(stage, kind, before) for kind in KINDS)
    if not stage.classes and len(stage.lines) == 1:
        return [nested_bands(stage) | {"figure": total["figure"]}, aleatoric, epistemic]
    if stage.scene.show == "prediction":
        return [aleatoric, epistemic, prediction(stage, stage.map.mean)]
    return [aleatoric, epistemic, total]


def empty(stage: Stage) -> list[Panel]:
    """The standard panels with nothing on them yet."""
    nothing = np.zeros([2] * len(stage.lines))
    panels = [field(stage, nothing, TITLES[kind], PLAIN[kind], kind) for kind in KINDS]
    if not stage.classes and len(stage.lines) == 1:
        panels = [prediction(stage, nothing), *panels[:2]]
    return [panel | {"curves": []} if "curves" in panel else panel for panel in panels]
