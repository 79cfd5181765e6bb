"""Sentences about a map: what it shows, and where."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from uqcore.data.encoding import is_date
from uqcore.evaluation import HeldOut
from uqcore.maps import hot_spot
from uqcore.results import Array
from uqcore.scales import readable
from uqcore.wording import counted, number, quoted

from ..state import row_values
from ..state.analysis import Analysis
from ..state.maps import MAX_DRAWN, MIN_GROUP
from . import amount, fitted_on, model_name

#: The items of a list that fit a caption's line.
_NAMED = 4


def place(analysis: Analysis, coordinates: Iterable[float]) -> str:
    pairs = zip(analysis.maps.plane.axes, coordinates, strict=True)
    return ", ".join(f"{axis.name} = {axis.text(at)}" for axis, at in pairs)


def tile_name(analysis: Analysis, tile: int) -> str:
    maps = analysis.maps
    up, across = divmod(tile, maps.tiles.shape[1])
    sides = zip(maps.plane.axes, maps.tiles.bins, (across, up), strict=True)
    return ", ".join(f"{axis.name} = {axis.text(*bins.span(at))}" for axis, bins, at in sides)


def whereabouts(analysis: Analysis) -> str:
    """Where on the map the noisiest held-out rows lie, and the least familiar ones."""
    if not (held_out := row_values.held_out(analysis)):
        return ""
    find = _highest_tile if analysis.maps.shows_rows else _hot_spot
    found = held_out.assessment
    noise, ignorance = (find(analysis, doubt) for doubt in (found.aleatoric, found.epistemic))
    if not (noise and ignorance):
        return ""
    among = "Among the fuller half of the tiles" if analysis.maps.shows_rows else "Among the rows"
    if noise == ignorance:
        return f"{among}, noise and ignorance are both greatest {noise}."
    return f"{among}, noise is greatest {noise}; ignorance {ignorance}."


def _highest_tile(analysis: Analysis, values: Array) -> str:
    """Of the fuller half of the tiles, since the highest of all would be one with a few rows."""
    tiles = analysis.maps.tiles
    counts = tiles.counts(values)
    if counts.max() < MIN_GROUP:
        return ""
    full = counts >= max(np.median(counts[counts > 0]), MIN_GROUP)
    tile = int(np.where(full, tiles.means(values), -np.inf).argmax())
    return f"at {tile_name(analysis, tile)} ({counted(counts.flat[tile], 'row')})"


def _hot_spot(analysis: Analysis, values: Array) -> str:
    rows = np.flatnonzero(~np.isnan(values))[:: -(-len(values) // MAX_DRAWN)]
    centre = hot_spot(analysis.maps.places[rows], values[rows])
    return "" if centre is None else f"around {place(analysis, centre)}"


def of_tiles(analysis: Analysis, held_out: HeldOut) -> str:
    """What a map of the rows shows."""
    name, rows = model_name(analysis), counted(int(held_out.done.sum()), "row")
    return f"{name} on {rows}. A tile is the mean of its rows, {_how_assessed(held_out)}."


def _how_assessed(held_out: HeldOut) -> str:
    scheme = held_out.scheme
    if scheme.is_forward:
        return (
            "each assessed from its past, so the early ones from few rows (the earliest from later "
            "rows, and in no figure)"
        )
    unseen = "it" if scheme.group is None else f"its {quoted(scheme.group)}"
    return f"each assessed by a model that had not seen {unseen}"


def of_picked(analysis: Analysis, rows: tuple[int, ...]) -> str:
    """Why a row that is picked in a table of held-out scores reads otherwise on the map."""
    index = analysis.data.rows.X.index
    if not rows or rows[-1] not in index:
        return ""
    if not analysis.maps.shows_rows:
        return (
            "A picked row reads otherwise in the table: there its model had not seen it, and the "
            "map's has."
        )
    at, tiles = index.get_loc(rows[-1]), analysis.maps.tiles
    totals, tile = row_values.final(analysis).assessment.total, tiles.of_rows[at]
    if tile < 0 or np.isnan(totals[at]) or (count := tiles.counts(totals).flat[tile]) < 2:
        return ""
    own, mean = readable(np.array([totals[at], tiles.means(totals).flat[tile]]), analysis.data.task)
    return (
        f"{row_name(rows[-1])} has a total of {amount(analysis, own)}; the {count:,} rows of its "
        f"tile average {amount(analysis, mean)}."
    )


def row_name(row: int) -> str:
    return f"Row {row + 1:,}" if row >= 0 else "The painted point"


def what_if(analysis: Analysis) -> str:
    """The label of a slice, whose cells are invented rows. Empty for any other map."""
    maps = analysis.maps
    if maps.shows_rows or len(analysis.data.design.inputs) <= 2:
        return ""
    if not maps.plane.held.shape[1] or maps.plane.estimated:
        return "What-if: other features typical"
    where = "medians" if maps.held_row is None else f"row {maps.held_row + 1:,}"
    return f"What-if: other features at {where}"


def caption(analysis: Analysis, with_means: bool = True) -> str:
    """What a model's map is of, and what it holds still."""
    plane, notes = analysis.maps.plane, [fitted_on(analysis)]
    if with_means and analysis.maps.can_show_rows:
        notes.append("It has seen them, so its means differ from the held-out ones.")
    if with_means and analysis.model.stride > 1:
        notes.append(f"Means are over {len(analysis.model.at_rows.total):,} of them.")
    if plane.held.shape[1] and analysis.maps.is_anonymous:  # a median is some row's value
        notes.append(f"Held at their medians: {_some(list(plane.held))}.")
    elif plane.held.shape[1]:
        where = "" if analysis.maps.held_row is None else f" at row {analysis.maps.held_row + 1}"
        values = [f"{name} = {_cell(column)}" for name, column in plane.held.items()]
        notes.append(f"Held{where}: {_some(values)}.")
    if plane.following:
        notes.append(f"Each spot is an invented row, with typical {_some(plane.following)}.")
    if derived := [feature.name for feature in analysis.data.design.derived]:
        notes.append(f"Computed at each spot: {_some(derived)}.")
    return " ".join(notes)


def _cell(column: pd.Series) -> str:
    value = column.iloc[0]
    if pd.isna(value):
        return "missing"
    if is_date(column):
        return f"{value:%Y-%m-%d}"
    return number(value) if isinstance(value, float) else str(value)


def _some(items: list[str]) -> str:
    more = f" and {len(items) - _NAMED} more" if len(items) > _NAMED else ""
    return ", ".join(items[:_NAMED]) + more
