"""Boards that show a decision, or a comparison, on the plane."""

from typing import Any

import numpy as np

from uqcore import MODELS, Assessment
from uqcore import evaluation as ev
from uqcore.results import Array
from uqcore.scales import readable

from ..figures import words
from ..figures.style import HUES, TITLES, mark
from ..scenes.stage import MAP, PLANE, Stage
from . import panels
from .boards import Board, board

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
_FIRST_SPLIT = "The map is that of a model fitted on 70% of the rows, as the figures are."


def _split_map(stage: Stage, splits: ev.Splits) -> Assessment:
    return stage.memo.get("split_map", stage.key(MAP), lambda: stage.map_of(splits.model))


def rejected(stage: Stage, splits: ev.Splits, found: ev.Abstention, **options: Any) -> Board:
    doubt = getattr(_split_map(stage, splits), found.kind)
    legend = [
        {"name": "the model answers", "color": ""},
        {"name": "handed over", "color": HUES[found.kind]},
    ]
    over = doubt > found.threshold
    about = f"{found.kind} uncertainty is too high" if over.any() else "no case is handed over"
    if np.isfinite(found.threshold):
        limit = words.amount(stage, float(readable(np.array(found.threshold), stage.task)))
        about = f"where {found.kind} uncertainty is above {limit}"
    shown = panels.regions(over, np.ones(over.shape), legend, "Handed over", about)
    return board(stage, [shown], caption=_FIRST_SPLIT, compact=True, **options)


def _sets(stage: Stage, sets: Array, title: str, about: str) -> panels.Panel:
    """One class keeps its colour. Larger sets are named, or with many classes counted."""
    classes, sizes = len(stage.classes), sets.sum(axis=-1)
    several = sets @ 2 ** np.arange(classes) if classes <= 3 else np.minimum(sizes, 4)
    codes = np.where(sizes == 1, sets.argmax(axis=-1), classes + several)
    present, choice = np.unique(codes, return_inverse=True)
    legend = []
    for code in present:
        members = sets[codes == code][0]
        name = " or ".join(
            str(c) for c, within in zip(stage.classes, members, strict=True) if within
        )
        if classes > 3 and code >= classes + 2:
            name = {2: "2 classes", 3: "3 classes", 4: "4 or more"}[code - classes]
        colour = mark(code)["color"] if code < classes else _SET_COLOURS[code - classes]
        legend.append({"name": name or "no class", "color": colour})
    return panels.regions(
        choice.reshape(sizes.shape), np.full(sizes.shape, 0.8), legend, title, about
    )


def sets(stage: Stage, splits: ev.Splits, conformal: ev.Conformal) -> Board:
    cells = _split_map(stage, splits)
    found, about = conformal.sets(cells), f"hold the truth {conformal.level:.0%} of the time"
    if stage.classes:

        def credal() -> Array:
            rows = stage.design(stage.plane.rows(*stage.lines))
            return ev.predict_credal(splits.model, rows).reshape(found.shape)

        undominated = stage.memo.get("credal_map", stage.key(MAP), credal)
        shown = [
            _sets(stage, found, "Conformal sets", about),
            _sets(
                stage,
                undominated,
                "Credal sets",
                "the classes that no other beats for every member",
            ),
        ]
    else:
        shown = [panels.prediction(stage, cells.mean)]
        if np.isfinite(found).all():
            reach = found[..., 1] - cells.mean
            shown.append(
                panels.field(
                    stage, reach, "Conformal intervals", about, "total", top=2 * stage.ceiling
                )
            )
            shown[0]["bands"] = (
                [{"from": found[:, 0].copy(), "to": found[:, 1].copy(), "colour": HUES["total"]}]
                if reach.ndim == 1
                else []
            )
    return board(stage, shown, caption=_FIRST_SPLIT, compact=True)


def labelling(stage: Stage, found: ev.Simulation, strategy: str, turn: int) -> Board:
    """The first run after so many turns: what the strategy sees, and whom it asks next."""
    run, index = found.runs[0], stage.X.index
    order, seen = run.order[strategy], found.labels[turn]
    known, asked = order[:seen], order[seen : found.labels[min(turn + 1, len(found.labels) - 1)]]
    kind = strategy if strategy in TITLES else "epistemic"
    measure = strategy if strategy == "likelihood" else stage.measure

    def assess() -> Assessment:
        fit = {"classes": stage.classes or None, "reference": stage.X.iloc[run.pool]}
        model = stage.estimator.fit(stage.X.iloc[known], stage.rows.y.iloc[known], **fit)
        return stage.map_of(model, measure)

    cells = stage.memo.get("turn_map", (stage.key(MAP), strategy, turn), assess)
    values, about = readable(getattr(cells, kind), stage.task), f"after {seen} labels"
    shown = panels.field(stage.but(measure=measure), values, TITLES[kind], about, kind)
    rows = {
        "rows": index[run.pool],
        "ringed": index[asked],
        "unlabelled": index[np.setdiff1d(run.pool, known)],
    }
    caption = "Dots are rows without a label yet. The ringed ones are asked for next."
    return board(stage, [shown], caption=caption, compact=True, **rows)


def comparison(stage: Stage, rivals: dict[str, Stage]) -> Board:
    """A column for each rival: aleatoric above, epistemic below, on one scale."""
    shown = []
    top = max(rival.ceiling for rival in rivals.values())
    for kind in ("aleatoric", "epistemic"):
        maps = [readable(getattr(rival.map, kind), stage.task) for rival in rivals.values()]
        scale = {"top": top, "shared_top": max(float(values.max()) for values in maps)}
        for (name, rival), values in zip(rivals.items(), maps, strict=True):
            about = f"{kind}, mean {words.amount(rival, rival.means[kind])}"
            shown.append(panels.field(rival, values, name, about, kind, **scale))
    return board(stage, shown, columns=len(rivals), compact=True)


def gaps(stage: Stage, ideal: ev.Ideal) -> Board:
    """The truth, the best in the family and the fit, above the two gaps between them."""
    reference = stage.memo.get(
        "ideal_map",
        (ideal, stage.key((*PLANE, "window"))),
        lambda: ideal.at(stage.plane.rows(*stage.lines)),
    )
    found, shape = reference.gaps(stage.map), stage.map.mean.shape
    truth, best = (
        (m if stage.classes else m[:, 0]).reshape(shape) for m in vars(reference).values()
    )
    scale = {"top": 1.0, "unit": "bits"}
    family = MODELS[stage.scene.model].title
    shown = [
        panels.prediction(stage, truth, "The truth f*", "how the world really is"),
        panels.prediction(
            stage, best, "Best in the family h*", f"{family}, {ideal.rows_fitted:,} rows"
        ),
        panels.prediction(stage, stage.map.mean, "Fitted ĥ", f"{family}, {len(stage.X):,} rows"),
        panels.field(
            stage, found.model, "Model gap", "f* to h*: rows won't close it", "model", **scale
        ),
        panels.field(
            stage,
            found.approximation,
            "Approximation gap",
            "h* to ĥ: rows will",
            "epistemic",
            **scale,
        ),
        panels.uncertainty(stage, "epistemic") | {"about": "what the ensemble itself can see"},
    ]
    return board(stage, shown, columns=3, compact=True)
