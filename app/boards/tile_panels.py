"""Panels that show the real rows: each tile has the mean of the rows in it, and their count."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from uqcore.maps import Tiles
from uqcore.results import Array
from uqcore.scales import readable
from uqcore.wording import percent

from ..plot.style import HUES
from ..state.analysis import Analysis
from .panels import Panel, Scale, class_legend

#: A scale reaches this share of the tiles that have so many rows, so that one odd row does not
#: leave the rest pale. ``tiles.js`` draws the others smaller.
_REACH, _FULL_TILE = 0.98, 3
#: It ends at one of these times a power of ten.
_ENDS = np.array([1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])
#: The finest scale, as a share of the usual one. It would only blow up rounding errors beyond.
_FINEST = 0.001
SHARES = Scale("%", 100)


class Layer(NamedTuple):
    """One value of the rows, averaged over each tile."""

    tiles: Tiles
    means: Array
    counts: Array

    @staticmethod
    def of(analysis: Analysis, values: Array) -> Layer:
        tiles = analysis.maps.tiles
        return Layer(tiles, tiles.means(values), tiles.counts(values))

    @staticmethod
    def of_uncertainty(analysis: Analysis, values: Array) -> Layer:
        """In regression, the root of the mean variance."""
        layer = Layer.of(analysis, values)
        return layer._replace(means=readable(layer.means, analysis.data.task))

    @property
    def fields(self) -> Panel:
        tiles, counts = self.tiles, self.counts.astype(np.int32)
        is_whole = counts.sum() == (tiles.of_rows >= 0).sum()
        empty = "no rows" if is_whole else "no rows assessed"
        if tiles.min_rows > 1:
            empty = f"under {tiles.min_rows} rows"
        grid = {"window": tiles.window, "across": counts.shape[1], "counts": counts}
        return {"tiles": grid | {"empty": empty}, "points": "plane"}


def fitted(scale: Scale, *layers: Layer, most: float = np.inf) -> Scale:
    """The scale, ending at a round number near the layers' top. Stretched, it spans them."""
    values = np.concatenate([layer.means[layer.counts > 0] for layer in layers])
    if not len(values):
        return scale
    if scale.stretch and values.min() < values.max():
        return replace(scale, low=float(values.min()), top=float(values.max()))
    full = np.concatenate([layer.means[layer.counts >= _FULL_TILE] for layer in layers])
    values = full if len(full) > len(values) / 3 else values
    high = max(np.quantile(values, _REACH, method="higher"), _FINEST * scale.top)
    ends = _ENDS * 10 ** np.floor(np.log10(high))
    return replace(scale, top=float(min(ends[np.searchsorted(ends[:-1], high)], most)))


def field(layer: Layer, title: str, about: str, hue: str, scale: Scale) -> Panel:
    words = {"title": title, "about": about, "colour": HUES[hue]}
    return scale.fields | words | layer.fields | {"means": layer.means}


def shares(
    analysis: Analysis, holds: Array, counted: Array, title: str, about: str, hue: str
) -> Panel:
    """How many of each tile's rows something holds for: 1 or 0, and NaN where that is not known.

    The figure above the panel is over the ``counted`` rows.
    """
    panel = field(Layer.of(analysis, 100 * holds), title, about, hue, SHARES)
    return panel | {"figure": f"{percent(holds[counted].mean())} of rows"}


def prediction(analysis: Analysis, mean: Array) -> Panel:
    """Of two classes, the chance of the rarer: in no tile need it be the likelier one."""
    data, stretch = analysis.data, analysis.scene.view.stretch
    if not data.classes:
        layer = Layer.of(analysis, mean)
        scale = fitted(Scale(data.target, 1, stretch=True), layer)
        if np.ptp(known := layer.means[layer.counts > 0].tolist() or [0]) == 0:
            room = max(abs(known[0]), 1)
            scale = Scale(data.target, known[0] + room, known[0] - room)
        return field(layer, "Prediction", "the rows’ mean prediction", "neutral", scale)
    if len(data.classes) > 2:
        return _likeliest(Layer.of(analysis, mean), data.classes)
    rarer = int((data.rows.y == data.classes[1]).mean() <= 0.5)
    layer = Layer.of(analysis, 100 * mean[:, rarer])
    scale = fitted(replace(SHARES, stretch=stretch), layer, most=100)
    about = f"the chance that {data.target} is {data.classes[rarer]}"
    return field(layer, "Prediction", about, "neutral", scale)


def _likeliest(layer: Layer, classes: Sequence[Any]) -> Panel:
    chances = np.nan_to_num(layer.means)
    return layer.fields | {
        "title": "Prediction",
        "about": "the likeliest class, paler where less sure",
        "colour": HUES["neutral"],
        "legend": class_legend(classes),
        "choice": chances.argmax(axis=-1).astype(np.uint8),
        "strength": np.rint(255 * chances.max(axis=-1)).astype(np.uint8),
        "chance": 1 / len(classes),
    }
