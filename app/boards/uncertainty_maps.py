"""The three maps of Explore, of a lesson's step and of a report."""

from typing import Any

import numpy as np

from uqcore.evaluation import ExcessNoise
from uqcore.maps import boundaries, cell_centres
from uqcore.results import KINDS
from uqcore.scales import readable, representatives, true_aleatoric, typical

from .. import captions
from ..captions.maps import caption, of_tiles
from ..plot.style import PLAIN, TITLES
from ..state import row_values
from ..state.analysis import Analysis
from ..state.trend import Means
from . import panels
from .board import (
    Board,
    board,
    mean_figure,
    prediction_panel,
    target_scale,
    uncertainty_panel,
    uncertainty_scale,
)
from .panels import Panel
from .row_maps import row_panels

#: More members' lines than this merge into a smear.
_OUTLINED_MEMBERS = 20
#: Cells along each axis for tracing boundaries. Their cost grows with the classes, so from
#: ``_MANY_CLASSES`` on the coarse grid is used.
_FINE_OUTLINE, _COARSE_OUTLINE, _MANY_CLASSES = 70, 30, 9


def main_board(
    analysis: Analysis,
    before: Means | None = None,
    excess: ExcessNoise | None = None,
    **options: Any,
) -> Board:
    """An ``excess`` has shown that part of the aleatoric figure is no noise."""
    if not len(analysis.data.X):
        headline = "An empty canvas. Choose a brush, then click or drag on a map to add points."
        return board(analysis, _empty(analysis), **options) | {"headline": headline}
    if held_out := analysis.maps.shows_rows and row_values.held_out(analysis):
        shown = row_panels(analysis, row_values.final(analysis), before)
        text = of_tiles(analysis, held_out)
    else:
        analysis = row_values.as_slice(analysis)
        shown, text = model_panels(analysis, before), caption(analysis)
    for panel in shown:
        if excess and panel["about"] == PLAIN["aleatoric"]:
            panel["about"] = "noise, and this model's own misfit"
    if "headline" not in options:
        options["headline"] = captions.headline(analysis, excess=excess)
    usual: Board = {"caption": text, "probe": analysis.maps.probe}
    return board(analysis, shown, **usual | options)


def model_panels(analysis: Analysis, before: Means | None = None) -> list[Panel]:
    """The fitted model's values at every cell."""
    shown = _truth(analysis) if analysis.scene.view.show == "truth" else _usual(analysis, before)
    if analysis.scene.view.boundaries:
        _add_members(analysis, shown)
    return shown


def _is_regression_curve(analysis: Analysis) -> bool:
    return not analysis.data.classes and len(analysis.maps.plane.axes) == 1


def _usual(analysis: Analysis, before: Means | None) -> list[Panel]:
    aleatoric, epistemic, total = (uncertainty_panel(analysis, kind, before) for kind in KINDS)
    if _is_regression_curve(analysis):
        bands = panels.nested_bands(analysis.maps.values, target_scale(analysis))
        return [bands | {"figure": total["figure"]}, aleatoric, epistemic]
    if analysis.scene.view.show == "prediction":
        return [aleatoric, epistemic, prediction_panel(analysis, analysis.maps.values.mean)]
    return [aleatoric, epistemic, total]


def _truth(analysis: Analysis) -> list[Panel]:
    """The estimated aleatoric uncertainty, the world's own, and the distance between them."""
    data, model, maps = analysis.data, analysis.model, analysis.maps
    task = data.task
    estimate = readable(maps.values.aleatoric, task)
    exact = true_aleatoric(maps.truth, task, model.measure).reshape(estimate.shape)
    at_rows, found = model.true_noise, readable(model.at_rows.aleatoric, task)
    known = "of the world as it was before your edits" if data.is_edited else "known in a toy world"
    scale = uncertainty_scale(analysis).around(estimate, exact)
    shown = [
        (estimate, found, "Estimated aleatoric", "what the model found", "aleatoric"),
        (exact, at_rows, "True aleatoric", known, "aleatoric"),
        (abs(estimate - exact), abs(found - at_rows), "Error", "how far apart they are", "error"),
    ]
    return [
        panels.field(cells, title, about, hue, scale)
        | {"figure": mean_figure(analysis, typical(rows, task))}
        for cells, rows, title, about, hue in shown
    ]


def _empty(analysis: Analysis) -> list[Panel]:
    """The usual panels with nothing on them yet."""
    nothing, scale = np.zeros([2] * len(analysis.maps.plane.axes)), uncertainty_scale(analysis)
    shown = [panels.field(nothing, TITLES[kind], PLAIN[kind], kind, scale) for kind in KINDS]
    if _is_regression_curve(analysis):
        shown = [prediction_panel(analysis, nothing), *shown[:2]]
    return [panel | {"curves": []} if "curves" in panel else panel for panel in shown]


def _add_members(analysis: Analysis, shown: list[Panel]) -> None:
    """Some members' boundaries on every map, or their curves along one feature."""
    data, maps = analysis.data, analysis.maps
    is_curve = len(maps.plane.axes) == 1
    cells = _FINE_OUTLINE if len(data.classes) < _MANY_CLASSES else _COARSE_OUTLINE
    lines = maps.lines if is_curve else cell_centres(maps.window, cells)
    fitted = maps.adapted(analysis.model.fitted)
    members = fitted.predict_members(data.design(maps.plane.rows(*lines)))
    weights = fitted.member_weights(analysis.model.measure)
    members = members[representatives(weights, _OUTLINED_MEMBERS)]
    if is_curve and data.classes:
        shown[-1] = prediction_panel(analysis, maps.values.mean)
        shown[-1]["threads"] = list(members[..., -1])
    elif is_curve:
        shown[0]["threads"] = list(members[..., 0]) if "bands" in shown[0] else []
    elif data.classes:
        segments = boundaries(members.reshape(len(members), *map(len, lines), -1), *lines)
        for panel in shown:
            panel["segments"] = segments
