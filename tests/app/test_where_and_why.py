"""Segments, reasons, batches and the slide, as the app derives them from a scene."""

import re
import runpy
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from app import captions, plot
from app.boards.batch_maps import batch_board
from app.boards.uncertainty_maps import main_board
from app.captions.summary import doubts_about_suspects, how_good
from app.sharing import listed_rows
from app.sharing.slide import slide
from app.state import evaluations, new_rows, reasons
from app.state.analysis import Analysis
from app.state.data import column_features
from app.state.reasons import Inquiry
from app.state.scene import Scene
from app.state.sources import Upload
from tests.app.acting import do, opened
from tests.planted import overlap
from tests.uqcore.evaluation import made_up
from uqcore import evaluation as ev
from uqcore.data.features import Feature
from uqcore.data.writing import csv_bytes
from uqcore.wording import percent

SAMPLES = Path(__file__).parents[2] / "sample_data"
NEXT = Upload("next.csv", (SAMPLES / "renewals_next_month.csv").read_bytes())


@pytest.fixture(scope="module")
def renewals():
    return Analysis.of(Scene.of("renewals"))


def texts(svg, kind):
    nodes = ElementTree.fromstring(svg).iterfind(f".//*[@class='uq-{kind}']")
    return ["".join(node.itertext()) for node in nodes]


def test_the_samples_are_what_their_code_makes():
    made = runpy.run_path(SAMPLES / "make.py")
    for name in ("renewals", "renewals_next_month"):
        table = made[name](np.random.default_rng(0))
        pd.testing.assert_frame_equal(table, pd.read_csv(SAMPLES / f"{name}.csv"))


def test_the_sample_has_every_story(renewals):
    X, found = renewals.data.X, reasons.segments(renewals)
    truth = {
        "features": X.contract.eq("monthly") & (X["monthly fee"] >= 75),
        "labels": X.branch.between(40, 42),
        "rows": X.account.eq("business"),
    }
    for segment in found.segments[:3]:
        assert overlap(segment.contains(X), truth.pop(segment.remedy)) > 0.6
    assert overlap(found.blind_spot.contains(X), X.contract.eq("yearly")) > 0.9
    batch = new_rows.checked(renewals, NEXT)
    assert set(batch.columns) == {"monthly fee", "contract"}
    assert batch.figures["worse"][["unfamiliar", "epistemic", "accuracy"]].all()


def test_the_slide_says_what_the_rows_show_without_jargon(renewals):
    svg, found = slide(renewals), reasons.segments(renewals)
    said = listed_rows.all_scores(renewals).table["prediction"]
    left = renewals.data.rows.y == "left"
    assert f"catches {percent(said[left].eq('left').mean())} " in texts(svg, "title")[0]
    assert f"{percent(left[said == 'left'].mean())} are right" in texts(svg, "line")[0]
    assert texts(svg, "advice") == [segment.advice for segment in found.segments[:3]]
    assert texts(svg, "value")[::2] == [f"{percent(s.error)} wrong" for s in found.segments[:3]]
    assert not re.search("bits?\\b|aleatoric|epistemic|entropy", " ".join(texts(svg, "sheet")))


def test_a_slide_keeps_text_as_text_and_admits_a_useless_model():
    rng = np.random.default_rng(0)
    name, odd = "</div><script>&", rng.random(600) < 0.3
    table = pd.DataFrame({name: np.where(odd, "<img\x07>", "b"), "x": rng.normal(size=600)})
    table["<y>"] = rng.normal(0, 1 + 5 * odd)
    scene = Scene.of("upload", target="<y>", model="forest", members=5)
    svg = slide(Analysis.of(scene, Upload("<i>.csv", csv_bytes(table))))
    assert not re.search("<(script|img|y|i)\\b", svg)
    assert texts(svg, "condition")[0].startswith(f"{name} is <img")
    assert "not been shown to beat guessing" in texts(svg, "title")[0]


def test_a_segment_s_rows_are_selected_and_ringed(renewals):
    segment = reasons.segments(renewals).segments[0]
    rows = reasons.rows_in(renewals, segment)
    points = main_board(renewals, ringed=rows)["points"]
    assert len(rows) == segment.rows
    assert len(ringed := points["row"][points["ringed"] == 1]) > 100 and set(ringed) < set(rows)


def test_the_finding_about_groups_is_true(renewals):
    held_out, X = evaluations.held_out(renewals).advance(), renewals.data.X
    groups = ev.errors_by_group(held_out, X.contract)
    wrong = listed_rows.all_scores(renewals).table["prediction"] != renewals.data.rows.y
    monthly = X.contract == "monthly"
    assert captions.of_groups(groups, "contract", held_out)[0].endswith(
        f"monthly are {percent(monthly.mean())} of all rows and carry "
        f"{percent(monthly[wrong].mean())} of the errors."
    )
    by_chance = ev.errors_by_group(held_out, X.index % 7)
    assert "no group has clearly more" in captions.of_groups(by_chance, "day", held_out)[0]
    bars = plot.errors_by_group(groups, "contract").data[0]
    assert bars.x == pytest.approx(wrong.groupby(X.contract).mean().to_numpy())


@pytest.mark.parametrize("model", ["linear", "forest"])
def test_a_row_s_reasons_agree_with_its_score(model):
    features = (*column_features(["plan", "months"]), Feature("square", ("months",)))
    scene = Scene.of(
        "churn", model=model, members=5, features=(*features, Feature("noise", ("n",)))
    )
    analysis = Analysis.of(scene.but(erased=(2,)))
    scores, data = listed_rows.all_scores(analysis).table, analysis.data
    for row in (data.X.index[5], data.table.unlabelled.index[3]):
        found = reasons.explained(analysis, Inquiry(row))
        assert found.reasons.assessment.total[0] == pytest.approx(scores["total"][row], abs=1e-6)
        assert found.is_held_out == (row in data.X.index)
        assert row not in found.reasons.similar.index


def test_an_edit_gives_the_answer_for_such_a_row(renewals):
    edits = ("hours of use", "number", 3.0), ("branch", "number", None), ("gone", "number", 1.0)
    found = reasons.explained(renewals, Inquiry(7, NEXT, edits))
    row = pd.read_csv(SAMPLES / "renewals_next_month.csv")[7:8]
    expected = renewals.model.fitted.assess(row.assign(**{"hours of use": 3.0, "branch": np.nan}))
    np.testing.assert_allclose(found.reasons.assessment.mean, expected.mean)


def test_reasons_follow_the_selection_and_end_with_the_table():
    ws = opened("iris")
    ws.select([3])
    assert ws.inquiry is None
    ws.select([4], in_table=True)
    ws.select([5])
    assert ws.inquiry == Inquiry(5)
    do(ws, {"op": "explain", "rows": [9], "of": "own"})
    assert (ws.inquiry, ws.selection.rows) == (Inquiry(9), (5,))
    ws.choose("wine")
    assert ws.inquiry is None


def test_new_rows_are_drawn_where_they_lie_also_beyond_the_training_rows(renewals):
    analysis = renewals.but(axes=("monthly fee", "contract"))
    rows, found = new_rows.rows_of(analysis, NEXT).inputs, new_rows.assessed(analysis, NEXT)
    board = batch_board(analysis, rows, found, 3)
    points, drawn = board["points"], rows.loc[board["points"]["row"]]
    assert points["x"] == pytest.approx(drawn["monthly fee"].to_numpy())
    assert [board["axes"][1]["ticks"][round(y)] for y in points["y"]] == drawn.contract.tolist()
    assert board["window"][1] >= rows["monthly fee"].max() > 120
    assert set(board["panels"][0]["marked"]) == set(found.unfamiliar["row"]) & set(drawn.index)
    assert points["row"][points["ringed"] == 1].tolist() == [3]


@pytest.mark.parametrize(
    ("labels", "labelled", "note"),
    [(["LEFT ", "Stayed", ""], 2, False), (["1", "0", "1"], 0, True), (["", "", ""], 0, False)],
)
def test_new_targets_are_read_as_people_type_them(renewals, labels, labelled, note):
    table = pd.read_csv(SAMPLES / "renewals_next_month.csv")[:3].drop(columns="outcome")
    upload = Upload("typed.csv", csv_bytes(table.assign(Outcome=labels)))
    assert new_rows.checked(renewals, upload).labelled == labelled
    assert bool(new_rows.rows_of(renewals, upload).unused_targets) == note


def test_with_several_classes_the_slide_names_the_most_missed():
    chances, y = made_up.drawn(3000, [0.6, 0.1, 0.3])
    chances[:, 2] /= 30
    said = chances.argmax(axis=1)
    title, line = how_good(
        made_up.held_out(made_up.assessed(chances / chances.sum(1)[:, None]), y), "kind"
    )
    assert f"correctly for {percent((said == y).mean())}" in title + line
    assert f"worst at 'C', and catches {percent((said[y == 2] == 2).mean())}" in line


def test_suspects_of_one_new_subject_are_put_down_to_the_model():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"city": np.repeat([f"c{n}" for n in range(40)], 10), "x": rng.normal(size=400)}
    )
    table["y"] = 3 * table.x + rng.normal(size=400) + 7 * table.city.eq("c3")
    scene = Scene.of("upload", target="y", group="city", model="gp")
    analysis = Analysis.of(scene, Upload("t.csv", csv_bytes(table)))
    held_out = evaluations.held_out(analysis).advance()
    assert "are of 'c3'" in doubts_about_suspects(
        analysis, held_out, ev.suspect_labels(held_out).index
    )
