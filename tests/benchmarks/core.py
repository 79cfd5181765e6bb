"""Each function checks that the two sides agree, then gives (ours, peer) to be timed."""

import numpy as np
from scipy.stats import entropy
from sklearn.ensemble import RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF

import uqcore as uq

DATA = uq.WORLDS["moons"].sample(300, seed=11)
X, Y = DATA.X.to_numpy(), DATA.y.to_numpy()
XS = np.linspace(-2, 2, 200)
CELLS = np.stack(np.meshgrid(XS, XS), axis=-1).reshape(-1, 2)


def _scipy_parts(probs):
    total = entropy(probs.mean(axis=0), base=2, axis=1)
    return total, total - entropy(probs, base=2, axis=2).mean(axis=0)


def decomposition():
    from skactiveml.pool import average_kl_divergence

    probs = np.random.default_rng(0).dirichlet(np.ones(3), (100, 40_000))
    np.testing.assert_allclose(
        uq.decompose(probs).epistemic * np.log(2), average_kl_divergence(probs), atol=1e-5
    )
    return lambda: uq.decompose(probs), lambda: average_kl_divergence(probs)


def forest_map():
    model = uq.make_model("forest").fit(X, Y)

    def one_by_one():
        cells, members = model.encoder_.transform(CELLS), []
        for tree in model.leaves_.trees:
            size = tree.weighted_n_node_samples[:, None]
            members.append(((tree.value[:, :, 0] * size + 1) / (size + 2))[tree.apply(cells)])
        return _scipy_parts(np.stack(members))

    np.testing.assert_allclose(
        uq.uncertainty_map(model, XS, XS).epistemic.ravel(), one_by_one()[1], atol=1e-9
    )
    return lambda: uq.uncertainty_map(model, XS, XS), one_by_one


def _fit_and_map(name):
    return uq.uncertainty_map(uq.make_model(name).fit(X, Y), XS, XS)


def _predict_alike(name, peer):
    """The models differ, so what must agree is their prediction at the rows."""
    assert (uq.make_model(name).fit(X, Y).predict(X) == peer.fit(X, Y).predict(X)).mean() > 0.9


def forest():
    model = RandomForestClassifier(100, random_state=0)
    _predict_alike("forest", model)

    def peer():
        return _scipy_parts(np.stack([tree.predict_proba(CELLS) for tree in model.fit(X, Y)]))

    return lambda: _fit_and_map("forest"), peer


def gp():
    model = GaussianProcessClassifier(1.0 * RBF(1.0))  # like ours, it learns its kernel
    _predict_alike("gp", model)
    return lambda: _fit_and_map("gp"), lambda: model.fit(X, Y).predict_proba(CELLS)
