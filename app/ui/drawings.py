"""Mounts boards and charts as Streamlit components."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

import streamlit as st
from streamlit.components.v1 import declare_component

from ..maps import wire
from ..scenes.edits import can_paint
from ..scenes.workspace import Workspace

_ADDRESS = """
export default ({ data, setTriggerValue }) => {
  history.replaceState(history.state, "", location.pathname + data.query);
  // A restarted server ignores a fragment's requests until the whole page has run once.
  window.uqWake = () => setTriggerValue("wake", true);
};
"""

# Arrow keys and a clicker's page keys press the lesson's buttons, unless a control is using them.
_KEYS = """
const BUTTONS = { ArrowRight: "next", PageDown: "next", ArrowLeft: "back", PageUp: "back" };
export default () => {
  document.onkeydown = (event) => {
    const name = BUTTONS[event.key];
    const taken = event.target.closest?.("input, textarea, canvas, [role=slider], [role=radio]");
    if (!name || event.altKey || event.metaKey || (taken && event.key.startsWith("Arrow"))) return;
    event.preventDefault();
    document.querySelector(`.st-key-${name} button`)?.click();
  };
  return () => { document.onkeydown = null; };
};
"""


def register() -> None:
    """Once for each session. The only use of the first call is to have Plotly's folder served."""
    served = declare_component("plotly", path=wire.plotly_folder())
    mounts: dict[str, Any] = {"plotly": f"component/{served.name}/plotly.min.js"}
    for name, scripts in (("Board", wire.BOARD_SCRIPTS), ("Chart", wire.CHART_SCRIPTS)):
        script = wire.source(*scripts, "mount.js")
        script += f"\nexport default (component) => mount({name}, component);"
        mounts[name] = st.components.v2.component(f"uq_{name}", js=script, isolate_styles=False)
    mounts["address"] = st.components.v2.component("uq_address", js=_ADDRESS)
    mounts["keys"] = st.components.v2.component("uq_keys", js=_KEYS)
    st.session_state["mounts"] = mounts


def _mount(name: str, content: dict[str, Any], key: str, on_message: Callable[[], None]) -> None:
    mounts = st.session_state["mounts"]
    data = wire.pack(content | {"plotly": mounts["plotly"]})
    mounts[name](data=data, key=f"drawing_{key}", on_message_change=on_message)


def _message(key: str) -> Any:
    return st.session_state.get(f"drawing_{key}", {}).get("message")


def receive_edits(ws: Workspace, key: str) -> bool:
    """Call before reading the scene. Applies what was done on that board, if anything was."""
    return ws.receive(_message(key))


def show_board(ws: Workspace, board: dict[str, Any], key: str, editable: bool = False) -> None:
    state: dict[str, Any] = {"frame": ws.frame(), "done": ws.done}
    if editable:
        state |= {
            "tools": ["paint", "erase"] if can_paint(ws.stage) else ["erase"],
            "canUndo": bool(ws.history),
            "blank": ws.scene.blank,
        }
    _mount("Board", board | state, key, lambda: None)


def show_chart(
    figure: dict[str, Any], key: str, on_pick: Callable[[list[int]], None] | None = None
) -> None:
    _mount("Chart", figure, key, lambda: on_pick(_message(key) or []) if on_pick else None)


def listen_to_keys() -> None:
    st.session_state["mounts"]["keys"](key="unseen_keys")


def show_address(parameters: dict[str, str]) -> None:
    """Rewrites the address bar in place. ``st.query_params`` would fill the Back button's list."""
    session = st.session_state.get("address_of")
    if not session:
        # Streamlit would go on sending the address that it saw first, and restore that scene after
        # a restart. With none of its own, it sends the real one.
        st.query_params.clear()
        session = st.session_state["address_of"] = uuid4().hex
    data = {
        "query": f"?{urlencode(parameters)}" if parameters else "",
        "for": [session, st.context.url],
    }
    st.session_state["mounts"]["address"](
        data=data, key="unseen_address", on_wake_change=lambda: None
    )
