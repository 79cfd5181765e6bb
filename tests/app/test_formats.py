import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.boards.uncertainty_maps import main_board
from app.frontend.transport import pack
from app.state.analysis import Analysis
from app.state.formats import (
    PARAMETERS,
    from_file,
    from_link,
    omissions,
    to_file,
    to_link,
    to_parameters,
)
from app.state.scene import PLACES, Scene
from app.state.sources import SAMPLES, Upload
from app.state.workspace import Workspace
from app.visits import Visit
from uqcore import InputError
from uqcore.data.editing import Point

FIXTURES = Path(__file__).parent / "fixtures"
LINK = dict(parse_qsl((FIXTURES / "link-v1.txt").read_text().strip()))
SAVED = (FIXTURES / "scene-v1.json").read_bytes()


def test_a_version_1_link_opens_whole():
    analysis = Analysis.of(from_link(LINK))
    assert (analysis.scene.data.seed, analysis.scene.data.noise, analysis.model.measure) == (
        7,
        1.5,
        "levi",
    )
    assert (list(analysis.data.X), len(analysis.data.X)) == (["x1", "x2", "x1 × x2"], 50)
    assert (analysis.model.fitted.max_depth, analysis.maps.window) == (10, (-3, 3, -2, 2))
    assert analysis.data.rows.X.loc[0].tolist() == pytest.approx([1.360596, -0.372228], abs=1e-6)
    assert analysis.data.rows.X.loc[-1].tolist() == [-1.5, 1.25]
    assert to_link(to_parameters(analysis.whole_scene())).keys() == LINK.keys()
    assert from_link(to_link(to_parameters(analysis.whole_scene()))) == from_link(LINK)


def test_what_version_1_links_leave_out_keeps_its_meaning():
    assert from_file((FIXTURES / "defaults-v1.json").read_bytes())[0] == from_link({"v": "1"})


def models(scene):
    model = Analysis.of(scene, from_file(SAVED)[1]).model
    return model.family, model.compared


OLD, NEW = ("gp", ("gp", "forest", "deep-ensemble")), ("stack", ("stack", "gp", "forest"))


@pytest.mark.parametrize("source", ["moons", "penguins", "upload"])
def test_version_1_still_means_the_gaussian_process(source):
    saved = json.loads((FIXTURES / "defaults-v1.json").read_bytes())
    saved["scene"]["source"], saved["table"] = source, json.loads(SAVED)["table"]
    links = {"source": source}, {"v": "1", "seed": "0", "source": source}
    for scene in (from_file(json.dumps(saved).encode())[0], *map(from_link, links)):
        assert models(scene) == models(from_link(to_parameters(scene))) == OLD
    assert models(from_link({"v": "2", "source": source})) == (OLD if source == "moons" else NEW)


def test_a_version_1_scene_of_a_world_has_not_chosen_a_model_for_tables():
    assert models(from_link({"v": "1", "source": "moons"}).on("iris")) == NEW
    assert models(from_link({"source": "moons", "model": "gp"}).on("iris"))[0] == "gp"


def test_a_version_1_backup_of_an_upload_opens_with_the_gaussian_process():
    upload, visit = from_file(SAVED)[1], Visit.new()
    link = {"v": "1", "seed": "0", "source": "upload", "reading": '{"decimal":","}'}
    assert visit.restore([{"scene": link, "table": upload.fingerprint, "displaced": False}], None)
    visit.workspace.load(upload)
    assert (visit.workspace.upload, models(visit.workspace.scene)) == (upload, OLD)


@pytest.mark.parametrize(("link", "expected"), [({}, NEW), ({"seed": "3"}, OLD)])
def test_the_file_of_the_command_line_opens_with_the_model_that_its_address_means(link, expected):
    visit = Visit.new()
    visit.follow(link, lambda: (Upload("iris.csv", SAMPLES["iris"].content()), None))
    assert (visit.workspace.scene.data.source, models(visit.workspace.scene)) == (
        "upload",
        expected,
    )


def test_what_version_2_links_leave_out_keeps_its_meaning():
    assert from_file((FIXTURES / "defaults-v2.json").read_bytes())[0] == from_link({"v": "2"})


def test_version_2_is_still_read():
    assert models(from_file((FIXTURES / "scene-v2.json").read_bytes())[0]) == NEW
    link = dict(parse_qsl((FIXTURES / "link-v2.txt").read_text().strip()))
    assert to_link(to_parameters(from_link(link))) == link | {"v": "4", "hold": "typical"}
    assert models(from_link(link)) == ("stack", ("linear", "stack"))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_earlier_versions_open_a_table_on_the_slice_that_they_showed(version):
    saved = json.loads((FIXTURES / f"defaults-v{version}.json").read_bytes())
    saved["scene"]["source"] = "penguins"
    link = {"v": str(version), "source": "penguins"}
    for scene in (from_file(json.dumps(saved).encode())[0], from_link(link)):
        maps = Analysis.of(from_link(to_parameters(scene))).maps
        assert maps.shows_rows == (version == 3)
        assert version == 3 or maps.axes == ("bill_length_mm", "island")
    assert from_link(link | {"hold": "middle"}).view.hold == "middle"
    assert Analysis.of(from_link(link | {"source": "moons"}).on("iris")).maps.shows_rows


@pytest.mark.parametrize("version", ["3", "4"])
def test_what_later_links_leave_out_keeps_its_meaning(version):
    saved = (FIXTURES / f"defaults-v{version}.json").read_bytes()
    assert from_file(saved)[0] == from_link({"v": version})


def test_version_4_is_still_read_and_written():
    saved = (FIXTURES / "scene-v4.json").read_bytes()
    scene, upload = from_file(saved)
    resolved = Analysis.of(scene, upload).data.resolved
    assert json.loads(to_file(scene, upload, True, resolved)) == json.loads(saved)
    assert from_file(saved, resolved=True)[0] == scene.but(**resolved) != scene
    link = dict(parse_qsl((FIXTURES / "link-v4.txt").read_text().strip()))
    assert to_link(to_parameters(from_link(link))) == link
    assert (from_link(link).view.check, from_link(link).view.by_column) == ("segments", "island")


def test_version_3_is_still_read():
    saved = (FIXTURES / "scene-v3.json").read_bytes()
    written = json.loads(to_file(*from_file(saved), embed=True))
    assert written["scene"] == json.loads(saved)["scene"] | {"by_column": None}
    assert written["table"] == json.loads(saved)["table"]
    link = dict(parse_qsl((FIXTURES / "link-v3.txt").read_text().strip(), keep_blank_values=True))
    scene = from_link(link)
    assert to_link(to_parameters(scene)) == link | {"v": "4"}
    assert (scene.data.group, scene.data.time, scene.view.hold) == ("island", "", None)
    assert scene.decision.error_costs == (("female", "male", 50),)


def test_a_version_1_file_opens_whole():
    scene, upload = from_file(SAVED)
    analysis = Analysis.of(scene, upload)
    assert (analysis.data.title, analysis.data.classes, analysis.scene.model.family) == (
        "maße.csv",
        ("groß", "klein"),
        "parzen",
    )
    assert analysis.data.X["Maß"].iloc[[0, 1, -1]].tolist() == [0.5, 7.5, 30]
    assert from_file(to_file(scene, upload, embed=True)) == (scene, upload)


def test_a_scene_without_its_table_asks_for_that_table():
    scene, upload = from_file(SAVED)
    bare = to_file(scene, upload, embed=False)
    assert b"base64" not in bare
    ws = Workspace()
    ws.load(replace(upload, content=upload.content + b"3,5;klein\n"))
    assert not ws.open(*from_file(bare))
    assert "maße.csv" in ws.problem
    ws.load(upload)
    assert (ws.scene, ws.problem) == (scene, None)


def test_nothing_of_an_upload_goes_into_a_link():
    scene = from_file(SAVED)[0].but(axes=("Maß",), probe=(3.5,), window=(1, 2), hold=4)
    scene = scene.but(rival_models=None)
    link = to_link(to_parameters(scene))
    assert link == {"v": "4", "seed": "3", "source": "upload", "model": "parzen"}


def painting(count):
    points = (
        Point("A", (("x1", i * 7919 % 4001 / 1000), ("x2", i * 104729 % 3001 / 1000)))
        for i in range(count)
    )
    return Scene.of("moons", model="forest", painted=tuple(points))


@pytest.mark.parametrize("count", [1, 300, 600, 700, 800, 3000])
def test_a_link_stays_under_8_kb_and_says_what_it_leaves_out(count):
    scene = painting(count)
    link = to_link(to_parameters(scene))
    assert len(f"GET /compare?{urlencode(link)}&lesson=arithmetic&slide=1 HTTP/1.1") < 8000
    assert omissions(link) in {1: [""], 3000: ["painted points"]}.get(count, ["", "painted points"])
    assert from_link(link) == (scene.but(painted=()) if omissions(link) else scene)


def test_a_long_link_from_before_that_limit_opens_whole():
    link = to_parameters(painting(3000))
    assert 8000 < len(link["points"]) < 30_000
    assert from_link(link) == painting(3000)


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ({"v": "5"}, "newer"),
        ({"v": "0"}, "damaged"),
        ({"rows": "99999999"}, "“rows”"),
        ({"noise": "nan"}, "“noise”"),
        ({"model": "oracle"}, "one of .*gp"),
        ({"window": "[3,1]"}, "“window”"),
        ({"features": '[["cube",["x1"]]]'}, "“features”"),
        ({"points": LINK["points"][:-9]}, "damaged"),
    ],
)
def test_a_bad_link_is_explained(link, words):
    with pytest.raises(InputError, match=words):
        from_link(link)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (SAVED[:-40], "damaged"),
        (b"[]", "not a saved scene"),
        (SAVED.replace(b'"version": 1', b'"version": 9'), "newer"),
        (SAVED.replace(b'"base64": "T', b'"base64": "U'), "damaged"),
        (SAVED.replace(b'"seed": 3', b'"seed": -1'), "“seed”"),
    ],
)
def test_a_bad_file_is_explained(content, words):
    with pytest.raises(InputError, match=words):
        from_file(content)


WORDS = ["x1", "x2", "A", "B", "column", "square", "noise", "upload", "moons", "wave", "iris", "gs"]
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-5, 400)
    | st.floats()
    | st.text(max_size=4)
    | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=8,
)
CELLS = st.lists(
    st.tuples(st.sampled_from(WORDS[:3]), st.floats() | st.sampled_from(WORDS)), max_size=3
)


def assert_shown_or_explained(scene):
    ws = Workspace()
    if not ws.open(scene):
        assert ws.problem
    elif ws.analysis.data.features:
        assert pack(main_board(ws.analysis))


@settings(max_examples=300)
@given(
    st.dictionaries(st.sampled_from(list(PLACES)), VALUES, max_size=2)
    | st.fixed_dictionaries(
        {"painted": st.lists(st.tuples(st.sampled_from([*WORDS[1:4], 1.0]), CELLS), max_size=2)}
    )
)
def test_any_file_opens_or_is_explained(changes):
    saved = json.loads(to_file(Scene.of("moons", rows=20), None, False))
    saved["scene"] |= changes
    with suppress(InputError):
        assert_shown_or_explained(from_file(json.dumps(saved).encode())[0])


@settings(max_examples=200)
@given(
    st.dictionaries(
        st.sampled_from(PARAMETERS), st.text(max_size=6) | VALUES.map(json.dumps), max_size=2
    )
)
def test_any_link_opens_or_is_explained(link):
    with suppress(InputError):
        assert_shown_or_explained(from_link({"source": "moons", "rows": "20"} | link))
