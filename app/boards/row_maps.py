"""The three maps of a table with more than two features: the held-out values of its rows."""

from typing import Any

import numpy as np

from uqcore.results import KINDS

from ..plot.style import PLAIN, TITLES
from ..state import row_values
from ..state.analysis import Analysis
from ..state.row_values import RowValues
from ..state.trend import Means
from . import tile_panels
from .board import mean_figure, uncertainty_scale
from .panels import Panel, Scale
from .tile_panels import Layer

#: A map gets a scale of its own once that is this many times finer. Else sharing one says more.
_FINER = 4


def scale_of(analysis: Analysis, *layers: Layer) -> Scale:
    most = analysis.model.ceiling if analysis.data.classes else np.inf
    return tile_panels.fitted(uncertainty_scale(analysis), *layers, most=most)


def beside(scale: Scale, wider: Scale) -> tuple[Scale, str]:
    """The scale for a map that stands beside wider ones, and words to add if it is a finer one."""
    if scale.stretch:
        return scale, ""
    if wider.top < _FINER * scale.top:
        return max(scale, wider, key=lambda each: each.top), ""
    return scale, f"{wider.top / scale.top:,.0f}× finer scale"


def marked_early(panel: Panel, why: str) -> Panel:
    """It loses its mean, which a reader would take for the final one."""
    return panel | {"figure": "early", "about": f"early, {why}", "early": True}


def row_panels(analysis: Analysis, found: RowValues, before: Means | None = None) -> list[Panel]:
    layers = {k: Layer.of_uncertainty(analysis, getattr(found.assessment, k)) for k in KINDS}
    scales = {kind: scale_of(analysis, layer) for kind, layer in layers.items()}
    shown: dict[str, dict[str, Any]] = {}
    for kind, layer in layers.items():
        scale, finer = beside(scales[kind], scales["total"])
        about = f"{PLAIN[kind].partition(',')[0]}; {finer}" if finer else PLAIN[kind]
        shown[kind] = tile_panels.field(layer, TITLES[kind], about, kind, scale)
        if not found.early:
            then = before[kind] if before else None
            shown[kind]["figure"] = mean_figure(analysis, row_values.means(analysis)[kind], then)
    if analysis.scene.view.show == "prediction":
        shown["total"] = tile_panels.prediction(analysis, found.assessment.mean)
    return [marked_early(panel, found.early) if found.early else panel for panel in shown.values()]
