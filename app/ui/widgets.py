"""Widgets that show a field of the scene and edit it, and text that stays text."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from uqcore import InputError

from ..scenes.scene import RANGES
from ..scenes.stage import Stage
from ..scenes.workspace import Workspace

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns these into emoji, icons, arrows and links even when they are escaped.
_SHORTHAND = re.compile(r":(?=[\w+/-]+:|//)|@|(?<=www)(?=\.)|-(?=[->])|<(?=[-=])|[>~](?==)")


def literal(text: object) -> str:
    """Users' text for anywhere that Streamlit renders Markdown: labels, captions and messages."""
    joined = _SHORTHAND.sub(lambda match: match[0] + "\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def workspace() -> Workspace:
    return st.session_state["workspace"]


def controlled(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    act: Callable[[Any], Any],
    **more: Any,
) -> None:
    """A widget that always shows ``value``, and hands the user's choice to ``act``."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    widget(label, key=key, on_change=lambda: act(st.session_state[key]), **more)


def setting(ws: Workspace, widget: Callable[..., Any], label: str, name: str, **more: Any) -> None:
    """A widget for one field of the scene."""
    if name in RANGES and "options" not in more:
        more = dict(zip(("min_value", "max_value"), RANGES[name], strict=True)) | more
    shown = more.pop("shown", getattr(ws.scene, name))
    controlled(widget, label, name, shown, lambda value: ws.change(**{name: value}), **more)


def choice(
    ws: Workspace,
    widget: Callable[..., Any],
    label: str,
    name: str,
    titles: Mapping[Any, str],
    **more: Any,
) -> None:
    """A widget that sets a field to one of the keys of ``titles``."""
    setting(ws, widget, label, name, options=list(titles), format_func=titles.__getitem__, **more)


def tabs(ws: Workspace, label: str, name: str, titles: Mapping[Any, str], **more: Any) -> None:
    more |= {"required": True, "label_visibility": "collapsed"}
    choice(ws, st.segmented_control, label, name, titles, **more)


def several(
    ws: Workspace, label: str, name: str, titles: Mapping[str, str], **more: Any
) -> list[str]:
    """A widget that sets a field to some of the keys of ``titles``. Returns those that are set."""
    chosen = [key for key in dict.fromkeys(getattr(ws.scene, name)) if key in titles]
    more |= {"options": list(titles), "format_func": titles.__getitem__}
    controlled(st.multiselect, label, name, chosen, lambda v: ws.change(**{name: tuple(v)}), **more)
    return chosen


def show_problem(ws: Workspace) -> None:
    slot = st.empty()  # holds the place, so that what follows is not mounted anew
    if ws.problem:
        hint = " To overrule how the file is read, see **Check rows**." if ws.refused else ""
        slot.error(literal(ws.problem) + hint, icon=":material/error:")


@contextmanager
def explained() -> Iterator[None]:
    """What cannot be computed, such as curves from three rows, says why in its place."""
    try:
        yield
    except InputError as error:
        st.info(literal(error))


def say(sentence: str, *notes: str) -> None:
    """A finding, then its small print."""
    with st.container(gap=None):
        st.markdown(f"**{literal(sentence)}**")
        st.caption(" ".join(map(literal, notes)))


def download(label: str, name: str, content: Callable[[], bytes], **more: Any) -> None:
    """The content is made only once the button is pressed."""
    st.download_button(label, content, name, on_click="ignore", icon=":material/download:", **more)


def is_ready(stage: Stage, rows: bool = True) -> bool:
    """Whether there is anything to fit; if not, says what is missing."""
    if not stage.features:
        st.info("With no features the model has nothing to go on. Switch one on.")
    elif rows and not len(stage.rows.X):
        st.info("The canvas is empty. Paint some points on the Explore page, or reset it there.")
    else:
        return True
    return False
