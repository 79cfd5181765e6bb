"""The members' convex hull Q as a credal set (Abellán, Klir and Moral 2006)."""

from functools import cache
from math import comb, log2

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls
from scipy.spatial import ConvexHull, QhullError

from ..errors import InputError
from ..results import Array, Uncertainty
from .entropy import entropy, split
from .hull import highest_entropy, highest_mixture

#: The Hartley measure visits every subset of the classes.
MAX_HARTLEY_CLASSES = 10
_SUBSET_VALUES = 100_000  # subsets × points held in memory at one time
_LEAST_SHARE = 1e-6  # of a mixture; a member with less is there by rounding


def levi_parts(probs: Array, weights: Array) -> Uncertainty:
    """total = S*, the highest entropy in Q; aleatoric = S_*, the lowest, which is at a member."""
    members, masses = _nested(probs, (weights > 0).astype(float))
    return split(highest_entropy(members, masses), entropy(members).min(axis=0))


def levi_hartley_parts(probs: Array, weights: Array) -> Uncertainty:
    """total = S*, epistemic = GH, the generalised Hartley measure of Q."""
    return gs_parts(probs, (weights > 0).astype(float))


def gs_parts(probs: Array, weights: Array) -> Uncertainty:
    """The mean of ``levi_hartley_parts`` over α in (0, 1], for the members with w / max w ≥ α."""
    members, masses = _nested(probs, weights)
    total = highest_entropy(members, masses)
    return split(total, total - _hartley(members, masses))


def credal_outline(probs: ArrayLike) -> Array:
    """Find the vertices of the credal set, the members' convex hull, at one point.

    Parameters
    ----------
    probs : array-like of shape (members, 2) or (members, 3)
        Each member's class probabilities.

    Returns
    -------
    ndarray of shape (vertices, classes)
        With two classes, the interval's ends, by rising probability of the second class; with
        three, the polygon's vertices in order. A line segment has two vertices, and a point one.

    Examples
    --------
    >>> credal_outline([[0.5, 0.5], [0.2, 0.8], [0.9, 0.1]])
    array([[0.9, 0.1],
           [0.2, 0.8]])
    """
    members = np.asarray(probs, dtype=float)
    if members.ndim != 2 or not len(members) or members.shape[1] not in (2, 3):
        raise InputError(f"An outline needs the shape (members, 2 or 3), not {members.shape}.")
    if not np.isfinite(members).all():
        raise InputError("Probabilities contain NaN. Remove those members.")
    plane = members[:, 1:]
    if plane.shape[1] == 2:
        try:
            return members[ConvexHull(plane).vertices]
        except QhullError:
            pass  # the members lie on one line
    along = plane[:, np.ptp(plane, axis=0).argmax()]
    return members[list(dict.fromkeys([along.argmin(), along.argmax()]))]


def mixture_shares(members: Array) -> Array:
    """The shares of (members, classes) in the mixture of highest entropy. Few are above 0."""
    shares, _ = nnls(members.T, highest_mixture(members))
    shares[shares < _LEAST_SHARE] = 0
    return shares / shares.sum()


def hartley_members(members: Array) -> Array:
    """Those of (members, classes) that fix GH: each gives some set of classes its lowest chance."""
    subsets, _ = _moebius(members.shape[1])
    return np.unique((members @ subsets[:-1].T).argmin(axis=0))  # the last set is certain


def growing_sets(members: Array) -> Uncertainty:
    """``levi_hartley_parts`` of the first of (members, classes), of the first two, and so on."""
    order = np.arange(len(members))
    return levi_hartley_parts(members[np.minimum.outer(order, order)], np.ones(len(members)))


def _nested(probs: Array, weights: Array) -> tuple[Array, Array]:
    """The members, most plausible first, and the share of α at which Q_α ends with each."""
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    plausibility = weights[order] / weights.max()
    unmoved = np.array_equal(order, np.arange(len(probs)))
    return probs if unmoved else probs[order], plausibility - np.append(plausibility[1:], 0)


def _hartley(probs: Array, masses: Array) -> Array:
    """Σ_m masses[m] GH(members 0..m), from ν(B), the lowest probability of each set of classes."""
    subsets, factors = _moebius(probs.shape[-1])
    subsets = subsets.astype(probs.dtype)
    hartley = np.zeros(probs.shape[1])
    step = _SUBSET_VALUES // len(subsets)
    for start in range(0, len(hartley), step):
        block = probs[:, start : start + step].transpose(0, 2, 1)
        first = subsets @ block[0]
        lowest = first.copy()
        for member, mass in zip(block, masses, strict=True):
            np.minimum(lowest, subsets @ member, out=lowest)
            if mass:  # GH is 0 for one member, so only the change from the first one counts
                hartley[start : start + step] += mass * factors @ (lowest - first)
    return hartley


@cache
def _moebius(classes: int) -> tuple[Array, Array]:
    """Each set B of classes as a row of 0 and 1, and the factor of ν(B) in GH.

    GH = Σ_A m(A) log₂|A| with m(A) = Σ_{B⊆A} (-1)^|A∖B| ν(B), gathered by B.
    """
    subsets = np.arange(1, 2**classes)[:, None] >> np.arange(classes) & 1
    factors = [
        sum((-1) ** j * comb(classes - b, j) * log2(b + j) for j in range(classes - b + 1))
        for b in subsets.sum(axis=1)
    ]
    return subsets, np.array(factors)
