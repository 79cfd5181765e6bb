"""Ways to split uncertainty into its aleatoric and epistemic parts. All are pure functions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..blocks import by_blocks
from ..errors import InputError
from ..results import Array, Uncertainty
from ..wording import counted
from .credal import MAX_HARTLEY_CLASSES, credal_outline, gs_parts, levi_hartley_parts, levi_parts
from .entropy import entropy_parts, sum_classes
from .likelihood import relative_likelihood
from .variance import regression_parts, variance_parts

__all__ = [
    "MEASURES",
    "Measure",
    "credal_outline",
    "decompose",
    "decompose_regression",
    "find_measure",
    "relative_likelihood",
]


@dataclass(frozen=True)
class Measure:
    """An entry of ``MEASURES``: one way to split uncertainty.

    Attributes
    ----------
    title : str
        The name shown to users.
    about : str
        One sentence on how it splits.
    unit : str
        ``"bits"``, ``"variance"`` or ``"degree"``.
    ceiling : callable
        Maps a number of classes to the highest possible total.
    parts : callable or None
        Maps probabilities of shape (members, points, classes), and weights that sum to 1, to an
        ``Uncertainty``. None if the measure needs more than the members, so that only a model can
        compute it.
    max_classes : int or None
        The most classes that it handles; None for any number.
    graded : bool
        Whether models weight their members by likelihood for it, whatever their ``weighting``.
    """

    title: str
    about: str
    unit: str
    ceiling: Callable[[int], float]
    parts: Callable[[Array, Array], Uncertainty] | None
    max_classes: int | None = None
    graded: bool = False


MEASURES: dict[str, Measure] = {
    "entropy": Measure(
        "Entropy",
        "The members' average entropy is aleatoric; their disagreement is epistemic.",
        "bits",
        np.log2,
        entropy_parts,
    ),
    "variance": Measure(
        "Variance",
        "The variance of the outcome within members is aleatoric; between members, epistemic.",
        "variance",
        lambda classes: 1 - 1 / classes,
        variance_parts,
    ),
    "levi": Measure(
        "Credal set: entropy range",
        "The lowest entropy among mixtures of members is aleatoric; the range above it, epistemic.",
        "bits",
        np.log2,
        levi_parts,
    ),
    "levi-hartley": Measure(
        "Credal set: Hartley",
        "The size of the members' hull is epistemic; the rest of its highest entropy, aleatoric.",
        "bits",
        np.log2,
        levi_hartley_parts,
        max_classes=MAX_HARTLEY_CLASSES,
    ),
    "gs": Measure(
        "Graded credal set",
        "As the Hartley split, but a member widens the hull only as far as it fits the data.",
        "bits",
        np.log2,
        gs_parts,
        max_classes=MAX_HARTLEY_CLASSES,
        graded=True,
    ),
    "likelihood": Measure(
        "Relative likelihood",
        "Epistemic where both classes are fully plausible; aleatoric where neither is.",
        "degree",
        lambda classes: 1.0,
        None,
        max_classes=2,
    ),
}

_SUM_TOLERANCE = 0.02  # lets through probabilities typed with two decimals
_ROUNDING = 1e-12  # smaller deviations from a distribution are floating-point error
_BLOCK_VALUES = 120_000  # members × points × classes at one time: about 1 MB, to stay in cache


def find_measure(name: str, classes: int) -> Measure:
    """Look up a measure, and raise ``InputError`` unless it handles that many classes.

    Parameters
    ----------
    name : str
        A name in ``MEASURES``.
    classes : int
        The number of classes.

    Returns
    -------
    Measure
        Its entry.
    """
    if name not in MEASURES:
        raise InputError(f"There is no measure called {name!r}. Choose from {', '.join(MEASURES)}.")
    measure = MEASURES[name]
    if measure.max_classes is not None and classes > measure.max_classes:
        raise InputError(
            f"The measure {name!r} handles at most {measure.max_classes} classes, and there are "
            f"{classes}. Use 'entropy'."
        )
    return measure


def decompose(
    probs: ArrayLike, weights: ArrayLike | None = None, measure: str = "entropy"
) -> Uncertainty:
    """Split an ensemble's uncertainty at each point into aleatoric and epistemic.

    Parameters
    ----------
    probs : array-like of shape (members, points, classes)
        Each member's class probabilities. Sums within 0.02 of 1 are renormalised.
    weights : array-like of shape (members,), optional
        Non-negative, in any scale. Equal by default.
    measure : str, default "entropy"
        A name in ``MEASURES`` other than ``"likelihood"``, which needs a model.

    Returns
    -------
    Uncertainty
        ``total``, ``aleatoric`` and ``epistemic`` of shape (points,), in the measure's unit.

    Examples
    --------
    >>> u = decompose([[[1, 0], [0.5, 0.5]], [[0, 1], [0.5, 0.5]]])
    >>> u.aleatoric, u.epistemic
    (array([0., 1.]), array([1., 0.]))
    """
    table = _numbers(probs, "Probabilities", ("members", "points", "classes"))
    members, points, classes = table.shape
    parts = find_measure(measure, classes).parts
    if parts is None:
        raise InputError(
            f"The measure {measure!r} needs a likelihood, not just members. Call "
            f"model.uncertainty(X, measure={measure!r}), or relative_likelihood on counts."
        )
    shares = _shares(weights, members)

    def work(block: slice) -> tuple[Array, ...]:
        u = parts(_distributions(table[:, block]), shares)
        return u.total, u.aleatoric, u.epistemic

    return Uncertainty(*by_blocks(work, points, _BLOCK_VALUES // (members * classes)))


def decompose_regression(
    means: ArrayLike, variances: ArrayLike, weights: ArrayLike | None = None
) -> Uncertainty:
    """Split a regression ensemble's variance by the law of total variance.

    Parameters
    ----------
    means : array-like of shape (members, points)
        Each member's predicted mean, in the target's unit.
    variances : array-like of shape (members, points)
        Each member's predicted noise variance, in that unit squared.
    weights : array-like of shape (members,), optional
        Non-negative, in any scale. Equal by default.

    Returns
    -------
    Uncertainty
        Variances of shape (points,): ``aleatoric`` is the mean of the variances, ``epistemic`` the
        variance of the means, and ``total`` their sum.

    Examples
    --------
    >>> u = decompose_regression(means=[[0], [2]], variances=[[1], [1]])
    >>> u.total, u.aleatoric, u.epistemic
    (array([2.]), array([1.]), array([1.]))
    """
    centre = _numbers(means, "Means", ("members", "points")).astype(float)
    spread = _numbers(variances, "Variances", ("members", "points")).astype(float)
    if centre.shape != spread.shape:
        raise InputError(f"Means have shape {centre.shape}, but variances have {spread.shape}.")
    if not (np.isfinite(centre).all() and np.isfinite(spread).all() and (spread >= 0).all()):
        raise InputError("Means and variances must be finite, and variances not negative.")
    return regression_parts(centre, spread, _shares(weights, len(centre)))


def _numbers(values: ArrayLike, name: str, axes: tuple[str, ...]) -> Array:
    try:
        array = np.asarray(values)
        array = array if array.dtype.kind == "f" else array.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers, in rows of equal length.") from error
    if array.ndim != len(axes) or 0 in array.shape[::2]:
        raise InputError(f"{name} need the shape ({', '.join(axes)}), not {array.shape}.")
    return array


def _shares(weights: ArrayLike | None, members: int) -> Array:
    if weights is None:
        return np.full(members, 1 / members)
    shares = _numbers(weights, "Weights", ("members",)).astype(float)
    if len(shares) != members:
        raise InputError(f"Got {counted(len(shares), 'weight')} for {counted(members, 'member')}.")
    if not np.isfinite(shares).all() or shares.min() < 0 or shares.max() == 0:
        raise InputError("Weights must be finite, not negative and not all zero.")
    shares /= shares.max()
    return shares / shares.sum()


def _distributions(block: Array) -> Array:
    probs = np.ascontiguousarray(block, dtype=float)
    lowest = probs.min(initial=0)
    if np.isnan(lowest):
        raise InputError("Probabilities contain NaN. Remove those members or points.")
    if lowest < -_ROUNDING:
        raise InputError(f"Probabilities contain a negative entry ({lowest:g}). Are they logits?")
    sums = sum_classes(probs)
    worst = max(sums.min(initial=1), sums.max(initial=1), key=lambda total: abs(total - 1))
    if abs(worst - 1) > _SUM_TOLERANCE:
        raise InputError(
            f"Probabilities must sum to 1 over the classes, the last axis; one sum is {worst:g}."
        )
    if abs(worst - 1) > _ROUNDING or lowest < 0:
        return np.maximum(probs, 0) / sums[..., None]
    return probs
