"""Gestures and changes, without a browser."""

import numpy as np
import pytest

from app.boards.uncertainty_maps import main_board
from app.plot.style import mark
from app.state.data import column_features
from app.state.scene import Scene
from app.state.sources import Upload
from app.visits import Visit
from tests.app.acting import do, edits, opened, paint

TEMPERATURE = column_features(["temperature"])


def table(labels, names="a,b,kind"):
    rows = [f"{i * 7 % 11 / 4},{i * 5 % 13 / 4},{labels[i * 7 % 11 > 4]}" for i in range(60)]
    return Upload("data.csv", "\n".join([names, *rows]).encode())


def test_a_repeated_or_overlapping_message_paints_each_point_once():
    visit, stroke = Visit.new(), [paint(36 + i / 10, 60, opens=i == 0) for i in range(5)]
    ws = visit.workspace
    for count in (2, 2, 5, 3):
        visit.receive({"client": "c", "edits": edits(ws, *stroke[:count])})
    painted = ws.analysis.data.rows.X.temperature[-5:].tolist()
    assert painted == pytest.approx([36, 36.1, 36.2, 36.3, 36.4])
    assert (len(ws.analysis.data.X), visit.done) == (305, {"c": 5})


def test_undo_takes_back_whole_strokes():
    ws, sizes = opened(), []
    erase = {"op": "erase", "rows": [3, -1], "opens": True}
    for edit in [
        paint(36, 60),
        paint(37, 60, False),
        erase,
        {"op": "empty"},
        *[{"op": "undo"}] * 4,
    ]:
        do(ws, edit)
        sizes.append(len(ws.analysis.data.X))
    assert sizes == [301, 302, 300, 0, 300, 302, 300, 300]


def test_a_stroke_lands_on_the_plane_that_it_was_made_on():
    ws = opened()
    late = edits(ws, paint(36, 60))
    ws.change(features=TEMPERATURE)
    ws.receive(late)
    assert ws.analysis.data.rows.X.iloc[-1].tolist() == [36, 60]


def test_a_late_edit_is_not_applied_to_other_rows_or_other_data():
    ws = opened("moons")
    erase, point = edits(ws, {"op": "erase", "rows": [3]}), edits(ws, paint(0, 0))
    ws.change(seed=1)
    ws.receive(erase)
    assert not ws.analysis.data.is_edited
    ws.choose("rings")
    ws.receive(point)
    assert not ws.analysis.data.is_edited


def test_zoom_survives_a_refit_but_not_other_axes():
    ws = opened()
    do(ws, {"op": "zoom", "window": [36, 37, 10, 20]})
    ws.change(rows=50, noise=2.0, model="forest")
    assert ws.analysis.maps.window == (36, 37, 10, 20)
    ws.change(features=TEMPERATURE)
    assert ws.scene.view.window == ()


def test_before_and_after():
    ws = opened()
    assert ws.means_before(ws.analysis) is None
    ws.change(features=TEMPERATURE)
    before = ws.means_before(ws.analysis)
    assert before["aleatoric"] < 0.1 < 0.7 < ws.analysis.model.means["aleatoric"]
    assert "→" in main_board(ws.analysis, before)["panels"][0]["figure"]
    ws.change(stretch=True)
    assert ws.means_before(ws.analysis) == before
    ws.change(measure="variance")
    assert ws.means_before(ws.analysis) is None


def test_a_whole_stroke_is_compared_with_the_picture_before_it():
    ws = opened()
    ws.means_before(ws.analysis)
    start = ws.analysis.model.means
    for edit in (paint(36, 60), paint(37, 0, False), paint(38, 0, False), {"op": "lift"}):
        do(ws, edit)
        assert ws.means_before(ws.analysis) == start


def test_a_second_upload_leaves_nothing_of_the_first():
    ws = opened()
    ws.load(table("xy"))
    do(ws, paint(1, 1))
    assert list(ws.analysis.model.fitted.classes_) == ["x", "y"]
    ws.load(table("pq"))
    assert list(ws.analysis.model.fitted.classes_) == ["p", "q"]
    assert (len(ws.analysis.data.X), ws.work.undo) == (60, ())
    ws.load(table("pq", "c,d,sort"))
    assert (ws.analysis.maps.axes, ws.analysis.data.target) == (("c", "d"), "sort")


@pytest.mark.parametrize(
    "content",
    [b"", b"a,b\n1,x\n", b"a,kind\n1.5,x\n2.5,x\n3.1,x\n", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"],
)
def test_a_bad_upload_keeps_the_work_on_screen(content):
    ws = opened()
    ws.load(table("xy"))
    do(ws, paint(1, 1))
    assert not ws.open(Scene.of("upload", target="kind"), Upload("bad.csv", content))
    assert ws.problem
    assert (len(ws.analysis.data.X), ws.upload.name) == (61, "data.csv")


def test_a_change_that_fails_unexpectedly_is_not_made(monkeypatch):
    ws = opened("moons")
    before = ws.scene
    monkeypatch.setattr("app.state.data.edit", lambda *_: 1 / 0)
    ws.change(rows=50)
    assert ws.scene == before
    assert "unexpected error" in ws.problem


def test_inspecting_a_row_changes_no_map():
    ws = opened("penguins")
    before = ws.analysis.maps.values
    do(ws, {"op": "probe", "at": [40, 1]}, {"op": "select", "rows": [70]})
    assert (ws.scene, ws.selection.rows) == (Scene.of("penguins", probe=(40, 1)), (70,))
    assert ws.analysis.maps.values is before


def test_the_other_features_can_be_held_at_a_row():
    analysis = opened("iris", hold=70).analysis
    held = analysis.maps.plane.held
    assert held.shape == (1, 2)
    assert held.iloc[0].equals(analysis.data.unedited.X.loc[70, held.columns])


def test_twelve_classes_agree_in_regions_points_and_legend():
    labels, rng = [*range(1, 12), 100], np.random.default_rng(0)
    rows = [
        f"{i % 4 + rng.normal() / 9},{i // 4 + rng.normal() / 9},{labels[i]}"
        for i in [*range(12)] * 15
    ]
    ws = opened(show="prediction")
    ws.load(Upload("t.csv", "\n".join(["u,v,class", *rows]).encode()))
    board = main_board(ws.analysis)
    points, regions = board["points"], board["panels"][2]["choice"]
    assert [entry["name"] for entry in board["classes"]] == list(map(str, labels))
    assert len({mark(i)["symbol"] for i in range(12)}) == 12
    columns, lines = (
        np.searchsorted(line, points[k])
        for line, k in zip(ws.analysis.maps.lines, "xy", strict=True)
    )
    assert (regions[lines, columns] == points["mark"]).mean() > 0.98
    assert points["mark"][:12].tolist() == list(range(12))


def test_a_drag_is_drawn_in_draft_and_a_click_is_not():
    ws = opened()
    do(ws, paint(37, 1))
    assert not ws.gestures.dragging
    do(ws, paint(37, 2, False))
    assert ws.gestures.dragging
    draft = ws.analysis.but(draft=True)
    assert draft.maps.values.total.shape == (100, 100)
    do(ws, {"op": "lift"})
    assert not ws.gestures.dragging
    assert ws.analysis.model.fitted is draft.model.fitted
    blocks = ws.analysis.maps.values.total.reshape(100, 2, 100, 2).mean(axis=(1, 3))
    assert np.abs(blocks - draft.maps.values.total).mean() < 0.002
