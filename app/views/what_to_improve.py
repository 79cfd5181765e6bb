"""More rows, better features or another model?"""

import streamlit as st

from .. import plot
from ..plot.curves import SPREAD
from ..state import evaluations
from ..state.workspace import Workspace
from ..ui.drawings import show_chart
from ..ui.messages import literal, say
from ..ui.progress import is_unfinished, watched

_VERDICTS = {
    "rows": ("More rows will help", st.info),
    "features": ("The limit is the features", st.warning),
    "model": ("The limit is the model", st.warning),
    "unclear": ("Too early to say", st.info),
}


def what_to_improve(ws: Workspace) -> None:
    analysis = ws.analysis
    task, unit = analysis.data.task, analysis.model.unit
    found = watched(evaluations.diagnosis(analysis), "Learning from more and more rows")
    title, box = _VERDICTS[found.verdict]
    box(literal(found.sentence), title=title)
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(plot.uncertainty_by_rows(found, task, unit), "uncertainty_by_rows")
    with right:
        show_chart(plot.loss_by_rows(found), "loss_by_rows")
    st.caption(literal(" ".join([SPREAD, *found.notes])))
    if is_unfinished():
        return
    effects = watched(evaluations.effects(analysis), "Removing and adding each feature")
    say(effects.sentence, "Candidates are the columns that are switched off.", *effects.notes)
    show_chart(
        plot.feature_effects(effects, unit if analysis.data.classes else "variance"), "by_features"
    )
