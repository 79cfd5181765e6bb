"""A regressor predicts the mean, also where most targets are zero or a few are huge."""

import numpy as np
import pytest

import uqcore as uq

MODELS = ["stack", "gp", "forest", "deep-ensemble"]
SEEDS = range(3)


def counts(x, rng):
    mean = np.exp(1 + 1.5 * x)
    return rng.negative_binomial(2, 2 / (2 + mean))


TARGETS = {
    "mostly zero": lambda x, rng: rng.poisson(np.exp(2 + x)) * (rng.random(len(x)) < 0.1),
    "claims": lambda x, rng: rng.lognormal(7, 1, len(x)) * (rng.logistic(2.5, 1, len(x)) < x),
    "log-normal": lambda x, rng: rng.lognormal(x, 1.2),
    "counts": counts,
}


def fitted(name, target, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1000, 3))
    y = TARGETS[target](X[:, 0], rng)
    return uq.make_model(name, "regression").fit(X, y), X, y


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", MODELS)
def test_predictions_add_up_to_the_total(name, target):
    ratios = []
    for seed in SEEDS:
        model, X, y = fitted(name, target, seed)
        predicted = model.predict(X)
        ratios.append(predicted.mean() / y.mean())
        assert predicted[X[:, 0] > 0].mean() > 2 * predicted[X[:, 0] < 0].mean()
    assert np.mean(ratios) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("name", MODELS)
def test_the_mean_of_skewed_counts_is_right_where_they_are_large(name):
    new = np.random.default_rng(9).normal(size=(200, 3))
    new[:, 0] = 2
    means = [fitted(name, "counts", seed)[0].predict(new).mean() for seed in SEEDS]
    assert np.mean(means) == pytest.approx(np.exp(4), rel=0.25)
