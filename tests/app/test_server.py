"""The running server, without a browser."""

import subprocess
import sys
from urllib.request import urlopen

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from app.frontend import assets
from tests.browser.driving import ROOT, serving

STREAMLIT = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app" / "main.py")]
STREAMLIT += ["--server.headless=true", "--server.address=127.0.0.1"]


def test_streamlit_s_own_command_serves_the_app_to_its_own_page_only():
    with serving(STREAMLIT, "--server.port") as (url, _):
        with urlopen(f"{url}{assets.address()}/board.js") as module:
            assert module.read().decode() == assets.text("board.js")
        stream = f"ws{url[4:]}_stcore/stream"
        with connect(stream, origin=url.rstrip("/"), proxy=None) as socket:
            assert socket.ping().wait(30)
        with pytest.raises(InvalidStatus, match="403"):
            connect(stream, origin="http://page.invalid", proxy=None)


def test_it_does_not_start_without_the_settings_that_keep_it_private(tmp_path):
    command = [*STREAMLIT, "--server.port=0"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert ended.returncode
    assert ".streamlit/config.toml" in ended.stderr
    assert "Traceback" not in ended.stderr
