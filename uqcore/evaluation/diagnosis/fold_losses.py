"""Held-out losses fold by fold, and the paired difference between two ways to fit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ...results import Array, Assessment
from ..metrics import losses, standard_error
from ..validation.problem import Problem

#: The usual significance level: bounds hold at 95%.
ALPHA = 0.05
#: The fewest distinct rows to diagnose: an eighth of four of their five folds is two rows.
MIN_ROWS = 20


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One fit, scored on its test rows."""

    #: Each row's log loss in bits, or squared error.
    losses: Array
    #: Each row's cluster, as in ``Problem``.
    clusters: Array
    #: Means over the test rows, in the measure's unit.
    aleatoric: float
    epistemic: float


@dataclass(frozen=True)
class Change:
    """A mean difference in held-out loss, with confidence bounds.

    All three are in the loss's unit: bits, or the target's unit squared.

    Attributes
    ----------
    mean : float
        The mean of the paired differences over the test rows.
    low : float
        The lower bound. The result that holds a ``Change`` states the confidence level.
    high : float
        The upper bound.
    """

    mean: float
    low: float
    high: float


def evaluate_fold(problem: Problem, train: Array, test: Array) -> FoldResult:
    """Fit on the training rows and score the test rows."""
    return fold_result(problem, test, problem.assess(train, test))


def fold_result(problem: Problem, test: Array, found: Assessment) -> FoldResult:
    aleatoric, epistemic = float(found.aleatoric.mean()), float(found.epistemic.mean())
    return FoldResult(losses(found, problem.y[test]), problem.clusters[test], aleatoric, epistemic)


def mean_loss(results: list[FoldResult]) -> float:
    """Average the loss over the test rows of all folds."""
    return float(np.concatenate([each.losses for each in results]).mean())


def loss_change(before: list[FoldResult], after: list[FoldResult], alpha: float = ALPHA) -> Change:
    """Compute ``after`` minus ``before``, paired by row, with one-sided bounds at level ``alpha``.

    Chance enters through the test rows and through the training rows. The standard error is
    computed over clusters and over folds, and the larger one counts.
    """
    differences = [b.losses - a.losses for a, b in zip(before, after, strict=False)]
    values = np.concatenate(differences)
    clusters = np.concatenate([each.clusters for each in after[: len(differences)]])
    folds = np.repeat(range(len(differences)), [len(fold) for fold in differences])
    error = max(standard_error(values, clusters), standard_error(values, folds))
    margin = stdtrit(max(len(np.unique(clusters)) - 1, 1), 1 - alpha) * error
    mean = float(values.mean())
    return Change(mean, float(mean - margin), float(mean + margin))
