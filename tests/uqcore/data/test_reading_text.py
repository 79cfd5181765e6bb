import gzip
import io
import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from uqcore import InputError
from uqcore.data.reading import ReadOptions, limits, read, read_table

ROWS = "ash,1.5,10\nelm,2.5,20\noak,4,35\nash,-1,7\n"
PLAIN = "tree,height,age\n" + ROWS
TREES = {"tree": ["ash", "elm", "oak", "ash"], "height": [1.5, 2.5, 4, -1], "age": [10, 20, 35, 7]}

FORMS = {
    "plain": PLAIN,
    "semicolons": PLAIN.replace(",", ";"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "tabs": PLAIN.replace(",", "\t"),
    "uneven tabs": PLAIN.replace(",1.5", ",,1.5").replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "spaces": PLAIN.replace(",", "   ").replace("\n", " \n  "),
    "spaces and decimal commas": PLAIN.replace(",", " ").replace(".", ","),
    "padding": PLAIN.replace(",", " , "),
    "padding before quotes": PLAIN.replace(",1.5", ', "1.5"'),
    "windows": PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.strip(),
    "trailing delimiter": PLAIN.replace("\n", ",\n"),
    "trailing delimiter below": "tree,height,age\n" + ROWS.replace("\n", ",\n"),
    "title": "Trees of the park\nCounted in May, by us\n\n" + PLAIN,
    "padded title": "Trees,,\n,,\n" + PLAIN,
    "export details": "Source,park,\nYear,2024,\n,,\n" + PLAIN,
    "comments": "# one; two\n# three\n" + PLAIN,
    "commented header": "# " + PLAIN,
    "stated delimiter": "sep=;\n" + PLAIN.replace(",", ";"),
    "group names": "what,size,size\n" + PLAIN,
    "units": "tree,height,age\n,m,years\n" + ROWS,
    "repeated header": PLAIN.replace("oak", "tree,height,age\noak"),
    "blank rows": PLAIN.replace("oak", "\n  \n,,\noak") + ",,\n\n",
    "totals": PLAIN + "Total,7,72\n",
    "remark": PLAIN + "\nSource: the park\n",
    "code fence": f"```csv\n{PLAIN}```\n",
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n"
        for line in ["tree,height,age", "---,---,---", *ROWS.split()]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(form):
    reading = read(FORMS[form].encode())
    assert reading.frame.to_dict("list") == TREES
    assert list(reading.frame.dtypes) == ["str", float, np.int64]
    assert reading.frame.index.equals(pd.RangeIndex(4))
    again = ReadOptions(**json.loads(json.dumps(asdict(reading.used))))
    assert hash(again) == hash(reading.used)
    assert read(FORMS[form].encode(), again).frame.equals(reading.frame)


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ("title", "3 lines above"),
        ("units", "row of units"),
        ("repeated header", "1 repeat of the header"),
        ("blank rows", "5 blank rows"),
        ("totals", "Total 7 72"),
        ("trailing delimiter", "1 column with neither"),
        ("decimal commas", "decimal comma"),
    ],
)
def test_nothing_is_skipped_silently(form, said):
    assert said in " ".join(read(FORMS[form].encode()).notes)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig", "utf-8"])
@pytest.mark.parametrize("word", ["groß", "É", "±2 °C", "€€", "ÄÖÜ"])
def test_encodings(encoding, word):
    frame = read_table(f"Maß;Güte\n1,5;{word}\n2,5;klein\n".encode(encoding))
    assert frame.to_dict("list") == {"Maß": [1.5, 2.5], "Güte": [word, "klein"]}
    late = "a,b\n" + "1,x\n" * 5000 + f"2,{word}\n"
    assert read_table(late.encode(encoding))["b"].iloc[-1] == word


def test_symbols_do_not_make_utf8_look_like_another_encoding():
    frame = read_table(("a,b\n" + "−1.5,Köln\n−2,Paris\n" * 100).encode())
    assert frame.iloc[0].tolist() == [-1.5, "Köln"]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (ROWS, "0 1 2", 4),
        ("1,2\n3,4\n", "0 1", 2),
        ("1,5;2,5\n3,5;4,5\n", "0 1", 2),
        ("ash,1.5,10\n", "0 1 2", 1),
        (",1.5,10\n", "0 1 2", 1),
        ("x,o,win\no,o,loss\nx,x,win\n", "0 1 2", 3),
        ("ash,,\n" + ROWS, "0 1 2", 5),
        ("ash,oops,3\n" + ROWS, "0 1 2", 5),
        ("tree,height,age\nyew,NA,NA\n" + ROWS, "tree height age", 5),
        ("tree,height,age\nyew,oops,?\n" + ROWS, "tree height age", 5),
        ("colour,shape\nred,round\nblue,flat\n", "colour shape", 2),
        ("land,2019,2020\nA,5.5,6\nB,7,3\n", "land 2019 2020", 2),
        ("0,1,2,target\n5.5,3,1,a\n7,3,9,b\n", "0 1 2 target", 2),
        ("x,y\na,1.5,2\nb,2.5,3\n", "rownames x y", 2),
        ('"x"\n"1" 2.5\n"2" 3.5\n', "rownames x", 2),
        ('"","x"\n"1",2.5\n"2",3.5\n', "rownames x", 2),
        ("city\nNew York\nSan Jose\nRome\n", "city", 3),
        ("x\n1,5\n2,5\n", "x", 2),
        ("Made,today\n\nx,y\n1,5\n2,7\n", "x y", 2),
        ("when,y\n2024-01-01 10:00,5\n2024-01-02 11:00,7\n", "when y", 2),
        ("leaf size  kind\n5.1  red oak\n4.9  ash\n", "leaf size kind", 2),
        ('18.0   8\t"red oak"\n15.0   6\t"ash"\n', "0 1 2", 2),
        ("A,B\nA,1\nB,2\n", "A B", 2),
        ("#,name\n1,a\n2,b\n", "# name", 2),
        ("a,b,,\n1,2,3,4\n5,6,7,8\n", "a b column 3 column 4", 2),
    ],
)
def test_header_and_shape(text, names, rows):
    frame = read_table(text.encode())
    assert (" ".join(frame), len(frame)) == (names, rows)


def test_names_are_unique_and_otherwise_literal():
    odd = ["Petal.Len", "width [cm]", "a:b", "*x*", "<b>y</b>", "%{z}", "$p$"]
    assert list(read_table(f"{','.join(odd)}\n1,2,3,4,5,6,7\n".encode())) == odd
    assert list(read_table(b"a, a ,a (2),\n1,2,3,4\n")) == ["a", "a (3)", "a (2)", "column 4"]


def test_guesses_can_be_overruled():
    data = PLAIN.encode()
    assert read_table(data, header=False).shape == (5, 3)
    assert list(read_table(data, skip_lines=2, header=True)) == ["elm", "2.5", "20"]
    assert read_table(b"a:b\n1:2\n", delimiter=":").to_dict("list") == {"a": [1], "b": [2]}


def test_short_rows_are_filled_and_reported():
    reading = read(PLAIN.replace("oak,4,35", "oak,4").encode())
    assert reading.frame["age"].isna().tolist() == [False, False, True, False]
    assert "line 4" in " ".join(reading.notes)


def test_sources(tmp_path):
    path = tmp_path / "trees.xlsx"
    path.write_text(PLAIN)
    used_up = io.BytesIO(PLAIN.encode())
    used_up.read()
    for source in (path, str(path), used_up, io.StringIO(PLAIN), gzip.compress(PLAIN.encode())):
        assert read_table(source).to_dict("list") == TREES


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf", "no rows"),
        (b"a,b\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1", "not a table"),
        (b'[{"a": 1, "b": 2}]', "not a table"),
        (b"\x1f\x8b\x08 and so on", "damaged"),
        (PLAIN.replace("oak", "oak, red").encode(), "Line 4 has 4 cells"),
        (PLAIN.replace(",35", ',"35').encode(), "Line 4 opens a quotation mark"),
        ("no/such/file.csv", "local file"),
        (PLAIN, "local file"),
        (7, "path, bytes or an open file"),
    ],
)
def test_bad_input_gets_a_sentence(source, said):
    with pytest.raises(InputError, match=said):
        read(source)


def test_an_address_is_only_a_path(tmp_path):
    (tmp_path / "trees.csv").write_text(PLAIN)
    with pytest.raises(InputError, match="local file"):
        read((tmp_path / "trees.csv").as_uri())


@pytest.mark.parametrize(
    "options", [{"delimiter": "ab"}, {"decimal": ";"}, {"skip_lines": -1}, {"kinds": {"a": "b"}}]
)
def test_bad_options(options):
    with pytest.raises(InputError):
        ReadOptions(**options)


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [("BYTES", 20, "MB"), ("ROWS", 3, "rows"), ("COLUMNS", 2, "columns"), ("CELLS", 11, "cells")],
)
@pytest.mark.parametrize("form", ["plain", "spaces"])
def test_limits(monkeypatch, limit, value, said, form):
    monkeypatch.setattr(limits, f"MAX_{limit}", value)
    with pytest.raises(InputError, match=f"limit of .* {said}"):
        read(FORMS[form].encode())
