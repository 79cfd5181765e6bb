import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import log_loss

import uqcore as uq
from uqcore import evaluation as ev

LINEAR = uq.make_model("linear")
MEMORISER = uq.make_model("forest", n_members=15, min_samples_leaf=1, splitter="best")


def test_with_a_fold_for_each_row_it_is_leave_one_out_in_input_order():
    data = uq.WORLDS["three"].sample(15)
    found = ev.out_of_fold(LINEAR, data.X, data.y, folds=15).assessment
    for row in range(15):
        model = uq.make_model("linear").fit(
            data.X.drop(row), data.y.drop(row), classes=data.classes
        )
        assert found.total[row] == pytest.approx(model.assess(data.X.loc[[row]]).total[0])
    assert not hasattr(LINEAR, "classes_")


def test_classes_of_one_and_two_rows_are_named():
    X = np.arange(43.0)[:, None]
    held = ev.out_of_fold(LINEAR, X, ["a"] * 20 + ["b"] + ["c"] * 20 + ["d"] * 2)
    assert "'b', 'd'" in held.notes[0]
    np.testing.assert_allclose(held.assessment.mean.sum(axis=1), 1)
    assert held.assessment.mean[0].argmax() == 0


def test_duplicates_do_not_make_noise_look_learnt():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(150, 3)), (4, 1)), np.tile(rng.integers(2, size=150), 4)
    held = ev.out_of_fold(MEMORISER, X, y)
    assert "same features" in held.notes[0]
    assert not ev.quality(held).learned
    for split in ev.repeated_splits(MEMORISER, X, y, repeats=2).each:
        assert set(np.bincount(split.rows % 150)) == {0, 4}


def test_near_duplicates_are_not_recognised():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(150, 3)), (4, 1)), np.tile(rng.integers(2, size=150), 4)
    assert ev.quality(ev.out_of_fold(MEMORISER, X + rng.normal(0, 1e-6, X.shape), y)).score > 0.9


def test_rows_that_repeat_by_chance_are_not_held_out_together():
    X = np.random.default_rng(0).integers(2, size=(200, 2))
    held = ev.out_of_fold(MEMORISER, X, X[:, 0] ^ X[:, 1])
    assert ev.quality(held).score == 1
    assert not held.notes


def test_quality_agrees_with_scikit_learn():
    data = uq.WORLDS["gaussians"].sample(3000, balance=0.7)
    held = ev.out_of_fold(LINEAR, data.X, data.y)
    found, frame = ev.quality(held), ev.score_frame(held.assessment, held.classes)
    assert found.score == pytest.approx((frame.prediction == data.y).mean())
    assert found.log_loss == pytest.approx(log_loss(data.y, held.assessment.mean) / np.log(2))
    assert found.baseline_score == pytest.approx((data.y == "A").mean())
    assert found.baseline_log_loss == pytest.approx(0.881, abs=0.03)
    assert found.learned
    assert found.calibration.error < 0.03
    assert found.calibration.rows.sum() == 3000


def test_noise_is_rarely_called_learning():
    rngs = np.random.default_rng(0).spawn(40)
    tables = [(rng.normal(size=(60, 3)), rng.integers(2, size=60)) for rng in rngs]
    assert sum(ev.quality(ev.out_of_fold(LINEAR, *table)).learned for table in tables) <= 2


def test_regression_is_calibrated_and_free_of_units():
    data, model = uq.WORLDS["wave"].sample(400), uq.make_model("gp", task="regression")
    held = ev.out_of_fold(model, data.X, data.y)
    found, small = ev.quality(held), ev.quality(ev.out_of_fold(model, data.X + 1e4, data.y / 1000))
    density = norm.pdf(data.y, held.assessment.mean, np.sqrt(held.assessment.total))
    assert found.log_loss == pytest.approx(-np.log2(density).mean())
    assert found.baseline_score == pytest.approx(data.y.std(), rel=0.02)
    assert found.calibration.error < 0.05
    assert small.score == pytest.approx(found.score / 1000, rel=1e-3)
    assert list(ev.score_frame(held.assessment, ())) == [
        "prediction",
        "total",
        "aleatoric",
        "epistemic",
    ]


def test_a_large_table_is_fitted_on_a_sample_and_assessed_in_full():
    data = uq.WORLDS["five"].sample(5000)
    held = ev.out_of_fold(LINEAR, data.X, data.y, max_rows=200)
    assert held.done.all()
    assert held.rows_fitted == 200
    assert "sample of 200" in held.notes[0]


def test_score_frame_and_groups():
    parts = np.array([[1.0, 0.2, 0.6], [0.75, 0.1, 0.6], [0.25, 0.1, 0]])
    found = uq.Assessment(*parts, np.array([[0.6, 0.4], [0.1, 0.9], [0.2, 0.8]]))
    frame = ev.score_frame(found, [1, 100], index=[7, 7, 3])
    assert list(frame) == ["prediction", "total", "aleatoric", "epistemic", "p(1)", "p(100)"]
    assert frame.loc[3].tolist() == [100, 0.6, 0.6, 0, 0.2, 0.8]
    table = ev.uncertainty_by_group(found, pd.Series([None, "a", "a"], index=[9, 8, 7]))
    np.testing.assert_allclose(table, [[1, 1, 0.75, 0.25], [2, 0.4, 0.35, 0.05]])
