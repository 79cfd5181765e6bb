"""Mounts boards and charts, and the unseen element through which the page as a whole speaks."""

from collections.abc import Callable
from functools import cache
from secrets import token_hex
from typing import Any
from urllib.parse import urlencode
from zlib import crc32

import streamlit as st
from plotly.graph_objects import Figure

from ..boards.board import Board
from ..frontend import assets, transport
from ..state.gestures import can_paint
from ..state.workspace import Workspace
from ..visits import Visit
from .progress import ASSESSING, keep_going, meanwhile
from .session import visit

_LOADER = """
const address = new URL("{folder}/streamlit.js", document.baseURI);
export default (await import(address)).{name};
"""


@cache
def _component(name: str) -> Callable[..., Any]:
    script = _LOADER.format(folder=assets.address(), name=name)
    return st.components.v2.component(f"uq_{name}", js=script, isolate_styles=False)


def _mount(name: str, key: str, data: Any, **callbacks: Callable[[], None]) -> None:
    def receive() -> None:
        if here := st.session_state.get("visit"):
            here.receive(st.session_state.get(key, {}).get("edits"))

    _component(name)(data=data, key=key, on_edits_change=receive, **callbacks)


def _draw(name: str, key: str, content: dict[str, Any]) -> None:
    """The checksum at the end lets the page tell when it shows what this run has sent."""
    packed = transport.pack(content)
    st.session_state["drawings"][key] = stamp = crc32(key.encode(), crc32(packed))
    _mount(name, f"drawing_{key}", packed + stamp.to_bytes(4, "little"))


def _return_address(ws: Workspace) -> dict[str, Any]:
    """What an edit must carry, and which edits need not be sent again."""
    here = visit()
    name = next(name for name, workspace in here.workspaces.items() if workspace is ws)
    return {"workspace": name, "frame": ws.frame(), "done": here.done}


def show_board(ws: Workspace, board: Board, key: str, editable: bool = False) -> None:
    """A board that is early names the job that it ``awaits``, and is drawn again after it."""
    board, state = dict(board), _return_address(ws)
    if (job := board.pop("awaits", None)) and meanwhile(ws, job, ASSESSING) is not None:
        keep_going()  # it ended while the board was made
    if editable:
        state |= {
            "tools": ["paint", "erase"] if can_paint(ws.analysis) else ["erase"],
            "canUndo": bool(ws.work.undo),
            "blank": ws.scene.data.blank,
        }
    _draw("board", key, board | state)


def show_chart(figure: Figure, key: str, selects: Workspace | None = None) -> None:
    """With ``selects``, picking points selects the rows that their ``customdata`` numbers."""
    _draw("chart", key, transport.chart(figure) | (_return_address(selects) if selects else {}))


def show_slide(svg: str) -> None:
    _draw("slide", "slide", {"svg": svg})


def begin() -> None:
    st.session_state.update(drawings={}, in_full_run=True)


def finish(here: Visit, teaching: bool, unfinished: bool) -> None:
    """At the end of a run: tell the page what it should be showing, and what to keep."""
    link = (here.bookmark.link if teaching else {}) | here.workspace.work.link
    state = {
        "run": token_hex(4),
        "unfinished": unfinished,
        "drawings": list(st.session_state["drawings"].values()),
        "done": here.done,
        "query": f"?{urlencode(link)}" if link else "",
        "backup": here.backup(),
        "downloads": [f"download/{token}" for token in list(here.downloads)],
        "teaching": teaching,
    }
    show_page(state)
    st.session_state["in_full_run"] = False


def show_page(state: dict[str, Any]) -> None:
    def greeted() -> None:
        st.session_state["hello"] = st.session_state.get("page", {}).get("hello")

    _mount("page", "page", transport.pack(state), on_hello_change=greeted)
