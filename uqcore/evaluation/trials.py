"""Cross-validated losses of two ways to learn, and the difference between them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ..results import Array
from .rows import Rows
from .scores import losses, standard_error


@dataclass(frozen=True, eq=False)
class Trial:
    """One fit, on its held-out rows."""

    #: Each row's log loss in bits, or squared error.
    losses: Array
    #: Each row's group of copies.
    groups: Array
    aleatoric: float
    epistemic: float


@dataclass(frozen=True)
class Change:
    """A mean difference with its confidence bounds."""

    mean: float
    low: float
    high: float


def trial(rows: Rows, train: Array, test: Array) -> Trial:
    found = rows.assess(train, test)
    aleatoric, epistemic = float(found.aleatoric.mean()), float(found.epistemic.mean())
    return Trial(losses(found, rows.y[test]), rows.groups[test], aleatoric, epistemic)


def mean_loss(trials: list[Trial]) -> float:
    return float(np.concatenate([each.losses for each in trials]).mean())


def loss_change(before: list[Trial], after: list[Trial], risk: float = 0.05) -> Change:
    """``after`` less ``before``, row by row. Each bound is wrong with a chance of about ``risk``.

    Chance enters through the rows held out and through the rows learnt from. The standard error is
    taken over rows and over fits, and the larger one counts.
    """
    steps = [b.losses - a.losses for a, b in zip(before, after, strict=False)]
    values = np.concatenate(steps)
    groups = np.concatenate([each.groups for each in after[: len(steps)]])
    fits = np.repeat(range(len(steps)), [len(step) for step in steps])
    error = max(standard_error(values, groups), standard_error(values, fits))
    margin = stdtrit(max(len(np.unique(groups)) - 1, 1), 1 - risk) * error
    mean = float(values.mean())
    return Change(mean, float(mean - margin), float(mean + margin))
