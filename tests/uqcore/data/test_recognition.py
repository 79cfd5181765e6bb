"""Subjects and time are recognised by behaviour, and can be named or refused."""

import pickle

import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from tests import table_families as tables
from tests.table_families import FAMILIES, drawn, found_in
from uqcore import evaluation as ev
from uqcore.data.editing import edit
from uqcore.data.roles import prepare

CASES = [(family, keyword) for keyword, families in FAMILIES.items() for family in families]
FOREST = uq.make_model("forest", "regression", n_members=10)
PATIENTS, VISITS, TREND = (drawn(f, 0) for f in (tables.patients, tables.few_visits, tables.trend))


def scheme(X, y, **given):
    return next(ev.repeated_splits.stream(FOREST, X, y, repeats=1, **given))[1].scheme


@pytest.mark.parametrize("seeds", [[0], pytest.param(range(1, 20), marks=pytest.mark.study)])
@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(("family", "keyword"), CASES)
def test_nameless_columns_are_recognised_or_left_alone(family, keyword, shuffled, seeds):
    for seed in seeds:
        data = prepare(drawn(family, seed, shuffled), "y")
        assert found_in(data) == ({keyword: "a"} if keyword else {})


@pytest.mark.parametrize("name", uq.WORLDS)
def test_toy_worlds_have_neither(name):
    data = uq.WORLDS[name].sample(500)
    assert not found_in(prepare(data.X.assign(y=data.y), "y", data.task))


def test_a_name_alone_is_no_evidence():
    assert not found_in(prepare(drawn(tables.idle_subjects, 0).rename(columns={"a": "patient_id"})))
    assert not found_in(prepare(drawn(tables.idle_date, 0).rename(columns={"a": "date"})))


def test_codes_too_long_for_a_float_stay_apart():
    assert found_in(prepare(PATIENTS.assign(a=PATIENTS.a + 10**18))) == {"groups": "a"}


def test_a_large_table_is_judged_on_whole_subjects():
    rng = np.random.default_rng(0)
    who = rng.permutation(np.repeat(np.arange(20_000), 2))
    level, height = rng.normal(size=(2, 20_000))[:, who]
    table = pd.DataFrame({"a": who, "b": height, "c": rng.normal(size=len(who))})
    assert found_in(prepare(table.assign(y=level + rng.normal(size=len(who))))) == {"groups": "a"}


@pytest.mark.parametrize(("own", "drift", "found"), [(2, 1, "groups"), (0.7, 8, "time")])
def test_in_a_panel_the_split_that_hides_more_error_wins(own, drift, found):
    rng = np.random.default_rng(0)
    who, week = np.divmod(np.arange(1_200), 30)
    y = rng.normal(0, own, 40)[who] + drift * week / 30 + rng.normal(0, 0.5, 1_200)
    table = pd.DataFrame(
        {"a": who, "b": tables.DAYS[7 * week], "c": rng.normal(size=1_200), "y": y}
    )
    assert list(found_in(prepare(table))) == [found]
    assert found_in(prepare(table, time="b")) == {"time": "b"}
    assert found_in(prepare(table, time=None)) == {"groups": "a"}
    assert found_in(prepare(table, groups=None)) in ({"time": "b"}, {})


@pytest.mark.parametrize("lingers", [False, True])
def test_a_counter_with_gaps_is_no_feature_and_is_time_only_if_neighbours_leak(lingers):
    rng = np.random.default_rng(0)
    sensor, level = np.repeat(rng.normal(size=(2, 100)), 10, axis=1)
    counter = np.sort(rng.choice(2_000, 1_000, replace=False))
    table = pd.DataFrame({"a": counter, "b": sensor + 0.01 * rng.normal(size=1_000)})
    data = prepare(table.assign(y=lingers * level + 0.3 * rng.normal(size=1_000)))
    assert data.set_aside == {"a": "identifier"}
    assert found_in(data) == ({"time": "a"} if lingers else {})


def test_a_subject_is_set_aside_unless_kept_or_refused():
    data = prepare(PATIENTS)
    assert data.set_aside == {"a": "subject"} and "'a' names 40 subjects" in data.notes[0]
    kept, refused = prepare(PATIENTS, keep=["a"]), prepare(PATIENTS, groups=None)
    assert "a" in kept.X and found_in(kept) == {"groups": "a"}
    assert "a" in refused.X and scheme(refused.X, refused.y) == ev.Scheme()


def test_evaluations_recognise_a_raw_table():
    assert scheme(PATIENTS.drop(columns="y"), PATIENTS.y) == ev.Scheme(group="a")
    assert scheme(TREND.drop(columns="y"), TREND.y) == ev.Scheme(time="a")
    assert scheme(TREND.drop(columns="y"), TREND.y, time=None) == ev.Scheme()


def test_the_target_carries_a_subject_that_was_set_aside():
    data = prepare(VISITS.rename(columns={"a": "patient_id"}))
    by_patient = ev.Scheme(group="patient_id")
    assert data.set_aside == {"patient_id": "identifier"}
    assert scheme(data.X, data.y, groups="patient_id") == by_patient
    X, y = data.X[::-2], pickle.loads(pickle.dumps(data.y))[::-2]
    held = ev.out_of_fold(FOREST, X, y, folds=2)
    assert held.scheme == by_patient
    assert np.array_equal(held.clusters, pd.factorize(VISITS.a[::-2])[0])
    assert scheme(X, y.reset_index(drop=True)) == ev.Scheme()  # it must not go to other rows


def test_painted_rows_are_subjects_of_their_own():
    data = edit(prepare(PATIENTS), painted=[(1.0, (("b", 0.0),))] * 2, erased=[0])
    assert data.structure.subjects.max() == 41 and len(data.structure.subjects) == len(data.X)
    assert not found_in(edit(prepare(PATIENTS), painted=[(1.0, (("b", 0.0),))], blank=True))


def test_missing_subjects_and_times_are_explained():
    for table, words in ((PATIENTS, "a subject of its own"), (TREND, "earlier than the rest")):
        data = prepare(table.assign(a=table.a.mask(table.index % 10 == 0)))
        assert words in data.notes[0]
        assert ev.out_of_fold(FOREST, data.X, data.y, folds=2).done.all()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"groups": "y"}, "is the target"),
        ({"time": "nothing"}, "no column 'nothing'"),
        ({"time": "a"}, "neither dates nor numbers"),
        ({"groups": "same"}, "two different subjects"),
        ({"groups": "b", "time": "b"}, "both"),
    ],
)
def test_a_column_that_cannot_split_is_refused(given, message):
    with pytest.raises(uq.InputError, match=message):
        prepare(VISITS.assign(same=1), "y", **given)
