import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from uqcore import WORLDS


@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
def test_more_rows_keep_the_earlier_ones(world):
    few, many = world.sample(50, seed=3), world.sample(500, seed=3)
    pd.testing.assert_frame_equal(few.X, many.X[:50])
    pd.testing.assert_series_equal(few.y, many.y[:50])


@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
def test_the_truth_describes_the_rows(world, columns):
    data = world.sample(20_000, noise=1.3, balance=0.3)
    truth = world.truth(data.X.iloc[:, :columns], noise=1.3, balance=0.3)
    if world.task == "regression":
        z = (data.y - truth[:, 0]) / np.sqrt(truth[:, 1])
        assert abs(z.mean()) < 0.03
        assert z.std() == pytest.approx(1, abs=0.03)
    else:
        for tenth in np.array_split(np.argsort(truth[:, 0]), 10):
            seen = (data.y[tenth] == data.classes[0]).mean()
            assert seen == pytest.approx(truth[tenth, 0].mean(), abs=0.04)


def test_two_gaussians_have_a_logistic_truth():
    data = WORLDS["gaussians"].sample(100)
    expected = expit(2 * data.X.x1 + data.X.x2)
    np.testing.assert_allclose(WORLDS["gaussians"].truth(data.X)[:, 1], expected)
