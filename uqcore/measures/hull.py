"""S*, the highest entropy in the convex hull of the members.

The searches walk uphill. A member that lies uphill of the best mixture so far joins it, and when
none does, the mixture is the best there is, because entropy is concave. Taking uphill members in
their order passes through the best mixture of the first m members for every m, so one walk serves
all the nested hulls of a graded set.
"""

import numpy as np

from ..results import Array
from .entropy import entropy

_FLAT = 3e-6  # in probability: above float32's rounding, far below a thousandth of a bit
_GAP = 1.5e-4  # in nats: no mixture is better than the best so far by more than its steepest rise
_FLOOR = 1e-7  # added to probabilities, so that the slope at zero is finite
_MAX_STEPS = 5_000


def highest_entropy(probs: Array, masses: Array) -> Array:
    """Σ_m masses[m] S*(members 0..m) for (members, points, classes), with masses that sum to 1."""
    if probs.shape[-1] == 1 or not probs.size:
        return np.zeros(probs.shape[1])
    search = {2: _on_a_line, 3: _in_a_triangle}.get(probs.shape[-1], _in_a_simplex)
    return search(probs, masses)


def _on_a_line(probs: Array, masses: Array) -> Array:
    """With probabilities in [a, b], S* = H(clip(½, a, b)): each class's most, up to a half."""
    most, highest = probs[0].copy(), np.zeros(probs.shape[1])
    for member, mass in zip(probs, masses, strict=True):
        np.maximum(most, member, out=most)
        if mass:
            p = np.clip(np.minimum(most[:, 0], most[:, 1]), 1e-30, 0.5)
            highest -= mass * (p * np.log2(p) + (1 - p) * np.log2(1 - p))
    return highest


def _in_a_triangle(probs: Array, masses: Array) -> Array:
    """The best mixture is the centre, a member, or on an edge (a, b) with the centre on its left.

    Signs alone tell which, so each edge's peak is only looked for at the end.
    """
    count = probs.shape[1]
    members = np.ascontiguousarray(probs.transpose(1, 2, 0))
    flat = members[:, :2]
    points, settled = np.arange(count), np.zeros(count)
    a = b = probs[0].T.astype(float)
    stages = []
    for _ in range(_MAX_STEPS):
        alone = (a == b).all(axis=0)
        uphill = np.where(alone, _slope(a), [a[1] - b[1], b[0] - a[0]])
        uphill /= np.abs(uphill).max(axis=0) + 1e-300
        heights = (uphill.T[:, None].astype(flat.dtype, order="C") @ flat)[:, 0]
        joiner, reached = _next_member(heights, (uphill * a[:2]).sum(axis=0) + _FLAT, masses)
        ends = np.flatnonzero(reached > settled)
        stages.append((points[ends], (reached - settled)[ends], a[:, ends], b[:, ends]))
        going = np.flatnonzero(reached < 1)
        if not len(going):
            break
        points, settled = points[going], np.maximum(settled, reached)[going]
        flat = flat if len(going) == len(flat) else flat[going]
        a, b = _pivot(a[:, going], b[:, going], members[points, :, joiner[going]].T.astype(float))
    owner, mass, a, b = (np.concatenate(parts, axis=-1) for parts in zip(*stages, strict=True))
    edges = np.flatnonzero((a != b).any(axis=0))
    start, change = a.take(edges, axis=1), (b - a).take(edges, axis=1)
    a[:, edges] = start + _peak(start, change) * change
    return np.bincount(owner, mass * entropy(a.T), count)


def _slope(p: Array) -> Array:
    """The gradient of entropy in the first two of three probabilities."""
    logs = np.log(p + _FLOOR)
    return logs[2] - logs[:2]


def _pivot(a: Array, b: Array, c: Array) -> tuple[Array, Array]:
    """The best edge of the triangle of (a, b) and an uphill member c; a point is its own edge."""
    slope, to_a, to_b, to_centre = _slope(c), (a - c)[:2], (b - c)[:2], 1 / 3 - c[:2]
    rises_to_a, rises_to_b = (slope * to_a).sum(axis=0) > 0, (slope * to_b).sum(axis=0) > 0
    beyond_ac = to_a[1] * to_centre[0] > to_a[0] * to_centre[1]
    beyond_cb = to_b[0] * to_centre[1] > to_b[1] * to_centre[0]
    c = np.where((rises_to_a | rises_to_b) & ~beyond_ac & ~beyond_cb, 1 / 3, c)
    keep_a = beyond_ac & rises_to_a
    return np.where(keep_a, a, c), np.where(beyond_cb & rises_to_b & ~keep_a, b, c)


def _in_a_simplex(probs: Array, masses: Array) -> Array:
    """Simplicial decomposition: the best mixture is kept as ``shares`` of a few ``corners``."""
    size, count, classes = probs.shape
    members = np.ascontiguousarray(probs.transpose(1, 2, 0), dtype=float)
    corners = np.repeat(members[:, None, :, 0], min(classes, size + 1), axis=1)
    shares = np.zeros(corners.shape[:2])
    shares[:, 0] = 1
    points, settled, highest = np.arange(count), np.zeros(count), np.zeros(count)
    for step in range(_MAX_STEPS, 0, -1):
        q = (shares[:, None] @ corners)[:, 0]
        uphill, value = -np.log(q + _FLOOR), entropy(q)
        heights = (uphill[:, None] @ members)[:, 0]
        joiner, reached = _next_member(heights, (uphill * q).sum(axis=1) + _GAP, masses)
        reached[(value > np.log2(classes) - _GAP) | (step == 1)] = 1
        highest[points] += np.maximum(reached - settled, 0) * value
        going = np.flatnonzero(reached < 1)
        if not len(going):
            break
        points, settled = points[going], np.maximum(settled, reached)[going]
        members, corners, shares = members[going], corners[going], shares[going]
        _join(corners, shares, members[np.arange(len(going)), :, joiner[going]])
        _rebalance(corners, shares)
        _rebalance(corners, shares)  # the first may only have got as far as dropping a corner
    return highest


def _join(corners: Array, shares: Array, member: Array) -> None:
    """Merge the two lightest corners to make room for a member, and mix in the best amount."""
    rows, q = np.arange(len(shares)), (shares[:, None] @ corners)[:, 0]
    free, host = np.argsort(shares, axis=1)[:, :2].T
    shares[rows, host] += shares[rows, free]
    part = shares[rows, free] / (shares[rows, host] + 1e-300)
    corners[rows, host] += part[:, None] * (corners[rows, free] - corners[rows, host])
    corners[rows, free], shares[rows, free] = member, 0
    amount = _peak(q.T, (member - q).T)
    shares *= 1 - amount[:, None]
    shares[rows, free] = amount


def _rebalance(corners: Array, shares: Array) -> None:
    """One Newton step among the corners in use, as far as no share turns negative."""
    q = (shares[:, None] @ corners)[:, 0]
    offsets = (corners - q[:, None]) * (shares > 0)[..., None]
    curvature = (offsets / (q + _FLOOR)[:, None]) @ offsets.transpose(0, 2, 1)
    slope = offsets @ -np.log(q + _FLOOR)[..., None]
    move = np.linalg.solve(curvature + 1e-7 * np.eye(shares.shape[1]), slope)[..., 0]
    move -= shares * move.sum(axis=1, keepdims=True)
    move /= np.maximum((-move / (shares + 1e-300)).max(axis=1, keepdims=True), 0.5)
    shares += _peak(q.T, (move[:, None] @ corners)[:, 0].T)[:, None] * move
    shares[shares < 1e-12] = 0


def _next_member(heights: Array, level: Array, masses: Array) -> tuple[Array, Array]:
    """A member above the level for each point, and the mass of the hulls that have none."""
    above = heights > level.astype(heights.dtype)[:, None]
    joiner = (above if masses[:-1].any() else heights).argmax(axis=1)
    before = np.cumsum(masses) - masses
    return joiner, np.where(above[np.arange(len(above)), joiner], before[joiner], 1.0)


def _peak(start: Array, change: Array) -> Array:
    """The t in 0..1 with the highest H(start + t change), for (classes, points) arrays.

    Newton's method on the logit of t, in which the slope is nearly straight beside a zero.
    """
    start, change = np.ascontiguousarray(start + _FLOOR), np.ascontiguousarray(change)
    odds = np.ones(start.shape[1])
    for _ in range(6):
        t = odds / (1 + odds)
        p = start + t * change
        bend = (change * change / p).sum(axis=0) * t * (1 - t) + 1e-200
        odds *= np.exp(np.clip(-(change * np.log(p)).sum(axis=0) / bend, -2.5, 2.5))
    still_rising = (change * np.log(start + change)).sum(axis=0) <= 0
    return np.where(still_rising, 1.0, odds / (1 + odds))
