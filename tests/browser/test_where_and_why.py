"""From a segment to its rows, one row's reasons, next month's batch, and the slide."""

import io
import re
import struct

import pandas as pd

from tests.browser.driving import ROOT, choose, download, drawn, go, press, scroll_to, upload

TABLE = pd.read_csv(ROOT / "sample_data" / "renewals.csv")[:1500]
LATER = (ROOT / "sample_data" / "renewals_next_month.csv").read_bytes()


def tick(page, place=0):
    scroll_to(table := page.get_by_test_id("stDataFrame").first)
    table.hover(position={"x": 15, "y": 48 + 27 * place})
    table.click(position={"x": 16, "y": 48 + 27 * place})
    drawn(page)
    return page.locator(".st-key-why")


def tab(page, name):
    page.get_by_role("radio", name=name).click()
    drawn(page)


def test_from_a_segment_to_the_slide(visit):
    page = visit("rows?v=4&model=forest&members=10&check=segments")
    upload(
        page, "r.csv", TABLE.rename(columns={"contract": "<b>*deal*"}).to_csv(index=False).encode()
    )
    first = page.locator(".st-key-segment_0 button")
    rule = first.inner_text().replace("\u2060", "")
    assert "<b>*deal* is monthly" in rule
    first.click()
    drawn(page)
    ringed = TABLE.loc[
        [*map(int, page.locator(".uq-board").get_attribute("data-ringed").split(","))]
    ]
    assert len(ringed) > 100 and set(ringed.contract) == {"monthly"}

    why = tick(page)
    before = re.search(r"Row [\d,]+: (.*?)\. Its", why.inner_text())[1]
    choose(page, "What if", "hours of use")
    page.get_by_role("spinbutton", name="were").fill("900")
    page.keyboard.press("Enter")
    drawn(page)
    assert before in why.inner_text() and "900 is far above" in why.inner_text()
    press(page, "Blank")
    assert "hours of use = blank" in why.inner_text()
    assert "With hours" not in tick(page, 1).inner_text()  # the next row starts from its own cells

    tab(page, "Labels to check")
    count = int(re.search(r"(\d+) of 1,500 labels", page.inner_text("body"))[1])
    listed = pd.read_csv(io.BytesIO(download(page, "Download the list")))
    assert len(listed) == count and (listed.outcome != listed.prediction).all()

    tab(page, "Score new rows")
    upload(page, "later.csv", LATER.replace(b"contract", b"<b>*deal*"), "stMain")
    titles = page.locator(".uq-chart figcaption strong").all_inner_texts()
    assert sorted(titles) == ["<b>*deal*", "monthly fee"]
    assert "124 of them because '<b>*deal*' holds a category" in page.inner_text("body")
    scored = pd.read_csv(io.BytesIO(download(page, "Download the scored rows")))
    assert scored.unfamiliar.str.startswith("<b>*deal*: 'flexible' never seen").sum() == 124
    assert "New row" in tick(page).inner_text()

    go(page, "Share")
    shown = page.locator(".uq-card").first.locator(".uq-condition").all_inner_texts()
    assert " and ".join(shown) == rule
    with page.expect_download() as saved:
        page.get_by_role("button", name="PNG").click()
    picture = saved.value.path().read_bytes()
    assert struct.unpack(">II", picture[16:24]) == (2560, 1440) and len(picture) > 150_000
    page.get_by_role("button", name="Full screen").click()
    page.wait_for_function("document.fullscreenElement?.querySelector('.uq-sheet')")
