"""Charts and tables about held-out rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uqcore.evaluation import Quality, Scorecard
from uqcore.scales import readable

from ..scenes.stage import Stage
from .charts import BAR_AXIS, GREY, Figure, bars, figure, line
from .style import HUES, TITLES, mark

_GROUPS = 20


def row_scatter(stage: Stage, scores: pd.DataFrame, ringed: Sequence[int]) -> Figure:
    """Each row's aleatoric against its epistemic uncertainty. Rows can be picked on it."""

    def trace(rows: pd.Index, name: str, marker: dict[str, object]) -> dict[str, object]:
        x, y = (
            readable(scores.loc[rows, kind].to_numpy(), stage.task)
            for kind in TITLES
            if kind != "total"
        )
        where = {"x": x, "y": y, "customdata": rows.tolist(), "hoverinfo": "x+y"}
        return {"name": name, "mode": "markers", "marker": marker, **where}

    shown = stage.drawn.intersection(scores.index)
    y, size = stage.rows.y.loc[shown], 8 if len(shown) < 1_000 else 5
    outline = {"size": size, "line": {"color": GREY, "width": 0.5}}
    data = [
        trace(shown[y == label], str(label), mark(i) | outline)
        for i, label in enumerate(stage.classes)
    ] or [trace(shown, "rows", {"color": GREY, **outline})]
    ring = {"symbol": "circle-open", "size": 15, "color": HUES["error"], "line": {"width": 2}}
    data.append(
        trace(scores.index.intersection(list(ringed)), "selected", ring) | {"showlegend": False}
    )
    across, up = (f"{kind} ({stage.unit})" for kind in ("aleatoric", "epistemic"))
    layout: dict[str, Any] = {
        "dragmode": "lasso",
        "showlegend": 0 < len(stage.classes) <= 12,
        "hovermode": "closest",
    }
    return figure("Click a row, or draw around several", data, across, up, 300, **layout)


def calibration(found: Quality) -> Figure:
    curve = found.calibration
    sizes = 6 + 16 * np.sqrt(curve.rows / curve.rows.sum())
    data = [
        line("perfect", [0, 1], [0, 1], GREY, "dot"),
        line("this model", curve.promised, curve.observed, HUES["neutral"], mode="lines+markers")
        | {"marker": {"size": sizes}, "text": [f"{rows:,} rows" for rows in curve.rows]},
    ]
    labels = ("how sure it said it was", "how often it was right")
    if found.score_name == "RMSE":
        labels = ("the interval's promised coverage", "the share of rows inside it")
    percent = {"tickformat": ".0%", "range": [-0.03, 1.03]}
    return figure("Calibration", data, *labels, xaxis=percent, yaxis=percent)


def by_group(stage: Stage, groups: pd.DataFrame, name: str) -> Figure:
    groups = groups[:_GROUPS]
    labels = [
        f"{'(missing)' if pd.isna(label) else label} ({rows:,})"
        for label, rows in groups["rows"].items()
    ]
    data = [
        bars(kind, labels, readable(groups[kind].to_numpy(), stage.task), HUES[kind])
        for kind in ("aleatoric", "epistemic")
    ]
    title = f"Mean uncertainty by {name} (rows in brackets)"
    return figure(title, data, stage.unit, "", max(330, 26 * len(labels)), yaxis=BAR_AXIS)


def scoreboard(cards: dict[str, Scorecard]) -> pd.DataFrame:
    columns = {
        "aleatoric_error": "aleatoric error",
        "epistemic_left": "epistemic left",
        "far_auroc": "far points noticed",
        "log_loss": "log loss",
        "seconds": "seconds",
    }
    rows = {name: [getattr(card, field) for field in columns] for name, card in cards.items()}
    return pd.DataFrame.from_dict(rows, "index", columns=list(columns.values()))
