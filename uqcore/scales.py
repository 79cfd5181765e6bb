"""Uncertainties in the units that people read: bits, or the target's own unit in regression."""

import numpy as np

from .measures import decompose
from .results import KINDS, Array, Task, Uncertainty


def readable(values: Array, task: Task) -> Array:
    """Variances become standard deviations; anything else stays."""
    return np.sqrt(values) if task == "regression" else values


def typical(values: Array, task: Task) -> float:
    """The mean of readable values. Standard deviations are averaged as variances."""
    return float(np.sqrt(np.mean(values**2)) if task == "regression" else values.mean())


def averages(u: Uncertainty, task: Task) -> dict[str, float]:
    """Each kind's mean over the points, readable."""
    return {kind: typical(readable(getattr(u, kind), task), task) for kind in KINDS}


def true_aleatoric(truth: Array, task: Task, measure: str) -> Array:
    """What a measure would report if all members knew a world's ``truth``, readable."""
    if task == "regression":
        return np.sqrt(truth[:, 1])
    if measure == "likelihood":  # its limit as the counts grow
        return 1 - np.abs(truth[:, 0] - truth[:, 1])
    return decompose(truth[None], measure=measure).aleatoric


def bands(u: Uncertainty, z: float = 1.645) -> tuple[Array, Array]:
    """Half-widths of a regression's 90% intervals: from noise alone, and from both kinds."""
    return z * np.sqrt(u.aleatoric), z * np.sqrt(u.total)
