"""The members at one place, and what a measure makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from uqcore import MODELS, SplitAssessment, Uncertainty, decompose
from uqcore.measures.credal import growing_sets, hartley_members, mixture_shares
from uqcore.measures.entropy import average, entropy
from uqcore.measures.variance import label_variance
from uqcore.models.supports import class_supports
from uqcore.results import Array
from uqcore.scales import readable

#: Rows and columns of the table that the inspector's sentences point to.
AVERAGE, MIXTURE, LEVELS, SPREAD = "average", "least sure mix", "all levels", "spread ±"
NOISE, TOP, SIZE = "noise ±", "top entropy", "size"
#: Before the name of a member that decides a credal measure.
MARK = "●"
#: Of probabilities and bits.
DECIMALS = 3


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
    #: For relative likelihood: (1, 2) of the classes' supports, or a forest's (trees, 2).
    supports: Array | None = None

    @classmethod
    def of(cls, fitted: Any, row: pd.DataFrame, classes: Sequence[Any], measure: str) -> Spot:
        members, weights = fitted.predict_members(row)[:, 0], fitted.member_weights(measure)
        found, families, split = fitted.assess(row, measure), None, None
        if hasattr(fitted, "member_families_"):
            families = np.array([MODELS[name].title for name in fitted.member_families_])
        if isinstance(found, SplitAssessment):
            split = found.between.item(), found.within.item()
        supports = class_supports(fitted, row) if measure == "likelihood" else None
        supports = None if supports is None else supports[:, 0]
        return cls(members, weights, classes, measure, *_parts(found), families, split, supports)

    @classmethod
    def typed(cls, probabilities: Sequence[float]) -> Spot:
        """Members given by their probability of B, the second of two classes."""
        members = np.array([[1 - p, p] for p in probabilities])
        weights, found = np.full(len(members), 1 / len(members)), decompose(members[:, None])
        return cls(members, weights, ("A", "B"), "entropy", *_parts(found))

    @property
    def mean(self) -> Array:
        return average(self.members, self.weights)

    @property
    def is_weighted(self) -> bool:
        return bool(self.weights.min() < self.weights.max())

    def table(self) -> pd.DataFrame:
        """The rows that the three numbers are read from, then the members."""
        if not self.classes:
            return _regression(self)
        return _TABLES.get(self.measure, _averages)(self)


def _members(spot: Spot, values: Array, columns: Sequence[str]) -> pd.DataFrame:
    names = pd.Series(np.arange(len(values)) + 1).astype(str)
    if spot.families is not None:
        names = spot.families + (" " + (names.groupby(spot.families).cumcount() + 1).astype(str))
    return pd.DataFrame(values, names.to_numpy(), list(columns))


def _chances(spot: Spot) -> list[str]:
    return [f"p({label})" for label in spot.classes]


def _stacked(*parts: pd.DataFrame) -> pd.DataFrame:
    """The last part sets the order of the columns."""
    columns = list(dict.fromkeys(name for part in parts[::-1] for name in part))
    return pd.concat(parts)[columns].rename_axis("member")


def _line(name: str, cells: dict[str, float]) -> pd.DataFrame:
    return pd.DataFrame(cells, [name])


def _with_averages(spot: Spot, members: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The average of all members and of each family; the members. With weights, if those differ."""
    groups = {AVERAGE: np.full(len(members), True)}
    if spot.families is not None:
        groups |= {str(title): spot.families == title for title in spot.families}
    means = [_mean(members.to_numpy()[own], spot.weights[own]) for own in groups.values()]
    averages = pd.DataFrame(means, list(groups), members.columns)
    if spot.families is not None or spot.is_weighted:
        averages.insert(0, "weight", [spot.weights[own].sum() for own in groups.values()])
        members = members.copy()
        members.insert(0, "weight", spot.weights)
    return averages, members


def _averages(spot: Spot) -> pd.DataFrame:
    """Each row's entropy or variance is that of its own probabilities, an average row's too."""
    name, of = ("variance", label_variance) if spot.measure == "variance" else ("entropy", entropy)
    averages, members = _with_averages(spot, _members(spot, spot.members, _chances(spot)))
    for part in (averages, members):
        part[name] = of(part[_chances(spot)].to_numpy())
    mean = _line(f"mean {name}", {name: members[name] @ spot.weights})
    return _stacked(averages[:1], mean, averages[1:], members)


def _regression(spot: Spot) -> pd.DataFrame:
    averages, members = _with_averages(spot, _members(spot, spot.members, ["prediction", NOISE]))
    for part in (averages, members):
        part[NOISE] = readable(part[NOISE].to_numpy(), "regression")
    spread = _line(SPREAD, {"prediction": np.sqrt(spot.epistemic)})
    return _stacked(averages[:1], spread, averages[1:], members)


def _marked(members: pd.DataFrame, deciding: Array) -> pd.DataFrame:
    """The deciding members, given by position, come first."""
    decides = np.isin(np.arange(len(members)), deciding)
    return pd.concat([members[decides].rename(lambda name: f"{MARK} {name}"), members[~decides]])


def _credal(spot: Spot) -> pd.DataFrame:
    chances = _members(spot, spot.members, _chances(spot))[spot.weights > 0]
    probs = chances.to_numpy()
    shares, members = mixture_shares(probs), chances.assign(entropy=entropy(probs))
    mixture = pd.DataFrame([shares @ probs], [MIXTURE], chances.columns)
    lines = [mixture.assign(entropy=entropy(mixture.to_numpy()))]
    if spot.measure == "levi":
        deciding = members["entropy"].to_numpy().argmin(keepdims=True)
    else:
        deciding = hartley_members(probs)
        lines.append(pd.DataFrame({"highest": chances.max(), "lowest": chances.min()}).T)
    return _stacked(*lines, _marked(members, np.union1d(deciding, shares.nonzero())))


def _graded(spot: Spot) -> pd.DataFrame:
    """From the most plausible member down, with the set of each and all that are more plausible."""
    order = np.argsort(-spot.weights, kind="stable")[: np.count_nonzero(spot.weights)]
    members = _members(spot, spot.members, _chances(spot)).iloc[order]
    sets = growing_sets(spot.members[order])
    figures = pd.DataFrame({TOP: sets.total, SIZE: sets.epistemic}, members.index)
    figures.insert(0, "plausibility", spot.weights[order] / spot.weights.max())
    shown = figures.round(DECIMALS)
    widens = shown[[TOP, SIZE]].diff().ne(0).any(axis=1) & (shown["plausibility"] > 0)
    return _stacked(
        _line(LEVELS, {TOP: spot.total, SIZE: spot.epistemic}),
        _marked(figures.join(members), np.flatnonzero(widens)),
    )


def _supports(spot: Spot) -> pd.DataFrame:
    if spot.supports is None:  # a family that gives only the result
        ordered = {"larger": 1 - spot.aleatoric, "smaller": spot.epistemic}
        return _stacked(pd.Series(ordered).to_frame("support"))
    if len(spot.supports) == 1:
        classes = pd.Index(map(str, spot.classes), name="class")
        return pd.DataFrame({"support": spot.supports[0]}, classes)
    trees = _members(spot, spot.supports, [f"support({label})" for label in spot.classes])
    ends = trees.assign(larger=trees.max(axis=1), smaller=trees.min(axis=1))
    averages, members = _with_averages(spot, ends)
    return _stacked(averages.drop(columns=trees.columns), members)


_TABLES = {"levi": _credal, "levi-hartley": _credal, "gs": _graded, "likelihood": _supports}
