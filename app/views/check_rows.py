"""Which rows the model is unsure about, and whether it deserves to be believed."""

from typing import Any

import pandas as pd
import streamlit as st

from uqcore import InputError
from uqcore.data.writing import csv_bytes
from uqcore.results import KINDS
from uqcore.wording import counted, decimals, listed

from .. import captions, plot
from ..sharing import listed_rows
from ..sharing.scored_rows import rules_for_new_rows, rules_of, scored, scored_upload
from ..state.analysis import Analysis
from ..state.maps import MAX_DRAWN
from ..state.workspace import Workspace
from ..ui.controls import control, tabs
from ..ui.drawings import show_chart
from ..ui.files import download, uploader
from ..ui.messages import is_ready, literal, say, show_problem, warn_of_single_member
from ..ui.progress import busy, is_unfinished
from ..ui.session import workspace
from .explore import axes, live_maps
from .reading_options import how_it_was_read, refused_file
from .trust import assessed, trust

_UNFAMILIAR = st.column_config.TextColumn(
    help="What in this row is unlike the rows that its model was fitted on. Double-click a cell "
    "to read all of it.",
    width=270,
)


def page() -> None:
    ws = workspace()
    show_problem(ws)
    if ws.refused:
        refused_file(ws, *ws.refused)
        return
    analysis, check = ws.analysis, ws.scene.view.check
    titles = {"rows": "Uncertain rows", "quality": "Can it be trusted?"}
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
        {"rows": _rows, "quality": trust, "new": _new_rows}[check](ws)


def _rows(ws: Workspace) -> None:
    analysis = ws.analysis
    held_out, _ = assessed(ws)
    if is_unfinished():
        scores, summary = listed_rows.scores_so_far(analysis, held_out)
    else:
        with busy("Scoring…"):
            scores, summary = listed_rows.all_scores(analysis)
    st.markdown(literal(summary))
    chart, table = st.columns([1, 2.3], gap="medium")
    with chart:
        _scatter(ws, scores)
    with table:
        shown = listed_rows.most_uncertain(analysis, scores, ws.selection)
        _table(ws, shown)
        notes = [listed_rows.how_decided(analysis, rules_of(analysis, held_out))]
        if len(shown) < len(scores):
            notes.append(f"Listed: the {len(shown):,} most uncertain of {len(scores):,} rows.")
        if unlabelled := len(scores) - int(held_out.done.sum()):
            notes.append(f"The full model scored {counted(unlabelled, 'row')} without a target.")
        with st.container(horizontal=True, wrap=False):
            st.caption(literal(" ".join(notes)))
            if ws.selection.rows:
                st.button("Clear the selection", on_click=ws.select, args=((),))
            if not is_unfinished():
                label = "Download the scored rows"
                download(label, "scored.csv", lambda: csv_bytes(scored(analysis, held_out)))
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


def _columns(analysis: Analysis, table: pd.DataFrame) -> dict[str, Any]:
    """Scores get as many decimals as their uncertainty makes worth reading."""
    column = st.column_config.NumberColumn
    if classes := analysis.data.classes:
        names = [*KINDS, *(f"p({label})" for label in classes)]
        return {"unfamiliar": _UNFAMILIAR} | dict.fromkeys(names, column(format="%.3f"))
    digits = f"%,.{decimals(table['total_sd'].median())}f"
    return (
        {"unfamiliar": _UNFAMILIAR}
        | dict.fromkeys(["prediction", "lower", "upper"], column(format=digits))
        | {f"{kind}_sd": column(f"{kind} ±", format=digits) for kind in KINDS}
    )


def _table(ws: Workspace, table: pd.DataFrame) -> None:
    rows = table.index.tolist()
    marked = table.index.isin(ws.selection.rows).nonzero()[0].tolist()
    numbers = pd.Index([row + 1 if row >= 0 else None for row in rows], "Int64", name="row")
    control(
        lambda key, on_change: st.dataframe(
            table.set_axis(numbers),
            height=250,
            row_height=27,
            key=key,
            on_select=on_change,
            selection_mode="multi-row",
            selection_default={"selection": {"rows": marked}},
            column_config=_columns(ws.analysis, table),
            placeholder="",
        ),
        "row_table",
        marked,
        lambda places: ws.select([rows[place] for place in places], in_table=True),
        rows,
        lambda state: sorted(state["selection"]["rows"]),
    )


def _new_rows(ws: Workspace) -> None:
    analysis, data = ws.analysis, ws.analysis.data
    needed = listed([column for column in data.design.inputs if column in data.columns], 12)
    label = literal(f"New rows with the columns {needed}, in any order")
    uploader(label, "new_rows", lambda upload: setattr(ws, "new_rows", {ws.work.subject: upload}))
    if not (upload := ws.new_rows.get(ws.work.subject)):
        return
    try:
        with busy("Scoring…"):
            (table, summary), read = scored_upload(analysis, upload)
    except InputError as error:
        st.error(literal(f"{upload.name}: {error}"), icon=":material/error:")
        return
    top = table[: listed_rows.LISTED_CELLS // table.shape[1]]
    shown = listed_rows.arranged(analysis, top, ["row", *data.identifiers])
    rules, _ = rules_for_new_rows(analysis)
    notes = [listed_rows.how_decided(analysis, rules)] if rules else []
    notes += [*read, f"The first {len(shown):,} are listed." * (len(shown) < len(table))]
    scored_rows = counted(len(table), "row")
    say(f"Scored {scored_rows} of {upload.name}. {captions.fitted_on(analysis)}", *notes)
    st.markdown(literal(summary))
    columns = _columns(analysis, shown)
    st.dataframe(shown, hide_index=True, height=330, placeholder="", column_config=columns)
    download("Download the scored rows", "new-scored.csv", lambda: csv_bytes(table))
