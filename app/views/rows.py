"""Which rows the model is unsure about, and whether it deserves to be believed."""

import pandas as pd
import streamlit as st

from uqcore import InputError
from uqcore import evaluation as ev
from uqcore.data.encoding import is_category
from uqcore.data.roles import giveaways
from uqcore.data.words import listed
from uqcore.data.writing import csv_bytes, with_scores
from uqcore.evaluation.scores import number
from uqcore.results import KINDS
from uqcore.scales import readable

from ..figures import checks, words
from ..scenes import studies
from ..scenes.stage import ASSESS, TABLE
from ..scenes.workspace import Workspace
from ..sharing.rows import data, features_of, read_new, scored, scored_new
from ..ui.drawings import receive_edits, show_chart
from ..ui.progress import is_unfinished, watched
from ..ui.widgets import download, is_ready, literal, say, show_problem, tabs, workspace
from .explore import axes, live_maps
from .reading import reading, reading_options

_LISTED_CELLS = 200_000


def page() -> None:
    ws = workspace()
    receive_edits(ws, "row_maps")
    show_problem(ws)
    if ws.refused:
        st.markdown(f"**Reading {literal(ws.refused[1].name)}**")
        reading_options(ws, *ws.refused)
        return
    stage = ws.stage
    titles = {"rows": "Uncertain rows", "quality": "Can it be trusted?"}
    titles |= {} if stage.world else {"table": "How the table was read"}
    titles["new"] = "Score new rows"
    check = ws.scene.check if ws.scene.check in titles else "rows"
    tabs(ws, "Check", "check", titles, shown=check)
    _warn(ws)
    if check == "table":
        reading(ws)
    elif is_ready(stage):
        {"rows": _rows, "quality": _quality, "new": _new_rows}[check](ws)


def _warn(ws: Workspace) -> None:
    stage, slot = ws.stage, st.empty()
    if stage.world:
        return
    leaks = stage.memo.get("giveaways", stage.key(TABLE), lambda: giveaways(stage.table))
    if used := [column for column in leaks if column in stage.design.inputs]:
        text = (
            f"{listed(used)} alone gives the target away. If it is not known "
            "in advance, switch it off."
        )
        slot.warning(literal(text), icon=":material/warning:")


def _held_out(ws: Workspace) -> tuple[ev.HeldOut, ev.Quality]:
    held_out = watched(
        studies.held_out(ws.stage), "Assessing each row with a model that has not seen it"
    )
    found = ev.quality(held_out)
    say(
        found.sentence,
        "Each row is assessed by a model that was not fitted on it.",
        *held_out.notes,
    )
    return held_out, found


def _rows(ws: Workspace) -> None:
    stage = ws.stage
    held_out, _ = _held_out(ws)
    scores = ev.score_frame(held_out.assessment, stage.classes, stage.X.index)[held_out.done]
    focus = [] if stage.held_row is None else [stage.held_row]
    ringed = [*ws.picked, *focus]

    def pick(rows: list[int]) -> None:
        ws.picked = tuple(dict.fromkeys(rows))
        ws.change(hold=rows[0] if len(rows) == 1 and rows[0] >= 0 else "typical")

    chart, table = st.columns([2, 3], gap="medium")
    with chart:
        show_chart(checks.row_scatter(stage, scores, ringed), "row_scatter", pick)
    with table:
        _table(ws, scores)
        with st.container(horizontal=True):
            if not is_unfinished():
                download(
                    "Download the scored rows",
                    "scored.csv",
                    lambda: csv_bytes(scored(stage, held_out)),
                )
            if ringed:
                st.button("Clear the selection", on_click=pick, args=([],))
    live_maps(ws, "row_maps", editable=False, ringed=ringed, headline="", compact=True)
    axes(ws)


def _table(ws: Workspace, scores: pd.DataFrame) -> None:
    stage = ws.stage
    chosen = scores.loc[scores.index.intersection(list(ws.picked))] if ws.picked else scores
    most = max(100, _LISTED_CELLS // (stage.X.shape[1] + scores.shape[1]))
    top = chosen.nlargest(most, "total")
    top[list(KINDS)] = readable(top[list(KINDS)], stage.task)
    shown = with_scores(data(stage).loc[top.index], top)
    target = shown.columns[stage.X.shape[1]]
    shown = shown[list(dict.fromkeys([target, *top.columns[:4], *shown.columns]))]
    shown.index = pd.Index(
        [row + 1 if row >= 0 else None for row in top.index], "Int64", name="row"
    )
    # A selection is a position, so it must not outlive the rows that it was made among.
    key = f"row_table_{hash((stage.key(ASSESS), ws.picked, len(scores)))}"

    def select() -> None:
        rows = top.index[st.session_state[key].selection.rows]
        ws.change(hold=int(rows[0]) if len(rows) and rows[0] >= 0 else "typical")

    digits = st.column_config.NumberColumn(format="%.3f" if stage.classes else "%.4g")
    st.dataframe(
        shown,
        height=250,
        row_height=27,
        key=key,
        on_select=select,
        selection_mode="single-row",
        column_config=dict.fromkeys(top.select_dtypes(float), digits),
        placeholder="",
    )
    if len(top) < len(chosen):
        st.caption(
            f"The {len(top):,} most uncertain of {len(chosen):,} rows. The download has all."
        )


def _quality(ws: Workspace) -> None:
    stage = ws.stage
    held_out, found = _held_out(ws)
    shown = "{:.1%}".format if stage.classes else number
    baseline = "always the commonest class" if stage.classes else "always the mean"
    name = found.score_name if not stage.classes else "Accuracy"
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
        show_chart(checks.calibration(found), "calibration")
    columns = {name: column for name, column in stage.rows.X.items() if is_category(column)}
    if stage.classes:
        columns = {stage.rows.y.name: stage.rows.y} | columns
    if columns:
        with right:
            slot = st.container()
            group = st.selectbox("Group by", list(columns))
            groups = ev.uncertainty_by_group(held_out.assessment, columns[group]).dropna()
            with slot:
                show_chart(checks.by_group(stage, groups, group), "groups")


def _new_rows(ws: Workspace) -> None:
    stage = ws.stage
    needed = listed([column for column in stage.design.inputs if column in stage.table.X], 12)
    file = st.file_uploader(
        literal(f"New rows with the columns {needed}, in any order"), key="new_rows"
    )
    if not file:
        return
    try:
        with st.spinner("Scoring…", show_time=True):
            new = stage.memo.get(
                "new", (file.file_id, stage.key(TABLE)), lambda: read_new(stage, file.getvalue()), 1
            )
            table = stage.memo.get(
                "scored",
                (new, stage.key(ASSESS)),
                lambda: scored_new(stage, new, features_of(stage, new)),
                1,
            )
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
        return
    shown = table[: _LISTED_CELLS // table.shape[1]]
    notes = [*new.notes, f"The first {len(shown):,} are listed." * (len(shown) < len(table))]
    if not stage.classes:
        notes.append("The uncertainties are variances, in the target's unit squared.")
    say(f"Scored {len(table):,} rows. {words.fitted_on(stage)}", *notes)
    st.dataframe(shown, hide_index=True, height=330, placeholder="")
    download("Download the scored rows", "new-scored.csv", lambda: csv_bytes(table))
