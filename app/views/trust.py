"""Whether the model deserves to be believed: its held-out figures, and where it goes wrong."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from uqcore import evaluation as ev
from uqcore.evaluation.validation.quality_sentences import worst_first

from .. import plot
from ..captions.quality import key_figures
from ..state import evaluations
from ..state.workspace import Workspace
from ..ui.drawings import show_chart
from ..ui.messages import literal
from ..ui.progress import is_unfinished, watched

_ROW_HEIGHT, _HEADER_HEIGHT, _LISTED_CLASSES = 30, 37, 9


def assessed(ws: Workspace) -> tuple[ev.HeldOut, ev.Quality]:
    """Go on with the held-out pass, and say what it has found."""
    doing = "Assessing each row with a model that has not seen it"
    held_out = watched(evaluations.held_out(ws.analysis), doing)
    found = ev.quality(held_out, ws.analysis.data.target)
    how = "Each row is assessed by a model that was not fitted on it."
    with st.container(gap=None):
        # Until all folds are in, it is too early for a verdict.
        rest = "" if is_unfinished() else found.sentence.removeprefix(found.headline)
        st.markdown(f"**{literal(found.headline)}** {literal(rest)}")
        st.caption(literal(" ".join([how, *held_out.notes])))
    return held_out, found


def trust(ws: Workspace) -> None:
    data = ws.analysis.data
    held_out, found = assessed(ws)
    figures = key_figures(found, held_out.scheme)
    for column, (label, value, beside, about) in zip(
        st.columns(len(figures)), figures, strict=True
    ):
        column.metric(label, value, literal(beside), "off", delta_arrow="off", help=literal(about))
    panels: list[Callable[[], None]] = []
    if data.classes:
        panels += [partial(show_chart, plot.confusion(found), "confusion")]
        panels += [partial(_by_class, found)]
    else:
        panels += [partial(show_chart, plot.predictions(held_out, data.target), "predictions")]
    if len(found.periods):
        panels += [partial(show_chart, plot.by_period(found), "periods")]
    panels += [partial(show_chart, plot.calibration(found), "calibration")]
    for first in range(0, len(panels), 2):
        for column, panel in zip(st.columns(2, gap="medium"), panels[first:], strict=False):
            with column:
                panel()


def _by_class(found: ev.Quality) -> None:
    table = worst_first(found.by_class).rename(index=str)
    shares = table[["recall", "precision"]]
    # One miss in thousands must not read as 100.0%.
    table[shares.columns] = 100 * shares.where(shares.isin([0, 1]), shares.clip(0.001, 0.999))
    column = st.column_config.NumberColumn
    st.markdown("**Class by class, the most often missed first**")
    st.dataframe(
        table,
        height=_HEADER_HEIGHT + _ROW_HEIGHT * min(len(table), _LISTED_CLASSES),
        row_height=_ROW_HEIGHT,
        placeholder="",
        column_config={
            **dict.fromkeys(["rows", "caught", "missed"], column(format="%,d")),
            "false_alarms": column("false alarms", format="%,d"),
            **dict.fromkeys(["recall", "precision"], column(format="%.1f%%")),
        },
    )
    st.caption(
        "A false alarm is another class's row predicted as this one. Recall is the share of its "
        "rows that are caught; precision, the share of its alarms that are right."
    )
