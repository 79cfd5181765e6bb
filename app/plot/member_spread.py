"""How far the members' answers at one point lie apart."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from plotly.graph_objects import Figure

from uqcore.measures import credal_outline
from uqcore.measures.entropy import average
from uqcore.results import Array
from uqcore.wording import percent

from .style import FAMILY_HUES, HUES, faded
from .traces import BAR_AXIS, GREY, bars, figure, upright

_BINS = 30
#: Pixels across for a member of average weight, and for any. A dot's area shows its weight.
_DOT, _DOT_RANGE = 7, (3, 16)
_CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.866]])
#: The plausibilities at which a graded credal set is drawn. The sets overlap, and so add up.
_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)


class _Group(NamedTuple):
    """Members that are drawn alike."""

    own: Array
    colour: str
    #: The trace's entry in the legend.
    named: dict[str, Any]


def members(
    answers: Array,
    classes: Sequence[Any] = (),
    weights: Array | None = None,
    credal: bool = False,
    height: int = 280,
    families: Sequence[str] | Array | None = None,
    graded: bool = False,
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
    families : sequence of str of length n_members, optional
        Each member's family, such as a stack's ``member_families_``. Each family gets a colour,
        and a line in the legend with its weight.
    graded : bool
        Whether the credal set is the darker, the more plausible the members that span it.

    Returns
    -------
    plotly.graph_objects.Figure
        The members, with their average marked.
    """
    weights = np.full(len(answers), 1 / len(answers)) if weights is None else weights
    draw = _simplex if len(classes) == 3 else _histogram
    plausibility = weights / weights.max()
    sets = [answers[plausibility > level] for level in (_LEVELS if graded else (0,)) if credal]
    return draw(answers, classes, weights, sets, height, _groups(weights, families))


def supports(values: Array, names: Sequence[str], height: int = 280) -> Figure:
    """Draw the two supports of relative likelihood, with the parts that they mark off."""
    low, high = sorted(values)
    data = [
        bars("epistemic", list(names), [low, low], HUES["epistemic"]),
        bars("decided", list(names), values - low, GREY, showlegend=False),
        bars("aleatoric", list(names), [1 - high] * 2, faded(HUES["aleatoric"], 0.6), base=high),
    ]
    layout: dict[str, Any] = {"barmode": "stack", "legend_traceorder": "normal", "hovermode": False}
    axes: dict[str, Any] = {"xaxis": {"range": [0, 1]}, "yaxis": BAR_AXIS}
    return figure(
        "How far the rows support each class", data, "support", "", height, **layout, **axes
    )


def _shading(sets: list[Array]) -> dict[str, Any]:
    colour, is_graded = HUES["epistemic"], len(sets) > 1
    edge = {"color": colour, "width": 0 if is_graded else 1}
    return {"fillcolor": faded(colour, 0.09 if is_graded else 0.18), "line": edge}


def _title(sets: list[Array], otherwise: str) -> str:
    shaded = "darker: more plausible" if len(sets) > 1 else "shaded: the credal set"
    return f"What the members say ({shaded if sets else otherwise})"


def _groups(weights: Array, families: Sequence[str] | Array | None) -> list[_Group]:
    if families is None:
        return [_Group(np.full(len(weights), True), HUES["epistemic"], {"showlegend": False})]
    groups = []
    for name, colour in zip(dict.fromkeys(families), cycle(FAMILY_HUES)):
        own = np.asarray(families) == name
        named = {"name": f"{name} {percent(weights[own].sum())}", "showlegend": True}
        groups.append(_Group(own, colour, named))
    return groups


def _histogram(
    members: Array,
    classes: Sequence[Any],
    weights: Array,
    sets: list[Array],
    height: int,
    groups: list[_Group],
) -> Figure:
    mean = average(members, weights)
    column = 0 if not classes else 1 if len(classes) == 2 else int(mean.argmax())
    values = members[:, column]
    edges = np.histogram_bin_edges(values, _BINS, (0, 1) if classes else None)
    bins = {"type": "bar", "x": edges[:-1], "offset": 0, "width": np.diff(edges)}
    traces = []
    for own, colour, named in groups:
        shares, _ = np.histogram(values[own], edges, weights=weights[own])
        traces.append(bins | named | {"y": shares, "marker_color": colour, "hoverinfo": "skip"})
    shapes, title = [upright(mean[column])], _title(sets, "dotted: their average")
    for own in sets:
        ends = {"x0": own[:, column].min(), "x1": own[:, column].max(), "y0": 0, "y1": 1}
        shapes.append({"type": "rect", "layer": "below", "yref": "paper", **ends, **_shading(sets)})
    label = f"probability of {classes[column]}" if classes else "predicted value"
    axes = {
        "xaxis": {"range": [-0.01, 1.01]} if classes else {},
        "yaxis": {"tickformat": ".0%"},
    }
    share = "share of members" if weights.min() == weights.max() else "share of the weight"
    layout = {"shapes": shapes, "barmode": "stack", "legend_traceorder": "normal"}
    return figure(title, traces, label, share, height, **layout, **axes)


def _simplex(
    members: Array,
    classes: Sequence[Any],
    weights: Array,
    sets: list[Array],
    height: int,
    groups: list[_Group],
) -> Figure:
    def trace(probs: Array, **style: Any) -> dict[str, Any]:
        x, y = (probs @ _CORNERS).T
        return {"x": x, "y": y, "hoverinfo": "skip", "showlegend": False, **style}

    names = {"text": list(map(str, classes)), "cliponaxis": False}
    data = [
        trace(np.eye(3)[[0, 1, 2, 0]], mode="lines", line={"color": GREY}),
        trace(1.16 * np.eye(3) - 0.16 / 3, mode="text", **names),
    ]
    title = _title(sets, "cross: their average")
    for hull in map(credal_outline, sets):
        closed = np.vstack([hull, hull[:1]])
        data.append(trace(closed, mode="lines", fill="toself", **_shading(sets)))
    sizes = np.clip(_DOT * np.sqrt(len(weights) * weights), *_DOT_RANGE)
    for own, colour, named in groups:
        dots = {"color": colour, "size": sizes[own], "opacity": 0.7}
        data.append(trace(members[own], mode="markers", marker=dots, **named))
    cross = {"color": HUES["aleatoric"], "size": 12, "symbol": "x"}
    data.append(trace(average(members, weights)[None], mode="markers", marker=cross))
    xaxis = {"visible": False, "range": [-0.15, 1.15]}
    yaxis = {"visible": False, "range": [-0.1, 1.02], "scaleanchor": "x"}
    legend = {"legend_itemsizing": "constant"}
    return figure(title, data, "", "", height, xaxis=xaxis, yaxis=yaxis, **legend)
