"""A change alters what it must and nothing else, and no work is lost to it."""

from dataclasses import replace

import pytest

from app.captions import headline
from app.state.data import column_features
from app.state.formats import from_file, to_file
from app.state.scene import Scene
from app.state.shelf import MAX_OFFERED
from app.state.sources import Upload
from tests.app.acting import do, opened, paint
from uqcore.data.features import Feature

SURVEY = Upload(
    "survey.csv",
    "\n".join(
        ["id;age;floor;size;grade"]
        + [
            f"P{i};{20 + i * 7 % 41};{i % 4};{i * 5 % 17},5;{1 + i * 7 % 41 // 14}"
            for i in range(60)
        ]
    ).encode(),
)
PRICES = Upload(
    "prices.csv",
    "\n".join(
        ["price;class", *(f"{i % 9 + 1}.{100 + i * 37 % 800};{'ab'[i % 9 > 4]}" for i in range(40))]
    ).encode(),
)


def reread(ws, **options):
    ws.reread(reading=replace(ws.read_options, **options))


@pytest.fixture
def survey():
    ws = opened()
    ws.load(SURVEY)
    ws.change(target="grade")
    ws.change(task="regression")
    ws.change(features=(*column_features(["age", "floor"]), Feature("square", ("age",))))
    assert not ws.problem
    return ws


@pytest.mark.parametrize(
    "option",
    [{"delimiter": ";"}, {"header": True}, {"decimal": ","}, {"kinds": {"floor": "category"}}],
)
def test_choices_stay_when_the_file_is_read_differently(survey, option):
    before = survey.scene
    reread(survey, **option)
    assert survey.scene == before.but(reading=replace(before.data.reading, **option))


def test_a_choice_goes_with_its_column(survey):
    reread(survey, kinds={"age": "category"})
    assert list(survey.analysis.data.X) == ["age", "floor"]
    before = survey.scene
    reread(survey, header=False)
    data = survey.scene.data
    assert (data.target, data.task, data.features, data.reading.kinds) == (None, None, None, ())
    survey.bring_back(survey.earlier_work[0])
    assert survey.scene == before


def test_a_new_target_takes_its_own_task_and_leaves_switches_off(survey):
    survey.change(target="age")
    assert (survey.scene.data.task, list(survey.analysis.data.X)) == (None, ["floor", "grade"])


def test_a_column_that_is_used_although_set_aside_is_switched_on(survey):
    survey.change(keep=("id",))
    assert list(survey.analysis.data.X) == ["id", "age", "floor", "age²"]


def test_a_task_that_cannot_be_done_is_refused():
    ws = opened("penguins")
    ws.change(task="regression")
    assert ws.scene == Scene.of("penguins")
    assert "holds categories" in ws.problem


def test_members_follow_the_model_and_a_single_one_is_said():
    ws = opened("newcomer", model="linear", members=1)
    ws.choose("moons")
    assert "single member" in headline(ws.analysis)
    assert ws.analysis.maps.values.epistemic.max() < 1e-6
    ws.change(model="forest")
    assert ws.analysis.model.fitted.n_members > 1
    assert "single member" not in headline(ws.analysis)


def test_the_default_model_follows_the_data_and_a_chosen_one_stays():
    ws = opened()

    def families():
        for go in (lambda: ws.load(SURVEY), lambda: ws.choose("iris"), lambda: ws.choose("moons")):
            go()
            yield ws.analysis.model.family

    assert list(families()) == ["stack", "stack", "gp"]
    ws.choose("iris")
    ws.change(model="gp")
    assert list(families()) == ["gp"] * 3


def test_what_does_not_apply_to_other_data_gives_way_in_the_scene_too():
    ws = opened("moons", model="linear", members=1, show="truth", comparison="measures")
    ws.choose("deliveries")
    assert ws.scene == Scene.of("deliveries")


@pytest.mark.parametrize(
    ("change", "stays"),
    [
        ({"seed": 1}, False),
        ({"balance": 0.2}, False),
        ({"noise": 2.0}, True),
        ({"rows": 500}, True),
    ],
)
def test_erasures_do_not_move_to_other_rows(change, stays):
    ws = opened("three")
    labels = ws.analysis.data.table.y
    erased = labels.index[labels == "C"].tolist()
    do(ws, {"op": "erase", "rows": erased, "opens": True}, paint(0, 0))
    before = ws.scene
    ws.change(**change)
    data = ws.analysis.data
    gone = data.table.y.drop(data.rows.y.index, errors="ignore")
    assert (set(gone), len(ws.scene.data.painted)) == ({"C"} if stays else set(), 1)
    assert [work.scene for work in ws.earlier_work] == ([] if stays else [before])
    do(ws, {"op": "undo"})
    assert ws.scene.data.erased == (tuple(erased) if stays else ())


def test_erasures_in_a_table_outlast_a_seed_but_not_a_shift_of_its_rows(survey):
    do(survey, {"op": "erase", "rows": [5], "opens": True})
    survey.change(seed=3)
    assert survey.scene.data.erased == (5,)
    reread(survey, header=False)
    assert survey.scene.data.erased == ()


def test_data_comes_back_as_it_was_left(survey):
    upload = survey.scene
    survey.choose("moons")
    do(survey, paint(0, 0), paint(1, 1))
    moons = survey.scene
    survey.choose("upload")
    assert survey.scene == upload
    survey.change(model="forest")
    survey.choose("moons")
    assert survey.scene == moons.but(model="forest")
    do(survey, {"op": "undo"})
    assert len(survey.scene.data.painted) == 1


@pytest.mark.parametrize(
    "replacing",
    [
        lambda ws: ws.open(Scene.of("penguins", seed=1)),
        lambda ws: ws.choose("iris"),
        lambda ws: ws.change(target="sex"),
        lambda ws: ws.load(SURVEY),
    ],
)
def test_a_replaced_painting_can_be_brought_back(replacing):
    ws = opened("penguins")
    do(ws, paint(40, 1))
    painting = ws.scene
    replacing(ws)
    assert not ws.analysis.data.is_edited
    (offered,) = ws.earlier_work
    assert offered.title.startswith("Palmer penguins: 1 point painted")
    ws.bring_back(ws.earlier_work[0])
    assert ws.scene == painting
    assert not any(work.is_painting for work in ws.earlier_work)


def test_a_painting_comes_back_without_the_model_and_the_rules_of_its_time():
    ws = opened("penguins")
    do(ws, paint(40, 1), {"op": "zoom", "window": [30, 50, 0, 2]})
    painting, later = ws.scene, {"model": "forest", "rule": "costs", "stretch": True}
    ws.change(target="sex", **later)
    ws.bring_back(ws.earlier_work[0])
    assert ws.scene == painting.but(**later)


def test_settings_that_lessons_displace_come_back_whole(survey):
    survey.change(model="forest", rule="costs", error_cost=25.0)
    own = survey.scene
    for lesson in (Scene.of("gaussians", members=4), Scene.of("moons", rows=20)):
        survey.open(lesson)
    survey.choose("upload")
    (offered,) = survey.earlier_work
    assert offered.title == "survey.csv: Forest and all settings"
    survey.bring_back(offered)
    assert survey.scene == own


def test_an_earlier_upload_is_kept_only_for_its_painting(survey):
    other, third = (replace(SURVEY, content=SURVEY.content[:-size]) for size in (14, 28))
    do(survey, {"op": "erase", "rows": [5], "opens": True})
    painting = survey.scene
    survey.load(other)
    survey.load(third)
    assert list(survey.uploads.values()) == [SURVEY, third]
    survey.bring_back(survey.earlier_work[0])
    assert (survey.scene, list(survey.uploads.values())) == (painting, [SURVEY])


def test_the_shelf_keeps_the_latest_paintings():
    ws = opened("moons", rows=10)
    for seed in range(MAX_OFFERED + 3):
        do(ws, paint(seed / 10, 0))
        ws.open(Scene.of("moons", rows=10, seed=seed + 1))
    assert [work.scene.data.seed for work in ws.earlier_work] == [*range(MAX_OFFERED + 2, 2, -1)]


@pytest.mark.parametrize("table_first", [True, False])
def test_a_scene_opens_on_a_table_that_cannot_be_read_without_it(table_first):
    ws = opened()
    ws.load(PRICES)
    assert "decimal mark" in ws.problem
    reread(ws, decimal=",")
    saved, later = from_file(to_file(ws.scene, ws.upload, embed=False)), opened()
    acts = [lambda: later.load(PRICES), lambda: later.open(*saved)]
    for act in acts if table_first else reversed(acts):
        act()
    assert (later.scene, later.problem, later.upload) == (ws.scene, None, PRICES)
