import re

import pytest

from tests.browser.driving import (
    choose,
    drawn,
    means,
    points,
    press,
    serving,
    spot,
    stroke,
    tool,
)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_opens_alive_and_fits_a_projector(visit, scheme):
    page = visit(scheme=scheme)
    assert page.locator(".uq-panel strong").all_inner_texts() == ["Aleatoric", "Epistemic", "Total"]
    assert points(page) == 300
    for last in (page.get_by_text("Stretch scales"), page.get_by_text("Members and seed")):
        assert last.bounding_box()["y"] < 740
    red, _, blue, _ = (
        page.locator(".uq-plot canvas")
        .nth(1)
        .evaluate("canvas => [...canvas.getContext('2d').getImageData(3, 3, 1, 1).data]")
    )
    assert blue > red + 80, "far from the data, the epistemic map is blue"


def test_switching_a_feature_shows_what_went_away(visit):
    page = visit()
    press(page, "blood test")
    (two, one), *_ = means(page)
    assert two < 0.1 < 0.7 < one
    assert "mostly noise" in page.locator(".uq-headline").inner_text()
    assert page.locator(".uq-panel .scatterlayer .trace").count() == 3


def test_painting_erasing_undo_and_an_empty_canvas(visit):
    page = visit()
    page.locator(".uq-board").evaluate("node => node.dataset.original = 'yes'")
    tool(page, "ill")
    first = stroke(page, (0.05, 0.05), (0.95, 0.05))
    second = stroke(page, (0.05, 0.95), (0.95, 0.95), steps=2)
    drawn(page)
    assert points(page) == 300 + first + second
    tool(page, "Erase")
    stroke(page, (0.02, 0.05), (0.98, 0.05))
    drawn(page)
    assert points(page) == 300 + second
    for action, expected in [("Undo", 300 + first + second), ("Reset", 300), ("Empty canvas", 0)]:
        tool(page, action)
        drawn(page)
        assert points(page) == expected
    page.mouse.click(*spot(page, 0.5, 0.5))
    drawn(page)
    assert points(page) == 1
    assert page.locator(".uq-board").get_attribute("data-original"), "it was mounted anew"


def test_maps_follow_a_drag_in_draft_and_sharpen_when_it_ends(visit):
    page = visit()
    tool(page, "ill")
    page.mouse.move(*spot(page, 0.1, 0.1))
    page.mouse.down()
    page.mouse.move(*spot(page, 0.9, 0.1), steps=10)
    page.locator('.uq-board[data-pending="0"][data-cells="100"]').wait_for()
    assert points(page) > 320
    assert not page.locator("html").get_attribute("data-drawn")
    page.mouse.up()
    drawn(page)
    assert page.locator(".uq-board").get_attribute("data-cells") == "200"


def test_a_dropped_connection_loses_no_point(visit):
    line = {"up": True, "sockets": []}

    def relay(socket):
        if not line["up"]:
            return socket.close()
        server = socket.connect_to_server()
        socket.on_message(lambda message: line["up"] and server.send(message))
        line["sockets"] += [socket, server]

    page = visit(prepare=lambda page: page.route_web_socket("**/stream", relay))
    tool(page, "ill")
    painted = stroke(page, (0.1, 0.1), (0.5, 0.1))
    drawn(page)
    line["up"] = False
    painted += stroke(page, (0.1, 0.2), (0.4, 0.2))
    for socket in line["sockets"]:
        socket.close()
    painted += stroke(page, (0.1, 0.9), (0.5, 0.9))
    page.wait_for_timeout(500)
    line["up"] = True
    drawn(page)
    assert points(page) == 300 + painted


@pytest.mark.study  # the page takes half a minute to try the server again
def test_a_restarted_server_carries_on_from_the_tab_s_backup(visit):
    with serving() as (url, _):
        page = visit(f"{url}?source=breast-cancer")
        choose(page, "Model", "Forest")
        tool(page, "benign")
        painted = stroke(page, (0.1, 0.1), (0.9, 0.9))
        drawn(page)
        assert "omitted=points" in page.url
    with serving(port=int(url.split(":")[2].strip("/"))):
        # Until then, Streamlit's notice of the outage may cover the maps.
        page.locator('[data-test-connection-state="CONNECTED"]').wait_for(timeout=120_000)
        page.get_by_role("dialog").wait_for(state="detached")
        painted += stroke(page, (0.1, 0.9), (0.5, 0.9))
        drawn(page)
        assert (
            page.locator(".uq-caption").inner_text().startswith(f"Forest on {569 + painted} rows")
        )
        page.close()


def test_zoom_is_linked_and_survives_a_refit(visit):
    page = visit()

    def ranges():
        return page.locator(".uq-axes").evaluate_all("all => all.map(p => p.layout.xaxis.range)")

    whole = ranges()[0]
    tool(page, "Zoom")
    page.mouse.move(*spot(page, 0.5, 0.5))
    page.mouse.wheel(0, -400)
    drawn(page)
    zoomed = ranges()
    assert zoomed == [zoomed[0]] * 3
    assert whole[0] < zoomed[0][0] < zoomed[0][1] < whole[1]
    choose(page, "Model", "Forest")
    assert ranges() == zoomed
    tool(page, "Whole view")
    drawn(page)
    assert ranges()[0] == whole


def test_the_inspector_agrees_with_the_crosshair(visit):
    page = visit("?source=three")
    page.mouse.move(*(at := spot(page, 0.3, 0.2)))
    read = [float(text.split()[0]) for text in page.locator(".uq-surface output").all_inner_texts()]
    page.mouse.click(*at)
    drawn(page)
    text = page.locator(".st-key-inspector").inner_text()
    assert page.get_by_text("Formulas").bounding_box()["y"] < 750
    assert page.locator(".uq-surface").first.bounding_box()["y"] > 40
    told = [
        float(re.search(rf"{kind} ([\d.]+) bits", text)[1])
        for kind in ("Aleatoric", "Epistemic", "Total")
    ]
    assert read == pytest.approx(told, abs=0.0056)
    assert page.locator(".uq-chart .point").count() == 100 + 1


def test_painting_by_touch_and_by_keyboard_on_a_tablet(visit):
    page = visit(size=(1024, 768), has_touch=True)
    tool(page, "ill")
    touch = page.context.new_cdp_session(page)
    for kind, share in [
        ("touchStart", 0.1),
        ("touchMove", 0.3),
        ("touchMove", 0.6),
        ("touchEnd", None),
    ]:
        at = [dict(zip("xy", spot(page, 0.1, share), strict=True))] if share else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": at})
    drawn(page)
    touched = points(page)
    assert touched > 310
    page.locator(".uq-plot").nth(1).focus()
    for key in ("ArrowUp", "Enter", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    drawn(page)
    assert points(page) == touched + 2


def test_a_map_saves_itself(visit):
    page = visit("?boundaries=true")
    for kind, start in [("PNG", b"\x89PNG"), ("SVG", b"<svg")]:
        with page.expect_download() as saved:
            page.get_by_role("button", name=kind).first.click()
        content = saved.value.path().read_bytes()
        assert content.startswith(start)
        assert len(content) > 50_000
