"""What every board has: its axes, the rows on top of its panels, and its colour scales."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uqcore.maps import round_outward
from uqcore.results import Array
from uqcore.scales import readable

from .. import captions
from ..plot.style import PLAIN, TITLES
from ..state.analysis import Analysis
from ..state.trend import Means
from . import panels
from .panels import Panel, Scale

Board = dict[str, Any]
#: The mark of a row whose label is not known yet, as in ``marks.js``.
_DOT = 255
#: A map's colours span these quantiles of the target, so that an outlier does not flatten them.
_TARGET_RANGE = (0.01, 0.99)
#: Room above and below the rows for a curve's bands, as a share of the target's range.
_CURVE_MARGIN = 0.25


def board(
    analysis: Analysis,
    shown: list[Panel],
    *,
    rows: pd.Index | None = None,
    ringed: Sequence[int] = (),
    unlabelled: Sequence[int] = (),
    **extras: Any,
) -> Board:
    """``rows`` are drawn in place of the usual ones, the ``unlabelled`` among them as plain dots.

    ``extras`` may add a ``headline``, a ``caption``, a ``probe``, ``columns`` or ``compact``.
    """
    maps, classes = analysis.maps, analysis.data.classes
    X, y = analysis.data.rows.X, analysis.data.rows.y
    index = X.index[:0] if maps.is_anonymous else maps.drawn if rows is None else rows
    if len(index) < len(X):
        kept = X.index.isin(index) | X.index.isin(ringed)
        X, y = X[kept], y[kept]
    index, places = X.index, maps.plane.place(X)
    placed = ~np.isnan(places).any(axis=1)
    low, high = np.reshape(maps.window, (-1, 2)).T
    unseen = {
        "Not drawn, with a gap or a rare category on an axis": len(index) - placed.sum(),
        "Outside the view": ((places < low) | (places > high)).any(axis=1).sum(),
    }
    notes = [f"{reason}: {count:,}." for reason, count in unseen.items() if count]
    extras["caption"] = " ".join([extras.get("caption", ""), *notes]).strip()
    height = places[:, 1] if places.shape[1] == 2 else np.zeros(len(y)) if classes else y
    points = {
        "row": index.to_numpy(np.int32),
        "x": places[:, 0],
        "y": np.asarray(height, dtype=float),
        "mark": np.maximum(pd.Index(classes).get_indexer(y), 0).astype(np.uint8),
        "ringed": index.isin(ringed).astype(np.uint8),
    }
    points["mark"][index.isin(unlabelled)] = _DOT
    return {
        "axes": [{"title": axis.title, "ticks": axis.ticks} for axis in maps.plane.axes],
        "window": maps.window,
        "home": maps.home,
        "classes": panels.class_legend(classes),
        "points": {name: values[placed] for name, values in points.items()},
        "panels": shown,
        **extras,
    }


def uncertainty_scale(analysis: Analysis) -> Scale:
    return Scale(analysis.model.unit, analysis.model.ceiling, stretch=analysis.scene.view.stretch)


def target_scale(analysis: Analysis) -> Scale:
    is_curve = len(analysis.maps.plane.axes) == 1
    low, top = analysis.data.reference.y.quantile([0, 1] if is_curve else list(_TARGET_RANGE))
    margin = _CURVE_MARGIN * (top - low) * is_curve
    low, top = low - margin, top + margin
    if analysis.maps.is_anonymous:
        low, top = round_outward(low, top)
    return Scale(analysis.data.target, top, low, analysis.scene.view.stretch)


def uncertainty_panel(analysis: Analysis, kind: str, before: Means | None = None) -> Panel:
    values = readable(getattr(analysis.maps.values, kind), analysis.data.task)
    panel = panels.field(values, TITLES[kind], PLAIN[kind], kind, uncertainty_scale(analysis))
    now = captions.amount(analysis, analysis.model.means[kind])
    then = captions.amount(analysis, before[kind]).removesuffix(" bits") + " → " if before else ""
    return panel | {"figure": f"mean {then}{now}"}


def prediction_panel(
    analysis: Analysis, mean: Array, title: str = "Prediction", about: str = ""
) -> Panel:
    if classes := analysis.data.classes:
        return panels.probabilities(mean, classes, title, about)
    return panels.predicted_values(mean, target_scale(analysis), title, about)
