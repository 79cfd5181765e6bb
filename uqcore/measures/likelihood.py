"""Relative likelihood for two classes (Senge et al. 2014; Nguyen et al. 2019).

A hypothesis h is plausible to the degree π(h) = L(h) / L(ĥ). The support for the positive class
is sup min(π(h), 2h(x) - 1), and for the negative class sup min(π(h), 1 - 2h(x)).
"""

import numpy as np
from numpy.typing import ArrayLike

from ..blocks import by_blocks
from ..errors import InputError
from ..results import Array, Uncertainty

_BISECTIONS = 36  # resolve a support to 2⁻³⁶, about 1e-11
_MAX_SUPPORT = 1 - 1e-12  # so that log(1 - s) is finite
_BLOCK_PAIRS = 8_192  # distinct pairs of counts solved together
_MAX_COUNT = 1e300  # so that no product overflows


def from_supports(positive: Array, negative: Array) -> Uncertainty:
    """epistemic = the smaller support, aleatoric = 1 - the larger, total = their sum."""
    epistemic = np.minimum(positive, negative)
    aleatoric = 1 - np.maximum(positive, negative)
    return Uncertainty(aleatoric + epistemic, aleatoric, epistemic)


def leaf_supports(positives: ArrayLike, negatives: ArrayLike) -> tuple[Array, Array]:
    """The supports for the positive and the negative class where L(θ) = θ^pos (1 - θ)^neg.

    >>> np.round(leaf_supports(1, 0), 4)
    array([1.    , 0.3333])
    """
    pos, neg = _counts(positives, negatives)
    # As complex numbers, pairs can be told apart in one flat sort.
    pairs, where = np.unique(pos + 1j * neg, return_inverse=True)

    def work(block: slice) -> tuple[Array, Array]:
        pos, neg = pairs[block].real.copy(), pairs[block].imag.copy()
        return _support(pos, neg), _support(neg, pos)

    positive, negative = by_blocks(work, len(pairs), _BLOCK_PAIRS)
    return positive[where].reshape(pos.shape), negative[where].reshape(pos.shape)


def relative_likelihood(positives: ArrayLike, negatives: ArrayLike) -> Uncertainty:
    """Split the uncertainty of a leaf or window that holds these counts of two classes.

    Parameters
    ----------
    positives, negatives : array-like, of any shapes that broadcast
        How many rows of each class were seen. Weighted, fractional counts are fine.

    Returns
    -------
    Uncertainty
        ``total``, ``aleatoric`` and ``epistemic`` in the broadcast shape, as degrees from 0 to 1.

    Examples
    --------
    >>> u = relative_likelihood([0, 1, 50], [0, 1, 50])
    >>> u.epistemic.round(4), u.aleatoric.round(4)
    (array([1.    , 0.618 , 0.1828]), array([0.    , 0.382 , 0.8172]))
    """
    return from_supports(*leaf_supports(positives, negatives))


def _support(pos: Array, neg: Array) -> Array:
    """The s = 2θ - 1 at which π(θ), falling beyond its peak, meets the rising s. By bisection."""
    rows = np.maximum(pos + neg, np.finfo(float).tiny)
    # log L(θ̂) / L(½); the 1e-300 keeps a vanishing count from underflowing to log 0.
    peak = pos * np.log(2 * pos / rows + 1e-300) + neg * np.log(2 * neg / rows + 1e-300)
    s = np.clip((pos - neg) / rows, 0, _MAX_SUPPORT)
    step = 1 - s
    for _ in range(_BISECTIONS):
        step /= 2
        trial = np.minimum(s + step, _MAX_SUPPORT)
        log_plausibility = pos * np.log(1 + trial) + neg * np.log(1 - trial) - peak
        s += step * (log_plausibility >= np.log(trial))
    return np.where(neg == 0, 1.0, s)


def _counts(positives: ArrayLike, negatives: ArrayLike) -> tuple[Array, Array]:
    try:
        pos, neg = np.broadcast_arrays(np.asarray(positives, float), np.asarray(negatives, float))
    except (TypeError, ValueError) as error:
        raise InputError("Counts must be numbers, in two arrays of the same shape.") from error
    for counts in (pos, neg):
        if not (np.abs(counts) <= _MAX_COUNT).all():
            raise InputError("Counts must be finite numbers, without NaN.")
        if (counts < 0).any():
            raise InputError(f"Counts cannot be negative, and one is {counts.min():g}.")
    return pos, neg
