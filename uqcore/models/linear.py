"""Bayesian logistic regression for any number of classes, by the Laplace approximation."""

from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import helmert
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ..measures.likelihood import from_supports
from ..results import Array, Uncertainty
from ..validation import check_number
from .base import Classifier, Parts
from .float32_maps import assess_cells
from .grid import Grid
from .logits import class_ranks, probabilities
from .profile import Profile

_EXACT_WEIGHTS = 1_024  # of more, the curvature is taken as a Kronecker product
_MAX_PRODUCTS = 2e10  # rows × weights × iterations


class LinearClassifier(Classifier):
    """Members are pairs of opposite draws from a Gaussian around the most probable weights.

    Parameters
    ----------
    prior_scale : float
        The prior standard deviation of a class's intercept, and of what all features together
        add to its score at a typical row. It keeps the weights finite on separable classes.
    """

    def __init__(
        self,
        n_members: int = 64,
        *,
        prior_scale: float = 3.0,
        max_rows: int | None = 20_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.prior_scale = prior_scale
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def _design(self, Z: Array) -> Array:
        """The features and a constant, scaled so that every weight's prior is N(0, 1)."""
        spread = Z.astype(float) / np.sqrt(Z.shape[1])
        return self.prior_scale * np.column_stack([spread, np.ones(len(Z))])

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        check_number("prior_scale", self.prior_scale, least=1e-3, below=1e3)
        A = self._design(Z)
        # Only differences between scores matter, so there is one row of weights fewer than classes.
        contrasts = helmert(self._outputs).T[class_ranks(y, self._outputs)]
        best = _most_probable(A, y, contrasts)
        noise = rng.normal(size=(self.n_members // 2, *best.shape))
        spread = _posterior_noise(A, softmax(A @ (contrasts @ best).T, axis=1), contrasts, noise)
        unpaired = np.zeros((self.n_members % 2, *best.shape))
        #: (members, classes, features + 1)
        self.weights_ = contrasts @ (best + np.concatenate([spread, -spread, unpaired]))
        if self._outputs == 2:  # the two scores then differ by √2 w·a
            self.profile_ = Profile(2**0.5 * A, y, np.sign(contrasts[1, 0]) * best[0])

    def _members(self, Z: Array, dtype: type = np.float64) -> Array:
        members, classes, _ = self.weights_.shape
        weights = self.weights_.reshape(members * classes, -1).astype(dtype, copy=False)
        logits = weights @ self._design(Z).T.astype(dtype, copy=False)
        return probabilities(logits.reshape(members, classes, -1))

    def _relative_likelihood(self, Z: Array) -> Uncertainty:
        return from_supports(*self.profile_.supports(2**0.5 * self._design(Z)))

    def _assess_grid(self, grid: Grid, measure: str, weights: Array) -> Parts:
        Z = grid.points()

        def likelihood() -> Uncertainty:
            cells = 2**0.5 * self._design(Z).reshape(*grid.shape, -1)
            return from_supports(*self.profile_.supports_on(cells))

        members = partial(self._members, dtype=np.float32)
        return assess_cells(self, members, Z, measure, weights, likelihood)


def _most_probable(A: Array, y: Array, contrasts: Array) -> Array:
    """(classes - 1, features + 1): the weights that minimise -log likelihood + |w|² / 2."""
    shape = contrasts.shape[1], A.shape[1]
    truth = np.eye(len(contrasts))[:, y]

    def objective(flat: Array) -> tuple[float, Array]:
        logs = log_softmax(contrasts @ flat.reshape(shape) @ A.T, axis=0)
        slope = contrasts.T @ ((np.exp(logs) - truth) @ A)
        return flat @ flat / 2 - np.vdot(logs, truth), flat + slope.ravel()

    iterations = int(np.clip(_MAX_PRODUCTS / (A.size * len(contrasts)), 30, 500))
    options = {"maxiter": iterations, "ftol": 1e-14, "gtol": 1e-7}
    start = np.zeros(shape).ravel()
    return minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x.reshape(shape)


def _posterior_noise(A: Array, probs: Array, contrasts: Array, noise: Array) -> Array:
    """Give standard normal noise the precision I + Σ_i (diag p_i - p_i p_iᵀ) ⊗ a_i a_iᵀ."""
    rank, width = noise.shape[1:]
    if rank * width > _EXACT_WEIGHTS:
        doubt = 1 - (probs**2).sum(axis=1)
        between = contrasts.T @ (np.diag(probs.sum(axis=0)) - probs.T @ probs) @ contrasts
        left, U = np.linalg.eigh(between / max(doubt.sum(), 1e-12))
        right, V = np.linalg.eigh((A.T * doubt) @ A)
        return U @ (U.T @ noise @ V / np.sqrt(1 + np.outer(left, right))) @ V.T
    within = np.array([(A.T * p) @ A for p in probs.T])
    curvature = np.einsum("ka,kb,kij->aibj", contrasts, contrasts, within, optimize=True)
    curvature = curvature.reshape(rank * width, -1)
    for start in range(0, len(A), 1_000):
        rows = slice(start, start + 1_000)
        means = ((probs[rows] @ contrasts)[:, :, None] * A[rows, None]).reshape(-1, rank * width)
        curvature -= means.T @ means
    values, V = np.linalg.eigh(curvature)
    return (noise.reshape(-1, rank * width) @ V / np.sqrt(1 + values) @ V.T).reshape(noise.shape)
