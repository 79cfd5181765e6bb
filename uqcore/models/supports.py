"""The supports for two classes, from which the ``likelihood`` measure is made."""

from typing import Any

import numpy as np

from ..measures.likelihood import leaf_supports
from ..results import Array
from .forest import LaplaceForestClassifier
from .linear import LinearClassifier
from .parzen import ParzenClassifier


def class_supports(model: Any, X: Any) -> Array | None:
    """Return (sources, points, 2) in the order of ``classes_``; None for another family.

    A forest has a source for each tree. A window or a linear model is a single source.
    """
    Z = model._encoded(X)
    if isinstance(model, LaplaceForestClassifier):
        counts = model.counts_[model.leaves_.of(Z)]
    elif isinstance(model, ParzenClassifier):
        counts = model._counts(Z)[None]
    elif isinstance(model, LinearClassifier):
        second, first = model.profile_.supports(2**0.5 * model._design(Z))
        return np.column_stack([first, second])[None]
    else:
        return None
    return np.stack(leaf_supports(counts[..., 0], counts[..., 1]), axis=2)
