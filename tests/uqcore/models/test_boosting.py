"""Boosted trees, against a plain walk of the trees and scikit-learn's boosting."""

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import log_loss, root_mean_squared_error

import uqcore as uq
from uqcore.models.folds import held_out_rows
from uqcore.models.losses import Objective
from uqcore.models.trees import boost


def grown(y, **settings):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(200, 3))
    held_out = held_out_rows(Z, None, 5, rng)
    return Z, held_out, *boost(Z, Objective.of_means(y(Z, rng)), held_out, rng, **settings)


def test_prediction_is_the_sum_of_each_trees_leaf():
    Z, _, trees, _ = grown(lambda Z, rng: Z[:, 0] * Z[:, 1], depth=3, rounds=12)
    for row, outputs in zip(Z[:10], trees(Z[:10]).T, strict=True):
        expected = np.full(5, trees.start[0])
        for tree, fit in np.ndindex(trees.values.shape[:2]):
            splits = trees.splits[:, tree, fit]
            bits = "".join(str(int(row[trees.features[s]] > trees.thresholds[s])) for s in splits)
            expected[fit] += trees.values[tree, fit, int(bits, 2), 0]
        np.testing.assert_allclose(outputs[0], expected)


def test_a_held_out_target_does_not_reach_its_own_prediction():
    def with_a_spike(Z, rng):
        return Z[:, 0] + 3 * (np.arange(len(Z)) == 0)

    Z, held_out, trees, outputs = grown(with_a_spike)
    assert abs(outputs[0, 0] - Z[0, 0]) < 0.5
    assert (trees(Z[:1])[~held_out[:, 0]] > Z[0, 0] + 0.5).all()


def test_it_stops_early_on_noise():
    _, _, trees, outputs = grown(lambda Z, rng: rng.normal(size=len(Z)))
    assert len(trees.values) < 15
    assert outputs.std() < 0.2


def test_copies_of_a_row_are_held_out_together():
    rng = np.random.default_rng(0)
    held_out = held_out_rows(np.tile(rng.normal(size=(30, 4)), (2, 1)), None, 5, rng)
    assert (held_out.sum(axis=0) == 1).all()
    np.testing.assert_array_equal(held_out[:, :30], held_out[:, 30:])


@pytest.mark.parametrize("classes", [2, 4])
def test_classes_are_predicted_as_well_as_by_scikit_learn(classes):
    X, y = make_classification(2000, 12, n_informative=6, n_classes=classes, random_state=0)
    ours, peer = (
        log_loss(y[800:], model.fit(X[:800], y[:800]).predict_proba(X[800:]))
        for model in (
            uq.make_model("boosting"),
            HistGradientBoostingClassifier(early_stopping=True, random_state=0),
        )
    )
    assert ours <= peer


def test_numbers_are_predicted_as_well_as_by_scikit_learn():
    X, y = make_friedman1(2000, noise=1, random_state=0)
    ours, peer = (
        root_mean_squared_error(y[800:], model.fit(X[:800], y[:800]).predict(X[800:]))
        for model in (uq.make_model("boosting", "regression"), HistGradientBoostingRegressor())
    )
    assert ours <= peer


@pytest.mark.parametrize("setting", [{"depth": 0}, {"depth": 9}, {"rounds": 0}])
def test_impossible_settings_are_named(setting):
    with pytest.raises(uq.InputError, match=next(iter(setting))):
        uq.make_model("boosting", **setting).fit([[0], [1]], [0, 1])
