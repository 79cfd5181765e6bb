"""Sparse Gaussian processes whose members are draws from a variational posterior."""

from typing import Any

import numpy as np

from ...blocks import by_blocks
from ...results import Array
from ..base import Classifier, Ensemble, Parts, Regressor
from ..grid import Grid
from .inference import infer
from .kernel import Coverage
from .latent import Latent, Prior
from .sites import class_sites, number_sites
from .softmax import answers, entropy_summary

_BLOCK_VALUES = 300_000


def _joined(draws: list[Array]) -> Array:
    return np.concatenate(draws) if len(draws) > 1 else draws[0]  # one alone needs no copy


class _GP(Ensemble):
    """The amplitude, and a length scale for each feature, are learnt from the evidence."""

    latents_: list[Latent]
    coverage_: Coverage
    #: For each latent, the variance that it gains where there are no rows.
    ignorance_: list[float]

    def __init__(
        self,
        n_members: int = 100,
        *,
        max_rows: int | None = 20_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def _answers(self, draws: Array) -> Array:
        raise NotImplementedError

    def _summary(self, draws: Array, measure: str, weights: Array) -> Parts:
        return self._reduce(self._answers(draws), measure, weights)

    def _draws_at(self, Z: Array) -> Array:
        """The members' functions, as (functions, members, points)."""
        emptiness = self.coverage_.at(Z)
        pairs = zip(self.latents_, self.ignorance_, strict=True)
        return _joined([latent.sample(Z, emptiness * most) for latent, most in pairs])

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
        emptiness = self.coverage_.on(grid)
        pairs = zip(self.latents_, self.ignorance_, strict=True)
        samplers = [latent.on_grid(grid, emptiness * most) for latent, most in pairs]

        def work(rows: slice) -> Parts:
            return self._summary(_joined([sample(rows) for sample in samplers]), measure, weights)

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
        self.ignorance_ = [max(12, 1.5 * self.latents_[0].amplitude) ** 2]  # outweighs any trend

    def _answers(self, draws: Array) -> Array:
        return answers(draws)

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
        self.ignorance_ = [2, 0]  # the mean's prior variance: of its amplitude, and of its offset

    def _answers(self, draws: Array) -> Array:
        # Where noise is unknown, a log-normal's tail would dwarf the target's whole variance.
        return np.stack([draws[0], np.exp(np.minimum(draws[1], self.loudest_))], axis=-1)
