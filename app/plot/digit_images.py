"""Handwritten digits with a model's verdict under each."""

import numpy as np
from plotly.graph_objects import Figure

from uqcore import Assessment
from uqcore.results import Array

from .style import HUES, faded
from .traces import GREY, figure

#: Examples of each digit: five digits then fill a slide's width.
_EACH = 2


def digits(
    images: Array, labels: Array, found: Assessment, ensemble: bool = True, height: int = 380
) -> Figure:
    """Draw the first examples of each digit, with a model's answer under each.

    Parameters
    ----------
    images : ndarray of shape (n_images, 8, 8)
        Grey levels, in any unit.
    labels : ndarray of shape (n_images,)
        The true digits. Those beyond the model's classes are drawn in another colour.
    found : Assessment
        Of the images, by a model whose classes are the digits from 0 on.
    ensemble : bool
        Whether to give each image's epistemic uncertainty too, in bits.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure
        Two rows of images, with annotations.
    """
    is_new = labels >= found.mean.shape[1]
    picks = np.concatenate([np.flatnonzero(labels == d)[:_EACH] for d in range(10)])
    data, notes = [], []
    for place, row in enumerate(picks):
        x, y = 10 * (place % (5 * _EACH)), 15 * (place // (5 * _EACH))
        scale = [[0, faded(GREY, 0.08)], [1, HUES["error" if is_new[row] else "neutral"]]]
        image = {"type": "heatmap", "z": images[row], "x0": x, "y0": y}
        data.append(image | {"colorscale": scale, "showscale": False, "hoverinfo": "skip"})
        probs = found.mean[row]
        below = {"x": x + 3.5, "y": y + 7.8, "yanchor": "top", "showarrow": False}
        notes.append(below | {"text": f"“{probs.argmax()}” {probs.max():.0%}"})
        if ensemble:
            ignorance = f"{found.epistemic[row]:.2f} bits"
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
