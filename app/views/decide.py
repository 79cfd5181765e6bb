"""What to do about the uncertainty. Every figure comes from held-out rows."""

import streamlit as st

from uqcore import MODELS
from uqcore import evaluation as ev
from uqcore.models import models_for

from ..figures import decisions as charts
from ..figures import words
from ..figures.style import TITLES
from ..maps import decisions as boards
from ..scenes import studies
from ..scenes.workspace import Workspace
from ..ui.drawings import receive_edits, show_board, show_chart
from ..ui.progress import busy, is_unfinished, watched
from ..ui.widgets import (
    choice,
    is_ready,
    literal,
    say,
    setting,
    several,
    show_problem,
    tabs,
    workspace,
)
from .labelling import labelling

_QUESTIONS = {
    "abstain": "When to abstain",
    "sets": "Answer with a set",
    "label": "What to label next",
    "invest": "More rows or better features?",
}
_VERDICTS = {
    "rows": ("More rows will help", st.info),
    "features": ("The limit is the features", st.warning),
    "model": ("The limit is the model", st.warning),
    "unclear": ("Too early to say", st.info),
}
_REPEATING = "Repeating 70/30 splits"


def page() -> None:
    ws = workspace()
    receive_edits(ws, "decision_map")
    show_problem(ws)
    tabs(ws, "Question", "question", _QUESTIONS)
    if not is_ready(ws.stage):
        return
    match ws.scene.question:
        case "abstain":
            _abstain_controls(ws)
            abstain(ws)
        case "sets":
            with st.container(width=340):
                coverage(ws)
            sets(ws)
        case "label":
            labelling(ws)
        case "invest":
            _invest(ws)


def share(ws: Workspace) -> None:
    setting(ws, st.slider, "Share to hand over", "share", step=0.01, format="percent")


def coverage(ws: Workspace) -> None:
    about = "How often the conformal answer must hold the truth."
    setting(ws, st.slider, "Coverage", "coverage", step=0.01, format="percent", help=about)


def _abstain_controls(ws: Workspace) -> None:
    stage = ws.stage
    rule, amount, by, also = st.columns([1.1, 1.4, 0.8, 1.3], gap="medium")
    with rule:
        goal = "A target accuracy" if stage.classes else "A target error"
        choice(
            ws,
            st.selectbox,
            "Decide by",
            "rule",
            {"share": "A share of cases", "goal": goal, "costs": "Costs"},
        )
    with amount:
        if ws.scene.rule == "share":
            share(ws)
        elif ws.scene.rule == "goal":
            label, name = (
                ("Accuracy to reach", "goal") if stage.classes else ("Cut the error by", "cut")
            )
            setting(ws, st.slider, label, name, step=0.01, format="percent")
        else:
            with st.container(horizontal=True, wrap=False):
                label = "An error costs" if stage.classes else "A unit of error costs"
                setting(ws, st.number_input, label, "error_cost", step=1.0)
                setting(ws, st.number_input, "A review costs", "review_cost", step=1.0)
    with by:
        choice(ws, st.selectbox, "Uncertainty", "by", TITLES)
    with also:
        offered = [
            name for name in models_for(stage.task) if stage.measure in stage.measures_of(name)
        ]
        titles = {name: MODELS[name].title for name in offered if name != ws.scene.model}
        several(ws, "Also chart", "also", titles, max_selections=3, placeholder="other models")


def abstain(ws: Workspace, explain: bool = True) -> None:
    stage = ws.stage
    splits = watched(studies.splits(stage), _REPEATING)
    found, curves = studies.abstention(stage, splits), ev.rejection_curves(splits)
    models = {words.model_name(stage): curves}
    for other in (stage.but(model=name) for name in ws.scene.also):
        name = words.model_name(other)
        if name not in models and other.measure == stage.measure and not is_unfinished():
            models[name] = ev.rejection_curves(
                watched(studies.splits(other), f"{_REPEATING} for {name}")
            )
    with st.container(key="abstention"):
        if explain:
            how = (
                f"Measured over {len(splits.each)} splits, on rows that did not set the threshold."
            )
            say(found.sentence, words.range_of(stage, found), how, *splits.notes)
        chart, place = st.columns([3, 2], gap="medium")
        with chart:
            show_chart(charts.rejection(models, found.handed_over.mean), "rejection")
            if explain:
                st.caption(
                    literal(f"{curves.sentence} The oracle knows the errors. {charts.SPREAD}")
                )
        with place:
            show_board(ws, boards.rejected(stage, splits, found), "decision_map")


def sets(ws: Workspace, explain: bool = True) -> None:
    stage = ws.stage
    splits = watched(studies.splits(stage), _REPEATING)
    conformal = ev.conformal_sets(splits, ws.scene.coverage)
    with busy("Drawing the sets…"):
        board = boards.sets(stage, splits, conformal)
    show_board(ws, board, "decision_map")
    if not explain:
        return
    results: list[ev.SetQuality] = [
        conformal,
        *([ev.credal_sets(splits)] if stage.classes else []),
    ]
    promises = (
        "The promise holds on average over new rows, not at each spot.",
        "They promise no coverage: they grow only where members disagree.",
    )
    for column, result, promise in zip(st.columns(len(results)), results, promises, strict=False):
        with column:
            low, high = result.coverage.low, result.coverage.high
            spread = f"In most splits, coverage is {low:.0%} to {high:.0%}."
            say(result.sentence, spread, promise, *splits.notes)


def _invest(ws: Workspace) -> None:
    stage = ws.stage
    found = watched(studies.diagnosis(stage), "Learning from more and more rows")
    title, box = _VERDICTS[found.verdict]
    box(literal(found.sentence), title=title)
    for i, (column, chart) in enumerate(
        zip(st.columns(2, gap="medium"), charts.by_rows(stage, found), strict=True)
    ):
        with column:
            show_chart(chart, f"by_rows_{i}")
    st.caption(literal(" ".join([charts.SPREAD, *found.notes])))
    if is_unfinished():
        return
    effects = watched(studies.effects(stage), "Removing and adding each feature")
    say(effects.sentence, "Candidates are the columns that are switched off.", *effects.notes)
    show_chart(charts.by_features(stage, effects), "by_features")
