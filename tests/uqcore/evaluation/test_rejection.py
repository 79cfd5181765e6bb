from itertools import permutations

import numpy as np
import pytest

import uqcore as uq
from uqcore import evaluation as ev

LINEAR = uq.make_model("linear")
WORLD = uq.WORLDS["gaussians"]


@pytest.fixture(scope="module")
def splits():
    data = WORLD.sample(2000)
    return ev.repeated_splits(LINEAR, data.X, data.y)


@pytest.fixture(scope="module")
def number_splits():
    data = uq.WORLDS["wave"].sample(400)
    return ev.repeated_splits(uq.make_model("gp", task="regression"), data.X, data.y, repeats=5)


@pytest.mark.parametrize("correct", [[1, 1, 0, 0], [0, 0, 1, 1]])
def test_equal_uncertainties_give_a_flat_curve(correct):
    curve = ev.accuracy_rejection(correct, [0.3] * 4)
    assert curve.rejected.tolist() == [0, 0.25, 0.5, 0.75]
    assert curve.accuracy.tolist() == [0.5] * 4
    assert curve.area == 0.5


def test_ties_are_the_average_over_every_order():
    correct, doubt = np.array([1, 0, 1, 1, 0, 0]), np.array([1, 1, 2, 3, 3, 3])
    curves = []
    for order in map(list, permutations(range(6))):
        ranked = correct[order][np.argsort(doubt[order], kind="stable")]
        curves.append([ranked[:kept].mean() for kept in range(6, 0, -1)])
    np.testing.assert_allclose(ev.accuracy_rejection(correct, doubt).accuracy, np.mean(curves, 0))


@pytest.mark.parametrize("pair", [([], []), ([1], [1, 2]), ([2], [1]), ([1], [np.nan]), ("a", "b")])
def test_bad_outcomes_are_refused(pair):
    with pytest.raises(uq.InputError):
        ev.accuracy_rejection(*pair)


def test_curves_lie_between_chance_and_the_oracle(splits, number_splits):
    for found, sign in (ev.rejection_curves(splits), 1), (ev.rejection_curves(number_splits), -1):
        chance, total, oracle = (found.curves[name].mean for name in ("random", "total", "oracle"))
        np.testing.assert_allclose(chance, total[0])
        assert (sign * (oracle - total) >= -1e-12).all()
        assert (sign * (total - chance)[5:] > 0).all()
        assert "best area" in found.sentence


def test_on_noise_rejection_is_not_recommended():
    rng = np.random.default_rng(0)
    noise = ev.repeated_splits(LINEAR, rng.normal(size=(1000, 2)), rng.integers(2, size=1000))
    assert "No kind" in ev.rejection_curves(noise).sentence
    refusal = ev.abstain(noise, target=0.9)
    assert not refusal.reachable
    assert refusal.sentence.startswith("No threshold reaches an accuracy of 90%")


@pytest.mark.parametrize("aim", [{"share": 0.2}, {"target": 0.95}, {"costs": (10, 2)}])
def test_the_promise_holds_on_new_rows(splits, aim):
    plan, new = ev.abstain(splits, **aim), WORLD.sample(20_000, seed=1)
    answers = plan.decide(splits.model.assess(new.X))
    kept, right = answers >= 0, np.array(splits.classes)[answers] == new.y
    assert plan.reachable
    assert plan.handed_over.mean == pytest.approx(1 - kept.mean(), abs=0.03)
    assert plan.after.mean == pytest.approx(right[kept].mean(), abs=0.02)
    if "costs" not in aim:
        assert f"from {plan.before.mean:.0%} to {plan.after.mean:.0%}" in plan.sentence


def test_costs_give_chows_rule(splits):
    """A review pays where the chance of an error is above review / error."""
    plan = ev.abstain(splits, costs=(10, 2))
    assert plan.threshold == pytest.approx(uq.decompose([[[0.2, 0.8]]]).total[0], abs=0.15)
    assert plan.cost_after.mean < plan.cost_before.mean == pytest.approx(10 - 10 * plan.before.mean)
    assert ev.abstain(splits, costs=(1, 5)).handed_over.high == 0


def test_a_threshold_chosen_by_luck_is_not_credited_with_it():
    measured, flattered = [], []
    for rng in np.random.default_rng(0).spawn(20):
        X, y = rng.normal(size=(200, 5)), rng.integers(2, size=200)
        noise = ev.repeated_splits(LINEAR, X, y, repeats=1)
        plan, (split,) = ev.abstain(noise, target=0.99), noise.each
        measured.append(plan.after.mean)
        flattered.append(1 - split.errors[split.assessment.total <= plan.threshold].mean())
    assert np.nanmean(measured) == pytest.approx(0.5, abs=0.08)
    assert np.mean(flattered) > np.nanmean(measured) + 0.05


def test_tied_cases_are_not_parted():
    flat = ev.repeated_splits(LINEAR, np.zeros((100, 1)), [0, 1] * 50, repeats=1)
    plan = ev.abstain(flat, share=0.2)
    assert (plan.reachable, plan.handed_over.mean) == (False, 0)
    assert "tie" in plan.sentence


def test_none_and_all(splits):
    none, every = ev.abstain(splits, share=0), ev.abstain(splits, share=1)
    assert none.after.mean == pytest.approx(none.before.mean)
    assert every.handed_over.mean == 1
    assert "nan" not in every.sentence
    assert ev.abstain(splits, target=0.5).threshold == np.inf


def test_a_model_with_more_rows_needs_its_own_threshold(splits):
    data, plan = WORLD.sample(2000), ev.abstain(splits, "epistemic", share=0.2)
    doubt = uq.make_model("linear").fit(data.X, data.y).assess(data.X).epistemic
    assert (doubt > plan.threshold).mean() < plan.handed_over.low


def test_a_target_error_in_regression(number_splits):
    plan = ev.abstain(number_splits, target=0.3)
    assert plan.after.mean == pytest.approx(0.3, abs=0.04)
    assert "lowers RMSE" in plan.sentence


@pytest.mark.parametrize(
    "aim", [{}, {"share": 0.1, "target": 0.9}, {"share": 20}, {"target": 90}, {"costs": (1, -1)}]
)
def test_bad_aims_are_refused(splits, aim):
    with pytest.raises(uq.InputError):
        ev.abstain(splits, **aim)


def test_splits_without_a_mistake_do_not_count_against_the_uncertainty():
    data = uq.WORLDS["gaussians"].sample(150, noise=0.45)
    splits = ev.repeated_splits(uq.make_model("linear"), data.X, data.y)
    assert 3 < sum(split.errors.any() for split in splits.each) < len(splits.each) - 3
    assert "has the best area" in ev.rejection_curves(splits).sentence
