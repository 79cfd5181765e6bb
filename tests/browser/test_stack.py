"""The stack on a table: its early maps, its parts, and what it shows about other models."""

import re
import sys
import time

from tests.app.acting import as_table
from tests.browser.driving import (
    choose,
    drawn,
    go,
    means,
    points,
    serving,
    spot,
    stroke,
    tool,
    upload,
)

XOR = as_table("xor", 150)
#: Serves the app. A stack's fit notes its number of rows, then waits for the file "open".
GATED = """
import sys, time
from pathlib import Path
from app.cli import main
from uqcore import MODELS

folder, stack = Path(sys.argv[1]), MODELS["stack"].classifier
fit = stack.fit

def gated(self, X, y, **more):
    with open(folder / "fits", "a") as log:
        print(len(X), file=log)
    while not (folder / "open").exists():
        time.sleep(0.02)
    return fit(self, X, y, **more)

stack.fit = gated
main(sys.argv[2:])
"""


def test_early_maps_answer_while_the_stack_is_fitted_and_then_give_way(visit, tmp_path):
    (log := tmp_path / "fits").touch()
    with serving([sys.executable, "-c", GATED, str(tmp_path), "--no-browser"]) as (url, _):
        page = visit(url)
        file = {"name": XOR.name, "mimeType": "text/csv", "buffer": XOR.content}
        page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(file)
        page.locator('.uq-early[data-points="150"]').wait_for()
        assert page.locator(".uq-figure").all_inner_texts() == ["early"] * 3
        deadline = time.monotonic() + 60
        while not log.read_text() and time.monotonic() < deadline:
            page.wait_for_timeout(20)

        page.mouse.click(*spot(page, 0.5, 0.5))
        page.get_by_text("members appear here").wait_for()
        page.get_by_text("Stretch scales").click()
        page.wait_for_url(re.compile("stretch=true"))
        tool(page, "A")
        rows = 150 + stroke(page, (0.1, 0.1), (0.4, 0.1))
        page.locator(f'.uq-early[data-points="{rows}"][data-cells="200"]').wait_for()
        assert not page.locator("html").get_attribute("data-drawn")

        (tmp_path / "open").touch()
        drawn(page)
        assert not page.locator(".uq-early").count()
        assert page.locator(".uq-caption").inner_text().startswith(f"Stack on {rows} rows")
        assert (points(page), [len(figures) for figures in means(page)]) == (rows, [1] * 3)
        assert "between the families" in page.locator(".st-key-inspector").inner_text()
        assert log.read_text().split() == ["150", str(rows)]
        page.close()


def test_a_wrong_model_is_told_so_and_the_stack_s_doubt_is_split(visit):
    page = visit('?v=2&model=linear&rival_models=["linear","stack"]')
    upload(page, XOR.name, XOR.content)
    finding = page.locator(".uq-headline").inner_text()
    assert re.search(r"At least \d+% of Logistic regression.* own doing", finding)
    for name in ("Check rows", "Compare"):
        go(page, name)
        assert finding in page.get_by_test_id("stMain").inner_text().replace("\u2060", "")
    page.get_by_role("radio", name="What the model cannot see").click()
    drawn(page)
    titles = page.locator(".uq-panel strong").all_inner_texts()
    assert titles == ["Between families", "Within families", "Epistemic"]
    (between,), (within,), (whole,) = means(page)
    assert abs(between + within - whole) < 0.011
    choose(page, "Measure", "Hartley")
    text = page.get_by_test_id("stMain").inner_text()
    assert all(words in text for words in ("lower bound", "in place of your model", "by entropy"))
    assert means(page) == [[between], [within], [whole]]


def test_returning_to_the_default_model_lets_a_table_open_with_the_stack(visit):
    page = visit("?v=2&model=forest")
    choose(page, "Model", "Gaussian process")
    choose(page, "Data", "Iris")
    assert page.locator(".uq-caption").inner_text().startswith("Stack on")
