import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

import uqcore as uq
from uqcore.models import losses, mlp

NETWORKS = ["deep-ensemble", "dropout", "dropconnect"]
MOONS = uq.WORLDS["moons"].sample(300)


@pytest.mark.parametrize("loss", [losses.cross_entropy, losses.gaussian])
@pytest.mark.parametrize("name", NETWORKS)
def test_gradients_match_finite_differences(name, loss):
    rng = np.random.default_rng(0)
    masked = name != "deep-ensemble"
    shapes = [(5, 4), (4, 6), (2, 5)]
    layers = [0.7 * rng.normal(size=(1 if masked else 3, *shape)) for shape in shapes]
    factors = uq.make_model(name, rate=0.3)._masks(layers, 3, rng) if masked else [1, 1, 1]
    inputs, rows = mlp.with_ones(rng.normal(size=(12, 3))), np.arange(12).reshape(3, 4)
    y = rng.normal(size=12) if loss is losses.gaussian else rng.integers(2, size=12)

    def value():
        outputs = mlp.forward(
            [w * f for w, f in zip(layers, factors, strict=True)], inputs[rows].mT
        )
        each = loss(outputs[-1], y[rows])[0].mean(axis=1)
        return each.mean() if masked else each.sum()

    slopes = mlp.batch_gradients(
        layers, inputs, y, rows, loss, (lambda _: factors) if masked else None
    )
    for layer, slope in zip(layers, slopes, strict=True):
        for index in np.ndindex(layer.shape):
            layer[index] += 1e-5
            above = value()
            layer[index] -= 2e-5
            below = value()
            layer[index] += 1e-5
            assert slope[index] == pytest.approx((above - below) / 2e-5, rel=1e-5, abs=1e-6)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("count", [2, pytest.param(10, marks=pytest.mark.study)])
def test_held_out_loss_is_close_to_that_of_scikit_learn(count):
    test = uq.WORLDS["moons"].sample(3_000, seed=1)
    scaler = StandardScaler().fit(MOONS.X)
    Z, Z_test = scaler.transform(MOONS.X), scaler.transform(test.X)
    peers = [MLPClassifier((32, 32), random_state=seed).fit(Z, MOONS.y) for seed in range(count)]
    theirs = log_loss(test.y, np.mean([peer.predict_proba(Z_test) for peer in peers], axis=0))
    for name in NETWORKS:
        ours = log_loss(test.y, uq.make_model(name).fit(MOONS.X, MOONS.y).predict_proba(test.X))
        assert ours < 1.1 * theirs, name


@pytest.mark.parametrize("name", NETWORKS)
def test_pure_noise_is_not_memorised(name):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(900, 30)), rng.integers(2, size=900)
    model = uq.make_model(name).fit(X[:300], y[:300])
    assert log_loss(y[300:], model.predict_proba(X[300:])) < 1.15 * np.log(2)


@pytest.mark.parametrize("name", NETWORKS)
def test_members_differ_but_ignore_the_batch_and_the_labels(name):
    data = uq.WORLDS["three"].sample(80)
    model = uq.make_model(name, steps=60).fit(data.X, data.y)
    members = model.predict_members(data.X)
    assert members.std(axis=0).max() > 0.01
    assert_allclose(model.predict_members(data.X[7:8]), members[:, 7:8], atol=1e-12)
    renamed = uq.make_model(name, steps=60).fit(data.X, data.y.map({"A": 2, "B": 1, "C": 0}))
    assert_allclose(renamed.predict_members(data.X)[..., ::-1], members, atol=1e-12)


def test_dropout_drops_units_and_dropconnect_drops_weights():
    def dropped(name):
        model = uq.make_model(name, rate=0.3, steps=5).fit(MOONS.X, MOONS.y)
        return model.layers_[1][..., :-1] == 0

    units, weights = dropped("dropout"), dropped("dropconnect")
    assert (units.all(axis=1) == units.any(axis=1)).all()
    assert not weights.all(axis=1).any()
    assert_allclose([units.mean(), weights.mean()], 0.3, atol=0.05)


def test_regression_finds_noise_that_depends_on_the_input():
    world = uq.WORLDS["wave"]
    train, test = world.sample(2_000), world.sample(3_000, seed=1)
    u = uq.make_model("deep-ensemble", "regression").fit(train.X, train.y).assess(test.X)
    assert np.abs(np.sqrt(u.aleatoric / world.truth(test.X)[:, 1]) - 1).mean() < 0.15
    assert 0.87 < (np.abs(test.y - u.mean) < 1.645 * np.sqrt(u.total)).mean() < 0.93


@pytest.mark.parametrize("name", NETWORKS)
def test_one_row_of_regression(name):
    u = uq.make_model(name, "regression", steps=50).fit([[1.0]], [3.0]).assess([[1.0], [9.0]])
    assert np.isfinite(u.total).all()
    assert u.mean[0] == pytest.approx(3, abs=0.2)


@pytest.mark.parametrize(
    "setting", [{"hidden": ()}, {"hidden": (4, 0)}, {"steps": 0}, {"rate": 1}, {"penalty": "x"}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(uq.InputError, match=next(iter(setting))):
        uq.make_model("dropout", **setting).fit(MOONS.X, MOONS.y)
