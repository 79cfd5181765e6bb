"""Seeded random walks in a real browser, checked after every step.

One short walk runs by default. ``pytest -m study`` adds 40 of 50 steps.
"""

import json
import random
import re
import sys

import pytest

from app.state.analysis import Analysis
from app.state.formats import OMITTED, from_link
from tests.browser.driving import FAILURES, serving, upload
from tests.browser.expected import NOT_OF_THE_SCENE, agrees, untouched_changes
from tests.browser.reading import backup, controls, numbers, scene_of
from tests.browser.walking import ANYTHING, TABLES, Walker

STARTS = [
    "?source=moons&rows=50&members=8",
    "rows?source=penguins&model=forest&members=5&seed=3&weighting=likelihood",
    "?source=wave&rows=30",
    "compare?source=three&rows=30&members=6&measure=levi&noise=1.234",
    "decide?source=iris&model=linear",
    "rows?v=4&source=churn&model=linear&members=5&check=segments",
]
OF_THE_FILE = ("read_", "refused", "task", "kind")


@pytest.fixture(scope="module")
def address(browser):
    with serving([sys.executable, "-m", "tests.app.quick", "--no-browser"]) as (url, _):
        yield url


def without_motion(page):
    page.emulate_media(reduced_motion="reduce")


class Inspector:
    def __init__(self, visit, page):
        self.visit, self.page, self.fresh_numbers = visit, page, {}

    @property
    def table(self):
        fingerprint = backup(self.page)[0]["table"]
        return next((t for t in TABLES if list(t.fingerprint) == fingerprint), None)

    @property
    def is_mending_a_file(self):
        """Check rows then shows the options of a file that is not the scene's."""
        return self.page.get_by_role("button", name=re.compile("Leave this|as before")).count()

    def check_for_errors(self):
        assert not self.page.locator(FAILURES).count()
        assert not re.search(r"unexpected error|\b(nan|inf)\b", self.page.inner_text("body"))

    def check_controls(self, wish):
        shown, analysis = controls(self.page), Analysis.of(scene_of(self.page), self.table)
        if wish and not self.page.get_by_test_id("stAlertContentError").count():
            name, value = wish
            arranged = sorted if isinstance(value, list) else str
            assert arranged(shown.get(name, value)) == arranged(value)
        for name, value in shown.items():
            pending = name.startswith(OF_THE_FILE) and self.is_mending_a_file
            if name not in NOT_OF_THE_SCENE and not pending and "/learn" not in self.page.url:
                assert agrees(name, value, analysis), (name, value)

    def opened_fresh(self):
        """By a new visitor: from the link, or from a backup where a link cannot hold it all."""
        url, entry, table = self.page.url, backup(self.page)[0], self.table
        if "/learn" in url:
            return self.visit(re.sub(r"&v=\d.*", "", url), prepare=without_motion)

        def prepare(page):
            without_motion(page)
            kept = (
                {"uq-backup": [entry], "uq-query": url[url.index("?") :]}
                if table or OMITTED in url
                else {}
            )
            for name, value in kept.items():
                page.add_init_script(f"sessionStorage['{name}'] = {json.dumps(json.dumps(value))}")

        fresh = self.visit(url, prepare=prepare)
        if table:
            upload(fresh, table.name, table.content)
        assert scene_of(fresh) == scene_of(self.page)
        return fresh

    def check_numbers(self):
        if self.is_mending_a_file:
            return
        key = self.page.url, json.dumps(backup(self.page)[0])
        if key not in self.fresh_numbers:
            fresh = self.opened_fresh()
            self.fresh_numbers[key] = numbers(fresh)
            fresh.close()
        shown, expected = numbers(self.page), self.fresh_numbers[key]
        for name, found in shown.items():
            assert found is None or found == expected[name], name

    def check_the_painting_is_kept(self, before):
        kept = [from_link(entry["scene"]).canvas for entry in backup(self.page)]
        assert before.canvas in kept or not (before.data.painted or before.data.erased)


@pytest.mark.parametrize(
    ("seed", "steps"),
    [(0, 4), *(pytest.param(seed, 50, marks=pytest.mark.study) for seed in range(1, 41))],
)
def test_a_random_walk(visit, seed, steps):
    page = visit(STARTS[seed % len(STARTS)], prepare=without_motion)
    walker, inspector = Walker(page, random.Random(seed)), Inspector(visit, page)
    try:
        for _ in range(steps):
            before, mending = scene_of(page), inspector.is_mending_a_file
            touched = walker.step()
            after = scene_of(page)
            inspector.check_for_errors()
            inspector.check_controls(walker.wish)
            if touched != ANYTHING:
                opens_it = mending and touched and touched.startswith(OF_THE_FILE)
                assert not untouched_changes("source" if opens_it else touched, before, after)
            if touched != "brush":
                inspector.check_the_painting_is_kept(before)
            walker.close_menus()
            inspector.check_numbers()
    except Exception as error:
        error.add_note(f"At {page.url} after step {len(walker.trail)}: {walker.trail[-8:]}")
        raise
