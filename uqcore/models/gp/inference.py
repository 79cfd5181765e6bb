"""Alternate between the rows' sites, the posterior and the kernel's scales until they agree."""

from collections.abc import Callable

import numpy as np

from ...results import Array
from .latent import Latent, Prior
from .sites import Pairs

_TUNING_ROWS = 2_000
_DAMPING = 0.7  # whole steps oscillate where classes are separable
_SETTLED = 0.01  # posterior standard deviations
_MOST_TURNS = 30


def infer(
    Z: Array, y: Array, priors: list[Prior], functions: int, tell: Callable[[Array, Pairs], Pairs]
) -> list[Latent]:
    """Fit one ``Latent`` of ``functions`` functions for each prior, to rows in random order."""
    Z = Z.astype(float)
    rows, features = Z.shape
    latents = [Latent(prior, features) for prior in priors]
    few = min(rows, _TUNING_ROWS)
    nothing = np.zeros((functions, few))
    sites = tell(y[:few], [(nothing, nothing)] * len(priors))

    def turn(y: Array, step: float = 0.0) -> Pairs:
        beliefs = [latent.infer(*site, step) for latent, site in zip(latents, sites, strict=True)]
        sites[:] = [
            (old[0] + _DAMPING * (new[0] - old[0]), old[1] + _DAMPING * (new[1] - old[1]))
            for old, new in zip(sites, tell(y, beliefs), strict=True)
        ]
        return beliefs

    # Tune the kernel on a rough basis, finer towards the end. Few rows in the plane have less to
    # say, and say it sooner.
    size = _basis_size(few * functions, budget=np.clip(2e4 * rows, 2e7, 2e8))
    turns, candidates = (14, Z[:128]) if features <= 2 and rows <= 600 else (28, Z)
    turns *= len(priors)  # a mean and a noise level each have to wait for the other
    for done in range(turns):
        most = size if done > 0.7 * turns else max(size // 2, min(size, 80))
        for latent in latents:
            latent.span(candidates[: 2 * most], most, slack=min(10, 3_000 / few))
            latent.look_at(Z[:few])
        turn(y[:few], step=0.6 * (1 - done / turns) if done else 0.0)

    size = _basis_size(rows * functions, budget=5e8)
    for latent, site in zip(latents, sites, strict=True):
        latent.span(Z[: 4 * size], size)
        latent.look_at(Z[:few])
        if rows > few:
            latent.infer(*site)
            latent.look_at(Z)
    if rows > few:
        sites[:] = tell(y, [latent.beliefs() for latent in latents])

    beliefs = turn(y)
    for _ in range(_MOST_TURNS):
        before, beliefs = beliefs, turn(y)
        moves = [
            np.mean(np.abs(mean - old) / np.sqrt(variance))
            for (old, _), (mean, variance) in zip(before, beliefs, strict=True)
        ]
        if max(moves) < _SETTLED:
            break
    return latents


def _basis_size(values: int, budget: float) -> int:
    """A turn costs values × size²: as many basis functions as the budget pays for."""
    return int(np.clip((budget / values) ** 0.5, 48, 256))
