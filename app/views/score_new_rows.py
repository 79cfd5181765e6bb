"""A batch of new rows: how it differs from the training rows, and its scores."""

import streamlit as st

from uqcore import InputError
from uqcore import evaluation as ev
from uqcore.data.writing import csv_bytes
from uqcore.wording import counted, listed

from .. import captions, plot
from ..boards.batch_maps import batch_board
from ..captions.decisions import handed_over
from ..captions.quality import batch_figures
from ..sharing import listed_rows
from ..sharing.scored_rows import rules_for_new_rows, scored_upload
from ..state import new_rows, row_values
from ..state.sources import SAMPLES, Upload, shipped
from ..state.workspace import Workspace
from ..ui.drawings import show_board, show_chart
from ..ui.files import download, uploader
from ..ui.messages import literal, say
from ..ui.progress import busy
from .explore import axes, turn_to
from .row_table import PICK, rows_to_explain
from .why_this_row import why_this_row

#: Charts in a row, and the most that are drawn.
_ACROSS, _CHARTS = 3, 12


def score_new_rows(ws: Workspace) -> None:
    findings, upload = st.container(), ws.new_rows.get(ws.work.subject)
    _choose_a_file(ws)
    if not upload:
        return
    with findings:
        try:
            with busy("Scoring…"):
                scored_upload(ws.analysis, upload)
                batch = new_rows.checked(ws.analysis, upload)
        except InputError as error:
            st.error(literal(f"{upload.name}: {error}"), icon=":material/error:")
            return
        if unused := new_rows.rows_of(ws.analysis, upload).unused_targets:
            st.warning(literal(unused), icon=":material/warning:")
        if batch:
            _changes(ws, batch)
        _rows(ws, upload)
        turn_to(ws, batch.columns if batch else [], "the changed columns")


def _choose_a_file(ws: Workspace) -> None:
    needed = listed(ws.analysis.data.own_inputs, 12)
    which = "Other new rows" if ws.work.subject in ws.new_rows else "New rows"
    about = f"With {ws.analysis.data.target} too, they show how the model really does."
    uploader(
        literal(f"{which} with the columns {needed}, in any order. {about}"), "new_rows", ws.score
    )
    sample = SAMPLES.get(ws.scene.data.source)
    if sample and sample.batch and st.button("Try next month's rows"):
        ws.score(Upload(sample.batch, shipped(sample.batch)()))
        st.rerun()


def _changes(ws: Workspace, batch: ev.Batch) -> None:
    analysis = ws.analysis
    icon = ":orange[:material/warning:]" if batch.alarm else ":green[:material/check_circle:]"
    st.markdown(f"{icon} **{literal(batch.headline)}**")
    figures = batch_figures(analysis, batch)
    for column, (label, value, beside, is_worse) in zip(
        st.columns(len(figures)), figures, strict=True
    ):
        column.metric(
            literal(label), value, beside, "red" if is_worse else "off", delta_arrow="off"
        )
    shifts = batch.shifts[:_CHARTS]
    for first in range(0, len(shifts), _ACROSS):
        for at, column in zip(
            range(first, len(shifts)), st.columns(min(max(len(shifts), 2), _ACROSS)), strict=False
        ):
            with column, st.container(gap=None):
                show_chart(plot.column_shift(shifts[at]), f"shift_{at}")
                st.caption(literal(shifts[at].sentence))
    if others := batch.columns[_CHARTS:]:
        st.caption(literal(f"Also changed: {listed(others, 30)}."))
    rules, _ = rules_for_new_rows(analysis)
    workload = [handed_over(rules[0], batch.assessment)] if rules else []
    st.markdown(literal(" ".join([*workload, *batch.notes])))


def _rows(ws: Workspace, upload: Upload) -> None:
    analysis = ws.analysis
    (table, summary), read = scored_upload(analysis, upload)
    rows, found = new_rows.rows_of(analysis, upload), new_rows.assessed(analysis, upload)
    rules, _ = rules_for_new_rows(analysis)
    shown = listed_rows.by_uncertainty(analysis, table)[
        : listed_rows.LISTED_CELLS // table.shape[1]
    ]
    notes = [listed_rows.how_decided(analysis, rules)] if rules else []
    say(
        f"Scored {counted(len(table), 'row')} of {upload.name}. {captions.fitted_on(analysis)}",
        summary,
        *notes,
        *read,
    )
    first = [*analysis.data.identifiers, analysis.data.target]
    listed_here = listed_rows.typed(analysis, table.loc[shown], rows.reading)
    listed_here = listed_rows.arranged(
        analysis, listed_here.drop(columns="row", errors="ignore"), first
    )
    asked = rows_to_explain(ws, listed_here, "new_row_table", upload)
    with st.container(horizontal=True, wrap=False):
        which = "The" if len(shown) == len(table) else f"Only the {len(shown):,}"
        st.caption(
            f"{which} most uncertain {'come first' if which == 'The' else 'are listed'}. {PICK}"
        )
        download("Download the scored rows", "new-scored.csv", lambda: csv_bytes(table))
    why_this_row(ws, asked)
    with busy():
        board = batch_board(
            row_values.as_shown(analysis), rows.inputs, found, asked.row if asked else None
        )
    show_board(ws, board, "batch_maps")
    axes(ws)
