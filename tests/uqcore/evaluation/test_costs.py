import re

import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from tests.uqcore.evaluation.made_up import assessed, drawn, held_out
from uqcore import evaluation as ev

MATRIX = np.array([[0, 1, 4], [8, 0, 2], [60, 20, 0]])
DISTORTIONS = {"calibrated": (1, 1), "bold": (3, 1), "timid": (0.3, 1), "biased": (1, [9, 1, 0.1])}


def distorted(truth, power, weights):
    odds = truth**power * (np.ones(3) * weights)[: truth.shape[1]]
    return assessed(odds / odds.sum(axis=1, keepdims=True))


def expected_costs(truth, matrix, review):
    """A column for each answer, and a last one, which -1 picks, for a review."""
    return np.c_[truth @ matrix, np.full(len(truth), np.inf if review is None else review)]


@pytest.fixture(scope="module")
def three():
    truth, y = drawn(2000, [0.7, 0.2, 0.1])
    return held_out(assessed(truth), y)


@pytest.mark.parametrize("review", [None, 0.7])
@pytest.mark.parametrize("distortion", DISTORTIONS.values(), ids=DISTORTIONS)
@pytest.mark.parametrize("shares", [[0.9, 0.1], [0.7, 0.2, 0.1]])
def test_the_rule_costs_about_what_bayes_rule_does(shares, distortion, review):
    matrix = MATRIX[: len(shares), : len(shares)]
    truth, y = drawn(8000, shares, apart=1.5)
    plan = ev.abstain(held_out(distorted(truth, *distortion), y), costs=(matrix, review))
    new, _ = drawn(20_000, shares, seed=1, apart=1.5)
    each = expected_costs(new, matrix, review)
    paid = each[np.arange(len(new)), plan.decide(distorted(new, *distortion))].mean()
    assert paid < 1.08 * each.min(axis=1).mean()
    assert plan.cost_after.mean == pytest.approx(paid, rel=0.12)


def test_a_cost_rule_agrees_with_brute_force():
    rule, (truth, _) = (
        ev.CostRule(MATRIX, 1.0, np.ones(3), np.zeros(3)),
        drawn(300, [0.6, 0.3, 0.1]),
    )
    for row, action in zip(truth, rule.decide(truth), strict=True):
        options = {k: sum(p * MATRIX[true, k] for true, p in enumerate(row)) for k in range(3)}
        options[-1] = 1.0
        assert action == min(options, key=options.get)
    assert rule.decide(truth.reshape(20, 15, 3)).ravel().tolist() == rule.decide(truth).tolist()


def test_the_stated_threshold_is_the_rules_own_and_near_the_known_one():
    truth, y = drawn(20_000, [0.95, 0.05], apart=1.5)
    plan = ev.abstain(held_out(assessed(truth), y), costs=({"B": 49}, None))
    stated = float(re.search(r"probability of 'B' is above ([\d.]+)%", plan.sentence)[1]) / 100
    assert stated == pytest.approx(1 / 50, rel=0.2)
    around = np.array([0.98, 1.02]) * stated
    assert plan.decide(assessed(np.c_[1 - around, around])).tolist() == [0, 1]
    assert "review everything" not in plan.cost_per_case


@pytest.mark.parametrize("costs", [(1000, 2), (10, 2), (1, 5), (3, 0), (0, 1), ({"B": 50}, 0.9)])
@pytest.mark.parametrize("forward", [False, True])
def test_no_simple_policy_is_cheaper(costs, forward):
    for seed in range(4):
        truth, y = drawn(150, [0.8, 0.2], seed)
        found = distorted(truth if seed else truth[::-1], 4, 1)  # the first is confident noise
        plan = ev.abstain(held_out(found, y, forward=forward), costs=costs)
        judged = slice(30 * forward, None)
        error = np.array([1, 50])[y] if isinstance(costs[0], dict) else costs[0]
        answers = found.mean.argmax(axis=1), 0, 1
        plain, *constant = ((error * (y != each))[judged].mean() for each in answers)
        assert plan.cost_before.mean == pytest.approx(plain)
        assert plan.cost_after.mean <= min(plain, *constant, costs[1]) + 1e-12
        assert plan.cost_after.mean == min(plan.cost_per_case.values())


def test_the_fallback_is_the_rule_that_is_applied():
    truth, y = drawn(300, [0.5, 0.5], apart=0.5)
    plan = ev.abstain(held_out(assessed(truth), y), costs=(1000, 2))
    assert plan.cost_after.mean == 2
    assert (plan.decide(assessed([[1, 0], [0.5, 0.5]])) == -1).all()
    assert "review every case" in plan.sentence


def test_regression_hands_over_where_the_expected_error_costs_more_than_a_review():
    rng = np.random.default_rng(0)
    sd = rng.uniform(0.1, 4, 20_000)
    held = held_out(assessed(0 * sd, sd**2), rng.normal(0, sd))
    plan = ev.abstain(held, costs=(5, 8))
    assert np.sqrt(plan.threshold) == pytest.approx(8 / 5 / np.sqrt(2 / np.pi), rel=0.12)
    assert plan.condition == f"total uncertainty is above ±{np.sqrt(plan.threshold):.3g}"
    np.testing.assert_array_equal(plan.decide(assessed([7, 7], np.array([1, 16]))), [7, np.nan])
    for review in (0.01, 0.5, 8, 100, None):
        few = ev.abstain(
            held_out(assessed(0 * sd[:60], sd[60:120]), held.y[:60]), costs=(5, review)
        )
        assert few.cost_after.mean <= min(review or np.inf, 5 * np.abs(held.y[:60]).mean() + 1e-9)


def test_every_way_to_write_costs_means_the_same(three):
    matrix = [[0, 1, 1], [5, 0, 5], [30, 9, 0]]
    ways = [
        {"B": 5, "C": 9, ("C", "A"): 30},
        {("C", "A"): 30, ("C", "B"): 9, ("B", "A"): 5, ("B", "C"): 5},
        pd.DataFrame(matrix, list("ABC"), list("ABC")).iloc[::-1, [1, 0, 2]],
    ]
    expected = ev.abstain(three, costs=(matrix, np.inf))
    for error in ways:
        assert ev.abstain(three, costs=(error, None)).cost_per_case == expected.cost_per_case
    scaled = ev.abstain(three, costs=(np.multiply(matrix, 100), None))
    pd.testing.assert_frame_equal(scaled.by_class, expected.by_class)


@pytest.mark.parametrize(
    "costs",
    [
        *[5, (1,), {"A": 1, "B": 2}, (np.inf, 1), (np.nan, 1), (1, np.nan), ("dear", 1), (None, 1)],
        *[({"Z": 2}, 1), ({("A", "B", "C"): 2}, 1), ({"A": -1}, 1), (np.ones((2, 2)), 1), (1, [2])],
    ],
)
def test_bad_costs_are_refused(three, costs):
    with pytest.raises(uq.InputError):
        ev.abstain(three, costs=costs)


@pytest.mark.parametrize("aim", [{"share": 0.2}, {"target": 0.99}, {"costs": ({"B": 30}, 0.5)}])
def test_the_sentence_leads_with_the_rare_class_and_counts_it_rightly(aim):
    truth, y = drawn(5000, [0.96, 0.04], apart=1.5)
    plan = ev.abstain(held_out(assessed(truth), y), target_name="fault", **aim)
    pattern = r"On held-out rows, the rule misses (\d+) of (\d+) rows where 'fault' is 'B', "
    pattern += r"against (\d+) with plain predictions\. It hands over (\d+) and catches (\d+)\."
    missed, rows, before, handed, caught = map(int, re.match(pattern, plan.sentence).groups())
    assert (rows, before) == ((y == 1).sum(), ((y == 1) & (truth[:, 1] < 0.5)).sum())
    assert caught + handed + missed == rows
    applied = plan.decide(assessed(truth))[y == 1]
    counts = [(applied == action).sum() for action in (1, -1, 0)]
    assert [caught, handed, missed] == pytest.approx(counts, abs=8)
    assert plan.by_class["false_alarms"].sum() == plan.by_class["wrong"].sum()


def test_going_forward_a_threshold_is_judged_on_later_rows():
    variance = np.linspace(1, 2, 500)  # every row is less certain than all before it
    found = assessed(0 * variance, variance)
    plan = ev.abstain(held_out(found, np.ones(500), forward=True), share=0.2)
    assert plan.handed_over.mean == 1
    assert plan.sentence.startswith("On later rows")
    assert "20% of earlier rows" in plan.headline
    mixed = ev.abstain(held_out(found, np.ones(500)), share=0.2)
    assert mixed.handed_over.mean == pytest.approx(0.2, abs=0.01)


def test_a_doubtful_new_case_is_reviewed_though_no_held_out_one_was():
    y = np.arange(400) % 2
    plan = ev.abstain(held_out(assessed(np.eye(2)[y]), y), costs=(100, 2))
    assert plan.cost_after.mean == plan.handed_over.mean == 0
    assert plan.decide(assessed([[0.5, 0.5], [0, 1]])).tolist() == [-1, 1]
