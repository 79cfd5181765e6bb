"""Latent functions that share one RBF kernel, inferred variationally.

The likelihood enters through Gaussian *sites*, in natural parameters: for each row, the curvature
of its expected log likelihood (a precision) and a shift (precision × mean). Given the sites, the
posterior is a linear regression on the kernel's basis, and the evidence has a closed-form gradient.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import ndtri

from ...results import Array
from ..grid import Grid
from ..rbf import rbf, rbf_factors
from .kernel import inducing_rows

_NEGLIGIBLE = 1e-4  # roughly, the variance that an SVD mode must carry on a map to be kept
# Bounds on the share of the kernel's variance that the basis leaves out: enough to keep its
# Cholesky factor well conditioned, and never so much that the basis stops resembling the kernel.
_RESIDUAL_SHARES = 1e-9, 0.05
# Adam's 1 - β₁ and 1 - β₂, with short memories because there are only a few dozen steps. The large
# ε makes a small gradient give a small step, so that the result is smooth in the data.
_MOMENT_1_RATE, _MOMENT_2_RATE, _ADAM_EPSILON = 0.5, 0.3, 0.1


@dataclass(frozen=True)
class Prior:
    """The prior of a latent function, in standardised units."""

    #: The centre of a weak log-normal prior, and hard limits around it.
    amplitude: float
    limits: tuple[float, float]
    #: The standard deviation of a constant term.
    offset: float
    #: Variance that the basis may leave out.
    tolerance: float
    #: The centre of a weak log-normal prior on the length scale of a single feature.
    length: float = 1.0


class Latent:
    """f(x) = [amplitude Φ(x), offset] · w with w ~ N(0, I), plus what the basis Φ leaves out."""

    def __init__(self, prior: Prior, features: int) -> None:
        self.prior = prior
        # Distances grow with the root of the features. Lengths start short, because from long
        # ones a fine pattern looks like noise and the evidence has no gradient towards it.
        self._centre = np.log([prior.amplitude, *[prior.length * features**0.5] * features])
        self.scales = np.log([prior.amplitude, *[max(features, 2) ** 0.5 / 2] * features])
        self._moment_1 = np.zeros_like(self.scales)
        self._moment_2 = np.zeros_like(self.scales)
        self._steps = 0

    @property
    def amplitude(self) -> float:
        return float(np.exp(self.scales[0]))

    @property
    def lengths(self) -> Array:
        return np.exp(self.scales[1:])

    def select_basis(self, candidates: Array, most: int, slack: float = 1.0) -> None:
        """Choose at most ``most`` inducing rows for the current kernel."""
        points = candidates / self.lengths
        tolerance = np.clip(slack * self.prior.tolerance / self.amplitude**2, *_RESIDUAL_SHARES)
        rows, self.whitener = inducing_rows(points, most, tolerance)
        self.centres, self._inducing = points[rows], rows

    def design(self, kernel: Array) -> tuple[Array, Array]:
        """From k(x, centres): the regression's features, and the variance that they leave out."""
        features = np.empty((len(kernel), len(self.centres) + 1))
        basis = np.matmul(kernel, self.amplitude * self.whitener, out=features[:, :-1])
        features[:, -1] = self.prior.offset
        return features, np.maximum(self.amplitude**2 - np.einsum("ij,ij->i", basis, basis), 0)

    def set_rows(self, Z: Array) -> None:
        """Set the rows that the following sites belong to."""
        self._points = Z / self.lengths
        self._kernel = rbf(self._points, self.centres)
        self._features, self._left_out = self.design(self._kernel)

    def infer(self, curvature: Array, shift: Array, step: float = 0.0) -> tuple[Array, Array]:
        """Sites, as (functions, rows) -> the posterior's means and variances at those rows.

        With a ``step``, the kernel's log scales then take a gradient step of that size.
        """
        features = self._features
        means, variances = np.empty_like(shift), np.empty_like(shift)
        by_features = np.zeros_like(features) if step else None
        self.weights, self.roots = [], []
        for k in range(len(shift)):
            scaled = features * np.sqrt(curvature[k])[:, None]
            precision = scaled.T @ scaled
            precision.flat[:: len(precision) + 1] += 1
            root = lapack.dtrtri(lapack.dpotrf(precision)[0])[0]  # covariance = root @ root.T
            spread = features @ root
            weights = root @ (shift[k] @ spread)
            means[k] = features @ weights
            variances[k] = np.einsum("ij,ij->i", spread, spread) + self._left_out
            self.weights.append(weights)
            self.roots.append(root)
            if by_features is not None:
                by_features += np.outer(shift[k] - curvature[k] * means[k], weights)
                by_features -= curvature[k][:, None] * (spread @ root.T)
        if len(shift) > 1:  # classes' logits: adding one function to all of them changes nothing
            means -= means.mean(axis=0)
            self.weights = list(self.weights - np.mean(self.weights, axis=0))
        if by_features is not None:
            share = 0.5 if len(shift) > 1 else 1.0  # each pair of classes is counted twice
            gradient = self._gradient(by_features[:, :-1], curvature.sum(axis=0))
            self._adam_step(share * gradient, step)
        return means, variances

    def marginals(self) -> tuple[Array, Array]:
        """Return the posterior's means and variances at the rows of ``set_rows``."""
        spreads = [np.square(self._features @ root).sum(axis=1) for root in self.roots]
        return np.array(self.weights) @ self._features.T, np.array(spreads) + self._left_out

    def _gradient(self, by_features: Array, curvature: Array) -> Array:
        """The evidence bound's gradient in log amplitude and log lengths."""
        basis, points, centres = self._features[:, :-1], self._points, self.centres
        by_amplitude = np.einsum("ij,ij->", by_features, basis) - curvature @ self._left_out
        by_features = by_features + curvature[:, None] * basis
        rows = (by_features @ (self.amplitude * self.whitener.T)) * self._kernel
        inner = self.whitener @ (basis.T @ by_features) @ self.whitener.T
        inner *= self._kernel[self._inducing]
        by_length = _squares(rows, points, centres) - 0.5 * _squares(inner, centres, centres)
        return np.array([by_amplitude, *by_length])

    def _adam_step(self, gradient: Array, step: float) -> None:
        """One step of Adam: smooth in the data, so a painted point does not make the map jump."""
        away = self.scales - self._centre
        lengths = away[1:]
        lengths[lengths > 0] /= len(lengths)  # among many features, expect some to be irrelevant
        gradient = gradient - away
        self._steps += 1
        self._moment_1 += _MOMENT_1_RATE * (gradient - self._moment_1)
        self._moment_2 += max(_MOMENT_2_RATE, 1 / self._steps) * (gradient**2 - self._moment_2)
        self.scales += step * self._moment_1 / np.sqrt(self._moment_2 + _ADAM_EPSILON)
        self.scales[0] = np.clip(self.scales[0], *np.log(self.prior.limits))

    def draw(
        self, members: int, rng: np.random.Generator, mean: float = 1, spread: float = 1
    ) -> None:
        """Fix the members, as ``coefficients`` of shape (functions, members, features + 1)."""
        self.coefficients = np.zeros((len(self.weights), members, len(self.centres) + 2))
        for k, (weights, root) in enumerate(zip(self.weights, self.roots, strict=True)):
            noise = spread * antithetic_noise(members, len(weights) + 1, rng)
            self.coefficients[k, :, :-1] = mean * weights + noise[:, 1:] @ root.T
            self.coefficients[k, :, -1] = noise[:, 0]
        del self._points, self._kernel, self._features, self._left_out, self.roots

    def sample(self, Z: Array, extra: Array) -> Array:
        """(functions, members, points), with ``extra`` variance on top of the posterior's."""
        features, left_out = self.design(rbf(Z / self.lengths, self.centres))
        return self.coefficients @ np.column_stack([features, np.sqrt(left_out + extra)]).T

    def on_grid(self, grid: Grid, extra: Array) -> Callable[[slice], Array]:
        """``sample`` at the cells of any of a grid's rows, in single precision.

        Along a row, every basis function is a combination of the same few SVD modes. Members are
        expressed in those modes too, and only the last product touches each cell.
        """
        across, down = rbf_factors(grid, self.centres, self.lengths)
        to_basis = self.amplitude * self.whitener
        modes, singular, mixes = np.linalg.svd(across, full_matrices=False)
        kept = singular * self.amplitude * np.abs(to_basis).max() > _NEGLIGIBLE
        modes, mixes = modes[:, kept].T, (singular[:, None] * mixes)[kept]
        functions, members, size = self.coefficients.shape
        coefficients = self.coefficients.reshape(-1, size).astype(np.float32)
        coefficients[:, -2] *= self.prior.offset

        def sample(rows: slice) -> Array:
            basis = (down[rows, None] * mixes) @ to_basis
            spanned = np.einsum("iwx,wx->ix", basis @ basis.mT @ modes, modes)
            left_out = np.maximum(self.amplitude**2 - spanned, 0)
            height, width = left_out.shape
            left = np.empty((height, len(coefficients), len(modes) + 2), np.float32)
            left[..., :-2] = coefficients[:, :-2] @ basis.astype(np.float32).mT
            left[..., -2:] = coefficients[:, -2:]
            right = np.ones((height, len(modes) + 2, width), np.float32)
            right[:, :-2], right[:, -1] = modes, np.sqrt(left_out + extra[rows])
            values = np.empty((len(coefficients), height, width), np.float32)
            np.matmul(left, right, out=values.swapaxes(0, 1))
            return values.reshape(functions, members, -1)

        return sample


def _squares(weights: Array, a: Array, b: Array) -> Array:
    """Σ_ij weights_ij (a_i - b_j)², for each coordinate."""
    cross = np.einsum("ij,ij->j", a, weights @ b)
    return weights.sum(axis=1) @ a**2 - 2 * cross + weights.sum(axis=0) @ b**2


def antithetic_noise(members: int, size: int, rng: np.random.Generator) -> Array:
    """Draw standard normal noise in antithetic pairs, orthogonalised as far as possible.

    Plain draws make maps blotchy. The first column, which alone acts far from the data, holds
    evenly spaced quantiles.
    """
    pairs = members // 2
    quantiles = rng.permutation(ndtri(0.5 + (np.arange(pairs) + 0.5) / (2 * max(pairs, 1))))
    noise = rng.normal(size=(size, pairs)).T
    noise[:, 0] = quantiles * np.sign(noise[:, 0])
    for start in range(0, size if pairs else 0, max(pairs, 1)):
        q, r = np.linalg.qr(noise[:, start : start + pairs])
        noise[:, start : start + pairs] = q * np.sign(np.diag(r)) * np.sqrt(pairs)
    return np.vstack([noise, -noise, np.zeros((members % 2, size))])
