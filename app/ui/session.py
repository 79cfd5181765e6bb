"""What every page can ask of the running session."""

import streamlit as st

from ..state.workspace import Workspace
from ..visits import Visit, Visits

#: By the name of its view: a page's title, its icon and its path.
PAGES = {
    "explore": ("Explore", "blur_on", "explore"),
    "learn": ("Learn", "school", "learn"),
    "check_rows": ("Check rows", "table_rows", "rows"),
    "compare": ("Compare", "compare", "compare"),
    "decide": ("Decide", "alt_route", "decide"),
    "share": ("Share", "ios_share", "share"),
}


def open_visit(visits: Visits) -> bool:
    """Whether the tab has said who it is."""
    st.session_state["visit"] = visits.get(st.session_state.get("token"))
    return st.session_state["visit"] is not None


def visit() -> Visit:
    return st.session_state["visit"]


def workspace() -> Workspace:
    return visit().workspace


def page_named(name: str) -> st.Page:
    return st.session_state["pages"][name]
