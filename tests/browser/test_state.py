"""The second time: menus reopened, a reload, Back, a lesson in between."""

import sys
from urllib.parse import urlencode

import numpy as np
import pytest

from app import plot
from app.frontend import assets, transport
from app.state.formats import to_file
from app.state.scene import MAX_PAINTED, Scene
from tests.browser.driving import (
    choose,
    drawn,
    go,
    means,
    open_menu,
    points,
    press,
    reload,
    serving,
    spot,
    stroke,
    tool,
    upload,
)
from tests.browser.reading import controls, scene_of
from uqcore.data.editing import Point


def peek(page, menu):
    open_menu(page, menu)
    shown = controls(page)
    page.keyboard.press("Escape")
    page.get_by_test_id("stPopoverBody").wait_for(state="detached")
    return shown


def test_opening_a_menu_changes_nothing(visit):
    features = '[["column",["x1"]],["column",["x2"]],["product",["x1","x2"]]]'
    link = {"source": "moons", "seed": 7, "weighting": "likelihood", "features": features}
    page = visit(f"?{urlencode(link | {'noise': 1.234})}")
    linked = scene_of(page)
    for _ in range(2):
        press(page, "x2")
        shown = peek(page, "Members and seed") | peek(page, "Derived and noise")
        assert [shown[name] for name in ("members", "seed", "weighting", "extras")] == [
            "100", "7", "By how well they fit", ["x1 × x2"]
        ]  # fmt: skip
    assert scene_of(page) == linked
    choose(page, "Data", "Rings")
    assert peek(page, "Derived and noise")["extras"] == []
    choose(page, "Model", "Deep ensemble")
    assert peek(page, "Members and seed")["members"] == "10"
    press(page, "x2")
    assert scene_of(page).but(features=None) == linked.on("rings").but(model="deep-ensemble")


@pytest.mark.study
def test_the_largest_painting_survives_a_reload_and_a_lesson(visit):
    painted = tuple(
        Point("AB"[i % 2], (("x1", i * 7919 % 3001 / 1000 - 1), ("x2", i * 104729 % 1501 / 1000)))
        for i in range(MAX_PAINTED)
    )
    scene, page = Scene.of("moons", model="linear", painted=painted), visit("share")
    upload(page, "scene.json", to_file(scene, None, False), "stMain")
    reload(page)
    assert (points(page), scene_of(page)) == (300 + MAX_PAINTED, scene)
    assert len(page.url) < 8000
    go(page, "Learn")
    choose(page, "Lesson", "Confidently wrong")
    press(page, "Open in Explore")
    assert "single member" in page.locator(".uq-headline").inner_text()
    reload(page)
    page.get_by_role("button", name="Bring back earlier work").click()
    page.get_by_role("menuitem", name="3,000 points painted").click()
    drawn(page)
    assert (points(page), scene_of(page)) == (300 + MAX_PAINTED, scene)


def test_a_stroke_survives_leaving_the_page_at_once_and_coming_back(visit):
    page = visit("?source=moons&model=dropout")
    tool(page, "A")
    painted = stroke(page, (0.1, 0.1), (0.9, 0.1))
    go(page, "Share")
    page.get_by_text("A link to this scene").wait_for()
    page.go_back()
    page.locator('.uq-board[data-pending="0"]').wait_for()
    assert points(page) == 300 + painted


def test_inspecting_a_row_changes_no_map_and_matches_the_read_out(visit):
    page = visit("?source=penguins&model=forest")
    before = page.locator(".uq-caption").inner_text(), means(page)
    for x in range(40, 60, 2):
        page.mouse.move(*(at := spot(page, x / 100, 0.5)))
        read = page.locator(".uq-surface output").first.inner_text().split()[0]
        page.mouse.click(*at)
        drawn(page)
        told = page.locator(".st-key-inspector").inner_text().split("Aleatoric ")[1].split()[0]
        assert float(read) == pytest.approx(float(told), abs=0.0056)
        if row := page.locator(".uq-board").get_attribute("data-ringed"):
            break
    assert (page.locator(".uq-caption").inner_text(), means(page)) == before
    choose(page, "The other features", f"What if: as in row {int(row) + 1}")
    assert f"Held at row {int(row) + 1}:" in page.locator(".uq-caption").inner_text()


def test_a_drawing_outlasts_streamlit_s_late_and_overtaken_calls(visit):
    page = visit()
    chart = transport.chart(plot.members(np.array([[0.2, 0.8]]), "AB"))
    found = page.evaluate(
        """async ([address, bytes]) => {
          const { chart } = await import(`./${address}/streamlit.js`);
          const parentElement = document.createElement("div");
          const call = () => chart({ parentElement, data: Uint8Array.from(bytes) });
          const counts = [(call(), parentElement.children.length)];
          document.querySelector(".uq-board").append(parentElement);
          const cleanUp = call();
          cleanUp();
          counts.push(parentElement.children.length);
          parentElement.remove();
          cleanUp();
          return [...counts, parentElement.children.length];
        }""",
        [assets.address(), list(transport.pack(chart) + bytes(4))],
    )
    assert found == [0, 1, 0]


def test_after_an_error_in_the_maps_the_whole_page_goes_back(visit):
    broken = "from uqcore import MODELS; MODELS['parzen'].classifier._fit = None; "
    command = [sys.executable, "-c", f"{broken}from app.cli import main; main()", "--no-browser"]
    with serving(command) as (url, _):
        page = visit(f"{url}?source=moons&model=linear")
        choose(page, "Model", "Parzen window")
        assert "error in the app" in page.get_by_test_id("stAlert").inner_text()
        press(page, "Undo the last change")
        assert (controls(page)["model"], points(page)) == ("Logistic regression", 300)
        page.close()
