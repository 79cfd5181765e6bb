"""How one family's members part ways at unfamiliar rows, where no held-out row vouches for them."""

import numpy as np

from ...results import Array
from ..gp import FAR_MEAN_VARIANCE

# At a wholly unfamiliar row, the mean prediction moves this share of the way to equal
# probabilities. The rest keeps the order of the classes, as a best guess.
_FLATTENING = 0.7


def doubt_classes(members: Array, degree: Array) -> None:
    """Move (members, points, classes) of probabilities towards opposed certainties, in place.

    The members are dealt out to the classes in proportion to the flattened mean, so that at degree
    1 all of its entropy is disagreement. They go the root of the degree of the way, which makes
    their disagreement, and the change of their mean, about proportional to it.
    """
    count, _, classes = members.shape
    odd = np.flatnonzero(degree)
    own = members[:, odd]
    mean, reach = own.mean(axis=0), np.sqrt(degree[odd, None])
    flattened = mean + _FLATTENING * reach * (1 / classes - mean)
    dealt = np.clip(count * flattened.cumsum(axis=1) - np.arange(count)[:, None, None], 0, 1)
    members[:, odd] = own + reach * (np.diff(dealt, axis=2, prepend=0) - own)


def doubt_means(members: Array, degree: Array) -> None:
    """Spread (members, points) of means around their average, in place."""
    pairs = len(members) // 2
    if pairs > 1:  # the same offset for both of an antithetic pair, so that the variances add up
        offsets = np.resize(np.arange(pairs) - (pairs - 1) / 2, 2 * pairs)
    else:
        offsets = np.array([-1.0, 1.0])[: 2 * pairs]
    if pairs:
        members[: 2 * pairs] += np.outer(offsets / offsets.std(), FAR_MEAN_VARIANCE**0.5 * degree)
