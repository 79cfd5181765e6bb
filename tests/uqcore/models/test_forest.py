import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

import uqcore as uq

PUBLISHED = {"max_depth": 10, "min_samples_leaf": 1, "splitter": "best"}


def test_a_pure_leaf_gets_the_laplace_correction():
    model = uq.make_model("forest", n_members=3).fit([[0]] * 8, ["a"] * 8, classes=["a", "b", "c"])
    np.testing.assert_allclose(model.predict_proba([[0]]), [[9 / 11, 1 / 11, 1 / 11]])
    model.fit([[0]], ["a"], classes=["a", "b"])
    assert model.uncertainty([[0]], "likelihood").epistemic == pytest.approx(1 / 3)


def test_published_setting_agrees_with_scikit_learn():
    data, new = uq.WORLDS["moons"].sample(300), uq.WORLDS["moons"].sample(300, seed=1).X.to_numpy()
    members = []
    for tree in RandomForestClassifier(800, max_depth=10, random_state=0).fit(data.X, data.y):
        leaf = tree.apply(new)
        size = tree.tree_.weighted_n_node_samples[leaf, None]
        members.append((tree.tree_.value[leaf, 0] * size + 1) / (size + 2))
    ours = uq.make_model("forest", n_members=800, **PUBLISHED).fit(data.X, data.y).uncertainty(new)
    assert np.abs(ours.aleatoric - uq.decompose(members).aleatoric).mean() < 0.02
    assert np.abs(ours.epistemic - uq.decompose(members).epistemic).mean() < 0.02


def test_default_leaves_grow_so_that_noise_is_not_called_ignorance():
    data = uq.WORLDS["gaussians"].sample(2000)
    overlap = np.linspace(-1, 1, 50)[:, None] * [0.5, -1]
    default = uq.make_model("forest").fit(data.X, data.y).uncertainty(overlap)
    published = uq.make_model("forest", **PUBLISHED).fit(data.X, data.y).uncertainty(overlap)
    assert default.aleatoric.mean() > 0.85
    assert default.epistemic.mean() < 0.5 * published.epistemic.mean()
