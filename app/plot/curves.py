"""Charts for decisions: abstaining and labelling."""

from typing import Any

from plotly.graph_objects import Figure

from uqcore import evaluation as ev
from uqcore.results import KINDS, Array
from uqcore.wording import number

from .style import HUES
from .traces import GREY, Trace, band, figure, line, upright

_DASHES = ("solid", "dash", "dashdot", "longdash")
_NEAR_PERFECT = [0.9, 1.005]
_STRATEGY_HUES = HUES | {"random": HUES["neutral"], "likelihood": HUES["model"]}
SPREAD = "Lines are means over repeats; shading holds the middle 80% of them."
FOLDS = "Shading is the range of most folds."


def shaded(name: str, x: Array, values: ev.Spread, colour: str, dash: str = "solid") -> list[Trace]:
    shade = [band(x, values.low, values.high, colour)] if dash == "solid" else []
    return [*shade, line(name, x, values.mean, colour, dash)]


def _score_axis(score_name: str) -> dict[str, str]:
    return {"tickformat": ".3~%", "hoverformat": ".1~%"} if score_name == "accuracy" else {}


def _marked(at: float | None) -> list[dict[str, Any]]:
    return [] if at is None else [upright(at)]


def rejection(
    models: dict[str, ev.RejectionCurves],
    at: float | None = None,
    height: int = 390,
    kinds: tuple[str, ...] = KINDS,
    shade: str | None = None,
    unit: str = "",
) -> Figure:
    """Draw the score on the rows that are kept, as the most uncertain are handed over.

    Parameters
    ----------
    models : dict of str to RejectionCurves
        Up to four, by name. The first has its spread shaded, and its oracle and random curves.
    at : float, optional
        A share of cases, from 0 to 1, to mark.
    height : int
        In pixels.
    kinds : tuple of str
        The kinds of uncertainty to reject by.
    shade : str, optional
        The one kind whose spread is shaded. By default that of each is.
    unit : str, optional
        In regression, the target's name or unit, for the axis.

    Returns
    -------
    plotly.graph_objects.Figure
        A line for each model and kind, with its area in the legend.
    """
    data: list[Trace] = []
    for (model, found), dash in zip(models.items(), _DASHES, strict=False):
        for kind in kinds:
            name = f"{model}: {kind}" if len(models) > 1 else kind
            name += f" ({number(found.areas[kind].mean)})"
            traces = shaded(name, found.rejected, found.curves[kind], HUES[kind], dash)
            data += traces if shade in (None, kind) else traces[-1:]
    first = next(iter(models.values()))
    # Plotly would centre a flat line at 100%, on an axis that runs to 200%.
    is_perfect = all(found.areas["random"].mean == 1 for found in models.values())
    ends = {"range": _NEAR_PERFECT} if is_perfect and first.score_name == "accuracy" else {}
    for kind, colour in (("oracle", HUES["neutral"]), ("random", GREY)):
        name = f"{kind} ({number(first.areas[kind].mean)})"
        data.append(line(name, first.rejected, first.curves[kind].mean, colour, "dot"))
    return figure(
        "Rejection curves (areas in brackets)",
        data,
        "share of cases handed over, most uncertain first",
        f"{first.score_name} on the rest"
        + (f" ({unit})" if unit and first.score_name == "RMSE" else ""),
        height,
        xaxis={"tickformat": ".0%", "range": [0, 0.95]},
        yaxis={**_score_axis(first.score_name), **ends},
        shapes=_marked(at),
    )


def labelling(found: ev.Simulation, at: int | None = None, height: int = 390) -> Figure:
    """Draw each labelling strategy's learning curve.

    Parameters
    ----------
    found : Simulation
        From ``uqcore.evaluation.simulate_labelling``.
    at : int, optional
        A number of labels to mark.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure
        A line for each strategy, with its spread shaded.
    """
    data = [
        trace
        for name, curve in found.curves.items()
        for trace in shaded(ev.STRATEGIES[name], found.labels, curve, _STRATEGY_HUES[name])
    ]
    layout = {"yaxis": _score_axis(found.score_name), "shapes": _marked(at)}
    y = f"held-out {found.score_name}"
    return figure("Learning curves, by strategy", data, "rows labelled", y, height, **layout)
