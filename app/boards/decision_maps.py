"""Boards that show a decision on the plane."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from uqcore import Assessment
from uqcore import evaluation as ev
from uqcore.maps import plane_map
from uqcore.results import Array
from uqcore.scales import readable

from .. import captions
from ..plot.style import HUES, TITLES, mark
from ..state.analysis import Analysis
from ..state.cache import cached
from . import panels
from .board import Board, board, prediction_panel, uncertainty_scale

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
_FIRST_SPLIT = "The map is that of a model fitted on 80% of the rows, as the figures are."


def rejected(analysis: Analysis, splits: ev.HeldOut, found: ev.Abstention) -> Board:
    legend = [
        {"name": "the model answers", "color": ""},
        {"name": "handed over", "color": HUES[found.kind]},
    ]
    over = found.hands_over(analysis.maps.values_of(splits.model))
    about = f"{found.kind} uncertainty is too high" if over.any() else "no case is handed over"
    if np.isfinite(found.threshold):
        limit = float(readable(np.array(found.threshold), splits.task))
        about = f"where {found.kind} uncertainty is above {captions.amount(analysis, limit)}"
    shown = panels.regions(over, np.ones(over.shape), legend, "Handed over", about)
    return board(analysis, [shown], caption=_FIRST_SPLIT, compact=True)


def _named_sets(labels: Sequence[Any], sets: Array, title: str, about: str) -> panels.Panel:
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


def sets(analysis: Analysis, splits: ev.HeldOut, conformal: ev.Conformal) -> Board:
    cells = analysis.maps.values_of(splits.model)
    found, about = conformal.sets(cells), f"hold the truth {conformal.level:.0%} of the time"
    if classes := analysis.data.classes:
        undominated = _credal_sets(analysis, splits.model).reshape(found.shape)
        credal = "the classes that no other beats for every member"
        shown = [
            _named_sets(classes, found, "Conformal sets", about),
            _named_sets(classes, undominated, "Credal sets", credal),
        ]
    else:
        shown = [prediction_panel(analysis, cells.mean)]
        if np.isfinite(found).all():
            reach = found[..., 1] - cells.mean
            # A 95% interval reaches about two standard deviations each way.
            scale = replace(uncertainty_scale(analysis), top=2 * analysis.model.ceiling)
            shown.append(panels.field(reach, "Conformal intervals", about, "total", scale))
            if reach.ndim == 1:
                low, high = found.T
                shown[0]["bands"] = [{"from": low, "to": high, "colour": HUES["total"]}]
    return board(analysis, shown, caption=_FIRST_SPLIT, compact=True)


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
