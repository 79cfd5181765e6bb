"""Files in and out."""

from collections.abc import Callable
from secrets import token_hex
from typing import Any

import streamlit as st

from ..state.sources import Upload
from ..visits import Download
from .progress import busy
from .session import visit
from .streamlit_internals import forget_file


def uploader(label: str, name: str, act: Callable[[Upload], object], **more: Any) -> None:
    """Hands a file to ``act``, drops Streamlit's copy, and starts the page again."""
    # A new key empties the widget, so that a file of the same name can come again.
    key = st.session_state.setdefault(f"{name}_key", f"{name}--{token_hex(4)}")
    if file := st.file_uploader(label, key=key, **more):
        with busy("Reading the file…"):
            act(Upload(file.name, file.getvalue()))
            forget_file(file.file_id)
        del st.session_state[f"{name}_key"]
        st.rerun()


def download(label: str, name: str, content: Callable[[], bytes], **more: Any) -> None:
    """The content is made in the run that the click starts, so after any change before it.

    Streamlit's own button serves what an earlier run left, such as before a number was typed.
    """
    wanted = st.session_state.setdefault("wanted_downloads", set())
    more |= {"icon": ":material/download:", "key": f"download_{name}"}
    st.button(label, on_click=wanted.add, args=(name,), **more)
    if name in wanted:
        try:
            with busy("Writing the file…"):
                visit().downloads[token_hex(16)] = Download(name, content())
                wanted.discard(name)
        except Exception:
            wanted.discard(name)
            raise
