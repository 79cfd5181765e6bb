"""Charts for decisions: abstaining, labelling, and buying rows or features."""

from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from uqcore import evaluation as ev
from uqcore.results import KINDS, Array, Task
from uqcore.scales import readable

from .style import HUES
from .traces import BAR_AXIS, GREY, Trace, band, bars, figure, line, upright

_DASHES = ("solid", "dash", "dashdot", "longdash")
_STRATEGY_HUES = HUES | {"random": HUES["neutral"], "likelihood": HUES["model"]}
SPREAD = "Lines are means over repeats; shading holds the middle 80% of them."


def _spread(
    name: str, x: Array, values: ev.Spread, colour: str, dash: str = "solid"
) -> list[Trace]:
    shade = [band(x, values.low, values.high, colour)] if dash == "solid" else []
    return [*shade, line(name, x, values.mean, colour, dash)]


def _score_axis(score_name: str) -> dict[str, str]:
    return {"tickformat": ".3~%", "hoverformat": ".1~%"} if score_name == "accuracy" else {}


def _marked(at: float | None) -> list[dict[str, Any]]:
    return [] if at is None else [upright(at)]


def _by_rows(title: str, data: list[Trace], sizes: Array, y: str) -> Figure:
    across = {"type": "log", "tickvals": sizes}
    return figure(
        title, data, "rows learnt from", y, 290, xaxis=across, yaxis={"rangemode": "tozero"}
    )


def rejection(
    models: dict[str, ev.RejectionCurves],
    at: float | None = None,
    height: int = 390,
    kinds: tuple[str, ...] = KINDS,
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

    Returns
    -------
    plotly.graph_objects.Figure
        A line for each model and kind, with its area in the legend.
    """
    data: list[Trace] = []
    for (model, found), dash in zip(models.items(), _DASHES, strict=False):
        for kind in kinds:
            name = f"{model}: {kind}" if len(models) > 1 else kind
            name += f" ({found.areas[kind].mean:.3g})"
            data += _spread(name, found.rejected, found.curves[kind], HUES[kind], dash)
    first = next(iter(models.values()))
    for kind, colour in (("oracle", HUES["neutral"]), ("random", GREY)):
        name = f"{kind} ({first.areas[kind].mean:.3g})"
        data.append(line(name, first.rejected, first.curves[kind].mean, colour, "dot"))
    return figure(
        "Rejection curves (areas in brackets)",
        data,
        "share of cases handed over, most uncertain first",
        f"{first.score_name} on the rest",
        height,
        xaxis={"tickformat": ".0%", "range": [0, 0.95]},
        yaxis=_score_axis(first.score_name),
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
        for trace in _spread(ev.STRATEGIES[name], found.labels, curve, _STRATEGY_HUES[name])
    ]
    layout = {"yaxis": _score_axis(found.score_name), "shapes": _marked(at)}
    y = f"held-out {found.score_name}"
    return figure("Learning curves, by strategy", data, "rows labelled", y, height, **layout)


def uncertainty_by_rows(
    found: ev.Diagnosis, task: Task = "classification", unit: str = "bits"
) -> Figure:
    """Draw both uncertainties as training rows are added.

    Parameters
    ----------
    found : Diagnosis
        From ``uqcore.evaluation.diagnose``.
    task : {"classification", "regression"}
        Regression's variances are drawn as standard deviations.
    unit : str
        Named on the axis.

    Returns
    -------
    plotly.graph_objects.Figure
        Two lines over a logarithmic axis, with their spread shaded.
    """
    kinds: list[Trace] = []
    for kind in ("aleatoric", "epistemic"):
        ends = (readable(end, task) for end in vars(getattr(found, kind)).values())
        kinds += _spread(kind, found.sizes, ev.Spread(*ends), HUES[kind])
    return _by_rows("Uncertainty as rows are added", kinds, found.sizes, unit)


def loss_by_rows(found: ev.Diagnosis) -> Figure:
    """Draw the held-out loss as training rows are added, beside that of other models.

    Parameters
    ----------
    found : Diagnosis
        From ``uqcore.evaluation.diagnose``.

    Returns
    -------
    plotly.graph_objects.Figure
        A line over a logarithmic axis, and a mark for each other model.
    """
    loss = _spread("this model", found.sizes, found.loss, HUES["neutral"])
    for (name, rival), symbol in zip(found.rivals.items(), ("diamond", "square"), strict=False):
        marker = {"color": HUES["model"], "size": 11, "symbol": symbol}
        point = {"x": found.sizes[-1:], "y": [rival.mean], "mode": "markers", "marker": marker}
        loss.append({"name": f"cross-check: {name.lower()}", **point})
    return _by_rows("Held-out loss as rows are added", loss, found.sizes, found.loss_name)


def feature_effects(found: ev.FeatureEffects, unit: str = "bits") -> Figure:
    """Draw what adding or removing each feature does to both uncertainties and to the loss.

    Parameters
    ----------
    found : FeatureEffects
        From ``uqcore.evaluation.feature_effects``.
    unit : str
        Named on the axis. In regression the changes are in variance.

    Returns
    -------
    plotly.graph_objects.Figure
        Three horizontal bars for each change, with confidence bounds.
    """
    effects = [*found.added, *found.removed]
    labels = [f"add {effect.feature}" for effect in found.added]
    labels += [f"remove {effect.feature}" for effect in found.removed]
    data = []
    for name, hue in (("aleatoric",) * 2, ("epistemic",) * 2, ("loss", "neutral")):
        changes = [vars(getattr(effect, name)).values() for effect in effects]
        mean, low, high = (
            np.nan_to_num([list(c) for c in changes], posinf=0, neginf=0).reshape(-1, 3).T
        )
        whiskers = {
            "array": high - mean,
            "arrayminus": mean - low,
            "color": GREY,
            "thickness": 1,
            "width": 2,
        }
        name = f"held-out {found.loss_name}" if name == "loss" else name
        data.append(bars(name, labels, mean, HUES[hue], error_x=whiskers))
    x, height = f"change ({unit}); to the left is better", 130 + 42 * len(labels)
    return figure("What each feature does", data, x, "", height, yaxis=BAR_AXIS)
