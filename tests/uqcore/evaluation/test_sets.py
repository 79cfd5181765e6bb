import numpy as np
import pytest

import uqcore as uq
from uqcore import evaluation as ev

LINEAR = uq.make_model("linear")
WORLD = uq.WORLDS["five"]


@pytest.mark.parametrize("level", [0.8, 0.9, 0.95])
def test_conformal_sets_agree_with_mapie(level):
    mapie = pytest.importorskip("mapie.classification")
    data, new = WORLD.sample(410), WORLD.sample(2000, seed=1).X
    splits = ev.repeated_splits(LINEAR, data.X, data.y, repeats=1)
    ours, rows = ev.conformal_sets(splits, level, by_class=False), splits.each[0].rows
    theirs = mapie.SplitConformalClassifier(ours.model, level, "lac", prefit=True)
    theirs.conformalize(data.X.iloc[rows], data.y.iloc[rows])
    np.testing.assert_array_equal(ours.predict(new), theirs.predict_set(new)[1][..., 0])


@pytest.mark.parametrize("rows", [5, 9, 19, 20, 57])
@pytest.mark.parametrize("level", [0.5, 0.8, 0.9])
def test_every_rank_of_a_new_score_gives_the_level_and_no_more_than_needed(rows, level):
    scores = np.arange(rows + 1)
    covered = sum(new <= ev.conformal_threshold(np.delete(scores, new), level) for new in scores)
    assert covered - 1 < level * (rows + 1) <= covered + 1e-9


def test_a_wrong_model_is_calibrated_on_rows_that_it_was_not_fitted_on():
    data = uq.WORLDS["rings"].sample(50)
    splits = ev.repeated_splits(LINEAR, data.X, data.y, repeats=1)
    found, (split,) = ev.conformal_sets(splits, 0.8, by_class=False), splits.each
    assert (found.calibration_rows, found.model.n_rows_) == (15, 35)
    assert found.predict(data.X.iloc[split.rows])[np.arange(15), split.y].sum() == 13  # ⌈16 × 0.8⌉


@pytest.mark.study
def test_the_guarantee_holds_on_new_rows_for_a_wrong_model():
    world, coverage = uq.WORLDS["rings"], []
    new = world.sample(1000, seed=1000)
    for seed in range(1000):  # one table's coverage has a standard deviation near 0.1
        data = world.sample(50, seed=seed)
        splits = ev.repeated_splits(LINEAR, data.X, data.y, repeats=1)
        found = ev.conformal_sets(splits, 0.8, by_class=False)
        coverage.append(found.predict(new.X)[np.arange(1000), (new.y == "B") * 1].mean())
    assert np.mean(coverage) == pytest.approx(13 / 16, abs=0.015)  # ⌈16 × 0.8⌉ of 16 ranks


def test_coverage_size_and_maps():
    data = WORLD.sample(500)
    splits = ev.repeated_splits(LINEAR, data.X, data.y)
    loose, strict = ev.conformal_sets(splits, 0.9), ev.conformal_sets(splits, 0.98)
    assert 0.9 <= loose.coverage.mean < 0.98 <= strict.coverage.mean
    assert loose.size.mean < strict.size.mean == pytest.approx(strict.size_shares @ np.arange(6))
    xs, ys = np.linspace(-3, 3, 7), np.linspace(-3, 3, 5)
    on_map = strict.sets(uq.uncertainty_map(strict.model, xs, ys))
    assert on_map.shape == (5, 7, 5)
    np.testing.assert_array_equal(on_map[1], strict.predict([[x, ys[1]] for x in xs]))
    too_few = ev.conformal_sets(splits, 0.999)
    assert too_few.size.mean == 5
    assert "999 held-out rows" in too_few.sentence


def test_intervals_follow_the_noise():
    data, new = uq.WORLDS["wave"].sample(1000), uq.WORLDS["wave"].sample(5000, seed=1)
    splits = ev.repeated_splits(uq.make_model("gp", task="regression"), data.X, data.y, repeats=3)
    found = ev.conformal_sets(splits)
    low, high = found.predict(new.X).T
    assert ((low <= new.y) & (new.y <= high)).mean() == pytest.approx(0.9, abs=0.05)
    quiet, loud = np.diff(found.predict([[-2.5], [2.5]]))
    assert loud > 3 * quiet
    with pytest.raises(uq.InputError, match="conformal"):
        ev.credal_sets(splits)


@pytest.mark.parametrize("classes", [2, 3, 50])
def test_dominance_agrees_with_its_definition(classes):
    members = np.random.default_rng(0).dirichlet(np.ones(classes), (3, 200)).round(2)
    dominates = (members[..., :, None] > members[..., None, :]).all(axis=0)
    np.testing.assert_array_equal(ev.undominated(members), ~dominates.any(axis=1))


def test_credal_sets_shrink_with_rows_and_promise_no_coverage():
    def credal(rows):
        data = uq.WORLDS["gaussians"].sample(rows, noise=2)
        return ev.credal_sets(ev.repeated_splits(LINEAR, data.X, data.y, repeats=5))

    few, many = credal(30), credal(3000)
    assert few.size.mean > 1.25 > many.size.mean >= 1
    assert many.coverage.mean < 0.8
