"""A model calibrates itself on subjects and periods that it held out whole."""

import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from tests import table_families as tables
from uqcore.data.structure import Structure
from uqcore.models.folds import held_out_rows, later_rows
from uqcore.models.losses import Objective
from uqcore.models.stack.families import FAMILIES


def coverage(model, X, y):
    found = model.assess(X)
    return np.mean(np.abs(y - found.mean) < 1.645 * np.sqrt(found.total))


@pytest.mark.parametrize("name", ["stack", "boosting"])
def test_intervals_hold_for_new_subjects(name):
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(400), 10)
    level, height = rng.normal(size=(2, 400))[:, who]
    X = pd.DataFrame({"a": [f"p{n}" for n in who], "b": height, "c": rng.normal(size=len(who))})
    y, old = level + 0.1 * rng.normal(size=len(who)), who < 100
    model = uq.make_model(name, "regression").fit(X[old], y[old])
    assert 0.8 < coverage(model, X[~old], y[~old]) < 0.98
    assert "a" not in set(model.unfamiliar(X[~old]).column)
    if name == "boosting":
        assert coverage(model.fit(X[old], y[old], groups=None), X[~old], y[~old]) < 0.7


@pytest.mark.parametrize("seed", range(3))
def test_a_new_subject_s_own_traits_are_no_unseen_combination(seed):
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(250), 12)
    traits = {"litter": rng.choice(list("abcdefgh"), 250), "diet": rng.choice(list("xyz"), 250)}
    X = pd.DataFrame(traits | {"start": rng.normal(size=250), "size": rng.normal(size=250)})
    X = X.iloc[who].assign(week=np.arange(len(who)) % 12, hay=rng.normal(size=len(who)))
    X["feed"] = X.hay + X.week
    old, y = who < 50, X.week + rng.normal(size=len(who))
    model = uq.make_model("forest", "regression")

    def odd(rows):
        return model.unfamiliar(rows).row.nunique() / len(rows)

    model.fit(X[old], y[old], groups=None)
    assert odd(X[~old]) > 0.5
    model.fit(X[old], y[old], groups=who[old])
    assert odd(X[~old]) < 0.15
    assert odd(X[~old].assign(feed=X.feed[~old].to_numpy() + 2)) > 0.95


def test_a_fit_with_subjects_does_not_depend_on_the_order_of_the_rows():
    table = tables.drawn(tables.panel, 0)
    model = uq.make_model("boosting", "regression", rounds=20)
    first, second = (
        model.fit(rows.drop(columns="y"), rows.y).assess(table[:20]).total
        for rows in (table, table.sample(frac=1, random_state=0))
    )
    assert first == pytest.approx(second, rel=1e-4)


def test_inner_folds_part_no_subject_and_no_period():
    rng = np.random.default_rng(0)
    Z, values = rng.normal(size=(100, 2)), pd.Series(rng.permutation(100) // 4)
    for mask in held_out_rows(Z, None, 5, rng, Structure(groups=values)):
        assert mask.sum() == 20 and not set(values[mask]) & set(values[~mask])
    for mask in held_out_rows(Z, None, 5, rng, Structure(time=values)):
        assert mask.sum() == 20 and np.ptp(values[mask]) == 4


@pytest.mark.parametrize("family", FAMILIES)
def test_in_time_a_family_is_judged_on_what_it_knew_of_the_past(family):
    """The level jumps. Later rows give that away, and earlier ones do not."""
    rng = np.random.default_rng(0)
    day = np.arange(500)
    Z, structure = (day[:, None] - 250) / 150, Structure(time=pd.Series(day))
    y = np.where(day >= 200, 1, -1) + rng.normal(0, 0.05, 500)
    held_out, later = held_out_rows(Z, None, 5, rng, structure), later_rows(Z, structure)
    assert later.sum(axis=1).tolist() == [400, 300, 200, 100]
    forward, blocked = (
        FAMILIES[family](Z, Objective.of_means(y), held_out, origins, rng).held_out[0]
        for origins in (later, later[:0])
    )
    assert forward[290:300].mean() < 0.2 < blocked[290:300].mean()


def test_the_near_future_is_familiar_and_a_stray_date_is_not():
    table = tables.drawn(tables.trend, 0)
    model = uq.make_model("forest", "regression").fit(
        table[:400][["a", "b"]], table.y[:400], time="a"
    )
    assert model.unfamiliar(table[400:]).row.nunique() < 10
    stray = table[:2].assign(a=pd.to_datetime(["1970-01-01", "2099-01-01"]))
    assert list(model.unfamiliar(stray).column) == ["a", "a"]
