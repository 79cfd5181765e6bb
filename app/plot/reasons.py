"""Charts of where errors are, of one row's cells, and of a column that changed."""

import re

import pandas as pd
from plotly.graph_objects import Figure

from uqcore.evaluation import RowReasons, Shift
from uqcore.results import Task
from uqcore.wording import shortened

from .held_out import group_bars
from .style import HUES
from .traces import BAR_AXIS, GREY, bars, figure

#: The cells whose effects fit a small chart, and the letters of a label that do.
_CELLS, _LETTERS = 5, 24


def errors_by_group(groups: pd.DataFrame, name: str, task: Task = "classification") -> Figure:
    """Draw the errors of the first twenty groups.

    Parameters
    ----------
    groups : DataFrame of shape (n_groups, 6)
        From ``uqcore.evaluation.errors_by_group``.
    name : str
        What the rows were grouped by.
    task : {"classification", "regression"}
        Whether the errors are a share of the rows, or in the target's unit.

    Returns
    -------
    plotly.graph_objects.Figure
        One horizontal bar for each group.
    """
    groups, labels, height = group_bars(groups)
    what, axis = "mean absolute error", dict[str, str]()
    if task == "classification":
        what, axis = "share predicted wrongly", {"tickformat": ".1~%"}
    data = [bars("errors", labels, groups["error"], HUES["error"], showlegend=True)]
    title = f"Errors by {name} (rows in brackets)"
    return figure(title, data, what, "", height, xaxis=axis, yaxis=BAR_AXIS)


def cell_effects(found: RowReasons, unit: str = "bits") -> Figure:
    """Draw what the five most telling cells of a row add to each kind of uncertainty.

    Parameters
    ----------
    found : RowReasons
        From ``uqcore.evaluation.explain_row``.
    unit : str
        Named on the axis.

    Returns
    -------
    plotly.graph_objects.Figure
        Two horizontal bars for each cell. One to the left lowers the uncertainty.
    """
    effects = found.effects[:_CELLS]
    names = [str(name) for name in effects.index]
    data = [bars(kind, names, effects[kind], HUES[kind]) for kind in effects]
    across = {"zeroline": True, "zerolinecolor": GREY}
    up = BAR_AXIS | _short_ticks(names, names)
    return figure("What each cell adds", data, unit, "", 215, xaxis=across, yaxis=up)


def column_shift(shift: Shift) -> Figure:
    """Draw a column's distribution in the training rows and in new ones.

    Parameters
    ----------
    shift : Shift
        One of the ``shifts`` from ``uqcore.evaluation.check_batch``.

    Returns
    -------
    plotly.graph_objects.Figure
        Two upright bars for each band or category.
    """
    labels = [str(label) for label in shift.shares.index]
    data = [
        {"type": "bar", "name": name, "x": labels, "y": shift.shares[name].to_numpy()}
        | {"marker": {"color": colour}}
        for name, colour in (("training", GREY), ("new", HUES["neutral"]))
    ]
    # A band is marked by where it starts, which leaves room for more of them.
    starts = [re.sub(r" to (under|before) .*| or (more|later)$", "+", label) for label in labels]
    starts = [re.sub(r"^(under|before) (?=[-\d])", "<", start) for start in starts]
    across = {"type": "category", "showgrid": False} | _short_ticks(labels, starts)
    return figure(str(shift.column), data, "", "", 190, xaxis=across, yaxis={"tickformat": ".0%"})


def _short_ticks(labels: list[str], texts: list[str]) -> dict[str, list[str]]:
    return {"tickvals": labels, "ticktext": [shortened(text, _LETTERS) for text in texts]}
