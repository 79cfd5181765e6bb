import io
import sys
import time

import pandas as pd

from tests.browser.driving import (
    APP,
    ROOT,
    choose,
    download,
    drawn,
    go,
    legend,
    press,
    reload,
    serving,
    upload,
)

PENGUINS = ROOT / "sample_data" / "penguins.csv"
QUICK = "?v=3&model=linear"  # for tests that are not about the model
NAMES = ["Petal.Len", "width [cm]", "a:b", "*x*", "<b>y</b>", "%{z}", "$p$"]


def table(labels, names=("a", "b")):
    rows = [
        [*((i * (7 + 2 * j)) % 31 / 4 for j in range(len(names))), labels[i * 7 % 31 > 14]]
        for i in range(62)
    ]
    return pd.DataFrame(rows, columns=[*names, "class"]).to_csv(index=False).encode()


def test_an_upload_gives_maps_and_a_bad_one_keeps_them(visit):
    page = visit(QUICK)
    upload(page, "penguins.csv", PENGUINS.read_bytes())
    assert legend(page) == ["Adelie", "Chinstrap", "Gentoo"]
    assert "bill" not in page.url
    upload(page, "photo.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    assert "photo.csv" in page.get_by_test_id("stAlert").inner_text()
    press(page, "Dismiss")
    assert not page.get_by_test_id("stAlert").count()
    assert legend(page) == ["Adelie", "Chinstrap", "Gentoo"]
    choose(page, "Target", "sex")
    assert legend(page) == ["female", "male"]
    reload(page)
    assert legend(page) == ["female", "male"]
    other = visit(page.url)
    assert "Upload it again" in other.get_by_test_id("stAlert").inner_text()
    assert "penguins" not in other.inner_text("body")


def test_two_visitors_with_the_same_file_name_see_only_their_own(visit):
    first, second = visit(QUICK), visit(QUICK)
    upload(first, "data.csv", table(["ant", "bee"]))
    upload(second, "data.csv", table(["cat", "dog"]))
    choose(first, "Model", "Forest")
    assert (legend(first), legend(second)) == (["ant", "bee"], ["cat", "dog"])
    upload(first, "data.csv", table(["elk", "fox"]))
    upload(first, "other.csv", table(["gnu", "hen"]))
    choose(first, "Model", "Parzen window")
    assert legend(first) == ["gnu", "hen"]
    assert first.get_by_role("combobox", name="Data").input_value() == "Your file: other.csv"


def test_names_stay_text(visit):
    page, labels = visit(QUICK), ["![i](x.png) :smile:", "<i>a</i> -> www.b.org"]
    upload(page, "*odd*.csv", table(labels, NAMES))
    pills = page.locator(
        "[class*=st-key-features] [data-testid=stButtonGroup] [data-testid=stMarkdownContainer]"
    )
    assert [text.replace("\u2060", "") for text in pills.all_inner_texts()][-7:] == NAMES
    assert legend(page) == labels
    for name in NAMES[3:]:
        choose(page, "Across", name)
        assert page.locator(".xtitle").first.text_content() == name
    go(page, "Check rows")
    assert page.locator(".legendtext").all_text_contents() == labels


def test_an_ambiguous_file_can_be_settled(visit):
    page = visit(QUICK)
    rows = [f"{i % 9 + 1}.{100 + i * 37 % 800};{'ab'[i % 9 > 4]}" for i in range(40)]
    upload(page, "prices.csv", "\n".join(["price;class", *rows]).encode())
    assert "decimal mark" in page.get_by_test_id("stAlert").inner_text()
    go(page, "Check rows")
    choose(page, "Decimal mark", "comma")
    assert legend(page) == ["a", "b"]


def ringed(page):
    """The selected rows on the maps, which must be those on the chart."""
    rows = sorted(
        map(int, filter(None, page.locator(".uq-board").get_attribute("data-ringed").split(",")))
    )
    rings = page.locator(".uq-chart .js-plotly-plot").first.evaluate(
        "plot => [...plot._fullData.at(-1).customdata ?? []]"
    )
    assert sorted(rings) == rows
    assert not page.locator(".uq-chart .selectionlayer > *").count()
    return rows


def click_in_table(page, line):
    page.get_by_test_id("glide-cell-1-0").first.wait_for(state="attached")  # the grid is listening
    box = page.get_by_test_id("stDataFrame").first.bounding_box()
    page.mouse.click(box["x"] + 15, box["y"] + 48 + 27 * line)
    drawn(page)


def test_chart_table_and_maps_share_one_selection(visit):
    page = visit("rows?source=iris", size=(1366, 1000))
    caption, address = page.locator(".uq-caption").inner_text(), page.url
    scored = pd.read_csv(io.BytesIO(download(page, "Download the scored rows")))
    ranked = scored.total.sort_values(ascending=False).index.tolist()
    click_in_table(page, 0)
    assert (len(scored), ringed(page)) == (150, ranked[:1])

    row = int(scored.epistemic.drop(ranked[0]).idxmax())
    box = (
        page.locator(".uq-chart .trace")
        .nth(row // 50)
        .locator(".point")
        .nth(row % 50)
        .bounding_box()
    )
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    drawn(page)
    assert ringed(page) == [row]
    click_in_table(page, 0)  # where that row now stands, ticked
    assert ringed(page) == []

    box = page.locator(".uq-chart .nsewdrag").bounding_box()
    corners = [(0.99, 0.01), (0.5, 0.01), (0.5, 0.99), (0.99, 0.99)]
    for i, (x, y) in enumerate(corners):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        if not i:
            page.mouse.down()
    page.mouse.up()
    drawn(page)
    lassoed = ringed(page)
    assert 1 < len(lassoed) < 75
    assert scored.aleatoric[lassoed].min() > scored.aleatoric.drop(lassoed).max()
    press(page, "Clear the selection")
    assert ringed(page) == []
    assert (page.locator(".uq-caption").inner_text(), page.url) == (caption, address)


def test_a_download_waits_for_the_number_that_was_just_typed(visit):
    page = visit("decide?source=churn&question=label&model=linear&members=5", wait=False)
    page.get_by_label("Rows to label").fill("50")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download the list").click()
    assert len(pd.read_csv(saved.value.path())) == 50


def test_a_guess_that_changes_its_label_breaks_nothing(visit):
    page = visit("rows?model=linear")
    upload(page, "a.csv", table(["ant", "bee"]))
    page.get_by_role("radio", name="How the table was read").click()
    drawn(page)
    upload(page, "b.csv", table(["cat", "dog"]).replace(b",", b";"))
    choose(page, "First row", "data")
    assert page.get_by_role("combobox", name="Delimiter").input_value() == "Guess: semicolon"
    assert "63 rows and 3 columns" in page.get_by_test_id("stMain").inner_text()


#: Serves the app, sweeps often, and tells how many of users' tables are still in memory.
WATCHED = """
import gc, sys, threading, time
import app.visits
app.visits.SWEEP = 0.2
from app.cli import main

def watch(log):
    while not gc.get_freeze_count():  # until the server has started
        time.sleep(0.3)
    while True:
        gc.collect()
        kinds = ("Upload", "UploadedFileRec", "UploadedFile", "Reading")
        count = sum(type(thing).__name__ in kinds for thing in gc.get_objects())
        print(count, file=log, flush=True)
        time.sleep(0.3)

threading.Thread(target=watch, args=[open(sys.argv[1], "w")], daemon=True).start()
main(sys.argv[2:])
"""


def test_no_table_stays_in_memory_once_its_visitor_has_left(visit, tmp_path):
    log = tmp_path / "counts.txt"

    def held(expected):
        start, deadline = len(log.read_text().split()), time.monotonic() + 60
        while expected not in log.read_text().split()[start:] and time.monotonic() < deadline:
            time.sleep(0.1)
        return expected in log.read_text().split()[start:]

    command = [sys.executable, "-c", WATCHED, str(log), "--no-browser"]
    with serving(command, STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="3") as (url, _):
        page = visit(f"{url}?model=linear")
        for labels in ("ab", "cd", "ef"):
            upload(page, "a.csv", table(labels))
        assert held("2"), "only the latest upload and its reading"
        page.close()
        assert held("0")


def test_the_command_opens_a_file(visit):
    with serving([*APP, str(PENGUINS), "--target", "island"]) as (url, _):
        page = visit(url)
        assert legend(page) == ["Biscoe", "Dream", "Torgersen"]
        page.close()
