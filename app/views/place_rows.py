"""The rows behind one tile of a map."""

import numpy as np
import pandas as pd
import streamlit as st

from uqcore.data.writing import with_scores
from uqcore.evaluation import HeldOut
from uqcore.results import KINDS
from uqcore.scales import averages
from uqcore.wording import counted, number, percent

from .. import captions
from ..captions.maps import row_name
from ..sharing.scored_rows import held_out_scores, training_rows
from ..state.analysis import Analysis
from ..ui.messages import literal
from .row_table import date_columns, row_numbers

_COLOURS = {"aleatoric": "orange", "epistemic": "blue", "total": "gray"}
#: The most uncertain rows of a tile that are listed. Check rows has them all.
_LISTED = 100
_NAMED_CLASSES = 3


def place_rows(analysis: Analysis, held_out: HeldOut, tile: int, picked: tuple[int, ...]) -> None:
    """A row of the tile that was ``picked`` leads, with its own values."""
    rows = np.flatnonzero((analysis.maps.tiles.of_rows == tile) & held_out.done)
    if not len(rows):
        st.markdown(
            "No row lies here. To see what the model would say, choose a what-if under "
            "**The other features**."
        )
        return
    is_picked = analysis.data.X.index[rows].isin(picked)
    order = rows[np.lexsort([-held_out.assessment.total[rows], ~is_picked])]
    lines = [
        f"**{counted(len(rows), 'row')}**{' average' * (len(rows) > 1)} "
        f"{_amounts(analysis, held_out, rows)}. {literal(_outcomes(analysis, rows))}"
    ]
    if is_picked.any() and len(rows) > 1:
        name = row_name(analysis.data.X.index[order[0]])
        lines.insert(0, f"**{name}** has {_amounts(analysis, held_out, order[:1])}.")
    st.markdown("  \n".join(lines))
    table = _table(analysis, held_out, order[:_LISTED])
    scores = table.columns.difference(analysis.data.X.columns).intersection(
        table.select_dtypes(float).columns
    )
    digits = st.column_config.NumberColumn(format="%.3f" if analysis.data.classes else "%.4g")
    config = dict.fromkeys(scores, digits) | date_columns(table)
    st.dataframe(table, height=142, row_height=26, column_config=config, placeholder="")
    notes = [f"The {_LISTED} most uncertain of them."] * (len(rows) > _LISTED)
    if not analysis.data.classes and len(rows) > 1:
        notes.append("Each ± is the root of the rows' mean variance.")
    if notes:
        st.caption(" ".join(notes))


def _amounts(analysis: Analysis, held_out: HeldOut, rows: np.ndarray) -> str:
    means = averages(held_out.assessment.take(rows), analysis.data.task)
    return ", ".join(
        f":{_COLOURS[kind]}[**{captions.amount(analysis, means[kind])}** {kind}]" for kind in KINDS
    )


def _outcomes(analysis: Analysis, rows: np.ndarray) -> str:
    y = analysis.data.rows.y.iloc[rows]
    if len(y) == 1:
        return ""
    if not analysis.data.classes:
        return f"Their mean {analysis.data.target} is {number(y.mean())}."
    shares = y.value_counts(normalize=True)[:_NAMED_CLASSES]
    listed = ", ".join(f"{label} ({percent(share)})" for label, share in shares.items() if share)
    return f"Their {analysis.data.target}: {listed}."


def _table(analysis: Analysis, held_out: HeldOut, rows: np.ndarray) -> pd.DataFrame:
    """Identifiers, the target and the scores, and then the features."""
    data = analysis.data
    own, scores = training_rows(analysis).iloc[rows], held_out_scores(analysis, held_out).iloc[rows]
    leading = ["prediction", *(kind if data.classes else f"{kind}_sd" for kind in KINDS)]
    names = data.reading.cells[[name for name in data.identifiers if name not in own]]
    front = names.reindex(own.index).join(own.iloc[:, -1])
    table = with_scores(front.join(own.iloc[:, :-1]), scores[leading])
    table = table[list(dict.fromkeys([*front, *leading, *table]))]
    return table.set_axis(row_numbers(table.index))
