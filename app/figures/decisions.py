"""Charts for the decisions: abstaining, labelling, and buying rows or features."""

import numpy as np

from uqcore import evaluation as ev
from uqcore.results import KINDS, Array
from uqcore.scales import readable

from ..scenes.stage import Stage
from .charts import BAR_AXIS, GREY, Figure, Trace, band, bars, figure, line, upright
from .style import HUES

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


def rejection(
    models: dict[str, ev.RejectionCurves],
    at: float | None = None,
    height: int = 390,
    kinds: tuple[str, ...] = KINDS,
) -> Figure:
    """The first model's curves have their spread and the two references."""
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
        shapes=[] if at is None else [upright(at)],
    )


def labelling(found: ev.Simulation, at: int, height: int = 390) -> Figure:
    data = [
        trace
        for name, curve in found.curves.items()
        for trace in _spread(ev.STRATEGIES[name], found.labels, curve, _STRATEGY_HUES[name])
    ]
    layout = {"yaxis": _score_axis(found.score_name), "shapes": [upright(at)]}
    y = f"held-out {found.score_name}"
    return figure("Learning curves, by strategy", data, "rows labelled", y, height, **layout)


def by_rows(stage: Stage, found: ev.Diagnosis) -> list[Figure]:
    """Both uncertainties, then the loss, as rows are added."""
    kinds: list[Trace] = []
    for kind in ("aleatoric", "epistemic"):
        ends = (readable(end, stage.task) for end in vars(getattr(found, kind)).values())
        kinds += _spread(kind, found.sizes, ev.Spread(*ends), HUES[kind])
    loss = _spread("this model", found.sizes, found.loss, HUES["neutral"])
    for (name, rival), symbol in zip(found.rivals.items(), ("diamond", "square"), strict=False):
        marker = {"color": HUES["model"], "size": 11, "symbol": symbol}
        point = {"x": found.sizes[-1:], "y": [rival.mean], "mode": "markers", "marker": marker}
        loss.append({"name": f"cross-check: {name.lower()}", **point})
    axes = {"xaxis": {"type": "log", "tickvals": found.sizes}, "yaxis": {"rangemode": "tozero"}}
    rows = "rows learnt from"
    return [
        figure("Uncertainty as rows are added", kinds, rows, stage.unit, 290, **axes),
        figure("Held-out loss as rows are added", loss, rows, found.loss_name, 290, **axes),
    ]


def by_features(stage: Stage, found: ev.FeatureEffects) -> Figure:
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
    unit = stage.unit if stage.classes else "variance"
    x, height = f"change ({unit}); to the left is better", 130 + 42 * len(labels)
    return figure("What each feature does", data, x, "", height, yaxis=BAR_AXIS)
