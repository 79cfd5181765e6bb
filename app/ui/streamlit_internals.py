"""All use of Streamlit's private Python API. ``pyproject.toml`` bounds its version for this.

Streamlit keeps an uploaded file for as long as its session, and drops an expired session only when
another one ends. On a quiet server, users' data would stay for good.
"""

from typing import cast

from streamlit.runtime import get_instance
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx


def session_id() -> str:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_id


def forget_file(file_id: str) -> None:
    files = cast(MemoryUploadedFileManager, get_instance().uploaded_file_mgr)
    files.remove_file(session_id(), file_id)


def is_connected(session: str) -> bool:
    return get_instance().is_active_session(session)


def close_session(session: str) -> None:
    """Call it from the server's event loop."""
    get_instance().close_session(session)
