"""Gives memory back when visitors leave.

Streamlit drops an expired session only when another one ends, so on a quiet server a class's
models and uploads would stay for good.
"""

import ctypes
import gc
import platform
from collections.abc import Callable
from functools import cache
from threading import Thread
from time import monotonic, sleep

import pyarrow as pa
import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ..scenes.workspace import Workspace

_ROUND = 10  # seconds between sweeps, and of absence before results are dropped


class Visitors:
    def __init__(self, patience: float) -> None:
        """After ``patience`` seconds of absence a session cannot be resumed."""
        self._patience = patience
        self._seen: dict[Workspace, tuple[str, float]] = {}

    def note(self, ws: Workspace, session: str, now: float) -> None:
        self._seen[ws] = session, now

    def sweep(self, is_here: Callable[[str], bool], now: float) -> bool:
        """Whether anything was let go."""
        freed = False
        for ws, (session, seen) in self._seen.copy().items():
            if is_here(session):
                self.note(ws, session, now)
            elif now - seen > self._patience:
                del self._seen[ws]
                ws.close()
                freed = True
            elif now - seen > _ROUND:
                freed |= ws.rest()
        return freed


@cache
def _visitors() -> Visitors:
    visitors = Visitors(st.get_option("server.disconnectedSessionTTL") + 2 * _ROUND)
    is_here = get_instance().is_active_session

    def patrol() -> None:
        while True:
            sleep(_ROUND)
            if visitors.sweep(is_here, monotonic()):
                gc.collect()
                pa.default_memory_pool().release_unused()
                if platform.libc_ver()[0] == "glibc":  # which keeps freed memory until asked
                    ctypes.CDLL(None).malloc_trim(0)

    Thread(target=patrol, daemon=True).start()
    return visitors


def belongs_to_visitor(ws: Workspace) -> Workspace:
    if context := get_script_run_ctx():
        _visitors().note(ws, context.session_id, monotonic())
    return ws
