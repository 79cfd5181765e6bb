"""Which rows the model is unsure about, and whether it deserves to be believed."""

import pandas as pd
import streamlit as st

from uqcore import InputError
from uqcore import evaluation as ev
from uqcore.data.encoding import is_category
from uqcore.data.writing import csv_bytes, with_scores
from uqcore.results import KINDS
from uqcore.scales import readable
from uqcore.wording import listed, number

from .. import captions, plot
from ..sharing.scored_rows import held_out_scores, scored, scored_upload, training_rows
from ..state import evaluations
from ..state.workspace import Workspace
from ..ui.controls import control, tabs
from ..ui.drawings import show_chart
from ..ui.files import download, uploader
from ..ui.messages import is_ready, literal, say, show_problem, warn_of_single_member
from ..ui.progress import busy, is_unfinished, watched
from ..ui.session import workspace
from .explore import axes, live_maps
from .reading_options import how_it_was_read, refused_file

#: A table of more cells than this makes every redraw slow. The download has them all.
_LISTED_CELLS = 200_000
_LEAST_LISTED_ROWS = 100
_UNFAMILIAR = {
    "unfamiliar": st.column_config.TextColumn(
        help="What in this row is unlike the rows that its model was fitted on. Double-click a "
        "cell to read all of it.",
        width=270,
    )
}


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
        {"rows": _rows, "quality": _quality, "new": _new_rows}[check](ws)


def _held_out(ws: Workspace) -> tuple[ev.HeldOut, ev.Quality]:
    doing = "Assessing each row with a model that has not seen it"
    held_out = watched(evaluations.held_out(ws.analysis), doing)
    found = ev.quality(held_out)
    how = "Each row is assessed by a model that was not fitted on it."
    say(found.sentence, how, *held_out.notes)
    return held_out, found


def _rows(ws: Workspace) -> None:
    analysis, data = ws.analysis, ws.analysis.data
    held_out, _ = _held_out(ws)
    scores = held_out_scores(analysis, held_out)[held_out.done]
    summary = ev.describe_unfamiliar(held_out.unfamiliar, len(scores), analysis.model.estimator)
    st.markdown(literal(summary))
    chart, table = st.columns([2, 3], gap="medium")
    with chart:
        y = data.rows.y.loc[analysis.maps.drawn.intersection(scores.index)]
        figure = plot.row_scatter(scores, y, data.classes, analysis.model.unit, ws.selection.rows)
        show_chart(figure, "row_scatter", selects=ws)
    with table:
        _table(ws, scores)
        with st.container(horizontal=True):
            if not is_unfinished():
                label = "Download the scored rows"
                download(label, "scored.csv", lambda: csv_bytes(scored(analysis, held_out)))
            if ws.selection.rows:
                st.button("Clear the selection", on_click=ws.select, args=((),))
    live_maps(ws, "row_maps", editable=False, selects=True, probe=(), headline="", compact=True)
    axes(ws)


def _scores_first(table: pd.DataFrame, *before: str) -> pd.DataFrame:
    """Keep the scores in view, however wide the table."""
    scores = "prediction", "total", "aleatoric", "epistemic", "unfamiliar"
    return table[list(dict.fromkeys([*before, *scores, *table.columns]))]


def _table(ws: Workspace, scores: pd.DataFrame) -> None:
    analysis, data, selection = ws.analysis, ws.analysis.data, ws.selection
    most = max(_LEAST_LISTED_ROWS, _LISTED_CELLS // (data.X.shape[1] + scores.shape[1]))
    ranked = scores["total"].sort_values(ascending=False, kind="stable").index
    first = ranked.isin(selection.listed_first)
    rest = ranked[~first]
    beyond = rest[most:].intersection(pd.Index(selection.rows), sort=False)
    top = scores.loc[ranked[first].append([rest[:most], beyond])]
    top[list(KINDS)] = readable(top[list(KINDS)], data.task)
    shown = with_scores(training_rows(analysis).loc[top.index], top)
    target = shown.columns[data.X.shape[1]]
    shown = _scores_first(shown, target)
    numbers = [row + 1 if row >= 0 else None for row in top.index]
    shown.index = pd.Index(numbers, "Int64", name="row")
    listed_rows = top.index.tolist()
    marked = top.index.isin(selection.rows).nonzero()[0].tolist()
    digits = st.column_config.NumberColumn(format="%.3f" if data.classes else "%.4g")
    control(
        lambda key, on_change: st.dataframe(
            shown,
            height=250,
            row_height=27,
            key=key,
            on_select=on_change,
            selection_mode="multi-row",
            selection_default={"selection": {"rows": marked}},
            column_config=dict.fromkeys(top.select_dtypes(float), digits) | _UNFAMILIAR,
            placeholder="",
        ),
        "row_table",
        marked,
        lambda places: ws.select([listed_rows[place] for place in places], in_table=True),
        listed_rows,
        lambda state: sorted(state["selection"]["rows"]),
    )
    if len(top) < len(scores):
        st.caption(
            f"The {len(top):,} most uncertain of {len(scores):,} rows. The download has all."
        )


def _quality(ws: Workspace) -> None:
    analysis = ws.analysis
    held_out, found = _held_out(ws)
    shown = "{:.1%}".format if analysis.data.classes else number
    baseline = "always the commonest class" if analysis.data.classes else "always the mean"
    name = found.score_name if not analysis.data.classes else "Accuracy"
    for column, (label, value, plain, about) in zip(
        st.columns(3),
        [
            (
                name,
                shown(found.score),
                f"{baseline}: {shown(found.baseline_score)}",
                "On held-out rows.",
            ),
            (
                "Log loss",
                f"{found.log_loss:.2f} bits",
                f"knowing no feature: {found.baseline_log_loss:.2f} bits",
                "How surprised the model is by the truth. Lower is better.",
            ),
            (
                "Calibration error",
                f"{found.calibration.error:.1%}",
                "a perfect model: 0%",
                "The mean distance between how sure it says it is and how often it is right.",
            ),
        ],
        strict=True,
    ):
        column.metric(label, value, plain, delta_color="off", delta_arrow="off", help=about)
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(plot.calibration(found), "calibration")
    columns = {name: column for name, column in analysis.data.rows.X.items() if is_category(column)}
    if analysis.data.classes:
        columns = {analysis.data.rows.y.name: analysis.data.rows.y} | columns
    if columns:
        with right:
            slot = st.container()
            group = st.selectbox("Group by", list(columns))
            groups = ev.uncertainty_by_group(held_out.assessment, columns[group]).dropna()
            with slot:
                show_chart(
                    plot.by_group(groups, group, analysis.data.task, analysis.model.unit), "groups"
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
    shown = _scores_first(table[: _LISTED_CELLS // table.shape[1]])
    notes = [*read, f"The first {len(shown):,} are listed." * (len(shown) < len(table))]
    if not data.classes:
        notes.append("The uncertainties are variances, in the target's unit squared.")
    say(f"Scored {len(table):,} rows of {upload.name}. {captions.fitted_on(analysis)}", *notes)
    st.markdown(literal(summary))
    st.dataframe(shown, hide_index=True, height=330, placeholder="", column_config=_UNFAMILIAR)
    download("Download the scored rows", "new-scored.csv", lambda: csv_bytes(table))
