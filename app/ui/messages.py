"""What a page says: findings, problems and errors. Users' text stays text."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from uqcore import InputError

from .. import captions
from ..state.analysis import Analysis
from ..state.workspace import Workspace

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns these into emoji, icons, arrows and links even when they are escaped.
_SHORTHAND = re.compile(r":(?=[\w+/-]+:|//)|@|(?<=www)(?=\.)|-(?=[->])|<(?=[-=])|[>~](?==)")


def literal(text: object) -> str:
    """Users' text for anywhere that Streamlit renders Markdown: labels, captions and messages."""
    joined = _SHORTHAND.sub(lambda match: match[0] + "\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def show_problem(ws: Workspace) -> None:
    slot = st.empty()  # holds the place, so that what follows is not mounted anew
    if not ws.problem:
        return
    text = literal(ws.problem)
    if ws.refused:
        hint = "To overrule how the file is read, see **Check rows**."
        text = f"**{literal(ws.refused[1].name)}:** {text} {hint}"
    with slot.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.error(text, icon=":material/error:")
        st.button("Dismiss", type="tertiary", on_click=ws.dismiss)


def warn_of_single_member(analysis: Analysis) -> None:
    slot = st.empty()
    if analysis.model.cannot_disagree:
        slot.warning(f"{captions.SINGLE_MEMBER} Add more under **Members and seed**.")


@contextmanager
def explained(ws: Workspace, part: str = "page") -> Iterator[None]:
    """What cannot be computed says why in its place. So does an error that nobody foresaw."""
    try:
        yield
    except InputError as error:
        st.info(literal(error))
    except Exception:
        logging.getLogger(__name__).exception("Part of the app could not be drawn")
        _offer_ways_back(ws, part)


def _offer_ways_back(ws: Workspace, part: str) -> None:
    with st.container(key=f"failure_{part}"):
        st.error(
            "This could not be drawn, because of an error in the app. Your data and settings are "
            "as they were. The server's log has the details.",
            icon=":material/error:",
        )
        with st.container(horizontal=True):
            st.button("Try again", key=f"retry_{part}", on_click=ws.rest)
            if ws.can_go_back:
                st.button("Undo the last change", key=f"revert_{part}", on_click=ws.go_back)
            st.button("Start afresh", key=f"afresh_{part}", on_click=ws.start_afresh)


def last_resort(_: Exception) -> bool:
    """For an error outside any page, such as in a widget's callback. Streamlit has logged it."""
    st.error("The app met an unexpected error. Your data and settings are as they were.")
    st.button("Back to the page")
    return True


def say(sentence: str, *notes: str) -> None:
    """A finding, then its small print."""
    with st.container(gap=None):
        st.markdown(f"**{literal(sentence)}**")
        st.caption(" ".join(map(literal, notes)))


def is_ready(analysis: Analysis, rows: bool = True) -> bool:
    """Whether there is anything to fit; if not, says what is missing."""
    if not analysis.data.features:
        st.info("With no features the model has nothing to go on. Switch one on.")
    elif rows and not len(analysis.data.X):
        st.info("The canvas is empty. Paint some points on the Explore page, or reset it there.")
    else:
        return True
    return False
