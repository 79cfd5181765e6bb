"""Where a model's aleatoric figure is more than a better model's whole loss."""

import numpy as np
import pandas as pd
import streamlit as st

from uqcore.evaluation import ExcessNoise
from uqcore.scales import readable

from .. import captions
from ..state import evaluations
from ..state.analysis import Analysis
from ..state.evaluations import Excesses
from ..state.workspace import Workspace
from ..ui.messages import literal
from ..ui.progress import meanwhile

_WHY = (
    "No model's held-out loss can be lower than the true noise, except by chance. So what a model "
    "reports beyond the lowest loss is its own misfit. “At least” allows for chance, at 99% "
    "confidence; “roughly” does not, and is said only where another model is clearly better."
)


def known_excess(ws: Workspace) -> ExcessNoise | None:
    """That of the scene's model against the stack, once the background has found one."""
    analysis = ws.analysis
    job = evaluations.against_the_stack(analysis)
    if not job or job.has_failed or not len(analysis.data.X):  # it fails on too few rows
        return None
    found = meanwhile(ws, job, "Checking the noise against the stack")
    return evaluations.own_doing(analysis, found or {})


def among_rivals(ws: Workspace, families: tuple[str, ...]) -> Excesses:
    """Lead the page with the finding, in a line that is there before the background has it."""
    job, found = evaluations.excess_noise(ws.analysis, families), None
    if job.has_failed:
        text = "The models' noise could not be checked on held-out rows. There may be too few."
    elif found := meanwhile(ws, job, "Assessing held-out rows"):
        text = captions.worst_excess(ws.analysis, found.values())
    else:
        text = "Checking on held-out rows whether what these models call noise is noise…"
    st.markdown(f"**{literal(text)}**" if found else f":gray[{literal(text)}]")
    return found or {}


def held_out_table(analysis: Analysis, found: Excesses) -> None:
    """Each rival's noise beside its loss."""
    st.subheader("Is it really noise?", anchor=False)
    task, classes = analysis.data.task, analysis.data.classes
    names = (
        ("aleatoric (entropy), bits", "log loss, bits") if classes else ("aleatoric, SD", "RMSE")
    )
    figures = np.array([(each.aleatoric, each.loss) for each in found.values()])
    table = pd.DataFrame(readable(figures, task), list(found), names)
    shares = [e.extent if e.share else "none shown" for e in found.values()]
    table["its own doing" if classes else "its own doing, of the variance"] = shares
    number = st.column_config.NumberColumn(format="%.3f" if classes else "%.4g")
    st.dataframe(table, column_config=dict.fromkeys(names, number))
    st.caption(_WHY)
