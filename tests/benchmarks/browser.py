"""From input to painted maps in Chromium, against the plain app."""

import sys
import time
from pathlib import Path

import numpy as np

from tests.browser.driving import chromium, serving, spot, tool

_PLAIN = [
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("plain_app.py"))),
    *("--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"),
]
# From the press of the mouse button until the frame that shows the new maps has been drawn.
_WATCH = """(seed) => {
  const board = document.querySelector(".uq-board"), before = board?.dataset.updates;
  const titles = () => [...document.querySelectorAll(".js-plotly-plot:has(.hm image) .gtitle")];
  const done = () => board ? board.dataset.updates !== before
    : titles().filter((title) => title.textContent === `seed ${seed}`).length === 3;
  window.waited = new Promise((resolve) => addEventListener("pointerdown", (event) => {
    const check = () => done() ? setTimeout(() => resolve(performance.now() - event.timeStamp))
      : requestAnimationFrame(check);
    requestAnimationFrame(check);
  }, { once: true, capture: true }));
}"""
MODELS = ("gp", "forest")


def _rest(page):
    """So that one measurement does not run into the next. The plain app has no sign of its own."""
    page.locator('[data-test-script-state="notRunning"]').wait_for()
    page.wait_for_timeout(500)


def _opened(browser, url):
    page = browser.new_page()
    page.goto(url)
    page.locator(".js-plotly-plot").nth(2).wait_for()
    _rest(page)
    return page


def _next_seed(page, seed):
    page.bring_to_front()
    box = page.get_by_test_id("stNumberInputStepUp").bounding_box()
    page.evaluate(_WATCH, seed)
    page.mouse.click(box["x"] + 8, box["y"] + 8)
    seconds = page.evaluate("window.waited") / 1000
    _rest(page)
    return seconds


def _redraws_a_second(page):
    tool(page, "A")
    page.mouse.move(*spot(page, 0.8, 0.5))
    centre, side = np.array(spot(page, 0.5, 0.5)), spot(page, 0.8, 0.5)[0] - spot(page, 0.5, 0.5)[0]
    board = page.locator(".uq-board")
    before, start = int(board.get_attribute("data-updates")), time.perf_counter()
    page.mouse.down()
    while (elapsed := time.perf_counter() - start) < 3:
        page.mouse.move(*centre + side * np.array([np.cos(3 * elapsed), np.sin(3 * elapsed)]))
    count = int(board.get_attribute("data-updates")) - before
    page.mouse.up()
    _rest(page)
    return count / elapsed


def repaint(rounds=12):
    """Median seconds after a new seed, which draws new rows and refits; and redraws a second."""
    with (
        serving() as (ours, _),
        serving(_PLAIN, "--server.port") as (plain, _),
        chromium() as browser,
    ):
        pages = {name: _opened(browser, f"{ours}?source=moons&model={name}") for name in MODELS}
        for page in pages.values():
            page.get_by_role("button", name="Members and seed").click()
            _rest(page)
        pages["plain"] = _opened(browser, plain)
        runs = [
            [_next_seed(page, seed) for page in pages.values()] for seed in range(1, rounds + 3)
        ]
        rates = {}
        for name in MODELS:
            pages[name].bring_to_front()
            pages[name].keyboard.press("Escape")
            rates[name] = _redraws_a_second(pages[name])
        return dict(zip(pages, np.median(runs[2:], axis=0), strict=True)), rates
