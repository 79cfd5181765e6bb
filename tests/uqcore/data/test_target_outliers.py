"""A mistyped target is named and left out. A real extreme value is not."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from uqcore import evaluation as ev
from uqcore.data.editing import edit
from uqcore.data.roles import prepare
from uqcore.data.target_outliers import mistyped

MODELS = ["stack", "gp", "forest", "deep-ensemble"]
TYPOS = {
    "one": [9999],
    "negative": [-9999],
    "point slipped right": [1034],
    "point slipped left": [10.34],
    "several": [9999, -9999, 1034, 987, 1.7e308],
    "a frequent code": [-999] * 100,
    "a positive code": [999] * 15,
}
HEAVY_TAILS = {
    "log-normal": lambda x, rng: rng.lognormal(x, 2),
    "Pareto": lambda x, rng: 1 + rng.pareto(1.2, len(x)),
    "Student": lambda x, rng: x + rng.standard_t(2, len(x)),
    "mostly zero": lambda x, rng: rng.poisson(np.exp(2 + x)) * (rng.random(len(x)) < 0.1),
    "claims": lambda x, rng: rng.lognormal(7, 1.5, len(x)) * (rng.random(len(x)) < 0.05),
    "small counts": lambda x, rng: rng.poisson(0.3 * np.exp(x)),
    "a fixed payout": lambda x, rng: np.where(rng.permutation(len(x)) < 0.03 * len(x), 5000, x),
}


def table(typos=(), rows=500, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["x0", "x1", "x2"])
    y = (100 + 10 * X.x0 + 2 * rng.normal(size=rows)).to_numpy(copy=True)
    y[7 : 7 + len(typos)] = typos
    return X, y


@pytest.mark.parametrize("typos", TYPOS.values(), ids=TYPOS)
def test_typos_are_found_in_any_order_of_the_rows(typos):
    X, y = table(typos)
    found = mistyped(X, y)
    assert np.flatnonzero(found).tolist() == list(range(7, 7 + len(typos)))
    assert (mistyped(X[::-1], y[::-1]) == found[::-1]).all()


@pytest.mark.parametrize("target", HEAVY_TAILS.values(), ids=HEAVY_TAILS)
@pytest.mark.parametrize("tables", [20, pytest.param(500, marks=pytest.mark.study)])
def test_heavy_tails_keep_their_rows(target, tables):
    alarms = 0
    for seed in range(tables):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(300, 3))
        alarms += mistyped(X, target(X[:, 0], rng).astype(float)).any()
    assert alarms <= 1 + tables / 200


def test_a_price_that_ends_in_nines_is_no_code_if_the_features_explain_it():
    X, y = table([999] * 30)
    assert not mistyped(X.assign(plan=np.where(y == 999, "gold", "basic")), y).any()


@pytest.mark.parametrize("rows", [3, 6, 30])
def test_a_rare_mode_that_the_features_explain_stays(rows):
    X, y = table()
    flagged = X.index < rows
    assert not mistyped(X.assign(plan=np.where(flagged, "gold", "basic")), y + 2000 * flagged).any()


def test_an_extreme_row_may_have_an_extreme_target():
    X, y = table([1100])
    X.loc[7, "x0"] = 100
    assert not mistyped(X, y).any()


@pytest.mark.parametrize("name", MODELS)
def test_the_fit_is_that_without_the_row(name):
    X, y = table([9999])
    with pytest.warns(uq.OutlierWarning, match="9999 at position 7"):
        model = uq.make_model(name, "regression").fit(X, y)
    assert model.outliers_.tolist() == [7]
    found = model.assess(X)
    clean = uq.make_model(name, "regression").fit(X.drop(index=7), np.delete(y, 7)).assess(X)
    np.testing.assert_allclose([found.mean, found.total], [clean.mean, clean.total])


@pytest.mark.parametrize("name", MODELS)
def test_the_row_is_scored_but_not_judged(name):
    held = ev.out_of_fold(uq.make_model(name, "regression"), *table([9999]), folds=3)
    assert held.done.all()
    assert "9999 at position 7" in held.notes[0]
    found = ev.quality(held)
    assert (found.rows, found.learned) == (499, True)
    assert found.score < 4 < found.baseline_score < 12


def test_the_verdict_is_that_without_the_row():
    X, y = table([9999], rows=200)
    model = uq.make_model("forest", "regression")
    found, clean = ev.diagnose(model, X, y), ev.diagnose(model, X.drop(index=7), np.delete(y, 7))
    assert found.sentence == clean.sentence
    assert len(found.notes) == 1
    assert "9999" in found.notes[0]


@pytest.mark.parametrize("keep", [(), ("y",)])
def test_prepare_names_the_cell_and_its_choice_holds(keep):
    X, y = table([9999])
    data = prepare(X.assign(y=y), keep=keep)
    assert data.unlabelled.index.tolist() == list(data.outliers) == ([] if keep else [7])
    assert ["9999 in row 8" in note for note in data.notes] == ([] if keep else [True])
    model = uq.make_model("forest", "regression")
    assert model.fit(data.X, data.y).n_rows_ == len(data.y)
    assert ev.quality(ev.out_of_fold(model, data.X, data.y)).rows == len(data.y)


@pytest.mark.parametrize("painted", [False, True])
def test_a_painted_point_is_no_typo(painted):
    data = edit(uq.WORLDS["wave"].sample(200), [(500.0, (("x", 0.0),))])
    with nullcontext() if painted else pytest.warns(uq.OutlierWarning):
        model = uq.make_model("forest", "regression").fit(data.X, data.y if painted else [*data.y])
    assert model.n_rows_ == 200 + painted
