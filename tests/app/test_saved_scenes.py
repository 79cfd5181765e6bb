"""``score`` and ``report`` repeat what was set up in the app."""

import io
from pathlib import Path

import pandas as pd
import pytest

from app.sharing.scored_rows import scored_upload
from app.state.analysis import Analysis
from app.state.data import column_features
from app.state.formats import to_file
from app.state.scene import Scene
from app.state.sources import Upload
from tests.app.quick import shorten_evaluations
from uqcore.data.features import Feature
from uqcore.data.reading import ReadOptions
from uqcore.data.writing import csv_bytes

SAMPLES = Path(__file__).parents[2] / "sample_data"
TABLE = pd.read_csv(SAMPLES / "renewals.csv")
OLD, LATER, NEW = (csv_bytes(TABLE[start : start + 300]) for start in (0, 300, 600))
SCENE = Scene.of(
    "upload",
    reading=ReadOptions(kinds={"support calls": "category"}),
    features=(
        *column_features(["contract", "support calls", "hours of use"]),
        Feature("square", ("hours of use",)),
    ),
    model="forest",
    members=7,
    seed=3,
    rule="costs",
    error_costs=(("left", "stayed", 30.0),),
    coverage=0.8,
)


def save(scene, embed=False):
    upload = Upload("old.csv", OLD)
    resolved = Analysis.of(scene, upload).data.resolved
    Path("scene.json").write_bytes(to_file(scene, upload, embed, resolved))
    for name, content in (("old", OLD), ("later", LATER), ("new", NEW)):
        Path(f"{name}.csv").write_bytes(content)


def score(run, *arguments):
    code, out, err = run("score", *arguments, "--scene", "scene.json")
    assert code == 0, err
    return pd.read_csv(io.BytesIO(out)), err


@pytest.mark.parametrize(
    ("file", "content"), [([], OLD), (["old.csv"], OLD), (["later.csv"], LATER)]
)
def test_new_rows_get_the_app_s_scores(run, file, content):
    save(SCENE.but(erased=(1, 2)), embed=not file)
    scored, err = score(run, *file, "--predict", "new.csv")
    scene = SCENE.but(erased=(1, 2) * (content == OLD))
    shown = scored_upload(Analysis.of(scene, Upload("t", content)), Upload("n", NEW))[0].table
    pd.testing.assert_frame_equal(scored, pd.read_csv(io.BytesIO(csv_bytes(shown))))
    assert "300 new rows look like the training rows" in err
    assert ("erased rows belong to another table" in err) == (content != OLD)


def test_what_was_guessed_stays_when_the_next_file_has_further_columns(run):
    save(Scene.of("upload", model="linear"))
    later = TABLE[300:600].rename(columns={"customer_id": "id"})
    later.assign(leak=later.outcome, target=later.branch % 2).to_csv("later.csv", index=False)
    assert "Predicting 'outcome' (classification) from 7 features" in score(run, "later.csv")[1]


def test_options_overrule_the_scene(run):
    save(SCENE)
    scored, err = score(run, "old.csv", "--share", "0.5", "--model", "linear")
    assert scored.decision.eq("hand over").mean() == pytest.approx(0.5, abs=0.02)
    assert "from 4 features" in err
    assert "Predicting 'contract'" in score(run, "old.csv", "--target", "contract")[1]


def test_a_report_takes_a_scene(run, monkeypatch):
    shorten_evaluations(monkeypatch.setattr, 2, ("diagnose", "feature_effects"))
    save(SCENE)
    assert run("report", "later.csv", "--scene", "scene.json", "-o", "r.html")[0] == 0
    html = Path("r.html").read_text("utf-8")
    assert "taken for &#x27;stayed&#x27; costs 30" in html
    assert html.index('<div class="slide">') < html.index("<h1>")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Give a FILE"),
        (["--scene", "scene.json"], "Give old.csv, or one like it"),
        (["old.csv", "--scene", "old.csv"], "not a saved scene"),
        ([SAMPLES / "penguins.csv", "--scene", "scene.json"], "no column 'contract'"),
        (["old.csv", "--scene", "scene.json", "-o", "scene.json"], "never overwritten"),
    ],
)
def test_a_mistake_is_one_line(run, arguments, words):
    save(SCENE)
    code, out, err = run("score", *arguments)
    assert (code, out, err.count("\n")) == (1, b"", 1)
    assert words in err
