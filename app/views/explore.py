"""The live maps."""

from contextlib import nullcontext
from functools import partial
from typing import Any

import streamlit as st

from uqcore.data.words import counted

from ..figures import words
from ..figures.members import Spot
from ..maps.boards import main_board, probe
from ..scenes.sources import BUILT_IN
from ..scenes.workspace import Workspace
from ..ui.drawings import receive_edits, show_board
from ..ui.progress import busy, let_out
from ..ui.widgets import (
    choice,
    controlled,
    is_ready,
    literal,
    setting,
    show_problem,
    tabs,
    workspace,
)
from .inspector import inspector


def page() -> None:
    ws = workspace()
    stage = ws.stage
    with st.container(horizontal=True, vertical_alignment="center"):
        story = (
            f"Predicting {stage.table.y.name}." if stage.upload else BUILT_IN[ws.scene.source].story
        )
        st.markdown(f"**{literal(stage.title)}** &nbsp; {literal(story)}", width="stretch")
        pages = st.session_state["pages"]
        if stage.upload:
            notes = counted(len(words.reading_notes(stage)), "note")
            st.page_link(pages["rows"], label=f"**Uncertain rows, and {notes} on your file**")
        else:
            st.page_link(pages["learn"], label="**New to this? Start the lessons**")
    receive_edits(ws, "maps")
    show_problem(ws)
    if not is_ready(ws.stage, rows=False):
        return
    _live(ws)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        _view(ws)
    axes(ws)
    inspected(ws)


@st.fragment
def _live(ws: Workspace) -> None:
    """During a stroke only this reruns. The rest of the page catches up when it ends."""
    edited = receive_edits(ws, "maps")
    if edited and (ws.problem or not ws.mid_stroke):
        st.rerun()
    live_maps(ws, "maps", editable=True, draft=edited and ws.dragging, eager=True)
    if edited:
        let_out(0.005)  # the stroke's next request is waiting already


def live_maps(ws: Workspace, key: str, editable: bool, draft: bool = False, **options: Any) -> None:
    stage = ws.stage.draft() if draft else ws.stage
    with nullcontext() if options.get("eager") and ws.mid_stroke else busy():
        board = main_board(stage, ws.before, **options)
    ws.shown = stage.means if len(stage.rows.X) else None
    show_board(ws, board, key, editable)


def inspected(ws: Workspace) -> None:
    stage = ws.stage
    if not (place := probe(stage)) or not len(stage.rows.X):
        st.caption("Click any spot with **Inspect** to see the members behind its numbers.")
        return
    with st.container(border=True, key="inspector"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**At {literal(words.place(stage, place))}**", width="stretch")
            st.button("Close", type="tertiary", on_click=lambda: ws.change(probe=()))
        inspector(Spot.at(stage, place))


def _view(ws: Workspace) -> None:
    stage = ws.stage
    flat = len(stage.plane.axes) == 1
    titles = {"uncertainty": "Uncertainty", "prediction": "Prediction"}
    if stage.world:
        titles["truth"] = "Against the truth"
    tabs(ws, "Show", "show", titles)
    about = "Scales are fixed, so that before and after compare. This fits each to its own map."
    setting(ws, st.toggle, "Stretch scales", "stretch", help=about)
    if stage.classes or flat:
        about = "Twenty members, each as a thin line. Where they part, uncertainty is epistemic."
        label = "Members' curves" if flat else "Members' boundaries"
        setting(ws, st.toggle, label, "boundaries", help=about)


def axes(ws: Workspace) -> None:
    """Which plane to show, where there are more than two features."""
    stage = ws.stage
    inputs = stage.design.inputs
    if len(inputs) <= 2:
        return
    current = stage.but(components=False).axes

    def pick(side: int, name: str) -> None:
        pair = list(current[::-1] if name == current[1 - side] else current)
        pair[side] = name
        ws.change(axes=tuple(pair))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        for side, label in enumerate(("Across", "Up")):
            controlled(
                st.selectbox,
                label,
                f"axis_{side}",
                current[side],
                partial(pick, side),
                options=inputs,
                disabled=not stage.axes,
            )
        titles: dict[str | int, str] = {"typical": "Follow the data", "middle": "Stay at medians"}
        if stage.held_row is not None:
            titles[stage.held_row] = f"Stay at row {stage.held_row + 1}"
        shown = ws.scene.hold if ws.scene.hold in titles else "typical"
        about = "Click a row on a map to hold them at that row's values."
        choice(ws, st.selectbox, "The other features", "hold", titles, shown=shown, help=about)
        if stage.can_use_components:
            about = "Use the two directions in which the numeric features vary most."
            setting(ws, st.toggle, "Principal components", "components", help=about)
