"""What measures and models return."""

from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray

Array = NDArray[Any]
Task = Literal["classification", "regression"]
KINDS = ("aleatoric", "epistemic", "total")


@dataclass(frozen=True)
class Uncertainty:
    """Total uncertainty and its two parts, one value for each point.

    Attributes
    ----------
    total : ndarray of shape (points,)
        The sum of the two parts, in the measure's unit: bits for entropy and the credal measures,
        a degree from 0 to 1 for relative likelihood, the target's unit squared in regression.
    aleatoric : ndarray of shape (points,)
        The part due to noise, which more rows would not remove.
    epistemic : ndarray of shape (points,)
        The part due to lack of knowledge, which more rows would remove.
    """

    total: Array
    aleatoric: Array
    epistemic: Array


@dataclass(frozen=True)
class Assessment(Uncertainty):
    """The uncertainties together with the prediction that they are about.

    On a map, (height, width) takes the place of (points,).

    Attributes
    ----------
    total : ndarray of shape (points,)
        The sum of the two parts, in the measure's unit: bits for entropy and the credal measures,
        a degree from 0 to 1 for relative likelihood, the target's unit squared in regression.
    aleatoric : ndarray of shape (points,)
        The part due to noise, which more rows would not remove.
    epistemic : ndarray of shape (points,)
        The part due to lack of knowledge, which more rows would remove.
    mean : ndarray of shape (points, classes), or (points,) in regression
        The members' weighted mean: class probabilities, or a value in the target's unit.
    """

    mean: Array

    def take(self, points: Array) -> Assessment:
        """Select some of the points.

        Parameters
        ----------
        points : ndarray
            Positions, or a mask of shape (points,).

        Returns
        -------
        Assessment
            Of those points, and of the same type as this one.
        """
        return type(self)(**{name: values[points] for name, values in vars(self).items()})


@dataclass(frozen=True)
class SplitAssessment(Assessment):
    """An assessment by several model families, whose epistemic part is split in two.

    The ``stack`` returns it for the measures ``"entropy"`` and ``"variance"``.

    Attributes
    ----------
    total : ndarray of shape (points,)
        The sum of ``aleatoric`` and ``epistemic``, in the measure's unit.
    aleatoric : ndarray of shape (points,)
        The noise that the members expect.
    epistemic : ndarray of shape (points,)
        The members' disagreement: the sum of ``between`` and ``within``.
    mean : ndarray of shape (points, classes), or (points,) in regression
        The prediction.
    between : ndarray of shape (points,)
        The disagreement of the families' means. It is a lower bound on model uncertainty, since
        it misses any mistake that all families share.
    within : ndarray of shape (points,)
        The disagreement among each family's own members: approximation uncertainty.
    """

    between: Array
    within: Array
