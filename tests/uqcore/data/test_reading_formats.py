import io
import zipfile
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from uqcore import InputError
from uqcore.data.reading import limits, read, read_table


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_workbook_with_notes_a_title_and_gaps():
    rows = [[], [None, "Results"], [None, "size", "day", "ok"]]
    rows += [[None, size, date(2024, 2, 1), True] for size in (1.234, "n.d.", None, 2, "#DIV/0!")]
    data = workbook(Notes=[["Read me"], ["first"]], Data=rows)
    reading = read(data)
    assert (reading.format, reading.sheets) == ("Excel", ("Notes", "Data"))
    assert (reading.used.sheet, reading.used.skip_lines) == ("Data", 2)
    np.testing.assert_array_equal(reading.frame["size"], [1.234, np.nan, np.nan, 2, np.nan])
    assert reading.cells["size"].tolist() == ["1.234", "n.d.", "", "2", "#DIV/0!"]
    assert reading.frame.iloc[0, 1:].tolist() == [pd.Timestamp("2024-02-01"), "TRUE"]
    assert "'n.d.'" in " ".join(reading.notes)
    assert read(data, reading.used).frame.equals(reading.frame)
    assert list(read_table(data, sheet="Notes")) == ["Read me"]
    with pytest.raises(InputError, match="choose one of 'Notes', 'Data'"):
        read_table(data, sheet="data ")


def test_stored_numbers_ignore_the_decimal_mark_of_typed_ones():
    frame = read_table(workbook(S=[["a", "b"], [1.234, "2,5"], [2.345, 1.234]]))
    assert frame.to_dict("list") == {"a": [1.234, 2.345], "b": [2.5, 1.234]}


def test_a_stray_cell_far_out_is_refused_before_loading():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", 1
    book.save(file := io.BytesIO())
    with pytest.raises(InputError, match="limit"):
        read(file)


def test_parquet():
    frame = pd.DataFrame(
        {
            "x": [1.234, None],
            "exact": [Decimal("1.5"), Decimal("2.5")],
            "code": pd.Categorical(["007", "NA"]),
            "flag": [True, False],
            "when": pd.to_datetime(["2024-01-01 12:00", None]).tz_localize("Europe/Berlin"),
            "list": [[1], [2, 3]],
        },
        index=["a", "b"],
    )
    result = read_table(frame.to_parquet(), decimal=",")
    assert result.iloc[0].tolist() == [
        1.234,
        1.5,
        "007",
        "true",
        datetime(2024, 1, 1, 11),
        "[1]",
        "a",
    ]
    assert result.iloc[1].isna().tolist() == [True, False, False, False, True, False, False]


ARFF = b"""% A comment
@RELATION trees
@attribute 'leaf size' REAL
@attribute kind {'red, tall', None}
@attribute class {0,1}
@attribute seen date "yyyy-MM-dd"
@data
1.234, 'red, tall', 1, 2024-01-02 % another
?,None,0,?
{0 5, 3 2024-01-03}
"""


def test_arff():
    frame = read_table(ARFF)
    np.testing.assert_array_equal(frame["leaf size"], [1.234, np.nan, 5])
    assert frame["kind"].tolist() == ["red, tall", "None", "red, tall"]
    assert frame["class"].tolist() == ["1", "0", "0"]
    assert frame["seen"].dt.day.dropna().tolist() == [2, 3]
    with pytest.raises(InputError, match="Line 11"):
        read(ARFF + b"1,None\n")


def test_damaged_and_foreign_files():
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        file.writestr("table.csv", "a,b\n1,2\n")
    parquet = pd.DataFrame({"a": [1, 2]}).to_parquet()
    for data in (archive, workbook(S=[["a"], [1]])[:-40], workbook(S=[]), parquet[:-9]):
        with pytest.raises(InputError):
            read(data)


def test_the_limit_holds_once_unpacked(monkeypatch):
    cells = ["x" * 1000] * 200
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    rows = [[f"{cell}{i}"] for i, cell in enumerate(cells)]
    for data in (workbook(S=rows), pd.DataFrame({"a": cells}).to_parquet()):
        with pytest.raises(InputError, match="once unpacked"):
            read(data)
