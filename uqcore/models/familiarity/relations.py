"""Linear relations that the training rows obey, such as a total and its parts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...results import Array
from .signs import Columns, Reason, Sign, ramp

_MAX_ROWS = 2_048
_MIN_ROWS = 30  # fewer cannot show how large an ordinary residual gets
# The precision matrix needs several rows for each column, and its cost is cubic in the columns.
_ROWS_PER_COLUMN, _MAX_COLUMNS = 4, 512
_MAX_RELATIONS, _MAX_TERMS = 48, 48  # the tightest and the largest, to bound the cost of a row
_MAX_UNEXPLAINED = 0.4  # share of a column's variance; a looser relation forbids little
_MIN_T_STATISTIC = 4.0  # of a term that is kept; chance rarely gives so much
_RIDGE = 1e-6  # of the variance, so that exact relations can be inverted
# Residuals are measured against this quantile of their leave-one-out sizes, but against no less
# than this many standard deviations of the column, so that rounding breaks no exact relation.
_USUAL_QUANTILE, _MIN_USUAL = 0.99, 0.01
# In that unit, the degree leaves 0 here (4.4 standard deviations of a normal residual), or later
# if more than this share of the training rows would go beyond. It reaches 1 this many times as far.
_MIN_ONSET, _FALSE_ALARMS, _FULL_PER_ONSET = 1.7, 0.004, 1.75
_NAMED_SHARE, _MAX_NAMED = 0.2, 4  # terms are named down to this share of the largest weight


@dataclass(frozen=True)
class _Relation:
    """Σ weight × column + offset, which is within ±1 for nearly all training rows."""

    columns: Array
    weights: Array
    offset: float

    @property
    def named(self) -> tuple[int, ...]:
        sizes = np.abs(self.weights)
        largest = np.argsort(-sizes, kind="stable")[:_MAX_NAMED]
        large = largest[sizes[largest] >= _NAMED_SHARE * sizes.max()]
        return tuple(sorted(self.columns[large if len(large) > 1 else largest[:2]].tolist()))


class Relations:
    """Rows whose numbers break a relation. One with a blank among its terms is not judged."""

    def __init__(self, cells: Array, numeric: list[int]) -> None:
        cells = cells[:, :_MAX_ROWS]
        self.relations: list[_Relation] = []
        worst = np.zeros(cells.shape[1])
        for terms in _related_columns(cells[numeric]):
            columns = np.array(numeric)[terms]
            complete = ~np.isnan(cells[columns]).any(axis=0)
            if complete.sum() >= max(_MIN_ROWS, _ROWS_PER_COLUMN * len(columns)):
                relation, residuals = _regress(columns, cells[columns][:, complete].astype(float))
                self.relations.append(relation)
                worst[complete] = np.maximum(worst[complete], residuals)
        self.onset = max(_MIN_ONSET, float(np.quantile(worst, 1 - _FALSE_ALARMS)))

    def signs(self, columns: Columns) -> Iterator[Sign]:
        for relation in self.relations:
            terms = zip(relation.columns, relation.weights, strict=True)
            size = np.abs(sum((weight * columns[i] for i, weight in terms), relation.offset))
            if np.any(size > self.onset):
                degree = ramp(size, self.onset, _FULL_PER_ONSET * self.onset)
                yield Sign(Reason.COMBINATION, relation.named, degree)


def _related_columns(values: Array) -> Iterator[Array]:
    """Yield sets of columns of which the first is nearly a linear function of the rest.

    The best explained column comes first and is then set aside, so no relation is found twice.
    """
    rows = values.shape[1]
    varied = np.flatnonzero(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))
    if rows < _MIN_ROWS or len(varied) < 2:
        return
    z = np.nan_to_num(values[varied] - np.nanmean(values[varied], axis=1, keepdims=True))
    z /= np.linalg.norm(z, axis=1, keepdims=True)
    kept = most_correlated(z, min(_MAX_COLUMNS, rows // _ROWS_PER_COLUMN))
    varied, z = varied[kept], z[kept].astype(float)
    precision = np.linalg.inv(z @ z.T + _RIDGE * np.eye(len(z)))
    for _ in range(min(_MAX_RELATIONS, len(z) - 1)):
        diagonal = precision.diagonal()
        # Rounded, so that the columns' order and not their units settles a tie.
        target = int(np.round(np.log(diagonal), 4).argmax())
        if 1 / diagonal[target] > _MAX_UNEXPLAINED:
            return
        partial = precision[target] ** 2 / (diagonal * diagonal[target])
        others = np.delete(np.arange(len(varied)), target)
        t_squared = (rows - len(varied)) * partial[others] / (1 - partial[others])
        best = np.argsort(-t_squared, kind="stable")[:_MAX_TERMS]
        if len(terms := others[best[t_squared[best] > _MIN_T_STATISTIC**2]]):
            yield varied[[target, *terms]]
        precision = precision - np.outer(precision[target], precision[target]) / diagonal[target]
        precision, varied = precision[np.ix_(others, others)], varied[others]


def most_correlated(z: Array, count: int) -> Array:
    """Choose the ``count`` rows of ``z``, centred and of length 1, most correlated with another."""
    if len(z) <= count:
        return np.arange(len(z))
    strongest = np.empty(len(z))
    for start in range(0, len(z), _MAX_COLUMNS):
        block = np.abs(z[start : start + _MAX_COLUMNS] @ z.T)
        np.fill_diagonal(block[:, start:], 0)
        strongest[start : start + _MAX_COLUMNS] = block.max(axis=1)
    return np.sort(np.argsort(-strongest.round(4), kind="stable")[:count])


def _regress(columns: Array, values: Array) -> tuple[_Relation, Array]:
    """Regress the first column on the rest. Also return the leave-one-out residuals' sizes."""
    rows = values.shape[1]
    means = values.mean(axis=1)
    centred = values - means[:, None]
    target, terms = centred[0], centred[1:]
    solver = np.linalg.inv(terms @ terms.T + _RIDGE * rows * np.eye(len(terms))) @ terms
    weights = np.append(1, -solver @ target)
    leverage = np.einsum("ij,ij->j", solver, terms) + 1 / rows
    residuals = np.abs(weights @ centred) / np.maximum(1 - leverage, _RIDGE)
    usual = max(np.quantile(residuals, _USUAL_QUANTILE), _MIN_USUAL)
    return _Relation(columns, weights / usual, -weights @ means / usual), residuals / usual
