"""Boards that show a decision on the plane."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from uqcore import Assessment
from uqcore import evaluation as ev
from uqcore.maps import plane_map
from uqcore.results import Array
from uqcore.scales import readable

from ..plot.style import HUES, TITLES, mark
from ..state.analysis import Analysis
from ..state.cache import cached
from ..state.row_values import as_slice
from . import panels, tile_panels
from .board import Board, board, mean_figure, prediction_panel, uncertainty_scale
from .panels import Panel
from .row_maps import scale_of
from .tile_panels import Layer

#: For the empty set, then by the set's bits or, with many classes, by its size.
_SET_COLOURS = {
    0: "#e0452b",
    2: "#7c7f94",
    3: "#3f8cff",
    4: "#20232b",
    5: "#9a6a2f",
    6: "#9d7bff",
    7: "#7c7f94",
}
_OF_A_FOLD = "The shading is that of one of the models that assessed the held-out rows."
_OF_TILES = "Each tile sums up the held-out rows in it."
_UNDECIDED = "share of rows with several classes, or none"


def _for_rows(held_out: ev.HeldOut, rule: Callable[[Assessment], Array]) -> Array:
    """A rule's answer for each row, as a number; NaN for one that has not been assessed."""
    answers = np.full(len(held_out.done), np.nan)
    answers[held_out.done] = rule(held_out.assessment.take(held_out.done))
    return answers


def rejected(analysis: Analysis, held_out: ev.HeldOut, found: ev.Abstention) -> Board:
    """The rows that are handed over are marked, and the places where that happens shaded."""
    handed, title = _for_rows(held_out, found.hands_over), "Handed over"
    about = f"where {found.condition}" if np.nansum(handed) else "no row is handed over"
    if analysis.maps.shows_rows:
        shown = tile_panels.shares(analysis, handed, held_out.measured, title, about, "model")
        caption = "Each tile shows the share of its held-out rows that are handed over."
    else:
        legend = [
            {"name": "the model answers", "color": ""},
            {"name": "handed over", "color": HUES[found.kind]},
        ]
        over = found.hands_over(analysis.maps.values_of(held_out.model))
        shown, caption = panels.regions(over, np.ones(over.shape), legend, title, about), _OF_A_FOLD
    shown |= {"marked": handed == 1, "markedAs": "a row that is handed over"}
    return board(analysis, [shown], caption=caption, compact=True)


def _named_sets(labels: Sequence[Any], sets: Array, title: str, about: str) -> Panel:
    """One class keeps its colour. Larger sets are named, or with many classes counted."""
    classes, sizes = len(labels), sets.sum(axis=-1)
    several = sets @ 2 ** np.arange(classes) if classes <= 3 else np.minimum(sizes, 4)
    codes = np.where(sizes == 1, sets.argmax(axis=-1), classes + several)
    present, choice = np.unique(codes, return_inverse=True)
    legend = []
    for code in present:
        members = sets[codes == code][0]
        name = " or ".join(str(c) for c, within in zip(labels, members, strict=True) if within)
        if classes > 3 and code >= classes + 2:
            name = {2: "2 classes", 3: "3 classes", 4: "4 or more"}[code - classes]
        colour = mark(code)["color"] if code < classes else _SET_COLOURS[code - classes]
        legend.append({"name": name or "no class", "color": colour})
    return panels.regions(
        choice.reshape(sizes.shape), np.full(sizes.shape, 0.8), legend, title, about
    )


@cached()
def _credal_sets(analysis: Analysis, fitted: Any) -> Array:
    maps = analysis.maps
    return ev.predict_credal(maps.adapted(fitted), analysis.data.design(maps.cells))


def sets(analysis: Analysis, held_out: ev.HeldOut, conformal: ev.Conformal) -> Board:
    on_rows = analysis.maps.shows_rows
    shown = (_sets_of_rows if on_rows else _sets_of_cells)(analysis, held_out, conformal)
    return board(analysis, shown, caption=_OF_TILES if on_rows else _OF_A_FOLD, compact=True)


def _promise(analysis: Analysis, conformal: ev.Conformal) -> str:
    aim = "to hold each class" if analysis.data.classes else "half the width, to hold the truth"
    return f"{aim} {conformal.level:.0%} of the time"


def _sets_of_rows(analysis: Analysis, held_out: ev.HeldOut, conformal: ev.Conformal) -> list[Panel]:
    if not analysis.data.classes:
        shown = [tile_panels.prediction(analysis, held_out.assessment.mean)]
        reach = _for_rows(held_out, lambda rows: conformal.sets(rows)[:, 1] - rows.mean)
        if np.isfinite(reach[held_out.done]).all():
            layer, about = Layer.of(analysis, reach), _promise(analysis, conformal)
            scale = scale_of(analysis, layer)
            panel = tile_panels.field(layer, "Conformal intervals", about, "total", scale)
            shown.append(panel | {"figure": mean_figure(analysis, reach[held_out.measured].mean())})
        return shown
    credal = np.full(len(held_out.done), np.nan)
    for split in held_out.each:
        assert split.credal is not None
        credal[split.rows] = split.credal.sum(axis=1) != 1
    undecided = {
        "Conformal sets": _for_rows(held_out, lambda rows: conformal.sets(rows).sum(axis=1) != 1),
        "Credal sets": credal,
    }
    return [
        tile_panels.shares(analysis, rows, held_out.measured, title, _UNDECIDED, "model")
        | {"marked": rows == 1, "markedAs": "such a row"}
        for title, rows in undecided.items()
    ]


def _sets_of_cells(
    analysis: Analysis, held_out: ev.HeldOut, conformal: ev.Conformal
) -> list[Panel]:
    cells = analysis.maps.values_of(held_out.model)
    found, about = conformal.sets(cells), _promise(analysis, conformal)
    if classes := analysis.data.classes:
        undominated = _credal_sets(analysis, held_out.model).reshape(found.shape)
        credal = "the classes that no other beats for every member"
        return [
            _named_sets(classes, found, "Conformal sets", about),
            _named_sets(classes, undominated, "Credal sets", credal),
        ]
    shown = [prediction_panel(analysis, cells.mean)]
    if np.isfinite(found).all():
        reach = found[..., 1] - cells.mean
        # A 95% interval reaches about two standard deviations each way.
        scale = replace(uncertainty_scale(analysis), top=2 * analysis.model.ceiling)
        shown.append(panels.field(reach, "Conformal intervals", about, "total", scale))
        if reach.ndim == 1:
            low, high = found.T
            shown[0]["bands"] = [{"from": low, "to": high, "colour": HUES["total"]}]
    return shown


@cached()
def _after_labels(analysis: Analysis, run: ev.Run, strategy: str, labels: int) -> Assessment:
    data, model, maps = analysis.data, analysis.model, analysis.maps
    known = run.order[strategy][:labels]
    given = {"classes": data.classes or None, "reference": data.X.iloc[run.pool]}
    fitted = model.estimator.fit(data.X.iloc[known], data.rows.y.iloc[known], **given)
    measure = strategy if strategy == "likelihood" else model.measure
    return plane_map(fitted, data.design, maps.plane, maps.lines, measure)


def labelling(analysis: Analysis, found: ev.Simulation, strategy: str, turn: int) -> Board:
    """The first run after so many turns: what the strategy sees, and whom it asks next."""
    analysis = as_slice(analysis)
    run, index = found.runs[0], analysis.data.X.index
    order, seen = run.order[strategy], int(found.labels[turn])
    known, asked = order[:seen], order[seen : found.labels[min(turn + 1, len(found.labels) - 1)]]
    kind = strategy if strategy in TITLES else "epistemic"
    cells = _after_labels(analysis, run, strategy, seen)
    values, about = readable(getattr(cells, kind), analysis.data.task), f"after {seen} labels"
    scale = uncertainty_scale(
        analysis.but(measure=strategy) if strategy == "likelihood" else analysis
    )
    rows = {
        "rows": index[run.pool],
        "ringed": index[asked],
        "unlabelled": index[np.setdiff1d(run.pool, known)],
    }
    shown = panels.field(values, TITLES[kind], about, kind, scale)
    caption = "Dots are rows without a label yet. The ringed ones are asked for next."
    return board(analysis, [shown], caption=caption, compact=True, **rows)
