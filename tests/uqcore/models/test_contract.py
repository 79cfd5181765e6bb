"""What every model in the registry promises."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator

import uqcore as uq
from uqcore.models import models_for

CLASSIFIERS, REGRESSORS = models_for("classification"), models_for("regression")
MOONS = uq.WORLDS["moons"].sample(150)
WAVE = uq.WORLDS["wave"].sample(150)
PROBE = np.random.default_rng(0).normal(size=(40, 2))


def small(name, task="classification", **settings):
    """Few members and, for networks, a short training: the contract depends on neither."""
    model = uq.make_model(name, task, n_members=8, **settings)
    return model.set_params(steps=80) if "steps" in model.get_params() else model


def scikit_learn_checks():
    for task in ("classification", "regression"):
        for name in models_for(task):
            variants = [(name, small(name, task), ())]
            if "steps" in small(name, task).get_params():
                full = uq.make_model(name, task, n_members=8)
                variants.append((f"{name}-fully-trained", full, pytest.mark.study))
            for label, model, marks in variants:
                for estimator, check in estimator_checks_generator(model):
                    title = check.func.__name__
                    if title != "check_array_api_input":  # it only runs in SciPy's array-API mode
                        case = f"{label}-{task}-{title}"
                        yield pytest.param(estimator, check, id=case, marks=marks)


def same(a, b, tolerance=1e-5):
    for kind in ("total", "aleatoric", "epistemic"):
        np.testing.assert_allclose(getattr(a, kind), getattr(b, kind), atol=tolerance)


@pytest.mark.parametrize(("estimator", "check"), list(scikit_learn_checks()))
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", CLASSIFIERS)
class TestClassifier:
    def test_uncertainty_is_the_decomposition_of_the_members(self, name):
        for world in ("moons", "three"):
            data = uq.WORLDS[world].sample(120)
            for weighting in ("equal", "likelihood"):
                model = small(name, weighting=weighting).fit(data.X, data.y)
                members = model.predict_members(PROBE)
                for measure in set(model.measures(len(data.classes))) - {"likelihood"}:
                    expected = uq.decompose(members, model.member_weights(measure), measure)
                    same(model.uncertainty(PROBE, measure), expected, 1e-3)

    def test_a_map_is_the_uncertainty_at_its_cells(self, name):
        model = small(name).fit(MOONS.X, MOONS.y)
        for xs, ys in [(np.linspace(-3, 3, 9), np.linspace(-2, 2, 7)), ([1, -1, 0.2], [0.5])]:
            cells = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
            for measure in model.measures():
                grid, points = (
                    uq.uncertainty_map(model, xs, ys, measure),
                    model.assess(cells, measure),
                )
                assert grid.total.shape == (len(ys), len(xs))
                np.testing.assert_allclose(grid.epistemic.ravel(), points.epistemic, atol=2e-3)
                np.testing.assert_allclose(grid.mean.reshape(-1, 2), points.mean, atol=1e-4)

    def test_units_offsets_and_row_order_change_nothing(self, name):
        X, y = MOONS.X.to_numpy(), MOONS.y.to_numpy()
        plain = small(name).fit(X, y).uncertainty(PROBE)
        unit, offset = np.array([300, 1e-4]), np.array([1.7e9, 5])
        moved = small(name).fit(X[::-1] * unit + offset, y[::-1])
        same(moved.uncertainty(PROBE * unit + offset), plain, 1e-3)

    def test_a_rare_class_keeps_its_column(self, name):
        X = np.r_[np.linspace(0, 1, 20), 5, np.linspace(9, 10, 20)][:, None]
        model = uq.make_model(name, n_members=50).fit(X, ["a"] * 20 + ["b"] + ["c"] * 20)
        members = model.predict_members([[0.5], [9.5]])
        assert list(model.classes_) == ["a", "b", "c"]
        assert (members.argmax(axis=2) == [0, 2]).mean() > 0.9

    def test_declared_classes_allow_a_single_row(self, name):
        model = small(name).fit(MOONS.X[:1], ["B"], classes=["A", "B"], reference=MOONS.X)
        assert np.isfinite(model.uncertainty(PROBE).epistemic).all()

    def test_pipeline_and_cross_validation(self, name):
        pipeline = make_pipeline(StandardScaler(), small(name))
        assert cross_val_score(pipeline, MOONS.X, MOONS.y, cv=3).mean() > 0.75

    def test_categories_dates_and_missing_values(self, name):
        rng = np.random.default_rng(0)
        X = pd.DataFrame(
            {
                "colour": rng.choice(["red", "blue", None], 90),
                "day": pd.Timestamp("2020-01-01")
                + pd.to_timedelta(rng.integers(900, size=90), "D"),
                "size": np.where(rng.random(90) < 0.2, np.nan, rng.normal(size=90)),
            }
        )
        y = X.colour == "red"
        model = small(name).fit(X, y)
        assert model.score(X[["size", "day", "colour"]], y) > 0.9
        assert np.isfinite(model.uncertainty(X.assign(colour="green", day=pd.NaT)).total).all()
        with pytest.raises(uq.InputError, match="missing: 'day'"):
            model.predict(X.drop(columns="day"))


@pytest.mark.parametrize("name", REGRESSORS)
def test_regression_follows_the_unit_of_the_target(name):
    plain = small(name, "regression").fit(WAVE.X, WAVE.y)
    scaled = small(name, "regression").fit(WAVE.X, WAVE.y / 1000).uncertainty(WAVE.X)
    u = plain.uncertainty(WAVE.X)
    assert scaled.epistemic.min() >= 0
    np.testing.assert_allclose(np.sqrt(scaled.aleatoric) * 1000, np.sqrt(u.aleatoric), rtol=1e-4)
    np.testing.assert_allclose(np.sqrt(scaled.epistemic) * 1000, np.sqrt(u.epistemic), rtol=1e-4)
    means, variances = plain.predict_members(WAVE.X).transpose(2, 0, 1)
    same(uq.decompose_regression(means, variances, plain.member_weights()), u)


@pytest.mark.parametrize("name", ["gp", "forest"])
def test_a_map_keeps_its_axes_apart(name):
    X = np.random.default_rng(0).random((600, 2)) * [1, 100] + [0, 100]
    xs, ys = np.linspace(0, 1, 51), np.linspace(120, 180, 31)
    upright = uq.uncertainty_map(uq.make_model(name).fit(X, X[:, 0] > 0.8), xs, ys).total
    swapped = uq.uncertainty_map(uq.make_model(name).fit(X[:, ::-1], X[:, 0] > 0.8), ys, xs).total
    np.testing.assert_allclose(xs[upright.argmax(axis=1)], 0.8, atol=0.045)
    np.testing.assert_allclose(xs[swapped.argmax(axis=0)], 0.8, atol=0.045)


def test_labels_of_mixed_types():
    model = small("gp").fit([[0], [0.1], [0.2], [5], [5.1], [5.2]], pd.Series([1] * 3 + ["a"] * 3))
    assert list(model.predict([[0], [5]])) == [1, "a"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: uq.make_model("oracle"), "no model called"),
        (lambda: uq.make_model("gp", depth=3), "no setting 'depth'"),
        (lambda: uq.make_model("parzen", "regression"), "cannot do regression"),
        (lambda: uq.make_model(n_members=0).fit(MOONS.X, MOONS.y), "n_members"),
        (lambda: uq.make_model().fit([[0], [1]], ["a", "a"]), "only one class"),
        (lambda: uq.make_model().fit([[0], [1]], ["a", None]), "blanks"),
        (lambda: small("gp").fit(MOONS.X, MOONS.y).uncertainty(PROBE, "likelihood"), "not apply"),
        (
            lambda: small("gp", "regression").fit(WAVE.X, WAVE.y).uncertainty(WAVE.X, "gs"),
            "variance",
        ),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises(uq.InputError, match=words):
        call()
