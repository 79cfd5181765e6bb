"""The segments on which the model does badly, and its errors by any column."""

from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from uqcore import evaluation as ev
from uqcore.scales import readable
from uqcore.wording import counted, percent

from .. import captions, plot
from ..captions.summary import error_figure, on_all_rows
from ..plot.style import HUES, REMEDY_HUES
from ..sharing import listed_rows
from ..state import evaluations, reasons
from ..state.analysis import Analysis
from ..state.workspace import Workspace
from ..ui.controls import choice
from ..ui.drawings import show_chart
from ..ui.messages import literal, say
from ..ui.progress import ASSESSING, busy, meanwhile
from ..ui.session import page_named
from .explore import axes, live_maps, turn_to
from .row_table import PICK, WAITING, rows_to_explain
from .why_this_row import why_this_row

_WIDTHS = (1, 2.25)
_KINDS = ("aleatoric", "epistemic")


def where_it_fails(ws: Workspace) -> None:
    analysis = ws.analysis
    columns = _groupable(analysis)
    name = ws.scene.view.by_column if ws.scene.view.by_column in columns else None
    finding, control = st.columns([3.3, 1], gap="medium")
    with control:
        titles = {None: "Segments that stand out"} | {each: each for each in columns}
        choice(ws, st.selectbox, "Group by", "by_column", titles, value=name)
    job = reasons.segment_pass(analysis) if name is None else evaluations.held_out(analysis)
    if not (held_out := meanwhile(ws, job, ASSESSING)):
        finding.caption(WAITING)
    elif name is None:
        with busy("Looking for segments…"):
            found = reasons.segments(analysis)
        with finding:
            entropy = held_out.measure != analysis.model.measure
            say(found.sentence, *found.notes, *["They go by entropy."] * entropy)
        _segments(ws, found)
    else:
        groups = ev.errors_by_group(held_out, columns[name])
        with finding:
            say(*captions.of_groups(groups, name, held_out))
        task, (left, right) = analysis.data.task, st.columns(2, gap="medium")
        with left:
            show_chart(plot.errors_by_group(groups, name, task), "group_errors")
        with right:
            show_chart(plot.by_group(groups, name, task, analysis.model.unit), "groups")


def _groupable(analysis: Analysis) -> dict[str, pd.Series]:
    """The target, the columns that could be features, and those of subjects and times."""
    rows, structure = analysis.data.rows, analysis.data.rows.structure
    columns = [rows.y, *(column for _, column in rows.X.items()), structure.groups, structure.time]
    return {str(column.name): column for column in columns if column is not None}


def _segments(ws: Workspace, found: ev.Segments) -> None:
    analysis, chosen = ws.analysis.but(measure="entropy"), None
    with st.container(gap="xsmall", key="segments"):
        for at, segment in enumerate(found.segments):
            rows = reasons.rows_in(analysis, segment)
            chosen = segment if rows == ws.selection.rows else chosen
            rule, figures = st.columns(_WIDTHS, vertical_alignment="center")
            with rule:
                _selector(
                    ws, literal(segment.rule), f"segment_{at}", rows, width="stretch", wrap=True
                )
            figures.html(_figures(analysis, found, segment))
        if found.segments:
            rule, figures = st.columns(_WIDTHS, vertical_alignment="center")
            rule.caption("In no segment", text_alignment="center")
            figures.html(_figures(analysis, found, None))
    if spot := found.blind_spot:
        rows = reasons.rows_in(analysis, spot)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f":violet[**Blind spot.**] {literal(spot.sentence)}", width="stretch")
            _selector(ws, "Its rows", "blind_spot", rows)
    if chosen:
        held_out, inside = (
            reasons.segment_pass(analysis).advance(),
            analysis.data.X.index.isin(ws.selection.rows),
        )
        _rows(ws, chosen, chosen.reason, on_all_rows(found, held_out, inside))
    elif spot and rows == ws.selection.rows:
        _rows(ws, spot, "The model takes most of these for another class.", "")
    elif found.segments:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Click a segment to see why, and to select its rows.")
            st.page_link(page_named("share"), label="**See it as one slide**")


def _selector(ws: Workspace, label: str, key: str, rows: tuple[int, ...], **more: Any) -> None:
    """A button that selects the rows, or lets go of them."""
    is_on = rows == ws.selection.rows
    more |= {"type": "primary" if is_on else "secondary", "args": (() if is_on else rows,)}
    st.button(label, key=key, on_click=ws.select, **more)


def _figures(analysis: Analysis, found: ev.Segments, segment: ev.Segment | None) -> str:
    """A segment's line, or that of the rest. All lines share their scales."""
    every = [*found.segments, found.rest]
    own = segment or found.rest

    def doubt(each: ev.Segment | pd.Series, kind: str) -> float:
        return float(readable(getattr(each, kind), found.task))

    def bar(value: float, top: float, hue: str) -> str:
        return f'<i style="width: {100 * value / (top or 1):.1f}%; background: {hue}"></i>'

    top = max(doubt(each, kind) for each in every for kind in _KINDS)
    errors = f"{percent(segment.error_share)} of errors" if segment else ""
    cells = [
        f"<b>{percent(own.share)} of rows</b><span>{errors}</span>",
        f"<b>{error_figure(found, own.error)}</b>"
        + bar(own.error, max(each.error for each in every), HUES["error" if segment else "total"]),
        "".join(
            f"<span>{escape(captions.amount(analysis, doubt(own, kind)))} {kind}</span>"
            + f"<u>{bar(doubt(own, kind), top, HUES[kind])}</u>"
            for kind in _KINDS
        ),
        f'<em style="--hue: {REMEDY_HUES[segment.remedy]}">{segment.advice}</em>'
        if segment
        else "",
    ]
    return f'<div class="uq-segment">{"".join(f"<div>{cell}</div>" for cell in cells)}</div>'


def _rows(ws: Workspace, segment: ev.Segment | ev.BlindSpot, why: str, note: str) -> None:
    analysis = ws.analysis
    if not meanwhile(ws, evaluations.held_out(analysis), ASSESSING):
        return
    with busy("Scoring…"):
        scores, _ = listed_rows.all_scores(analysis)
    ranked = listed_rows.by_uncertainty(analysis, scores.loc[list(ws.selection.rows)])
    shown = ranked[: listed_rows.most_listed(analysis, scores)]
    which = (
        f"Here are the {len(shown):,} most uncertain of its"
        if len(shown) < len(ranked)
        else "Here are its"
    )
    text = f"{which} {counted(len(ranked), 'row')}. {note} {PICK}"
    say(why, text)
    table = listed_rows.with_cells(analysis, scores, shown)
    why_this_row(ws, rows_to_explain(ws, table, "segment_rows"))
    live_maps(ws, "row_maps", editable=False, explains="own", probe=(), headline="", compact=True)
    axes(ws)
    turn_to(ws, [each.column for each in segment.conditions], "the segment's columns")
