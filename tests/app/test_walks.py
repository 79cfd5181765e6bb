"""Seeded random walks over every page's controls. ``UQ_WALKS=200`` makes a longer hunt."""

import os
import random
import re
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from app import shell
from app.scenes import studies
from app.scenes.scene import Scene
from app.scenes.sources import BUILT_IN, UPLOAD, Upload
from app.scenes.workspace import Workspace
from app.ui import drawings
from app.ui.widgets import literal
from uqcore import MEASURES, MODELS

PAGES = ["explore", "rows", "compare", "decide", "share", "explore"]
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
def first_results_only(monkeypatch):
    """Long jobs stop at their first result, and components are registered for each run, because
    AppTest makes a new runtime for each."""
    advance, run = studies.Job.advance, shell.run

    def once(job, seconds=0):
        result, job.fraction = advance(job, 0), 1
        return result

    monkeypatch.setattr(studies, "_PUBLIC", studies.Memo())
    monkeypatch.setattr(studies.Job, "advance", once)
    monkeypatch.setattr(shell, "run", lambda _: (drawings.register(), run([])))


def opened(monkeypatch, page, ws):
    monkeypatch.setattr(shell, "_PAGES", {page: None} | shell._PAGES)
    app = AppTest.from_file(Path(shell.__file__).with_name("main.py"), default_timeout=120)
    app.session_state["workspace"] = ws
    return app.run()


def gesture(ws, rng):
    if not ws.stage.features:
        return
    ends = [*ws.stage.window, 0, 1]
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
    ws.receive({"client": str(rng.random()), "edits": [edit | {"n": 1, "frame": ws.frame()}]})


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
        options = [option.replace("\\", "") for option in widget.options]
        widget.set_value(rng.sample(options, rng.randint(0, min(2, len(options)))))
    elif widget.type == "select_slider":
        widget.set_value(
            int(rng.choice(widget.options[:8])) if widget.key == "rows" else rng.randrange(2)
        )
    elif widget.type == "selectbox":
        widget.select_index(rng.randrange(len(widget.options)))
    elif widget.type == "radio":
        widget.set_value("likelihood")
    else:
        widget.set_value(rng.choice(widget.options))


@pytest.mark.parametrize("seed", range(int(os.environ.get("UQ_WALKS", 12))))
def test_a_random_walk_shows_no_error_and_no_nan(seed, monkeypatch):
    rng = random.Random(seed)
    ws = Workspace(
        Scene(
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
        assert ws.open(ws.scene.on(UPLOAD), Upload("awkward.csv", AWKWARD))
    app = opened(monkeypatch, PAGES[seed % len(PAGES)], ws)
    for _ in range(12):
        assert not app.exception, (app.exception[0].stack_trace, ws.scene)
        texts = [
            e.value
            for kind in ("markdown", "caption", "info", "warning", "metric")
            for e in app.get(kind)
        ]
        assert not re.search(r"\b(nan|inf)\b", " ".join(texts), re.IGNORECASE), ws.scene
        assert app.selectbox(key="model").value == ws.scene.model
        if rng.random() < 0.3:
            gesture(ws, rng)
        else:
            turn(app, rng)
        app.run()


def test_markdown_is_disarmed():
    assert literal("*x* ![a](b) $p$") == r"\*x\* \!\[a\]\(b\) \$p\$"
    assert ":smile:" not in literal(":smile:").replace("\\", "")
