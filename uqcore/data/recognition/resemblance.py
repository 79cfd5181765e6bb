"""How much the rows of one level resemble each other, beyond what carries over to other levels.

A level is a subject or a stretch of time. A ridge regression predicts each level from the others.
What its errors have in common within a level is what a random split lets a model memorise.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ...results import Array, Task
from ..duplicates import duplicate_clusters
from ..encoding import MAX_CATEGORIES, as_numbers, is_category

# A test sees about this many rows, of at least this many levels if there are as many.
_SAMPLE_ROWS, _SAMPLE_LEVELS = 2_000, 100
_MAX_COLUMNS = 80  # of a wider table, the regression uses those that correlate most with the target
_MAX_CLASSES = 10  # rarer ones share a column
_FOLDS, _PENALTIES = 5, (1.0, 100.0)
_TAIL = 0.01  # of the values is clipped at each end, so that no single row decides
_BENDS, _OWN_BENDS = 2, 8  # in the effect of a feature, and of the column that is being judged
_MAX_SLOPES = 8  # directions in which the features' effects may change from level to level
_LARGEST = 1e100  # so that no square overflows
_GRADUAL = 0.5  # the correlation of adjacent levels' means, above which their order means something
_MIN_Z = 4.0  # standard errors: strict, since a table has many columns to try
_UNCLIPPED = 0.75  # the share of the errors that a robust test leaves as they are
_MIN_ERROR = 0.002  # of the target's variance; what is shared below it is the regression's misfit


@dataclass(frozen=True)
class Resemblance:
    #: The share of the held-out squared error that a level's rows have in common; 0 if not clear.
    share: float
    #: That part of the error, as a share of the target's variance.
    size: float


class Evidence:
    """A table as numbers. Nothing computed from it depends on the order of its rows."""

    def __init__(self, table: pd.DataFrame, y: Array, task: Task, features: list[int]) -> None:
        self.table, self.y, self.task, self._features = table, y, task, features

    @cached_property
    def target(self) -> Array:
        """(rows, outputs): indicators of the classes, or the number. Its total variance is 1."""
        if self.task == "regression":
            target = np.clip(self.y, *np.quantile(self.y, [_TAIL, 1 - _TAIL]))[:, None]
        else:
            target = _indicators(pd.factorize(self.y, sort=True)[0], _MAX_CLASSES)
        return (target - target.mean(axis=0)) / (target.var(axis=0).sum() ** 0.5 or 1)

    @cached_property
    def columns(self) -> dict[int, tuple[Array, bool]]:
        """By position, each feature's numbers or codes, and whether it is a category."""
        found = {at: numbers_of(self.table.iloc[:, at]) for at in self._features}
        if len(found) <= _MAX_COLUMNS:
            return found
        weight = {at: np.abs(_scores(v) @ self.target).sum() for at, (v, _) in found.items()}
        return {at: found[at] for at in sorted(found, key=lambda at: -weight[at])[:_MAX_COLUMNS]}

    @cached_property
    def _shuffled(self) -> Array:
        """The rows, in an order that is random but fixed by their content."""
        hashes = pd.util.hash_array(self.target[:, 0].round(6))
        for values, _ in self.columns.values():
            hashes = pd.util.hash_array(hashes ^ values.view(np.uint64))
        return np.argsort(hashes, kind="stable")

    def sample(self, levels: Array) -> tuple[Array, Array]:
        """Draw rows such that levels keep several each. Returns them, and their levels from 0.

        A row of level -1 is left out.
        """
        rows = self._shuffled[levels[self._shuffled] >= 0]
        sizes = np.bincount(levels[rows])
        most = max(_SAMPLE_ROWS // min(len(sizes), _SAMPLE_LEVELS), 2)
        turn = np.random.default_rng(0).permutation(len(sizes))
        if len(rows) > _SAMPLE_ROWS:
            is_drawn = np.empty(len(sizes), dtype=bool)
            is_drawn[turn] = np.minimum(sizes, most)[turn].cumsum() <= _SAMPLE_ROWS
            rows = rows[is_drawn[levels[rows]]]
            rows = rows[pd.Series(levels[rows]).groupby(levels[rows]).cumcount() < most]
        return rows, np.unique(turn[levels[rows]], return_inverse=True)[1]

    def changes_gradually(self, levels: Array) -> bool:
        """Tell whether adjacent levels have similar targets, as times do and subjects do not."""
        levels, target = levels[levels >= 0], self.target[levels >= 0]
        scores = level_means(target - target.mean(axis=0), levels)
        scores *= np.sqrt(np.bincount(levels))[:, None]
        return bool(np.vdot(scores[1:], scores[:-1]) > _GRADUAL * np.vdot(scores, scores))

    def traits(self, levels: Array, but: int) -> list[tuple[float, int]]:
        """For each other feature: how far a level fixes it, from 0 to 1, and its distinct values.

        A category is either fixed or not, and counts as two values.
        """
        rows, levels = self.sample(levels)
        sizes, found = np.bincount(levels), []
        for at, (values, is_coded) in self.columns.items():
            distinct, ranks = np.unique(values[rows], return_inverse=True)
            if at != but and len(distinct) > 1 and len(rows) > len(sizes):
                within = ranks - (np.bincount(levels, ranks) / sizes)[levels]
                fixed = 1 - within @ within / (len(rows) - len(sizes)) / ranks.var()
                found.append((float(fixed == 1), 2) if is_coded else (fixed, len(distinct)))
        return found

    def resemblance(
        self, levels: Array, own: int, *, smooth: bool, slopes: bool = False
    ) -> Resemblance:
        """Measure it for the levels that are made from the column at ``own``.

        With ``smooth``, a smooth effect of that column counts as carrying over. With ``slopes``,
        it counts as resemblance too if the features act differently from level to level.
        """
        rows, levels = self.sample(levels)
        parts = {at: (v[rows], coded) for at, (v, coded) in self.columns.items() if at != own}
        # Duplicates resemble each other in every column, and are held out together anyway.
        cells = pd.DataFrame({at: v for at, (v, _) in parts.items()}).assign(level=levels)
        kept = np.unique(duplicate_clusters(cells), return_index=True)[1] if parts else slice(None)
        bases = [
            _indicators(v.astype(int), MAX_CATEGORIES) if coded else _basis(v, _BENDS)
            for v, coded in parts.values()
        ]
        if smooth:
            bends = min(_OWN_BENDS, (levels.max() + 1) // _FOLDS - 1)
            bases.append(_basis(numbers_of(self.table.iloc[rows, own])[0], max(bends, 1)))
        design, levels = np.column_stack([np.zeros(len(rows)), *bases])[kept], levels[kept]
        errors = _held_out_errors(design, self.target[rows][kept], levels % _FOLDS)
        error = float(np.square(errors).sum(axis=1).mean())
        share = _shared(errors, levels) / max(error, _MIN_ERROR)
        if slopes and (numbers := [_scores(v[kept]) for v, coded in parts.values() if not coded]):
            pulls = errors[:, None] * _directions(np.column_stack(numbers), levels)[:, :, None]
            share += _shared(pulls.reshape(len(levels), -1), levels) / max(error, _MIN_ERROR)
        return Resemblance(share, share * error)


def numbers_of(column: pd.Series) -> tuple[Array, bool]:
    """Return a column's numbers or its categories' sorted codes, and whether they are codes."""
    if is_category(column):
        codes, labels = pd.factorize(column)
        ranks = np.argsort(np.argsort(np.asarray(labels.astype(str), dtype=object)))
        return np.append(ranks + 1.0, 0)[codes], True
    values = as_numbers(column)
    return np.where(np.isfinite(values), np.clip(values, -_LARGEST, _LARGEST) + 0.0, np.nan), False


def level_means(values: Array, levels: Array, weights: Array | None = None) -> Array:
    """(rows, outputs) -> (levels, outputs). With ``weights``, weighted sums instead."""
    weights = 1 / np.bincount(levels)[levels] if weights is None else weights
    return csr_array((weights, (levels, np.arange(len(levels))))) @ values


def _indicators(codes: Array, most: int) -> Array:
    common = np.argsort(-np.bincount(codes), kind="stable")[:most]
    return (codes[:, None] == common).astype(float)


def _scores(values: Array) -> Array:
    """Clip and standardise. A missing value takes the median."""
    known = np.sort(values[~np.isnan(values)])
    if not len(known):
        return np.zeros(len(values))
    edge = int(_TAIL * len(known))
    low, middle, high = known[[edge, len(known) // 2, -1 - edge]]
    values = np.clip(np.where(np.isnan(values), middle, values), low, high)
    return (values - values.mean()) / (values.std() or 1)


def _basis(values: Array, bends: int) -> Array:
    """Return a line that may bend at that many quantiles."""
    scores = _scores(values)
    knots = np.unique(np.sort(scores)[np.arange(bends + 1) * len(scores) // (bends + 1)])
    return np.maximum(scores[:, None] - knots, 0)


def _held_out_errors(design: Array, target: Array, folds: Array) -> Array:
    """Cross-validate a ridge regression, with the better of the penalties."""
    design = np.column_stack([np.ones(len(design)), design - design.mean(axis=0)])
    tests = [np.flatnonzero(folds == fold) for fold in range(_FOLDS)]
    grams = [(design[test].T @ design[test], design[test].T @ target[test]) for test in tests]
    gram, moment = (sum(parts) for parts in zip(*grams, strict=True))
    ridge = np.diag(np.r_[1e-6, np.ones(design.shape[1] - 1)])  # the intercept is free
    errors = np.empty((len(_PENALTIES), *target.shape))
    for test, (own_gram, own_moment) in zip(tests, grams, strict=True):
        for found, penalty in zip(errors, _PENALTIES, strict=True):
            weights = np.linalg.solve(gram - own_gram + penalty * ridge, moment - own_moment)
            found[test] = target[test] - design[test] @ weights
    return errors[np.square(errors).sum(axis=(1, 2)).argmin()]


def _directions(numbers: Array, levels: Array) -> Array:
    """Return the leading principal components of the variation within levels, standardised."""
    levels = np.unique(levels, return_inverse=True)[1]
    within = numbers - level_means(numbers, levels)[levels]
    variances, axes = np.linalg.eigh(within.T @ within / len(within))
    return within @ (axes / np.sqrt(np.maximum(variances, _TAIL)))[:, -_MAX_SLOPES:]


def _shared(errors: Array, levels: Array) -> float:
    """Estimate the covariance of two rows of one level; 0 unless it is clearly above 0.

    Heavy tails blunt the test, so it may be passed with clipped errors, and half without.
    """
    covariance, z = _covariance(errors, levels)
    if _MIN_Z / 2 < z <= _MIN_Z:
        limit = np.quantile(np.abs(errors), _UNCLIPPED, axis=0)
        clipped = np.clip(errors, -limit, limit)
        z = _covariance(clipped - clipped.mean(axis=0), levels)[1]
    return covariance if z > _MIN_Z else 0.0


def _covariance(errors: Array, levels: Array) -> tuple[float, float]:
    """Return it, and how many standard errors it is above what random signs would give."""
    sizes, ones = np.bincount(levels), np.ones(len(levels))
    weights = np.where(sizes > 1, 1 / np.maximum(sizes - 1, 1), 0)  # so that all rows count alike
    sums, squares, fourths = (level_means(errors**power, levels, ones) for power in (1, 2, 4))
    products = weights @ (sums**2 - squares).sum(axis=1)
    variance = 2 * weights**2 @ (squares**2 - fourths).sum(axis=1)
    variance *= min(errors.shape[1], 2)  # two classes have the same errors twice
    if variance <= 0:
        return 0.0, 0.0
    return float(products / sizes[sizes > 1].sum()), float(products / variance**0.5)
