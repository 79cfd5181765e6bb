"""Sparse Gaussian processes whose members are draws from a variational posterior."""

from typing import Any

import numpy as np

from ...blocks import by_blocks
from ...results import Array
from ..base import Classifier, Ensemble, Parts, Regressor
from ..grid import Grid
from .inference import infer
from .kernel import Coverage, rbf_factors
from .latent import Latent, Prior
from .logits import entropy_summary, probabilities
from .sites import class_sites, number_sites

_BLOCK_VALUES = 600_000


class _GP(Ensemble):
    """The amplitude, and a length scale for each feature, are learnt from the evidence."""

    max_rows = 20_000
    latents_: list[Latent]
    coverage_: Coverage

    def __init__(
        self, n_members: int = 100, *, weighting: str = "equal", random_state: Any = 0
    ) -> None:
        self.n_members = n_members
        self.weighting = weighting
        self.random_state = random_state

    def _draws(self, kernels: list[Array], emptiness: Array, dtype: type) -> Array:
        """The members' functions, (functions, members, points), from each latent's kernel."""
        raise NotImplementedError

    def _answers(self, draws: Array) -> Array:
        raise NotImplementedError

    def _summary(self, draws: Array, measure: str, weights: Array) -> Parts:
        return self._reduce(self._answers(draws), measure, weights)

    def _draws_at(self, Z: Array) -> Array:
        kernels = [latent.kernel(Z) for latent in self.latents_]
        return self._draws(kernels, self.coverage_.at(Z), float)

    def _members(self, Z: Array) -> Array:
        return self._answers(self._draws_at(Z))

    @property
    def _block(self) -> int:
        return max(_BLOCK_VALUES // (self.n_members * self._outputs), 64)

    def _assess(self, Z: Array, measure: str, weights: Array) -> Parts:
        def work(block: slice) -> Parts:
            return self._summary(self._draws_at(Z[block]), measure, weights)

        return tuple(by_blocks(work, len(Z), self._block))

    def _assess_grid(self, grid: Grid, measure: str, weights: Array) -> Parts:
        factors = [rbf_factors(grid, latent.centres, latent.lengths) for latent in self.latents_]
        emptiness = self.coverage_.on(grid)

        def work(rows: slice) -> Parts:
            kernels = [
                (down[rows, None] * across).reshape(-1, across.shape[1]) for across, down in factors
            ]
            draws = self._draws(kernels, emptiness[rows].ravel(), np.float32)
            return self._summary(draws, measure, weights)

        return tuple(by_blocks(work, grid.shape[0], self._block // grid.shape[1]))


class GPClassifier(Classifier, _GP):
    """Gaussian-process classification with a softmax likelihood, for any number of classes."""

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        functions = 1 if self._outputs == 2 else self._outputs
        prior = Prior(amplitude=4, limits=(1, 40), offset=2, tolerance=0.005)
        self.coverage_ = Coverage(Z)
        self.latents_ = infer(Z, y, [prior], functions, class_sites)
        # Several functions become logits such that two classes' log-odds keep their variance.
        mean, spread = (1, 1) if functions == 1 else (0.5, 0.5**0.5)
        self.latents_[0].draw(self.n_members, rng, mean, spread)

    def _draws(self, kernels: list[Array], emptiness: Array, dtype: type) -> Array:
        (latent,) = self.latents_
        ignorance = max(12, 1.5 * latent.amplitude) ** 2  # wide enough to outweigh any trend
        return latent.sample(kernels[0], emptiness * ignorance, dtype)

    def _answers(self, draws: Array) -> Array:
        return probabilities(draws)

    def _summary(self, draws: Array, measure: str, weights: Array) -> Parts:
        if measure == "entropy":
            return entropy_summary(draws, weights)
        return super()._summary(draws, measure, weights)


class GPRegressor(Regressor, _GP):
    """Two Gaussian processes: one for the mean, one for the logarithm of the noise variance."""

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        mean = Prior(amplitude=1, limits=(0.1, 30), offset=1, tolerance=1e-5)
        noise = Prior(amplitude=1, limits=(0.05, 2), offset=3, tolerance=0.001, length=0.5)
        self.coverage_ = Coverage(Z)
        self.latents_ = infer(Z, y, [mean, noise], 1, number_sites)
        self.loudest_ = float(max(self.latents_[1].beliefs()[0].max() + 1, 0))
        for latent in self.latents_:
            latent.draw(self.n_members, rng)

    def _draws(self, kernels: list[Array], emptiness: Array, dtype: type) -> Array:
        mean, noise = self.latents_
        ignorance = 2  # the prior's variance: of its amplitude, and of its offset
        return np.concatenate(
            [
                mean.sample(kernels[0], emptiness * ignorance, dtype),
                noise.sample(kernels[1], 0, dtype),
            ]
        )

    def _answers(self, draws: Array) -> Array:
        # Where noise is unknown, a log-normal's tail would dwarf the target's whole variance.
        return np.stack([draws[0], np.exp(np.minimum(draws[1], self.loudest_))], axis=-1)
