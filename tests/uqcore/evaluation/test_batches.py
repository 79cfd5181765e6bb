"""A batch's changes are named and measured, and one from the same source raises no alarm."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from sklearn.metrics import accuracy_score, recall_score, root_mean_squared_error

import uqcore as uq
from uqcore import evaluation as ev
from uqcore.evaluation.diagnosis.batches.shifts import _p_differs, shift_of

GP = uq.make_model("gp")


def customers(rows, seed, task="classification"):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "price": rng.gamma(9, 8, rows),
            "calls": rng.poisson(2, rows),
            "contract": rng.choice(["monthly", "yearly", "two years"], rows, p=[0.6, 0.3, 0.1]),
            "hours": np.where(rng.random(rows) < 0.05, np.nan, rng.normal(20, 5, rows)),
            "town": [f"t{n}" for n in rng.zipf(1.6, rows)],
        }
    )
    score = X.calls + 2 * X.contract.eq("monthly") + rng.normal(0, 0.7, rows)
    return X, score if task == "regression" else score.gt(4.3).map({True: "left", False: "stayed"})


@pytest.fixture(scope="module")
def check():
    X, y = customers(800, 0)
    held = ev.out_of_fold(GP, X, y)
    return lambda *new: ev.check_batch(GP, X, y, *new, held_out=held)


def test_dearer_prices_and_a_new_contract(check):
    new, _ = customers(500, 1)
    new["price"] *= 1.3
    new.loc[:49, "contract"] = "flexible"
    batch = check(new[new.columns[::-1]])
    assert (set(batch.columns), batch.alarm) == ({"price", "contract"}, True)
    assert batch.new_categories["contract"].to_dict() == {"flexible": 50}
    old, y = customers(800, 0)
    fitted = uq.make_model("gp").fit(old, y)
    assert batch.unfamiliar == fitted.unfamiliar(new)["row"].nunique() / 500 >= 0.1
    epistemic = batch.figures.loc["epistemic"]
    assert epistemic["new"] == pytest.approx(fitted.assess(new).epistemic.mean())
    assert epistemic["worse"]
    assert f"from {old.price.median():.1f} to {new.price.median():.1f}" in batch.sentence
    assert "10% of rows have the new category 'flexible'" in batch.sentence
    shares = batch.shifts[batch.columns.index("price")].shares
    low, high = map(float, shares.index[3].split(" to under "))
    assert shares.sum().tolist() == pytest.approx([1, 1])
    assert shares.iloc[3].tolist() == [
        t.price.between(low, high, "left").mean() for t in (old, new)
    ]


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        ("hours", lambda c: c.mask(c.index % 3 == 0), "blank cells rose"),
        ("hours", lambda c: 20 + 2.5 * (c - 20), "the share under"),
        ("calls", lambda c: c + 1, "the median rose from 2.00 to 3.00 (+50%)"),
        ("contract", lambda c: c.replace("yearly", "monthly"), "'yearly' fell from 30% to 0%"),
    ],
)
def test_each_kind_of_change_is_said_as_it_is(column, change, words):
    old, new = (customers(4000, seed)[0][column] for seed in (0, 1))
    assert shift_of(old, new, None, 0.01) is None
    assert words in shift_of(old, change(new), None, 0.01).sentence


def test_shares_are_compared_by_fisher_s_test():
    exact = fisher_exact([[30, 170], [25, 55]], "less").pvalue
    assert _p_differs(np.array([30]), np.array([25]), [200, 80], 1)[0] == pytest.approx(2 * exact)


def test_a_change_too_small_to_matter_is_none_on_any_number_of_rows():
    old, new = (pd.Series(np.random.default_rng(s).normal(s / 20, 1, 100_000)) for s in (0, 1))
    assert shift_of(old, new, None, 0.01) is None


def test_new_subjects_are_not_taken_for_a_change():
    units, alarms = np.arange(1200) // 40, np.zeros(2)
    for seed in range(20):
        old, new = map(pd.Series, np.random.default_rng(seed).normal(size=(2, 30))[:, units])
        alarms += [shift_of(old, new, own, 0.01) is not None for own in (units, None)]
    assert alarms[0] <= 1 and alarms[1] >= 15


def test_labels_give_the_real_figures(check):
    new, y = customers(600, 2)
    y = y.mask(y.index % 4 == 0, y.map({"left": "stayed", "stayed": "left"})).mask(y.index < 100)
    batch = check(new, y)
    said = np.array(["left", "stayed"])[batch.assessment.mean.argmax(axis=1)][100:]
    figures = batch.figures
    assert (batch.labelled, batch.columns, batch.alarm) == (500, [], True)
    assert figures["new"]["accuracy"] == pytest.approx(accuracy_score(y[100:], said))
    assert figures["new"]["recall"] == pytest.approx(recall_score(y[100:], said, pos_label="left"))
    assert figures["worse"][["accuracy", "coverage"]].all()
    assert figures["promised"]["coverage"] == 0.9
    assert batch.headline.endswith("worse than promised.")


def test_an_unknown_class_is_an_error_and_training_rows_do_not_count(check):
    (old, y), (new, new_y) = customers(800, 0), customers(100, 3)
    plain = check(new, new_y).figures["new"]
    again = check(pd.concat([old, new]), pd.concat([y, new_y]))
    assert (again.repeated, again.labelled) == (800, 100)
    assert again.figures["new"]["accuracy"] == plain["accuracy"]
    other = check(new, ["paused"] * 99 + ["left"]).figures["new"]
    assert max(other["accuracy"], other["coverage"]) <= 0.011


def test_regression_on_arrays():
    X, y = customers(400, 0, "regression")
    X, model = X[["price", "calls"]].to_numpy(), uq.make_model("gp", "regression")
    new_y = y[300:] + 3
    batch = ev.check_batch(model, X[:300], y[:300], X[300:], new_y, level=0.8)
    held = ev.out_of_fold(model, X[:300], y[:300])
    low, high = ev.conformal_sets(held, 0.8).sets(batch.assessment).T
    assert batch.figures.loc["RMSE"].tolist() == pytest.approx(
        [ev.quality(held).score, root_mean_squared_error(new_y, batch.assessment.mean), True]
    )
    assert batch.figures["new"]["coverage"] == pytest.approx(new_y.between(low, high).mean())
    assert batch.bias == pytest.approx((batch.assessment.mean - new_y).mean())
    assert "too low on average" in batch.sentence and "median rose" in batch.target.sentence


def test_later_dates_are_no_change_but_earlier_ones_are():
    def dated(seed, start):
        X, y = customers(300, seed)
        days = pd.to_timedelta(np.random.default_rng(seed).integers(0, 300, 300), "D")
        return X.assign(applied=pd.Timestamp(start) + days), y

    old, model = dated(0, "2024-01-01"), uq.make_model("linear")
    assert ev.check_batch(model, *old, dated(1, "2024-11-01")[0]).columns == []
    (shift,) = ev.check_batch(model, *old, dated(1, "2023-06-01")[0]).shifts
    assert shift.shares.index[1] == "2023-07-01 to before 2023-09-01"


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda X, y: (X.drop(columns="calls"),), "lack 'calls'"),
        (lambda X, y: (X, y[:3]), "new_y"),
        (lambda X, y: (X, y.eq("left")), "the classes are"),
        (lambda X, y: (X.assign(price="dear"),), "'price'"),
    ],
)
def test_mistakes_are_named(check, spoil, words):
    with pytest.raises(uq.InputError, match=words):
        check(*spoil(*customers(20, 1)))


def test_the_same_source_raises_no_alarm(check):
    assert sum(not check(*customers(300, seed)).alarm for seed in range(1, 21)) >= 18


@pytest.mark.study
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_nor_does_it_with_the_default_model_and_fresh_training_rows(task):
    quiet = 0
    for seed in range(20):
        old, new = customers(2000, seed, task), customers([200, 3000][seed % 2], seed + 50, task)
        quiet += not ev.check_batch(uq.make_model(task=task), *old, *new).alarm
    print(task, quiet)
    assert quiet >= 18
