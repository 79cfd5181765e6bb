"""Sums and products that the training rows obey, such as a total and its parts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...results import Array
from .combinations import Combinations
from .dependence import RIDGE, likely_products, most_correlated, unit_vectors
from .signs import Columns

_MAX_ROWS = 2_048
_MIN_ROWS = 30  # fewer cannot show how large an ordinary residual gets
# The precision matrix needs several rows for each column, and its cost is cubic in the columns.
_ROWS_PER_COLUMN, _MAX_COLUMNS = 4, 512
_MAX_RELATIONS, _MAX_TERMS = 48, 48  # the tightest and the largest, to bound the cost of a row
_MAX_UNEXPLAINED = 0.4  # share of a column's variance; a looser relation forbids little
_MIN_T_STATISTIC = 4.0  # of a term that is kept; chance rarely gives so much
# So many products are tried. One is kept if it cuts the usual residual to this share, so that only
# those count that are all but exact: a loose one extrapolates badly.
_MAX_PRODUCTS, _MAX_PRODUCT_RESIDUAL = 8, 0.2
# Residuals are measured against this quantile of their leave-one-out sizes, but against no less
# than this many standard deviations of the column, so that rounding breaks no exact relation.
_USUAL_QUANTILE, _MIN_USUAL = 0.99, 0.01
# In that unit, the degree leaves 0 here (4.4 standard deviations of a normal residual), or later
# if more than this share of the training rows would go beyond.
_MIN_ONSET, _FALSE_ALARMS = 1.7, 0.004
_NAMED_SHARE, _MAX_NAMED = 0.2, 4  # terms are named down to this share of the largest weight


@dataclass(frozen=True)
class _Relation:
    """Σ weight × column + offset, which is within ±1 for nearly all training rows."""

    columns: Array
    weights: Array
    offset: float
    #: The weight of one more term, the product of the last two columns.
    product: float = 0.0

    def size(self, columns: Columns) -> Array:
        terms = zip(self.columns, self.weights, strict=True)
        total: Array | float = sum((weight * columns[i] for i, weight in terms), self.offset)
        if self.product:
            total = total + self.product * columns[self.columns[-2]] * columns[self.columns[-1]]
        return np.abs(np.asarray(total))

    @property
    def named(self) -> tuple[int, ...]:
        if self.product:
            return tuple(sorted(self.columns.tolist()))
        sizes = np.abs(self.weights)
        largest = np.argsort(-sizes, kind="stable")[:_MAX_NAMED]
        large = largest[sizes[largest] >= _NAMED_SHARE * sizes.max()]
        return tuple(sorted(self.columns[large if len(large) > 1 else largest[:2]].tolist()))


#: A relation, and the sizes of its leave-one-out residuals.
_Fit = tuple[_Relation, Array]


class Relations(Combinations):
    """Rows whose numbers break a relation. One with a blank among its terms is not judged."""

    def __init__(self, cells: Array, numeric: list[int]) -> None:
        cells = cells[:, :_MAX_ROWS]
        self.relations: list[_Relation] = []
        worst = np.zeros(cells.shape[1])
        candidates: list[tuple[Array, Callable[[Array, Array], _Fit | None]]]
        candidates = [(terms, _regress) for terms in _related_columns(cells[numeric])]
        if len(numeric) >= 3 and cells.shape[1] >= _MIN_ROWS:
            triples = likely_products(cells[numeric], _MAX_PRODUCTS)
            candidates += [(terms, _regress_on_product) for terms in triples]
        for terms, regress in candidates:
            columns = np.array(numeric)[terms]
            complete = ~np.isnan(cells[columns]).any(axis=0)
            enough = complete.sum() >= max(_MIN_ROWS, _ROWS_PER_COLUMN * len(columns))
            if enough and (found := regress(columns, cells[columns][:, complete].astype(float))):
                self.relations.append(found[0])
                worst[complete] = np.maximum(worst[complete], found[1])
        self.onset = max(_MIN_ONSET, float(np.quantile(worst, 1 - _FALSE_ALARMS)))

    def sizes(self, columns: Columns) -> Iterator[tuple[tuple[int, ...], Array]]:
        return ((relation.named, relation.size(columns)) for relation in self.relations)


def _related_columns(values: Array) -> Iterator[Array]:
    """Yield sets of columns of which the first is nearly a linear function of the rest.

    The best explained column comes first and is then set aside, so no relation is found twice.
    """
    rows = values.shape[1]
    varied = np.flatnonzero(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))
    if rows < _MIN_ROWS or len(varied) < 2:
        return
    z = unit_vectors(values[varied])
    kept = most_correlated(z, min(_MAX_COLUMNS, rows // _ROWS_PER_COLUMN))
    varied, z = varied[kept], z[kept].astype(float)
    precision = np.linalg.inv(z @ z.T + RIDGE * np.eye(len(z)))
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


def _regress(columns: Array, values: Array) -> _Fit:
    """Regress the first column on the rest."""
    rows = values.shape[1]
    means = values.mean(axis=1)
    centred = values - means[:, None]
    target, terms = centred[0], centred[1:]
    solver = np.linalg.inv(terms @ terms.T + RIDGE * rows * np.eye(len(terms))) @ terms
    weights = np.append(1, -solver @ target)
    leverage = np.einsum("ij,ij->j", solver, terms) + 1 / rows
    residuals = np.abs(weights @ centred) / np.maximum(1 - leverage, RIDGE)
    usual = max(np.quantile(residuals, _USUAL_QUANTILE), _MIN_USUAL)
    return _Relation(columns, weights / usual, -weights @ means / usual), residuals / usual


def _regress_on_product(columns: Array, values: Array) -> _Fit | None:
    """Regress the first of three columns on the others and their product, if that is needed."""
    linear, _ = _regress(columns, values)
    found, residuals = _regress(columns, np.vstack([values, values[1] * values[2]]))
    if linear.weights[0] > _MAX_PRODUCT_RESIDUAL * found.weights[0]:  # each is 1 / usual residual
        return None
    return replace(found, weights=found.weights[:-1], product=found.weights[-1]), residuals
