"""Charts of what more rows, another model or another feature would gain."""

import numpy as np
from plotly.graph_objects import Figure

from uqcore import evaluation as ev
from uqcore.evaluation.metrics import LOSS_NAMES
from uqcore.results import Array, Task
from uqcore.scales import readable

from .curves import shaded
from .style import HUES
from .traces import BAR_AXIS, GREY, Trace, bars, figure, line

_LOSS_AXES = {"classification": "log loss (bits)", "regression": "RMSE"}


def _by_rows(title: str, data: list[Trace], sizes: Array, y: str) -> Figure:
    across = {"type": "log", "tickvals": sizes}
    return figure(
        title, data, "rows learnt from", y, 290, xaxis=across, yaxis={"rangemode": "tozero"}
    )


def _readable(values: ev.Spread, task: Task) -> ev.Spread:
    return ev.Spread(*(readable(end, task) for end in vars(values).values()))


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
        kinds += shaded(kind, found.sizes, _readable(getattr(found, kind), task), HUES[kind])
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
        A line over a logarithmic axis, and a mark for each other model. Regression's loss is
        drawn as an RMSE. In a toy world, a dotted line shows the true noise.
    """
    task, noise = found.evidence.task, found.evidence.noise
    loss = shaded("this model", found.sizes, _readable(found.loss, task), HUES["neutral"])
    at = found.sizes[-1:] if noise is None else found.sizes[:1]  # the rows that there are now
    for (name, rival), symbol in zip(found.rivals.items(), ("diamond", "square"), strict=False):
        marker = {"color": HUES["model"], "size": 11, "symbol": symbol}
        point = {"x": at, "y": [readable(rival.mean, task)], "mode": "markers", "marker": marker}
        loss.append({"name": name, **point})
    if noise is not None:
        floor = readable(np.full(len(found.sizes), noise), task)
        loss.append(line("true noise", found.sizes, floor, HUES["aleatoric"], "dot"))
    return _by_rows("Loss on new rows as rows are added", loss, found.sizes, _LOSS_AXES[task])


def feature_effects(found: ev.FeatureEffects, unit: str = "bits") -> Figure:
    """Draw what adding or removing each feature does to both uncertainties and to the loss.

    Parameters
    ----------
    found : FeatureEffects
        From ``uqcore.evaluation.feature_effects``.
    unit : str
        Named on the axis. In regression the changes are those of standard deviations and RMSE.

    Returns
    -------
    plotly.graph_objects.Figure
        Three horizontal bars for each change, with confidence bounds.
    """
    effects = [*found.added, *found.removed]
    labels = [f"add {effect.feature}" for effect in found.added]
    labels += [f"remove {effect.feature}" for effect in found.removed]
    task: Task = "regression" if found.loss_name == LOSS_NAMES["regression"] else "classification"
    data = []
    for name, hue in (("aleatoric",) * 2, ("epistemic",) * 2, ("loss", "neutral")):
        changes = [vars(getattr(effect, name)).values() for effect in effects]
        moved = np.nan_to_num([list(c) for c in changes], posinf=0, neginf=0).reshape(-1, 3).T
        before = np.array(found.loss if name == "loss" else getattr(found, name).mean)
        mean, low, high = readable(np.maximum(before + moved, 0), task) - readable(before, task)
        whiskers = {
            "array": high - mean,
            "arrayminus": mean - low,
            "color": GREY,
            "thickness": 1,
            "width": 2,
        }
        name = f"held-out {_LOSS_AXES[task]}" if name == "loss" else name
        data.append(bars(name, labels, mean, HUES[hue], error_x=whiskers))
    x, height = f"change ({unit}); to the left is better", 130 + 42 * len(labels)
    return figure("What each feature does", data, x, "", height, yaxis=BAR_AXIS)
