"""Starting a server and steering Chromium, for the browser tests and the benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
APP = [sys.executable, "-m", "app.cli", "--no-browser"]
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
FAILURES = '[data-testid="stException"], [class*="st-key-failure_"]'
PATIENCE = int(os.environ.get("UQ_PATIENCE", 120_000))  # milliseconds
PROJECTOR = {"width": 1366, "height": 768}


def find_chromium():
    names = [os.environ.get("UQ_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    """A browser with a profile, which keeps scripts compiled. Each of its tabs is a new visitor."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = playwright.chromium.launch_persistent_context(
            profile, executable_path=find_chromium(), args=_QUIET, viewport=PROJECTOR
        )
        yield browser
        browser.close()


@contextmanager
def serving(command=APP, port_flag="--port", port=0, folder=ROOT, **environment):
    """Yields the address and the process."""
    with socket.create_server(("127.0.0.1", port)) as spare:
        port = spare.getsockname()[1]
    process = subprocess.Popen(
        [*command, port_flag, str(port)],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        env=os.environ | environment,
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


# The page tells when its own drawings are done. Streamlit's part is done once it has removed the
# last run's elements and loaded the code of its widgets.
_WAITING_FOR = """() => {
  const { drawn } = document.documentElement.dataset;
  return Object.entries({
    "the page is not drawn": !drawn,
    "no new run has been drawn": drawn && drawn === window.lastDrawn,
    "the script is running": !document.querySelector('[data-test-script-state="notRunning"]'),
    "a widget is loading": document.querySelector('[data-testid="stSkeleton"]'),
  }).filter(([, holds]) => holds).map(([reason]) => reason);
}"""
_DRAWN = f"""() => !({_WAITING_FOR})().length
  && (window.lastDrawn = document.documentElement.dataset.drawn)"""


def drawn(page, timeout=PATIENCE):
    """Wait until the page has drawn a run that is newer than the last one waited for."""
    try:
        page.wait_for_function(_DRAWN, timeout=timeout, polling=15)
    except Exception as error:
        error.add_note(f"Because {page.evaluate(_WAITING_FOR)}:\n{page.inner_text('body')}")
        raise


def scroll_to(element):
    """And let the scroll event pass, which would close a list that was opened meanwhile."""
    element.evaluate("""node => new Promise((resolve) => {
      node.scrollIntoView({block: "nearest"});
      requestAnimationFrame(() => requestAnimationFrame(resolve));
    })""")


def spot(page, x, y, panel=0):
    """A place on a map, by shares of its width and height."""
    surface = page.locator(".uq-surface").nth(panel)
    scroll_to(surface)
    box = surface.bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def stroke(page, start, end, steps=8):
    """Returns how many points a stroke of that length leaves."""
    (x0, y0), (x1, y1) = spot(page, *start), spot(page, *end)
    page.mouse.move(x0, y0)
    page.mouse.down()
    page.mouse.move(x1, y1, steps=steps)
    page.mouse.up()
    return 1 + int(((x1 - x0) ** 2 + (y1 - y0) ** 2) ** 0.5 / 9)


def points(page):
    return int(page.locator(".uq-board").get_attribute("data-points"))


def means(page):
    """For each map, its mean before the last change if that is shown, and now."""
    figures = page.locator(".uq-figure").all_inner_texts()
    return [[float(number) for number in re.findall(r"\d+\.\d+", text)] for text in figures]


def legend(page):
    return page.locator(".uq-toolbar :has(> canvas)").all_inner_texts()


def tool(page, name):
    page.locator(".uq-toolbar").get_by_role("button", name=name, exact=True).click()


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    drawn(page)


def go(page, name):
    page.get_by_test_id("stHeader").get_by_role("link", name=name).click()
    drawn(page)


def reload(page):
    page.reload()
    drawn(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    scroll_to(box)
    box.click()
    box.fill(option)  # a long list shows only the options that are in view
    page.get_by_role("option", name=option).first.click()
    drawn(page)


def open_menu(page, name):
    """Returns its body, once the code of all its widgets has loaded."""
    page.get_by_role("button", name=name).click()
    body = page.get_by_test_id("stPopoverBody")
    page.wait_for_function(
        """(body) => {
          const boxes = [...body.querySelectorAll(".stElementContainer")];
          return boxes.length && boxes.every((box) => box.querySelector("input, [data-variant]"));
        }""",
        arg=body.element_handle(),
    )
    return body


def upload(page, name, content, area="stSidebar"):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    uploader = page.get_by_test_id(area).get_by_test_id("stFileUploader")
    used = uploader.element_handle()
    uploader.locator("input[type=file]").set_input_files(file)
    used.wait_for_element_state("hidden", timeout=120_000)  # it is replaced once the file is read
    drawn(page)


def download(page, name):
    with page.expect_download(timeout=120_000) as saved:
        page.get_by_role("button", name=name).first.click()
    drawn(page)
    return saved.value.path().read_bytes()
