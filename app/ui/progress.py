"""Long work in short turns: each rerun advances it, draws what there is, and asks for another.

A change by the user starts a different rerun, so the old work simply gets no more turns. Work that
the page can do without gets its turns in the background, and the page is drawn again when it ends.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from time import sleep
from typing import Any
from weakref import ref

import streamlit as st

from ..state.jobs import Job
from ..state.workspace import Workspace

#: Seconds of work between two redraws: long enough that drawing takes little of the time.
_TURN = 0.6
#: Seconds between two looks at the background. The first comes once the page has been sent.
_LOOK = 0.2
ASSESSING = "Assessing held-out rows"


def begin() -> None:
    """At the start of a run: make the place where progress floats above the page."""
    st.session_state["progress"] = st.container(key="progress")
    st.session_state.update(unfinished=False, awaited=None)


def watched[T](job: Job[T], doing: str, early_results: bool = True) -> T:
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


def meanwhile[T](ws: Workspace, job: Job[T], doing: str) -> T | None:
    """The job's final result, or None while the background is to work on it."""
    if not job.is_pending:
        return job.advance()  # after an error it is tried again here, where the page can say so
    # Weakly, since Streamlit holds on to its last session, and a job holds a visitor's rows.
    st.session_state["awaited"] = st.session_state["awaited"] or (ws, ref(job), doing)
    return None


def is_fragment_run() -> bool:
    return not st.session_state["in_full_run"]


def is_awaiting() -> bool:
    return st.session_state["awaited"] is not None


def look_out() -> None:
    """At the end of a run: see to the first job that it had to do without."""
    if awaited := st.session_state["awaited"]:
        with st.session_state["progress"]:
            _await(*awaited)


@st.fragment(run_every=_LOOK)
def _await(ws: Workspace, awaited: ref[Job[Any]], doing: str) -> None:
    """The browser's timer reruns this, so no run is under way that a stroke would wait for."""
    job = awaited()
    st.progress(job.fraction if job else 0, text=f"{doing}…")
    if ws.gestures.mid_stroke:
        return  # the job is about the rows before the stroke, whose end reruns the page
    if not (job and job.is_pending):
        if is_fragment_run():
            st.rerun()
    elif is_fragment_run() or is_unfinished():  # a page that keeps rerunning resets the timer
        ws.background.work_on(job)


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
