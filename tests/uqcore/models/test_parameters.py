"""The limits and shortcuts that depend on the data's size are parameters, and can be lifted."""

import warnings

import numpy as np
import pytest
from sklearn.base import clone

import uqcore as uq
from uqcore.models import models_for

MOONS = uq.WORLDS["moons"].sample(90)
EVERY_MODEL = [(n, task) for task in ("classification", "regression") for n in models_for(task)]


def members(name, rows=90, **settings):
    model = uq.make_model(name, n_members=4, **settings)
    return model.fit(MOONS.X[:rows], MOONS.y[:rows]).predict_members(MOONS.X)


@pytest.mark.parametrize(("name", "task"), EVERY_MODEL)
def test_a_fit_warns_if_and_only_if_it_samples(name, task):
    y = (MOONS.y == "A").astype(int)
    model = clone(uq.make_model(name, task, n_members=2, max_rows=40))
    with pytest.warns(uq.SamplingWarning, match="40 of the 90 rows.*max_rows=None") as caught:
        assert model.fit(MOONS.X, y).n_rows_ == 40
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        for limit in (90, None):
            assert model.set_params(max_rows=limit).fit(MOONS.X, y).n_rows_ == 90


def test_none_lifts_the_default_limit():
    data = uq.WORLDS["moons"].sample(5_001)
    model = uq.make_model("bagging", n_members=1)
    with pytest.warns(uq.SamplingWarning, match="5,000 of the 5,001"):
        model.fit(data.X, data.y)
    assert model.set_params(max_rows=None).fit(data.X, data.y).n_rows_ == 5_001


def test_the_sample_is_not_the_first_rows():
    ordered = MOONS.y.sort_values().index
    with pytest.warns(uq.SamplingWarning):
        model = uq.make_model("linear", max_rows=30).fit(MOONS.X.loc[ordered], MOONS.y[ordered])
    assert model.score(MOONS.X, MOONS.y) > 0.75


@pytest.mark.parametrize(
    ("name", "rows", "same", "different"),
    [
        ("gp", 90, {"short_tuning_rows": 90}, {"short_tuning_rows": 89}),
        ("gp", 90, {"tuning_rows": None}, {"tuning_rows": 30}),
        ("parzen", 90, {"tuning_rows": None}, {"tuning_rows": 1}),
        ("deep-ensemble", 60, {"early_stopping": True}, {"early_stopping": False}),
        ("dropout", 59, {"early_stopping": False}, {"early_stopping": True}),
        ("linear", 90, {"max_exact_weights": None}, {"max_exact_weights": 0}),
    ],
)
def test_a_shortcut_follows_its_parameter(name, rows, same, different):
    default = members(name, rows)
    assert np.array_equal(members(name, rows, **same), default)
    assert not np.array_equal(members(name, rows, **different), default)


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("gp", "max_rows", 0),
        ("forest", "max_rows", 0.5),
        ("gp", "tuning_rows", 0),
        ("gp", "short_tuning_rows", -1),
        ("parzen", "tuning_rows", "all"),
        ("linear", "max_exact_weights", -1),
        ("dropout", "early_stopping", "yes"),
    ],
)
def test_a_bad_value_is_named(name, setting, value):
    with pytest.raises(uq.InputError, match=f"^{setting} "):
        members(name, **{setting: value})
