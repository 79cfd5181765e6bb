"""What every board has: its axes, the rows on top of its panels, and its colour scales."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uqcore.maps import Axis, round_outward
from uqcore.results import Array
from uqcore.scales import readable
from uqcore.wording import counted

from .. import captions
from ..captions.maps import what_if
from ..plot.style import PLAIN, TITLES
from ..state.analysis import Analysis
from ..state.maps import MIN_GROUP
from ..state.trend import Means
from . import panels
from .panels import Panel, Scale

Board = dict[str, Any]
#: The mark of a row whose label is not known yet, as in ``marks.js``.
_DOT = 255
#: More rings than this would hide the map.
_RINGED = 150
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

    ``extras`` may add a ``headline``, a ``caption``, a ``probe``, ``columns`` or ``compact``. A
    panel's ``marked``, a mask of the training rows, becomes the numbers of those that are drawn.
    """
    maps, classes, y = analysis.maps, analysis.data.classes, analysis.data.rows.y
    if len(ringed) > _RINGED:
        about = f"{_RINGED} of the {len(ringed):,} selected rows are ringed."
        extras["caption"] = f"{about} {extras.get('caption', '')}"
        ringed = np.random.default_rng(0).permutation(ringed)[:_RINGED].tolist()
    kept = y.index.isin(maps.dots if rows is None else rows) | y.index.isin(ringed)
    extras["caption"] = f"{extras.get('caption', '')} {_unseen(analysis)}".strip()
    if rows is None and not kept.all() and not maps.is_anonymous:
        extras["aboutDots"] = f"Dots are a sample{', richer in rare classes' * bool(maps.scarce)}."
    kept &= ~np.isnan(maps.places).any(axis=1) & (not maps.is_anonymous)
    y, places = y[kept], maps.places[kept]
    if maps.shows_rows:  # whole numbers would put all dots on a few lines
        for at, axis, bins in zip(places.T, maps.plane.axes, maps.tiles.bins, strict=True):
            at += 0 if axis.levels else bins.unit * axis.jitter(y.index)
    height = places[:, 1] if places.shape[1] == 2 else np.zeros(len(y)) if classes else y
    points = {
        "row": y.index.to_numpy(np.int32),
        "x": np.ascontiguousarray(places[:, 0]),
        "y": np.asarray(height, dtype=float),
        "mark": np.maximum(pd.Index(classes).get_indexer(y), 0).astype(np.uint8),
        "ringed": y.index.isin(ringed).astype(np.uint8),
    }
    points["mark"][y.index.isin(unlabelled)] = _DOT
    for panel in shown:
        if "marked" in panel:
            panel["marked"] = y.index[panel["marked"][kept]].to_numpy(np.int32)
    return {
        "axes": [
            _axis(analysis, *each) for each in zip(maps.plane.axes, maps.places.T, strict=True)
        ],
        "window": maps.window,
        "home": maps.home,
        "classes": panels.class_legend(classes),
        "scarce": [classes.index(label) for label in maps.scarce],
        "points": points,
        "panels": shown,
        "whatIf": what_if(analysis),
        **extras,
    }


def _unseen(analysis: Analysis) -> str:
    """Which rows a map leaves out."""
    maps = analysis.maps
    if maps.is_anonymous and not maps.shows_rows:
        return ""
    placed = ~np.isnan(maps.places).any(axis=1)
    low, high = np.reshape(maps.tiles.window if maps.shows_rows else maps.window, (-1, 2)).T
    counts = {
        "with a blank or a very rare category on an axis": (~placed).sum(),
        "outside the view": ((maps.places < low) | (maps.places > high)).any(axis=1)[placed].sum(),
    }
    missing = [f"{counted(count, 'row')} {why}" for why, count in counts.items() if count]
    return f"Not shown: {' and '.join(missing)}." if missing else ""


def _axis(analysis: Analysis, axis: Axis, coordinates: Array) -> dict[str, Any]:
    ticks = axis.ticks
    if ticks and analysis.maps.is_anonymous:  # a category of a few rows would name them
        levels = axis.level(coordinates[~np.isnan(coordinates)])
        counts = np.bincount(levels, minlength=len(ticks))
        ticks = [tick if n >= MIN_GROUP else "…" for tick, n in zip(ticks, counts, strict=True)]
    unit = f"days since {np.datetime64(int(axis.origin), 'D')}" if axis.is_date else ""
    return {"title": axis.name, "ticks": ticks, "unit": unit}


def uncertainty_scale(analysis: Analysis) -> Scale:
    return Scale(analysis.model.unit, analysis.model.ceiling, stretch=analysis.scene.view.stretch)


def mean_name(analysis: Analysis) -> str:
    """A table has held-out means too, from which those of a what-if must be told apart."""
    is_what_if = analysis.maps.can_show_rows and not analysis.maps.shows_rows
    return "seen rows’ mean" if is_what_if else "rows’ mean"


def mean_figure(analysis: Analysis, now: float, before: float | None = None) -> str:
    """It says what the mean is over, as most of a map may lie far from any row."""
    then = "" if before is None else captions.amount(analysis, before).removesuffix(" bits") + " → "
    return f"{mean_name(analysis)} {then}{captions.amount(analysis, now)}"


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
    figure = mean_figure(analysis, analysis.model.means[kind], before[kind] if before else None)
    return panel | {"figure": figure}


def prediction_panel(
    analysis: Analysis, mean: Array, title: str = "Prediction", about: str = ""
) -> Panel:
    if classes := analysis.data.classes:
        return panels.probabilities(mean, classes, title, about)
    return panels.predicted_values(mean, target_scale(analysis), title, about)
