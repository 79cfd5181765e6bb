"""How far the members' answers at one point lie apart."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from uqcore.measures import credal_outline
from uqcore.measures.entropy import average
from uqcore.results import Array

from .style import HUES, faded
from .traces import GREY, figure, upright

_BINS = 30
_CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.866]])
_HULL = {
    "fillcolor": faded(HUES["epistemic"], 0.18),
    "line": {"color": HUES["epistemic"], "width": 1},
}


def members(
    answers: Array,
    classes: Sequence[Any] = (),
    weights: Array | None = None,
    credal: bool = False,
    height: int = 280,
) -> Figure:
    """Draw the members' answers at one point: on a simplex for three classes, else as a histogram.

    Parameters
    ----------
    answers : ndarray of shape (n_members, n_classes) or (n_members, 2)
        Probabilities, or in regression means and variances: ``predict_members(X)[:, i]``.
    classes : sequence
        Empty for regression.
    weights : ndarray of shape (n_members,), optional
        They sum to 1. By default they are equal.
    credal : bool
        Whether to shade the credal set.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure
        The members, with their average marked.
    """
    weights = np.full(len(answers), 1 / len(answers)) if weights is None else weights
    draw = _simplex if len(classes) == 3 else _histogram
    return draw(answers, classes, weights, credal, height)


def _histogram(
    members: Array, classes: Sequence[Any], weights: Array, credal: bool, height: int
) -> Figure:
    mean = average(members, weights)
    column = 0 if not classes else 1 if len(classes) == 2 else int(mean.argmax())
    values = members[:, column]
    shares, edges = np.histogram(values, _BINS, (0, 1) if classes else None, weights=weights)
    trace = {"type": "bar", "x": edges[:-1], "y": shares, "offset": 0, "width": np.diff(edges)}
    trace |= {"marker": {"color": HUES["epistemic"]}, "hoverinfo": "skip"}
    shapes, title = [upright(mean[column])], "What the members say (dotted: their average)"
    if credal:
        ends = {"x0": values.min(), "x1": values.max(), "yref": "paper", "y0": 0, "y1": 1}
        shapes.append({"type": "rect", "layer": "below", **ends, **_HULL})
        title = "What the members say (shaded: the credal set)"
    label = f"probability of {classes[column]}" if classes else "predicted value"
    axes = {
        "xaxis": {"range": [-0.01, 1.01]} if classes else {},
        "yaxis": {"tickformat": ".0%"},
    }
    return figure(title, [trace], label, "share of members", height, shapes=shapes, **axes)


def _simplex(
    members: Array, classes: Sequence[Any], weights: Array, credal: bool, height: int
) -> Figure:
    def trace(probs: Array, **style: Any) -> dict[str, Any]:
        x, y = (probs @ _CORNERS).T
        return {"x": x, "y": y, "hoverinfo": "skip", **style}

    names = {"text": list(map(str, classes)), "cliponaxis": False}
    data = [
        trace(np.eye(3)[[0, 1, 2, 0]], mode="lines", line={"color": GREY}),
        trace(1.16 * np.eye(3) - 0.16 / 3, mode="text", **names),
    ]
    title = "What the members say (cross: their average)"
    if credal:
        hull = credal_outline(members)
        data.append(trace(np.vstack([hull, hull[:1]]), mode="lines", fill="toself", **_HULL))
        title = "What the members say (shaded: the credal set)"
    dots = {"color": HUES["epistemic"], "size": 7, "opacity": 0.7}
    cross = {"color": HUES["aleatoric"], "size": 12, "symbol": "x"}
    data.append(trace(members, mode="markers", marker=dots))
    data.append(trace(average(members, weights)[None], mode="markers", marker=cross))
    xaxis = {"visible": False, "range": [-0.15, 1.15]}
    yaxis = {"visible": False, "range": [-0.1, 1.02], "scaleanchor": "x"}
    return figure(title, data, "", "", height, xaxis=xaxis, yaxis=yaxis, showlegend=False)
