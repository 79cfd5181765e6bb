"""The training rows' maps, with a batch of new rows on top."""

import numpy as np
import pandas as pd

from uqcore.data.encoding import as_labels, is_category
from uqcore.results import Array
from uqcore.wording import counted, shortened

from ..state.analysis import Analysis
from ..state.new_rows import Assessed
from .board import Board
from .uncertainty_maps import main_board

#: More dots than this hide the maps.
_DRAWN = 400
_LETTERS = 24  # of a new category's name


def batch_board(
    analysis: Analysis, rows: pd.DataFrame, found: Assessed, picked: int | None
) -> Board:
    """Unless the user has zoomed in, the view widens to take in the new rows."""
    maps, is_zoomed = analysis.maps, bool(analysis.scene.view.window)
    places, ticks = _places(analysis, rows)
    home = _widened(analysis, rows, places)
    if not (is_zoomed or maps.shows_rows):  # tiles stay as they are, but a model's map must reach
        analysis = analysis.but(window=home)
    board = main_board(analysis, rows=rows.index[:0], probe=(), headline="", compact=True)
    window = board["window"] if is_zoomed else home
    for at, name in ticks.items():
        board["axes"][at]["ticks"] = [*board["axes"][at]["ticks"], name]

    low, high = np.reshape(window, (-1, 2)).T
    shown = np.flatnonzero(((places >= low) & (places <= high)).all(axis=1))
    drawn = np.random.default_rng(0).permutation(shown)[:_DRAWN]
    drawn = np.union1d(drawn, shown[rows.index[shown] == picked])
    mean, numbers = found.assessment.mean[drawn], rows.index[drawn].to_numpy(np.int32)
    has_classes, none = bool(analysis.data.classes), np.zeros(len(drawn))
    points = {
        "row": numbers,
        "x": places[drawn, 0],
        "y": places[drawn, 1] if places.shape[1] == 2 else none if has_classes else mean,
        "mark": (mean.argmax(axis=1) if has_classes else none).astype(np.uint8),
        "ringed": (numbers == picked).astype(np.uint8),
    }
    if len(odd := numbers[np.isin(drawn, found.unfamiliar["row"])]):
        for panel in board["panels"]:
            panel |= {"marked": odd, "markedAs": "unfamiliar"}
    which = "the new rows" if len(drawn) == len(shown) else f"{len(drawn):,} of the new rows"
    caption = f"Dots are {which}{', by predicted class' * has_classes}, on the training rows' maps."
    if hidden := len(rows) - len(shown):
        caption += f" {counted(hidden, 'new row')} cannot be placed in this view."
    own = {"points": points, "window": window, "home": home, "caption": caption}
    return board | own | {"dotted": True, "explains": "new", "scarce": []}


def _places(analysis: Analysis, rows: pd.DataFrame) -> tuple[Array, dict[int, str]]:
    """Beside tiles, categories that an axis lacks get one more level. Also returns its names."""
    maps = analysis.maps
    places, names = maps.plane.place(rows), {}
    for at, axis in enumerate(maps.plane.axes if maps.shows_rows and maps.axes else ()):
        if not is_category(analysis.data.rows.X[axis.name]):
            continue
        labels = as_labels(rows[axis.name])
        if (is_other := np.isnan(places[:, at]) & (labels != "")).any():
            places[is_other, at] = len(axis.levels) + axis.jitter(rows.index[is_other])
            others = pd.unique(labels[is_other])
            names[at] = shortened(others[0], _LETTERS) if len(others) == 1 else "(others)"
    return places, names


def _widened(analysis: Analysis, rows: pd.DataFrame, places: Array) -> tuple[float, ...]:
    maps = analysis.maps
    own, theirs = (np.reshape(w, (-1, 2)) for w in (maps.home, maps.plane.extent(rows, margin=0)))
    for ends, other, axis, at in zip(own, theirs, maps.plane.axes, places.T, strict=True):
        if not np.isnan(at).all():
            top = np.rint(np.nanmax(at)) + 0.5 if axis.levels else other[1]
            ends[:] = min(ends[0], other[0]), max(ends[1], top)
    return tuple(own.ravel().tolist())
