"""Uncertainties in the units that people read: bits, or the target's own unit in regression."""

import numpy as np

from .measures import decompose
from .measures.likelihood import relative_likelihood
from .results import KINDS, Array, Task, Uncertainty


def readable(values: Array, task: Task) -> Array:
    """Variances become standard deviations; anything else stays."""
    return np.sqrt(values) if task == "regression" else values


def averages(u: Uncertainty, task: Task) -> dict[str, float]:
    """Each kind's mean over the points, readable."""
    return {kind: float(readable(getattr(u, kind).mean(), task)) for kind in KINDS}


def true_aleatoric(truth: Array, task: Task, measure: str) -> Array:
    """What a measure would report if all members knew a world's ``truth``, readable."""
    if task == "regression":
        return np.sqrt(truth[:, 1])
    if measure == "likelihood":
        return relative_likelihood(*np.round(truth.T, 3) * 1e9).aleatoric
    return decompose(truth[None], measure=measure).aleatoric


def bands(u: Uncertainty, z: float = 1.645) -> tuple[Array, Array]:
    """Half-widths of a regression's 90% intervals: from noise alone, and from both kinds."""
    return z * np.sqrt(u.aleatoric), z * np.sqrt(u.total)
