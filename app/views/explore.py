"""The live maps."""

from contextlib import nullcontext
from functools import partial
from typing import Any

import streamlit as st

from uqcore.wording import counted

from .. import captions
from ..boards.early_maps import early_board
from ..boards.uncertainty_maps import main_board
from ..captions.maps import place
from ..state.sources import BUILT_IN
from ..state.workspace import Workspace
from ..ui.controls import choice, one_of, setting, tabs
from ..ui.drawings import is_fragment_run, show_board
from ..ui.messages import explained, is_ready, literal, show_problem
from ..ui.progress import busy, flush, meanwhile
from ..ui.session import page_named, workspace
from .excess_noise import known_excess
from .inspector import inspector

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
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        _view(ws)
    axes(ws)
    _inspected(ws)


@st.fragment
def _live(ws: Workspace) -> None:
    """During a stroke only this reruns. The rest of the page catches up when it ends."""
    if is_fragment_run() and not ws.gestures.mid_stroke:
        st.rerun()  # a button in here was pressed, or a stroke's end came with its last point
    with explained(ws, "maps"):
        live_maps(ws, "maps", editable=True, eager=True, inspects=True, selects=True)
    if ws.gestures.mid_stroke:
        flush(_FLUSH)


def _is_early(ws: Workspace) -> bool:
    """Whether the model is a stack that the background has yet to fit."""
    analysis = ws.analysis
    if not (analysis.model.is_stack and len(analysis.data.X)):
        return False
    return meanwhile(ws, analysis.model.fitting, "Fitting the stack") is None


def live_maps(ws: Workspace, key: str, editable: bool, **options: Any) -> None:
    analysis = ws.analysis.but(draft=ws.gestures.dragging)
    options["ringed"] = ws.selection.rows
    if not ws.gestures.mid_stroke and (excess := known_excess(ws)):
        options |= {"excess": excess, "headline": captions.headline(analysis, excess=excess)}
    with nullcontext() if ws.gestures.mid_stroke else busy():
        if _is_early(ws):
            board = early_board(analysis, **options)
        else:
            board = main_board(analysis, ws.means_before(analysis), **options)
    show_board(ws, board, key, editable)


def _inspected(ws: Workspace) -> None:
    analysis = ws.analysis
    if not (probe := analysis.maps.probe) or not len(analysis.data.X):
        st.caption("Click any spot with **Inspect** to see the members behind its numbers.")
        return

    def close() -> None:
        ws.change(probe=())
        ws.select(())

    with st.container(border=True, key="inspector"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**At {literal(place(analysis, probe))}**", width="stretch")
            st.button("Close", type="tertiary", on_click=close)
        if _is_early(ws):
            st.caption("The stack's members appear here once it is fitted.")
        else:
            inspector(analysis.maps.spot(probe))


def _view(ws: Workspace) -> None:
    data, is_curve = ws.analysis.data, len(ws.analysis.maps.plane.axes) == 1
    titles = {"uncertainty": "Uncertainty", "prediction": "Prediction"}
    if data.world:
        titles["truth"] = "Against the truth"
    tabs(ws, "Show", "show", titles)
    about = "Scales are fixed, so that before and after compare. This fits each to its own map."
    setting(ws, st.toggle, "Stretch scales", "stretch", help=about)
    if data.classes or is_curve:
        about = "Up to twenty members, picked by weight. Where they part, uncertainty is epistemic."
        label = "Members' curves" if is_curve else "Members' boundaries"
        setting(ws, st.toggle, label, "boundaries", help=about)


def axes(ws: Workspace) -> None:
    """Which plane to show, where there are more than two features."""
    maps, inputs = ws.analysis.maps, ws.analysis.data.design.inputs
    if len(inputs) <= 2:
        return

    def columns() -> tuple[str, ...]:
        return ws.analysis.but(components=False).maps.axes

    def pick(side: int, name: str) -> None:
        pair = list(columns()[::-1] if name == columns()[1 - side] else columns())
        pair[side] = name
        ws.change(axes=tuple(pair))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {name: name for name in inputs}
        for side, label in enumerate(("Across", "Up")):
            shown, act = columns()[side], partial(pick, side)
            one_of(st.selectbox, label, f"axis_{side}", names, shown, act, disabled=not maps.axes)
        titles: dict[str | int, str] = {"typical": "Follow the data", "middle": "Stay at medians"}
        for row in (maps.held_row, *ws.selection.rows[-1:]):
            if row is not None and row in ws.analysis.data.unedited.X.index:
                titles[row] = f"Stay at row {row + 1}"
        about = "Click a row on a map, and this offers to hold them at that row's values."
        choice(ws, st.selectbox, "The other features", "hold", titles, help=about)
        if maps.can_use_components:
            about = "Use the two directions in which the numeric features vary most."
            setting(ws, st.toggle, "Principal components", "components", help=about)
