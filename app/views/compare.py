"""How much the answer depends on the model and on the measure."""

import streamlit as st

from uqcore import MEASURES, MODELS
from uqcore.models import models_for

from ..figures import checks, words
from ..maps import decisions
from ..scenes import studies
from ..scenes.stage import Stage
from ..scenes.workspace import Workspace
from ..ui.drawings import receive_edits, show_board
from ..ui.progress import busy
from ..ui.widgets import is_ready, literal, say, setting, several, show_problem, tabs, workspace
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
    receive_edits(ws, "rival_maps")
    receive_edits(ws, "gap_maps")
    show_problem(ws)
    stage = ws.stage
    titles = {"models": "Models"} | ({"measures": "Measures"} if stage.classes else {})
    titles |= {"gaps": "What the model cannot see"} if stage.world else {}
    what = ws.scene.comparison if ws.scene.comparison in titles else "models"
    with st.container(horizontal=True, vertical_alignment="center"):
        tabs(ws, "Compare", "comparison", titles, shown=what)
        rivals = {} if what == "gaps" else _rivals(ws, what)
    if not is_ready(stage):
        return
    if what == "gaps":
        gaps(ws)
    elif len(rivals) < 2:
        st.info(f"Choose two to four {what}.")
    else:
        with busy():
            board = decisions.comparison(stage, rivals)
        show_board(ws, board, "rival_maps")
        setting(ws, st.toggle, "Stretch scales", "stretch", help="Each row still shares one scale.")
        axes(ws)
        for name, rival in rivals.items():
            family = MODELS[rival.scene.model]
            about = (
                f"{family.about} {family.misleads}"
                if what == "models"
                else MEASURES[rival.measure].about
            )
            st.caption(f"**{literal(name)}.** {literal(about)}")
        if stage.world:
            _scoreboard(rivals)


def _rivals(ws: Workspace, what: str) -> dict[str, Stage]:
    stage = ws.stage
    style = {"max_selections": 4, "label_visibility": "collapsed"}
    if what == "measures":
        titles = {name: MEASURES[name].title for name in stage.measures_of(ws.scene.model)}
        chosen = several(ws, "Measures", "rival_measures", titles, **style)
        return {titles[name]: stage.but(measure=name) for name in chosen}
    offered = [name for name in models_for(stage.task) if stage.measure in stage.measures_of(name)]
    chosen = several(ws, "Models", "rival_models", {n: MODELS[n].title for n in offered}, **style)
    return {words.model_name(rival): rival for rival in (stage.but(model=name) for name in chosen)}


def _scoreboard(rivals: dict[str, Stage]) -> None:
    st.subheader("Against the truth, with 2,000 fresh rows", anchor=False)
    with st.spinner("Marking them…", show_time=True):
        cards = {name: studies.scorecard(rival).advance() for name, rival in rivals.items()}
    number = st.column_config.NumberColumn
    config = {name: number(format="%.3f", help=about) for name, about in _COLUMNS.items()}
    st.dataframe(checks.scoreboard(cards), column_config=config, placeholder="–")
    st.caption(" ".join(f"**{name.capitalize()}:** {about}" for name, about in _COLUMNS.items()))


def gaps(ws: Workspace, explain: bool = True) -> None:
    stage = ws.stage
    with busy("Fitting a very large sample…"):
        ideal = studies.ideal(stage).advance()
        board, found = decisions.gaps(stage, ideal), ideal.mean_gaps(stage.model)
    show_board(ws, board, "gap_maps")
    if explain:
        say(
            found.sentence,
            "Both gaps are epistemic. Members of one family can only reveal the second; the first "
            "shows only here, where the truth is known. Each is a Kullback-Leibler divergence.",
        )
