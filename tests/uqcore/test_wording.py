import numpy as np
import pytest

from uqcore.wording import amount, number, pair, percents, span

SIZES = [sign * m * 10.0**e for sign in (1, -1) for m in (1, 1.234, 9.996) for e in range(-9, 14)]


def read(text):
    return float(text.replace(",", "").rstrip("%"))


def test_a_number_is_written_out_and_right_to_three_digits():
    for value in SIZES:
        assert "e" not in number(value)
        assert read(number(value)) == pytest.approx(value, rel=0.005)
    assert [number(value) for value in (0.0, -0.0, 1e-30, np.inf)] == ["0", "0", "1e-30", "inf"]


def test_a_pair_shares_its_decimals_and_hides_neither_figure():
    for first in SIZES:
        for second in (first, first * 0.93, first / 700):
            texts = pair(first, second)
            assert len({len(text.partition(".")[2]) for text in texts}) == 1
            assert read(texts[0]) == pytest.approx(first, rel=0.005) and read(texts[1]) != 0


def test_shares_that_differ_by_a_tenth_of_a_percent_read_differently():
    for share in np.linspace(0.002, 0.99, 200):
        first, second = percents(share, share + 0.0011)
        assert read(first) < read(second)


def test_a_range_collapses_and_a_small_amount_is_not_zero():
    assert span(0.901, 0.904) == "90%"
    assert [amount(value) for value in (1e-17, 0.0006)] == ["under 0.001 bits", "0.001 bits"]
