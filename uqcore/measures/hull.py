"""S*, the highest entropy in the convex hull of the members.

The searches are Frank-Wolfe ascents. A member that lies uphill of the best mixture so far joins it.
When none does, the mixture is optimal, because entropy is concave. Taking uphill members in their
order passes through the best mixture of the first m members for every m, so one ascent serves all
the nested hulls of a graded set.
"""

import numpy as np

from ..results import Array
from .entropy import entropy

_FLAT = 3e-6  # in probability: above float32's rounding, far below a thousandth of a bit
_GAP = 1.5e-4  # in nats: no mixture is better than the best so far by more than its steepest rise
_FLOOR = 1e-7  # added to probabilities, so that the gradient at zero is finite
_MAX_STEPS = 5_000  # a safeguard; _FLAT and _GAP are what end an ascent
_RIDGE = 1e-7  # keeps the Newton system solvable when corners coincide or are unused
_MAX_NEWTON_MULTIPLE = 2  # the line search looks this far along a Newton step
_NEGLIGIBLE_SHARE = 1e-12  # a smaller share is rounding error, and its corner is dropped
# The line search takes a fixed number of Newton steps, so that it is vectorised over the points.
# Each is clipped, in logits, against overshooting; together they reach t within 3e-7 of 0 or 1.
_LINE_STEPS, _MAX_LINE_STEP = 6, 2.5


def highest_entropy(probs: Array, masses: Array) -> Array:
    """Σ_m masses[m] S*(members 0..m) for (members, points, classes), with masses that sum to 1."""
    if probs.shape[-1] == 1 or not probs.size:
        return np.zeros(probs.shape[1])
    search = {2: _on_a_line, 3: _in_a_triangle}.get(probs.shape[-1], _in_a_simplex)
    return search(probs, masses)


def highest_mixture(members: Array) -> Array:
    """The distribution at which S* is reached, for (members, classes) at one point."""
    corners = np.repeat(members[None, :1], min(members.shape[1], len(members)) + 1, axis=1)
    shares = np.eye(1, corners.shape[1])
    for _ in range(_MAX_STEPS):
        q = shares[0] @ corners[0]
        rises = (members - q) @ -np.log(q + _FLOOR)
        if rises.max() <= _GAP:
            break
        _join(corners, shares, members[None, rises.argmax()])
        _rebalance(corners, shares)
        _rebalance(corners, shares)
    return q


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
        uphill = np.where(alone, _gradient(a), [a[1] - b[1], b[0] - a[0]])
        uphill /= np.abs(uphill).max(axis=0) + 1e-300
        heights = (uphill.T[:, None].astype(flat.dtype, order="C") @ flat)[:, 0]
        entering, reached = _next_member(heights, (uphill * a[:2]).sum(axis=0) + _FLAT, masses)
        ends = np.flatnonzero(reached > settled)
        stages.append((points[ends], (reached - settled)[ends], a[:, ends], b[:, ends]))
        active = np.flatnonzero(reached < 1)
        if not len(active):
            break
        points, settled = points[active], np.maximum(settled, reached)[active]
        flat = flat if len(active) == len(flat) else flat[active]
        a, b = _pivot(
            a[:, active], b[:, active], members[points, :, entering[active]].T.astype(float)
        )
    owner, mass, a, b = (np.concatenate(parts, axis=-1) for parts in zip(*stages, strict=True))
    edges = np.flatnonzero((a != b).any(axis=0))
    start, change = a.take(edges, axis=1), (b - a).take(edges, axis=1)
    a[:, edges] = start + _line_search(start, change) * change
    return np.bincount(owner, mass * entropy(a.T), count)


def _gradient(p: Array) -> Array:
    """The gradient of entropy in the first two of three probabilities."""
    logs = np.log(p + _FLOOR)
    return logs[2] - logs[:2]


def _pivot(a: Array, b: Array, c: Array) -> tuple[Array, Array]:
    """The best edge of the triangle of (a, b) and an uphill member c; a point is its own edge."""
    gradient, to_a, to_b, to_centre = _gradient(c), (a - c)[:2], (b - c)[:2], 1 / 3 - c[:2]
    rises_to_a, rises_to_b = (gradient * to_a).sum(axis=0) > 0, (gradient * to_b).sum(axis=0) > 0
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
        entering, reached = _next_member(heights, (uphill * q).sum(axis=1) + _GAP, masses)
        reached[(value > np.log2(classes) - _GAP) | (step == 1)] = 1
        highest[points] += np.maximum(reached - settled, 0) * value
        active = np.flatnonzero(reached < 1)
        if not len(active):
            break
        points, settled = points[active], np.maximum(settled, reached)[active]
        members, corners, shares = members[active], corners[active], shares[active]
        _join(corners, shares, members[np.arange(len(active)), :, entering[active]])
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
    amount = _line_search(q.T, (member - q).T)
    shares *= 1 - amount[:, None]
    shares[rows, free] = amount


def _rebalance(corners: Array, shares: Array) -> None:
    """One Newton step among the corners in use, as far as no share turns negative."""
    q = (shares[:, None] @ corners)[:, 0]
    offsets = (corners - q[:, None]) * (shares > 0)[..., None]
    curvature = (offsets / (q + _FLOOR)[:, None]) @ offsets.transpose(0, 2, 1)
    gradient = offsets @ -np.log(q + _FLOOR)[..., None]
    move = np.linalg.solve(curvature + _RIDGE * np.eye(shares.shape[1]), gradient)[..., 0]
    move -= shares * move.sum(axis=1, keepdims=True)
    move /= np.maximum(
        (-move / (shares + 1e-300)).max(axis=1, keepdims=True), 1 / _MAX_NEWTON_MULTIPLE
    )
    shares += _line_search(q.T, (move[:, None] @ corners)[:, 0].T)[:, None] * move
    shares[shares < _NEGLIGIBLE_SHARE] = 0


def _next_member(heights: Array, level: Array, masses: Array) -> tuple[Array, Array]:
    """A member above the level for each point, and the mass of the hulls that have none."""
    above = heights > level.astype(heights.dtype)[:, None]
    entering = (above if masses[:-1].any() else heights).argmax(axis=1)
    before = np.cumsum(masses) - masses
    return entering, np.where(above[np.arange(len(above)), entering], before[entering], 1.0)


def _line_search(start: Array, change: Array) -> Array:
    """The t in 0..1 with the highest H(start + t change), for (classes, points) arrays.

    Newton's method on the logit of t, in which the gradient is nearly straight beside a zero.
    """
    start, change = np.ascontiguousarray(start + _FLOOR), np.ascontiguousarray(change)
    odds = np.ones(start.shape[1])
    for _ in range(_LINE_STEPS):
        t = odds / (1 + odds)
        p = start + t * change
        curvature = (change * change / p).sum(axis=0) * t * (1 - t) + 1e-200
        step = -(change * np.log(p)).sum(axis=0) / curvature
        odds *= np.exp(np.clip(step, -_MAX_LINE_STEP, _MAX_LINE_STEP))
    still_rising = (change * np.log(start + change)).sum(axis=0) <= 0
    return np.where(still_rising, 1.0, odds / (1 + odds))
