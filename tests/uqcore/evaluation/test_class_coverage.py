import re

import numpy as np
import pytest

import uqcore as uq
from tests.uqcore.evaluation.made_up import assessed, drawn, held_out
from uqcore import evaluation as ev
from uqcore.evaluation.decisions.conformal_quantiles import subject_threshold


def fresh_coverage(name, seed, rows=1500, balance=0.03):
    """Each class's coverage on new rows, scored by the model of all rows, and as it was stated."""
    world, model = uq.WORLDS["gaussians"], uq.make_model(name)
    data, new = (world.sample(n, balance=balance, seed=s) for n, s in [(rows, seed), (20_000, 999)])
    held = ev.out_of_fold(model, data.X, data.y)
    found, y = model.fit(data.X, data.y).assess(new.X), (new.y == "B").to_numpy(int)

    def by_class(conformal):
        return np.bincount(y, conformal.sets(found)[np.arange(len(y)), y]) / np.bincount(y)

    each = ev.conformal_sets(held)
    return by_class(each), by_class(ev.conformal_sets(held, by_class=False)), each.class_coverage


def test_a_rare_class_is_covered_on_new_rows_which_marginal_sets_miss():
    each, marginal, stated = np.mean([fresh_coverage("linear", seed) for seed in range(10)], axis=0)
    assert each == pytest.approx([0.9, 0.9], abs=0.04)
    assert stated == pytest.approx(each, abs=0.04)
    assert marginal.min() < 0.2


@pytest.mark.study
@pytest.mark.parametrize("name", ["linear", "forest", "gp", "stack"])
def test_thresholds_carry_over_to_the_model_of_all_rows(name):
    each, marginal, _ = np.stack([fresh_coverage(name, seed) for seed in range(20)], axis=1)
    print(name, each.mean(axis=0), each.std(axis=0), marginal.mean(axis=0))
    assert each.mean(axis=0).min() > 0.87


def test_each_threshold_is_the_quantile_of_its_class_in_all_folds():
    truth, y = drawn(600, [0.8, 0.15, 0.05])
    found = ev.conformal_sets(held_out(assessed(truth), y), 0.8)
    for code in range(3):
        scores = np.sort(1 - truth[y == code, code])
        assert found.threshold[code] == scores[int(np.ceil((len(scores) + 1) * 0.8)) - 1]
    sets = found.sets(assessed(truth))
    assert found.size.mean == pytest.approx(sets.sum(axis=1).mean())
    assert found.by_class["in_other_sets"]["C"] == pytest.approx(sets[y != 2, 2].mean())


def test_coverage_is_measured_on_rows_that_did_not_set_the_threshold():
    y = np.repeat([1.0, 1, 1, 1, 9], 20)  # one fold errs more than any other
    found = ev.conformal_sets(held_out(assessed(0 * y, 1.0), y, folds=np.arange(100) // 20))
    assert (found.threshold, found.coverage.mean) == (9, 0.8)


@pytest.mark.parametrize("rare", [0, 1, 8, 9, 10, 12])
def test_a_class_is_said_never_to_be_ruled_out_exactly_if_it_never_is(rare):
    y = np.r_[np.ones(rare, int), np.zeros(200, int)]
    chance = np.random.default_rng(0).uniform(0, 0.5, len(y)) + 0.4 * y
    found = ev.conformal_sets(held_out(assessed(np.c_[1 - chance, chance]), y))
    always = found.sets(assessed([[1, 0]]))[0, 1]
    assert always == (rare < 9) == ("never ruled out" in found.sentence)
    assert always == (f"needs 9 held-out rows for each class. 'B' has {rare}," in found.sentence)
    assert not rare or (found.class_coverage[1] == 1) == always


@pytest.mark.parametrize("by_class", [True, False])
@pytest.mark.parametrize("call", [ev.out_of_fold, ev.repeated_splits])
@pytest.mark.parametrize("rows", [20, 60, 120])
def test_the_sentence_is_about_the_predictor_that_is_returned(rows, call, by_class):
    data, new = (uq.WORLDS["gaussians"].sample(n, seed=n) for n in (rows, 2000))
    splits = call(uq.make_model("linear"), data.X, data.y)
    found = ev.conformal_sets(splits, 0.95, by_class=by_class)
    sets = found.predict(new.X)
    assert ("nothing can be ruled out" in found.sentence) == sets.all()
    single = float(re.search(r"([\d.]+)% name a single class", found.sentence)[1]) / 100
    assert single == pytest.approx((sets.sum(axis=1) == 1).mean(), abs=0.2)


def test_with_one_row_each_subjects_are_rows():
    scores = np.random.default_rng(0).random(39)
    for level in (0.5, 0.8, 0.9, 0.95, 0.975, 0.99):
        expected = ev.conformal_threshold(scores, level)
        assert subject_threshold(scores, np.arange(39), level) == expected


def test_more_rows_of_the_same_subjects_are_no_more_evidence():
    """Each subject has one error of its own, so a new one ranks anywhere among the 14."""
    subjects = np.repeat(np.arange(14), 50)
    y = subjects + 1.0
    held = held_out(assessed(0 * y, 1.0), y, subjects=subjects)
    found = ev.conformal_sets(held, 0.9)
    assert found.threshold == 14  # counting rows would give 13, which covers 13 of 15 ranks
    assert "rows of a new 'patient'" in found.sentence
    assert "needs 19 subjects in 'patient'" in ev.conformal_sets(held, 0.95).sentence


def test_going_forward_the_shortfall_is_measured_and_said():
    rng = np.random.default_rng(0)
    steady = rng.normal(size=2000)
    drifting = steady * np.geomspace(1, 30, 2000)
    found = ev.conformal_sets(held_out(assessed(0 * steady, 1.0), drifting, forward=True))
    errors = np.abs(drifting)
    hits = [
        errors[start : start + 400] <= ev.conformal_threshold(errors[:start], 0.9)
        for start in range(400, 2000, 400)
    ]
    assert found.coverage.mean == np.mean(hits) < 0.7
    assert f"{np.mean(hits):.0%} of later rows" in found.headline
    assert "falls short of 90%" in found.headline
    calm = ev.conformal_sets(held_out(assessed(0 * steady, 1.0), drifting[::-1], forward=True))
    assert "falls short" not in calm.sentence
    assert "Time voids the guarantee" in calm.sentence


def test_rolling_splits_are_judged_forward_too():
    day = np.random.default_rng(0).permutation(600)
    y = np.random.default_rng(1).normal(size=600) * np.exp(day / 100)
    model, X = uq.make_model("forest", task="regression", n_members=5), (day % 7)[:, None]
    rolling = ev.repeated_splits(model, X, y, time=day, repeats=4)
    assert ev.conformal_sets(rolling).calibration_rows == len(rolling.each[0].rows)
    judged = ev.abstain(rolling, share=0).before.mean
    later = np.concatenate([split.errors for split in rolling.each[:-1]])
    assert judged == pytest.approx(np.sqrt(later.mean()))


def test_columns_keep_awkward_class_names_apart():
    truth, y = drawn(900, [0.4, 0.3, 0.3], apart=1)
    names = ("a, b", "hand over", 'x"')
    held = held_out(assessed(truth), y, classes=names)
    rules = ev.abstain(held, share=0.3), ev.conformal_sets(held, 0.95)
    new = assessed([[0, 1, 0], [1 / 3] * 3, [1, 0, 0]])
    new.total[2] = np.nan
    frame = ev.decision_frame(new, names, *rules)
    assert frame[:2].to_numpy().tolist() == [
        ["hand over", "{hand over}"],
        ["hand over′", '{"a, b", hand over, "x"""}'],
    ]
    assert frame.iloc[2].isna().all()
