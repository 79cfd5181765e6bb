"""Where a model's aleatoric figure is more than a better model's whole loss."""

import numpy as np
import pandas as pd
import streamlit as st

from uqcore.evaluation import ExcessNoise
from uqcore.scales import readable

from .. import captions
from ..state import evaluations
from ..state.analysis import Analysis
from ..state.workspace import Workspace
from ..ui.messages import literal, say
from ..ui.progress import meanwhile, watched

_WHY = (
    "No model's held-out loss can be lower than the true noise, except by chance. So what a model "
    "reports beyond the lowest loss is its own misfit. Shares allow for chance, at 99% confidence."
)


def known_excess(ws: Workspace) -> ExcessNoise | None:
    """That of the scene's model against the stack, once the background has found one."""
    analysis = ws.analysis
    job = evaluations.against_the_stack(analysis)
    if not job or job.has_failed or not len(analysis.data.X):  # it fails on too few rows
        return None
    found = meanwhile(ws, job, "Checking the noise against the stack")
    return evaluations.own_doing(analysis, found or {})


def warn_of_excess(ws: Workspace) -> None:
    """One line for any page that shows the aleatoric figure. It delays nothing."""
    slot = st.empty()
    if excess := known_excess(ws):
        slot.warning(literal(captions.own_doing(ws.analysis, excess)), icon=":material/warning:")


def held_out_table(analysis: Analysis, families: tuple[str, ...]) -> None:
    """Each rival's noise beside its loss, under the finding about the worst of them."""
    st.subheader("Is it really noise?", anchor=False)
    job = evaluations.excess_noise(analysis, families)
    if not (found := watched(job, "Assessing held-out rows")):
        return
    is_final, worst = job.fraction == 1, max(found.values(), key=lambda each: each.share)
    if not is_final:  # a test that is repeated at every fold would pass by chance more often
        say(f"Early figures, from {worst.rows:,} held-out rows.")
    elif worst.share:
        say(worst.sentence, _WHY)
    else:
        say("None of these models reports clearly more noise than the lowest held-out loss.", _WHY)
    task, classes = analysis.data.task, analysis.data.classes
    names = (
        ("aleatoric (entropy), bits", "log loss, bits") if classes else ("aleatoric, SD", "RMSE")
    )
    figures = np.array([(each.aleatoric, each.loss) for each in found.values()])
    table = pd.DataFrame(readable(figures, task), list(found), names)
    shares = [f"at least {e.share:.0%}" if e.share else "none shown" for e in found.values()]
    table["its own doing" if classes else "its own doing, of the variance"] = (
        shares if is_final else ""
    )
    number = st.column_config.NumberColumn(format="%.3f" if classes else "%.4g")
    st.dataframe(table, column_config=dict.fromkeys(names, number))
