"""Sparse Gaussian processes whose members are draws from a variational posterior."""

from typing import Any

import numpy as np

from ...blocks import by_blocks
from ...errors import InputError
from ...input_checks import check_count, check_limit
from ...results import Array
from ..base import Classifier, Regressor
from ..ensemble import Ensemble, Parts
from ..grid import Grid
from .inference import infer
from .latent import Latent, Prior
from .sites import Likelihood, class_sites, regression_sites
from .softmax import entropy_summary, to_probabilities

_BLOCK_VALUES = 300_000  # members × points × classes held in memory at one time
_MIN_BLOCK_POINTS = 64

# In log-odds. The amplitude can grow large, for classes that are cleanly separable.
LOGIT_PRIOR = Prior(amplitude=4, limits=(1, 40), offset=2, tolerance=0.005)
# In standard deviations of the target. The basis may leave out very little, since what it leaves
# out would be taken for noise.
MEAN_PRIOR = Prior(amplitude=1, limits=(0.1, 30), offset=1, tolerance=1e-5)
# In log variance. The offset carries the noise level, which may be far below the target's variance.
_NOISE_PRIOR = Prior(amplitude=1, limits=(0.05, 2), offset=3, tolerance=0.001, length=0.5)

# Far from all rows the logits gain a standard deviation that must outweigh any trend, so it is a
# multiple of the amplitude. The floor makes members all but certain, in opposite directions, so
# that the uncertainty there is epistemic even where the fitted function is flat.
_FAR_STD_PER_AMPLITUDE = 1.5
_MIN_FAR_STD = 12
# Far from all rows a regression's mean regains its prior variance, of amplitude and offset.
FAR_MEAN_VARIANCE = MEAN_PRIOR.amplitude**2 + MEAN_PRIOR.offset**2
# The log noise variance is capped this far above its highest value at a training row. Where noise
# is unknown, a log-normal's tail would otherwise dwarf the target's whole variance.
_LOG_NOISE_MARGIN = 1


def _concatenated(draws: list[Array]) -> Array:
    return np.concatenate(draws) if len(draws) > 1 else draws[0]  # one alone needs no copy


class _GP(Ensemble):
    """The amplitude, and a length scale for each feature, maximise the evidence lower bound."""

    latents_: list[Latent]
    #: For each latent, the variance that it gains at a wholly unfamiliar row. Its standard
    #: deviation grows in proportion to the degree of unfamiliarity.
    far_variances_: list[float]

    def __init__(
        self,
        n_members: int = 100,
        *,
        empty_regions: bool = True,
        tuning_rows: int | None = 2_000,
        short_tuning_rows: int = 600,
        max_rows: int | None = 20_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.empty_regions = empty_regions
        self.tuning_rows = tuning_rows
        self.short_tuning_rows = short_tuning_rows
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    @property
    def _heeds_familiarity(self) -> bool:
        return self.empty_regions

    def _infer(
        self, Z: Array, y: Array, priors: list[Prior], functions: int, likelihood: Likelihood
    ) -> None:
        check_limit("tuning_rows", self.tuning_rows)
        check_count("short_tuning_rows", self.short_tuning_rows, 0)
        if not isinstance(self.empty_regions, bool | np.bool_):
            raise InputError(f"empty_regions is True or False, not {self.empty_regions!r}.")
        self.latents_ = infer(
            Z,
            y,
            priors,
            functions,
            likelihood,
            tuning_rows=self.tuning_rows,
            short_tuning_rows=self.short_tuning_rows,
        )

    def _predictions(self, draws: Array) -> Array:
        raise NotImplementedError

    def _summary(self, draws: Array, measure: str, weights: Array) -> Parts:
        return self._reduce(self._predictions(draws), measure, weights)

    def _draws_at(self, Z: Array) -> Array:
        """The members' functions, as (functions, members, points)."""
        Z, degree = (Z[:, :-1], Z[:, -1]) if self.empty_regions else (Z, np.zeros(len(Z)))
        pairs = zip(self.latents_, self.far_variances_, strict=True)
        return _concatenated([latent.sample(Z, degree**2 * variance) for latent, variance in pairs])

    def _members(self, Z: Array) -> Array:
        return self._predictions(self._draws_at(Z))

    @property
    def _block(self) -> int:
        return max(_BLOCK_VALUES // (self.n_members * self._outputs), _MIN_BLOCK_POINTS)

    def _assess(self, Z: Array, measure: str, weights: Array) -> Parts:
        def work(block: slice) -> Parts:
            return self._summary(self._draws_at(Z[block]), measure, weights)

        return tuple(by_blocks(work, len(Z), self._block))

    def _assess_grid(self, grid: Grid, measure: str, weights: Array) -> Parts:
        degree = np.zeros(grid.shape) if grid.unfamiliarity is None else grid.unfamiliarity
        pairs = zip(self.latents_, self.far_variances_, strict=True)
        samplers = [latent.on_grid(grid, degree**2 * variance) for latent, variance in pairs]

        def work(rows: slice) -> Parts:
            return self._summary(
                _concatenated([sample(rows) for sample in samplers]), measure, weights
            )

        return tuple(by_blocks(work, grid.shape[0], self._block // grid.shape[1]))


class GPClassifier(Classifier, _GP):
    """Sparse Gaussian-process classification with an RBF kernel and a softmax likelihood.

    Parameters
    ----------
    n_members : int, default 100
        The number of functions drawn from the posterior, in antithetic pairs.
    empty_regions : bool, default True
        Whether the members regain a wide prior variance at unfamiliar rows: in regions without
        training rows, and wherever ``unfamiliar`` names a cell. False gives the plain Gaussian
        process.
    tuning_rows : int or None, default 2,000
        The size of the random sample on which the kernel's amplitude and length scales are tuned;
        None for all rows. The posterior always uses all ``n_rows_`` rows.
    short_tuning_rows : int, default 600
        With at most this many rows and at most two encoded features, the kernel is tuned for half
        as many iterations, which keeps painting responsive. 0 switches this off.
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
    """

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        functions = 1 if self._outputs == 2 else self._outputs
        self._infer(Z, y, [LOGIT_PRIOR], functions, class_sites)
        # Several functions become logits such that two classes' log-odds keep their variance.
        mean, spread = (1, 1) if functions == 1 else (0.5, 0.5**0.5)
        self.latents_[0].draw(self.n_members, rng, mean, spread)
        far_std = max(_MIN_FAR_STD, _FAR_STD_PER_AMPLITUDE * self.latents_[0].amplitude)
        self.far_variances_ = [far_std**2]

    def _predictions(self, draws: Array) -> Array:
        return to_probabilities(draws)

    def _summary(self, draws: Array, measure: str, weights: Array) -> Parts:
        if measure == "entropy":
            return entropy_summary(draws, weights)
        return super()._summary(draws, measure, weights)


class GPRegressor(Regressor, _GP):
    """Heteroscedastic regression: one Gaussian process for the mean, one for the log noise.

    Parameters
    ----------
    n_members : int, default 100
        The number of functions drawn from the posterior, in antithetic pairs.
    empty_regions : bool, default True
        Whether the members regain a wide prior variance at unfamiliar rows: in regions without
        training rows, and wherever ``unfamiliar`` names a cell. False gives the plain Gaussian
        process.
    tuning_rows : int or None, default 2,000
        The size of the random sample on which the kernel's amplitude and length scales are tuned;
        None for all rows. The posterior always uses all ``n_rows_`` rows.
    short_tuning_rows : int, default 600
        With at most this many rows and at most two encoded features, the kernel is tuned for half
        as many iterations, which keeps painting responsive. 0 switches this off.
    max_rows : int or None, default 20,000
        The most rows to fit on; None for all. Given more, ``fit`` draws a random sample and gives
        a ``SamplingWarning``.
    weighting : {"equal", "likelihood"}, default "equal"
        How the members are weighted; see ``member_weights``.
    random_state : int, RandomState or None, default 0
        Seeds the fit. The result does not depend on the order of the rows.

    Attributes
    ----------
    centre_, scale_ : float
        The target's mean and standard deviation, in its own unit.
    n_rows_ : int
        The number of rows that the model was fitted on.
    """

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        self._infer(Z, y, [MEAN_PRIOR, _NOISE_PRIOR], 1, regression_sites)
        log_noise, _ = self.latents_[1].marginals()
        self.max_log_noise_ = float(max(log_noise.max() + _LOG_NOISE_MARGIN, 0))
        for latent in self.latents_:
            latent.draw(self.n_members, rng)
        self.far_variances_ = [FAR_MEAN_VARIANCE, 0]

    def _predictions(self, draws: Array) -> Array:
        log_noise = np.minimum(draws[1], self.max_log_noise_)
        return np.stack([draws[0], np.exp(log_noise)], axis=-1)
