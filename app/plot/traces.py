"""The pieces that every ordinary chart is built from."""

from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from plotly.graph_objects import Figure

from .style import faded

Trace = dict[str, Any]
GREY = "#8b8e9c"


def figure(
    title: str, data: list[Trace], x: str, y: str, height: int = 330, **layout: Any
) -> Figure:
    for name, text in (("xaxis", x), ("yaxis", y)):
        defaults = {"title": {"text": text, "standoff": 8}, "automargin": True}
        layout[name] = defaults | layout.get(name, {})
    base = {
        "title": {"text": title},
        "height": height,
        "template": "none",
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "dragmode": False,
    }
    return Figure(_literal(data), _literal(base | layout))


def _literal(value: Any) -> Any:
    """Plotly reads tags in any text. No figure of ours uses them, so every string is escaped."""
    if isinstance(value, str):
        return escape(value, quote=False).replace("\n", "<br>")
    if isinstance(value, list):
        return [_literal(item) for item in value]
    if isinstance(value, dict):
        return {key: _literal(item) for key, item in value.items()}
    return value


def line(
    name: str, x: ArrayLike, y: ArrayLike, colour: str, dash: str = "solid", **more: Any
) -> Trace:
    style = {"color": colour, "width": 2.5 if dash == "solid" else 1.8, "dash": dash}
    return {
        "name": name,
        "x": np.asarray(x),
        "y": np.asarray(y),
        "mode": "lines",
        "line": style,
    } | more


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> Trace:
    return {
        "x": np.concatenate([x, np.flip(x)]),
        "y": np.concatenate([low, np.flip(high)]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": faded(colour, 0.14),
        "hoverinfo": "skip",
        "showlegend": False,
    }


def bars(name: str, labels: list[str], values: ArrayLike, colour: str, **more: Any) -> Trace:
    """Horizontal bars, for use with ``BAR_AXIS``."""
    shape = {"type": "bar", "orientation": "h", "marker": {"color": colour}}
    return {"name": name, "y": labels, "x": np.asarray(values), **shape} | more


BAR_AXIS = {"type": "category", "autorange": "reversed", "showgrid": False}


def upright(x: float) -> dict[str, Any]:
    """A shape that marks a position on the x axis."""
    style = {"color": GREY, "dash": "dot", "width": 2}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": style}
