"""How much the answer depends on the model and on the measure."""

from typing import Any

import streamlit as st

from uqcore import MEASURES, MODELS

from .. import captions
from ..boards import comparison_maps
from ..sharing.experiments import scorecards
from ..state import evaluations
from ..state.analysis import Analysis
from ..state.model import RIVALS
from ..state.workspace import Workspace
from ..ui.controls import setting, several, tabs
from ..ui.drawings import show_board
from ..ui.messages import is_ready, literal, say, show_problem, warn_of_single_member
from ..ui.progress import busy
from ..ui.session import workspace
from .excess_noise import among_rivals, held_out_table
from .explore import axes

_COLUMNS = {
    "aleatoric error": "The mean distance from the true aleatoric uncertainty. Lower is better.",
    "epistemic left": (
        "Mean epistemic with 2,000 rows, as a share of that with 50. Lower is better."
    ),
    "far points noticed": "How well epistemic tells points 5 standard deviations out from the "
    "data (AUROC): 1 always, 0.5 by chance.",
    "log loss": "On new points, in bits. Lower is better.",
    "seconds": "To fit 2,000 rows and assess 2,000 points.",
}


def page() -> None:
    ws = workspace()
    show_problem(ws)
    analysis = ws.analysis
    titles = {"models": "Models"} | ({"measures": "Measures"} if analysis.data.classes else {})
    titles["gaps"] = "What the model cannot see"
    what = ws.scene.view.comparison
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(ws, "Compare", "comparison", titles)
        rivals = {} if what == "gaps" else _rivals(ws, what)
    if not is_ready(analysis):
        return
    warn_of_single_member(analysis)
    if what == "gaps":
        if analysis.data.world:
            gaps(ws)
            st.subheader("Without the truth: what several families reveal", anchor=False)
        _families(ws)
    elif len(rivals) < 2:
        st.info(f"Choose two to four {what}.")
    else:
        _side_by_side(ws, rivals, are_models=what == "models")


def _side_by_side(ws: Workspace, rivals: dict[str, Analysis], are_models: bool) -> None:
    analysis = ws.analysis
    families = tuple(rival.model.family for rival in rivals.values())
    excesses = among_rivals(ws, families) if are_models else {}
    with busy():
        board = comparison_maps.comparison(analysis, rivals)
    show_board(ws, board, "rival_maps")
    setting(ws, st.toggle, "Stretch scales", "stretch", help="Each row still shares one scale.")
    axes(ws)
    for name, rival in rivals.items():
        family, measure = MODELS[rival.model.family], MEASURES[rival.model.measure]
        about = f"{family.about} {family.misleads}" if are_models else measure.about
        st.caption(f"**{literal(name)}.** {literal(about)}")
    if analysis.data.world:
        _scoreboard(rivals)
    if excesses:
        held_out_table(analysis, excesses)


def _rivals(ws: Workspace, what: str) -> dict[str, Analysis]:
    analysis = ws.analysis
    style: dict[str, Any] = {"max_selections": RIVALS, "label_visibility": "collapsed"}
    if what == "measures":
        titles = {name: measure.title for name, measure in MEASURES.items()}
        usable = analysis.model.measures_of(analysis.model.family)
        chosen = several(ws, "Measures", "rival_measures", titles, usable, **style)
        return {titles[name]: analysis.but(measure=name) for name in chosen}
    titles = {name: family.title for name, family in MODELS.items()}
    style["value"] = analysis.model.compared
    chosen = several(ws, "Models", "rival_models", titles, analysis.model.rivals, **style)
    rivals = (analysis.but(model=name) for name in chosen)
    return {captions.model_name(rival): rival for rival in rivals}


def _scoreboard(rivals: dict[str, Analysis]) -> None:
    st.subheader("Against the truth, with 2,000 fresh rows", anchor=False)
    with st.spinner("Marking them…", show_time=True):
        cards = {name: evaluations.scorecard(rival).advance() for name, rival in rivals.items()}
    number = st.column_config.NumberColumn
    config = {name: number(format="%.3f", help=about) for name, about in _COLUMNS.items()}
    st.dataframe(scorecards(cards), column_config=config, placeholder="–")
    if notes := dict.fromkeys(note for card in cards.values() for note in card.notes):
        st.caption(literal(" ".join(notes)))
    st.caption(" ".join(f"**{name.capitalize()}:** {about}" for name, about in _COLUMNS.items()))


def _families(ws: Workspace) -> None:
    own = ws.analysis
    stack = own.with_families()
    with busy("Fitting the stack…"):
        board = comparison_maps.families(stack)
    notes = [
        captions.family_weights(stack),
        "Disagreement between families is only a lower bound on model uncertainty: a mistake that "
        "they all share does not show.",
    ]
    if not stack.data.classes:
        notes.append("The maps show standard deviations, whose squares add up.")
    if not own.model.is_stack:
        notes.append("This takes several families, so it shows the stack in place of your model.")
    if own.model.measure != stack.model.measure:
        notes.append(f"It is measured by entropy: “{captions.measure_name(own)}” does not split.")
    say(captions.split(stack), *notes)
    show_board(ws, board, "family_maps")
    about = "The three maps share one scale. This fits each to its own map."
    setting(ws, st.toggle, "Stretch scales", "stretch", help=about)
    axes(ws)


def gaps(ws: Workspace, explain: bool = True) -> None:
    analysis = ws.analysis
    with busy("Fitting a very large sample…"):
        ideal = evaluations.best_in_family(analysis).advance()
        board, found = comparison_maps.gaps(analysis, ideal), ideal.mean_gaps(analysis.model.fitted)
    show_board(ws, board, "gap_maps")
    if explain:
        say(
            found.sentence,
            "Both gaps are epistemic. Members of one family can only reveal the second. Several "
            "families reveal part of the first, and only the truth all of it. Each is a "
            "Kullback-Leibler divergence.",
            *ideal.notes,
        )
