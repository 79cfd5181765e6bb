"""A model's uncertainty and decision boundaries on a grid of cells."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..data.features import FeatureSet
from ..errors import InputError
from ..results import Array, Assessment
from .planes import Plane

_TINY = 1e-12  # avoids 0 / 0 on an edge whose two ends agree


def uncertainty_map(
    model: Any, xs: ArrayLike, ys: ArrayLike, measure: str | None = None
) -> Assessment:
    """Assess a model of two features at every point of a grid.

    Parameters
    ----------
    model : estimator
        From ``make_model``, fitted on two numeric features.
    xs : array-like of shape (width,)
        Values of the first feature, in raw units.
    ys : array-like of shape (height,)
        Values of the second feature, in raw units.
    measure : str, optional
        A key of ``uqcore.MEASURES``. By default entropy, or variance in regression.

    Returns
    -------
    Assessment
        Arrays of shape (height, width), in the measure's unit: bits for entropy, variances in
        regression. A classifier's ``mean`` has the shape (height, width, classes).

    Examples
    --------
    >>> import uqcore as uq
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear").fit(data.X, data.y)
    >>> uq.uncertainty_map(model, xs=[-1, 0, 1], ys=[-1, 1]).epistemic.shape
    (2, 3)
    """
    xs, ys = np.asarray(xs, dtype=float), np.asarray(ys, dtype=float)
    if xs.ndim != 1 or ys.ndim != 1 or not len(xs) or not len(ys):
        raise InputError("xs and ys must each be a list of at least one coordinate.")
    along_x = np.column_stack([xs, np.full_like(xs, ys[0])])
    along_y = np.column_stack([np.full_like(ys, xs[0]), ys])
    return model.assess_grid(along_x, along_y, measure)


def cell_centres(window: Sequence[float], cells: int) -> list[Array]:
    """Divide each axis of a window into equal cells and return their centres.

    Parameters
    ----------
    window : sequence of float
        (x low, x high), or (x low, x high, y low, y high).
    cells : int
        The number of cells along each axis.

    Returns
    -------
    list of ndarray of shape (cells,)
        One array for each axis, in the window's units.

    Examples
    --------
    >>> cell_centres([0, 4, -1, 1], 2)
    [array([1., 3.]), array([-0.5,  0.5])]
    """
    steps = (np.arange(cells) + 0.5) / cells
    return [low + (high - low) * steps for low, high in np.reshape(window, (-1, 2))]


def on_plane(model: Any, features: FeatureSet, plane: Plane) -> Any:
    """Adapt a fitted model to the rows of a plane, which stand for the real rows near them.

    A column's typical value may never occur beside another's. That is the plane's doing, so such a
    combination does not count as unfamiliar. One of the axes and held columns still does.

    Parameters
    ----------
    model : estimator
        From ``make_model``, fitted on the output of ``features``.
    features : FeatureSet
        Turns the table's columns into the model's features.
    plane : Plane
        The source of the rows.

    Returns
    -------
    estimator
        A shallow copy of the model.
    """
    estimated, adapted = set(plane.estimated), copy(model)
    averaged = [i for i, each in enumerate(features.outputs) if estimated & set(each.columns)]
    adapted.familiarity_ = model.familiarity_.of_averages(averaged)
    return adapted


def plane_map(
    model: Any, features: FeatureSet, plane: Plane, lines: list[Array], measure: str | None = None
) -> Assessment:
    """Assess a model of any number of features on a plane, or along a line.

    Parameters
    ----------
    model : estimator
        From ``make_model``, fitted on the output of ``features``.
    features : FeatureSet
        Turns the table's columns into the model's features.
    plane : Plane
        Gives every column a value at each cell.
    lines : list of ndarray
        The coordinates along each axis of the plane, of shapes (width,) and (height,), as from
        ``cell_centres``.
    measure : str, optional
        A key of ``uqcore.MEASURES``. By default entropy, or variance in regression.

    Returns
    -------
    Assessment
        Arrays of shape (height, width), or (width,) along a line, in the measure's unit. A
        classifier's ``mean`` has the classes on a further, last axis.
    """
    names = {axis.name for axis in plane.axes}
    crossed = any(names <= set(feature.columns) for feature in features.derived)
    if len(lines) == 2 and plane.is_flat and not crossed:
        xs, ys = lines
        edges = plane.rows(xs, ys[:1]), plane.rows(xs[:1], ys)
        return model.assess_grid(*map(features, edges), measure)
    u = on_plane(model, features, plane).assess(features(plane.rows(*lines)), measure)
    shape = tuple(len(line) for line in reversed(lines))
    return type(u)(*(part.reshape(shape + part.shape[1:]) for part in vars(u).values()))


def boundaries(probs: Array, xs: Array, ys: Array) -> Array:
    """Trace each member's decision boundary on a grid, as line segments.

    This is marching squares for any number of classes. Each cell edge whose ends differ in class
    is cut where the two classes are equally probable, and a cell's cuts are joined at their centre.

    Parameters
    ----------
    probs : ndarray of shape (members, height, width, classes)
        Each member's class probabilities at the grid's points.
    xs : ndarray of shape (width,)
        The grid's coordinates along the first axis.
    ys : ndarray of shape (height,)
        The grid's coordinates along the second axis.

    Returns
    -------
    ndarray of shape (segments, 4)
        Rows of x0, y0, x1, y1, in the units of ``xs`` and ``ys``, for all members together.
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
    share = (ahead / np.maximum(ahead + behind, _TINY))[..., None]
    corners = np.stack([xs[columns], ys[rows]], axis=-1)
    cuts = (1 - share) * corners + share * np.roll(corners, 1, 0)
    crossed = best[start] != best[end]
    centres = (cuts * crossed[..., None]).sum(axis=0) / crossed.sum(axis=0)[:, None]
    return np.hstack([cuts[crossed], np.broadcast_to(centres, cuts.shape)[crossed]])
