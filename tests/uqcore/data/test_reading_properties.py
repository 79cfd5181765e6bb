import csv
import io
from contextlib import suppress

import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from uqcore import InputError
from uqcore.data.reading import read
from uqcore.data.roles import conform, giveaways, prepare
from uqcore.data.writing import csv_bytes

quick = settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
words = st.text('xyzäß ,;|"\n', max_size=6).map(lambda text: f"w{text}w")
floats = st.floats(allow_nan=False, allow_infinity=False)
rows = st.tuples(words, floats, st.integers(-(10**9), 10**9), st.dates())
PIECES = ["1", "2,5", "1.234", "a", "NA", "1/2/2024", "3 May 24", "$", "-", "e9", "é", "Total", "#"]
PIECES += [",", ",", ";", "\t", " ", '"', "\n", "\n", "\r", "\0", "{", "sep=", "@relation r\n"]


@quick
@given(
    st.lists(rows, min_size=1, max_size=8),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_what_is_written_is_read(table, marks, encoding, newline):
    delimiter, decimal = marks
    table = [("w", 0.5, 1, table[0][3]), *table]
    writer = csv.writer(file := io.StringIO(), delimiter=delimiter, lineterminator=newline)
    writer.writerow(["word", "real", "whole", "day"])
    writer.writerows([w, repr(x).replace(".", decimal), n, day] for w, x, n, day in table)
    reading = read(file.getvalue().encode(encoding))
    assert [(w, x, n, day.date()) for w, x, n, day in reading.frame.to_numpy()] == table
    assert read(csv_bytes(reading.cells)).frame.equals(reading.frame)


def table_or_sentence(data):
    with suppress(InputError):
        reading = read(data)
        frame = reading.frame
        assert frame.size and frame.shape == reading.cells.shape
        assert frame.columns.is_unique and frame.index.equals(pd.RangeIndex(len(frame)))
        assert all(dtype == "str" or dtype.kind in "ifM" for dtype in frame.dtypes)
        csv_bytes(reading.cells)
        dataset = prepare(frame)
        giveaways(dataset)
        assert list(conform(reading, dataset)) == list(dataset.X)


@quick
@given(
    st.sampled_from([b"", b"PK\x03\x04", b"PAR1\x15", b"\xff\xfe", b"\xd0\xcf\x11\xe0"]),
    st.binary(),
)
def test_any_bytes_give_a_table_or_a_sentence(start, rest):
    table_or_sentence(start + rest)


@settings(quick, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_jumble_of_cells_gives_a_table_or_a_sentence(pieces):
    table_or_sentence("".join(pieces).encode())
