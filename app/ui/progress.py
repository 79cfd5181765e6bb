"""Long work in short turns: each rerun advances it, draws what there is, and asks for another.

A change by the user starts a different rerun, so the old work simply gets no more turns.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from time import sleep
from typing import TypeVar

import streamlit as st

from ..state.jobs import Job

T = TypeVar("T")
#: Seconds of work between two redraws: long enough that drawing takes little of the time.
_TURN = 0.6


def begin() -> None:
    """At the start of a run: make the place where progress floats above the page."""
    st.session_state["progress"] = st.container(key="progress")
    st.session_state["unfinished"] = False


def watched(job: Job[T], doing: str, early_results: bool = True) -> T:
    """The job's result so far, under a progress bar while it is unfinished."""
    slot = st.session_state["progress"].empty()
    if job.fraction < 1:
        slot.progress(job.fraction, text=f"{doing}…")
    result = job.advance(_TURN)
    if job.fraction < 1:
        slot.progress(
            job.fraction, text=f"{doing}: early results" if early_results else f"{doing}…"
        )
        keep_going()
    else:
        slot.empty()
    return result


def keep_going() -> None:
    """Have the page run again once it is drawn."""
    st.session_state["unfinished"] = True


def is_unfinished() -> bool:
    return st.session_state["unfinished"]


def flush(seconds: float) -> None:
    """Give the server a moment to send what was drawn. The next run discards whatever is left."""
    sleep(seconds)


@contextmanager
def busy(doing: str = "Fitting the model…") -> Iterator[None]:
    """A spinner for work that cannot tell how far it is. It shows only if that takes a while."""
    with st.session_state["progress"], st.spinner(doing, show_time=True):
        yield
