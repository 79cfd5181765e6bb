"""More rows, better features or another model?"""

import streamlit as st

from .. import captions, plot
from ..state import evaluations
from ..state.workspace import Workspace
from ..ui.drawings import show_chart
from ..ui.messages import literal, say
from ..ui.progress import is_unfinished, watched


def what_to_improve(ws: Workspace) -> None:
    analysis = ws.analysis
    task, unit = analysis.data.task, analysis.model.unit
    found = watched(evaluations.diagnosis(analysis), "Learning from more and more rows")
    if found is None:
        return
    advice, _, reason = found.sentence.partition(": ")
    st.info(literal(reason[:1].upper() + reason[1:]), title=literal(advice))
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(plot.uncertainty_by_rows(found, task, unit), "uncertainty_by_rows")
    with right:
        show_chart(plot.loss_by_rows(found), "loss_by_rows")
    st.caption(literal(" ".join([captions.how_diagnosed(found), *found.notes])))
    if is_unfinished():
        return
    effects = watched(evaluations.effects(analysis), "Removing and adding each feature")
    notes = [note for note in effects.notes if note not in found.notes]
    notes += ["Candidates are the columns that are switched off."] * bool(effects.added)
    say(captions.of_features(analysis, effects), *notes)
    show_chart(plot.feature_effects(effects, unit), "by_features")
