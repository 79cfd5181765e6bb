"""Answers that name several classes, or a range of numbers, and how often they hold the truth."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..results import Array, Assessment
from .scores import Spread, number, percent, spread
from .splits import Split, Splits

_HALVINGS = 10  # they cost no fit, and steady the measured coverage


@dataclass(frozen=True, eq=False)
class SetQuality:
    """How sets did on held-out rows."""

    #: The share of rows whose set holds the truth.
    coverage: Spread
    #: The mean number of classes in a set, or the mean width of an interval.
    size: Spread
    #: The share of sets with 0, 1, 2, ... classes. Empty in regression.
    size_shares: Array
    #: Coverage among each class's rows, NaN if none was held out. Empty in regression.
    class_coverage: Array
    sentence: str


@dataclass(frozen=True, eq=False)
class Conformal(SetQuality):
    """Split conformal prediction. The guarantee is about ``model`` with ``threshold``.

    A new row's set holds the truth with probability ``level`` or more, on average over rows and
    calibration samples: not for each class, nor at each place on a map.
    """

    level: float
    model: Any
    #: The most that 1 - p(class) may be, or a number's distance from the mean in deviations.
    threshold: float
    calibration_rows: int
    measure: str

    def sets(self, assessment: Assessment) -> Array:
        """From ``model``'s assessment of rows or of a map: booleans with the classes on the last
        axis, or in regression the interval's two ends."""
        return _sets(assessment, self.threshold)

    def predict(self, X: Any) -> Array:
        """``sets`` for rows in raw units."""
        return self.sets(self.model.assess(X, self.measure))


def conformal_threshold(scores: ArrayLike, level: float) -> float:
    """The ⌈(n + 1) level⌉-th smallest of n scores, or infinity if there are too few.

    >>> conformal_threshold(range(1, 20), 0.9), conformal_threshold(range(1, 9), 0.9)
    (18.0, inf)
    """
    if not 0 < level < 1:
        raise InputError(f"The coverage is a share between 0 and 1, such as 0.9, not {level!r}.")
    ordered = np.r_[np.sort(np.asarray(scores, dtype=float)), np.inf]
    return float(ordered[max(ceil(len(ordered) * level - 1e-9), 1) - 1])


def conformal_sets(splits: Splits, level: float = 0.9) -> Conformal:
    """Calibrate ``splits.model`` on its held-out rows, and measure the method over all splits.

    For that, each half of a split's held-out rows calibrates the sets of the other half.
    """
    trials, unbounded = [], False
    for i, split in enumerate(splits.each):
        scores = _scores(split)
        lots, lot = np.unique(split.lots, return_inverse=True)
        rng = np.random.default_rng(i)
        firsts = np.array([rng.permutation(len(lots))[lot] % 2 == 0 for _ in range(_HALVINGS)])
        for half in (*firsts, *~firsts):
            threshold = conformal_threshold(scores[~half], level)
            trials.append((_sets(split.assessment, threshold)[half], split.y[half]))
            unbounded |= threshold == np.inf
    found = _quality(trials, len(splits.classes), f"Asked for {100 * level:.4g}%, conformal")
    sentence = found.sentence
    if unbounded:
        sentence += (
            f" That level needs {ceil(level / (1 - level) - 1e-9):,} rows to calibrate on; with "
            f"fewer, nothing can be ruled out."
        )
    scores = _scores(splits.each[0])
    return Conformal(
        coverage=found.coverage,
        size=found.size,
        size_shares=found.size_shares,
        class_coverage=found.class_coverage,
        sentence=sentence,
        level=level,
        model=splits.model,
        threshold=conformal_threshold(scores, level),
        calibration_rows=len(scores),
        measure=splits.measure,
    )


def credal_sets(splits: Splits) -> SetQuality:
    """How the sets of undominated classes did. They promise no coverage: they grow where members
    disagree, and stay small where all agree that the classes overlap."""
    trials = [(split.credal, split.y) for split in splits.each if split.credal is not None]
    if not trials:
        raise InputError("Credal sets are sets of classes. For numbers, use conformal intervals.")
    return _quality(trials, len(splits.classes), "Credal")


def _scores(split: Split) -> Array:
    if split.assessment.mean.ndim == 1:
        return np.sqrt(split.errors / split.assessment.total)
    return 1 - split.assessment.mean[np.arange(len(split.y)), split.y]


def _sets(assessment: Assessment, threshold: float) -> Array:
    mean = assessment.mean
    if mean.ndim > assessment.total.ndim:
        return 1 - mean <= threshold
    reach = threshold * np.sqrt(assessment.total)
    return np.stack([mean - reach, mean + reach], axis=-1)


def _quality(trials: list[tuple[Array, Array]], classes: int, name: str) -> SetQuality:
    if not classes:
        coverage = spread([np.mean((ends[:, 0] <= y) & (y <= ends[:, 1])) for ends, y in trials])
        widths = [np.diff(ends).mean() for ends, _ in trials]
        bounded = np.isfinite(widths).all()
        size = spread(widths) if bounded else Spread(np.inf, float(min(widths)), np.inf)
        sentence = (
            f"{name} intervals hold the true value for {percent(coverage.mean)} of held-out rows, "
            f"and are {f'{number(size.mean)} wide on average' if bounded else 'unbounded'}."
        )
        return SetQuality(coverage, size, np.empty(0), np.empty(0), sentence)
    hits = [sets[np.arange(len(y)), y] for sets, y in trials]
    sizes = [sets.sum(axis=1) for sets, _ in trials]
    labels = np.concatenate([y for _, y in trials])
    coverage, size = spread([h.mean() for h in hits]), spread([s.mean() for s in sizes])
    shares = np.bincount(np.concatenate(sizes), minlength=classes + 1) / len(labels)
    with np.errstate(invalid="ignore"):
        covered = np.bincount(labels, np.concatenate(hits), classes)
        by_class = covered / np.bincount(labels, minlength=classes)
    sentence = (
        f"{name} sets hold the true class for {percent(coverage.mean)} of held-out rows, with "
        f"{size.mean:.2f} classes on average; {percent(shares[1])} name a single class."
    )
    if shares[0] >= 0.005:
        sentence += f" For {percent(shares[0])} no class is probable enough, and the set is empty."
    return SetQuality(coverage, size, shares, by_class, sentence)
