"""Abstaining and the report, side by side with a clone of another commit at its own defaults."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.benchmarks.commands import CLI, measured, table
from tests.browser.driving import ROOT, chromium, serving
from uqcore.data.writing import csv_bytes

# It needs none of the page's own marks, which an earlier commit may lack.
_COMPLETE = """(text) => {
  const main = document.querySelector('[data-testid="stMain"]');
  return main?.textContent.includes(text) && main.querySelector(".js-plotly-plot")
    && document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-testid="stProgress"], .uq-early');
}"""
_ROUNDS = 3


def _complete(page, text):
    """The moment from which the page stays complete, as it may pause between two runs."""
    while True:
        page.wait_for_function(_COMPLETE, arg=text, polling=50, timeout=300_000)
        moment = time.perf_counter()
        time.sleep(0.3)
        if page.evaluate(_COMPLETE, text):
            return moment


def _abstaining(browser, url, path, by_explore):
    """Seconds to Decide's result, from an upload there or from the click once Explore is done."""
    page = browser.new_page()
    page.goto(url if by_explore else f"{url}decide")
    _complete(page, "Aleatoric" if by_explore else "Handing over")
    start = time.perf_counter()
    page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(path)
    page.get_by_test_id("stSidebar").get_by_text("f9", exact=True).wait_for(state="attached")
    if by_explore:
        _complete(page, path.name)
        start = time.perf_counter()
        page.get_by_test_id("stHeader").get_by_role("link", name="Decide").click()
    seconds = _complete(page, "Handing over") - start
    page.close()
    return seconds


def _report(folder, path):
    command = "report", path, "--target", "label", "-o", path.with_suffix(".html")
    return measured(*CLI, *command, folder=folder)[0]


def _all_three(browser, url, folder, path):
    abstaining = [_abstaining(browser, url, path, by_explore) for by_explore in (True, False)]
    return *abstaining, _report(folder, path)


def main(clone):
    names = "abstaining, after Explore", "abstaining, from an upload on Decide", "`report`"
    print("| work | rows | ours | the clone's | ratio |")
    with (
        TemporaryDirectory() as scratch,
        serving() as (ours, _),
        serving(folder=clone) as (theirs, _),
        chromium() as browser,
    ):
        for rows in (1_000, 10_000):
            times = []
            for seed in range(_ROUNDS):
                path = Path(scratch, f"table-{rows}-{seed}.csv")
                path.write_bytes(csv_bytes(table(rows, 10, seed=40 + seed)))
                sides = (ours, ROOT), (theirs, clone)
                times.append([_all_three(browser, *side, path) for side in sides])
            for name, (new, old) in zip(names, np.median(times, axis=0).T, strict=True):
                print(
                    f"| {name} | {rows:,} | {new:.1f} | {old:.1f} | {old / new:.1f} |", flush=True
                )
