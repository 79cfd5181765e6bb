"""Bayesian logistic regression for any number of classes, by the Laplace approximation."""

from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import helmert
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ..input_checks import check_limit, check_number
from ..measures.likelihood import from_supports
from ..results import Array, Uncertainty
from .base import Classifier
from .ensemble import Parts
from .float32_maps import assess_cells
from .grid import Grid
from .logits import class_ranks, probabilities
from .profile import Profile

# L-BFGS gets as many iterations as this budget of rows × weights × iterations pays for, within
# these bounds, so that a wide table with many classes still fits in bounded time.
_WORK_BUDGET = 2e10
_ITERATIONS = 30, 500
_TOLERANCES = {"ftol": 1e-14, "gtol": 1e-7}  # tight: the likelihood measure starts from the mode
_HESSIAN_BLOCK_ROWS = 1_000  # bounds the memory of the rows × weights products


class LinearClassifier(Classifier):
    """Bayesian logistic regression. Members are antithetic draws from the Laplace posterior.

    Parameters
    ----------
    n_members : int, default 64
        The number of draws of the weights.
    prior_scale : float, default 3.0
        The prior standard deviation of a class's intercept, and of what all features together
        add to its logit at a typical row. It keeps the weights finite on separable classes.
    max_exact_weights : int or None, default 1,024
        With more weights than this, (classes − 1) × (encoded features + 1), the Hessian is
        approximated by a Kronecker product, because the exact one costs the cube of their
        number. None always uses the exact one.
    max_rows : int or None, default 20,000
        The most rows to fit on; None for all. Given more, ``fit`` draws a random sample and gives
        a ``SamplingWarning``.
    weighting : {"equal", "likelihood"}, default "equal"
        How the members are weighted; see ``member_weights``.
    random_state : int, RandomState or None, default 0
        Seeds the fit. The result does not depend on the order of the rows.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The sorted labels, in the order of the probabilities.
    n_rows_ : int
        The number of rows that the model was fitted on.
    weights_ : ndarray of shape (members, classes, encoded features + 1)
        The draws, in units of their prior standard deviation. The intercept is last.
    """

    def __init__(
        self,
        n_members: int = 64,
        *,
        prior_scale: float = 3.0,
        max_exact_weights: int | None = 1_024,
        max_rows: int | None = 20_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.prior_scale = prior_scale
        self.max_exact_weights = max_exact_weights
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def _design(self, Z: Array) -> Array:
        """Build the design matrix, with an intercept, scaled so that every prior is N(0, 1)."""
        spread = Z.astype(float) / np.sqrt(Z.shape[1])
        return self.prior_scale * np.column_stack([spread, np.ones(len(Z))])

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        check_number("prior_scale", self.prior_scale, least=1e-3, below=1e3)
        check_limit("max_exact_weights", self.max_exact_weights, 0)
        A = self._design(Z)
        # Only differences between scores matter, so there is one row of weights fewer than classes.
        contrasts = helmert(self._outputs).T[class_ranks(y, self._outputs)]
        best = _posterior_mode(A, y, contrasts)
        noise = rng.normal(size=(self.n_members // 2, *best.shape))
        exact = self.max_exact_weights is None or best.size <= self.max_exact_weights
        probs = softmax(A @ (contrasts @ best).T, axis=1)
        spread = (_exact_noise if exact else _kronecker_noise)(A, probs, contrasts, noise)
        unpaired = np.zeros((self.n_members % 2, *best.shape))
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


def _posterior_mode(A: Array, y: Array, contrasts: Array) -> Array:
    """(classes - 1, features + 1): the weights that minimise -log likelihood + |w|² / 2."""
    shape = contrasts.shape[1], A.shape[1]
    one_hot = np.eye(len(contrasts))[:, y]

    def objective(flat: Array) -> tuple[float, Array]:
        logs = log_softmax(contrasts @ flat.reshape(shape) @ A.T, axis=0)
        gradient = contrasts.T @ ((np.exp(logs) - one_hot) @ A)
        return flat @ flat / 2 - np.vdot(logs, one_hot), flat + gradient.ravel()

    iterations = int(np.clip(_WORK_BUDGET / (A.size * len(contrasts)), *_ITERATIONS))
    options = {"maxiter": iterations, **_TOLERANCES}
    start = np.zeros(shape).ravel()
    return minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x.reshape(shape)


def _exact_noise(A: Array, probs: Array, contrasts: Array, noise: Array) -> Array:
    """Give standard normal noise the precision I + Σ_i (diag p_i - p_i p_iᵀ) ⊗ a_i a_iᵀ."""
    rank, width = noise.shape[1:]
    within = np.array([(A.T * p) @ A for p in probs.T])
    hessian = np.einsum("ka,kb,kij->aibj", contrasts, contrasts, within, optimize=True)
    hessian = hessian.reshape(rank * width, -1)
    for start in range(0, len(A), _HESSIAN_BLOCK_ROWS):
        rows = slice(start, start + _HESSIAN_BLOCK_ROWS)
        means = ((probs[rows] @ contrasts)[:, :, None] * A[rows, None]).reshape(-1, rank * width)
        hessian -= means.T @ means
    values, V = np.linalg.eigh(hessian)
    return (noise.reshape(-1, rank * width) @ V / np.sqrt(1 + values) @ V.T).reshape(noise.shape)


def _kronecker_noise(A: Array, probs: Array, contrasts: Array, noise: Array) -> Array:
    """Approximate ``_exact_noise``, taking the sum as one product of classes ⊗ features."""
    gini = 1 - (probs**2).sum(axis=1)
    between = contrasts.T @ (np.diag(probs.sum(axis=0)) - probs.T @ probs) @ contrasts
    left, U = np.linalg.eigh(between / max(gini.sum(), 1e-12))
    right, V = np.linalg.eigh((A.T * gini) @ A)
    return U @ (U.T @ noise @ V / np.sqrt(1 + np.outer(left, right))) @ V.T
