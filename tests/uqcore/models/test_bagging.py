import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import LinearSVC
from sklearn.tree import ExtraTreeClassifier

import uqcore as uq
from uqcore.models import BASE_ESTIMATORS

MOONS = uq.WORLDS["moons"].sample(150)


def test_a_member_that_lacks_a_class_keeps_its_columns_in_place():
    X = np.r_[np.linspace(0, 1, 20), 5, np.linspace(9, 10, 20)][:, None]
    model = uq.make_model("bagging", estimator=LogisticRegression(), n_members=50)
    members = model.fit(X, ["a"] * 20 + ["b"] + ["c"] * 20).predict_members([[0], [10]])
    assert 5 < (members[:, 0, 1] == 0).sum() < 35
    assert (members.argmax(axis=2) == [0, 2]).all()
    assert_allclose(members.sum(axis=2), 1)


def test_samples_of_one_class_do_not_stop_the_fit():
    model = uq.make_model("bagging", estimator=LogisticRegression(), n_members=100)
    members = model.fit([[0], [1], [2], [3]], list("aaab")).predict_members([[3]])
    assert (members[:, 0, 0] == 1).mean() == pytest.approx(0.75**4, abs=0.15)


def test_members_without_probabilities_vote():
    model = uq.make_model("bagging", estimator=LinearSVC()).fit(MOONS.X, MOONS.y)
    u = model.uncertainty(MOONS.X)
    assert set(model.predict_members(MOONS.X).ravel()) == {0, 1}
    assert u.aleatoric.max() == 0 < u.epistemic.max()


def test_random_estimators_are_seeded_inside_pipelines_too():
    estimator = make_pipeline(PolynomialFeatures(), ExtraTreeClassifier())
    first, second = (
        uq.make_model("bagging", estimator=estimator).fit(MOONS.X, MOONS.y) for _ in range(2)
    )
    assert_array_equal(first.predict_members(MOONS.X), second.predict_members(MOONS.X))
    assert estimator[-1].random_state is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", BASE_ESTIMATORS)
def test_named_estimators_work_from_one_row_up(name):
    model = uq.make_model("bagging", estimator=name, n_members=5)
    for X, y in [([[0, 0]], "B"), ([[0, 0], [0, 0]], "AB"), ([[0, 0], [1, 0], [2, 0]], "ABC")]:
        model.fit(X, list(y), classes=list("ABC"))
        assert_allclose(model.predict_proba([[0, 0], [5, 5]]).sum(axis=1), 1)
    assert model.fit(MOONS.X, MOONS.y).score(MOONS.X, MOONS.y) > 0.8


@pytest.mark.parametrize(
    "estimator, words",
    [
        ("oracle", "neighbours, naive-bayes, boosting"),
        (LinearRegression(), "must be a scikit-learn classifier"),
        (LogisticRegression, "must be a scikit-learn classifier"),
        (KNeighborsClassifier(500), "KNeighborsClassifier failed on a bootstrap sample"),
    ],
)
def test_unusable_estimators_are_named(estimator, words):
    with pytest.raises(uq.InputError, match=words):
        uq.make_model("bagging", estimator=estimator).fit(MOONS.X, MOONS.y)
