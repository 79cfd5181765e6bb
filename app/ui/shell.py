"""The frame around every page: navigation, the sidebar, and the tab's way back to its work."""

from functools import cache
from importlib import import_module
from secrets import token_hex
from time import monotonic
from typing import Any
from urllib.parse import parse_qsl

import streamlit as st

from ..frontend import assets
from ..visits import Opening, Visit, Visits
from . import drawings, progress
from .messages import explained
from .session import PAGES, open_visit
from .sidebar import sidebar
from .streamlit_internals import session_id

# Streamlit keeps the last page's sidebar open, even with nothing in it.
_NO_SIDEBAR = '<style>[data-testid="stSidebar"] { display: none; }</style>'
#: Seconds for the server to send what was drawn, before the next run discards what is left.
_FLUSH = 0.05
_RESTORED = (
    "The server had lost this tab, so your work was restored from the browser. "
    "If your last change is missing, make it again."
)
_VIEWS = {name: import_module(f"..views.{name}", __package__) for name in PAGES}


@cache
def _styles() -> str:
    return f"<style>{assets.text('page.css')}{assets.text('drawings.css')}</style>"


def run(visits: Visits, opening: Opening | None) -> None:
    icon = str(assets.FOLDER / "icon.svg")
    st.set_page_config(page_title="Uncertainty Explorer", page_icon=icon, layout="wide")
    st.html(_styles())
    pages = st.session_state["pages"] = {
        name: st.Page(_VIEWS[name].page, title=title, icon=f":material/{symbol}:", url_path=path)
        for name, (title, symbol, path) in PAGES.items()
    }
    page = st.navigation(list(pages.values()), position="top")
    with st.container(gap=None):  # the first two take no room
        footer = st.container(key="unseen_page")
        progress.begin()
        body = st.container()
    if hello := st.session_state.get("hello"):
        with progress.busy("Opening…"):
            visit = _arrive(visits, hello, opening)
        visits.add(hello["token"], visit, session_id(), monotonic())
        st.session_state.update(token=hello["token"], hello=None)
    if not open_visit(visits):
        with footer:
            drawings.show_page({"ask": token_hex(4)})
        return
    drawings.begin()
    visit = st.session_state["visit"]
    teaching = page is pages["learn"]
    if teaching:
        st.html(_NO_SIDEBAR)
    else:
        sidebar(visit.workspace)
    with body, explained(visit.bookmark.workspace if teaching else visit.workspace):
        page.run()
    progress.look_out()
    with footer:
        drawings.finish(visit, teaching, progress.is_unfinished() or progress.is_awaiting())
    if progress.is_unfinished():
        progress.flush(_FLUSH)
        st.rerun()


def _arrive(visits: Visits, hello: dict[str, Any], opening: Opening | None) -> Visit:
    """A reload carries on with the tab's work. A link opens its scene, and shelves that work."""
    link = dict(parse_qsl(hello["query"].removeprefix("?"), keep_blank_values=True))
    resumed = visits.resume(hello["earlier"])
    visit = resumed or Visit.new(visits.shared)
    known = resumed or visit.restore(hello["backup"], opening)
    if not (known and hello["carriesOn"]):
        visit.follow(link, opening)
    if not (resumed and hello["carriesOn"]):
        visit.bookmark.follow(link)
    if hello["wasOpen"] and not resumed:  # the click that woke the server met none of its controls
        visit.workspace.problem = visit.workspace.problem or _RESTORED
    return visit
