"""The degree of unfamiliarity: 0 for ordinary rows, near 1 for each kind of odd one."""

import pickle

import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from uqcore.data.encoding import Encoder
from uqcore.models.base import Classifier
from uqcore.models.familiarity import Familiarity

ROWS = 1_500


def degrees(X, new):
    encoder = Encoder().fit(X)
    familiarity = Familiarity(encoder, X, np.arange(len(X)), encoder.transform(X))
    return familiarity.degree(new, encoder.transform(new))


def noise(rng, rows, columns):
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")


def twins(rng, n, odd):
    a = rng.normal(size=n)
    return {"a": a, "b": a + 0.02 * rng.normal(size=n) + 0.4 * odd}


def total(rng, n, odd):
    parts = rng.lognormal(size=(5, n))
    return dict(zip("abcde", parts, strict=True)) | {"total": parts.sum(axis=0) + 1.5 * odd}


def total_with_blanks(rng, n, odd):
    gaps = 0 if odd else 0.05
    return {k: np.where(rng.random(n) < gaps, np.nan, v) for k, v in total(rng, n, odd).items()}


def product(rng, n, odd):
    price, count = rng.lognormal(2, 0.6, n), rng.integers(1, 12, n)
    return {"price": price, "count": count, "amount": (price * count).round(2) + 15 * odd}


def clusters(rng, n, odd):
    side = rng.choice([-1, 1], n)
    return {"a": rng.normal(side, 0.2), "b": rng.normal(-side if odd else side, 0.2)}


def two_categories(rng, n, odd):
    sex = rng.choice(["f", "m"], n)
    pregnant = np.where((sex == "f") & (rng.random(n) < 0.2), "yes", "no")
    return (
        {"sex": ["m"] * n, "pregnant": ["yes"] * n} if odd else {"sex": sex, "pregnant": pregnant}
    )


def category_and_range(rng, n, odd):
    age = rng.uniform(10, 35, n) if odd else rng.uniform(0, 90, n)
    retired = (age > 60) & (rng.random(n) < 0.8) | odd
    return {"age": age, "job": np.where(retired, "retired", rng.choice(["a", "b"], n))}


def ring(rng, n, odd):
    turn, radius = rng.uniform(0, 7, n), rng.uniform(*((0, 0.4) if odd else (1, 2)), n)
    return {"a": radius * np.cos(turn), "b": radius * np.sin(turn)}


@pytest.mark.parametrize("others", [1, 60, pytest.param(400, marks=pytest.mark.study)])
@pytest.mark.parametrize(
    "make",
    [twins, total, total_with_blanks, product, clusters, two_categories, category_and_range, ring],
)
def test_an_impossible_combination_among_irrelevant_features(make, others):
    rng = np.random.default_rng(0)
    X, ordinary, odd = (
        noise(rng, n, others).assign(**make(rng, n, odd))
        for n, odd in [(ROWS, False), (1_000, False), (100, True)]
    )
    found = degrees(X, pd.concat([ordinary, odd]))
    assert found[1_000:].mean() > 0.9
    assert found[:1_000].mean() < 0.02
    assert (found[:1_000] == 0).mean() > 0.7


@pytest.mark.parametrize("tails", ["normal", "lognormal", "exponential"])
def test_a_value_far_outside_its_range(tails):
    X = pd.DataFrame(getattr(np.random.default_rng(0), tails)(size=(ROWS, 20)))
    for column in range(3):
        for value in (X[column].max() + 3 * X[column].std(), X[column].min() - 1e200):
            new = X[:20].copy()
            new[column] = value
            assert degrees(X, new).min() > 0.99


def test_a_typo_in_training_hides_no_other():
    X = noise(np.random.default_rng(0), ROWS, 10)
    X.loc[0, "x0"] = 1e6
    assert degrees(X, X[1:20].assign(x0=-50.0)).min() == 1


def test_a_new_category_is_no_surprise_where_many_were_seen_once():
    rng = np.random.default_rng(0)
    X = noise(rng, ROWS, 8).assign(
        pooled=rng.integers(40, size=ROWS).astype(str), name=rng.zipf(1.3, ROWS).astype(str)
    )
    assert degrees(X, X[:300]).mean() < 0.01  # rare categories share a column, but were seen
    assert degrees(X, X[:300].assign(pooled="new")).min() == 1
    assert degrees(X, X[:300].assign(name="new")).mean() < 0.02


def test_blanks():
    rng = np.random.default_rng(0)
    X = noise(rng, ROWS, 5).assign(kind=rng.choice(["a", "b"], ROWS))
    assert degrees(X, X[:50].assign(x0=np.nan)).min() == 1
    assert degrees(X, X[:50].assign(kind=None)).min() == 1
    gappy = X.mask(rng.random(X.shape) < 0.03)
    assert degrees(gappy, X[:50].assign(x0=np.nan)).mean() < 0.1
    assert degrees(gappy, X[:50].assign(**dict.fromkeys(X.columns[:5], np.nan))).min() == 1
    assert degrees(gappy, X[:50].mask(np.ones((50, 6), bool))).min() == 1


def test_a_few_blanks_in_training_do_not_make_blanks_familiar():
    X = noise(np.random.default_rng(0), 1500, 40)
    new = X[:50].assign(x0=np.nan)
    found = [
        degrees(X.assign(x0=X.x0.mask(X.index < count)), new).mean() for count in (1, 5, 12, 40)
    ]
    assert found[0] > found[1] > 0.4 > found[2] > 0.1 > found[3]
    scattered = X.mask(X.index.to_numpy()[:, None] // 5 == np.arange(40))
    assert degrees(scattered, new).mean() < 0.1


def test_a_rare_category_outside_its_own_range():
    rng = np.random.default_rng(0)
    X = noise(rng, 1500, 12).assign(age=rng.exponential(28, 1500).round())
    X["built"] = np.where((X.age < 16) & (rng.random(1500) < 0.11), "new", "old")
    assert degrees(X, X[:50].assign(built="new", age=120.0)).min() > 0.5


def mixed(rows, seed):
    rng = np.random.default_rng(seed)
    return noise(rng, rows, 2).assign(**twins(rng, rows, 0), **category_and_range(rng, rows, False))


def test_units_order_and_batch_change_nothing():
    X, new = mixed(800, 0), mixed(400, 1)
    new["age"], new["b"] = new.age.to_numpy()[::-1] * 1.5, new.b * 1.05

    def found(X, new):
        return uq.make_model("gp", n_members=2).fit(X, X.x0 > 0)._encoded(new)[:, -1]

    def rescaled(X):
        return X.assign(age=X.age * 1e-4 + 5, a=X.a * 300 + 1e9)

    plain = found(X, new)
    assert ((plain > 0.1) & (plain < 0.9)).any()
    np.testing.assert_allclose(found(rescaled(X[::-1]), rescaled(new)), plain, atol=1e-4)
    np.testing.assert_allclose(found(X, new[5:9]), plain[5:9], atol=1e-7)


def test_a_map_agrees_with_its_cells():
    X = mixed(800, 0)
    model = uq.make_model("gp", n_members=8).fit(X, X.x0 > 0)
    ages, jobs = np.append(np.linspace(-90, 200, 30), np.nan), ["a", "retired", "new", None]
    cells = X.iloc[[0] * (31 * 4)].assign(age=np.tile(ages, 4), job=np.repeat(jobs, 31))
    on_map = model.assess_grid(cells[:31], cells[::31]).epistemic
    np.testing.assert_allclose(on_map.ravel(), model.assess(cells).epistemic, atol=1e-3)


class Spy(Classifier):
    """Its first probability is the last column that it is given."""

    n_members, weighting, random_state = 1, "likelihood", 0

    def __init__(self, heeds):
        self.heeds = heeds

    @property
    def _heeds_familiarity(self):
        return self.heeds

    def _fit(self, Z, y, rng):
        assert Z.shape[1] == 2

    def _members(self, Z):
        assert Z.shape[1] == 2 + self.heeds
        return np.column_stack([Z[:, -1], 1 - Z[:, -1]]).clip(0, 1)[None]


@pytest.mark.parametrize("heeds", [False, True])
def test_only_a_family_that_asks_gets_the_degree(heeds):
    data = uq.WORLDS["gaussians"].sample(200)
    model = Spy(heeds).fit(data.X, data.y)
    cells = uq.uncertainty_map(model, [0, 99], [0]).mean[0, :, 0]
    np.testing.assert_allclose(cells, model.predict_proba([[0, 0], [99, 0]])[:, 0])
    assert not heeds or cells.tolist() == [0, 1]
    assert pickle.loads(pickle.dumps(model)).unfamiliar([[0, 0], [99, 0]]).row.tolist() == [1]


def test_only_the_rows_trained_on_are_familiar():
    X = mixed(800, 0)
    young = X[X.age < 50]
    model = uq.make_model("linear").fit(young, young.x0 > 0, reference=X)
    retired = X[X.job == "retired"]
    found = model.unfamiliar(retired)
    assert (found.reason == "unseen category").sum() == len(retired)
