"""Which rows the model is unsure about, and whether it deserves to be believed."""

from functools import partial

import pandas as pd
import streamlit as st

from uqcore.data.writing import csv_bytes
from uqcore.results import KINDS
from uqcore.wording import counted, listed

from .. import plot
from ..sharing import listed_rows
from ..sharing.scored_rows import rules_of, scored
from ..state.maps import MAX_DRAWN
from ..state.reasons import Inquiry
from ..state.workspace import Workspace
from ..ui.controls import tabs
from ..ui.drawings import show_chart
from ..ui.files import download
from ..ui.messages import is_ready, literal, show_problem, warn_of_single_member
from ..ui.progress import busy, is_unfinished
from ..ui.session import workspace
from .explore import axes, live_maps
from .labels_to_check import labels_to_check
from .reading_options import how_it_was_read, refused_file
from .row_table import PICK, row_table
from .score_new_rows import score_new_rows
from .trust import assessed, trust
from .where_it_fails import where_it_fails
from .why_this_row import why_this_row


def page() -> None:
    ws = workspace()
    show_problem(ws)
    if ws.refused:
        refused_file(ws, *ws.refused)
        return
    analysis, check = ws.analysis, ws.scene.view.check
    titles = {"rows": "Uncertain rows", "segments": "Where it fails", "labels": "Labels to check"}
    titles |= {"quality": "Can it be trusted?"}
    titles |= {} if analysis.data.world else {"table": "How the table was read"}
    tabs(ws, "Check", "check", titles | {"new": "Score new rows"})
    slot = st.empty()
    if leaks := analysis.data.leaks:
        text = f"{listed(leaks)} alone gives the target away. If it is not known in advance, "
        slot.warning(literal(f"{text}switch it off."), icon=":material/warning:")
    if check == "table":
        how_it_was_read(ws)
    elif is_ready(analysis):
        warn_of_single_member(analysis)
        views = {"rows": _rows, "segments": where_it_fails, "labels": labels_to_check}
        (views | {"quality": trust, "new": score_new_rows})[check](ws)


def _rows(ws: Workspace) -> None:
    analysis = ws.analysis
    held_out, _ = assessed(ws)
    if is_unfinished():
        scores, summary = listed_rows.scores_so_far(analysis, held_out)
    else:
        with busy("Scoring…"):
            scores, summary = listed_rows.all_scores(analysis)
    st.markdown(literal(summary))
    asked = ws.inquiry
    asked = asked if asked and not asked.upload and (asked.row,) == ws.selection.rows else None
    chart, table = st.columns([1, 2.3], gap="medium")
    with chart:
        _scatter(ws, scores)
    with table:
        shown = listed_rows.most_uncertain(analysis, scores, ws.selection)
        row_table(
            analysis, shown, "row_table", ws.selection.rows, partial(ws.select, in_table=True)
        )
        notes = [listed_rows.how_decided(analysis, rules_of(analysis, held_out)), PICK]
        if len(shown) < len(scores):
            notes.append(f"Listed: the {len(shown):,} most uncertain of {len(scores):,} rows.")
        if unlabelled := len(scores) - int(held_out.done.sum()):
            notes.append(f"The full model scored {counted(unlabelled, 'row')} without a target.")
        with st.container(horizontal=True, wrap=False):
            st.caption(literal(" ".join(notes)))
            if len(ws.selection.rows) == 1 and not asked:
                st.button("Why this row?", on_click=ws.ask, args=(Inquiry(*ws.selection.rows),))
            if ws.selection.rows:
                st.button("Clear the selection", on_click=ws.select, args=((),))
            if not is_unfinished():
                label = "Download the scored rows"
                download(label, "scored.csv", lambda: csv_bytes(scored(analysis, held_out)))
    why_this_row(ws, None if is_unfinished() else asked)
    live_maps(ws, "row_maps", editable=False, selects=True, probe=(), headline="", compact=True)
    axes(ws)


def _scatter(ws: Workspace, scores: pd.DataFrame) -> None:
    analysis, data = ws.analysis, ws.analysis.data
    unlabelled = scores.index.difference(data.rows.y.index)
    stride = 1 + len(unlabelled) // MAX_DRAWN
    drawn = analysis.maps.drawn.intersection(scores.index).append(unlabelled[::stride])
    if not data.classes:
        scores = scores.rename(columns={f"{kind}_variance": kind for kind in KINDS})
    y = data.rows.y.astype(object).reindex(drawn)
    figure = plot.row_scatter(scores, y, data.classes, analysis.model.unit, ws.selection.rows)
    show_chart(figure, "row_scatter", selects=ws)
