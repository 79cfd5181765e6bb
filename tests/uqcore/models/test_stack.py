"""The stack: its weights, its split, and its figures on real features."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from scipy.stats import entropy
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

import uqcore as uq
from tests import real_tables as real
from uqcore.models.stack.weights import class_weights, mean_weights


def bundled(load):
    rows = load(as_frame=True).frame.sample(frac=1, random_state=0)
    return real.Table(load.__name__, rows.drop(columns="target"), rows.target.to_numpy())


def rules(rows, seed=0):
    """A table without noise: thresholds on two of six features decide the class."""
    X = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 6)))
    return X, ((X[0] > 0.3) ^ (X[1] > -0.5)).to_numpy()


def test_it_is_the_default():
    assert isinstance(uq.make_model(), uq.MODELS["stack"].classifier)
    assert isinstance(uq.make_model(task="regression"), uq.MODELS["stack"].regressor)


@pytest.mark.parametrize("world", ["moons", "three", "wave"])
def test_the_split_is_the_law_of_total_uncertainty(world):
    data = uq.WORLDS[world].sample(200)
    model, new = uq.make_model(task=data.task).fit(data.X, data.y), 2 * data.X
    members, weights, u = model.predict_members(new), model.member_weights(), model.assess(new)
    shares = np.array(list(model.family_weights_.values()))
    families = [model.member_families_ == name for name in model.family_weights_]
    np.testing.assert_allclose([weights[own].sum() for own in families], shares)
    means = np.array([members[own].mean(axis=0) for own in families])
    if data.task == "regression":
        between = shares @ (means[..., 0] - u.mean) ** 2
        within = shares @ [members[own, :, 0].var(axis=0) for own in families]
    else:
        of_means = shares @ entropy(means, base=2, axis=2)
        between = entropy(u.mean, base=2, axis=1) - of_means
        within = of_means - weights @ entropy(members, base=2, axis=2)
    np.testing.assert_allclose(u.between, between, atol=1e-6)
    np.testing.assert_allclose(u.within, within, atol=1e-6)
    np.testing.assert_allclose(u.between + u.within, u.epistemic, atol=1e-12)


def test_maps_are_split_too_but_credal_measures_are_not():
    data = uq.WORLDS["moons"].sample(100)
    model, xs, ys = uq.make_model().fit(data.X, data.y), np.linspace(-2, 2, 5), np.arange(3.0)
    cells = model.assess(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    grid = uq.uncertainty_map(model, xs, ys)
    np.testing.assert_allclose(grid.between, cells.between.reshape(3, 5), atol=1e-4)
    assert not isinstance(model.assess(data.X, "levi"), uq.SplitAssessment)


def test_weights_and_temperatures_recover_a_known_mixture():
    rng = np.random.default_rng(0)
    logits = 3 * rng.normal(size=(3, 1, 20_000))
    y = (rng.random(20_000) < [0.7, 0.3, 0] @ expit(logits[:, 0])).astype(int)
    weights, sharpness = class_weights(logits, y, np.ones(len(y)))
    mixed = weights @ expit(sharpness[:, None] * logits[:, 0])
    assert np.abs(mixed - [0.7, 0.3, 0] @ expit(logits[:, 0])).mean() < 0.05
    assert weights[0] > weights[1] > weights[2]


def test_an_overconfident_copy_is_cooled_and_so_does_not_disagree():
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(4, 5_000))
    y = (softmax(logits, axis=0).cumsum(axis=0) < rng.random(5_000)).sum(axis=0)
    _, sharpness = class_weights(np.array([logits, 3 * logits]), y, np.ones(len(y)))
    np.testing.assert_allclose(sharpness, [1, 1 / 3], rtol=0.06)


def test_independent_errors_are_weighted_by_their_precision():
    errors = np.random.default_rng(0).normal(size=(3, 20_000)) * [[1], [2], [2]]
    weights = mean_weights(errors, np.zeros(20_000), np.ones(20_000))
    np.testing.assert_allclose(weights, [4 / 6, 1 / 6, 1 / 6], atol=0.02)


def test_sharp_rules_go_to_the_trees_and_are_not_called_noise():
    (X, y), (new, _) = rules(800), rules(800, seed=1)
    stack, gp = (uq.make_model(name).fit(X, y) for name in ("stack", "gp"))
    assert stack.family_weights_["boosting"] > 0.6
    assert stack.uncertainty(new).aleatoric.mean() < min(0.05, gp.uncertainty(new).aleatoric.mean())


def test_a_smooth_surface_does_not_go_to_the_trees():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 4))
    y = np.sin(X.sum(axis=1)) + 0.05 * rng.normal(size=400)
    assert uq.make_model(task="regression").fit(X, y).family_weights_["boosting"] < 0.1


def test_repeated_rows_do_not_pass_for_skill():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(100, 5)), (4, 1)), np.tile(rng.random(100) < 0.5, 4)
    assert uq.make_model().fit(X, y).uncertainty(rng.normal(size=(300, 5))).total.mean() > 0.9


def test_more_features_than_rows_of_pure_noise_give_no_confidence():
    rng = np.random.default_rng(0)
    X, y, new = rng.normal(size=(80, 200)), rng.normal(size=80), rng.normal(size=(300, 200))
    assert uq.make_model().fit(X, y > 0).uncertainty(new).total.mean() > 0.85
    assert uq.make_model(task="regression").fit(X, y).uncertainty(new).total.mean() > 0.7 * y.var()


@pytest.mark.parametrize("rows", [2, 3, 6])
@pytest.mark.parametrize("members", [1, 2, 48])
def test_a_handful_of_rows_or_members(rows, members):
    X, y = np.arange(rows, dtype=float)[:, None], np.arange(rows)
    for task in ("classification", "regression"):
        model = uq.make_model(task=task, n_members=members).fit(X, y)
        assert len(model.predict_members(X)) == members
        assert sum(model.family_weights_.values()) == pytest.approx(1)
        assert np.isfinite(model.uncertainty(X + 0.5).total).all()


@pytest.mark.parametrize("load", [datasets.load_breast_cancer, datasets.load_wine])
def test_real_classes_are_predicted_as_well_as_by_boosting_and_noise_is_within_its_loss(load):
    table = bundled(load)
    model, peer = table.fit(uq.make_model()), table.fit(HistGradientBoostingClassifier())
    loss = real.held_out_loss(peer, table)
    assert real.held_out_loss(model, table) <= 1.45 * loss
    assert model.uncertainty(table.X[table.test]).aleatoric.mean() <= 1.1 * loss + 0.02


def test_real_numbers_are_predicted_as_well_as_by_boosting_and_covered():
    table = bundled(datasets.load_diabetes)
    model = table.fit(uq.make_model(task="regression"))
    peer = table.fit(HistGradientBoostingRegressor())
    assert real.held_out_loss(model, table) <= real.held_out_loss(peer, table)
    assert 0.86 <= real.coverage(model, table) <= 0.96


@pytest.mark.parametrize("teacher", real.TEACHERS)
def test_epistemic_is_about_the_loss_that_more_rows_would_remove(teacher):
    table, truth = real.taught(bundled(datasets.load_breast_cancer), real.TEACHERS[teacher])
    assert 0.4 <= real.epistemic_over_removable(uq.make_model(), table, truth) <= 2
