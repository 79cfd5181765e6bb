import io

import numpy as np
import pandas as pd
import pytest

from app.captions.decisions import costs_given, coverage_range, range_of
from app.plot import decisions as charts
from app.sharing import scored_rows
from app.sharing.listed_rows import how_decided
from app.state import decisions, evaluations
from app.state.analysis import Analysis
from app.state.scene import Scene
from app.state.sources import UPLOAD, Upload
from tests.app.test_cli import SAMPLES

QUICK = "--model", "linear"
CHURN = "score", SAMPLES / "churn.csv", "--target", "outcome", *QUICK
DELIVERIES = "score", SAMPLES / "deliveries.csv", "--target", "minutes", "--model", "gp"


@pytest.fixture
def score(run):
    def score(*arguments, **reading):
        code, out, err = run(*arguments)
        assert code == 0, err
        return pd.read_csv(io.BytesIO(out), **reading), err

    return score


def assessed(source, upload=None, **settings):
    analysis = Analysis.of(Scene.of(source, **{"model": "linear"} | settings), upload)
    return analysis, evaluations.held_out(analysis).advance()


def test_the_columns_do_what_the_options_ask(score):
    table, err = score(*CHURN, "--share", 0.35, "--coverage", 0.8)
    handed = table.decision == "hand over"
    assert handed.mean() == pytest.approx(0.35, abs=0.01)
    assert table.total[handed].min() > table.total[~handed].max()
    assert table.decision[~handed].equals(table.prediction[~handed])
    for name, rows in table.groupby("outcome"):
        assert rows["set"].str.contains(name).mean() == pytest.approx(0.8, abs=0.015)
    assert "Asked for 80% of each class" in err


@pytest.mark.parametrize("source", ["churn", "penguins"])
def test_a_share_s_headline_counts_the_rows_that_are_handed_over(source):
    analysis, held_out = assessed(source, share=0.3)
    plan = decisions.abstention(analysis, held_out)
    handed = plan.hands_over(held_out.assessment)
    assert plan.handed_over.mean == handed.mean()
    by_class = np.bincount(held_out.y, handed)
    assert plan.by_class["handed_over"].tolist() == by_class.tolist()


def test_the_costs_are_stated_and_so_is_that_nobody_reviews():
    own = (("left", "stayed", 20.0),)
    costs = {"error_costs": own, "error_cost": 2.0, "review_cost": decisions.NO_REVIEW}
    analysis, held_out = assessed("churn", rule="costs", **costs)
    rules = scored_rows.rules_of(analysis, held_out)
    assert rules[0].cost_rule.error_costs.tolist() == [[0, 20], [2, 0]]
    assert costs_given(analysis) == (
        "'left' taken for 'stayed' costs 20; any other error costs 2; no case is reviewed."
    )
    assert not rules[0].hands_over(held_out.assessment).any()
    assert how_decided(analysis, rules).startswith("No row is handed over.")


def test_a_cost_makes_the_decisions_cheaper_than_the_predictions(score):
    table, err = score(*CHURN, "--cost", "left", "stayed", 20)
    table = table.dropna(subset="outcome")
    price = np.where(table.outcome == "left", 20, 1)
    ours, plain = ((price * (table[c] != table.outcome)).mean() for c in ("decision", "prediction"))
    assert ours < plain / 2
    assert f"against {plain:.3g} with plain predictions" in err
    assert "hand over" not in set(table.decision)


def test_regression_names_its_units(score):
    table, err = score(*DELIVERIES, "--predict", SAMPLES / "deliveries.csv")
    assert list(table)[-11:] == [
        *("prediction", "total", "aleatoric", "epistemic", "unfamiliar", "decision"),
        *("lower", "upper", "total_sd", "aleatoric_sd", "epistemic_sd"),
    ]
    np.testing.assert_allclose(table.epistemic_sd**2, table.epistemic, rtol=1e-5)
    assert table.minutes.between(table.lower, table.upper).mean() == pytest.approx(0.9, abs=0.03)
    kept = table[table.decision != "hand over"]
    np.testing.assert_allclose(kept.decision.astype(float), kept.prediction)
    assert "are variances" in err


def test_identifiers_survive_verbatim(score):
    table = pd.read_csv(SAMPLES / "churn.csv").assign(customer_id=[f"{i:05}" for i in range(900)])
    table.loc[:9, "outcome"] = None
    table.to_csv("own.csv", index=False)
    for more in ((), ("--predict", "own.csv")):
        scored, _ = score("score", "own.csv", "--target", "outcome", *QUICK, *more, dtype=str)
        assert scored.customer_id.tolist() == table.customer_id.tolist()
        assert scored[["decision", "set"]].notna().all(axis=None)


def test_a_table_too_small_to_hold_rows_out_still_scores_new_ones(score):
    pd.DataFrame({"x": [0.5, 1.5, 7.5, 8.5], "y": list("aabb")}).to_csv("tiny.csv", index=False)
    table, err = score("score", "tiny.csv", "--target", "y", *QUICK, "--predict", "tiny.csv")
    assert table.prediction.tolist() == list("aabb")
    assert "decision" not in table
    assert "decision and set are left out" in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([*CHURN, "--share", 20], "--share must be from 0 to 0.9"),
        ([*CHURN, "--coverage", "nan"], "--coverage must"),
        ([*CHURN, "--review-cost", -1], "--review-cost must"),
        ([*CHURN, "--share", 0.1, "--error-cost", 5], "not both"),
        ([*CHURN, "--cost", "gone", "stayed", 5], "'left', 'stayed'"),
        ([*CHURN, "--cost", "left", "left", 5], "must differ"),
        ([*CHURN, "--cost", "left", "stayed", "dear"], "COST"),
        ([*DELIVERIES, "--cost", 1, 2, 5], "--error-cost"),
        ([*CHURN, "--group", "plan", "--no-group"], "not allowed"),
    ],
)
def test_a_bad_option_is_one_line(run, arguments, words):
    code, out, err = run(*arguments)
    assert (code > 0, out, err.count("\n")) == (True, b"", 1)
    assert words in err


def test_downloads_number_the_rows_that_have_no_identifier_and_name_variances():
    table = scored_rows.scored(*assessed("wave", rows=60, model="gp"))
    assert table["row"].tolist() == list(range(1, 61))
    assert not {"total", "aleatoric", "epistemic"} & set(table)
    np.testing.assert_allclose(table.total_sd**2, table.total_variance)
    upload = Upload("churn.csv", (SAMPLES / "churn.csv").read_bytes())
    named = scored_rows.scored(*assessed(UPLOAD, upload, target="outcome"))
    assert named.columns[0] == "customer_id"


def test_a_scene_gives_each_error_its_cost_and_ignores_other_classes():
    costs = ("B", "A", 50.0), ("gone", "A", 7.0)
    settings = {"rule": "costs", "error_cost": 1.0, "review_cost": decisions.NO_REVIEW}
    found = decisions.abstention(*assessed("gaussians", error_costs=costs, **settings))
    wrong = found.by_class["wrong"]
    assert found.cost_after.mean == pytest.approx((wrong["A"] + 50 * wrong["B"]) / 300)
    assert list(charts.costs(found).data[0].y) == [
        "this rule",
        "review nothing",
        "plain predictions",
    ]


def test_charts_show_the_counts_and_no_range_has_equal_ends():
    analysis, held_out = assessed("diagnosis", coverage=0.99, rows=60, noise=0.25)
    found, sets = decisions.abstention(analysis, held_out), decisions.conformal(analysis, held_out)
    np.testing.assert_allclose(sum(bar.x for bar in charts.outcomes(found).data), 1)
    np.testing.assert_array_equal(charts.class_coverage(sets).data[0].x, sets.class_coverage)
    assert range_of(analysis, found) == coverage_range(sets) == ""
