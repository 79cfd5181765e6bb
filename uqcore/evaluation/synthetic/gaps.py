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

from ...data.worlds import World
from ...errors import InputError
from ...input_checks import check_count
from ...results import Array, Assessment
from ..metrics import MIN_PROBABILITY
from .observed_world import (
    IDEAL_STREAM,
    TEST_POINTS,
    TEST_STREAM,
    Features,
    ObservedWorld,
    fresh_seed,
    observe_world,
    size_notes,
)

_NEGLIGIBLE = 0.01  # bits: 1% of a coin toss, below which a gap is called closed


@dataclass(frozen=True, eq=False)
class Gaps:
    """Model and approximation uncertainty at each point, in bits.

    f* is the truth, h* the best model of the family, and ĥ the fitted model.

    Attributes
    ----------
    model : ndarray of shape (points,) or (height, width)
        KL(f* ‖ h*), which no number of rows closes.
    approximation : ndarray of shape (points,) or (height, width)
        KL(h* ‖ ĥ), which more rows close.
    """

    model: Array
    approximation: Array


@dataclass(frozen=True, eq=False)
class Reference:
    """The truth f* and the family's best model h* at fixed points.

    Attributes
    ----------
    truth : ndarray of shape (points, classes) or (points, 2)
        The true class probabilities, or in regression the mean and the variance.
    best : ndarray of shape (points, classes) or (points, 2)
        The same according to h*.
    """

    truth: Array
    best: Array

    def gaps(self, fitted: Assessment) -> Gaps:
        """Compute both gaps from a fitted model's assessment of the same points.

        Parameters
        ----------
        fitted : Assessment
            Of shape (points,), or a map whose cells are the points in row-major order.

        Returns
        -------
        Gaps
            In bits, in the assessment's shape.
        """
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
    """Model and approximation uncertainty, averaged over typical points of the world.

    Attributes
    ----------
    model : float
        The mean KL divergence from the truth to the family's best model, in bits.
    approximation : float
        The mean KL divergence from that model to the fitted one, in bits.
    sentence : str
        The finding in words.
    """

    model: float
    approximation: float
    sentence: str


@dataclass(frozen=True, eq=False)
class Ideal:
    """A stand-in for h*, the best model of a family in a toy world.

    It does not depend on the rows of any other fit, so one serves many comparisons.

    Attributes
    ----------
    model : estimator
        The model, fitted on a large sample.
    rows_fitted : int
        The size of that sample.
    observed : ObservedWorld
        The world with its noise, balance and features.
    typical : DataFrame of shape (2000, columns)
        Fresh points of the world, over which ``mean_gaps`` averages.
    notes : tuple of str
        A sentence if the model's own ``max_rows`` limited the sample.
    """

    model: Any
    rows_fitted: int
    observed: ObservedWorld
    typical: pd.DataFrame
    notes: tuple[str, ...]

    def at(self, points: pd.DataFrame) -> Reference:
        """Evaluate the truth and h* at some points.

        Parameters
        ----------
        points : DataFrame of shape (points, columns)
            In the world's own columns.

        Returns
        -------
        Reference
            Both distributions, to compare any number of fitted models with.
        """
        truth = self.observed.truth(points)
        return Reference(truth, _distribution(self.model.assess(self.observed.seen(points))))

    def gaps(self, fitted: Any, points: pd.DataFrame) -> Gaps:
        """Compute a fitted model's two gaps at some points.

        Parameters
        ----------
        fitted : estimator
            A model fitted on the same features.
        points : DataFrame of shape (points, columns)
            In the world's own columns.

        Returns
        -------
        Gaps
            Arrays of shape (points,), in bits.
        """
        return self.at(points).gaps(fitted.assess(self.observed.seen(points)))

    def mean_gaps(self, fitted: Any) -> MeanGaps:
        """Average a fitted model's two gaps over typical points.

        Parameters
        ----------
        fitted : estimator
            A model fitted on the same features.

        Returns
        -------
        MeanGaps
            Both means, in bits.
        """
        gaps = self.gaps(fitted, self.typical)
        model, approximation = float(gaps.model.mean()), float(gaps.approximation.mean())
        sentence = (
            f"On typical points, model uncertainty costs {model:.3f} bits and approximation "
            f"uncertainty {approximation:.3f} bits. "
        )
        if max(model, approximation) < _NEGLIGIBLE:
            sentence += "Both gaps are all but closed."
        elif model > approximation and hasattr(fitted, "family_weights_"):
            sentence += (
                "More rows close only the second. Of the first, the stack sees only the part on "
                "which its families disagree."
            )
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
    """Approximate the best model of a family by fitting it on a very large sample of a toy world.

    Parameters
    ----------
    model : estimator
        From ``make_model``. It is cloned, and never fitted itself.
    world : World or str
        A toy world, or its key in ``uqcore.WORLDS``.
    noise : float, default 1.0
        The world's noise, as a multiple of its usual level.
    balance : float, default 0.5
        The class balance, as in ``World.sample``.
    features : callable, optional
        Turns a DataFrame of the world's columns into the model's features.
    known : sequence of str, optional
        The columns that the truth is conditioned on. By default, those that ``features`` uses.
    rows : int, default 20000
        The size of the sample. The model's own ``max_rows`` applies if it is less.
    seed : int, default 0
        Fixes the rows drawn, and seeds a model that has no seed of its own.

    Returns
    -------
    Ideal
        The fitted model, with methods that measure model and approximation uncertainty in bits.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> ideal = ev.best_in_family(uq.make_model("linear"), "moons", rows=2000)
    >>> moons = uq.WORLDS["moons"].sample(500)
    >>> gaps = ideal.mean_gaps(uq.make_model("linear").fit(moons.X, moons.y))
    >>> gaps.model > 10 * gaps.approximation  # no number of rows bends a line
    True
    """
    check_count("rows", rows, 2)
    observed = observe_world(model, world, noise, balance, features, known)
    best = observed.fit(model, rows, fresh_seed(seed, IDEAL_STREAM))
    typical, _ = observed.sample(TEST_POINTS, fresh_seed(seed, TEST_STREAM))
    return Ideal(best, best.n_rows_, observed, typical, size_notes(best, rows))


def _distribution(assessment: Assessment) -> Array:
    mean, total = assessment.mean, assessment.total
    if mean.ndim == total.ndim:
        return np.column_stack([mean.ravel(), total.ravel()])
    return mean.reshape(total.size, -1)


def _divergence(p: Array, q: Array, numeric: bool) -> Array:
    """Compute KL(p ‖ q) in bits, between Gaussians or between class distributions."""
    if numeric:
        ratio = p[:, 1] / q[:, 1]
        nats = 0.5 * (ratio - 1 - np.log(ratio) + (p[:, 0] - q[:, 0]) ** 2 / q[:, 1])
    else:
        nats = rel_entr(p, np.maximum(q, MIN_PROBABILITY)).sum(axis=1)
    return np.maximum(nats, 0) / np.log(2)
