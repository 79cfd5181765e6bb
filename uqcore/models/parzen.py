"""Class counts in a window around each point, and their Dirichlet posterior."""

from functools import partial
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebfit, chebpts1, chebvander
from scipy.special import gammaincinv
from scipy.stats import qmc
from sklearn.metrics.pairwise import euclidean_distances

from ..blocks import by_blocks
from ..input_checks import check_limit, check_number
from ..measures.likelihood import relative_likelihood
from ..results import Array, Uncertainty
from .base import Classifier
from .ensemble import Parts
from .float32_maps import assess_cells
from .grid import Grid
from .logits import class_ranks, probabilities

_BLOCK_VALUES = 400_000  # points × training rows whose distances are held at one time
_DEGREE = 8  # of the Chebyshev polynomial that stands in for the costly gamma quantile function
_MIN_LEVEL = 1e-6  # quantile levels stay this far inside (0, 1), at whose ends a log is infinite
# The rule of thumb is this × √features × Scott's rule, as distances grow with √features.
_WIDTH_FACTOR = 0.4
_CANDIDATE_FACTORS = 2 ** np.arange(-2, 1.1, 0.5)  # seven widths, from ¼ to 2 times the rule
# Nats per squared octave away from the rule: a log-normal prior that prevails while rows are few.
_WIDTH_PENALTY = 2
_MIN_EXPONENT = -300  # keeps products clear of subnormal numbers, which are very slow


class ParzenClassifier(Classifier):
    """A Parzen window. Members are draws from Dirichlet(counts + 1).

    A training row at distance d from a point counts exp(-d² / 2 width²) for its class.

    Parameters
    ----------
    n_members : int, default 32
        The number of draws.
    width : float, optional
        The kernel's bandwidth, in standard deviations of the features. By default it is chosen by
        leave-one-out log loss, among seven values around a rule of thumb.
    tuning_rows : int or None, default 500
        The size of the random sample of rows that is left out, one at a time, to choose the
        width; None for all rows. Each is predicted from all the others.
    max_rows : int or None, default 10,000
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
    width_ : float
        The bandwidth in use, in standard deviations.
    """

    def __init__(
        self,
        n_members: int = 32,
        *,
        width: float | None = None,
        tuning_rows: int | None = 500,
        max_rows: int | None = 10_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.width = width
        self.tuning_rows = tuning_rows
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def window_counts(self, X: Any) -> Array:
        """Count the training rows around each point, weighted by the kernel.

        Parameters
        ----------
        X : array-like or DataFrame of shape (points, features)
            Rows in raw units. A DataFrame's columns are matched by name.

        Returns
        -------
        ndarray of shape (points, classes)
            Fractional counts, in the order of ``classes_``.
        """
        return self._counts(self._encoded(X))

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        check_limit("tuning_rows", self.tuning_rows)
        if self.width is not None:
            check_number("width", self.width, least=1e-6, below=1e6)
        self.rows_, self.labels_ = Z.astype(float), np.eye(self._outputs)[y]
        self.width_ = self.width or self._best_width(y)
        # A member keeps one quantile of each class's gamma variable wherever it is asked, so it is
        # smooth. log(quantile / α) is close to a polynomial in 1 / √α.
        sobol = qmc.Sobol(self._outputs, seed=rng).random_base2(int(self.n_members).bit_length())
        levels = sobol[: self.n_members, class_ranks(y, self._outputs)]
        levels = levels.clip(_MIN_LEVEL, 1 - _MIN_LEVEL)
        nodes = chebpts1(3 * _DEGREE)
        alpha = (2 / (nodes[:, None] + 1)) ** 2
        curves = chebfit(nodes, np.log(gammaincinv(alpha, levels.T.ravel()) / alpha), _DEGREE)
        self.quantiles_ = curves.T.reshape(self._outputs, self.n_members, -1)

    def _best_width(self, y: Array) -> float:
        rows, features = self.rows_.shape
        scored = min(rows, self.tuning_rows or rows)
        widths = _CANDIDATE_FACTORS * _WIDTH_FACTOR * features**0.5 * rows ** (-1 / (features + 4))

        def work(block: slice) -> tuple[Array]:
            left_out = np.arange(scored)[block]
            each = np.arange(len(left_out))
            squares = euclidean_distances(self.rows_[left_out], self.rows_, squared=True)
            squares[each, left_out] = np.inf
            alpha = np.array([_window(squares, width) @ self.labels_ + 1 for width in widths])
            return (np.log(alpha[:, each, y[left_out]] / alpha.sum(axis=2)).T,)

        fit = by_blocks(work, scored, _BLOCK_VALUES // rows)[0].sum(axis=0)
        return float(widths[np.argmax(fit - _WIDTH_PENALTY * np.log2(_CANDIDATE_FACTORS) ** 2)])

    def _counts(self, Z: Array) -> Array:
        lengths = np.einsum("ij,ij->i", self.rows_, self.rows_)

        def work(block: slice) -> tuple[Array]:
            points = Z[block].astype(float)
            squares = -2 * points @ self.rows_.T + lengths + (points**2).sum(axis=1, keepdims=True)
            return (_window(squares, self.width_) @ self.labels_,)

        return by_blocks(work, len(Z), _BLOCK_VALUES // len(self.rows_))[0]

    def _counts_on(self, grid: Grid) -> Array:
        """The window is a product over the features, so it factors over a map's two axes."""

        def factor(edge: Array, features: Array) -> Array:
            squares = np.zeros((len(edge), len(self.rows_)))
            if features.any():
                points, rows = edge[:, features].astype(float), self.rows_[:, features]
                squares = euclidean_distances(points, rows, squared=True)
            return _window(squares, self.width_)

        across, down = factor(grid.along_x, ~grid.follows_y), factor(grid.along_y, grid.follows_y)
        counts = [down[:, own] @ across[:, own].T for own in self.labels_.T > 0]
        return np.stack(counts, axis=2).reshape(-1, self._outputs)

    def _draws(self, counts: Array) -> Array:
        alpha = np.ascontiguousarray(counts.T) + 1
        basis = chebvander(2 / np.sqrt(alpha) - 1, _DEGREE)
        log_gamma = self.quantiles_.astype(alpha.dtype) @ basis.mT + np.log(alpha)[:, None]
        return probabilities(log_gamma.transpose(1, 0, 2))

    def _members(self, Z: Array) -> Array:
        return self._draws(self._counts(Z))

    def _relative_likelihood(self, Z: Array) -> Uncertainty:
        return relative_likelihood(*self._counts(Z).T)

    def _assess_grid(self, grid: Grid, measure: str, weights: Array) -> Parts:
        counts = self._counts_on(grid)
        likelihood = partial(relative_likelihood, *counts.T)
        return assess_cells(
            self, self._draws, counts.astype(np.float32), measure, weights, likelihood
        )


def _window(squares: Array, width: float) -> Array:
    return np.exp(np.clip(squares / (-2 * width**2), _MIN_EXPONENT, 0))
