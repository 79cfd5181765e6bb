"""The members at one place, and what a measure makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from uqcore import Uncertainty, decompose
from uqcore.data.features import unused_name
from uqcore.measures.entropy import average, entropy
from uqcore.measures.variance import label_variance
from uqcore.results import Array


def _parts(u: Uncertainty) -> tuple[float, float, float]:
    return u.total.item(), u.aleatoric.item(), u.epistemic.item()


@dataclass(frozen=True)
class Spot:
    #: (members, classes) of probabilities, or (members, 2) of means and variances.
    members: Array
    weights: Array
    classes: Sequence[Any]
    measure: str
    total: float
    aleatoric: float
    epistemic: float

    @classmethod
    def of(cls, fitted: Any, row: pd.DataFrame, classes: Sequence[Any], measure: str) -> "Spot":
        members, weights = fitted.predict_members(row)[:, 0], fitted.member_weights(measure)
        return cls(members, weights, classes, measure, *_parts(fitted.assess(row, measure)))

    @classmethod
    def typed(cls, probabilities: Sequence[float]) -> "Spot":
        """Members given by their probability of B, the second of two classes."""
        members = np.array([[1 - p, p] for p in probabilities])
        weights, found = np.full(len(members), 1 / len(members)), decompose(members[:, None])
        return cls(members, weights, ("A", "B"), "entropy", *_parts(found))

    @property
    def mean(self) -> Array:
        return average(self.members, self.weights)

    def table(self) -> pd.DataFrame:
        """The average row, then the members."""
        names = [f"p({label})" for label in self.classes] or ["mean", "variance"]
        table = pd.DataFrame(self.members, columns=names)
        if self.classes:
            own = label_variance if self.measure == "variance" else entropy
            table["variance" if own is label_variance else "entropy"] = own(self.members)
        rows = np.vstack([average(table.to_numpy(), self.weights), table])
        index = pd.Index(["average", *map(str, range(1, len(table) + 1))], name="member")
        table = pd.DataFrame(rows, index, table.columns)
        if self.weights.min() < self.weights.max():
            table[unused_name("weight", names)] = [1, *self.weights]
        return table
