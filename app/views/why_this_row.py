"""The reasons for one row, and what the model would say if its cells were others."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from uqcore.data.encoding import as_labels, column_kind, is_date
from uqcore.data.features import unused_name
from uqcore.wording import joined, quoted

from .. import plot
from ..captions.maps import row_name
from ..state.reasons import Explained, Inquiry, explained
from ..state.workspace import Workspace
from ..ui import messages
from ..ui.controls import Widget, control, one_of
from ..ui.drawings import show_chart
from ..ui.messages import literal
from ..ui.progress import busy
from .row_table import date_columns, row_numbers

_OFFERED_CATEGORIES = 200
_WIDTH = 185
_ROW_HEIGHT, _HEADER_HEIGHT = 26, 36


def why_this_row(ws: Workspace, inquiry: Inquiry | None) -> None:
    with st.container():  # holds the place, so that what follows is not mounted anew
        if inquiry:
            with st.container(border=True, key="why", gap="xsmall"), messages.explained(ws, "why"):
                _reasons(ws, inquiry)


def _reasons(ws: Workspace, inquiry: Inquiry) -> None:
    analysis = ws.analysis
    with busy("Looking for reasons…"):
        before, now = (
            explained(analysis, Inquiry(inquiry.row, inquiry.upload, edits))
            for edits in ((), inquiry.edits)
        )
    name = f"New row {inquiry.row + 1:,}" if inquiry.upload else row_name(inquiry.row)
    lines = [f"**{name}: {literal(before.reasons.answer)}.**"]
    if before.is_held_out:
        lines[0] += " " + literal(
            f"Its {analysis.data.target} is {_text(analysis.data.rows.y[[inquiry.row]])}."
        )
    changed = [
        c
        for c, _, _ in inquiry.edits
        if c in now.cells and not now.cells[c].equals(before.cells[c])
    ]
    if changed:
        edits = literal(joined([f"{c} = {_text(now.cells[c])}" for c in changed]))
        lines.append(f":violet[**With {edits}: {literal(now.reasons.answer)}.**]")
    with st.container(horizontal=True, wrap=False):
        st.markdown("  \n".join([*lines, literal(now.reasons.sentence)]), width="stretch")
        st.button("Close", type="tertiary", on_click=ws.ask, args=(None,))
    similar, effects = st.columns([1.7, 1], gap="medium")
    order = list(before.reasons.effects.index)
    with similar:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _editor(ws, inquiry, now.cells[order])
            if changed:
                st.button("Undo", on_click=ws.ask, args=(inquiry._replace(edits=()),))
        _similar(ws, now, order, None if changed or not now.is_held_out else inquiry.row)
    with effects:
        show_chart(plot.cell_effects(now.reasons, analysis.model.unit), "cell_effects")
        whose = " The model is the one that scored this row, without seeing it." * now.is_held_out
        st.caption(f"Each cell is compared with those of rows that are otherwise similar.{whose}")


def _text(cell: pd.Series) -> str:
    label = as_labels(cell.astype("str") if is_date(cell) else cell)[0]
    return "blank" if not label else quoted(label) if column_kind(cell) == "category" else label


def _similar(ws: Workspace, now: Explained, order: list[str], own: int | None) -> None:
    """The row, with its target if it has its ``own`` cells, above the most similar ones."""
    data, found = ws.analysis.data, now.reasons
    table = pd.concat([now.cells, found.similar], ignore_index=True)[order]
    targets = ["" if own is None else data.rows.y[own], *found.outcomes]
    table.insert(0, unused_name(data.target, order), as_labels(pd.Series(targets, dtype=object)))
    numbers = row_numbers(found.similar.index)
    names = ["this row", *("painted" if pd.isna(row) else f"row {row:,}" for row in numbers)]
    height = _HEADER_HEIGHT + _ROW_HEIGHT * len(table)
    st.dataframe(
        table.set_axis(names),
        height=height,
        row_height=_ROW_HEIGHT,
        placeholder="",
        column_config=date_columns(table),
    )


def _editor(ws: Workspace, inquiry: Inquiry, cells: pd.DataFrame) -> None:
    """Changes are tried on a copy of the row. The table and the model stay as they are."""
    if (name := inquiry.editing) not in cells:
        name = cells.columns[0]

    def ask(**changes: Any) -> None:
        if ws.inquiry:
            ws.ask(ws.inquiry._replace(**changes))

    titles = {each: each for each in cells}
    one_of(
        st.selectbox,
        "What if",
        "why_column",
        titles,
        name,
        lambda at: ask(editing=at),
        width=_WIDTH,
    )
    known, cell = ws.analysis.data.rows.X[name], cells[name]
    kind, value = column_kind(known), None if cell.isna().all() else cell.iloc[0]

    def edit(value: Any) -> None:
        if kind == "date" and value is not None:
            value = pd.Timestamp(value, tz=known.dt.tz)
        others = [each for each in inquiry.edits if each[0] != name]
        ask(edits=(*others, (name, kind, value)))

    if kind == "category":
        common = known.value_counts().index[:_OFFERED_CATEGORIES]
        titles = {each: str(each) for each in (*common, value) if each is not None}
        one_of(st.selectbox, "were", "why_value", titles, value, edit, width=_WIDTH)
    else:
        value, draw = _number_or_date(known, value)
        control(draw, "why_value", value, edit, (inquiry.row, name))
    st.button("Blank", on_click=edit, args=(None,), disabled=value is None, help="Empty this cell.")


def _number_or_date(known: pd.Series, value: Any) -> tuple[Any, Widget]:
    """The value as its widget takes it, and that widget."""
    if is_date(known):
        value = None if value is None else value.date()
        ends: dict[str, Any] = {"min_value": "0001-01-01", "max_value": "9999-12-31"}
        return value, lambda **given: st.date_input("were", value, width=_WIDTH, **ends, **given)
    value = None if value is None else float(value)
    step = 10.0 ** np.floor(np.log10(known.std() / 2)) if 0 < known.std() < np.inf else 1.0
    step = max(step, 1.0) if (known.dropna() % 1 == 0).all() else step
    return value, partial(
        st.number_input, "were", value=value, step=step, format="%.10g", width=_WIDTH
    )
