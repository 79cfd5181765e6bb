"""Seeded random walks over every page's controls, from random scenes and without a browser.

``UQ_WALKS=200`` makes a longer hunt.
"""

import os
import random
import re

import pytest
from streamlit.testing.v1 import AppTest

from app.state.jobs import Job
from app.state.scene import Scene
from app.state.sources import BUILT_IN, Upload
from app.ui import drawings, session, shell
from app.ui.messages import literal
from app.visits import Visit, Visits
from tests.app.acting import do
from tests.app.quick import shorten_evaluations
from uqcore import MEASURES, MODELS

PAGES = ["explore", "check_rows", "compare", "decide", "share", "explore"]
AWKWARD = "\n".join(
    ["when,town,a:b,*x*,flag,blank,kind"]
    + [
        f"2024-0{i % 9 + 1}-1{i % 7},{['Ay', 'Be', '', 'Ce'][i % 4]},{1.7e9 + i * 37 % 101},"
        f"{'' if i % 6 == 0 else i * 13 % 29 / 7},{i % 2},,"
        f"{'rare' if i == 7 else ['u', 'v', ''][i * 37 % 101 // 45]}"
        for i in range(45)
    ]
).encode()


@pytest.fixture(autouse=True)
def quick_app(monkeypatch):
    """Components are registered for each run, because AppTest makes a new runtime for each."""
    shorten_evaluations(monkeypatch.setattr, results=1)
    monkeypatch.setattr(drawings, "_component", drawings._component.__wrapped__)


def opened(monkeypatch, page, visit):
    monkeypatch.setattr(shell, "PAGES", {page: None} | session.PAGES)
    visits = Visits()
    visits.add("token", visit, "session", 0)

    def script(run, visits):
        run(visits, None)

    app = AppTest.from_function(script, args=(shell.run, visits), default_timeout=120)
    app.session_state["token"] = "token"
    return app.run()


def failures(app):
    return [*app.exception, *(error for error in app.error if "error" in error.value)]


def gesture(ws, rng):
    if not ws.analysis.data.features:
        return
    ends = [*ws.analysis.maps.window, 0, 1]
    at = [rng.uniform(*ends[:2]), rng.uniform(*ends[2:4])]
    edit = {
        "op": rng.choice(
            ["paint", "paint", "paint", "probe", "probe", "erase", "empty", "undo", "zoom"]
        ),
        "at": at,
        "brush": 0,
        "rows": list(range(rng.choice([1, 400]))),
        "window": [at[0], at[0] + 10 ** rng.uniform(-3, 6), at[1], at[1] + 1],
        "opens": True,
    }
    do(ws, edit)


def turn(app, rng):
    kinds = (
        "selectbox",
        "slider",
        "select_slider",
        "toggle",
        "button_group",
        "multiselect",
        "radio",
    )
    widget = rng.choice([w for kind in kinds for w in app.get(kind) if not w.disabled])
    if widget.type == "slider":
        widget.set_value(type(widget.value)(rng.choice([widget.min, widget.max])))
    elif widget.type == "toggle":
        widget.set_value(not widget.value)
    elif isinstance(widget.value, list):
        places = range(len(widget.options))
        widget.set_value(rng.sample(places, rng.randint(0, min(2, len(places)))))
    elif widget.type == "selectbox" and not widget.key:
        widget.select_index(rng.randrange(len(widget.options)))
    else:
        most = 8 if widget.type == "select_slider" else None
        widget.set_value(rng.randrange(len(widget.options[:most])))


LONG = [(seed, 12) for seed in range(int(os.environ.get("UQ_WALKS", 12)))]
SHORT = [(seed, 3) for seed in range(len(PAGES))]
STUDIES = [pytest.param(*walk, marks=pytest.mark.study) for walk in LONG]


@pytest.mark.parametrize(("seed", "steps"), LONG if "UQ_WALKS" in os.environ else SHORT + STUDIES)
def test_a_random_walk_shows_no_error_and_no_nan(seed, steps, monkeypatch):
    rng = random.Random(seed)
    if seed % 2:  # AppTest has no timer, so it would never get past the early maps
        monkeypatch.setattr(Job, "is_pending", False)
    visit = Visit.new()
    ws = visit.workspace
    assert ws.open(
        Scene.of(
            rng.choice(list(BUILT_IN)),
            rows=rng.choice([2, 30, 100]),
            members=rng.choice([1, 6]),
            model=rng.choice(list(MODELS)),
            measure=rng.choice(list(MEASURES)),
            check=rng.choice(["rows", "quality", "table", "new"]),
            comparison=rng.choice(["models", "measures", "gaps"]),
            question=rng.choice(["abstain", "sets", "label", "invest"]),
        )
    )
    if seed % 5 == 0:
        ws.load(Upload("awkward.csv", AWKWARD))
        assert ws.upload
    app = opened(monkeypatch, PAGES[seed % len(PAGES)], visit)
    for _ in range(steps):
        assert not failures(app), ws.scene
        texts = [
            e.value
            for kind in ("markdown", "caption", "info", "warning", "metric")
            for e in app.get(kind)
        ]
        assert not re.search(r"\b(nan|inf)\b", " ".join(texts), re.IGNORECASE), ws.scene
        model = next(box for box in app.selectbox if box.label == "Model")
        assert model.options[model.value] == MODELS[ws.analysis.model.family].title
        if rng.random() < 0.3:
            gesture(ws, rng)
        else:
            turn(app, rng)
        app.run()


@pytest.mark.parametrize(
    ("page", "way_back"),
    [("explore", "Undo the last change"), ("check_rows", "Try again"), ("compare", "Start afresh")],
)
def test_an_unexpected_error_leaves_the_sidebar_and_a_way_back(monkeypatch, page, way_back):
    visit = Visit.new()
    ws = visit.workspace
    ws.open(Scene.of("moons", rows=30, rival_models=("linear", "parzen")))
    do(ws, {"op": "paint", "at": [0, 0], "brush": 0, "opens": True})
    working = ws.scene
    ws.change(model="parzen")
    with monkeypatch.context() as broken:
        broken.setattr(MODELS["parzen"].classifier, "_fit", lambda *_: 1 / 0)
        app = opened(monkeypatch, page, visit)
    assert not app.exception
    assert "division" not in app.error[0].value
    assert [box.label for box in app.sidebar.selectbox] == ["Data", "Model", "Measure"]
    assert ws.scene == working.but(model="parzen")
    next(button for button in app.button if button.label == way_back).click().run()
    assert not failures(app)
    expected = {"Undo the last change": working, "Start afresh": Scene()}
    assert ws.scene == expected.get(way_back, working.but(model="parzen"))
    assert working.canvas in [work.scene.canvas for work in (ws.work, *ws.earlier_work)]


def test_markdown_is_disarmed():
    assert literal("*x* ![a](b) $p$") == r"\*x\* \!\[a\]\(b\) \$p\$"
    assert ":smile:" not in literal(":smile:").replace("\\", "")
