"""Charts of held-out rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from uqcore.evaluation import Quality
from uqcore.evaluation.metrics import rare_classes
from uqcore.results import Task
from uqcore.scales import readable
from uqcore.wording import counted

from .style import HUES, mark
from .traces import BAR_AXIS, GREY, Trace, bars, figure, line

#: More bars than this no longer fit a screen, and more classes no longer fit a legend.
GROUPS, _LEGEND_ENTRIES = 20, 12
#: From this many rows on, marks are drawn small so that they overlap less.
_CROWD = 1_000
#: Pixels across. A triangle or a cross covers less than a circle, and must still stand out.
_RARE_MARK = 10


def row_scatter(
    scores: pd.DataFrame,
    y: pd.Series,
    classes: Sequence[Any] = (),
    unit: str = "bits",
    selected: Sequence[int] = (),
) -> Figure:
    """Draw each row's aleatoric against its epistemic uncertainty.

    Parameters
    ----------
    scores : DataFrame of shape (n_rows, n_columns)
        From ``uqcore.evaluation.score_frame``. Its index becomes the points' ``customdata``.
    y : Series of shape (n_drawn,)
        The targets of the rows to draw, indexed like ``scores``. Some may be missing.
    classes : sequence
        Empty for regression, whose variances are drawn as standard deviations.
    unit : str
        Named on both axes.
    selected : sequence of int
        Index values of the rows to ring.

    Returns
    -------
    plotly.graph_objects.Figure
        One trace for each class, with rare ones on top and larger; one for any rows without a
        target; then one of rings.
    """
    task: Task = "classification" if classes else "regression"

    def trace(rows: pd.Index, name: str, marker: dict[str, Any]) -> Trace:
        across, up = readable(scores.loc[rows, ["aleatoric", "epistemic"]].to_numpy(), task).T
        where = {"x": across, "y": up, "customdata": rows.to_numpy(np.int32), "hoverinfo": "x+y"}
        where |= {"xhoverformat": ".3~r", "yhoverformat": ".3~r"}
        return {"name": name, "mode": "markers", "marker": marker, **where}

    usual = {"size": 8, "line": {"color": GREY, "width": 0.5}}
    usual |= {"size": 5, "opacity": 0.7} if len(y) >= _CROWD else {}
    rows = [y.index[y == label] for label in classes]
    rare = rare_classes([len(own) for own in rows]).tolist()[::-1]
    data = [] if classes else [trace(y.dropna().index, "rows", {"color": HUES["neutral"], **usual})]
    for i in [*(i for i in range(len(classes)) if i not in rare), *rare]:
        style = {"size": _RARE_MARK, "line": {"color": GREY, "width": 1}} if i in rare else usual
        data.append(trace(rows[i], str(classes[i]), mark(i) | style) | {"legendrank": i})
    if y.hasnans:
        blank = {"color": GREY, "symbol": "circle-open", "size": usual["size"]}
        data.append(trace(y.index[y.isna()], "no target", blank))
    ring = {"symbol": "circle-open", "size": 15, "color": HUES["error"], "line": {"width": 2}}
    ringed = scores.index.intersection(list(selected))
    data.append(trace(ringed, "selected", ring) | {"showlegend": False})
    across, up = (f"{kind} ({unit})" for kind in ("aleatoric", "epistemic"))
    layout: dict[str, Any] = {
        "dragmode": "lasso",
        "showlegend": bool(classes or y.hasnans) and len(classes) <= _LEGEND_ENTRIES,
        "hovermode": "closest",
    }
    return figure("Click a row, or draw around several", data, across, up, 300, **layout)


def calibration(found: Quality) -> Figure:
    """Draw how sure a model said it was against how often it was right.

    Parameters
    ----------
    found : Quality
        From ``uqcore.evaluation.quality``.

    Returns
    -------
    plotly.graph_objects.Figure
        The model's curve, with marks sized by their rows, and the diagonal.
    """
    curve = found.calibration
    sizes = 6 + 16 * np.sqrt(curve.rows / curve.rows.sum())
    data = [
        line("perfect", [0, 1], [0, 1], GREY, "dot"),
        line("this model", curve.promised, curve.observed, HUES["neutral"], mode="lines+markers")
        | {"marker": {"size": sizes}, "text": [counted(rows, "row") for rows in curve.rows]},
    ]
    labels = ("how sure it said it was", "how often it was right")
    if found.score_name == "RMSE":
        labels = ("the interval's promised coverage", "the share of rows inside it")
    title = f"Calibration: {100 * curve.error:.1f} points off on average"
    percent = {"tickformat": ".0%", "range": [-0.03, 1.03]}
    return figure(title, data, *labels, xaxis=percent, yaxis=percent)


def by_group(
    groups: pd.DataFrame, name: str, task: Task = "classification", unit: str = "bits"
) -> Figure:
    """Draw the mean uncertainties of the first twenty groups.

    Parameters
    ----------
    groups : DataFrame of shape (n_groups, 4)
        From ``uqcore.evaluation.uncertainty_by_group`` or ``errors_by_group``.
    name : str
        What the rows were grouped by.
    task : {"classification", "regression"}
        Regression's variances are drawn as standard deviations.
    unit : str
        Named on the axis.

    Returns
    -------
    plotly.graph_objects.Figure
        Two horizontal bars for each group.
    """
    groups, labels, height = group_bars(groups)
    data = [
        bars(kind, labels, readable(groups[kind].to_numpy(), task), HUES[kind])
        for kind in ("aleatoric", "epistemic")
    ]
    title = f"Mean uncertainty by {name} (rows in brackets)"
    return figure(title, data, unit, "", height, yaxis=BAR_AXIS)


def group_bars(groups: pd.DataFrame) -> tuple[pd.DataFrame, list[str], int]:
    """The groups that fit a chart, their labels, and its height."""
    groups = groups[:GROUPS]
    labels = [
        f"{'(missing)' if pd.isna(label) else label} ({rows:,})"
        for label, rows in groups["rows"].items()
    ]
    return groups, labels, max(330, 26 * len(labels))
