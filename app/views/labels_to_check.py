"""The rows whose labels look wrong."""

import streamlit as st

from uqcore import evaluation as ev
from uqcore.data.writing import csv_bytes

from .. import captions
from ..captions.summary import doubts_about_suspects
from ..sharing import listed_rows
from ..sharing.scored_rows import scored
from ..state import evaluations
from ..state.workspace import Workspace
from ..ui.files import download
from ..ui.messages import literal, say
from ..ui.progress import ASSESSING, busy, meanwhile
from .row_table import PICK, WAITING, rows_to_explain
from .why_this_row import why_this_row


def labels_to_check(ws: Workspace) -> None:
    analysis, data = ws.analysis, ws.analysis.data
    if not (held_out := meanwhile(ws, evaluations.held_out(analysis), ASSESSING)):
        st.caption(WAITING)
        return
    rows = data.X.index[positions := ev.suspect_labels(held_out).index]
    say(*captions.of_suspects(len(rows), held_out))
    if doubts := doubts_about_suspects(analysis, held_out, positions):
        st.warning(literal(doubts), icon=":material/warning:")
    if not data.world and data.table.outliers:
        st.info(literal(captions.mistyped(analysis)))
    if not len(rows):
        return
    with busy("Scoring…"):
        scores, _ = listed_rows.all_scores(analysis)
    shown = rows[: listed_rows.most_listed(analysis, scores)]
    asked = rows_to_explain(
        ws, listed_rows.with_cells(analysis, scores, shown), "suspect_rows", most=8
    )

    def content() -> bytes:
        table = scored(analysis, held_out)
        return csv_bytes(table.loc[rows.intersection(table.index, sort=False)])

    with st.container(horizontal=True, wrap=False):
        st.caption(PICK + f" The first {len(shown):,} are listed." * (len(shown) < len(rows)))
        download("Download the list", "labels-to-check.csv", content)
    why_this_row(ws, asked)
