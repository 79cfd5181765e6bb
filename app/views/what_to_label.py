"""Which rows to label next: a list where targets are blank, and a replay of the strategies."""

from time import sleep

import streamlit as st

from uqcore import evaluation as ev
from uqcore.data.writing import csv_bytes
from uqcore.wording import counted

from .. import plot
from ..boards import decision_maps
from ..plot.curves import SPREAD
from ..sharing.listed_rows import arranged, typed
from ..sharing.scored_rows import to_label
from ..state import evaluations
from ..state.workspace import Workspace
from ..ui.controls import choice, setting
from ..ui.drawings import show_board, show_chart
from ..ui.files import download
from ..ui.messages import say
from ..ui.progress import busy, is_unfinished, keep_going, watched

#: Seconds for which each turn is shown while playing.
_PAUSE = 0.6


def labelling(ws: Workspace) -> None:
    with st.container():
        if len(ws.analysis.data.table.unlabelled):
            _worth_labelling(ws)
    replay(ws)


def _worth_labelling(ws: Workspace) -> None:
    analysis = ws.analysis
    with busy("Ranking the rows without a target…"):
        rows, notes = to_label(analysis)
    say(
        f"Of {counted(len(analysis.data.table.unlabelled), 'row')} without a target, label "
        f"{'this one' if len(rows) == 1 else f'these {len(rows):,}'} next.",
        "They have the highest epistemic uncertainty, leaving out near-duplicates.",
        *notes,
    )
    shown = arranged(
        analysis, typed(analysis, rows, analysis.data.reading), ["row", *analysis.data.identifiers]
    )
    st.dataframe(shown, hide_index=True, height=200, row_height=27, placeholder="")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        setting(ws, st.number_input, "Rows to label", "batch", width=160)
        download("Download the list", "to-label.csv", lambda: csv_bytes(rows))
    st.subheader("Would that beat labelling at random?", anchor=False)


def replay(ws: Workspace, explain: bool = True) -> None:
    found = watched(evaluations.simulation(ws.analysis), "Replaying the strategies")
    last = len(found.labels) - 1
    if ws.playing:
        sleep(0 if is_unfinished() else _PAUSE)
        keep_going()
        ws.play_on(last)
    turn, strategy = min(ws.scene.decision.turn, last), ws.scene.decision.strategy

    def play() -> None:
        playing = not ws.playing
        ws.change(turn=0 if playing and turn == last else ws.scene.decision.turn)
        ws.playing = playing

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        titles = {name: f"{ev.STRATEGIES[name].capitalize()} sampling" for name in found.curves}
        if explain:
            choice(ws, st.selectbox, "On the map", "strategy", titles, width=240)
        counts = {i: str(count) for i, count in enumerate(found.labels)}
        choice(ws, st.select_slider, "Rows labelled", "turn", counts, value=turn)
        label, icon = ("Pause", "pause") if ws.playing else ("Play", "play_arrow")
        st.button(label, icon=f":material/{icon}:", on_click=play, key="play")
    if explain:
        how = "Labels are hidden, then asked for in turns. All strategies start from the same rows."
        say(found.sentence, how, SPREAD, *found.notes)
    chart, place = st.columns([3, 2], gap="medium")
    with chart:
        curves = plot.labelling(found, int(found.labels[turn]), 390 if explain else 300)
        show_chart(curves, "learning")
    with place:
        show_board(ws, decision_maps.labelling(ws.analysis, found, strategy, turn), "decision_map")
