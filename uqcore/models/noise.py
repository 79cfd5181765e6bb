"""The noise level of a regression, learnt from the errors of its held-out predictions."""

from collections.abc import Callable, Sequence

import numpy as np

from ..data.structure import Structure
from ..results import Array
from .losses import Objective
from .trees import boost

#: Rows -> the outputs of several fits, as (fits, outputs, points).
Fits = Callable[[Array], Array]
#: Rows, an objective, the rows to hold out and a generator -> fits, and out-of-fold outputs.
Learner = Callable[[Array, Objective, Array, np.random.Generator], tuple[Fits, Array]]

_MIN_VARIANCE = 1e-8  # of the target's, so that an exact target still has a likelihood
_MIN_SHARE = 0.1  # of the held-out error counts as noise, however much the members disagree
_MIN_SUBJECTS = 5  # with fewer, Student's variance grows without bound
_DEPTH, _ROUNDS = 3, 100  # squared errors are too noisy to support more


def shallow_trees(
    Z: Array, objective: Objective, held_out: Array, rng: np.random.Generator
) -> tuple[Fits, Array]:
    return boost(Z, objective, held_out, rng, depth=_DEPTH, rounds=_ROUNDS)


class Noise:
    """The expected squared error, less the share that the members' ``spread`` accounts for.

    It is the geometric mean of the learners' estimates. The prediction is one more feature to
    them, since noise often grows with the target.
    """

    def __init__(
        self,
        Z: Array,
        y: Array,
        predicted: Array,
        spread: Array,
        held_out: Array,
        learners: Sequence[Learner],
        rng: np.random.Generator,
        structure: Structure,
    ) -> None:
        squares = np.square(y - predicted) + _MIN_VARIANCE
        objective = Objective.of_noise(squares / squares.mean())
        inputs = _with_prediction(Z, predicted)
        self.fits, logs = zip(*(f(inputs, objective, held_out, rng) for f in learners), strict=True)
        log = np.mean(logs, axis=0)[0]
        self.limits = log.min(), log.max()  # a log variance must not be extrapolated
        scale = np.mean(squares / np.exp(log))
        self.scale = scale * max(1 - np.minimum(spread / scale / np.exp(log), 1).mean(), _MIN_SHARE)
        if (subjects := structure.subjects) is not None:
            # The errors of a few subjects show their variance only roughly: Student's prediction.
            count = max(subjects.max() + 1, _MIN_SUBJECTS)
            self.scale *= (count + 1) / (count - 3)

    def __call__(self, Z: Array, predicted: Array) -> Array:
        inputs = _with_prediction(Z, predicted)
        log = np.mean([fits(inputs).mean(axis=0)[0] for fits in self.fits], axis=0)
        return self.scale * np.exp(np.clip(log, *self.limits))


def _with_prediction(Z: Array, predicted: Array) -> Array:
    return np.column_stack([Z, predicted.astype(np.float32)])
