"""Starting a server and steering Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
APP = [sys.executable, "-m", "app.cli", "--no-browser"]
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def find_chromium():
    names = [os.environ.get("UQ_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)
        yield browser
        browser.close()


@contextmanager
def serving(command=APP, port_flag="--port", port=0, folder=ROOT):
    """Yields the address and the process."""
    with socket.create_server(("127.0.0.1", port)) as spare:
        port = spare.getsockname()[1]
    process = subprocess.Popen(
        [*command, port_flag, str(port)], cwd=folder, stdout=subprocess.DEVNULL
    )
    try:
        for _ in range(1200):
            assert process.poll() is None, "the server stopped"
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}/", process
    finally:
        process.kill()
        process.wait()


_UNFINISHED = """() => {
  const has = (selector, parent = document) => !!parent.querySelector(selector);
  const drawings = [...document.querySelectorAll('[class*="st-key-drawing_"]')];
  return Object.entries({
    "the script is running": !has('[data-test-script-state="notRunning"]'),
    "the page is empty": !has('[data-testid="stMain"] [data-testid="stElementContainer"]'),
    "a drawing is blank": drawings.some((drawing) => !has(".js-plotly-plot", drawing)),
    "a board is waiting": has('.uq-board:not([data-pending="0"])'),
    "progress is showing": has('[data-testid="stProgress"]'),
  }).filter(([, holds]) => holds).map(([reason]) => reason);
}"""
_SETTLED = f"""(quiet) => {{
  if (({_UNFINISHED})().length || !window.idleSince) window.idleSince = performance.now();
  if (performance.now() - window.idleSince < quiet) return false;
  window.idleSince = 0;
  return true;
}}"""


def settle(page, quiet=350):
    """Wait until the server has nothing more to say."""
    try:
        page.wait_for_function(_SETTLED, arg=quiet, timeout=120_000, polling=25)
    except Exception as error:
        error.add_note(f"Because {page.evaluate(_UNFINISHED)}:\n{page.inner_text('body')}")
        raise


def spot(page, x, y, panel=0):
    """A place on a map, by shares of its width and height."""
    box = page.locator(".uq-surface").nth(panel).bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def tool(page, name):
    page.locator(".uq-toolbar").get_by_role("button", name=name, exact=True).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).first.click()
    settle(page)


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(file)
    settle(page, 800)
