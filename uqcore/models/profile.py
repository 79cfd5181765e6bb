"""The supports of relative likelihood in logistic regression (Nguyen et al. 2019).

With the logit t = w·x, 2h(x) - 1 = tanh(t / 2). The support for the positive class is reached
where the profile π(t) = max {L(w) / L(ŵ) : w·x = t} falls to meet it. The support for the negative
class is the same thing at -x, so swapping the labels changes nothing.
"""

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.special import expit

from ..blocks import by_blocks
from ..results import Array

_BLOCK_VALUES = 60_000  # points × training rows solved together
_MIN_BLOCK_POINTS = 16
_MAX_DROP = 14.0  # a support below exp(-14), about one in a million, is not resolved further
_TOLERANCE = 1e-5  # in log likelihood: Newton's method stops once a step gains less
_MAX_STEPS = 60  # a safeguard; the tolerance is what ends the iteration
_MIN_STEP_LENGTH = 1e-3  # where the backtracking line search gives up
_CG_STEPS = 8  # the whitened Hessian is near the identity, so few are needed
_BISECTIONS = 22  # resolve r, at most √(2 × _MAX_DROP), to about 1e-6
_MIN_STRETCH = 1e-3  # keeps the logarithm that is interpolated finite
_MAP_NODES = 26  # along each axis of a map; the supports between them are off by about 0.001
_SPLINE_TOLERANCE = 0.01  # of a feature's range: how closely the nodes must reproduce an axis


class Profile:
    """L(w) = Π p(y_i | w·a_i) exp(-|w|² / 2), given the rows a_i and the best weights ŵ.

    Weights are written ŵ + root v, so that the drop -log π is close to |v|² / 2.
    """

    def __init__(self, A: Array, y: Array, best: Array) -> None:
        signed = np.where(y == 1, 1, -1)[:, None] * A
        self.best, self.margins = best, signed @ best
        curvature = expit(self.margins) * expit(-self.margins)
        values, vectors = np.linalg.eigh((A.T * curvature) @ A)
        self.root = vectors / np.sqrt(1 + values)
        self.rows, self.prior = signed @ self.root, 1 / (1 + values)
        self.centre = best @ vectors * np.sqrt(1 + values)

    def supports(self, X: Array) -> tuple[Array, Array]:
        """For the positive and the negative class, at (points, weights)."""
        positive, negative = np.split(np.exp(-self._intersections(np.vstack([X, -X]))[0]), 2)
        return positive, negative

    def supports_on(self, cells: Array) -> tuple[Array, Array]:
        """``supports`` for a map of (rows, columns, weights), row after row.

        A Gaussian likelihood would give t = t̂ + σ √(2 drop). The factor by which the true one
        stretches σ changes slowly, so it is solved at a few nodes and interpolated between them.
        """
        down, across = _interpolation(cells[:, 0]), _interpolation(cells[0])
        nodes = cells[np.ix_(down[0], across[0])].reshape(-1, cells.shape[2])
        X = cells.reshape(-1, cells.shape[2])
        spread = np.linalg.norm(X @ self.root, axis=1)

        def support(sign: int) -> Array:
            stretch = self._intersections(sign * nodes)[1].reshape(len(down[0]), -1)
            stretch = np.exp(down[1] @ np.log(stretch) @ across[1].T).ravel()
            return np.exp(-(_crossing_radius(sign * X @ self.best, stretch * spread, 0.0) ** 2) / 2)

        return support(1), support(-1)

    def _intersections(self, X: Array) -> list[Array]:
        size = max(_MIN_BLOCK_POINTS, _BLOCK_VALUES // len(self.rows))
        return by_blocks(lambda block: self._intersect(X[block]), len(X), size)

    def _intersect(self, X: Array) -> tuple[Array, Array]:
        """The drop and the stretch where the two curves meet, by Newton's method on v.

        There the drop's gradient is a Lagrange ``multiplier`` times ``towards``, the gradient of t.
        """
        logit, towards = X @ self.best, X @ self.root
        spread = np.linalg.norm(towards, axis=1)
        v, multiplier = np.zeros_like(towards), np.zeros(len(X))
        drop, wrong = self._drop(v)
        active = np.arange(len(X))
        for _ in range(_MAX_STEPS):
            here, goal = v[active], towards[active]
            gradient = self.prior * (here + self.centre) - wrong @ self.rows
            curvature = wrong * (1 - wrong)
            out = self._solve(curvature, goal)
            back = (
                self._solve(curvature, gradient - multiplier[active, None] * goal)
                + multiplier[active, None] * out
            )
            width = np.sqrt(np.vecdot(goal, out))
            floor = drop[active] - np.vecdot(gradient, back) / 2
            multiplier[active] = (
                _crossing_radius(logit[active] + np.vecdot(goal, here - back), width, floor) / width
            )
            move = multiplier[active, None] * out - back
            gain = multiplier[active] * np.vecdot(goal, move)
            length = np.ones(len(active))
            after, wrong = self._drop(here + move)
            while (
                over := (after - length * gain > drop[active] + 1e-9) & (length > _MIN_STEP_LENGTH)
            ).any():
                length[over] /= 2
                after[over], wrong[over] = self._drop(here[over] + length[over, None] * move[over])
            v[active], drop[active] = here + length[:, None] * move, after
            going = gain - np.vecdot(gradient, move) > _TOLERANCE
            active, wrong = active[going], wrong[going]
            if not len(active):
                break
        drop = np.maximum(drop, 0)
        stretch = np.vecdot(towards, v) / (spread * np.sqrt(2 * drop + 1e-300))
        return drop, np.where(drop > _TOLERANCE, np.maximum(stretch, _MIN_STRETCH), 1)

    def _drop(self, v: Array) -> tuple[Array, Array]:
        """-log π for each v, and the probability that it gives to each row's other class."""
        wrong_odds = np.exp(np.minimum(-self.margins - v @ self.rows.T, 700))  # no overflow
        total = 1 + wrong_odds
        misfit = np.log(total).sum(axis=1) - np.logaddexp(0, -self.margins).sum()
        return misfit + (v * (v / 2 + self.centre)) @ self.prior, wrong_odds / total

    def _solve(self, curvature: Array, target: Array) -> Array:
        """Each point's Hessian, which is near the identity, inverted by conjugate gradients."""
        solution, residual, direction = np.zeros_like(target), target.copy(), target
        size = np.vecdot(residual, residual)
        for _ in range(min(target.shape[1], _CG_STEPS)):
            product = self.prior * direction + (direction @ self.rows.T * curvature) @ self.rows
            step = (size / (np.vecdot(direction, product) + 1e-300))[:, None]
            solution += step * direction
            residual -= step * product
            size, before = np.vecdot(residual, residual), size
            direction = residual + (size / (before + 1e-300))[:, None] * direction
        return solution


def _crossing_radius(logit: Array, spread: Array, floor: Array | float) -> Array:
    """The r ≥ 0 with exp(-floor - r² / 2) = tanh((logit + spread r) / 2), by bisection."""
    r = np.zeros(len(logit))
    step = np.sqrt(2 * np.maximum(_MAX_DROP - floor, 0))
    for _ in range(_BISECTIONS):
        step = step / 2
        trial = r + step
        plausibility = np.exp(np.minimum(-floor - trial**2 / 2, 0))
        r += step * (plausibility > np.tanh((logit + spread * trial) / 2))
    return r


def _interpolation(edge: Array) -> tuple[Array, Array]:
    """Nodes along a map's edge and the matrix that interpolates between them.

    Where the features jump or turn between the nodes, every cell is a node.
    """
    cells = np.arange(len(edge))
    if len(edge) > _MAP_NODES:
        nodes = np.linspace(0, len(edge) - 1, _MAP_NODES).round().astype(int)
        matrix = make_interp_spline(nodes, np.eye(_MAP_NODES))(cells)
        if (
            np.abs(matrix @ edge[nodes] - edge).max()
            <= _SPLINE_TOLERANCE * np.ptp(edge, axis=0).max()
        ):
            return nodes, matrix
    return cells, np.eye(len(edge))
