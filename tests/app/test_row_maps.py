"""What a table's maps show, against the scores that can be downloaded."""

import re

import numpy as np
import pandas as pd
import pytest

from app.boards import comparison_maps, decision_maps
from app.boards.early_maps import early_board
from app.boards.uncertainty_maps import main_board
from app.captions.maps import of_picked, whereabouts
from app.frontend.transport import pack
from app.sharing.scored_rows import held_out_scores
from app.state import decisions, evaluations
from app.state.analysis import Analysis
from app.state.scene import Scene
from app.state.sources import Upload
from tests.app.acting import do, opened, paint
from uqcore.data.writing import csv_bytes
from uqcore.results import KINDS


def customers(count=900):
    """Nobody on the yearly plan pays cash, and what decides most is on no axis."""
    rng = np.random.default_rng(0)
    plan = rng.choice(["monthly", "yearly"], count)
    paid = np.where(plan == "yearly", "card", rng.choice(["card", "cash"], count))
    use, fee = rng.normal(size=(2, count))
    risk = 3 * use * (plan == "yearly") + (paid == "cash")
    return pd.DataFrame({"plan": plan, "paid": paid, "use": use, "fee": fee}).assign(
        left=np.where(risk + rng.logistic(size=count) > 1, "yes", "no"),
        spent=risk + (1 + 2 * (paid == "cash")) * rng.normal(size=count),
    )


def analysed(table, target="left", **settings):
    other = {"left": "spent", "spent": "left"}[target]
    upload = Upload("t.csv", csv_bytes(table.drop(columns=other)))
    usual = {"target": target, "model": "forest", "members": 8, "axes": ("plan", "paid")}
    return Analysis.of(Scene.of("upload", **usual | settings), upload)


@pytest.fixture(scope="module")
def left():
    return analysed(customers())


@pytest.fixture(scope="module")
def spent():
    return analysed(customers(), "spent")


def scores_of(analysis):
    held_out = evaluations.held_out(analysis).advance()
    return held_out, held_out_scores(analysis, held_out)


def by_tile(analysis, values):
    X = analysis.data.X
    return values.groupby([X["paid"], X["plan"]], observed=True).mean().unstack().to_numpy()


def near(expected):
    return pytest.approx(expected, nan_ok=True)


def figure(panel):
    return float(re.search(r"[\d.]+", panel["figure"])[0])


@pytest.mark.parametrize("target", ["left", "spent"])
def test_a_tile_is_the_mean_of_its_rows_held_out_scores(target, request):
    analysis = request.getfixturevalue(target)
    _, scores = scores_of(analysis)
    counts = pd.crosstab(analysis.data.X["paid"], analysis.data.X["plan"]).to_numpy()
    for kind, panel in zip(KINDS, main_board(analysis, headline="")["panels"], strict=True):
        values, power = (scores[kind], 1) if target == "left" else (scores[f"{kind}_sd"] ** 2, 0.5)
        assert panel["means"] == near(by_tile(analysis, values) ** power)
        assert (panel["tiles"]["counts"] == counts).all()
        assert (counts[1, 1], np.isnan(panel["means"][1, 1])) == (0, True)
        assert figure(panel) == pytest.approx(values.mean() ** power, abs=0.0051)
        assert 0.4 * panel["top"] < np.nanmax(panel["means"]) <= panel["top"] or kind != "total"
        assert panel["unit"] == ("bits" if target == "left" else "± spent")
    assert analysis.model.fitting.is_pending


def test_a_small_epistemic_part_fills_a_scale_of_its_own_and_says_so():
    _, epistemic, total = main_board(analysed(customers(), model="linear"))["panels"]
    assert np.nanmax(epistemic["means"]) > 0.6 * epistemic["top"]
    said = int(re.search(r"(\d+)× finer", epistemic["about"])[1])
    assert said == round(total["top"] / epistemic["top"]) > 10


@pytest.mark.parametrize(
    "view", [{"axes": ("use", "fee")}, {"axes": ("use", "plan"), "window": (-0.3, 1, -0.5, 1.5)}]
)
def test_every_row_is_in_a_tile_or_counted_as_not_shown(left, view):
    board = main_board(left.but(**view), headline="")
    said = re.search(r"(\d+) rows? outside", board["caption"])
    assert board["panels"][0]["tiles"]["counts"].sum() + int(said[1] if said else 0) == 900


def test_the_prediction_is_the_rows_mean_chance_of_the_rarer_class(left):
    panel = main_board(left.but(show="prediction"), headline="")["panels"][2]
    chances = pd.Series(scores_of(left)[0].assessment.mean[:, 1], left.data.X.index)
    assert panel["means"] == near(100 * by_tile(left, chances))
    assert panel["about"].endswith("left is yes")


@pytest.mark.parametrize("settings", [{}, {"rule": "costs", "error_cost": 6.0}, {"hold": "middle"}])
def test_the_marks_and_shades_are_the_decision_column(left, settings):
    analysis = left.but(**settings)
    held_out, scores = scores_of(analysis)
    board = decision_maps.rejected(analysis, held_out, decisions.abstention(analysis, held_out))
    (panel,), handed = board["panels"], ~scores["decision"].isin(["no", "yes", "predict"])
    drawn = handed[board["points"]["row"]]
    assert 0 < handed.mean() < 1
    assert list(panel["marked"]) == list(drawn.index[drawn])
    assert bool(board["whatIf"]) == ("hold" in settings)
    if not board["whatIf"]:
        assert panel["means"] == near(100 * by_tile(analysis, handed))
        assert figure(panel) == round(100 * handed.mean())


def test_sets_and_intervals_are_those_of_the_scored_rows(left, spent):
    held_out, scores = scores_of(left)
    panel = decision_maps.sets(left, held_out, decisions.conformal(left, held_out))["panels"][0]
    assert panel["means"] == near(100 * by_tile(left, ~scores["set"].isin(["{no}", "{yes}"])))
    held_out, scores = scores_of(spent)
    panel = decision_maps.sets(spent, held_out, decisions.conformal(spent, held_out))["panels"][1]
    assert panel["means"] == near(by_tile(spent, (scores["upper"] - scores["lower"]) / 2))


def test_the_sentences_name_the_noisy_tile_and_explain_a_picked_row(spent):
    rows = ((spent.data.X["plan"] == "monthly") & (spent.data.X["paid"] == "cash")).sum()
    assert f"greatest at plan = monthly, paid = cash ({rows} rows)" in whereabouts(spent)
    totals, row = scores_of(spent)[1]["total_sd"], (spent.data.X["paid"] == "cash").idxmax()
    own, tile = map(float, re.findall(r"±(\d+(?:\.\d+)?)", of_picked(spent, (row,))))
    expected = totals[row], by_tile(spent, totals**2)[1, 0] ** 0.5
    assert (own, tile) == pytest.approx(expected, rel=0.01)


def test_early_maps_and_compare_wait_for_no_pass_and_fit_no_stack():
    stack = analysed(customers(200), model=None, members=None)
    rivals = {"Stack": stack, "Forest": stack.but(model="forest")}
    compared = comparison_maps.comparison(stack, rivals)
    for board in (early_board(stack), compared):
        assert all(
            p["figure"] == "early" and p["tiles"]["counts"].sum() == 200 for p in board["panels"]
        )
    assert compared["awaits"] is evaluations.held_out(stack)
    assert not (evaluations.held_out(stack).fraction or stack.model.fitting.fraction)


def test_compare_shows_each_rival_s_own_held_out_rows(left):
    rivals = {name: left.but(model=name) for name in ("forest", "linear")}
    scores = [scores_of(rival)[1] for rival in rivals.values()]
    board = comparison_maps.comparison(left, rivals)
    expected = [by_tile(left, each[kind]) for kind in KINDS[:2] for each in scores]
    assert np.array([panel["means"] for panel in board["panels"]]) == near(np.array(expected))
    assert not board["awaits"]


def test_an_anonymous_map_has_no_tile_or_category_of_a_few_rows():
    table = customers(300)
    table.loc[:1, "plan"] = "secret"
    for axes in (("plan", "use"), ("use", "fee")):
        board = main_board(analysed(table, axes=axes).but(anonymous=True), headline="")
        for panel in board["panels"]:
            counts = panel["tiles"]["counts"]
            assert counts[counts > 0].min() >= 5
            assert np.isnan(panel["means"][counts == 0]).all()
        assert b"secret" not in pack(board)
        assert not len(board["points"]["row"])


@pytest.mark.parametrize("table", [customers(12), pd.concat([customers(3)] * 10)])
def test_too_few_different_rows_get_a_labelled_slice(table):
    table = table.assign(left=np.resize(["no", "yes", "no"], len(table)), plan=table["use"] > 0)
    board = main_board(analysed(table))
    assert board["whatIf"].startswith("What-if")
    assert "levels" in board["panels"][0]


def test_no_row_of_a_scarce_class_is_sampled_away():
    table = customers(8000)
    analysis = analysed(table.assign(left=np.where(table["use"] > 2, "yes", "no")))
    rare = table.index[table["use"] > 2]
    assert rare.isin(analysis.maps.dots).all()
    assert rare.isin(analysis.maps.drawn).all()
    assert len(analysis.maps.dots) < 1000


def test_a_brush_turns_the_rows_into_a_slice_on_the_same_axes():
    for gesture in ({"op": "slice"}, paint(5, 3)):
        ws = opened("wine")
        axes = ws.analysis.maps.axes
        assert ws.analysis.maps.shows_rows
        do(ws, gesture)
        assert (ws.scene.view.hold, ws.analysis.maps.axes) == ("typical", axes)
