"""What to do about the uncertainty. Every figure comes from held-out rows."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from uqcore import MODELS
from uqcore import evaluation as ev

from .. import captions, plot
from ..boards import decision_maps
from ..captions.decisions import range_of
from ..plot.curves import SPREAD
from ..plot.style import TITLES
from ..state import decisions, evaluations
from ..state.model import RIVALS
from ..state.workspace import Workspace
from ..ui.controls import choice, setting, several, tabs
from ..ui.drawings import show_board, show_chart
from ..ui.messages import is_ready, literal, say, show_problem, warn_of_single_member
from ..ui.progress import busy, is_unfinished, watched
from ..ui.session import workspace
from .what_to_improve import what_to_improve
from .what_to_label import labelling

_QUESTIONS = {
    "abstain": "When to abstain",
    "sets": "Answer with a set",
    "label": "What to label next",
    "invest": "More rows or better features?",
}
_ASSESSING = "Assessing held-out rows"


def page() -> None:
    ws = workspace()
    show_problem(ws)
    tabs(ws, "Question", "question", _QUESTIONS)
    if not is_ready(ws.analysis):
        return
    warn_of_single_member(ws.analysis)
    match ws.scene.decision.question:
        case "abstain":
            abstain(ws, also=_abstain_controls(ws))
        case "sets":
            with st.container(width=340):
                coverage(ws)
            sets(ws)
        case "label":
            labelling(ws)
        case "invest":
            what_to_improve(ws)


def share(ws: Workspace) -> None:
    setting(ws, st.slider, "Share to hand over", "share", step=0.01, format="percent")


def coverage(ws: Workspace) -> None:
    about = "How often the conformal answer must hold the truth."
    setting(ws, st.slider, "Coverage", "coverage", step=0.01, format="percent", help=about)


def _abstain_controls(ws: Workspace) -> list[str]:
    """Returns the other models to chart."""
    analysis = ws.analysis
    rule, amount, by, also = st.columns([1.1, 1.4, 0.8, 1.3], gap="medium")
    with rule:
        goal = "A target accuracy" if analysis.data.classes else "A target error"
        choice(
            ws,
            st.selectbox,
            "Decide by",
            "rule",
            {"share": "A share of cases", "goal": goal, "costs": "Costs"},
        )
    with amount:
        if ws.scene.decision.rule == "share":
            share(ws)
        elif ws.scene.decision.rule == "goal":
            label, name = (
                ("Accuracy to reach", "goal")
                if analysis.data.classes
                else ("Cut the error by", "cut")
            )
            setting(ws, st.slider, label, name, step=0.01, format="percent")
        else:
            with st.container(horizontal=True, wrap=False):
                label = "An error costs" if analysis.data.classes else "A unit of error costs"
                setting(ws, st.number_input, label, "error_cost", step=1.0)
                setting(ws, st.number_input, "A review costs", "review_cost", step=1.0)
    with by:
        choice(ws, st.selectbox, "Uncertainty", "by", TITLES)
    with also:
        titles = {name: family.title for name, family in MODELS.items()}
        others = set(analysis.model.rivals) - {analysis.model.family}
        style: dict[str, Any] = {"max_selections": RIVALS - 1, "placeholder": "other models"}
        return several(ws, "Also chart", "also", titles, others, **style)


def abstain(ws: Workspace, explain: bool = True, also: Sequence[str] = ()) -> None:
    analysis = ws.analysis
    splits = watched(evaluations.held_out(analysis), _ASSESSING)
    found, curves = decisions.abstention(analysis, splits), ev.rejection_curves(splits)
    models = {captions.model_name(analysis): curves}
    for other in (analysis.but(model=family) for family in also):
        if not is_unfinished():
            name = captions.model_name(other)
            repeated = watched(evaluations.held_out(other), f"{_ASSESSING} for {name}")
            models[name] = ev.rejection_curves(repeated)
    with st.container(key="abstention"):
        if explain:
            how = (
                f"Measured over {len(splits.each)} splits, on rows that did not set the threshold."
            )
            say(found.sentence, range_of(analysis, found), how, *splits.notes)
        chart, place = st.columns([3, 2], gap="medium")
        with chart:
            show_chart(plot.rejection(models, found.handed_over.mean), "rejection")
            if explain:
                st.caption(literal(f"{curves.sentence} The oracle knows the errors. {SPREAD}"))
        with place:
            show_board(ws, decision_maps.rejected(analysis, splits, found), "decision_map")


def sets(ws: Workspace, explain: bool = True) -> None:
    analysis = ws.analysis
    splits = watched(evaluations.held_out(analysis), _ASSESSING)
    conformal = decisions.conformal(analysis, splits)
    with busy("Drawing the sets…"):
        board = decision_maps.sets(analysis, splits, conformal)
    show_board(ws, board, "decision_map")
    if not explain:
        return
    results: list[ev.SetQuality] = [
        conformal,
        *([ev.credal_sets(splits)] if analysis.data.classes else []),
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
