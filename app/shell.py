"""The frame around every page: settings of the process, navigation, sidebar and address."""

import gc
from functools import cache
from importlib import import_module
from pathlib import Path

import streamlit as st
from threadpoolctl import threadpool_limits

from uqcore import InputError

from .maps import wire
from .scenes.formats import from_link, to_link
from .scenes.scene import Scene
from .scenes.sources import UPLOAD, Upload
from .scenes.workspace import Workspace
from .ui import drawings, progress
from .ui.offline import stay_offline
from .ui.sidebar import sidebar
from .ui.visitors import belongs_to_visitor
from .ui.widgets import explained, workspace

_HERE = Path(__file__).parent
_PAGES = {
    "explore": ("Explore", "blur_on"),
    "learn": ("Learn", "school"),
    "rows": ("Check rows", "table_rows"),
    "compare": ("Compare", "compare"),
    "decide": ("Decide", "alt_route"),
    "share": ("Share", "ios_share"),
}
# Streamlit keeps the last page's sidebar open, even with nothing in it.
_NO_SIDEBAR = '<style>[data-testid="stSidebar"] { display: none; }</style>'
_VIEWS = {name: import_module(f".views.{name}", __package__) for name in _PAGES}


@cache
def _set_up_process() -> None:
    stay_offline()
    threadpool_limits(1, "blas")  # visitors are threads already
    gc.freeze()  # or each full collection walks every imported module


@cache
def _styles() -> str:
    page = (_HERE / "ui" / "page.css").read_text(encoding="utf-8")
    return f"<style>{page}{wire.source('drawings.css')}</style>"


def _first_workspace(arguments: list[str]) -> Workspace:
    """The address's scene, or else the file and target that the command line named."""
    ws = Workspace()
    try:
        scene = from_link(st.query_params.to_dict())
    except InputError as error:
        ws.problem = str(error)
        return ws
    if arguments and (scene.source == UPLOAD or not st.query_params.keys() & {"v", "source"}):
        path, *target = arguments
        scene = scene.on(UPLOAD).aimed_at(target=target[0] if target else None)
        with st.spinner("Reading the file…", show_time=True):
            ws.open(scene, Upload(Path(path).name, Path(path).read_bytes()))
    elif scene.source == UPLOAD:
        ws.open(scene.on(Scene.source))
        ws.problem = (
            "An uploaded table is never kept in a link. Upload it again; the settings are here."
        )
    else:
        ws.open(scene)
    return ws


def run(arguments: list[str]) -> None:
    _set_up_process()
    icon = str(_HERE / "ui" / "icon.svg")
    st.set_page_config(page_title="Uncertainty Explorer", page_icon=icon, layout="wide")
    st.html(_styles())
    if "workspace" not in st.session_state:
        drawings.register()
        st.session_state["workspace"] = _first_workspace(arguments)
    pages = {
        name: st.Page(_VIEWS[name].page, title=title, icon=f":material/{symbol}:", url_path=name)
        for name, (title, symbol) in _PAGES.items()
    }
    st.session_state["pages"] = pages
    page = st.navigation(list(pages.values()), position="top")
    ws = belongs_to_visitor(workspace())
    teaching = page is pages["learn"]
    if teaching:
        st.html(_NO_SIDEBAR)
    else:
        sidebar(ws)
    progress.begin()
    with explained():
        page.run()
    place = _VIEWS["learn"].place() if teaching else {}
    drawings.show_address(place | to_link(ws.scene)[0])
    if progress.is_unfinished():
        progress.let_out(0.05)
        st.rerun()
