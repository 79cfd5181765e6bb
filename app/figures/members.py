"""The members at one spot: their table, their spread, and the sums that lead to the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from uqcore import Uncertainty, decompose
from uqcore.data.features import unused_name
from uqcore.measures.credal import credal_outline
from uqcore.measures.entropy import average, entropy
from uqcore.measures.variance import label_variance
from uqcore.results import Array

from ..scenes.stage import Stage
from .charts import GREY, Figure, figure, upright
from .style import HUES, faded

_CREDAL = ("levi", "levi-hartley", "gs")
_CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.866]])
_HULL = {
    "fillcolor": faded(HUES["epistemic"], 0.18),
    "line": {"color": HUES["epistemic"], "width": 1},
}

#: For each measure: how total, aleatoric and epistemic come about, in words and as formulas.
_STEPS = {
    "entropy": (
        ("the entropy of the average row", r"H\big(\textstyle\sum_m w_m p_m\big)"),
        ("the average of the members' entropies", r"\textstyle\sum_m w_m H(p_m)"),
        ("what is left: the members' disagreement", r"\text{total} - \text{aleatoric}"),
    ),
    "variance": (
        ("the variance of the average row", r"\textstyle\sum_k \bar p_k(1-\bar p_k)"),
        ("the average of the members' variances", r"\textstyle\sum_k \mathbb E[p_k(1-p_k)]"),
        ("the variance between the members", r"\textstyle\sum_k \operatorname{Var}(p_k)"),
    ),
    "levi": (
        ("the highest entropy of any mixture of members", r"\max_{q\in Q} H(q)"),
        ("the lowest entropy of any member", r"\min_{q\in Q} H(q)"),
        ("the range between them", r"\text{total} - \text{aleatoric}"),
    ),
    "levi-hartley": (
        ("the highest entropy of any mixture of members", r"\max_{q\in Q} H(q)"),
        ("what the size of the set leaves of it", r"\text{total} - \text{epistemic}"),
        ("the size of the set of mixtures", r"\textstyle\sum_A m(A)\log_2|A|"),
    ),
    "gs": (
        (
            "the highest entropy, averaged over levels of plausibility",
            r"\int_0^1 S^*(Q_\alpha)\,d\alpha",
        ),
        ("what the size of the sets leaves of it", r"\text{total} - \text{epistemic}"),
        ("the sets' size, averaged over those levels", r"\int_0^1 GH(Q_\alpha)\,d\alpha"),
    ),
    "likelihood": (
        ("both parts together", r"\text{aleatoric} + \text{epistemic}"),
        ("how far neither class is fully supported", r"1 - \max(\pi_0, \pi_1)"),
        ("how far both classes are supported at once", r"\min(\pi_0, \pi_1)"),
    ),
    "regression": (
        ("both variances together", r"\text{aleatoric} + \text{epistemic}"),
        ("the average of the members' variances", r"\textstyle\sum_m w_m \sigma_m^2"),
        ("the variance of the members' means", r"\textstyle\sum_m w_m (\mu_m - \bar\mu)^2"),
    ),
}
_ANY_MEASURE = (("all the doubt", ""), ("its share of noise", ""), ("its share of ignorance", ""))


def _parts(u: Uncertainty) -> tuple[float, float, float]:
    return u.total.item(), u.aleatoric.item(), u.epistemic.item()


@dataclass(frozen=True)
class Spot:
    """Members' answers, (members, classes) or (members, 2), and what a measure makes of them."""

    members: Array
    weights: Array
    classes: Sequence[Any]
    measure: str
    total: float
    aleatoric: float
    epistemic: float

    @classmethod
    def at(cls, stage: Stage, place: Sequence[float]) -> "Spot":
        row = stage.design(stage.plane.rows(*np.reshape(place, (-1, 1))))
        model, measure = stage.model, stage.measure
        members, weights = model.predict_members(row)[:, 0], model.member_weights(measure)
        return cls(members, weights, stage.classes, measure, *_parts(model.assess(row, measure)))

    @classmethod
    def typed(cls, probabilities: Sequence[float]) -> "Spot":
        """Members given by their probability of B, the second of two classes."""
        members = np.array([[1 - p, p] for p in probabilities])
        weights, found = np.full(len(members), 1 / len(members)), decompose(members[:, None])
        return cls(members, weights, ("A", "B"), "entropy", *_parts(found))

    @property
    def mean(self) -> Array:
        return average(self.members, self.weights)

    def steps(self) -> list[tuple[str, float, str, str]]:
        """For each kind: its name, value, explanation and formula."""
        steps = _STEPS.get(self.measure if self.classes else "regression", _ANY_MEASURE)
        kinds = ("total", "aleatoric", "epistemic")
        return [(kind, getattr(self, kind), *step) for kind, step in zip(kinds, steps, strict=True)]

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

    def chart(self, height: int = 280) -> Figure:
        """A simplex for three classes, else a histogram."""
        if len(self.classes) == 3:
            return self._simplex(height)
        mean = self.mean
        column = 0 if not self.classes else 1 if len(self.classes) == 2 else int(mean.argmax())
        values = self.members[:, column]
        shares, edges = np.histogram(
            values, 30, (0, 1) if self.classes else None, weights=self.weights
        )
        trace = {"type": "bar", "x": edges[:-1], "y": shares, "offset": 0, "width": np.diff(edges)}
        trace |= {"marker": {"color": HUES["epistemic"]}, "hoverinfo": "skip"}
        shapes, title = [upright(mean[column])], "What the members say (dotted: their average)"
        if self.measure in _CREDAL:
            ends = {"x0": values.min(), "x1": values.max(), "yref": "paper", "y0": 0, "y1": 1}
            shapes.append({"type": "rect", "layer": "below", **ends, **_HULL})
            title = "What the members say (shaded: the credal set)"
        label = f"probability of {self.classes[column]}" if self.classes else "predicted value"
        axes = {
            "xaxis": {"range": [-0.01, 1.01]} if self.classes else {},
            "yaxis": {"tickformat": ".0%"},
        }
        return figure(title, [trace], label, "share of members", height, shapes=shapes, **axes)

    def _simplex(self, height: int) -> Figure:
        def trace(probs: Array, **style: Any) -> dict[str, Any]:
            x, y = (probs @ _CORNERS).T
            return {"x": x, "y": y, "hoverinfo": "skip", **style}

        names = {"text": list(map(str, self.classes)), "cliponaxis": False}
        data = [
            trace(np.eye(3)[[0, 1, 2, 0]], mode="lines", line={"color": GREY}),
            trace(1.16 * np.eye(3) - 0.16 / 3, mode="text", **names),
        ]
        title = "What the members say (cross: their average)"
        if self.measure in _CREDAL:
            hull = credal_outline(self.members)
            data.append(trace(np.vstack([hull, hull[:1]]), mode="lines", fill="toself", **_HULL))
            title = "What the members say (shaded: the credal set)"
        dots = {"color": HUES["epistemic"], "size": 7, "opacity": 0.7}
        cross = {"color": HUES["aleatoric"], "size": 12, "symbol": "x"}
        data.append(trace(self.members, mode="markers", marker=dots))
        data.append(trace(self.mean[None], mode="markers", marker=cross))
        xaxis = {"visible": False, "range": [-0.15, 1.15]}
        yaxis = {"visible": False, "range": [-0.1, 1.02], "scaleanchor": "x"}
        return figure(title, data, "", "", height, xaxis=xaxis, yaxis=yaxis, showlegend=False)
