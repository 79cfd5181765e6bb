import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from uqcore.data.cuts import in_bands, round_cuts, roundest, written

NUMBERS = st.floats(-1e300, 1e300, allow_subnormal=False)


@given(st.lists(NUMBERS, min_size=2, max_size=2, unique=True))
def test_a_cut_lies_between_its_ends_and_is_written_exactly(ends):
    cut, _ = roundest(*sorted(ends))
    assert min(ends) < cut <= max(ends)
    assert float(written(cut).replace(",", "")) == cut


@given(st.integers(1, 9_999), st.integers(1, 500))
def test_no_number_in_reach_is_on_a_coarser_step(low, width):
    _, step = roundest(low, low + width)
    coarser = [size for size in (5, 10, 50, 100, 500, 1000, 5000, 10_000) if size > step]
    assert not [n for n in range(low + 1, low + width + 1) for size in coarser if n % size == 0]


def test_dates_are_cut_where_a_year_or_month_begins():
    days = np.arange(18_000.0, 19_500)
    cuts, _ = round_cuts(days, np.linspace(0, 1, 9), dates=True)
    assert {written(cut, "M")[-2:] for cut in cuts} == {"01"}
    assert "2021-01-01" in [written(cut, "M") for cut in cuts]


def test_a_few_values_are_groups_of_their_own_in_their_order():
    bands = in_bands(pd.Series([10, 2, None, 2, 1]))
    assert (list(bands), list(bands.categories)[:3]) == (
        ["10", "2", "(blank)", "2", "1"],
        ["1", "2", "10"],
    )
