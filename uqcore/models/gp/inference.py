"""Variational inference: alternate between the sites, the posterior and the kernel's scales."""

import numpy as np

from ...results import Array
from .latent import Latent, Prior
from .sites import Likelihood, Pairs

_DAMPING = 0.7  # undamped site updates oscillate where classes are separable

# Tuning the kernel. These are iterations for each latent, since in regression the mean and the
# noise level each converge only as the other does.
_TUNING_ITERATIONS = 28
_FIRST_STEP = 0.6  # in log scales; the step falls linearly to zero
# The short schedule, for few rows in a plane: there are at most three scales to find, and a refit
# has to keep up with painting. It chooses the inducing rows among fewer candidates. On the toy
# worlds with 300 rows it about halves the time of a fit, and adds under 0.001 bit of log loss.
_SHORT_ITERATIONS, _SHORT_CANDIDATES, _SHORT_MAX_FEATURES = 14, 128, 2
# For speed, this share of the iterations uses half the basis, though no fewer functions than this.
_COARSE_SHARE, _MIN_COARSE_BASIS = 0.7, 80
# While tuning, the basis may leave out this many times the prior's tolerance. The variance left
# out adds up over the rows in the evidence bound, so the factor is also capped in their sum.
_MAX_SLACK, _MAX_TOTAL_SLACK = 10, 3_000

# An iteration costs rows × functions × basis size². These budgets for that product set the size of
# the basis, and so bound the time of a fit. Tuning has many iterations and gets the smaller one.
_TUNING_BUDGET_PER_ROW, _TUNING_BUDGET = 2e4, (2e7, 2e8)
_FINAL_BUDGET = 5e8
_BASIS_SIZES = 48, 256
# Candidate rows for each basis function. Choosing among them costs their number squared.
_TUNING_CANDIDATES, _FINAL_CANDIDATES = 2, 4

# With the kernel fixed, iterate until the means move by less than this many posterior standard
# deviations on average.
_CONVERGED = 0.01
_MAX_ITERATIONS = 30


def infer(
    Z: Array,
    y: Array,
    priors: list[Prior],
    functions: int,
    likelihood: Likelihood,
    *,
    tuning_rows: int | None,
    short_tuning_rows: int = 0,
) -> list[Latent]:
    """Fit one ``Latent`` of ``functions`` functions for each prior.

    The rows are in random order, so that the first ones are a random sample.
    """
    Z = Z.astype(float)
    rows, features = Z.shape
    latents = [Latent(prior, features) for prior in priors]
    tuned = min(rows, tuning_rows or rows)
    zeros = np.zeros((functions, tuned))
    sites = likelihood(y[:tuned], [(zeros, zeros)] * len(priors))

    def iterate(y: Array, step: float = 0.0) -> Pairs:
        marginals = [latent.infer(*site, step) for latent, site in zip(latents, sites, strict=True)]
        sites[:] = [
            (old[0] + _DAMPING * (new[0] - old[0]), old[1] + _DAMPING * (new[1] - old[1]))
            for old, new in zip(sites, likelihood(y, marginals), strict=True)
        ]
        return marginals

    short = features <= _SHORT_MAX_FEATURES and rows <= short_tuning_rows
    iterations = len(priors) * (_SHORT_ITERATIONS if short else _TUNING_ITERATIONS)
    candidates = Z[: min(tuned, _SHORT_CANDIDATES) if short else tuned]
    fine = _basis_size(tuned * functions, np.clip(_TUNING_BUDGET_PER_ROW * rows, *_TUNING_BUDGET))
    coarse = max(fine // 2, min(fine, _MIN_COARSE_BASIS))
    slack = min(_MAX_SLACK, _MAX_TOTAL_SLACK / tuned)
    for done in range(iterations):
        size = fine if done > _COARSE_SHARE * iterations else coarse
        for latent in latents:
            latent.select_basis(candidates[: _TUNING_CANDIDATES * size], size, slack)
            latent.set_rows(Z[:tuned])
        iterate(y[:tuned], step=_FIRST_STEP * (1 - done / iterations) if done else 0.0)

    size = _basis_size(rows * functions, _FINAL_BUDGET)
    for latent, site in zip(latents, sites, strict=True):
        latent.select_basis(Z[: _FINAL_CANDIDATES * size], size)
        latent.set_rows(Z[:tuned])
        if rows > tuned:
            latent.infer(*site)
            latent.set_rows(Z)
    if rows > tuned:
        sites[:] = likelihood(y, [latent.marginals() for latent in latents])

    marginals = iterate(y)
    for _ in range(_MAX_ITERATIONS):
        before, marginals = marginals, iterate(y)
        moves = [
            np.mean(np.abs(mean - old) / np.sqrt(variance))
            for (old, _), (mean, variance) in zip(before, marginals, strict=True)
        ]
        if max(moves) < _CONVERGED:
            break
    return latents


def _basis_size(values: int, budget: float) -> int:
    """Return the largest size for which values × size² is within the budget."""
    return int(np.clip((budget / values) ** 0.5, *_BASIS_SIZES))
