"""Handwritten digits with a model's verdict under each."""

import numpy as np

from ..lessons.confidence import Digits
from .charts import GREY, Figure, figure
from .style import HUES, faded

_EACH = 2


def digits(shown: Digits, ensemble: bool, height: int = 380) -> Figure:
    """The first examples of each digit: known ones above, new ones below."""
    picks = np.concatenate([np.flatnonzero(shown.digits == d)[:_EACH] for d in range(10)])
    data, notes = [], []
    for place, row in enumerate(picks):
        x, y = 10 * (place % (5 * _EACH)), 15 * (place // (5 * _EACH))
        scale = [[0, faded(GREY, 0.08)], [1, HUES["error" if shown.is_new[row] else "neutral"]]]
        image = {"type": "heatmap", "z": shown.images[row].tolist(), "x0": x, "y0": y}
        data.append(image | {"colorscale": scale, "showscale": False, "hoverinfo": "skip"})
        probs = shown.found.mean[row]
        below = {"x": x + 3.5, "y": y + 7.8, "yanchor": "top", "showarrow": False}
        notes.append(below | {"text": f"“{probs.argmax()}” {probs.max():.0%}"})
        if ensemble:
            ignorance = f"{shown.found.epistemic[row]:.2f} bits"
            notes.append(
                below | {"y": y + 10, "text": ignorance, "font": {"color": HUES["epistemic"]}}
            )
    title = (
        "Under each image: the answer and its probability"
        + ", then epistemic uncertainty" * ensemble
    )
    yaxis = {"visible": False, "range": [28, -1], "scaleanchor": "x"}
    return figure(
        title, data, "", "", height, xaxis={"visible": False}, yaxis=yaxis, annotations=notes
    )
