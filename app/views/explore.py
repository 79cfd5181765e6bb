"""The live maps."""

from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from uqcore.wording import counted

from .. import captions
from ..boards.early_maps import early_board
from ..boards.uncertainty_maps import main_board
from ..captions.maps import of_picked, place, tile_name
from ..state import row_values
from ..state.analysis import Analysis
from ..state.reasons import Inquiry
from ..state.sources import BUILT_IN
from ..state.workspace import Workspace
from ..ui.controls import one_of, setting, tabs
from ..ui.drawings import show_board
from ..ui.messages import explained, is_ready, literal, show_problem
from ..ui.progress import ASSESSING, busy, flush, is_fragment_run, meanwhile
from ..ui.session import page_named, workspace
from .excess_noise import known_excess
from .inspector import inspector
from .place_rows import place_rows

#: Seconds to send a stroke's maps. Its next request is waiting already.
_FLUSH = 0.005


def page() -> None:
    ws = workspace()
    analysis, data = ws.analysis, ws.analysis.data
    with st.container(horizontal=True, vertical_alignment="center"):
        story = captions.task(analysis) if data.upload else BUILT_IN[ws.scene.data.source].story
        st.markdown(f"**{literal(data.title)}** &nbsp; {literal(story)}", width="stretch")
        if data.upload:
            notes = counted(len(captions.reading_notes(analysis)), "note")
            label = f"**Uncertain rows, and {notes} on your file**"
            if st.button(label, type="tertiary", icon=":material/table_rows:"):
                ws.change(check="rows")
                st.switch_page(page_named("check_rows"))
        else:
            st.page_link(page_named("learn"), label="**New to this? Start the lessons**")
    show_problem(ws)
    if not is_ready(analysis, rows=False):
        return
    _live(ws)
    with st.container():  # holds the place, so that the controls are not mounted anew
        _inspected(ws)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        _view(ws)
    axes(ws)
    if not analysis.maps.probe:
        what = "a tile with **Inspect** to see its rows"
        if not analysis.maps.shows_rows:
            what = "any spot with **Inspect** to see the members behind its numbers"
        st.caption(f"Click {what}.")


@st.fragment
def _live(ws: Workspace) -> None:
    """During a stroke only this reruns. The rest of the page catches up when it ends."""
    if is_fragment_run() and not ws.gestures.mid_stroke:
        st.rerun()  # a button in here was pressed, or a stroke's end came with its last point
    with explained(ws, "maps"):
        live_maps(ws, "maps", editable=True, eager=True, inspects=True, selects=True)
    if ws.gestures.mid_stroke:
        flush(_FLUSH)


def _is_early(ws: Workspace, analysis: Analysis) -> bool:
    """Whether the background has yet to assess the rows, or to fit a stack for a slice."""
    if job := row_values.row_pass(analysis):
        return meanwhile(ws, job, ASSESSING) is None
    if not (analysis.model.is_stack and len(analysis.data.X)):
        return False
    return meanwhile(ws, analysis.model.fitting, "Fitting the stack") is None


def live_maps(ws: Workspace, key: str, editable: bool, **options: Any) -> None:
    analysis = row_values.as_shown(ws.analysis.but(draft=ws.gestures.dragging))
    options["ringed"] = picked = ws.selection.rows
    is_early = _is_early(ws, analysis)  # first, since the background sees to one job at a time
    excess = None if ws.gestures.mid_stroke else known_excess(ws)
    with nullcontext() if ws.gestures.mid_stroke else busy():
        if is_early:
            board = early_board(analysis, **options)
        else:
            if excess:
                options["headline"] = captions.headline(analysis, excess=excess)
            elif options.get("selects") and not options.get("inspects"):  # beside a table of rows
                options["headline"] = of_picked(analysis, picked)
            before = None if analysis.maps.shows_rows else ws.means_before(analysis)
            board = main_board(analysis, before, excess, **options)
    show_board(ws, board, key, editable)


def _inspected(ws: Workspace) -> None:
    analysis = row_values.as_shown(ws.analysis)
    maps = analysis.maps
    if not (probe := maps.probe) or not len(analysis.data.X):
        return

    def close() -> None:
        ws.change(probe=())
        ws.select(())

    job = row_values.row_pass(analysis)
    tile = int(maps.tiles.of(np.array([probe])).of_rows[0]) if job else -1
    with st.container(border=True, key="inspector", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            where = place(analysis, probe) if tile < 0 else tile_name(analysis, tile)
            st.markdown(f"**At {literal(where)}**", width="stretch")
            if job and len(ws.selection.rows) == 1 and st.button("Why this row?", type="tertiary"):
                ws.change(check="rows")
                ws.ask(Inquiry(*ws.selection.rows))
                st.switch_page(page_named("check_rows"))
            st.button("Close", type="tertiary", on_click=close)
        if _is_early(ws, analysis):
            what = "rows appear here once they are assessed"
            st.caption(
                f"The {what}." if job else "The stack's members appear here once it is fitted."
            )
        elif not job:
            inspector(maps.spot(probe))
        elif tile < 0:
            st.caption("This place is outside the view.")
        else:
            place_rows(analysis, job.advance(), tile, ws.selection.rows)


def _view(ws: Workspace) -> None:
    data, is_curve = ws.analysis.data, len(ws.analysis.maps.plane.axes) == 1
    titles = {"uncertainty": "Uncertainty", "prediction": "Prediction"}
    if data.world:
        titles["truth"] = "Against the truth"
    tabs(ws, "Show", "show", titles)
    about = "Scales are fixed, so that before and after compare. This fits each to its own map."
    if shows_rows := ws.analysis.maps.shows_rows:
        about = "Scales start at zero. This runs each from its map's lowest tile to its highest."
    setting(ws, st.toggle, "Stretch scales", "stretch", help=about)
    if (data.classes or is_curve) and not shows_rows:
        about = "Up to twenty members, picked by weight. Where they part, uncertainty is epistemic."
        label = "Members' curves" if is_curve else "Members' boundaries"
        setting(ws, st.toggle, label, "boundaries", help=about)


def turn_to(ws: Workspace, columns: list[str], which: str) -> None:
    """Offer to show the first two of these columns, unless the maps do."""
    turned = {"axes": tuple(columns[:2]), "components": False}
    if len(ws.analysis.data.design.inputs) > 2 and set(columns[:2]) - set(ws.analysis.maps.axes):
        st.button(f"Put {which} on the axes", on_click=ws.change, kwargs=turned)


def axes(ws: Workspace) -> None:
    """Which plane to show, where there are more than two features."""
    maps, inputs = ws.analysis.maps, ws.analysis.data.design.inputs
    if len(inputs) <= 2:
        return

    def pick(side: int, name: str) -> None:
        columns = ws.analysis.maps.columns
        pair = list(columns[::-1] if name == columns[1 - side] else columns)
        pair[side] = name
        ws.change(axes=tuple(pair))

    def hold(how: str | int | None) -> None:
        ws.change(hold=how, axes=ws.analysis.maps.columns)  # whose default depends on it

    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {name: name for name in inputs}
        for side, label in enumerate(("Across", "Up")):
            shown, act = maps.columns[side], partial(pick, side)
            one_of(st.selectbox, label, f"axis_{side}", names, shown, act, disabled=not maps.axes)
        titles: dict[str | int | None, str] = (
            {None: "As in the real rows"} if maps.can_show_rows else {}
        )
        titles |= {"typical": "What if: typical values", "middle": "What if: medians"}
        for row in (maps.held_row, *ws.selection.rows[-1:]):
            if row is not None and row in ws.analysis.data.unedited.X.index:
                titles[row] = f"What if: as in row {row + 1}"
        about = (
            "A what-if asks the model about invented rows. Click a row on a map, and this offers "
            "to hold them at that row's values."
        )
        held = ws.scene.view.hold if ws.scene.view.hold in titles else "typical"
        one_of(st.selectbox, "The other features", "hold", titles, held, hold, help=about)
        if maps.can_use_components:
            about = "Use the two directions in which the numeric features vary most."
            setting(ws, st.toggle, "Principal components", "components", help=about)
