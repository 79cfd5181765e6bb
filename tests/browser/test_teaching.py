import re

import pytest

from app.lessons import LESSONS
from tests.browser.driving import (
    ROOT,
    choose,
    download,
    drawn,
    press,
    reload,
    spot,
    tool,
    upload,
)
from tests.browser.reading import scene_of


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.study] * (at > 2)) for at, n in enumerate(LESSONS)]
)
def test_a_lesson_from_start_to_end_with_a_clicker(visit, name):
    page = visit(f"learn?lesson={name}&present=1", size=(1280, 720))
    for number, step in enumerate(LESSONS[name][1](0)):
        if number:
            page.keyboard.press("PageDown")
            drawn(page)
        assert page.get_by_role("heading").inner_text().strip() == step.question
        page.get_by_role("button", name=step.action).wait_for()
        page.keyboard.press("ArrowRight")
        drawn(page)
        assert any(letter.isdigit() for letter in page.locator(".st-key-takeaway").inner_text())
        for drawing in page.locator(".uq-board, .uq-chart").all():
            box = drawing.bounding_box()
            assert box["y"] + box["height"] <= 720


def test_the_way_into_the_lessons_and_back_out(visit):
    page = visit()
    page.get_by_text("Start the lessons").click()
    drawn(page)
    assert not page.get_by_test_id("stSidebar").is_visible()
    choose(page, "Lesson", "More data")
    press(page, "Add the rows")
    takeaway = page.inner_text(".st-key-takeaway")
    reload(page)
    assert page.inner_text(".st-key-takeaway") == takeaway
    press(page, "Open in Explore")
    assert page.locator(".uq-board").get_attribute("data-points") == "2000"
    assert page.get_by_test_id("stSidebar").is_visible()


def picture(page):
    return page.locator(".uq-caption").inner_text(), page.locator(".uq-plot canvas").first.evaluate(
        "c => c.toDataURL()"
    )


def test_a_link_a_reload_and_a_saved_scene_show_the_same(visit):
    page = visit("?source=moons&seed=5&rows=50")
    choose(page, "Model", "Forest")
    tool(page, "B")
    page.mouse.click(*spot(page, 0.1, 0.1))
    drawn(page)
    shown = picture(page)
    assert shown[0] == "Forest on 51 rows."
    assert picture(visit(page.url)) == shown
    assert page.evaluate("history.length") <= 3, "changes must not fill the Back button's list"
    page.get_by_role("link", name="Share").click()
    drawn(page)
    reload(page)
    other = visit("share")
    upload(other, "scene.json", download(page, "Save the scene"), "stMain")
    assert picture(other) == shown


def test_a_version_1_link_opens_and_a_damaged_one_is_explained(visit):
    link = (ROOT / "tests/app/fixtures/link-v1.txt").read_text().strip()
    assert "as published" in visit(f"?{link}").locator(".uq-caption").inner_text()
    assert "damaged" in visit(f"?{link[:-12]}").get_by_test_id("stAlert").inner_text()


def test_moving_a_threshold_fits_nothing(visit):
    page = visit("decide?source=gaussians&rows=200")

    def handed_over():
        return int(re.search(r"Handing over (\d+)%", page.inner_text(".st-key-abstention"))[1])

    assert handed_over() == pytest.approx(20, abs=2)
    page.locator(".uq-chart").first.evaluate("node => node.dataset.original = 'yes'")
    page.get_by_role("slider", name="Share to hand over").press("PageUp")
    drawn(page)
    assert handed_over() == pytest.approx(100 * scene_of(page).decision.share, abs=2)
    assert handed_over() > 25
    assert page.locator(".uq-chart").first.get_attribute("data-original")


@pytest.mark.study
def test_playing_through_the_labelling(visit):
    page = visit("decide?source=moons&question=label&model=linear&members=5&turn=10")
    press(page, "Play")
    assert page.get_by_text("after 70 labels").is_visible()
    assert page.get_by_role("button", name="Play").is_visible()
    assert "turn=12" in page.url


def test_the_report_opens_offline(visit, tmp_path):
    page = visit("share?source=iris&model=linear")
    page.get_by_text("Include individual rows").click()
    drawn(page)
    press(page, "Write the report")
    (tmp_path / "report.html").write_bytes(download(page, "Download the report"))
    report = visit((tmp_path / "report.html").as_uri(), wait=False, offline=True)
    report.locator("html[data-drawn]").wait_for()
    assert report.locator(".js-plotly-plot").count() == 12
    assert "accuracy is 9" in report.locator("dd").first.inner_text()
    report.mouse.move(*spot(report, 0.5, 0.1))
    assert "bits" in report.locator("output").first.inner_text()
    assert "species" in report.locator("body > :first-child .uq-title").inner_text()
    report.emulate_media(media="print")
    report.locator("td").evaluate_all("cells => cells.forEach(c => c.append('W'.repeat(60)))")
    widths = report.locator("body, table").evaluate_all("all => all.map(n => n.scrollWidth)")
    assert len(widths) > 2 and max(widths) <= 1000, "the page's width, which is scaled to A4"
