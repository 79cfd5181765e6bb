"""A table's maps of its real rows, as a visitor meets them."""

import re
from itertools import pairwise

import pytest

from tests.app.test_row_maps import customers
from tests.browser.driving import choose, drawn, go, points, scroll_to, spot, stroke, tool, upload
from uqcore.data.writing import csv_bytes

TABLE = customers(400).drop(columns="spent")


def opened(visit, table=TABLE):
    page = visit("?v=3&model=forest")
    upload(page, "t.csv", csv_bytes(table))
    choose(page, "Across", "plan")
    choose(page, "Up", "paid")
    scroll_to(page.get_by_text("Predicting left"))
    return page


def read_out(page, x, y):
    page.mouse.move(*spot(page, x, y))
    return page.locator(".uq-surface output").first.inner_text()


def test_a_tile_reads_out_its_rows_and_opens_them_within_the_screen(visit):
    page = opened(visit)
    rows = ((TABLE["plan"] == "monthly") & (TABLE["paid"] == "cash")).sum()
    assert read_out(page, 0.75, 0.25) == "no rows"
    mean, count = read_out(page, 0.25, 0.25).split(" · ")
    assert count == f"{rows} rows"
    page.mouse.click(*spot(page, 0.25, 0.25))
    drawn(page)
    inspector = page.locator(".st-key-inspector")
    text = inspector.inner_text().replace("\u2060", "")
    assert "plan = monthly, paid = cash" in text
    assert f"{rows} rows average {mean} aleatoric" in text
    box = inspector.bounding_box()
    assert box["y"] + box["height"] <= 768
    assert page.locator(".uq-surface").first.bounding_box()["y"] > 60


def test_a_dot_opens_its_row_and_check_rows_tells_it_from_its_tile(visit):
    page = opened(visit)
    tool(page, "Dots")
    for x in range(15, 35):
        page.mouse.click(*spot(page, x / 100, 0.75))
        drawn(page)
        if row := page.locator(".uq-board").get_attribute("data-ringed"):
            break
    total = r".* ([\d.]+ bits) total"
    said = re.search(
        rf"Row {int(row) + 1} has {total}\.\s+(\d+) rows average {total}",
        page.locator(".st-key-inspector").inner_text(),
    )
    go(page, "Check rows")
    told = f"total of {said[1]}; the {said[2]} rows of its tile average {said[3]}."
    assert page.locator(".uq-headline").inner_text().endswith(told)


@pytest.mark.study
def test_a_brush_turns_to_a_what_if_which_a_saved_picture_says_too(visit):
    page = opened(visit)
    assert not page.locator(".uq-what-if:visible").count()
    tool(page, "yes")
    drawn(page)
    painted = stroke(page, (0.6, 0.2), (0.9, 0.2))
    drawn(page)
    assert (points(page), page.locator(".uq-what-if:visible").count()) == (400 + painted, 3)
    with page.expect_download() as saved:
        page.get_by_role("button", name="SVG").first.click()
    assert b"What-if" in saved.value.path().read_bytes()
    choose(page, "The other features", "As in the real rows")
    assert read_out(page, 0.75, 0.25).endswith(f"{painted} rows")
    assert page.locator(".uq-board").get_attribute("data-tool") == "inspect"


def test_long_and_many_category_names_do_not_overlap(visit):
    names = [f"{'a rather long name ' * (i % 3)}no. {i}" for i in range(20)]
    page = opened(visit, TABLE.assign(plan=names * 20, paid=sorted(names[:5] * 80)))
    go(page, "Compare")
    for ticks, side, length in ((".xtick", "x", None), (".ytick", "y", "height")):
        labels = page.locator(".uq-axes").first.locator(f"{ticks} text").all()
        boxes = sorted((label.bounding_box() for label in labels), key=lambda box: box[side])
        plot = page.locator(".uq-plot").first.bounding_box()
        assert len(boxes) >= 5
        assert all(box["y"] + box["height"] <= plot["y"] + plot["height"] for box in boxes)
        if length:
            gaps = [b[side] - a[side] - a[length] for a, b in pairwise(boxes)]
            assert min(gaps) > -3
