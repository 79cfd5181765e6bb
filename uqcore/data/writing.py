"""Scored rows as CSV that is safe to open in a spreadsheet."""

import io
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_CELLS_AT_ONCE = 1_000_000  # bounds the text held in memory
_FORMULA = r"^(\s*[-+=@＝＋－＠]|[\t\r])"
_NUMBER = r"^\s*[-+]\p{Sc}?([.,]?\d[\d.,]*([eE][-+]?\d+)? ?[%\p{Sc}]?)?\s*$"
# Spreadsheets in other regions split at semicolons, so those are quoted as well.
_NEEDS_QUOTES = r'[",;\t\r\n]'


def with_scores(cells: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """The input's columns, then the scores, matched by position.

    The scores keep their names; an input column of the same name gets a suffix.

    >>> list(with_scores(pd.DataFrame({"total": [9]}), pd.DataFrame({"total": [0.5]})))
    ['total_input', 'total']
    """
    if len(cells) != len(scores):
        raise ValueError(f"There are {len(cells)} rows, but scores for {len(scores)}.")
    taken, names = {*cells.columns, *scores.columns}, []
    for name in cells.columns:
        if name in scores.columns:
            while name in taken:
                name = f"{name}_input"
            taken.add(name)
        names.append(name)
    return pd.concat([cells.set_axis(names, axis=1), scores.set_axis(cells.index)], axis=1)


def write_csv(frame: pd.DataFrame, file: IO[bytes]) -> None:
    """Write comma-separated UTF-8, without the index.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    names = _escaped(pa.array([str(name) for name in frame.columns], pa.large_string()))
    file.write((",".join(names.to_pylist()) + "\n").encode())
    comma, nothing, newline = (pa.scalar(text, pa.large_string()) for text in (",", "", "\n"))
    step = max(1, _CELLS_AT_ONCE // max(1, frame.shape[1]))
    for start in range(0, len(frame) if frame.shape[1] else 0, step):
        columns = [_as_text(column) for _, column in frame.iloc[start : start + step].items()]
        lines = pc.binary_join_element_wise(*columns, comma)
        block = pa.LargeListArray.from_arrays([0, len(lines)], lines)
        text = pc.binary_join_element_wise(pc.binary_join(block, newline), nothing, newline)
        file.write(text[0].as_buffer())


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """What :func:`write_csv` writes.

    >>> csv_bytes(pd.DataFrame({"a": ["=1+1", "-1.5"]}))
    b"a\\n'=1+1\\n-1.5\\n"
    """
    file = io.BytesIO()
    write_csv(frame, file)
    return file.getvalue()


def _as_text(column: pd.Series) -> pa.Array:
    numeric = column.dtype.kind in "iuf"
    cells = pa.array(column if numeric else column.astype("str"), from_pandas=True)
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    text = cells.cast(pa.large_string()).fill_null("")
    return text if numeric else _escaped(text)


def _escaped(text: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring_regex(text, r"[^\d.\-]|.-|-\.*$|-\.\.")).as_py():
        return text
    formula = pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER)
    )
    if pc.any(formula).as_py():
        text = pc.if_else(formula, pc.utf8_replace_slice(text, 0, 0, "'"), text)
    special = pc.match_substring_regex(text, _NEEDS_QUOTES)
    if pc.any(special).as_py():
        quote, nothing = pa.scalar('"', text.type), pa.scalar("", text.type)
        inner = pc.replace_substring(text, '"', '""')
        text = pc.if_else(special, pc.binary_join_element_wise(quote, inner, quote, nothing), text)
    return text
