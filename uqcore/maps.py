"""A model's uncertainty over a plane."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .data.features import FeatureSet
from .errors import InputError
from .planes import Plane
from .results import Array, Assessment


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


def cell_centres(window: Sequence[float], cells: int) -> list[Array]:
    """For each axis of (x low, x high, y low, y high), the centres of that many equal cells."""
    steps = (np.arange(cells) + 0.5) / cells
    return [low + (high - low) * steps for low, high in np.reshape(window, (-1, 2))]


def plane_map(
    model: Any, features: FeatureSet, plane: Plane, lines: list[Array], measure: str | None = None
) -> Assessment:
    """``uncertainty_map`` for any features, on a plane or along a line."""
    names = {axis.name for axis in plane.axes}
    crossed = any(names <= set(feature.columns) for feature in features.derived)
    if len(lines) == 2 and plane.is_flat and not crossed:
        xs, ys = lines
        edges = plane.rows(xs, ys[:1]), plane.rows(xs[:1], ys)
        return model.assess_grid(*map(features, edges), measure)
    u = model.assess(features(plane.rows(*lines)), measure)
    shape = tuple(len(line) for line in reversed(lines))
    parts = (u.total, u.aleatoric, u.epistemic, u.mean)
    return Assessment(*(part.reshape(shape + part.shape[1:]) for part in parts))


def boundaries(probs: Array, xs: Array, ys: Array) -> Array:
    """Where each member changes its mind, as (segments, 4) rows of x0, y0, x1, y1.

    ``probs`` is (members, len(ys), len(xs), classes). Each cell edge whose ends disagree is cut
    where the two classes are level, and a cell's cuts are joined at their centre.
    """
    best = probs.argmax(axis=-1)
    member, row, column = np.nonzero(
        (best[:, :-1, :-1] != best[:, :-1, 1:])
        | (best[:, :-1, :-1] != best[:, 1:, :-1])
        | (best[:, :-1, :-1] != best[:, 1:, 1:])
    )
    rows, columns = row + np.array([[0], [0], [1], [1]]), column + np.array([[0], [1], [1], [0]])
    start, end = (member, rows, columns), (member, np.roll(rows, 1, 0), np.roll(columns, 1, 0))
    ahead = probs[(*start, best[start])] - probs[(*start, best[end])]
    behind = probs[(*end, best[end])] - probs[(*end, best[start])]
    share = (ahead / np.maximum(ahead + behind, 1e-12))[..., None]
    corners = np.stack([xs[columns], ys[rows]], axis=-1)
    cuts = (1 - share) * corners + share * np.roll(corners, 1, 0)
    crossed = best[start] != best[end]
    centres = (cuts * crossed[..., None]).sum(axis=0) / crossed.sum(axis=0)[:, None]
    return np.hstack([cuts[crossed], np.broadcast_to(centres, cuts.shape)[crossed]])
