"""Scored rows as a table in which rows can be picked."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from uqcore.results import KINDS
from uqcore.wording import decimals

from ..state.analysis import Analysis
from ..state.reasons import Inquiry
from ..state.sources import Upload
from ..state.workspace import Workspace
from ..ui.controls import control

_UNFAMILIAR = (
    "What in this row is unlike the rows that its model was fitted on. Double-click a cell to read "
    "all of it."
)
_UNFAMILIAR_WIDTH = 270
_ROW_HEIGHT, _HEADER_HEIGHT = 27, 37
PICK = "Tick a row to see the reasons for it."
WAITING = "Each row is being assessed by a model that has not seen it."


def _columns(analysis: Analysis, table: pd.DataFrame) -> dict[str, Any]:
    """Scores get as many decimals as their uncertainty makes worth reading."""
    column, width = st.column_config.NumberColumn, _UNFAMILIAR_WIDTH
    is_used = table["unfamiliar"].fillna("").ne("").any()
    unfamiliar = st.column_config.TextColumn(help=_UNFAMILIAR, width=width if is_used else None)
    own = {"unfamiliar": unfamiliar} | date_columns(table)
    if classes := analysis.data.classes:
        names = [*KINDS, *(f"p({label})" for label in classes)]
        return own | dict.fromkeys(names, column(format="%.3f"))
    digits = f"%,.{decimals(table['total_sd'].median())}f"
    return (
        own
        | dict.fromkeys(["prediction", "lower", "upper"], column(format=digits))
        | {f"{kind}_sd": column(f"{kind} ±", format=digits) for kind in KINDS}
    )


def date_columns(table: pd.DataFrame) -> dict[Any, Any]:
    """Dates without a time of day are shown without one."""
    whole = (n for n, d in table.select_dtypes("datetime").items() if d.dt.normalize().equals(d))
    return dict.fromkeys(whole, st.column_config.DateColumn(format="YYYY-MM-DD"))


def row_numbers(rows: pd.Index) -> pd.Index:
    """Counted from 1. A painted point has none."""
    return pd.Index([row + 1 if row >= 0 else None for row in rows], "Int64", name="row")


def row_table(
    analysis: Analysis,
    table: pd.DataFrame,
    name: str,
    picked: Sequence[int],
    act: Callable[[list[int]], object],
    mode: Any = "multi-row",
    most: int = 8,
) -> None:
    """``act`` gets the index values of the ticked rows. At ``most`` so many are in view."""
    rows, marked = table.index.tolist(), table.index.isin(picked).nonzero()[0].tolist()
    control(
        lambda key, on_change: st.dataframe(
            table.set_axis(row_numbers(table.index)),
            height=_HEADER_HEIGHT + _ROW_HEIGHT * min(len(table), most),
            row_height=_ROW_HEIGHT,
            key=key,
            on_select=on_change,
            selection_mode=mode,
            selection_default={"selection": {"rows": marked}},
            column_config=_columns(analysis, table),
            placeholder="",
        ),
        name,
        marked,
        lambda places: act([rows[place] for place in places]),
        rows,
        lambda state: sorted(state["selection"]["rows"]),
    )


def rows_to_explain(
    ws: Workspace, table: pd.DataFrame, name: str, upload: Upload | None = None, most: int = 6
) -> Inquiry | None:
    """A table in which one row is ticked to see its reasons. Returns any inquiry about its file."""
    asked = ws.inquiry if ws.inquiry and ws.inquiry.upload == upload else None

    def ask(rows: list[int]) -> None:
        ws.ask(Inquiry(rows[0], upload) if rows else None)

    row_table(ws.analysis, table, name, [asked.row] if asked else [], ask, "single-row", most)
    return asked
