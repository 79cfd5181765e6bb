import csv
import io

import numpy as np
import pandas as pd
import pytest

from uqcore.data import writing
from uqcore.data.reading import read, read_table
from uqcore.data.writing import csv_bytes, with_scores


def rows(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode(), newline="")))


def test_both_columns_survive_a_clash():
    cells = pd.DataFrame({"total": [1], "total_input": [2], "x": [3]}, index=[7])
    scored = with_scores(cells, pd.DataFrame({"total": [0.5]}))
    assert rows(scored) == [
        ["total_input_input", "total_input", "x", "total"],
        ["1", "2", "3", "0.5"],
    ]


@pytest.mark.parametrize("text", ["=1+1", "@x", "+cmd", "-1+1", "-A1", " =1", "\t1", '="a,b"'])
def test_formulas_stay_text(text):
    for dtype in ("str", object, "category"):
        assert rows(pd.DataFrame({text: [text]}, dtype=dtype)) == [[f"'{text}"]] * 2


@pytest.mark.parametrize(
    "text", ["-1.5", "+2", "-1e-3", "-1,200.5", "-5%", "-", "007", 'é "x",\ny']
)
def test_other_cells_are_unchanged(text):
    assert rows(pd.DataFrame({"a": [text, "word"]}))[1] == [text]


def test_kinds_and_gaps_in_several_blocks(monkeypatch):
    monkeypatch.setattr(writing, "_CELLS_AT_ONCE", 8)
    frame = pd.DataFrame(
        {
            "real": [-1.5, np.nan, 1 / 3],
            "whole": [-1, 2, 3],
            "word": ["a", None, "b"],
            "day": pd.to_datetime(["2024-01-02", None, "2024-03-04"]),
        }
    )
    pd.testing.assert_frame_equal(read_table(csv_bytes(frame)), frame)
    assert csv_bytes(frame[:0]) == b"real,whole,word,day\n"


def test_decimal_commas_come_back_as_the_same_numbers():
    reading = read(b"a;b;c\n1,234;1.234;-1.234,5\n2,345;n.d.;007\n")
    assert rows(reading.cells)[1:] == [["1.234", "1234", "-1234.5"], ["2.345", "n.d.", "007"]]
    assert read_table(csv_bytes(reading.cells)).equals(reading.frame)
