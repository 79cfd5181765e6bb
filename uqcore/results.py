"""What measures and models return."""

from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray

Array = NDArray[Any]
Task = Literal["classification", "regression"]
KINDS = ("aleatoric", "epistemic", "total")


@dataclass(frozen=True)
class Uncertainty:
    """Total uncertainty and its two parts, one value for each point."""

    total: Array
    aleatoric: Array
    epistemic: Array


@dataclass(frozen=True)
class Assessment(Uncertainty):
    """The uncertainties together with the prediction that they are about.

    ``mean`` is the members' average: class probabilities, with the classes on a last axis,
    or the predicted value in regression.
    """

    mean: Array
