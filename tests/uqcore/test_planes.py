import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from uqcore.data.features import Feature, FeatureSet
from uqcore.maps import Plane, boundaries, cell_centres, hot_spot, middle, plane_map

RNG = np.random.default_rng(0)
A, B = RNG.normal(size=(2, 800))
ROWS = pd.DataFrame(
    {
        "a": A,
        "b": B,
        "sum": A + B,
        "side": np.where(A > 0, "right", "left"),
        "day": pd.Timestamp("2024-03-01") + pd.to_timedelta(np.arange(800) % 100, "D"),
    }
)
NOTHING = pd.DataFrame()


def test_other_columns_follow_the_axes():
    rows = Plane(ROWS, ["a", "b"], NOTHING).rows([-1, 1], [-1, 1])
    np.testing.assert_allclose(rows["sum"], [-2, 0, 0, 2], atol=0.25)
    assert list(rows.side) == ["left", "right"] * 2


def test_discrete_and_mostly_zero_columns_take_values_that_occur():
    rng = np.random.default_rng(1)
    has_plan = rng.random(800) < np.where(A > 0.5, 0.9, 0.2)
    table = ROWS[["a", "b"]].assign(
        plan=np.where(has_plan, "yes", "no"),
        messages=has_plan * rng.uniform(20, 40, 800),
        fee=rng.choice([10.0, 20.0, 100.0], 800),
    )
    rows = Plane(table, ["a", "b"], NOTHING).rows([-1, 1.5], [-0.5, 0.5])
    assert list(rows.plan) == ["no", "yes"] * 2
    assert list(rows.messages[::2]) == [0, 0]
    assert rows.messages[1::2].between(20, 40).all()
    assert set(rows.fee) <= {10, 20, 100}
    fitted = uq.make_model("gp").fit(table, B > 0)
    assert fitted.unfamiliar(rows).empty


def test_a_plane_says_when_it_depends_on_a_sample():
    assert not Plane(ROWS, ["a", "b"], NOTHING).notes
    assert "200 of the 800 rows" in Plane(ROWS, ["a", "b"], NOTHING, max_rows=200).notes[0]
    assert not Plane(ROWS, ["a", "b"], middle(ROWS), max_rows=200).notes


def test_held_columns_stay():
    rows = Plane(ROWS, ["a", "b"], middle(ROWS)).rows([-1, 1], [0])
    assert set(rows["sum"]) == {ROWS["sum"].median()}
    assert set(rows.day) == {ROWS.day.median()}


def test_categories_and_dates_as_axes():
    plane = Plane(ROWS, ["side", "day"], NOTHING)
    places = plane.place(ROWS)
    assert plane.axes[0].ticks == ["left", "right"]
    np.testing.assert_array_equal(np.rint(places[:, 0]), A > 0)
    np.testing.assert_array_equal(places[:, 1], np.arange(800) % 100)
    assert plane.rows([1.2], [31])[["side", "day"]].iloc[0].tolist() == [
        "right",
        pd.Timestamp("2024-04-01"),
    ]


def test_principal_components_lead_back_to_the_rows():
    plane = Plane(ROWS[["a", "b", "sum"]], [], NOTHING)
    x, y = plane.place(ROWS)[5]
    np.testing.assert_allclose(plane.rows([x], [y]).iloc[0], ROWS.iloc[5, :3].astype(float))


def test_one_typo_does_not_set_the_view():
    rows = pd.DataFrame({"a": np.r_[A, 1e9]})
    assert Plane(rows, ["a"], NOTHING).extent(rows)[1] < 50


@pytest.mark.parametrize("name", ["gp", "forest", "parzen", "linear"])
@pytest.mark.parametrize("kind", ["square", "sine", "product"])
@pytest.mark.parametrize("axes", [("a", "b"), ("side", "a")])
def test_short_cuts_give_the_same_map(name, kind, axes):
    own = [Feature("column", (column,)) for column in ROWS]
    features = FeatureSet([*own, Feature(kind, ("a", "b")[: 1 + (kind == "product")])], ROWS)
    model = uq.make_model(name, n_members=10).fit(features(ROWS[:100]), (A * B > 0)[:100])
    plane, lines = Plane(ROWS, axes, middle(ROWS)), cell_centres([-0.5, 1.5, -2, 2], 6)
    direct = model.uncertainty(features(plane.rows(*lines))).total
    np.testing.assert_allclose(
        plane_map(model, features, plane, lines).total.ravel(), direct, atol=1e-4
    )


def test_boundaries_lie_where_the_classes_are_level():
    xs = ys = np.linspace(-1, 1, 21)
    p = 0.5 + 0.1 * (xs + 2 * ys[:, None] - 0.13)
    segments = boundaries(np.stack([p, 1 - p], axis=-1)[None], xs, ys)
    np.testing.assert_allclose(segments[:, ::2] + 2 * segments[:, 1::2], 0.13)
    assert np.ptp(segments[:, 0]) == pytest.approx(2)


def test_hot_spot_finds_a_bump():
    places = np.c_[A, 100 * B]
    np.testing.assert_allclose(
        hot_spot(places, np.exp(-((A - 1) ** 2) - B**2)) / [1, 100], [1, 0], atol=0.15
    )


@pytest.mark.parametrize("family", ["gp", "stack"])
def test_typical_values_that_never_meet_are_not_ignorance_but_the_axes_can_be(family):
    rng = np.random.default_rng(0)
    a, b, side = rng.normal(size=(3, 600))
    table = pd.DataFrame({"a": a, "b": b, "side": side, "area": side**2})
    features = FeatureSet([Feature("column", (name,)) for name in table], table)
    model = uq.make_model(family).fit(table, a + rng.normal(size=600) > 0)

    def epistemic(axes, *lines):
        plane = Plane(table, axes, held=pd.DataFrame())
        return plane_map(model, features, plane, list(map(np.array, lines))).epistemic

    typical = Plane(table, ["a", "b"], held=pd.DataFrame()).rows([0], [0])
    assert model.uncertainty(typical).epistemic > 0.5  # a side of 0 with an area of 1
    assert epistemic(["a", "b"], [-1, 0, 1], [-1, 0, 1]).max() < 0.1
    impossible, possible = epistemic(["side", "area"], [0, 1], [1]).ravel()
    assert impossible > 0.5 > 0.1 > possible
