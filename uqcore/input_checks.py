"""Checks on targets and numeric parameters, shared by the models and the evaluations."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets

from .errors import InputError
from .results import Array, Task

# A regression reports variances, and its tests of significance square those again. Within these
# sizes, all of that fits a float.
_MIN_TARGET_SIZE, _MAX_TARGET_SIZE = 1e-60, 1e60


def check_target(
    y: Any,
    task: Task,
    classes: Sequence[Any] | None = None,
    *,
    rows: int | None = None,
    allow_constant: bool = False,
) -> tuple[Array, Array]:
    """Validate a target and encode it as class codes or as numbers.

    Parameters
    ----------
    y : array-like of shape (rows,) or (rows, 1)
        Labels of any type, or numbers. None may be missing.
    task : {"classification", "regression"}
        How to interpret ``y``.
    classes : sequence, optional
        All classes that exist, where ``y`` may lack some. Ignored in regression.
    rows : int, optional
        The number of rows of the features, which ``y`` must match.
    allow_constant : bool, default False
        Whether to accept a regression target with a single value. A model can be fitted to
        one, but no score is defined on it.

    Returns
    -------
    target : ndarray of shape (rows,)
        Each row's index into ``classes``, or its value as a float.
    classes : ndarray of shape (classes,)
        The sorted labels; empty in regression.

    Examples
    --------
    >>> codes, classes = check_target(["b", "a", "b"], "classification")
    >>> codes.tolist(), classes.tolist()
    ([1, 0, 1], ['a', 'b'])
    """
    if y is None:
        raise InputError("This model requires y to be passed, but the target y is None.")
    with as_input_error():
        values = np.asarray(y)
    if rows is not None and values.shape not in ((rows,), (rows, 1)):
        raise InputError(f"There are {rows:,} rows, but the target has the shape {values.shape}.")
    if not values.size or values.shape not in ((values.size,), (values.size, 1)):
        raise InputError(f"The target must be one column, not of the shape {values.shape}.")
    values = values.ravel()
    if pd.isna(values).any():
        raise InputError("The target contains NaN or blanks. Leave those rows out.")
    if values.dtype.kind == "c":
        raise InputError("Complex data not supported. The target must hold labels or real numbers.")
    if task == "regression":
        return _regression_target(values, allow_constant), np.array([])
    return _class_codes(values, classes)


def _regression_target(values: Array, allow_constant: bool) -> Array:
    message = "A regression target must hold finite numbers only."
    try:
        numbers = values.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(message) from error
    if not np.isfinite(numbers).all():
        raise InputError(message)
    if not allow_constant and numbers.min() == numbers.max():
        raise InputError("The target is the same in every row, so there is nothing to learn.")
    return numbers


def check_magnitude(y: Array, name: str = "The target") -> None:
    """Raise an ``InputError`` unless the variances of a regression on ``y`` can be represented."""
    size = float(np.abs(y).max())
    if size > _MAX_TARGET_SIZE or 0 < size < _MIN_TARGET_SIZE:
        large = size > 1
        raise InputError(
            f"{name} has values as {'large' if large else 'small'} as {size:.3g}, whose variances "
            f"cannot be computed; {'correct them, divide' if large else 'multiply'} it by "
            f"1e{abs(np.log10(size)):.0f}, or take its logarithm."
        )


def _class_codes(values: Array, classes: Sequence[Any] | None) -> tuple[Array, Array]:
    if classes is None and values.dtype.kind == "f":
        if (values != values.round()).any():
            raise InputError(
                "The target holds fractions, not classes. Use a regression model for a "
                "continuous target."
            )
        with as_input_error():
            check_classification_targets(values)
    labels = values if classes is None else pd.Series(list(classes)).to_numpy()
    known = pd.factorize(labels, sort=True)[1]
    if len(known) < 2:
        raise InputError("The target has only one class. A classifier needs at least two.")
    codes = pd.Index(known).get_indexer(pd.Index(values))
    if codes.min() < 0:
        stray = values.tolist()[codes.argmin()]
        raise InputError(f"The label {stray!r} is not among the given classes.")
    return codes, known


def check_count(name: str, value: Any, least: int) -> None:
    """Raise an ``InputError`` that names the parameter unless it is an integer ≥ ``least``."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")


def check_limit(name: str, value: Any, least: int = 1) -> None:
    """Apply ``check_count`` to a limit, for which None means unlimited."""
    if value is not None:
        check_count(name, value, least)


def check_number(name: str, value: Any, least: float, below: float = inf) -> None:
    """Raise an ``InputError`` that names the parameter unless least ≤ value < below."""
    if not (isinstance(value, Real) and least <= float(value) < below):
        top = f" and below {below:g}" if below < inf else ""
        raise InputError(f"{name} must be a number from {least:g}{top}, not {value!r}.")


@contextmanager
def as_input_error() -> Iterator[None]:
    """Re-raise a ``ValueError``, such as scikit-learn's about its input, as an ``InputError``."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(str(error)) from error
