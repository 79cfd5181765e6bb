"""Checks on the numbers that a model is given."""

from math import inf
from numbers import Integral, Real
from typing import Any

from ..errors import InputError


def check_number(
    name: str, value: Any, at_least: float, below: float = inf, whole: bool = False
) -> None:
    """Raise an ``InputError`` that names the setting unless at_least ≤ value < below."""
    if not (isinstance(value, Integral if whole else Real) and at_least <= float(value) < below):
        kind = "a whole number" if whole else "a number"
        top = f" and below {below:g}" if below < inf else ""
        raise InputError(f"{name} must be {kind} from {at_least:g}{top}, not {value!r}.")
