"""Codes for missing values, gross outliers and extreme magnitudes in the features."""

import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from uqcore.data.encoding import Encoder
from uqcore.data.features import Feature, FeatureSet
from uqcore.data.missing_values import missing_codes
from uqcore.data.roles import prepare
from uqcore.maps import Plane, cell_centres, hot_spot, middle
from uqcore.models import models_for

ROWS = 1000
RNG = np.random.default_rng(0)
NORMAL, AGE = RNG.normal(size=ROWS), RNG.integers(0, 100, ROWS).astype(float)
RATING, FLAG = RNG.integers(1, 6, ROWS).astype(float), RNG.integers(2, size=ROWS).astype(float)
TABLE = pd.DataFrame({"a": NORMAL, "b": RNG.normal(size=ROWS), "c": NORMAL + RNG.normal(size=ROWS)})
LABELS = NORMAL + 0.5 * RNG.normal(size=ROWS) > 0
REAL = {
    "mostly zero": RNG.lognormal(5, 1, ROWS) * (RNG.random(ROWS) < 0.2),
    "zero or about 1,000": (1000 + NORMAL) * FLAG,
    "capped": np.minimum(RNG.lognormal(12, 0.7, ROWS), 500_001),
    "binary": 9999 * FLAG,
    "powers of ten": 10**RATING,
    "three values": RNG.choice([0.0, 1, 100], ROWS),
    "heavy counts": np.floor(RNG.pareto(1, ROWS)),
    "a high dose": np.where(RATING == 5, 150, AGE // 5),
    "prices that end in nines": 100 * RATING - 1,
    "two modes": AGE + 10_000 * FLAG,
}


def coded(values, cells):
    return np.r_[cells, values[len(cells) :]]


@pytest.mark.parametrize("cells", [3, 15, 250])
@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (NORMAL, [-9999]),
        (NORMAL, [-1e30, -999, 999_999]),
        (AGE, [-99]),
        (AGE, [997, 998, 999]),
        (RATING, [99]),
        (FLAG, [-999]),
        (FLAG, [99]),
        (50_000 * np.exp(NORMAL / 4), [-999]),
    ],
)
def test_codes_are_found_and_kept_apart(values, codes, cells):
    column = coded(values, np.repeat(codes, cells))[:, None]
    assert missing_codes(column[:, 0]).tolist() == codes
    Z = Encoder().fit_transform(column)
    assert Z[cells * len(codes) :, 0].std() == pytest.approx(1, abs=0.05)
    assert len(np.unique(Z, axis=0)) == len(np.unique(column))


def test_a_remote_code_is_found_in_any_unit():
    column = coded(NORMAL, [-9999] * 15)[:, None]
    Z = Encoder().fit_transform(column)
    np.testing.assert_allclose(Encoder().fit_transform(column * 0.37 + 12), Z, atol=1e-5)


@pytest.mark.parametrize(("cell", "codes"), [(-9999, [-9999]), (-4321, []), (99, [])])
def test_a_single_cell_is_a_code_only_if_remote_and_spelled_like_one(cell, codes):
    assert missing_codes(coded(NORMAL, [cell])).tolist() == codes


@pytest.mark.parametrize("values", REAL.values(), ids=REAL)
def test_real_values_are_no_codes_and_stay_apart_from_blanks(values):
    assert not len(missing_codes(values))
    column = coded(values, [np.nan] * 5)[:, None]
    assert len(np.unique(Encoder().fit_transform(column), axis=0)) == len(np.unique(column))


@pytest.mark.parametrize("values", [NORMAL, AGE])
def test_scattered_outliers_do_not_set_the_scale(values):
    column = coded(values, np.random.default_rng(1).uniform(-1e5, 1e5, 60))
    assert Encoder().fit(column[:, None]).scale_[0] == pytest.approx(values.std(), rel=0.1)


@pytest.mark.parametrize("name", models_for("classification"))
def test_a_code_is_a_blank_to_every_model(name):
    found = []
    for cell in (-9999, np.nan):
        X = TABLE[:300].assign(a=coded(NORMAL[:300], [cell] * 5))
        found.append(uq.make_model(name, n_members=8).fit(X, LABELS[:300]).assess(X[:20]))
    np.testing.assert_allclose(found[0].mean, found[1].mean, atol=1e-6)
    np.testing.assert_allclose(found[0].epistemic, found[1].epistemic, atol=1e-6)


def test_prepare_names_the_codes():
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(AGE, "D")
    born = days.where(np.arange(ROWS) >= 4, pd.Timestamp("1900-01-01"))
    numbers, dates = prepare(TABLE.assign(a=coded(NORMAL, [-9999] * 15), born=born, y=LABELS)).notes
    assert "'a' has 15 cells" in numbers
    assert "missing value: -9999." in numbers
    assert "'born' has 4 cells" in dates
    assert "missing value: 1900-01-01." in dates


@pytest.mark.parametrize("cells", [[-9999] * 300, [1.7e308], np.linspace(1e3, 1e5, 50)])
@pytest.mark.parametrize("axes", [["a", "b"], ["b", "c"], []])
def test_maps_are_not_stretched(cells, axes):
    rows = TABLE.assign(a=coded(NORMAL, cells))
    plane = Plane(rows, axes, pd.DataFrame())
    window = plane.extent(rows)
    assert np.abs(window).max() < 8
    assert plane.rows(*cell_centres(window, 5)).abs().max(axis=None) < 10
    assert np.abs(hot_spot(plane.place(rows), -NORMAL)).max() < 8
    assert abs(middle(rows).a[0]) < 0.2
    squares = FeatureSet([Feature("square", ("a",))], rows)(rows)
    assert squares[len(cells) :].mean(axis=None) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("unit", [1e-300, 1e290])
@pytest.mark.parametrize("axes", [["a", "b"], ["b", "c"], []])
def test_a_plane_is_the_same_at_any_magnitude(unit, axes):
    def cells(rows):
        plane = Plane(rows, axes, pd.DataFrame())
        return plane.rows(*cell_centres(plane.extent(rows), 5))

    units = [unit, 1, 1]
    np.testing.assert_allclose(cells(TABLE * units) / units, cells(TABLE), atol=1e-9)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", models_for("classification"))
def test_every_model_takes_features_of_any_magnitude(name):
    X = TABLE[:200] * [1e-300, 1e300, 1]
    X.iloc[0] = 1.79e308
    found = uq.make_model(name, n_members=8).fit(X, LABELS[:200]).assess(X)
    assert np.isfinite(found.total).all()
    assert np.mean(found.mean.argmax(axis=1) == LABELS[:200]) > 0.75
