"""A beam search for the rule whose rows have the highest values.

A rule scores its log likelihood ratio against one common mean, less its description length. So a
further condition, or a less round threshold, must explain more than it could by chance.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ....results import Array
from ..contrasts import Totals
from .rules import Candidates, Condition, candidates

MAX_CONDITIONS = 3
#: The share of the smaller of two segments that may also lie in the other.
MAX_OVERLAP = 0.25
#: Shares of the rows. More than the first is broad to act on; more than the second, the usual case.
_BROAD, _MAX_SHARE = 1 / 3, 0.55
#: Of the rows that choose a rule. Fewer could hardly be confirmed on as many others.
MIN_ROWS = 10
#: Rules that are refined in each round: so many of the best, and of the best admissible ones.
_BEAM = 3
_MAX_ROUNDS = 6  # three to reach the full length, and as many to revise early choices
#: In a wider table, only the columns with the best single conditions are combined.
_MAX_COLUMNS = 40

#: Pairs of a column's position and one of its candidates, sorted.
_Rule = tuple[tuple[int, int], ...]


class Limits(NamedTuple):
    #: Masks of rows that a rule may barely overlap.
    apart_from: Sequence[Array] = ()
    least_mean: float = 0.0
    #: The largest share of all rows.
    share: float = 1.0

    def weights(self, values: Array, open_: Array) -> Array:
        """Return what is summed over a rule's rows, as (rows, sums): the arguments of ``admit``."""
        return np.column_stack([open_, open_ * values, np.ones(len(values)), *self.apart_from])

    def admit(self, rows: Array, mass: Array, size: Array, *shared: Array, of: int) -> Array:
        fits = (mass >= self.least_mean * rows) & (size <= self.share * of)
        for common, other in zip(shared, self.apart_from, strict=True):
            fits &= common <= MAX_OVERLAP * np.minimum(size, other.sum())
        return fits


class Search:
    """Over the rows of ``X``. The ``screens`` are the values that it will be asked about."""

    def __init__(self, X: pd.DataFrame, screens: Sequence[Array]) -> None:
        found = (candidates(name, column) for name, column in X.items())
        self.columns = [each for each in found if len(each.costs)]
        self.column_cost = float(np.log(len(self.columns) or 1))
        if len(self.columns) > _MAX_COLUMNS:
            self.columns.sort(key=lambda each: -_best_single(each, screens))
            del self.columns[_MAX_COLUMNS:]
        rows = np.arange(len(X))
        self._bins = [
            csr_array((np.ones(len(X)), (each.bins, rows)), (each.members.shape[1], len(X)))
            for each in self.columns
        ]
        self._members = [each.members.astype(float) for each in self.columns]

    def best(self, values: Array, open_: Array, limits: Limits) -> list[Condition]:
        """Find the best rule for non-negative ``values``, among the rows that are ``open_``.

        It is empty if none within the limits scores above 0. A broad rule is narrowed for as long
        as a further condition marks out a clearly worse part of it.
        """
        rule = self._best(values, open_, limits, (), _MAX_ROUNDS)
        rule = self._pruned(rule, values, open_, limits)
        while 0 < len(rule) < MAX_CONDITIONS and (inside := self._mask(rule)).mean() > _BROAD:
            if not (narrower := self._best(values, open_ & inside, limits, rule, 1)):
                break
            rule = (*rule, *set(narrower).difference(rule))
        if rule and self._mask(rule).mean() > _MAX_SHARE:
            rule = self._best(values, open_, limits._replace(share=_BROAD), (), _MAX_ROUNDS)
        return [self.columns[column].condition(at) for column, at in rule]

    def _best(
        self, values: Array, open_: Array, limits: Limits, start: _Rule, rounds: int
    ) -> _Rule:
        """Extend and revise ``start``, which costs nothing. The most telling condition is first."""
        if not self.columns or open_.sum() < 2 * MIN_ROWS or not np.ptp(values[open_]):
            return ()
        whole, weights = Totals.of(values[open_]), limits.weights(values, open_)
        scores: dict[_Rule, float] = {}
        admissible: dict[_Rule, float] = {(): 0.0}
        parents, tried = [start], {start}
        for _ in range(rounds):
            for column, costs, (rows, mass, size, *shared) in self._extensions(parents, weights):
                score = _log_ratio(rows, mass, whole) - costs + self._cost(start)
                fits = limits.admit(rows, mass, size, *shared, of=len(values))
                scores |= _best_of(parents, column, score)
                admissible |= _best_of(parents, column, np.where(fits, score, -np.inf))
            shorter = (
                part
                for rule in filter(None, [*_leading(scores), *_leading(admissible)])
                for length in (len(rule) - 1, min(len(rule), MAX_CONDITIONS - 1))
                for part in combinations(rule, length)
            )
            if not (parents := [rule for rule in dict.fromkeys(shorter) if rule not in tried]):
                break
            tried.update(parents)
        return tuple(sorted(_leading(admissible)[0], key=lambda one: -scores.get((one,), -np.inf)))

    def _pruned(self, rule: _Rule, values: Array, open_: Array, limits: Limits) -> _Rule:
        """Drop each condition that does not pay for itself among the rows that meet the others.

        Large errors also vary more, so chance looks like a pattern there by the common dispersion.
        """
        for condition in rule[:0:-1]:
            shorter = tuple(each for each in rule if each != condition)
            wider = self._mask(shorter)
            own, inside = values[wider & open_], self._mask(rule)[wider & open_]
            gain = 0.0
            if np.ptp(own) and not inside.all():
                gain = Totals.of(own).log_ratio(inside.sum(), own[inside].sum())
            sums = limits.weights(values, open_)[wider].sum(axis=0)
            if gain < self._cost((condition,)) and limits.admit(*sums, of=len(values)):
                rule = shorter
        return rule

    def _mask(self, rule: _Rule) -> Array:
        inside = np.ones(len(self.columns[0].bins), bool)
        for column, at in rule:
            inside &= self.columns[column].members[at][self.columns[column].bins]
        return inside

    def _cost(self, rule: _Rule) -> float:
        return sum(self.column_cost + self.columns[column].costs[at] for column, at in rule)

    def _extensions(
        self, parents: list[_Rule], weights: Array
    ) -> Iterator[tuple[int, Array, Array]]:
        """Add each column's conditions to the parents.

        Yields the column, the costs as (conditions, parents), and the sums of the weights as
        (weights, conditions, parents).
        """
        masks = np.column_stack([self._mask(parent) for parent in parents])
        stacked = (weights[:, :, None] * masks[:, None]).reshape(len(weights), -1)
        costs = np.array([self._cost(parent) for parent in parents]) + self.column_cost
        for column, each in enumerate(self.columns):
            sums = self._members[column] @ (self._bins[column] @ stacked)
            sums = sums.reshape(len(sums), -1, len(parents)).swapaxes(0, 1)
            yield column, costs + each.costs[:, None], sums


def _best_of(parents: list[_Rule], column: int, scores: Array) -> dict[_Rule, float]:
    """Extend each parent that lacks this column by its best condition."""
    return {
        tuple(sorted([*parent, (column, int(at))])): top
        for parent, at, top in zip(parents, scores.argmax(0), scores.max(0), strict=True)
        if top > -np.inf and all(used != column for used, _ in parent)
    }


def _leading(scores: dict[_Rule, float]) -> list[_Rule]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:_BEAM]


def _log_ratio(rows: Array, mass: Array, whole: Totals) -> Array:
    """It is minus infinity for too few rows, and for those that are not above the mean."""
    ratio = np.full(rows.shape, -np.inf)
    above = (rows >= MIN_ROWS) & (mass * whole.rows > rows * whole.mass) & (rows < whole.rows)
    ratio[above] = whole.log_ratio(rows[above], mass[above])
    return ratio


def _best_single(column: Candidates, screens: Sequence[Array]) -> float:
    def sums(values: Array | None) -> Array:
        return column.members @ np.bincount(column.bins, values, column.members.shape[1])

    ratios = (_log_ratio(sums(None), sums(v), Totals.of(v)) for v in screens if np.ptp(v))
    return max((float((ratio - column.costs).max()) for ratio in ratios), default=0.0)
