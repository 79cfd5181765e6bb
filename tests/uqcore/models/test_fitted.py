import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_matrix
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import uqcore as uq
from uqcore.models import decompose_ensemble

DATA = uq.WORLDS["three"].sample(90)
X, Y = DATA.X.assign(x3=DATA.X.x1 * DATA.X.x2), DATA.y.mask(DATA.y.index == 0, "Awry")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "ensemble",
    [
        RandomForestClassifier(10, random_state=0),
        ExtraTreesClassifier(10, min_samples_leaf=3, random_state=0),
        BaggingClassifier(max_features=2, random_state=0),
        BaggingClassifier(KNeighborsClassifier(), bootstrap_features=True, random_state=0),
        BaggingClassifier(LinearSVC(), random_state=0),
        make_pipeline(
            StandardScaler().set_output(transform="pandas"),
            "passthrough",
            make_pipeline(RandomForestClassifier(10, random_state=0)),
        ),
    ],
)
def test_without_the_correction_the_mean_is_the_ensembles_own(ensemble):
    u = decompose_ensemble(ensemble.fit(X, Y), X, laplace=False)
    assert_allclose(u.mean, ensemble.predict_proba(X), atol=1e-12)
    assert u.epistemic.max() > 0


def test_the_correction_counts_the_bootstrap_rows_in_each_leaf():
    rows, codes = X.to_numpy(), np.unique(Y, return_inverse=True)[1]
    forest = RandomForestClassifier(5, max_depth=3, random_state=0).fit(rows, Y)
    members = []
    for tree, sample in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        counts = (tree.apply(rows)[:, None] == tree.apply(rows[sample])) @ np.eye(4)[codes[sample]]
        members.append((counts + 1) / (counts.sum(axis=1, keepdims=True) + 4))
    for measure, points in [("entropy", rows), ("levi", csr_matrix(rows))]:
        expected = uq.decompose(members, measure=measure)
        u = decompose_ensemble(forest, points, measure)
        assert_allclose(u.epistemic, expected.epistemic, atol=3e-4)


def test_mistakes_are_named():
    forest = RandomForestClassifier(3).fit(X, Y)
    for fitted, points, words in [
        (RandomForestClassifier(), X, "not fitted"),
        (GradientBoostingClassifier(), X, "not a GradientBoostingClassifier"),
        (RandomForestClassifier(3).fit(X, np.c_[Y, Y]), X, "several targets"),
        (forest, X.drop(columns="x3"), "x3"),
    ]:
        with pytest.raises(uq.InputError, match=words):
            decompose_ensemble(fitted, points)
