"""Splits by subject, forward in time, and by a caller's own ``cv``."""

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection as ms

import uqcore as uq
from uqcore import evaluation as ev
from uqcore.evaluation.validation.problem import make_problem
from uqcore.splitters import forward_splits, rolling_splits

FOREST = uq.make_model("forest", "regression", n_members=20)
RNG = np.random.default_rng(0)
WHO = np.repeat(np.arange(30), 8)
#: A subject's height gives away its level, which says nothing about another subject.
X = pd.DataFrame({"height": RNG.normal(size=30)[WHO], "dose": RNG.normal(size=240)})
Y = RNG.normal(size=30)[WHO] + 0.1 * RNG.normal(size=240)
DAY = RNG.permutation(240) // 3


def problem(**given):
    return make_problem(FOREST, X, Y, None, None, 0, min_rows=1, **given)


def rmse(held):
    return np.concatenate([split.errors for split in held.each]).mean() ** 0.5


@pytest.mark.parametrize("rows", [12, 100, 101, 549])
def test_forward_folds_are_scikit_learns(rows):
    ours = forward_splits(np.arange(float(rows)), 4)
    theirs = ms.TimeSeriesSplit(4).split(np.arange(rows))
    assert [[list(side) for side in s] for s in ours] == [
        [list(side) for side in s] for s in theirs
    ]


@pytest.mark.parametrize("times", [DAY, DAY // 30, DAY > 75, DAY > 2, np.where(WHO, DAY, -np.inf)])
def test_no_split_trains_on_the_time_that_it_tests_or_a_later_one(times):
    times = times.astype(float)
    for train, test in forward_splits(times, 4) + rolling_splits(times, 6, 0.3):
        assert times[train].max() < times[test].min()


@pytest.mark.parametrize("max_rows", [None, 100])
def test_no_subject_is_on_both_sides(max_rows):
    for time in (None, DAY):
        found = problem(groups=WHO, time=time, max_rows=max_rows)
        who, day = WHO[found.positions], DAY[found.positions]
        for train, test in found.folds(5) + found.holdouts(3):
            assert not set(who[train]) & set(who[test])
            assert time is None or day[train].max() < day[test].min()


def test_new_subjects_lead_and_known_ones_are_beside_them():
    held = ev.out_of_fold(FOREST, X, Y, groups=WHO)
    assert held.scheme == ev.Scheme(group="subject") and held.measured.all()
    assert rmse(held) > 0.9 * Y.std() > 1.3 * rmse(held.shuffled)
    refused = ev.out_of_fold(FOREST, X, Y, groups=None, time=None)
    assert refused.shuffled is None
    assert np.array_equal(held.shuffled.each[0].errors, refused.each[0].errors)


def test_the_earliest_period_is_scored_but_not_measured():
    partial = [held for _, held in ev.out_of_fold.stream(FOREST, X, Y, time=DAY)]
    held = partial[-1]
    assert held.done.all() and np.array_equal(held.measured, DAY >= 16)
    assert [DAY[split.rows].min() for split in held.each] == [16, 32, 48, 64]
    assert held.model.n_rows_ == 192 and "earliest 48 rows" in held.notes[-1]
    assert all(so_far.each and so_far.shuffled is None for so_far in partial[:-1])


def test_repeated_splits_roll_back_from_the_latest_origin():
    splits = ev.repeated_splits(FOREST, X, Y, time=DAY, repeats=3)
    assert [(DAY[s.rows].min(), len(s.rows)) for s in splits.each] == [(56, 72), (42, 72), (28, 72)]
    assert splits.scheme.is_forward and splits.rows_fitted == 168


def test_duplicates_join_their_subjects_unless_that_chains_them_all():
    twins = X.copy()
    twins.iloc[8] = twins.iloc[0]
    joined = make_problem(FOREST, twins, Y, None, None, 0, min_rows=1, groups=WHO).clusters
    assert joined[0] == joined[15] and joined.max() == 28
    visits = (np.arange(240) % 8 + WHO * 7.0)[:, None]  # a subject's last row is the next's first
    chained = make_problem(FOREST, visits, Y, None, None, 0, min_rows=1, groups=WHO).clusters
    assert np.array_equal(chained, WHO)


@pytest.mark.parametrize(
    ("cv", "scheme"),
    [
        (ms.GroupKFold(3), ev.Scheme(group="subject")),
        (ms.KFold(3, shuffle=True, random_state=1), ev.Scheme()),
        (ms.TimeSeriesSplit(4), ev.Scheme(group="subject", time="row")),
        ([(WHO % 2 == 0, WHO == 1)], ev.Scheme(group="subject")),
    ],
)
def test_a_callers_splits_are_used_and_named_for_what_they_do(cv, scheme):
    held = ev.out_of_fold(FOREST, X, Y, groups=WHO, cv=cv)
    groups = WHO if isinstance(cv, ms.GroupKFold) else None
    tests = [np.arange(240)[test] for _, test in ms.check_cv(cv).split(X, Y, groups)]
    assert [list(split.rows) for split in held.each] == [list(test) for test in tests]
    assert held.scheme == scheme
    assert np.array_equal(np.flatnonzero(held.done), np.sort(np.concatenate(tests)))


def test_a_row_that_is_tested_twice_counts_once():
    held = ev.out_of_fold(FOREST, X, Y, cv=ms.ShuffleSplit(4, test_size=0.5, random_state=0))
    assert sum(len(split.rows) for split in held.each) == held.done.sum() < 240


@pytest.mark.parametrize(
    "given",
    [
        {"groups": "nobody"},
        {"groups": WHO[1:]},
        {"groups": np.zeros(240)},
        {"time": np.full(240, np.nan)},
        {"time": ["soon", "late"] * 120},
        {"cv": 1},
        {"cv": "five"},
        {"cv": 0.2},
        {"cv": []},
        {"cv": [1, 2]},
        {"cv": [([0, 1], [1, 2])]},
        {"cv": [([0, 1], [999])]},
        {"cv": ms.GroupKFold(), "groups": None},
    ],
)
def test_bad_splitting_is_refused(given):
    with pytest.raises(uq.InputError):
        ev.out_of_fold(FOREST, X, Y, **given)


@pytest.mark.parametrize(
    ("name", "measure"), [("stack", "entropy"), ("gp", "entropy"), ("forest", "likelihood")]
)
def test_the_pass_gives_what_the_folds_model_would(name, measure):
    data = uq.WORLDS["moons"].sample(100)
    rows = data.X.assign(x1=data.X["x1"].mask(data.X.index == 99, 40))
    cv = [(np.arange(60), np.arange(60, 100))]
    held = ev.out_of_fold(uq.make_model(name), rows, data.y, cv=cv, measure=measure)
    (split,), new = held.each, rows[60:]
    for part, values in vars(held.model.assess(new, measure)).items():
        assert getattr(split.assessment, part) == pytest.approx(values, abs=1e-5)
    assert np.array_equal(split.credal, ev.predict_credal(held.model, new))
    assert list(held.unfamiliar.row - 60) == list(held.model.unfamiliar(new).row) != []
