"""Our methods against public ones. Each comparison checks agreement, then returns (ours, peer)."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler

import uqcore as uq
from tests.planted import overlap, planted
from uqcore import evaluation as ev
from uqcore.blocks import single_threaded_blas
from uqcore.data.encoding import Encoder
from uqcore.evaluation.metrics import errors
from uqcore.measures.entropy import entropy_parts
from uqcore.models.mlp import BATCH_ROWS, LEARNING_RATE

Pair = tuple[Callable[[], Any], Callable[[], Any]]


def _moons(rows: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    data = uq.WORLDS["moons"].sample(rows, seed=seed)
    return data.X.to_numpy(), (data.y == "B").to_numpy(int)


def _plane(side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    xs, ys = np.linspace(-3, 3, side), np.linspace(-2.5, 2.5, side)
    return xs, ys, np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)


def networks() -> Pair:
    """Fit ten 32 × 32 networks for 400 Adam steps of 64 rows, and draw a 200 × 200 entropy map.

    The 320 rows make five full batches, so that both sides take exactly the same number of steps.
    Both work in float32, and with one BLAS thread, which is the faster for matrices this small.
    """
    X, y = _moons(5 * BATCH_ROWS)
    xs, ys, cells = _plane(200)
    members, hidden, steps = 10, (32, 32), 400
    epochs = steps * BATCH_ROWS // len(X)

    def fit_ours() -> Any:
        return uq.make_model("deep-ensemble", n_members=members, hidden=hidden, steps=steps).fit(
            X, y
        )

    def fit_peer() -> Callable[[np.ndarray], np.ndarray]:
        scaler = StandardScaler().fit(X)
        Z = scaler.transform(X).astype(np.float32)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = [
                MLPClassifier(
                    hidden,
                    batch_size=BATCH_ROWS,
                    learning_rate_init=LEARNING_RATE,
                    max_iter=epochs,
                    n_iter_no_change=epochs,
                    random_state=seed,
                ).fit(Z, y)
                for seed in range(members)
            ]
        assert all(network.t_ == steps * BATCH_ROWS for network in fitted)

        def answers(points: np.ndarray) -> np.ndarray:
            scaled = scaler.transform(points).astype(np.float32)
            return np.array([network.predict_proba(scaled) for network in fitted])

        return answers

    X_test, y_test = _moons(5_000, seed=1)
    our_loss = log_loss(y_test, fit_ours().predict_proba(X_test))
    peer_loss = log_loss(y_test, fit_peer()(X_test).mean(axis=0))
    assert our_loss < 1.1 * peer_loss, (our_loss, peer_loss)

    def peer() -> uq.Uncertainty:
        with single_threaded_blas():
            return entropy_parts(fit_peer()(cells), np.full(members, 1 / members))

    return lambda: uq.uncertainty_map(fit_ours(), xs, ys), peer


def parzen_likelihood(side: int = 200) -> Pair:
    """Fit a Parzen window to 300 rows and draw the relative likelihood's map of side × side cells.

    The peer is scikit-activeml without its interpolated table, given our window and our scaling.
    """
    from skactiveml.classifier import ParzenWindowClassifier
    from skactiveml.pool import EpistemicUncertaintySampling

    X, y = _moons(300)
    xs, ys, cells = _plane(side)
    model = uq.make_model("parzen").fit(X, y)
    encoder = Encoder().fit(X)
    Z, candidates = (encoder.transform(rows).astype(float) for rows in (X, cells))
    window = ParzenWindowClassifier(classes=[0, 1], metric_dict={"gamma": 0.5 / model.width_**2})

    def ours() -> np.ndarray:
        fitted = uq.make_model("parzen", width=model.width_).fit(X, y)
        return uq.uncertainty_map(fitted, xs, ys, "likelihood").epistemic.ravel()

    def peer() -> np.ndarray:
        strategy = EpistemicUncertaintySampling(precompute=False, random_state=0)
        return strategy.query(Z, y, window, candidates=candidates, return_utilities=True)[1][0]

    counts = window.fit(Z, y).predict_freq(candidates)
    np.testing.assert_allclose(model.window_counts(cells), counts, atol=1e-6)
    np.testing.assert_allclose(ours(), peer(), atol=1e-3, rtol=0)
    return ours, peer


def segments() -> Pair:
    """Find a planted noisy corner in 10,000 rows × 30, from the same held-out errors.

    The peer is SliceLine with two conditions on five quantile bins; with three it needs over 20 GB.
    Its slices are single bins, so it only has to point into the corner, where ours must outline it.
    """
    from sliceline import Slicefinder

    X, y, inside = planted("noisy", seed=7, rows=10_000, features=30)
    held = ev.out_of_fold(uq.make_model(), X, y)
    wrong = errors(held.assessment, held.y)

    def ours() -> np.ndarray:
        return ev.find_segments(None, X, y, held_out=held).segments[0].contains(X)

    def peer() -> np.ndarray:
        bins = KBinsDiscretizer(5, encode="ordinal").fit_transform(X).astype(int)
        finder = Slicefinder(alpha=0.95, k=5, max_l=2, min_sup=20, verbose=False)
        return finder.fit(bins, wrong).transform(bins)[:, 0].astype(bool)

    assert overlap(ours(), inside) > 0.75 and inside[peer()].mean() > 0.5
    return ours, peer
