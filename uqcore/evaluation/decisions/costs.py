"""The cheapest action for each case: answering one of the classes, or handing it over.

Bayes' rule for costs needs true probabilities, and a model's are often too bold or too timid. So
each class's probability is first recalibrated on held-out rows by Platt scaling. Isotonic
regression would fit more shapes, but it gives a probability of exactly 0 after a short run without
errors, and one expensive error then undoes all that the rule saved.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit, logit

from ...blocks import by_blocks
from ...errors import InputError
from ...results import Array
from ...wording import listed, quoted
from ..metrics import MIN_PROBABILITY
from .pooling import Pool

#: The cost of an error: one number, a mapping by true class or by (true, predicted), or a matrix.
ErrorCosts = float | Mapping[Any, float] | ArrayLike
HANDED_OVER = -1  # in place of a class's index

_BINS = 256  # of log odds. Counting rows by bin makes a fit's time independent of their number
#: Standard deviations of Gaussian priors around "the model is calibrated". They decide only where
#: rows are few or the classes do not overlap, and there they keep the fit finite.
_SLOPE_PRIOR, _OFFSET_PRIOR = 0.5, 2.0
_BLOCK_VALUES = 250_000  # rows × classes at one time, to bound memory


@dataclass(frozen=True, eq=False)
class CostRule:
    """Bayes' rule for given costs, on recalibrated probabilities.

    Attributes
    ----------
    error_costs : ndarray of shape (classes, classes)
        The cost of each answer (column) for each true class (row).
    review_cost : float
        The cost of handing a case over. It is ``inf`` if the rule never does.
    slopes : ndarray of shape (classes,)
        Each class's log odds are multiplied by this.
    offsets : ndarray of shape (classes,)
        This is then added, and the resulting probabilities are scaled to sum to 1.
    """

    error_costs: Array
    review_cost: float
    slopes: Array
    offsets: Array

    def decide(self, probabilities: Array) -> Array:
        """Choose the action with the least expected cost.

        Parameters
        ----------
        probabilities : ndarray of shape (..., classes)
            The model's own, as in an assessment's ``mean``.

        Returns
        -------
        ndarray of int, shape (...)
            The index of the class to answer, or -1 where a review is cheaper than any answer.
        """
        answers, expected = self._cheapest(probabilities.reshape(-1, len(self.slopes)))
        actions = np.where(expected > self.review_cost, HANDED_OVER, answers)
        return actions.reshape(probabilities.shape[:-1])

    def _cheapest(self, probabilities: Array) -> list[Array]:
        """Find each row's cheapest answer, and its expected cost."""

        def work(block: slice) -> tuple[Array, Array]:
            chances = expit(self.slopes * _log_odds(probabilities[block]) + self.offsets)
            expected = chances @ self.error_costs
            return expected.argmin(axis=1), expected.min(axis=1) / chances.sum(axis=1)

        return by_blocks(work, len(probabilities), _BLOCK_VALUES // len(self.slopes))


def read_costs(costs: Any, classes: Sequence[Any]) -> tuple[Array, float]:
    """Check ``(error, review)``. Return a matrix (in regression a number) and the review cost."""
    if isinstance(costs, Mapping) or not hasattr(costs, "__len__") or len(costs) != 2:
        raise InputError("costs are a pair: the cost of an error, and that of a review or None.")
    error, review = costs
    if isinstance(error, pd.Series):
        error = error.to_dict()
    if not classes and not np.isscalar(error):
        raise InputError("In regression an error has one cost: that of a unit of absolute error.")
    try:
        matrix = _matrix(error, classes) if classes else np.asarray(error, dtype=float)
        review = np.inf if review is None else float(review)
    except InputError:
        raise
    except (TypeError, ValueError) as problem:
        raise InputError("Each cost must be a number.") from problem
    if not (np.isfinite(matrix).all() and (matrix >= 0).all() and review >= 0):
        raise InputError("Costs are numbers from 0, and only that of a review may be infinite.")
    return matrix, review


def _matrix(error: Any, classes: Sequence[Any]) -> Array:
    codes, wrong = {name: code for code, name in enumerate(classes)}, 1 - np.eye(len(classes))

    def code_of(name: Any) -> int:
        if name not in codes:
            raise InputError(f"A cost names {quoted(name)}, but the classes are {listed(classes)}.")
        return codes[name]

    if isinstance(error, pd.DataFrame):
        error = error.stack().to_dict()
    if isinstance(error, Mapping):
        matrix = wrong.copy()
        pairs = {key: cost for key, cost in error.items() if isinstance(key, tuple)}
        for name in error.keys() - pairs.keys():
            matrix[code_of(name)] *= float(error[name])
        for pair, cost in pairs.items():
            if len(pair) != 2:
                raise InputError(f"A cost is for a class or for (true, predicted), not {pair!r}.")
            matrix[code_of(pair[0]), code_of(pair[1])] = cost
        return matrix
    given = np.asarray(error, dtype=float)
    if given.shape not in ((), wrong.shape):
        raise InputError(
            f"A matrix of costs has a row for each true class and a column for each predicted "
            f"one: the shape {wrong.shape}, not {given.shape}."
        )
    return given if given.ndim else np.where(wrong, given, 0)


def validated_rule(pool: Pool, matrix: Array, review: float) -> tuple[CostRule, Array, Array]:
    """Recalibrate on all rows.

    Also return each judged row's cheapest answer and its expected cost, as recalibrated on others.
    """
    probabilities = pool.column(lambda split: split.assessment.mean)
    bins, centres = _binned(probabilities)

    def rule(rows: Array) -> CostRule:
        return CostRule(matrix, review, *_platt(bins[:, rows], pool.y[rows], centres))

    answers, expected = np.zeros(len(pool.y), dtype=int), np.zeros(len(pool.y))
    for train, test in pool.folds:
        answers[test], expected[test] = rule(train)._cheapest(probabilities[test])
    return rule(np.arange(len(pool.y))), answers, expected


def constant_rule(counts: Array, matrix: Array) -> CostRule:
    """Ignore the model, and give the one answer that is cheapest for rows of these classes."""
    return CostRule(matrix, np.inf, np.zeros(len(counts)), _log_odds(counts / counts.sum()))


def _log_odds(probabilities: Array) -> Array:
    return logit(np.clip(probabilities.astype(float), MIN_PROBABILITY, 1 - MIN_PROBABILITY))


def _binned(probabilities: Array) -> tuple[Array, Array]:
    """Return each class's and row's bin of log odds, and the bins' centres."""
    low, high = _log_odds(np.array([probabilities.min(), probabilities.max()]))
    step = (high - low) / (_BINS - 1) or 1.0
    bins = [
        np.rint((_log_odds(column) - low) / step).astype(np.uint8) for column in probabilities.T
    ]
    return np.array(bins), low + step * np.arange(_BINS)


def _platt(bins: Array, y: Array, centres: Array) -> tuple[Array, Array]:
    """Fit a logistic regression of each class, against the rest, on the model's log odds for it."""
    rows = np.array([np.bincount(each, minlength=_BINS) for each in bins])
    own = y * _BINS + bins[y, np.arange(len(y))]
    hits = np.bincount(own, minlength=rows.size).reshape(rows.shape)
    calibrated = np.array([np.ones(len(bins)), np.zeros(len(bins))])
    precision = np.array([[_SLOPE_PRIOR], [_OFFSET_PRIOR]]) ** -2

    def loss(flat: Array) -> tuple[float, Array]:
        shift = flat.reshape(calibrated.shape)
        slopes, offsets = calibrated + shift
        odds = slopes[:, None] * centres + offsets[:, None]
        excess = rows * expit(odds) - hits
        misfit = (rows * np.logaddexp(0, odds) - hits * odds).sum()
        gradient = np.array([excess @ centres, excess.sum(axis=1)]) + precision * shift
        return misfit + (precision * shift**2).sum() / 2, gradient.ravel()

    best = minimize(loss, np.zeros(calibrated.size), jac=True, method="L-BFGS-B").x
    slopes, offsets = calibrated + best.reshape(calibrated.shape)
    return slopes, offsets
