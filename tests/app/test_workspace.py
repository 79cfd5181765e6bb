"""Gestures and changes, without a browser."""

import numpy as np
import pytest

from app.figures.style import mark
from app.maps.boards import main_board
from app.scenes.scene import Scene
from app.scenes.sources import UPLOAD, Upload
from app.scenes.workspace import Workspace
from uqcore.data.features import Feature

TEMPERATURE = (Feature("column", ("temperature",)),)


def message(ws, *edits, start=1):
    frame = ws.frame()
    return {
        "client": "c",
        "edits": [e | {"n": n, "frame": frame} for n, e in enumerate(edits, start)],
    }


def paint(x, y, opens=False):
    return {"op": "paint", "at": [x, y], "brush": 1, "opens": opens}


def table(labels, names="a,b,kind"):
    rows = [f"{i * 7 % 11 / 4},{i * 5 % 13 / 4},{labels[i * 7 % 11 > 4]}" for i in range(60)]
    return Upload("data.csv", "\n".join([names, *rows]).encode())


def test_a_repeated_or_overlapping_message_paints_each_point_once():
    ws, stroke = Workspace(), [paint(36 + i / 10, 60, opens=i == 0) for i in range(5)]
    for count in (2, 2, 5, 3):
        ws.receive(message(ws, *stroke[:count]))
    assert ws.stage.rows.X.temperature[-5:].tolist() == pytest.approx([36, 36.1, 36.2, 36.3, 36.4])
    assert (len(ws.stage.X), ws.done) == (305, {"c": 5})


def test_undo_takes_back_whole_strokes():
    ws = Workspace()
    erase = {"op": "erase", "rows": [3, -1], "opens": True}
    edits = [paint(36, 60, True), paint(37, 60), erase, {"op": "empty"}, *[{"op": "undo"}] * 4]
    sizes = []
    for n, edit in enumerate(edits, 1):
        ws.receive(message(ws, edit, start=n))
        sizes.append(len(ws.stage.X))
    assert sizes == [301, 302, 300, 0, 300, 302, 300, 300]


def test_a_stroke_lands_on_the_plane_that_it_was_made_on():
    ws = Workspace()
    late = message(ws, paint(36, 60, True))
    ws.change(features=TEMPERATURE)
    ws.receive(late)
    assert ws.stage.rows.X.iloc[-1].tolist() == [36, 60]


def test_zoom_survives_a_refit_but_not_other_axes():
    ws = Workspace()
    ws.receive(message(ws, {"op": "zoom", "window": [36, 37, 10, 20]}))
    ws.change(rows=50, model="forest")
    assert ws.stage.window == (36, 37, 10, 20)
    ws.change(features=TEMPERATURE)
    assert ws.scene.window == ()


def test_before_and_after():
    ws = Workspace()
    ws.shown = ws.stage.means
    ws.change(features=TEMPERATURE)
    assert ws.before["aleatoric"] < 0.1 < 0.7 < ws.stage.means["aleatoric"]
    assert "→" in main_board(ws.stage, ws.before)["panels"][0]["figure"]


def test_a_second_upload_leaves_nothing_of_the_first():
    ws = Workspace()
    ws.open(ws.scene.on(UPLOAD), table("xy"))
    ws.receive(message(ws, paint(1, 1, True)))
    assert list(ws.stage.model.classes_) == ["x", "y"]
    ws.open(ws.scene.on(UPLOAD), table("pq"))
    assert (list(ws.stage.model.classes_), len(ws.stage.X), ws.history) == (["p", "q"], 60, [])
    ws.open(ws.scene.on(UPLOAD), table("pq", "c,d,sort"))
    assert (ws.stage.axes, ws.stage.table.y.name) == (("c", "d"), "sort")


@pytest.mark.parametrize(
    "content",
    [b"", b"a,b\n1,x\n", b"a,kind\n1.5,x\n2.5,x\n3.1,x\n", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"],
)
def test_a_bad_upload_keeps_the_work_on_screen(content):
    ws = Workspace()
    ws.open(ws.scene.on(UPLOAD), table("xy"))
    ws.receive(message(ws, paint(1, 1, True)))
    assert not ws.open(ws.scene.on(UPLOAD).aimed_at(target="kind"), Upload("bad.csv", content))
    assert ws.problem
    assert (len(ws.stage.X), ws.upload.name) == (61, "data.csv")


def test_clicking_a_row_holds_the_other_features_there():
    ws = Workspace(Scene("iris"))
    ws.receive(message(ws, {"op": "probe", "at": [1, 1], "row": 70}))
    held = ws.stage.plane.held
    assert held.shape == (1, 2)
    assert held.iloc[0].equals(ws.stage.base.X.loc[70, held.columns])


def test_twelve_classes_agree_in_regions_points_and_legend():
    labels, rng = [*range(1, 12), 100], np.random.default_rng(0)
    rows = [
        f"{i % 4 + rng.normal() / 9},{i // 4 + rng.normal() / 9},{labels[i]}"
        for i in [*range(12)] * 15
    ]
    ws = Workspace(Scene(show="prediction"))
    ws.open(ws.scene.on(UPLOAD), Upload("t.csv", "\n".join(["u,v,class", *rows]).encode()))
    board = main_board(ws.stage)
    points, regions = board["points"], board["panels"][2]["choice"]
    assert [entry["name"] for entry in board["classes"]] == list(map(str, labels))
    assert len({mark(i)["symbol"] for i in range(12)}) == 12
    columns, lines = (
        np.searchsorted(line, points[k]) for line, k in zip(ws.stage.lines, "xy", strict=True)
    )
    assert (regions[lines, columns] == points["mark"]).mean() > 0.98
    assert points["mark"][:12].tolist() == list(range(12))


def test_a_drag_is_drawn_in_draft_and_a_click_is_not():
    ws = Workspace()
    ws.receive(message(ws, paint(37, 1, opens=True)))
    assert not ws.dragging
    ws.receive(message(ws, paint(37, 2), start=2))
    assert ws.dragging
    draft = ws.stage.draft()
    assert draft.map.total.shape == (100, 100)
    ws.receive(message(ws, {"op": "lift"}, start=3))
    assert not ws.dragging
    assert ws.stage.model is draft.model
    blocks = ws.stage.map.total.reshape(100, 2, 100, 2).mean(axis=(1, 3))
    assert np.abs(blocks - draft.map.total).mean() < 0.002
