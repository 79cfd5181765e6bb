"""Which rows to label next: a list where targets are blank, and a replay of the strategies."""

from time import sleep

import streamlit as st

from uqcore import evaluation as ev
from uqcore.data.writing import csv_bytes

from ..figures import decisions as charts
from ..maps import decisions as boards
from ..scenes import studies
from ..scenes.stage import ASSESS
from ..scenes.workspace import Workspace
from ..sharing.rows import to_label
from ..ui.drawings import show_board, show_chart
from ..ui.progress import is_unfinished, keep_going, watched
from ..ui.widgets import choice, download, say, setting

_PAUSE = 0.6  # seconds for each turn while playing


def labelling(ws: Workspace) -> None:
    with st.container():
        if len(ws.stage.table.unlabelled):
            _worth_labelling(ws)
    replay(ws)


def _worth_labelling(ws: Workspace) -> None:
    stage = ws.stage
    with st.spinner("Ranking the rows without a target…", show_time=True):
        rows, notes = stage.memo.get(
            "to_label", stage.key((*ASSESS, "batch")), lambda: to_label(stage)
        )
    say(
        f"Of {len(stage.table.unlabelled):,} rows without a target, label these "
        f"{len(rows):,} next.",
        "They have the highest epistemic uncertainty, leaving out near-copies of each other.",
        *notes,
    )
    st.dataframe(rows, hide_index=True, height=200, row_height=27, placeholder="")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        setting(ws, st.number_input, "Rows to label", "batch", width=160)
        download("Download the list", "to-label.csv", lambda: csv_bytes(rows))
    st.subheader("Would that beat labelling at random?", anchor=False)


def replay(ws: Workspace, explain: bool = True) -> None:
    found = watched(studies.simulation(ws.stage), "Replaying the strategies")
    last = len(found.labels) - 1
    if st.session_state.get("playing"):
        sleep(0 if is_unfinished() else _PAUSE)
        ws.change(turn=min(ws.scene.turn + 1, last))
        st.session_state["playing"] = ws.scene.turn < last
        keep_going()
    turn = min(ws.scene.turn, last)
    strategy = ws.scene.strategy if ws.scene.strategy in found.runs[0].order else "epistemic"

    def play() -> None:
        st.session_state["playing"] = not st.session_state.get("playing")
        ws.change(turn=turn if turn < last else 0)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        titles = {name: f"{ev.STRATEGIES[name].capitalize()} sampling" for name in found.curves}
        if explain:
            choice(ws, st.selectbox, "On the map", "strategy", titles, shown=strategy, width=240)
        counts = {i: str(count) for i, count in enumerate(found.labels)}
        choice(ws, st.select_slider, "Rows labelled", "turn", counts, shown=turn)
        label, icon = (
            ("Pause", "pause") if st.session_state.get("playing") else ("Play", "play_arrow")
        )
        st.button(label, icon=f":material/{icon}:", on_click=play, key="play")
    if explain:
        how = "Labels are hidden, then asked for in turns. All strategies start from the same rows."
        say(found.sentence, how, charts.SPREAD, *found.notes)
    chart, place = st.columns([3, 2], gap="medium")
    with chart:
        show_chart(
            charts.labelling(found, int(found.labels[turn]), 390 if explain else 300), "learning"
        )
    with place:
        show_board(ws, boards.labelling(ws.stage, found, strategy, turn), "decision_map")
