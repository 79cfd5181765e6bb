"""What to do about the uncertainty. Every figure comes from held-out rows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from uqcore import MODELS
from uqcore import evaluation as ev
from uqcore.evaluation.metrics import rare_classes

from .. import captions, plot
from ..boards import decision_maps
from ..captions.decisions import coverage_range, details, how_measured, range_of
from ..plot.curves import FOLDS
from ..plot.decisions import MOST_CLASSES, class_coverage, costs, outcomes
from ..plot.style import TITLES
from ..state import decisions, evaluations
from ..state.analysis import Analysis
from ..state.model import RIVALS
from ..state.workspace import Workspace
from ..ui.controls import choice, setting, several, tabs
from ..ui.drawings import show_board, show_chart
from ..ui.messages import is_ready, literal, say, show_problem, warn_of_single_member
from ..ui.progress import busy, is_unfinished, watched
from ..ui.session import workspace
from .costs import cost_inputs
from .what_to_improve import what_to_improve
from .what_to_label import labelling

_QUESTIONS = {
    "abstain": "When to abstain",
    "sets": "Answer with a set",
    "label": "What to label next",
    "invest": "More rows or better features?",
}
_ASSESSING = "Assessing held-out rows"
_HEIGHT = 330  # pixels, of the chart beside the map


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
            sets(ws)
        case "label":
            labelling(ws)
        case "invest":
            what_to_improve(ws)


def share(ws: Workspace) -> None:
    setting(ws, st.slider, "Share to hand over", "share", step=0.01, format="percent")


def coverage(ws: Workspace) -> None:
    about = "How often the conformal answer must hold the truth: on average, not at each spot."
    setting(ws, st.slider, "Coverage", "coverage", step=0.01, format="percent", help=about)


def _abstain_controls(ws: Workspace) -> list[str]:
    """Returns the other models to chart."""
    analysis, rule = ws.analysis, ws.scene.decision.rule
    has_classes = bool(analysis.data.classes)
    goal = "A target accuracy" if has_classes else "A target error"
    rules = {"share": "A share of cases", "goal": goal, "costs": "Costs"}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        choice(ws, st.selectbox, "Decide by", "rule", rules, width=175)
        if rule == "costs":
            cost_inputs(ws)
        else:
            with st.container(width=280):
                if rule == "share":
                    share(ws)
                else:
                    label = "Accuracy to reach" if has_classes else "Cut the error by"
                    name = "goal" if has_classes else "cut"
                    setting(ws, st.slider, label, name, step=0.01, format="percent")
        if rule != "costs" or not has_classes:
            choice(ws, st.selectbox, "Uncertainty", "by", TITLES, width=140)
        if rule == "costs":
            return []
        titles = {name: family.title for name, family in MODELS.items()}
        others = set(analysis.model.rivals) - {analysis.model.family}
        style: dict[str, Any] = {"max_selections": RIVALS - 1, "placeholder": "other models"}
        return several(ws, "Also chart", "also", titles, others, **style)


def abstain(ws: Workspace, explain: bool = True, also: Sequence[str] = ()) -> None:
    analysis = ws.analysis
    held_out = watched(evaluations.held_out(analysis), _ASSESSING)
    found = decisions.abstention(analysis, held_out)
    charts: list[Callable[[], None]] = [partial(_curves, analysis, held_out, found, explain, also)]
    if found.cost_per_case:
        charts = [lambda: show_chart(costs(found), "costs")]
    if explain and held_out.classes:
        # Accuracy says little about a rare class, so the curves give way unless they compare.
        leads = len(rare_classes(found.by_class["rows"])) and not (found.cost_per_case or also)
        charts.insert(0 if leads else 1, partial(_by_class, found, _HEIGHT if leads else None))
    with st.container(key="abstention"):
        if explain:
            how = how_measured(held_out, is_share=ws.scene.decision.rule == "share")
            say(found.headline, details(found), range_of(analysis, found), how)
        chart, place = st.columns([3, 2], gap="medium")
        with chart:
            for draw in charts:
                draw()
        with place:
            show_board(ws, decision_maps.rejected(analysis, held_out, found), "decision_map")
    if explain:
        _small_print(held_out)


def _small_print(held_out: ev.HeldOut) -> None:
    if held_out.notes:
        st.caption(literal(" ".join(held_out.notes)))


def _curves(
    analysis: Analysis,
    held_out: ev.HeldOut,
    found: ev.Abstention,
    explain: bool,
    also: Sequence[str],
) -> None:
    curves = ev.rejection_curves(held_out)
    models = {captions.model_name(analysis): curves}
    for other in (analysis.but(model=family) for family in also):
        if not is_unfinished():
            name = captions.model_name(other)
            theirs = watched(evaluations.held_out(other), f"{_ASSESSING} for {name}")
            models[name] = ev.rejection_curves(theirs)
    at, target = found.handed_over.mean, analysis.data.target
    show_chart(plot.rejection(models, at, shade=found.kind, unit=target), "rejection")
    if explain:
        st.caption(literal(f"{curves.sentence} The oracle knows the errors. {FOLDS}"))


def _by_class(found: ev.Abstention, height: int | None) -> None:
    is_short = len(found.by_class) <= MOST_CLASSES // 2
    show_chart(outcomes(found, height if is_short else None), "outcomes")
    _all_classes(found.by_class)


def _all_classes(table: pd.DataFrame) -> None:
    """The chart's own table, where the chart leaves some classes out."""
    if len(table) > MOST_CLASSES:
        shown = table.rename(index=str, columns=lambda name: name.replace("_", " "))
        shares = st.column_config.NumberColumn(format="percent")
        formats = dict.fromkeys(shown.select_dtypes(float), shares)
        with st.expander(f"All {len(table):,} classes"):
            st.dataframe(shown, row_height=27, column_config=formats, placeholder="")


def sets(ws: Workspace, explain: bool = True) -> None:
    analysis = ws.analysis
    if explain:
        slider, finding = st.columns([1, 3], gap="medium")
        with slider:
            coverage(ws)
    held_out = watched(evaluations.held_out(analysis), _ASSESSING)
    found = decisions.conformal(analysis, held_out)
    if explain:
        with finding:
            notes = details(found), coverage_range(found), how_measured(held_out)
            say(found.headline, *notes)
    with busy("Drawing the sets…"):
        board = decision_maps.sets(analysis, held_out, found)
    show_board(ws, board, "decision_map")
    if explain and held_out.classes:
        chart, credal = st.columns(2, gap="medium")
        with chart:
            show_chart(class_coverage(found), "class_coverage")
            _all_classes(found.by_class)
        promise = "They promise no coverage: they grow only where members disagree."
        credal.markdown(literal(f"{ev.credal_sets(held_out).sentence} {promise}"))
    if explain:
        _small_print(held_out)
