"""What each column of cells holds: numbers, dates or categories."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...results import Array
from ...wording import counted, listed, quoted
from ..cells import MISSING, tidy
from .dates import Dates, may_be_dates, parse_dates
from .numbers import Numbers, parse_numbers

_SAMPLE = 1000
#: Marks of a missing cell that can also be the name of a category.
_WORDS = ("na", "n/a", "null", "none")
#: Marks of a missing cell that among words are only ever categories.
_LABELS = ("-", "--", "–", "—", "nd", "missing", "nat", "n.d.")


def is_missing(cells: pa.ChunkedArray) -> Array:
    marks = pa.array(sorted(MISSING), cells.type)
    bare = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    return pc.is_in(bare, marks).to_numpy(zero_copy_only=False)


def parse(cells: pa.ChunkedArray, kind: str | None) -> Numbers | Dates | None:
    """The cells as numbers or dates; None for categories. Without a kind, the cells decide."""
    if kind == "category":
        return None
    if kind is not None:
        return parse_numbers(cells) if kind == "number" else parse_dates(cells)
    sample = cells
    if len(cells) > 2 * _SAMPLE:
        sample = cells.take(np.random.default_rng(0).integers(len(cells), size=_SAMPLE))
    sample = sample.filter(~is_missing(sample))
    if not len(sample):
        sample = cells.filter(~is_missing(cells))
    if not len(sample):
        words = {tidy(cell).lower() for cell in pc.unique(cells).to_pylist()}
        return None if len(words - {""}) > 1 else parse_numbers(cells)
    if may_be_dates(sample).mean() > 0.5:
        dates = parse_dates(cells)
        if _prevail(cells, dates.values(dates.order is not False)):
            return dates
    if len(cells) > 2 * _SAMPLE and np.isnan(parse_numbers(sample).values(".")).mean() > 0.6:
        return None
    numbers = parse_numbers(cells)
    return numbers if _prevail(cells, numbers.values(".")) else None


def _prevail(cells: pa.ChunkedArray, values: Array) -> bool:
    """Whether the cells without a value are strays, not categories in their own right."""
    gaps = pd.isna(values)
    if not gaps.any():
        return True
    rest = cells.filter(gaps)
    strays = rest.filter(~is_missing(rest))
    good, bad = int(np.sum(~gaps)), len(strays)
    if bad <= max(min(1, good - 1), good / 50):
        return good > 0
    words = len(pc.unique(strays))
    if len(pd.unique(values[~gaps])) <= 10:  # 0, 1, 2 and "3 or more" are four categories
        return bad <= 2 * words and 4 * bad <= good
    return 4 * bad <= good or (words <= 3 and bad < good)


def unread(name: str, cells: pa.ChunkedArray, gaps: Array, kind: str) -> tuple[set[str], list[str]]:
    """The texts of the cells that gave no value, and a note about them."""
    rest = pc.utf8_trim_whitespace(cells.filter(gaps))
    rest = rest.filter(pc.not_equal(rest, ""))
    texts = pc.unique(rest).to_pylist()
    note = (
        f"Column {quoted(name)} has {counted(len(rest), 'cell')} without a {kind} "
        f"({listed(texts, 3)}), read as missing."
    )
    return set(texts), [note] if texts else []


def categories(
    name: str, cells: pa.ChunkedArray, marks: set[str], keep_na: bool | None, notes: list[str]
) -> pd.Series:
    """Tidy text. ``marks`` is how the file's other columns spell a missing cell."""
    encoded = pc.dictionary_encode(cells.combine_chunks())
    codes = encoded.indices.to_numpy()
    labels = [tidy(text) for text in encoded.dictionary.to_pylist()]
    counts = np.bincount(codes, minlength=len(labels))
    if len(set(labels) - {""}) < sum(map(bool, labels)):
        notes.append(
            f"In column {quoted(name)}, values that differ only in padding, hidden characters "
            "or the coding of accents were made the same."
        )
    if broken := sum(counts[i] for i, label in enumerate(labels) if "\n" in label):
        notes.append(f"Column {quoted(name)} has {counted(broken, 'cell')} of several lines.")

    suspects = [i for i, label in enumerate(labels) if label and label.lower() in MISSING]
    words = {labels[i].lower() for i in suspects} & set(_WORDS)
    others = [label for label in labels if label.lower() not in MISSING]
    # NA is North America beside EU and APAC.
    among_codes = len(others) > 1 and all(
        2 <= len(label) <= 5 and label.isalpha() and label.isupper() for label in others
    )
    among_codes = among_codes and not {"YES", "TRUE"} & set(others)

    def is_category(i: int) -> bool:
        label, word = labels[i], labels[i].lower()
        if word not in _WORDS:
            return word in _LABELS and label not in marks
        if keep_na is not None:
            return keep_na
        if label in marks:
            return label == "NA" and among_codes and min(map(len, others)) == 2
        common = label == "null" and counts[i] >= len(codes) / 5
        return word == "none" or len(words) > 1 or common or (label == "NA" and among_codes)

    gone = [i for i in suspects if not is_category(i)]
    if kept := sorted({labels[i] for i in set(suspects) - set(gone) if labels[i].lower() in words}):
        notes.append(f"Column {quoted(name)} keeps {listed(kept)} as a category, not as missing.")
    if gone:
        texts = sorted({labels[i] for i in gone})
        hint = any(text.lower() in _WORDS and text not in marks for text in texts)
        notes.append(
            f"Column {quoted(name)} has {counted(counts[gone].sum(), 'cell')} with "
            f"{listed(texts)}, read as missing"
            + ("; if that is a category, choose to keep words like NA." if hint else ".")
        )
    for i in gone:
        labels[i] = ""
    values = pa.array([label or None for label in labels], pa.large_string())
    return pd.Series(values.take(codes), dtype="str")
