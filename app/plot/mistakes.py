"""Where held-out predictions go wrong: by class, by value and over time."""

from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from uqcore import InputError
from uqcore.evaluation import HeldOut, Quality
from uqcore.evaluation.metrics import COVERAGE_LEVEL, is_covered
from uqcore.wording import percent

from .style import HUES, faded
from .traces import GREY, Trace, figure, line

#: The most classes whose cells have room for a count and its share, for a count, and for a name.
_WITH_SHARES, _WITH_COUNTS, _WITH_NAMES = 5, 12, 25
_NAME_LENGTH = 16
#: More points than this only overlap.
_POINTS = 2_000
#: Translucent, so that the page's own text colour can be read on it in either theme.
_WRONG_TO_RIGHT = [
    [0, faded(HUES["error"], 0.8)],
    [0.4999, faded(HUES["error"], 0.12)],
    [0.5, faded(GREY, 0.06)],
    [0.5001, faded(HUES["neutral"], 0.12)],
    [1, faded(HUES["neutral"], 0.7)],
]


def confusion(found: Quality) -> Figure:
    """Draw what the rows of each class were predicted as.

    A cell's colour shows its share of the true class, so a rare class weighs as much as any.

    Parameters
    ----------
    found : Quality
        From ``uqcore.evaluation.quality``, in classification.

    Returns
    -------
    plotly.graph_objects.Figure
        A heatmap whose ``z`` is that share, negative for a mistake. Up to twelve classes, a second
        trace writes the counts.
    """
    if found.confusion.empty:
        raise InputError("A regression has no confusion matrix. Use plot.predictions.")
    counts, names = found.confusion.to_numpy(), [str(label) for label in found.confusion]
    size = len(names)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    gap = 3 * (size <= _WITH_COUNTS)
    cells = {"type": "heatmap", "x": names, "y": names, "xgap": gap, "ygap": gap}
    cells |= {"z": (shares * (2 * np.eye(size) - 1)).round(4).tolist(), "zmin": -1, "zmax": 1}
    cells |= {"colorscale": _WRONG_TO_RIGHT, "showscale": False, "customdata": counts.tolist()}
    cells |= {"hovertemplate": "%{y} predicted as %{x}: %{customdata:,}", "name": ""}
    data: list[Trace] = [cells]
    if size <= _WITH_COUNTS:
        texts = [
            f"{count:,}" + f"\n{percent(share)}" * int(count > 0 and size <= _WITH_SHARES)
            for count, share in zip(counts.flat, shares.flat, strict=True)
        ]
        places = {"x": names * size, "y": [name for name in names for _ in names]}
        data.append({"mode": "text", "text": texts, "hoverinfo": "skip", **places})
    axis: dict[str, Any] = {"type": "category", "showgrid": False, "ticks": "", "tickvals": names}
    axis["ticktext"] = [n if len(n) <= _NAME_LENGTH else f"{n[: _NAME_LENGTH - 1]}…" for n in names]
    axis["showticklabels"] = size <= _WITH_NAMES
    layout: dict[str, Any] = {
        "xaxis": axis | {"range": [-0.5, size - 0.5]},
        "yaxis": axis | {"range": [size - 0.5, -0.5]},
        "showlegend": False,
    }
    height = int(np.clip(120 + 20 * size, 280, 460))
    title = "What each class is predicted as (colour: share of the class)"
    return figure(title, data, "predicted", "true", height, **layout)


def predictions(held_out: HeldOut, target: str = "value") -> Figure:
    """Draw a regression's held-out predictions against the true values.

    Parameters
    ----------
    held_out : HeldOut
        From ``uqcore.evaluation.out_of_fold``. Up to 2,000 of its measured rows are drawn.
    target : str
        Named on both axes.

    Returns
    -------
    plotly.graph_objects.Figure
        The rows inside the model's own 90% intervals, those outside them, and the diagonal.
    """
    if held_out.classes:
        raise InputError("This chart is for a regression. Use plot.confusion.")
    rows = np.random.default_rng(0).permutation(np.flatnonzero(held_out.measured))[:_POINTS]
    seen, y = held_out.assessment.take(rows), held_out.y[rows]
    inside = is_covered(seen, y)
    data = [
        {"name": name, "x": seen.mean[own], "y": y[own], "mode": "markers", "hoverinfo": "x+y"}
        | {"marker": {"color": HUES[hue], "size": 5, "opacity": 0.6}}
        for name, own, hue in (
            (f"inside its {COVERAGE_LEVEL:.0%} interval", inside, "neutral"),
            ("outside", ~inside, "error"),
        )
    ]
    ends = [min(y.min(), seen.mean.min()), max(y.max(), seen.mean.max())]
    data.append(line("perfect", ends, ends, GREY, "dot", hoverinfo="skip"))
    return figure("True against predicted", data, f"predicted {target}", f"true {target}")


def by_period(found: Quality) -> Figure:
    """Draw the score in each period going forward, beside that of guessing.

    Parameters
    ----------
    found : Quality
        From ``uqcore.evaluation.quality``, of rows that were split by time.

    Returns
    -------
    plotly.graph_objects.Figure
        A line for the model, one for the baseline, and a level one for a random split.
    """
    periods, is_accuracy = found.periods, found.score_name == "accuracy"
    if periods.empty:
        raise InputError("These rows were not split by time. Give out_of_fold a time column.")
    marked = {"mode": "lines+markers"}
    data = [
        line("this model", periods.index, periods["score"], HUES["neutral"], **marked),
        line("guessing", periods.index, periods["baseline_score"], GREY, "dot", **marked),
    ]
    if found.shuffled:
        level = [found.shuffled.score] * len(periods)
        data.append(line("a random split", periods.index, level, HUES["model"], "dash"))
    yaxis = {"tickformat": ".0%"} if is_accuracy else {"rangemode": "tozero"}
    title = f"{'Accuracy' if is_accuracy else 'RMSE'} period by period"
    across = "period, predicted from those before it"
    return figure(title, data, across, found.score_name, xaxis={"dtick": 1}, yaxis=yaxis)
