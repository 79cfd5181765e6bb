"""The members at one place, and what a measure makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from uqcore import MODELS, SplitAssessment, Uncertainty, decompose
from uqcore.data.features import unused_name
from uqcore.measures.entropy import average, entropy
from uqcore.measures.variance import label_variance
from uqcore.results import Array


def _parts(u: Uncertainty) -> tuple[float, float, float]:
    return u.total.item(), u.aleatoric.item(), u.epistemic.item()


def _mean(rows: Array, weights: Array) -> Array:
    """A family may have no weight at all."""
    return np.average(rows, axis=0, weights=weights if weights.any() else None)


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
    #: For a stack: the title of each member's family.
    families: Array | None = None
    #: For a stack, where the measure splits: the epistemic part between families, and within them.
    split: tuple[float, float] | None = None

    @classmethod
    def of(cls, fitted: Any, row: pd.DataFrame, classes: Sequence[Any], measure: str) -> "Spot":
        members, weights = fitted.predict_members(row)[:, 0], fitted.member_weights(measure)
        found, families, split = fitted.assess(row, measure), None, None
        if hasattr(fitted, "member_families_"):
            families = np.array([MODELS[name].title for name in fitted.member_families_])
        if isinstance(found, SplitAssessment):
            split = found.between.item(), found.within.item()
        return cls(members, weights, classes, measure, *_parts(found), families, split)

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
        """The average row, then that of each family in a stack, then the members."""
        names = [f"p({label})" for label in self.classes] or ["mean", "variance"]
        table = pd.DataFrame(self.members, columns=names)
        if self.classes:
            own = label_variance if self.measure == "variance" else entropy
            table["variance" if own is label_variance else "entropy"] = own(self.members)
        groups = {"average": np.full(len(table), True)}
        labels = [str(number + 1) for number in range(len(table))]
        if self.families is not None:
            groups |= {str(title): self.families == title for title in self.families}
            ranks = table.groupby(self.families).cumcount() + 1
            labels = [f"{title} {rank}" for title, rank in zip(self.families, ranks, strict=True)]
        means = [_mean(table.to_numpy()[own], self.weights[own]) for own in groups.values()]
        index = pd.Index([*groups, *labels], name="member")
        table = pd.DataFrame(np.vstack([*means, table]), index, table.columns)
        if self.families is not None or self.weights.min() < self.weights.max():
            weights = [*(self.weights[own].sum() for own in groups.values()), *self.weights]
            table.insert(0, unused_name("weight", names), weights)
        return table
