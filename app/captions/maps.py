"""Sentences about a map: what it shows, and where."""

from collections.abc import Iterable

import pandas as pd

from uqcore.data.encoding import is_date
from uqcore.maps import hot_spot
from uqcore.wording import number

from ..state.analysis import Analysis
from . import fitted_on

#: The items of a list that fit a caption's line.
_NAMED = 4


def place(analysis: Analysis, coordinates: Iterable[float]) -> str:
    return ", ".join(
        f"{axis.title} = {axis.ticks[axis.level(at)] if axis.levels else number(at)}"
        for axis, at in zip(analysis.maps.plane.axes, coordinates, strict=True)
    )


def whereabouts(analysis: Analysis) -> str:
    """Where on the map the noisiest rows lie, and the least familiar ones."""
    rows = analysis.data.rows.X.loc[analysis.maps.drawn]
    places = analysis.maps.plane.place(rows)
    found = analysis.model.fitted.assess(analysis.data.design(rows), analysis.model.measure)
    noise, ignorance = (hot_spot(places, doubt) for doubt in (found.aleatoric, found.epistemic))
    if noise is None or ignorance is None:
        return ""
    return (
        f"Among the rows, noise is greatest around {place(analysis, noise)}, and ignorance around "
        f"{place(analysis, ignorance)}."
    )


def caption(analysis: Analysis, with_means: bool = True) -> str:
    """What the map leaves out, holds still or samples."""
    plane, notes = analysis.maps.plane, [fitted_on(analysis)]
    if len(analysis.maps.drawn) < len(analysis.data.X):
        notes.append(f"A sample of {len(analysis.maps.drawn):,} is drawn.")
    if with_means and analysis.model.stride > 1:
        notes.append(f"Means are over one row in {analysis.model.stride:,}.")
    if plane.held.shape[1] and analysis.maps.is_anonymous:  # a median is some row's value
        notes.append(f"Held at their medians: {_some(list(plane.held))}.")
    elif plane.held.shape[1]:
        where = "" if analysis.maps.held_row is None else f" at row {analysis.maps.held_row + 1}"
        values = [f"{name} = {_cell(column)}" for name, column in plane.held.items()]
        notes.append(f"Held{where}: {_some(values)}.")
    if plane.following:
        notes.append(f"At their typical values for each spot: {_some(plane.following)}.")
    if not analysis.data.world:  # a world's plane comes from its reference rows, not the user's
        notes += plane.notes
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
