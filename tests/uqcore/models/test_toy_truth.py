"""The default models must be true: checked against the toy worlds' exact answers."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import log_loss, roc_auc_score

import uqcore as uq
from uqcore.measures.entropy import entropy

SEEDS = range(3)
# How many times higher epistemic is in a gap. The stack's trees raise it on the data too.
GAP_CONTRAST = {"gp": 5, "stack": 2}
pytestmark = pytest.mark.parametrize("family", ["gp", "stack"])


def fitted(family, world, rows, seed, columns=slice(None)):
    data = world.sample(rows, seed=seed)
    return uq.make_model(family, task=world.task).fit(data.X.iloc[:, columns], data.y)


@pytest.mark.parametrize(
    "name",
    [
        "moons",
        "three",
        *(
            pytest.param(name, marks=pytest.mark.study)
            for name in ("gaussians", "rings", "xor", "gap", "five")
        ),
    ],
)
def test_overlapping_worlds(family, name):
    world = uq.WORLDS[name]
    new = world.sample(1500, seed=99).X
    truth = entropy(world.truth(new))
    turn = np.linspace(0, 2 * np.pi, 100)
    far = new.mean().to_numpy() + 5 * new.std().to_numpy() * np.c_[np.cos(turn), np.sin(turn)]
    figures = []
    for seed in SEEDS:
        model = fitted(family, world, 2000, seed)
        u = model.uncertainty(new)
        scores = np.r_[u.epistemic, model.uncertainty(far).epistemic]
        figures.append(
            [
                np.abs(u.aleatoric - truth).mean(),
                u.epistemic[truth > 0.8].mean(),
                fitted(family, world, 50, seed).uncertainty(new).epistemic.mean()
                / u.epistemic.mean(),
                roc_auc_score(np.arange(len(scores)) >= len(new), scores),
            ]
        )
    error, in_overlap, shrinkage, auroc = np.mean(figures, axis=0)
    assert error <= 0.06
    assert in_overlap <= 0.03
    assert shrinkage >= 5
    assert auroc >= 0.98


@pytest.mark.parametrize("rows", [300, 2000])
def test_a_gap_is_noticed(family, rows):
    world = uq.WORLDS["gap"]
    new = world.sample(1000, seed=99).X
    for seed in SEEDS:
        model = fitted(family, world, rows, seed)
        between = model.uncertainty(new.assign(x1=np.linspace(-1, 1, len(new)))).epistemic
        assert between.mean() >= GAP_CONTRAST[family] * model.uncertainty(new).epistemic.mean()


def test_a_second_feature_removes_aleatoric_uncertainty(family):
    world = uq.WORLDS["diagnosis"]
    new = world.sample(2000, seed=99).X
    overlap = new[entropy(world.truth(new.iloc[:, :1])) > 0.9]
    for seed in SEEDS:
        one = fitted(family, world, 300, seed, slice(1)).uncertainty(overlap.iloc[:, :1])
        assert one.aleatoric.mean() >= 0.85
        assert fitted(family, world, 300, seed).uncertainty(overlap).aleatoric.mean() <= 0.1


def test_twenty_irrelevant_features_do_little_harm(family):
    data = uq.WORLDS["xor"].sample(1500)
    wide = pd.DataFrame(np.c_[data.X, np.random.default_rng(0).normal(size=(1500, 20))])
    losses = [
        log_loss(
            data.y[500:], uq.make_model(family).fit(X[:500], data.y[:500]).predict_proba(X[500:])
        )
        for X in (data.X, wide)
    ]
    assert losses[1] <= 1.2 * losses[0]


def test_swapping_two_labels_changes_nothing(family):
    data = uq.WORLDS["moons"].sample(200)
    a, b = (uq.make_model(family).fit(data.X, data.y == label).assess(data.X * 2) for label in "AB")
    np.testing.assert_allclose(a.epistemic, b.epistemic, atol=1e-6)
    np.testing.assert_allclose(a.mean, b.mean[:, ::-1], atol=1e-6)


@pytest.mark.parametrize("name", ["wave", "burst", "hills"])
def test_regression_finds_the_noise_and_the_gap(family, name):
    world = uq.WORLDS[name]
    new = world.sample(4000, seed=99)
    model = fitted(family, world, 2000, 0)
    u = model.assess(new.X)
    assert np.abs(np.sqrt(u.aleatoric / world.truth(new.X)[:, 1]) - 1).mean() <= 0.15
    assert 0.87 <= (np.abs(new.y - u.mean) <= norm.ppf(0.95) * np.sqrt(u.total)).mean() <= 0.93
    gap = new.X.assign(**{world.columns[0]: np.mean(world.gap)})
    assert model.uncertainty(gap).epistemic.mean() >= GAP_CONTRAST[family] * u.epistemic.mean()
