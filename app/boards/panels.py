"""The panels of a board: a heatmap over two features, or curves along one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from uqcore import Assessment
from uqcore.results import Array
from uqcore.scales import bands

from ..plot.style import HUES, mark

Panel = dict[str, Any]
_LEVELS = np.iinfo(np.uint16).max


@dataclass(frozen=True)
class Scale:
    unit: str
    top: float
    low: float = 0.0
    #: Whether the top gives way to the largest value that is shown.
    stretch: bool = False

    def around(self, *maps: Array) -> Scale:
        """A fixed scale that these maps share."""
        most = max(float(values.max()) for values in maps)
        top = most if self.stretch and most > self.low else self.top
        return replace(self, top=top, stretch=False)

    @property
    def fields(self) -> Panel:
        return {"low": self.low, "top": self.top, "unit": self.unit}


def field(values: Array, title: str, about: str, hue: str, scale: Scale) -> Panel:
    """A quantity at every cell."""
    panel = scale.around(values).fields | {"title": title, "about": about, "colour": HUES[hue]}
    if values.ndim == 1:
        curve = {"name": title, "y": values.astype(float), "colour": HUES[hue], "fill": True}
        return panel | {"curves": [curve], "points": "lanes"}
    least = float(values.min())
    step = (float(values.max()) - least) / _LEVELS
    levels = np.rint((values - least) / (step or 1)).astype(np.uint16)
    return panel | {"levels": levels, "least": least, "step": step, "points": "plane"}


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


def class_legend(classes: Sequence[Any]) -> list[dict[str, str]]:
    return [{"name": str(label), **mark(i)} for i, label in enumerate(classes)]


def probabilities(mean: Array, classes: Sequence[Any], title: str, about: str = "") -> Panel:
    """The class probabilities at every cell."""
    legend = class_legend(classes)
    if mean.ndim == 3:
        about = about or "the likeliest class, paler where less sure"
        panel = regions(mean.argmax(axis=-1), mean.max(axis=-1), legend, title, about)
        return panel | {"chance": 1 / len(classes)}
    curves = [
        {"name": entry["name"], "y": mean[:, i].astype(float), "colour": entry["color"]}
        for i, entry in enumerate(legend)
    ]
    text = {"title": title, "about": about or "each class's probability", "colour": HUES["neutral"]}
    return Scale("probability", 1).fields | text | {"curves": curves, "points": "lanes"}


def predicted_values(mean: Array, scale: Scale, title: str, about: str = "") -> Panel:
    """A regression's prediction at every cell. Along one feature, rows stand at their targets."""
    about = about or "the members' average"
    if mean.ndim == 2:
        return field(mean, title, about, "neutral", scale)
    curve = {"name": title, "y": mean.astype(float), "colour": HUES["neutral"]}
    text = {"title": title, "about": about, "colour": HUES["neutral"]}
    return scale.fields | text | {"curves": [curve], "points": "plane"}


def nested_bands(cells: Assessment, scale: Scale) -> Panel:
    """Regression along one feature: the prediction inside its two 90% bands."""
    mean, (inner, outer) = cells.mean, bands(cells)
    strips = [
        (-outer, -inner, "epistemic"),
        (inner, outer, "epistemic"),
        (-inner, inner, "aleatoric"),
    ]
    panel = predicted_values(mean, scale, "Prediction", "90% bands: noise, plus ignorance")
    panel["bands"] = [
        {"from": mean + low, "to": mean + high, "colour": HUES[kind]} for low, high, kind in strips
    ]
    return panel
