"""Gradient boosting of oblivious trees, several fits at a time.

An oblivious tree asks the same question of every row at each level, so a leaf's number is just the
answers read as bits. That lets matrix products find the splits of all fits together, and lets a
prediction run without a branch.
"""

from dataclasses import dataclass

import numpy as np

from ..results import Array
from .folds import out_of_fold
from .losses import Objective

DEPTH, MAX_DEPTH = 6, 8  # a leaf's number is one byte
_THRESHOLDS = 64  # quantiles of a feature; half as many again are spread over its distinct values
# A tree chooses among this many of all splits, on a sample of the rows. Both make it quick and
# regularise it. The sample is this share, but of a large table a smaller one.
_CANDIDATES = 112
_SAMPLE_SHARE, _SAMPLE_ROWS, _LARGE_SHARE = 0.7, 1_200, 0.2
# A feature with n thresholds is a candidate n^0.4 times as often as one with a single threshold.
_THRESHOLD_POWER = 0.4
# This share of the candidates comes from the features that recent trees used, so that a few
# useful features are not lost among hundreds. The memory is per tree.
_FAVOURED_SHARE, _MEMORY = 0.3, 0.95
_GAIN_NOISE = 0.6  # standard deviations of the candidates' gains; near ties are broken at random
_SKETCH = 2  # with more classes, splits are chosen on this many random mixtures of their gradients
# The rate rises over the rounds. A noisy target stops early, and so gets small steps; a clean one
# goes on, and gets far enough.
_FIRST_RATE, _LAST_RATE = 0.08, 0.25
_ROUNDS_PER_ROOT, _ROUNDS = 5.6, (150, 400)  # × √rows
_PATIENCE = 20  # rounds without a better held-out loss
_OVERRUN = 1.15  # the average of the fits overfits later than each of them
_BLOCK_VALUES = 2**17  # trees × points at one time


@dataclass(frozen=True)
class Trees:
    """Several boosted models with the same number of trees."""

    start: Array
    #: The splits in use, each asking whether a feature is above a threshold.
    features: Array
    thresholds: Array
    #: (depth, trees, fits): positions among those splits, the highest bit's first.
    splits: Array
    #: (trees, fits, leaves, outputs)
    values: Array

    def __call__(self, Z: Array) -> Array:
        """Return the outputs, as (fits, outputs, points)."""
        trees, fits, leaves, outputs = self.values.shape
        answers = (np.ascontiguousarray(Z.T)[self.features] > self.thresholds[:, None]).view("u1")
        table = self.values.reshape(-1, outputs)
        firsts = leaves * np.arange(trees * fits).reshape(trees, fits, 1)
        total = np.zeros((fits, len(Z), outputs))
        step = max(1, _BLOCK_VALUES // max(total.size, 1))
        for block in (slice(first, first + step) for first in range(0, trees, step)):
            leaf = answers[self.splits[0, block]]
            for level in self.splits[1:, block]:
                leaf += leaf
                leaf += answers[level]
            for values in table.take(firsts[block] + leaf, axis=0, mode="wrap"):
                total += values
        return (total + self.start).swapaxes(1, 2)


def boost(
    Z: Array,
    objective: Objective,
    held_out: Array,
    rng: np.random.Generator,
    *,
    depth: int = DEPTH,
    rounds: int | None = None,
) -> tuple[Trees, Array]:
    """Fit a model for each row of ``held_out``, until their loss on those rows stops falling.

    Returns them and their out-of-fold outputs, as (outputs, rows).
    """
    (fits, rows), outputs = held_out.shape, len(objective.start)
    rounds = rounds or int(np.clip(_ROUNDS_PER_ROOT * rows**0.5, *_ROUNDS))
    sample = int(np.ceil(min(_SAMPLE_SHARE * rows, max(_SAMPLE_ROWS, _LARGE_SHARE * rows))))
    columns = np.ascontiguousarray(Z.T)
    candidates = _Candidates(columns)
    training = ~held_out[:, None]
    raw = np.tile(objective.start[:, None].astype(np.float32), (fits, 1, rows))
    firsts = 2**depth * np.arange(fits * outputs).reshape(fits, outputs, 1)
    splits = np.zeros((rounds, depth, fits), dtype=int)
    values = np.zeros((rounds, fits, outputs, 2**depth), np.float32)
    lowest, best, at_best = np.inf, 0, raw
    for done in range(rounds + 1):
        losses, gradient = objective.loss(raw, objective.y[None])
        if (loss := float(np.vdot(losses, held_out))) < lowest:
            lowest, best, at_best = loss, done, raw
        if done in (rounds, best + _PATIENCE):
            break
        gradient, curvature = gradient * training, objective.curvature(gradient) * training
        offered, some = candidates.draw(rng), rng.permutation(rows)[:sample]
        answers = candidates.answers(offered)
        asked, slopes, bends = (part.take(some, -1) for part in (answers, gradient, curvature))
        chosen = _best_splits(asked, slopes, bends, objective.ridge, depth, rng)
        splits[done] = offered[chosen]
        candidates.favour(splits[done])

        leaf = np.einsum("l,lfr->fr", 2 ** np.arange(depth, dtype="u1")[::-1], answers[chosen])
        places = firsts + leaf[:, None]
        slope, bend = (
            np.bincount(places.ravel(), part.ravel(), values[done].size)
            for part in (gradient, curvature)
        )
        rate = _FIRST_RATE + (_LAST_RATE - _FIRST_RATE) * done / rounds
        values[done].flat = -rate * slope / (bend + objective.ridge)
        raw = raw + values[done].take(places)

    kept = min(done, round(_OVERRUN * best))
    used, positions = np.unique(splits[:kept].swapaxes(0, 1), return_inverse=True)
    trees = Trees(
        objective.start,
        candidates.features[used],
        candidates.thresholds[used],
        positions.reshape(depth, kept, fits),
        np.ascontiguousarray(values[:kept].swapaxes(2, 3), dtype=float),
    )
    return trees, out_of_fold(at_best, held_out)


class _Candidates:
    """All splits that trees may make, and the chance of each to be offered to the next tree."""

    def __init__(self, columns: Array) -> None:
        thresholds = [_thresholds(column) for column in columns]
        counts = np.array([len(some) for some in thresholds])
        self.columns, self.thresholds = columns, np.concatenate(thresholds)
        self.features = np.repeat(np.arange(len(columns)), counts)
        self._counts = counts[self.features]
        self._chances = self._counts ** (_THRESHOLD_POWER - 1)
        self._chances /= self._chances.sum()
        self._uses = np.bincount(self.features, self._chances)

    def draw(self, rng: np.random.Generator) -> Array:
        """Draw without replacement: the first to arrive, where a chance is a rate of arrival."""
        favoured = self._uses[self.features] / self._counts / self._uses.sum()
        chances = (1 - _FAVOURED_SHARE) * self._chances + _FAVOURED_SHARE * favoured
        count = min(_CANDIDATES, len(chances))
        return np.argpartition(rng.exponential(size=len(chances)) / chances, count - 1)[:count]

    def answers(self, splits: Array) -> Array:
        return (self.columns[self.features[splits]] > self.thresholds[splits, None]).view("u1")

    def favour(self, splits: Array) -> None:
        uses = np.bincount(self.features[splits].ravel(), minlength=len(self._uses))
        self._uses = _MEMORY * self._uses + uses


def _thresholds(column: Array) -> Array:
    """Points midway between neighbouring values. A constant column has one that splits nothing."""
    values, counts = np.unique(column, return_counts=True)
    middles = (values[:-1] + values[1:]) / 2 if len(values) > 1 else np.full_like(values, np.inf)
    if len(middles) <= _THRESHOLDS:
        return middles
    shares = np.arange(1, _THRESHOLDS + 1) / (_THRESHOLDS + 1)
    by_rows = np.searchsorted(np.cumsum(counts[:-2]), shares * len(column))
    return middles[np.union1d(by_rows, (shares[::2] * len(middles)).astype(int))]


def _best_splits(
    answers: Array,
    gradient: Array,
    curvature: Array,
    ridge: float,
    depth: int,
    rng: np.random.Generator,
) -> Array:
    """Grow a tree for each fit, level by level. Return its rows of ``answers``: (depth, fits)."""
    fits, outputs, rows = gradient.shape
    if outputs > _SKETCH:
        sketch = np.linalg.qr(rng.standard_normal((outputs, _SKETCH), np.float32))[0]
        gradient = sketch.T @ gradient
    asks = np.ones((len(answers) + 1, rows), np.float32)  # the last sums up a whole leaf
    asks[:-1] = answers
    # For each leaf so far: its rows' gradients and curvature, and their sums for each answer.
    parts = np.empty((2 ** (depth - 1), fits, gradient.shape[1] + 1, rows), np.float32)
    sums = np.empty((*parts.shape[:-1], len(asks)), np.float32)
    parts[0, :, :-1], parts[0, :, -1] = gradient, curvature.mean(axis=1)
    sums[0] = parts[0] @ asks.T

    def gain(side: Array) -> Array:
        squares = np.square(side[:, :, :-1]).sum(axis=2)
        return (squares / (np.abs(side[:, :, -1]) + ridge)).sum(axis=0)

    chosen = np.empty((depth, fits), dtype=int)
    noise = _GAIN_NOISE * rng.standard_normal((depth, fits, len(answers)), np.float32)
    for level in range(depth):
        old, new = slice(2**level), slice(2**level, 2 ** (level + 1))
        yes = sums[old, ..., :-1]
        gains = gain(yes) + gain(sums[old, ..., -1:] - yes)
        chosen[level] = (gains + noise[level] * gains.std(axis=1, keepdims=True)).argmax(axis=1)
        if level + 1 < depth:
            np.multiply(parts[old], asks[chosen[level], None], out=parts[new])
            np.matmul(parts[new].reshape(-1, rows), asks.T, out=sums[new].reshape(-1, len(asks)))
            parts[old] -= parts[new]
            sums[old] -= sums[new]
    return chosen
