"""A board: linked panels over one plane, with the rows on top. ``board.js`` draws it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uqcore.maps import boundaries, cell_centres

from ..figures import words
from ..scenes.stage import Stage
from . import panels
from .panels import Panel

Board = dict[str, Any]
_OUTLINED_MEMBERS = 20
_DOT = 255


def board(
    stage: Stage,
    shown: list[Panel],
    *,
    rows: pd.Index | None = None,
    ringed: Sequence[int] = (),
    unlabelled: Sequence[int] = (),
    **extras: Any,
) -> Board:
    """``rows`` are drawn in place of the stage's, the ``unlabelled`` among them as plain dots.

    ``extras`` may add a ``headline``, a ``caption``, a ``probe``, ``columns`` or ``compact``.
    """
    X, y, index = stage.rows.X, stage.rows.y, stage.drawn if rows is None else rows
    if len(index) < len(X):
        kept = X.index.isin(index) | X.index.isin(ringed)
        X, y = X[kept], y[kept]
    index, places = X.index, stage.plane.place(X)
    placed = ~np.isnan(places).any(axis=1)
    low, high = np.reshape(stage.window, (-1, 2)).T
    unseen = {
        "Not drawn, with a gap or a rare category on an axis": len(index) - placed.sum(),
        "Outside the view": ((places < low) | (places > high)).any(axis=1).sum(),
    }
    notes = [f"{reason}: {count:,}." for reason, count in unseen.items() if count]
    extras["caption"] = " ".join([extras.get("caption", ""), *notes]).strip()
    height = places[:, 1] if places.shape[1] == 2 else np.zeros(len(y)) if stage.classes else y
    points = {
        "row": index.to_numpy(np.int32),
        "x": places[:, 0],
        "y": np.asarray(height, dtype=float),
        "mark": np.maximum(pd.Index(stage.classes).get_indexer(y), 0).astype(np.uint8),
        "ringed": index.isin(ringed).astype(np.uint8),
    }
    points["mark"][index.isin(unlabelled)] = _DOT
    return {
        "axes": [{"title": axis.title, "ticks": axis.ticks} for axis in stage.plane.axes],
        "window": stage.window,
        "home": stage.home,
        "classes": panels.class_legend(stage),
        "points": {name: values[placed] for name, values in points.items()},
        "panels": shown,
        **extras,
    }


def main_board(stage: Stage, before: dict[str, float] | None = None, **options: Any) -> Board:
    """The board of the Explore page, of a lesson's step and of a report."""
    if not len(stage.rows.X):
        headline = "An empty canvas. Choose a brush, then click or drag on a map to add points."
        return board(stage, panels.empty(stage), headline=headline, **options)
    shown = panels.standard(stage, before)
    if stage.scene.boundaries:
        _add_members(stage, shown)
    text: Board = {"headline": words.headline(stage), "caption": words.caption(stage)}
    return board(stage, shown, **text | options, probe=probe(stage))


def probe(stage: Stage) -> tuple[float, ...]:
    """The inspected spot, if it has as many coordinates as the plane."""
    return stage.scene.probe if len(stage.scene.probe) == len(stage.plane.axes) else ()


def _add_members(stage: Stage, shown: list[Panel]) -> None:
    """Some members' boundaries on every map, or their curves along one feature."""
    flat = len(stage.lines) == 1
    lines = (
        stage.lines if flat else cell_centres(stage.window, 70 if len(stage.classes) < 9 else 30)
    )
    members = stage.model.predict_members(stage.design(stage.plane.rows(*lines)))
    members = members[:_OUTLINED_MEMBERS]
    if flat and stage.classes:
        shown[-1] = panels.prediction(stage, stage.map.mean)
        shown[-1]["threads"] = list(members[..., -1])
    elif flat:
        shown[0]["threads"] = list(members[..., 0]) if "bands" in shown[0] else []
    elif stage.classes:
        segments = boundaries(members.reshape(len(members), *map(len, lines), -1), *lines)
        for panel in shown:
            panel["segments"] = segments
