"""Long work in short turns: each rerun advances it, draws what there is, and asks for another.

A change by the user starts a different rerun, so the old work simply gets no more turns.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..scenes.studies import Job

T = TypeVar("T")
_TURN = 0.6  # seconds


def watched(job: Job[T], doing: str) -> T:
    """The job's result so far, under a progress bar while it is unfinished."""
    with st.container(key=f"progress_{doing}"):
        slot = st.empty()
    if job.fraction < 1:
        slot.progress(job.fraction, text=f"{doing}…")
    result = job.advance(_TURN)
    if job.fraction < 1:
        slot.progress(job.fraction, text=f"{doing}: early results")
        keep_going()
    else:
        slot.empty()
    return result


def keep_going() -> None:
    """Have the page run again once it is drawn."""
    st.session_state["unfinished"] = True


def is_unfinished() -> bool:
    return st.session_state["unfinished"]


@contextmanager
def busy(doing: str = "Fitting the model…") -> Iterator[DeltaGenerator]:
    """A spinner that floats over the place it yields, so that what is drawn there does not jump."""
    with st.container():
        slot = st.container()
        with st.container(key=f"busy_{doing}"), st.spinner(doing, show_time=True):
            yield slot
