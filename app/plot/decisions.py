"""Charts of what a rule costs, what it does to each class, and how well sets cover each."""

import pandas as pd
from plotly.graph_objects import Figure

from uqcore import evaluation as ev
from uqcore.evaluation.metrics import rare_classes
from uqcore.wording import number, percent

from .style import faded
from .traces import BAR_AXIS, GREY, bars, figure, upright

#: More bars than this cannot be read. The results' own tables have all classes.
MOST_CLASSES = 8
_MAX_LABEL = 24  # characters, so that a long name leaves room for the bars
_FRAME, _BAR = 130, 30  # pixels for a chart's title and axis, and for each of its bars
_ROOM = 1.15  # times the longest bar, for its label
_SHARE_AXIS = {"tickformat": ".0%", "range": [0, 1], "hoverformat": ".1%"}
#: Away from the first classes' colours, which are on the map beside these charts.
_GOOD = "#2f6690"
_OUTCOMES = {"right": _GOOD, "handed_over": GREY, "wrong": "#d9452b"}


def _bar_axis(labels: list[str]) -> dict[str, object]:
    """Bars are placed by number, since shortened labels may be the same."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "ticklabelstandoff": 6}
    return BAR_AXIS | ticks | {"type": "linear", "zeroline": False}


def _short(name: object) -> str:
    text = str(name)
    return text if len(text) <= _MAX_LABEL else text[: _MAX_LABEL - 1] + "…"


def _worst(table: pd.DataFrame, badness: pd.Series, title: str) -> tuple[pd.DataFrame, str]:
    table = table[table["rows"] > 0]
    if len(rare_classes(table["rows"])):
        table = table.sort_values("rows", kind="stable")
    if len(table) <= MOST_CLASSES:
        return table, title
    shown = table.loc[badness[table.index].nlargest(MOST_CLASSES).index]
    return shown, f"{title} (the worst {MOST_CLASSES} of {len(table):,})"


def costs(found: ev.Abstention, height: int = 220) -> Figure:
    """Draw what a case costs under a rule, beside the simpler things that one could do.

    Parameters
    ----------
    found : Abstention
        From ``uqcore.evaluation.abstain`` with ``costs``.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure
        A bar for each entry of ``cost_per_case``.
    """
    names, values = list(found.cost_per_case or {}), list((found.cost_per_case or {}).values())
    colours = [_GOOD, *[faded(GREY, 0.6)] * (len(names) - 1)]
    labels = {"text": list(map(number, values)), "textposition": "outside", "cliponaxis": False}
    trace = bars("", names, values, GREY, marker={"color": colours}, hoverinfo="skip", **labels)
    end = _ROOM * max(values, default=0) or 1
    axes = {"xaxis": {"range": [0, end]}, "yaxis": BAR_AXIS | {"ticklabelstandoff": 6}}
    return figure("What a case costs", [trace], "average cost", "", height, **axes)


def outcomes(found: ev.Abstention, height: int | None = None) -> Figure:
    """Draw what becomes of each class's rows, with plain predictions and under a rule.

    Parameters
    ----------
    found : Abstention
        From ``uqcore.evaluation.abstain`` with a classifier.
    height : int, optional
        In pixels. By default it follows the number of classes.

    Returns
    -------
    plotly.graph_objects.Figure
        Two bars for each class, or for the eight with the largest share of wrong answers.
    """
    every = found.by_class
    table, title = _worst(every, every["wrong"] / every["rows"], "What becomes of each class")
    before = table.assign(right=table["right_before"], wrong=table["wrong_before"], handed_over=0)
    both = pd.concat([before, table]).iloc[
        [at + side * len(table) for at in range(len(table)) for side in (0, 1)]
    ]
    labels = [f"{_short(name)}: {way}" for name in table.index for way in ("plain", "this rule")]
    data = [
        bars(
            name.replace("_", " "),
            [],
            both[name] / both["rows"],
            colour,
            y=list(range(len(both))),
            text=[f"{count:,}" if count else "" for count in both[name]],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            textfont={"color": "white"},
            hovertemplate="%{text} rows, %{x}",
        )
        for name, colour in _OUTCOMES.items()
    ]
    height = height or _FRAME + _BAR * len(both)
    layout = {"barmode": "stack", "xaxis": _SHARE_AXIS, "yaxis": _bar_axis(labels)}
    chart = figure(title, data, "share of the class's rows", "", height, **layout)
    return chart.update_layout(legend_traceorder="normal")


def class_coverage(found: ev.Conformal, height: int | None = None) -> Figure:
    """Draw how often conformal sets hold each class, against the level asked for.

    Parameters
    ----------
    found : Conformal
        From ``uqcore.evaluation.conformal_sets`` with a classifier.
    height : int, optional
        In pixels. By default it follows the number of classes.

    Returns
    -------
    plotly.graph_objects.Figure
        A bar for each class, or for the eight that are covered least.
    """
    table, title = _worst(found.by_class, -found.by_class["coverage"], "Coverage of each class")
    texts = [
        f"{percent(covered / rows)} ({covered:,} of {rows:,})"
        for covered, rows in zip(table["covered"], table["rows"], strict=True)
    ]
    style = {"text": texts, "insidetextanchor": "start", "insidetextfont": {"color": "white"}}
    places = list(range(len(table)))
    trace = bars("", [], table["coverage"], _GOOD, y=places, hoverinfo="skip", **style)
    layout = {"xaxis": _SHARE_AXIS, "yaxis": _bar_axis(list(map(_short, table.index)))}
    x = f"coverage (dotted: the {percent(found.level)} asked for)"
    height = height or _FRAME + _BAR * len(table)
    return figure(title, [trace], x, "", height, shapes=[upright(found.level)], **layout)
