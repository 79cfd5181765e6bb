"""The stack's three families. Each predicts the rows that it held out, and then draws members.

Members are logits or means, as (outputs, members, points). Rows in time are predicted by further
fits to their past alone, which are no members: they know too little of the latest rows.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
from scipy.special import ndtri, softmax

from ...results import Array
from .. import mlp
from ..folds import going_forward, out_of_fold
from ..gp import LOGIT_PRIOR, MEAN_PRIOR
from ..gp.inference import infer
from ..gp.latent import antithetic_noise
from ..gp.sites import class_sites, constant_noise_sites
from ..losses import Objective
from ..noise import Fits, Learner
from ..trees import boost

# Two folds' fits share three quarters of their rows, so the spread of their logits understates how
# far a fit is from the best of its family. The jackknife widens it by √(folds − 1) = 2. Much of the
# networks' spread comes from their random starts, which averaging removes, so they get less. Means
# are not widened: there the disagreement between families already covers the error.
_TREE_WIDENING, _NETWORK_WIDENING = 2, 1.3
# For tuning the kernel, this share of a numeric target is clipped at each end. Otherwise it learns
# to draw a spike through one freak value.
_TAIL = 0.003
# The kernel is tuned on half of the rows, up to this many. Each length scale flatters the
# held-out predictions of those rows a little, so they count less once there are more features.
_MAX_TUNING_ROWS, _HARMLESS_FEATURES = 1_000, 4
_HIDDEN, _PENALTY = (32, 32), 0.03
_KNOTS = 33
_LOWEST_LOGIT = -15  # below the highest


class Family(Protocol):
    #: (outputs, rows): for each training row, the outputs of a fit that did not see its target.
    held_out: Array

    def own_error(self, Z: Array, weight: float) -> Array:
        """Return the variance that the family adds to each row's held-out error of a mean."""

    def draw(self, members: int, sharpness: float, rng: np.random.Generator) -> None:
        """Fix the members, with their mean's logits multiplied by ``sharpness``."""

    def __call__(self, Z: Array) -> Array:
        """Return the members' outputs."""


def _tuning_rows(Z: Array) -> int:
    return min((len(Z) + 1) // 2, _MAX_TUNING_ROWS)


def row_weights(Z: Array) -> Array:
    """Return how far each row's held-out predictions can be trusted to compare the families."""
    return np.where(np.arange(len(Z)) < _tuning_rows(Z), min(_HARMLESS_FEATURES / Z.shape[1], 1), 1)


def _moderation(variance: Array) -> Array:
    """How far a mean log-odds exceeds the log-odds of the mean probability (MacKay 1992)."""
    return np.sqrt(1 + np.pi / 8 * variance)


def _contenders(logits: Array) -> Array:
    """Return probabilities from (classes, points) of logits, with none exactly 0 or 1."""
    return softmax(np.maximum(logits - logits.max(axis=0), _LOWEST_LOGIT), axis=0)


def _contest_variance(logits: Array, variances: Array) -> Array:
    """Return the variance of two classes' log-odds, from (outputs, points) of independent logits.

    Pairs count by their probabilities. A class out of the running may vary a lot, to no effect.
    """
    if len(logits) == 1:
        return variances[0]
    p = _contenders(logits)
    return 2 * np.average(variances, axis=0, weights=p * (1 - p))


def _drawn_contest_variance(logits: Array, offsets: Array) -> Array:
    """The same from (outputs, members, points) of offsets, which may be correlated."""
    squares = np.einsum("kmp,kmp->kp", offsets, offsets) / offsets.shape[1]
    if len(logits) == 1:
        return squares[0]
    p = _contenders(logits)
    shared = np.square(np.einsum("kp,kmp->mp", p, offsets)).mean(axis=0)
    return 2 * np.maximum((p * squares).sum(axis=0) - shared, 0) / (p * (1 - p)).sum(axis=0)


class Unskew:
    """Moves each feature half way to its normal scores, for the families that assume smoothness.

    For a mean it does nothing: a skewed target is often linear in features that are as skewed.
    """

    def __init__(self, Z: Array, objective: Objective) -> None:
        self.knots = {}
        for position, column in enumerate(() if objective.is_mean else Z.T):
            values, counts = np.unique(column, return_counts=True)
            if len(values) > 2:
                scores = ndtri((np.cumsum(counts) - counts / 2) / len(column))
                scores -= np.average(scores, weights=counts)
                scores /= np.average(scores**2, weights=counts) ** 0.5
                even = np.searchsorted(scores, np.linspace(scores[0], scores[-1], _KNOTS))
                self.knots[position] = values[np.unique(even)], scores[np.unique(even)]

    def __call__(self, Z: Array) -> Array:
        moved = Z.astype(float, order="F")
        for position, knots in self.knots.items():
            moved[:, position] = (moved[:, position] + np.interp(moved[:, position], *knots)) / 2
        return moved


class Process:
    """A Gaussian process. One fit serves all folds: a fold is left out by muting its sites."""

    def __init__(
        self,
        Z: Array,
        objective: Objective,
        held_out: Array,
        later: Array,
        rng: np.random.Generator,
    ) -> None:
        y, functions = objective.y, len(objective.start)
        is_mean = objective.is_mean
        prior, sites = (MEAN_PRIOR, constant_noise_sites) if is_mean else (LOGIT_PRIOR, class_sites)
        tuned = _tuning_rows(Z)
        self.unskew = Unskew(Z, objective)
        tame = np.clip(y, *np.quantile(y, [_TAIL, 1 - _TAIL])) if is_mean else y
        (self.latent,) = infer(self.unskew(Z), tame, [prior], functions, sites, tuning_rows=tuned)
        ((curvature, shift),) = sites(y, [self.latent.marginals()])
        if is_mean:
            self.latent.infer(curvature, shift)
        muted, folds = np.r_[held_out, later], len(held_out)
        fits = [copy(self.latent).infer(curvature * kept, shift * kept) for kept in ~muted]
        mean, variance = (
            going_forward(out_of_fold(part[:folds], held_out), part[folds:], later)
            for part in np.swapaxes(fits, 0, 1)
        )
        self.share = 1 if functions == 1 else 0.5  # see ``class_sites``
        self.held_out, self._variance = self.share * mean, variance[0]
        if not is_mean:
            self.held_out /= _moderation(_contest_variance(self.held_out, self.share * variance))

    def own_error(self, Z: Array, weight: float) -> Array:
        return weight * self._variance

    def draw(self, members: int, sharpness: float, rng: np.random.Generator) -> None:
        self.latent.draw(members, rng, sharpness * self.share, self.share**0.5)

    def __call__(self, Z: Array) -> Array:
        return self.latent.sample(self.unskew(Z), np.zeros(len(Z)))


class Refitted:
    """A learner that is fitted once for each fold. Members are drawn around those fits."""

    def __init__(
        self,
        learner: Learner,
        widening: float,
        Z: Array,
        objective: Objective,
        held_out: Array,
        later: Array,
        rng: np.random.Generator,
    ) -> None:
        self.fits, self.held_out = learner(Z, objective, held_out, rng)
        if len(later):
            earlier, _ = learner(Z, objective, later, rng)
            self.held_out = going_forward(self.held_out, earlier(Z), later)
        self.folds, self.is_mean = len(held_out), objective.is_mean
        self.widening = 1 if self.is_mean else widening

    def own_error(self, Z: Array, weight: float) -> Array:
        """The members' spread, and what a single fit loses against the average of all."""
        return (weight + weight**2) * self.fits(Z)[:, 0].var(axis=0)

    def draw(self, members: int, sharpness: float, rng: np.random.Generator) -> None:
        self.sharpness = sharpness
        self.mixtures = antithetic_noise(members, self.folds, rng)
        self.mixtures *= self.widening / self.folds**0.5

    def __call__(self, Z: Array) -> Array:
        outputs = self.sharpness * self.fits(Z).swapaxes(0, 1)
        centre = outputs.mean(axis=1, keepdims=True)
        members = self.mixtures @ (outputs - centre)
        if not self.is_mean:  # the spread must not flatten the calibrated probabilities
            centre *= _moderation(_drawn_contest_variance(centre[:, 0], members))
        members += centre
        return members


@dataclass(frozen=True)
class _Networks:
    unskew: Unskew
    layers: list[Array]

    def __call__(self, Z: Array) -> Array:
        return mlp.predict(self.layers, self.unskew(Z))


def networks(
    Z: Array, objective: Objective, held_out: Array, rng: np.random.Generator
) -> tuple[Fits, Array]:
    """Train a network for each fold, and stop it by that fold."""
    unskew = Unskew(Z, objective)
    layers, _ = mlp.train(
        unskew(Z).astype(np.float32),
        objective.y,
        objective.loss,
        _positions(held_out),
        _positions(~held_out),
        widths=[*_HIDDEN, len(objective.start)],
        steps=mlp.default_steps(len(Z)),
        penalty=_PENALTY,
        masks=None,
        rng=rng,
    )
    fits = _Networks(unskew, layers)
    return fits, out_of_fold(fits(Z), held_out)


def _positions(masks: Array) -> Array:
    """Each mask's rows, of which some are repeated to make all as long as the longest."""
    return np.array([np.resize(np.flatnonzero(mask), masks.sum(axis=1).max()) for mask in masks])


#: By their names in ``MODELS``.
FAMILIES: dict[str, Callable[[Array, Objective, Array, Array, np.random.Generator], Family]] = {
    "gp": Process,
    "boosting": partial(Refitted, boost, _TREE_WIDENING),
    "deep-ensemble": partial(Refitted, networks, _NETWORK_WIDENING),
}
