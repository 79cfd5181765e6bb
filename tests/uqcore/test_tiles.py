"""Tiles against pandas' own grouping."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uqcore.maps import Plane, Tiles
from uqcore.maps.tiles import telling_pair

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "plan": RNG.choice(["basic", "plus", "max"], 2000),
        "paid": RNG.choice(["card", "cash"], 2000),
        "month": RNG.integers(1, 13, 2000),
        "tenure": RNG.integers(0, 73, 2000),
        "score": RNG.integers(0, 11, 2000) / 10,
        "fee": RNG.lognormal(size=2000),
        "day": pd.Timestamp("2020-03-01") + pd.to_timedelta(RNG.integers(0, 900, 2000), "D"),
    }
)
VALUES = pd.Series(RNG.random(2000))


def tiled(rows, axes, window=None, **more):
    plane = Plane(rows, axes, pd.DataFrame())
    window = window or plane.extent(rows, margin=0)
    return plane, Tiles.over(plane.axes, plane.place(rows), window, **more)


@pytest.mark.parametrize("axes", [["plan", "paid"], ["month", "plan"], ["score", "month"]])
def test_categories_and_few_values_get_a_tile_each(axes):
    _, tiles = tiled(ROWS, axes)
    groups = VALUES.groupby([ROWS[name] for name in reversed(axes)])
    assert tiles.means(VALUES.to_numpy()) == pytest.approx(groups.mean().unstack().to_numpy())
    assert (tiles.counts(VALUES.to_numpy()) == groups.size().unstack().to_numpy()).all()


@pytest.mark.parametrize("name", ["tenure", "fee", "day", "score"])
@pytest.mark.parametrize("zoomed", [False, True])
def test_a_tile_holds_the_rows_that_its_name_says(name, zoomed):
    plane, tiles = tiled(ROWS, [name, "paid"])
    if zoomed:
        low, high = tiles.bins[0].ends
        _, tiles = tiled(ROWS, [name, "paid"], (low + 0.1 * high, 0.43 * high, -0.5, 1.5))
    bins, read = tiles.bins[0], pd.Timestamp if name == "day" else float
    for position in range(bins.count):
        ends = [read(end) for end in plane.axes[0].text(*bins.span(position)).split(" to ")]
        inside = ROWS[name].between(ends[0], ends[-1]) & (ROWS["paid"] == "card")
        assert np.array_equal(tiles.of_rows == position, inside)


def test_whole_numbers_are_spread_evenly_over_the_tiles():
    rows = pd.DataFrame({"n": np.tile(np.arange(100), 10), "kind": ["a"] * 1000})
    assert len(set(tiled(rows, ["n", "kind"])[1].counts(np.zeros(1000)).flat)) == 1


def test_no_rows_or_too_few_are_no_zero():
    rows = pd.DataFrame({"a": list("xxxxxxyy"), "b": list("pppppqqq")})
    values = np.array([0, 0, 0, 0, 0, 1, 0.5, np.nan])
    assert tiled(rows, ["a", "b"])[1].means(values) == pytest.approx(
        np.array([[0, np.nan], [1, 0.5]]), nan_ok=True
    )
    hidden = tiled(rows, ["a", "b"], min_rows=5)[1]
    assert hidden.counts(values).tolist() == [[5, 0], [0, 0]]
    assert np.isnan(hidden.means(values)).sum() == 3


@given(
    st.lists(st.floats(-1e300, 1e300) | st.integers(-3, 3) | st.just(np.nan), min_size=1),
    st.none() | st.lists(st.floats(-1e100, 1e100), min_size=2, max_size=2, unique=True).map(sorted),
)
def test_any_numbers_in_any_window_make_a_few_tiles_that_hold_them(numbers, zoom):
    rows = pd.DataFrame({"a": np.array(numbers, dtype=float), "b": "k"})
    plane, tiles = tiled(rows, ["a", "b"], zoom and (*zoom, -0.5, 0.5))
    at, (low, high) = plane.place(rows)[:, 0], zoom or plane.extent(rows, margin=0)[:2]
    assert 1 <= tiles.bins[0].count <= 40
    assert np.isfinite(tiles.window).all()
    assert tiles.window[0] < tiles.window[1]
    assert (tiles.of_rows[(at >= low) & (at <= high)] >= 0).all()


def test_the_default_axes_are_those_that_decide_together():
    y = (ROWS["plan"] == "max") ^ (ROWS["tenure"] > 36)
    assert set(telling_pair(ROWS, y, has_classes=True)) == {"plan", "tenure"}


def test_a_slice_of_counts_shows_no_negative_one():
    plane = Plane(ROWS, ["tenure", "month"], pd.DataFrame())
    assert -2 < plane.extent(ROWS)[0] < 0
