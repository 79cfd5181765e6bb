"""Two reasons why a fitted model differs from the truth.

f* is the truth, h* the best that the model's family can do, ĥ what was fitted. From f* to h* lies
model uncertainty, from h* to ĥ approximation uncertainty. Each gap is a Kullback-Leibler
divergence in bits, and the two need not add up to the gap from f* to ĥ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from ..data.worlds import World
from ..errors import InputError
from ..results import Array, Assessment
from .rows import check_count
from .scores import LEAST_PROBABILITY
from .setting import Features, Setting, fresh_seed, make_setting

_POINTS = 2_000
_NEGLIGIBLE = 0.01  # bits


@dataclass(frozen=True, eq=False)
class Gaps:
    """In bits, at each point."""

    #: KL(f* ‖ h*): no number of rows closes it.
    model: Array
    #: KL(h* ‖ ĥ): more rows close it.
    approximation: Array


@dataclass(frozen=True, eq=False)
class Reference:
    """f* and h* at fixed points: (points, classes), or (points, 2) of means and variances."""

    truth: Array
    best: Array

    def gaps(self, fitted: Assessment) -> Gaps:
        """From ĥ's assessment of the same points. A map's cells are taken row after row, and the
        gaps come back in its shape."""
        shape, numeric = fitted.total.shape, fitted.mean.ndim == fitted.total.ndim
        answers = _distribution(fitted)
        if answers.shape != self.best.shape:
            raise InputError("The fitted model must assess the same points, with the same classes.")
        return Gaps(
            _divergence(self.truth, self.best, numeric).reshape(shape),
            _divergence(self.best, answers, numeric).reshape(shape),
        )


@dataclass(frozen=True)
class MeanGaps:
    """In bits, averaged over typical points of the world."""

    model: float
    approximation: float
    sentence: str


@dataclass(frozen=True, eq=False)
class Ideal:
    """h*. It does not depend on the rows that ĥ has, so it is worth keeping."""

    model: Any
    rows_fitted: int
    setting: Setting
    typical: pd.DataFrame

    def at(self, points: pd.DataFrame) -> Reference:
        """f* and h* at points given in the world's columns."""
        truth = self.setting.truth(points)
        return Reference(truth, _distribution(self.model.assess(self.setting.seen(points))))

    def gaps(self, fitted: Any, points: pd.DataFrame) -> Gaps:
        """Both gaps for ĥ, a model fitted on the same features."""
        return self.at(points).gaps(fitted.assess(self.setting.seen(points)))

    def mean_gaps(self, fitted: Any) -> MeanGaps:
        gaps = self.gaps(fitted, self.typical)
        model, approximation = float(gaps.model.mean()), float(gaps.approximation.mean())
        sentence = (
            f"On typical points, model uncertainty costs {model:.3f} bits and approximation "
            f"uncertainty {approximation:.3f} bits. "
        )
        if max(model, approximation) < _NEGLIGIBLE:
            sentence += "Both gaps are all but closed."
        elif model > approximation:
            sentence += (
                "More rows close only the second. The ensemble cannot see the first, because all "
                "of its members come from the same family."
            )
        else:
            sentence += "The second is the larger, and more rows close it."
        return MeanGaps(model, approximation, sentence)


def best_in_family(
    model: Any,
    world: World | str,
    *,
    noise: float = 1.0,
    balance: float = 0.5,
    features: Features | None = None,
    known: Sequence[str] | None = None,
    rows: int = 20_000,
    seed: int = 0,
) -> Ideal:
    """Stand in for h* by the same model, fitted on a very large sample of its own.

    ``features`` and ``known`` are as for ``scorecard``.
    """
    check_count("rows", rows, 2)
    setting = make_setting(model, world, noise, balance, features, known)
    best = setting.fit(model, rows, fresh_seed(seed, 2))
    return Ideal(best, best.n_rows_, setting, setting.sample(_POINTS, fresh_seed(seed, 1))[0])


def _distribution(assessment: Assessment) -> Array:
    mean, total = assessment.mean, assessment.total
    if mean.ndim == total.ndim:
        return np.column_stack([mean.ravel(), total.ravel()])
    return mean.reshape(total.size, -1)


def _divergence(p: Array, q: Array, numeric: bool) -> Array:
    """KL(p ‖ q) in bits, between Gaussians or between class distributions."""
    if numeric:
        ratio = p[:, 1] / q[:, 1]
        nats = 0.5 * (ratio - 1 - np.log(ratio) + (p[:, 0] - q[:, 0]) ** 2 / q[:, 1])
    else:
        nats = rel_entr(p, np.maximum(q, LEAST_PROBABILITY)).sum(axis=1)
    return np.maximum(nats, 0) / np.log(2)
