"""Uncertainties in the units that people read: bits, or the target's own unit in regression."""

import numpy as np

from .measures import decompose
from .results import KINDS, Array, SplitAssessment, Task, Uncertainty

_Z_90 = 1.645  # the standard normal's 95th percentile


def readable(values: Array, task: Task) -> Array:
    """Convert a regression's variances to standard deviations; leave anything else as it is."""
    return np.sqrt(values) if task == "regression" else values


def typical(values: Array, task: Task) -> float:
    """Average ``readable`` values. Standard deviations are averaged as variances."""
    return float(np.sqrt(np.mean(values**2)) if task == "regression" else values.mean())


def averages(u: Uncertainty, task: Task) -> dict[str, float]:
    """Average each kind of uncertainty over the points.

    Parameters
    ----------
    u : Uncertainty
        As from a model's ``uncertainty`` or ``assess``.
    task : {"classification", "regression"}
        The task of that model.

    Returns
    -------
    dict of str to float
        The means of ``"aleatoric"``, ``"epistemic"`` and ``"total"``, in the measure's unit. In
        regression each is the root of the mean variance, in the target's unit.

    Examples
    --------
    >>> averages(decompose([[[1, 0]], [[0, 1]]]), "classification")
    {'aleatoric': 0.0, 'epistemic': 1.0, 'total': 1.0}
    """
    return {kind: typical(readable(getattr(u, kind), task), task) for kind in KINDS}


def split_averages(u: SplitAssessment, task: Task) -> dict[str, float]:
    """Average ``"between"`` and ``"within"`` over the points, as ``averages`` does the kinds."""
    return {part: typical(readable(getattr(u, part), task), task) for part in ("between", "within")}


def between_share(u: SplitAssessment) -> float:
    """Return the share of all epistemic uncertainty that lies between the families.

    In regression it is a share of the variance: variances add up, and standard deviations do not.
    """
    whole = u.epistemic.sum()
    return float(np.clip(u.between.sum() / whole, 0, 1)) if whole > 0 else 0.0


def excess_share(reported: float, true: float, task: Task) -> float:
    """Return the share of a ``readable`` figure that lies beyond the true one, or 0.

    >>> excess_share(2, 1, "classification"), excess_share(2, 1, "regression")  # of the variance
    (0.5, 0.75)
    """
    return 1 - (true / reported) ** (2 if task == "regression" else 1) if reported > true else 0.0


def representatives(weights: Array, count: int) -> Array:
    """Pick up to ``count`` members in proportion to their weights, by systematic sampling.

    >>> representatives(np.array([0.01, 0.33, 0.33, 0.33]), 3)
    array([1, 2, 3])
    """
    return np.unique(np.searchsorted(np.cumsum(weights), (np.arange(count) + 0.5) / count))


def true_aleatoric(truth: Array, task: Task, measure: str) -> Array:
    """Return what a measure would report if all members knew ``truth``, as ``readable``."""
    if task == "regression":
        return np.sqrt(truth[:, 1])
    if measure == "likelihood":  # its limit as the counts grow
        return 1 - np.abs(truth[:, 0] - truth[:, 1])
    return decompose(truth[None], measure=measure).aleatoric


def bands(u: Uncertainty, z: float = _Z_90) -> tuple[Array, Array]:
    """Return the half-widths of a regression's 90% intervals: from noise alone, and in total."""
    return z * np.sqrt(u.aleatoric), z * np.sqrt(u.total)
