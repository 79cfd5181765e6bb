"""Segments are found where they were planted, nowhere else, and their figures are unbiased."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import uqcore as uq
from tests.planted import REMEDIES, overlap, planted
from tests.uqcore.evaluation.made_up import assessed, held_out
from uqcore import evaluation as ev
from uqcore.evaluation.diagnosis.contrasts import p_higher
from uqcore.evaluation.metrics import losses
from uqcore.wording import percent

TASKS = ["classification", "regression"]
ROWS = 4000


def features(seed=0, rows=ROWS):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 90, rows),
            "income": rng.lognormal(10.5, 0.6, rows),
            "plan": rng.choice(["a", "b", "c", "d", "e"], rows),
            "since": pd.Timestamp("2019-03-07") + pd.to_timedelta(rng.integers(0, 1500, rows), "D"),
            "hours": np.where(rng.random(rows) < 0.1, np.nan, rng.gamma(4, 5, rows)),
            "member": rng.integers(0, 2, rows),
        }
    )


def erring(X, rate, seed=0, expected=None, **how):
    """A model that errs at these rates, and expects to unless it is told otherwise."""
    rng = np.random.default_rng(seed + 1000)
    said = rng.integers(0, 2, len(X))
    doubt = np.broadcast_to(rate if expected is None else expected, len(X))
    chance = np.where(said, 1 - doubt, doubt)
    y = said ^ (rng.random(len(X)) < rate)
    return held_out(assessed(np.column_stack([1 - chance, chance])), y, **how)


def search(X, held, **more):
    return ev.find_segments(None, X, None, held_out=held, **more)


def wrong(held):
    return held.assessment.mean.argmax(axis=1) != held.y


@pytest.mark.parametrize(
    ("query", "conditions"),
    [
        ("age >= 70", {"age ≥ 70"}),
        ("30 <= age < 50 and plan == 'c'", {"30 ≤ age < 50", "plan is c"}),
        ("plan in ('b', 'e') and member == 1", {"plan is b or e", "member is 1"}),
        ("income < 20000", {"income < 20,000"}),
        ("since >= '2022-01-01' and plan != 'a'", {"since ≥ 2022-01-01", "plan is not a"}),
        ("hours != hours", {"hours is blank"}),
        (
            "age < 50 and member == 0 and income >= 30000",
            {"age < 50", "member is 0", "income ≥ 30,000"},
        ),
    ],
)
def test_a_planted_rule_is_found_in_its_own_words(query, conditions):
    X = features()
    inside = X.eval(query).to_numpy()
    (segment,) = search(X, erring(X, np.where(inside, 0.45, 0.03))).segments
    assert set(segment.rule.split(" and ")) == conditions
    assert (segment.contains(X[X.columns[::-1]]) == inside).all()
    assert segment.remedy == "features"


def test_figures_are_those_of_the_checking_rows():
    X = features()
    held = erring(X, np.select([X.age >= 75, X.plan.eq("a") & (X.age < 60)], [0.45, 0.3], 0.03))
    found = search(X, held)
    masks, checks, errs = [s.contains(X) for s in found.segments], found.checking, wrong(held)
    rest = ~np.any(masks, axis=0)
    assert (len(masks), found.rest["rows"]) == (2, rest.sum())
    for segment, inside in zip(found.segments, masks, strict=True):
        rate, other = (errs[side & checks].mean() for side in (inside, ~inside))
        share = rate * inside.sum() / (rate * inside.sum() + other * (~inside).sum())
        assert (segment.rows, segment.checked) == (inside.sum(), (inside & checks).sum())
        assert (segment.error, segment.rest_error) == (rate, errs[rest & checks].mean())
        assert segment.error_share == pytest.approx(share)
        assert segment.aleatoric == pytest.approx(held.assessment.aleatoric[inside & checks].mean())
        assert (
            f"{percent(inside.mean())} of all rows and carry {percent(share)}" in segment.sentence
        )
    excess = [s.rows * (s.error - s.rest_error) for s in found.segments]
    assert excess == sorted(excess, reverse=True)


def test_errors_that_only_the_choosing_rows_have_make_no_segment():
    X = features()
    chooses = ~search(X, erring(X, 0.05)).checking
    assert not search(X, erring(X, np.where(chooses & (X.age >= 70), 0.5, 0.05))).segments


def test_the_checking_rows_do_not_move_a_rule():
    X = features()
    chooses = ~search(X, erring(X, 0.05)).checking
    rate = np.where(X.age >= np.where(chooses, 70, 50), 0.5, 0.02)
    assert search(X, erring(X, rate)).segments[0].rule == "age ≥ 70"


def test_segments_are_few_short_and_barely_overlap():
    X = features(rows=12_000)
    rate = 0.02 + 0.2 * (X.age > 75) + 0.2 * X.plan.eq("a") + 0.2 * (X.income > 80_000)
    found = search(X, erring(X, rate.to_numpy() * 0.8), max_segments=3).segments
    assert len(found) == 3
    assert all(1 <= len(segment.conditions) <= 3 for segment in found)
    for first, second in combinations([segment.contains(X) for segment in found], 2):
        assert (first & second).sum() < 0.3 * min(first.sum(), second.sum())


def test_even_noise_has_no_segment():
    X = features(rows=1500)
    assert sum(not search(X, erring(X, 0.2, seed)).segments for seed in range(20)) >= 18


@pytest.mark.parametrize("how", ["subjects", "time"])
def test_an_unlucky_subject_or_stretch_of_time_is_no_segment(how):
    unit, quiet = np.arange(1600) // 40, 0
    for seed in range(10):
        X = features(seed, 40).iloc[unit].reset_index(drop=True)
        rate = np.random.default_rng(seed).choice([0.02, 0.5], 40, p=[0.8, 0.2])[unit]
        held = erring(
            X, rate, seed, **({"subjects": unit} if how == "subjects" else {"forward": True})
        )
        found = search(X, held)
        assert (pd.Series(found.checking).groupby(unit).nunique() == 1).all()
        quiet += not found.segments
    assert quiet >= 9


@pytest.mark.parametrize(
    ("expected", "remedy"), [(0.03, "labels"), (0.3, "features")], ids=["sure", "unsure"]
)
def test_sure_yet_wrong_calls_for_a_check_of_the_labels(expected, remedy):
    X = features()
    inside = X.plan.eq("d")
    held = erring(X, np.where(inside, 0.3, 0.03), expected=np.where(inside, expected, 0.03))
    assert search(X, held).segments[0].remedy == remedy


def test_a_few_noisy_rows_are_too_few_to_judge():
    X = features(rows=400)
    segment = search(X, erring(X, np.where(X.plan.eq("d"), 0.5, 0.02))).segments[0]
    assert (segment.rule, segment.advice) == ("plan is d", "Too early to say")


def test_mistyped_numbers_are_told_from_noise_in_any_unit():
    X, rng = features(), np.random.default_rng(0)
    inside, noise = X.plan.eq("d").to_numpy(), rng.normal(size=ROWS)
    typos = noise + 12 * (inside & (rng.random(ROWS) < 0.15))
    for unit in (1, 1e-30, 1e30):
        for y, remedy in ((typos, "labels"), (noise * (1 + 2 * inside), "features")):
            found = search(X, held_out(assessed(0 * y, unit**2), unit * y))
            segment = found.segments[0]
            assert (segment.rule, segment.remedy) == ("plan is d", remedy)
            assert segment.error == pytest.approx(unit * abs(y[inside & found.checking]).mean())


def test_a_pattern_that_the_model_cannot_learn_is_not_called_noise():
    X = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (3000, 3))).add_prefix("x")
    y = (X.x1 > 0) ^ ((X.x0 > 0.5) & (X.x2 > 0) ^ (X.x0 > 0.5) & (X.x1 > 0))
    first = ev.find_segments(uq.make_model("linear"), X, y).segments[0]
    assert first.remedy == "model"


def test_a_blind_spot_is_where_a_rare_class_is_never_caught():
    X, rng = features(), np.random.default_rng(1)
    is_long = X.plan.isin(["a", "b"]).to_numpy()
    chance = np.where(is_long, 0.08, rng.beta(1, 2, ROWS))
    y = (rng.random(ROWS) < chance).astype(int)
    found = search(X, held_out(assessed(np.column_stack([1 - chance, chance])), y))
    spot, checked = found.blind_spot, found.checking & (y == 1)
    assert overlap(spot.contains(X), is_long) == 1
    assert (spot.label, spot.rows, spot.caught) == ("B", y[is_long].sum(), 0)
    assert spot.rest_recall == pytest.approx((chance > 0.5)[checked & ~is_long].mean())
    assert f"catches none of {(checked & is_long).sum()} " in spot.sentence


def test_a_wide_table_keeps_the_columns_that_matter():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 70)))
    inside = ((X[68] >= 0) & (X[3] < 0)).to_numpy()
    segment = search(X.to_numpy(), erring(X, np.where(inside, 0.45, 0.03))).segments[0]
    assert set(segment.rule.split(" and ")) == {"x68 ≥ 0", "x3 < 0"}
    assert (segment.contains(X.to_numpy()) == inside).all()


def test_mistakes_are_named():
    X = features(rows=400)
    held = erring(X, np.where(X.age > 60, 0.5, 0.02))
    for call, words in (
        (lambda: search(X[:9], held), "same rows"),
        (lambda: search(X, replace(held, measure="levi")), "default measure"),
        (lambda: search(X, held).segments[0].contains(X[["plan"]]), "'age'"),
    ):
        with pytest.raises(uq.InputError, match=words):
            call()


def test_the_test_of_two_shares_is_the_g_test():
    inside = np.arange(300) < 60
    values = 1.0 * np.r_[np.arange(60) < 18, np.arange(240) < 30]
    both = chi2_contingency([[18, 42], [30, 210]], correction=False, lambda_="log-likelihood")
    assert p_higher(values, inside) == pytest.approx(both.pvalue / 2)
    assert p_higher(values, ~inside) == 1


def found_in(kind, task, seed):
    X, y, inside = planted(kind, task, seed)
    segments = ev.find_segments(uq.make_model(task=task), X, y).segments
    return segments, (overlap(segments[0].contains(X), inside) if segments else 0)


@pytest.mark.study
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("kind", ["even", *REMEDIES])
def test_over_twenty_seeds_with_the_default_model(kind, task):
    results = [found_in(kind, task, seed) for seed in range(100, 120)]
    if kind == "even":
        right = [not segments for segments, _ in results]
    else:
        least = 0.75 if kind == "noisy" else 0.5
        right = [shared >= least and s[0].remedy == REMEDIES[kind] for s, shared in results]
    print(kind, task, sum(right), np.round(np.quantile([s for _, s in results], [0, 0.5]), 2))
    assert sum(right) >= 18


def gains_from_rows(task, seed, added=150):
    """By each remedy, how far that many more rows of its first segment cut the loss there."""

    def table(rows, seed):
        noisy, y, _ = planted("noisy", task, seed, rows)
        rare, other, inside = planted("rare", task, seed, rows)
        return noisy.assign(x7=rare.x7), y.mask(inside, other)

    (X, y), (pool, pool_y) = table(3000, seed), table(30_000, seed + 50)
    model, gains = uq.make_model(task=task), {}
    found, before = ev.find_segments(model, X, y), uq.make_model(task=task).fit(X, y)
    for segment in found.segments[::-1]:
        more, test = np.split(np.flatnonzero(segment.contains(pool)), [added])
        after = model.fit(pd.concat([X, pool.iloc[more]]), pd.concat([y, pool_y.iloc[more]]))
        truth = pool_y.to_numpy(int if task == "classification" else float)[test]
        old, new = (losses(each.assess(pool.iloc[test]), truth).mean() for each in (before, after))
        gains[segment.remedy] = old - new, 1 - new / old
    return gains


@pytest.mark.study
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("seed", range(5))
def test_rows_help_where_rows_are_the_remedy(task, seed):
    gains = gains_from_rows(task, seed)
    print(task, seed, gains)
    assert gains["rows"][0] > 3 * gains["features"][0]
    assert gains["rows"][1] > 0.05 > gains["features"][1]
