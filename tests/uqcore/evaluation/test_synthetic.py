import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from uqcore import evaluation as ev

LINEAR = uq.make_model("linear")


def test_the_default_model_finds_the_truth_about_two_gaussians():
    card = ev.scorecard(uq.make_model("gp"), "gaussians")
    assert card.aleatoric_error < 0.06
    assert card.overlap_aleatoric > 0.9
    assert card.overlap_epistemic < 0.02
    assert card.epistemic_left < 0.25
    assert card.far_auroc > 0.99
    assert card.log_loss == pytest.approx(card.true_log_loss, abs=0.02)


def test_a_forest_with_small_leaves_calls_noise_ignorance():
    forest = uq.make_model("forest", n_members=30, min_samples_leaf=1, splitter="best")
    assert ev.scorecard(forest, "gaussians").overlap_epistemic > 0.1


@pytest.mark.parametrize("measure", ["entropy", "variance", "likelihood"])
def test_a_right_model_is_right_by_each_measure(measure):
    card = ev.scorecard(LINEAR, "gaussians", noise=1.5, balance=0.7, measure=measure)
    assert card.aleatoric_error < 0.08


def test_regression_is_marked_in_standard_deviations():
    card = ev.scorecard(uq.make_model("gp", task="regression"), "wave", noise=2)
    assert card.relative_error < 0.15
    assert card.overlap_aleatoric == pytest.approx(2 * 0.57, rel=0.15)
    assert card.far_auroc > 0.95


def test_the_truth_is_that_given_the_columns_in_use():
    def temperature(X):
        return pd.DataFrame({"fahrenheit": 1.8 * X["temperature"] + 32})

    fair = ev.scorecard(LINEAR, "diagnosis", features=temperature)
    unfair = ev.scorecard(LINEAR, "diagnosis", features=temperature, known=["blood test"])
    assert fair.aleatoric_error < 0.05
    assert unfair.aleatoric_error > 0.7


def test_on_moons_rows_close_one_gap_of_a_line_and_not_the_other():
    ideal, found = ev.best_in_family(LINEAR, "moons"), []
    for rows in (20, 2000):
        samples = [uq.WORLDS["moons"].sample(rows, seed=seed) for seed in range(5)]
        gaps = [ideal.mean_gaps(uq.make_model("linear").fit(data.X, data.y)) for data in samples]
        found.append(np.mean([[each.model, each.approximation] for each in gaps], axis=0))
    few, many = found
    assert few[0] == many[0] > 0.15
    assert many[1] < few[1] / 10
    assert "cannot see" in gaps[0].sentence


def test_features_close_the_gap_that_rows_cannot():
    points = uq.WORLDS["xor"].sample(500).X

    def model_gap(features):
        ideal = ev.best_in_family(LINEAR, "xor", features=features)
        return ideal.gaps(ideal.model, points).model.mean()

    assert model_gap(None) > 0.5
    assert model_gap(lambda X: X.assign(product=X.x1 * X.x2)) < 0.03


def test_a_map_gives_the_gaps_of_its_cells():
    data, xs, ys = uq.WORLDS["three"].sample(30), np.linspace(-2, 2, 5), np.linspace(-1, 1, 3)
    fitted, ideal = uq.make_model("linear").fit(data.X, data.y), ev.best_in_family(LINEAR, "three")
    cells = pd.DataFrame([(x, y) for y in ys for x in xs], columns=["x1", "x2"])
    on_map = ideal.at(cells).gaps(uq.uncertainty_map(fitted, xs, ys))
    expected = ideal.gaps(fitted, cells).approximation.reshape(3, 5)
    np.testing.assert_allclose(on_map.approximation, expected, atol=1e-4)


def test_known_divergences():
    one = np.ones(1)
    classes = ev.Reference(np.array([[1.0, 0]]), np.array([[0.5, 0.5]]))
    gaps = classes.gaps(uq.Assessment(one, one, one, np.array([[0.25, 0.75]])))
    assert (gaps.model[0], gaps.approximation[0]) == pytest.approx((1, 1 - np.log2(3) / 2))
    numbers = ev.Reference(np.array([[0.0, 1]]), np.array([[2.0, 1]]))
    gaps = numbers.gaps(uq.Assessment(4 * one, one, one, 2 * one))
    assert gaps.model[0] == pytest.approx(2 / np.log(2))
    assert gaps.approximation[0] == pytest.approx(1 - 3 / 8 / np.log(2))


def test_a_model_for_the_wrong_task_is_refused():
    with pytest.raises(uq.InputError, match="regression"):
        ev.scorecard(LINEAR, "wave")
