"""What the server keeps for a tab, for whom, and for how long."""

import gc
import json
import weakref

import pytest

from app.state.scene import Scene
from app.state.sources import SAMPLES, Upload
from app.ui.server import is_foreign
from app.visits import Download, Visit, Visits
from tests.app.acting import do, paint
from uqcore.data.reading import content_of


def iris():
    return Upload("iris.csv", SAMPLES["iris"].content())


def painting(source, points):
    visit = Visit.new()
    visit.workspace.open(Scene.of(source))
    do(visit.workspace, *(paint(i / 7 % 3, i / 11 % 2, not i) for i in range(points)))
    return visit


def test_results_go_soon_and_the_upload_only_when_nobody_can_come_back():
    visits, closed = Visits(), []
    for name in ("here", "gone"):
        visits.add(name, Visit.new(visits.shared), name, now=0)
        visits.get(name).workspace.load(iris(), Scene.of(model="linear"))

    def fitted(name):
        return visits.get(name).workspace.analysis.model.fitted

    def sweep(now):
        return visits.sweep("here".__eq__, closed.append, now, kept=100)

    models, upload = (
        (fitted("here"), fitted("gone")),
        weakref.ref(visits.get("gone").workspace.upload),
    )
    assert (sweep(50), sweep(60), closed) == (True, False, [])
    assert fitted("gone") is not models[1]
    assert sweep(101)
    gc.collect()
    assert (visits.get("gone"), upload(), closed) == (None, None, ["gone"])
    assert fitted("here") is models[0]


def test_a_replaced_upload_is_let_go():
    ws = Visit.new().workspace
    ws.load(iris())
    first = weakref.ref(ws.upload)
    assert ws.frame() and ws.analysis.model.means
    ws.load(Upload("wine.csv", SAMPLES["wine"].content()))
    gc.collect()
    assert first() is None


def test_a_tab_resumes_a_copy_by_its_token_alone():
    visits, visit = Visits(), painting("moons", 3)
    visits.add("mine", visit, "first", now=0)
    assert visits.resume(["another"]) is None
    twin = visits.resume(["lost on the way", "mine"])
    assert twin.workspace.scene == visit.workspace.scene
    do(twin.workspace, {"op": "undo"})
    assert [len(v.workspace.scene.data.painted) for v in (visit, twin)] == [3, 0]


@pytest.mark.parametrize(("is_duplicate", "stays"), [(True, True), (False, False)])
def test_the_visit_before_a_reload_is_dropped_but_not_a_duplicated_tab_s(is_duplicate, stays):
    visits = Visits()
    visits.add("old", Visit.new(), "session", now=0)
    visits.resume(["old"])
    visits.sweep(lambda _: is_duplicate, lambda _: None, now=1, kept=100)
    visits.sweep(lambda _: False, lambda _: None, now=2, kept=100)
    assert bool(visits.get("old")) == stays


def restored(visit, opening=None):
    later = Visit.new()
    assert later.restore(json.loads(json.dumps(visit.backup())), opening)
    return later.workspace


def test_a_backup_restores_the_scene_and_the_shelved_paintings():
    visit = painting("breast-cancer", 84)
    shelved = visit.workspace.scene
    visit.workspace.choose("moons")
    do(visit.workspace, paint(0, 0))
    ws = restored(visit)
    assert ws.scene == visit.workspace.scene
    assert [work.scene for work in ws.earlier_work] == [shelved]


def test_a_backup_holds_no_table_and_waits_for_it():
    visit = Visit.new()
    visit.workspace.load(iris())
    do(visit.workspace, paint(3, 1))
    ws = restored(visit)
    assert (ws.upload, "iris.csv" in ws.problem) == (None, True)
    ws.load(iris())
    assert ws.scene == restored(visit, lambda: (iris(), None)).scene == visit.workspace.scene


def test_a_link_without_room_for_the_painting_says_so_to_others():
    visit, other = painting("breast-cancer", 84), Visit.new()
    link, scene = visit.workspace.work.link, visit.workspace.scene
    other.follow(link, None)
    assert other.workspace.scene == scene.but(painted=())
    assert "no room for its painted points" in other.workspace.problem
    visit.follow({"source": "moons"}, None)
    visit.follow(link, None)
    assert (visit.workspace.scene, visit.workspace.problem) == (scene, None)


def test_a_file_of_the_command_line_that_has_gone_is_explained(tmp_path):
    visit = Visit.new()
    visit.follow({}, lambda: (Upload("gone.csv", content_of(tmp_path / "gone.csv")), None))
    assert "gone.csv" in visit.workspace.problem


def test_a_download_is_fetched_once_and_by_its_token_alone():
    visits, visit = Visits(), Visit.new()
    visits.add("tab", visit, "session", now=0)
    visit.downloads["secret"] = download = Download("rows.csv", b"1")
    assert [visits.take_download(t) for t in ("tab", "secret", "secret")] == [None, download, None]


@pytest.mark.parametrize(
    ("origin", "foreign"),
    [
        (None, False),
        ("http://class.invalid:8501", False),
        ("http://localhost:3000", False),
        ("http://class.invalid:8502", True),
        ("http://page.invalid", True),
        ("null", True),
    ],
)
def test_a_foreign_page_is_refused_before_streamlit_looks_up_an_address(origin, foreign):
    assert is_foreign(origin, "class.invalid:8501") == foreign
