"""What networks and boosted trees minimise. Outputs have the shape (fits, outputs, rows)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..results import Array

#: Outputs and targets -> each row's negative log likelihood, and its gradient in the outputs.
Loss = Callable[[Array, Array], tuple[Array, Array]]

_MIN_VARIANCE = 1e-4  # of the target's variance, so that the Gaussian loss is bounded below
# Squared errors count as under noise of a tenth of the target's variance. That puts them on the
# scale of the other losses, for which penalties and tolerances are set.
_PRECISION = 10
_MAX_LOG_VARIANCE = 20  # in both directions; keeps ``exp`` finite in single precision


def cross_entropy(logits: Array, y: Array) -> tuple[Array, Array]:
    shifted = logits - logits.max(axis=1, keepdims=True)
    odds = np.exp(shifted)
    total = odds.sum(axis=1)
    one_hot = y[:, None] == np.arange(logits.shape[1])[:, None]
    return np.log(total) - (shifted * one_hot).sum(axis=1), odds / total[:, None] - one_hot


def logistic(log_odds: Array, y: Array) -> tuple[Array, Array]:
    """The cross-entropy of two classes, from the log-odds of the second."""
    sign = (1 - 2 * y[:, None]).astype(log_odds.dtype)
    against = sign * log_odds
    return _softplus(against)[:, 0], sign * (0.5 + 0.5 * np.tanh(against / 2))


def squared_error(means: Array, y: Array) -> tuple[Array, Array]:
    error = means - y[:, None]
    return _PRECISION / 2 * error[:, 0] ** 2, _PRECISION * error


def noise_loss(log_variances: Array, squares: Array) -> tuple[Array, Array]:
    """The Gaussian loss in the log variance alone, given the squared errors."""
    bounded = np.clip(log_variances, -_MAX_LOG_VARIANCE, _MAX_LOG_VARIANCE)
    ratio = squares[:, None] * np.exp(-bounded)
    return (bounded + ratio)[:, 0] / 2, (1 - ratio) / 2


def mean_and_variance(outputs: Array) -> tuple[Array, Array]:
    return outputs[:, 0], _softplus(outputs[:, 1]) + _MIN_VARIANCE


def gaussian(outputs: Array, y: Array) -> tuple[Array, Array]:
    mean, variance = mean_and_variance(outputs)
    by_mean = (mean - y) / variance
    by_variance = (1 / variance - by_mean**2) / 2 * expit(outputs[:, 1])
    return (np.log(variance) + by_mean * (mean - y)) / 2, np.stack([by_mean, by_variance], axis=1)


def _softplus(x: Array) -> Array:
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


@dataclass(frozen=True)
class Objective:
    """A target with its loss, and what Newton's method needs to minimise that."""

    y: Array
    loss: Loss
    #: The loss's gradient -> its second derivative in each output.
    curvature: Callable[[Array], Array]
    #: The outputs before anything is learnt from the features.
    start: Array
    #: The curvature of about one row, which shrinks the leaves of a tree towards zero.
    ridge: float

    @property
    def is_mean(self) -> bool:
        return self.loss is squared_error

    @classmethod
    def of_classes(cls, y: Array, classes: int) -> Objective:
        """Two classes have one output, the log-odds of the second. More have a logit each."""
        logits = np.log(np.bincount(y, minlength=classes) + 0.5)
        if classes == 2:
            return cls(y, logistic, _bernoulli_variance, np.diff(logits), 0.3)
        return cls(y, cross_entropy, _bernoulli_variance, logits - logits.mean(), 0.3)

    @classmethod
    def of_means(cls, y: Array) -> Objective:
        start = y.mean(keepdims=True)
        return cls(y.astype(np.float32), squared_error, _precision, start, _PRECISION)

    @classmethod
    def of_noise(cls, squares: Array) -> Objective:
        """For squared errors of mean 1. One says little about a variance, so the ridge is large."""
        return cls(squares.astype(np.float32), noise_loss, _noise_curvature, np.zeros(1), 10)


def _bernoulli_variance(gradient: Array) -> Array:
    miss = np.abs(gradient)
    return miss * (1 - miss)


def _precision(gradient: Array) -> Array:
    return np.full_like(gradient, _PRECISION)


def _noise_curvature(gradient: Array) -> Array:
    """No less than its expectation, so that neither small nor large errors cause a long step."""
    return np.maximum(0.5 - gradient, 0.5)
