import numpy as np
import pandas as pd
import pytest

from uqcore import InputError
from uqcore.data.reading import ReadOptions, read

NAN = np.nan


def column(cells, delimiter=";", **options):
    lines = [f"x{delimiter}y", *(f'"{cell}"{delimiter}k' for cell in cells)]
    return read("\n".join(lines).encode(), ReadOptions(**options))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,5", "12.000", "7"], [1234.5, 12000, 7]),
        (["1,234.5", "12,000", "1,00,000"], [1234.5, 12000, 100000]),
        (["1\xa0234,5", "1 000 000"], [1234.5, 1e6]),
        (["1'234.5", "2"], [1234.5, 2]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["−1.5", "(2.5)", "3.5-", "+4", "５"], [-1.5, -2.5, -3.5, 4, 5]),
        (["1,5E-3", "2"], [0.0015, 2]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["12 %", "0,5%"], [12, 0.5]),
        (["1 kg", "2 kg", "3 kg", "500 g"], [1, 2, 3, NAN]),
        (["1", "?", "NA", "", "inf", "#DIV/0!", "2"], [1, NAN, NAN, NAN, NAN, NAN, 2]),
        (["1", "oops", "2"], [1, NAN, 2]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
    ],
)
def test_numbers(cells, values):
    np.testing.assert_array_equal(column(cells).frame["x"].to_numpy(), np.array(values))


@pytest.mark.parametrize(
    "cells",
    [["0", "1", "2", "3+"] * 9, ["1st", "2nd"], ["1A", "2A"], ["1.2.10", "1.3.11"], ["1-5", "6-9"]],
)
def test_categories_with_digits(cells):
    assert column(cells).frame["x"].tolist() == cells


def test_a_stray_word_in_a_long_column_is_reported_and_kept_in_cells():
    reading = column(["007", "n.d.", "lost", *map(str, range(3000))])
    assert reading.frame["x"].sum() == 7 + 2999 * 1500
    assert reading.cells["x"][:3].tolist() == ["007", "n.d.", "lost"]
    assert "2 cells without a number ('n.d.', 'lost')" in " ".join(reading.notes)


@pytest.mark.parametrize("cell", ["1.234", "1,234"])
def test_an_ambiguous_number_is_refused_until_settled(cell):
    with pytest.raises(InputError, match=f"'x', '{cell}'.*decimal mark"):
        column([cell, "5"])
    assert column([cell], decimal=cell[1]).frame["x"][0] == 1.234
    assert column([cell], decimal=".,".replace(cell[1], "")).frame["x"][0] == 1234


def test_the_rest_of_the_file_settles_a_number():
    assert read(b"a;b\n1.234;0,5\n").frame["a"][0] == 1234
    assert read(b"a;b\n1.234;0.5\n").frame["a"][0] == 1.234
    assert column(["1.234"], ",").frame["x"][0] == 1.234
    assert column(["1.234"], "\t").frame["x"][0] == 1.234
    assert column(["1,234"], ",").frame["x"][0] == 1234


def test_a_related_file_settles_only_what_would_be_refused():
    like = ReadOptions(decimal=",", day_first=True)
    row = read(b"a;b\n1.234;01/02/2024\n", like=like).frame.iloc[0]
    assert row.tolist() == [1234, pd.Timestamp("2024-02-01")]
    assert read(b"a,b\n1.234,5\n", like=like).frame["a"][0] == 1.234


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((cell, "2024-01-31") for cell in ["2024-01-31", "2024/1/31", "31/01/2024", "1/31/24"]),
        *((cell, "2024-01-31") for cell in ["31 Jan 2024", "31-JAN-24", "January 31st, 2024"]),
        ("01.02.2024", "2024-02-01"),
        ("03-Feb-05", "2005-02-03"),
        ("2024-03", "2024-03-01"),
        ("Mar 2024", "2024-03-01"),
        ("1/31/2024 1:05 PM", "2024-01-31 13:05"),
        ("1/31/2024 12:05:00 AM", "2024-01-31 00:05"),
        ("2024-01-31T10:00:00+02:00", "2024-01-31 08:00"),
        ("9999-12-31", "9999-12-31"),
    ],
)
def test_dates(cell, expected):
    values = column([cell, ""]).frame["x"]
    assert values[0] == pd.Timestamp(expected)
    assert values[1] is pd.NaT


def test_an_ambiguous_date_is_refused_until_settled():
    with pytest.raises(InputError, match=r"'x', '01/02/2024'.*day first or month first"):
        column(["01/02/2024"])
    assert column(["01/02/2024"], day_first=False).frame["x"][0].month == 1
    assert column(["01/02/2024", "13/02/2024"]).frame["x"][0].month == 2
    assert read(b"a,b\n01/02/2024,02/13/2024\n").frame["a"][0].month == 1
    monthly = [f"{month}/1/{year}" for year in (2020, 2021) for month in range(1, 13)]
    assert column(monthly).frame["x"][1].month == 2


@pytest.mark.parametrize(
    ("cells", "missing"),
    [
        (["None", "mild", "severe"], 0),
        (["NA", "EU", "APAC"], 0),
        (["null", "alternative"], 0),
        (["None", "NA", "null", "some"], 0),
        (["male", "female", "NA", "?", ""], 3),
    ],
)
def test_words_that_may_mean_missing(cells, missing):
    reading = column(cells)
    assert reading.frame["x"].isna().sum() == missing
    assert "Column 'x'" in " ".join(reading.notes)


def test_kinds_and_missing_words_can_be_overruled():
    assert column(["a", "NA"], keep_na=True).frame["x"].tolist() == ["a", "NA"]
    assert column(["a", "None"], keep_na=False).frame["x"].count() == 1
    assert column(["007", "1"], kinds={"x": "category"}).frame["x"].tolist() == ["007", "1"]
    assert column(["a", "b", "1"], kinds={"x": "number"}).frame["x"].sum() == 1
    assert column(["a", "b", "2024-01-02"], kinds={"x": "date"}).frame["x"].count() == 1


def test_one_spelling_for_padding_and_accents():
    assert set(column(["é", " é ", "e\u0301", "é\xa0"]).frame["x"]) == {"é"}


def test_the_frame_can_be_edited_without_touching_the_cells():
    reading = read(b"a,b\n1.5,2\n2.5,3\n")
    reading.frame.loc[0, "a"] = 9
    assert reading.cells["a"][0] == "1.5"
