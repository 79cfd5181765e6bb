"""Boards that set models or measures side by side, a model beside the truth, or a stack's parts."""

from dataclasses import replace

from uqcore import MODELS, SplitAssessment
from uqcore import evaluation as ev
from uqcore.scales import readable, split_averages
from uqcore.wording import counted

from .. import captions
from ..captions.maps import caption
from ..state import row_values
from ..state.analysis import Analysis
from ..state.cache import cached
from . import panels, tile_panels
from .board import (
    Board,
    board,
    mean_figure,
    mean_name,
    prediction_panel,
    uncertainty_panel,
    uncertainty_scale,
)
from .panels import Panel, Scale
from .row_maps import beside, marked_early, scale_of
from .tile_panels import Layer

_COMPARED = ("aleatoric", "epistemic")


def comparison(analysis: Analysis, rivals: dict[str, Analysis]) -> Board:
    """A column for each rival: aleatoric above, epistemic below. Each line has one scale."""
    layout: Board = {"columns": len(rivals), "compact": True}
    jobs = [row_values.row_pass(rival) for rival in rivals.values()]
    if not all(jobs):
        sliced = {name: row_values.as_slice(rival) for name, rival in rivals.items()}
        return board(row_values.as_slice(analysis), _of_models(sliced), **layout)
    awaited = next((job for job in jobs if job and job.is_pending), None)
    text = "Each tile is the mean of its rows, each assessed by models that had not seen it."
    shown = _of_rows(rivals)
    return board(analysis, shown, caption="" if awaited else text, awaits=awaited, **layout)


def _of_models(rivals: dict[str, Analysis]) -> list[Panel]:
    shown = []
    ceiling = max(rival.model.ceiling for rival in rivals.values())
    for kind in _COMPARED:
        maps = [readable(getattr(r.maps.values, kind), r.data.task) for r in rivals.values()]
        for (name, rival), values in zip(rivals.items(), maps, strict=True):
            scale = replace(uncertainty_scale(rival), top=ceiling).around(*maps)
            about = f"{kind}, {mean_figure(rival, rival.model.means[kind])}"
            shown.append(panels.field(values, name, about, kind, scale))
    return shown


def _of_rows(rivals: dict[str, Analysis]) -> list[Panel]:
    """It waits for no rival's pass."""
    found = {name: row_values.so_far(rival) for name, rival in rivals.items()}
    widest = max(rivals.values(), key=lambda rival: rival.model.ceiling)
    shown, above = [], None
    for kind in _COMPARED:
        layers = [Layer.of_uncertainty(widest, getattr(f.assessment, kind)) for f in found.values()]
        scale = scale_of(widest, *layers)
        scale, finer = beside(scale, above := above or scale)
        for (name, rival), layer in zip(rivals.items(), layers, strict=True):
            own = replace(scale, unit=rival.model.unit)
            panel = tile_panels.field(layer, name, kind, kind, own)
            if why := found[name].early:
                shown.append(marked_early(panel, f"{kind}, {why}"))
            else:
                mean = mean_figure(rival, row_values.means(rival)[kind])
                shown.append(panel | {"about": f"{kind}, {mean}", "figure": finer})
    return shown


def families(analysis: Analysis) -> Board:
    """A stack's epistemic part and the two that it splits into, on one scale.

    That ends at the largest value: on a large table, all three would be blank on the usual one.
    """
    analysis = row_values.as_slice(analysis)  # held-out rows do not keep the split
    task, cells, rows = analysis.data.task, analysis.maps.values, analysis.model.at_rows
    assert isinstance(rows, SplitAssessment)
    means = analysis.model.means | split_averages(rows, task)
    scale = replace(uncertainty_scale(analysis), stretch=True)
    if not analysis.scene.view.stretch:
        scale = scale.around(readable(cells.epistemic, task))
    parts = {
        "between": ("Between families", "model uncertainty: a lower bound", "model"),
        "within": ("Within families", "approximation uncertainty", "epistemic"),
        "epistemic": ("Epistemic", "both together", "epistemic"),
    }
    whole = means["epistemic"]
    shown = [
        panels.field(readable(getattr(cells, part), task), *words, scale)
        | {"figure": f"{mean_name(analysis)} {captions.part_of(analysis, means[part], whole)}"}
        for part, words in parts.items()
    ]
    return board(analysis, shown, caption=caption(analysis), compact=True)


@cached()
def _truth_and_best(analysis: Analysis, ideal: ev.Ideal) -> ev.Reference:
    return ideal.at(analysis.maps.cells)


def gaps(analysis: Analysis, ideal: ev.Ideal) -> Board:
    """The truth, the best in the family and the fit, above the two gaps between them."""
    reference, fitted = _truth_and_best(analysis, ideal), analysis.maps.values
    found = reference.gaps(fitted)
    truth, best = (
        (values if analysis.data.classes else values[:, 0]).reshape(fitted.mean.shape)
        for values in (reference.truth, reference.best)
    )
    bits = Scale("bits", 1.0, stretch=analysis.scene.view.stretch)
    family, rows = MODELS[analysis.model.family].title, len(analysis.data.X)
    predictions = [
        (truth, "The truth f*", "how the world really is"),
        (best, "Best in the family h*", f"{family}, {ideal.rows_fitted:,} rows"),
        (fitted.mean, "Fitted ĥ", f"{family}, {counted(rows, 'row')}"),
    ]
    divergences = [
        (found.model, "Model gap", "f* to h*: rows won't close it", "model"),
        (found.approximation, "Approximation gap", "h* to ĥ: rows will", "epistemic"),
    ]
    shown = [
        *(prediction_panel(analysis, *panel) for panel in predictions),
        *(panels.field(*panel, bits) for panel in divergences),
        uncertainty_panel(analysis, "epistemic") | {"about": "what the ensemble itself can see"},
    ]
    return board(analysis, shown, columns=3, compact=True)
