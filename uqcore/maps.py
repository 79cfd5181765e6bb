"""A model's uncertainty over a plane."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError
from .results import Assessment


def uncertainty_map(
    model: Any, xs: ArrayLike, ys: ArrayLike, measure: str | None = None
) -> Assessment:
    """The uncertainties of a two-feature model at every (x, y), as (len(ys), len(xs)) arrays."""
    xs, ys = np.asarray(xs, dtype=float), np.asarray(ys, dtype=float)
    if xs.ndim != 1 or ys.ndim != 1 or not len(xs) or not len(ys):
        raise InputError("xs and ys must each be a list of at least one coordinate.")
    along_x = np.column_stack([xs, np.full_like(xs, ys[0])])
    along_y = np.column_stack([np.full_like(ys, xs[0]), ys])
    return model.assess_grid(along_x, along_y, measure)
