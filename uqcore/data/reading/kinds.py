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

# A long column is screened on a random sample, to skip parses that cannot succeed. A parse that is
# attempted sees every cell. The threshold is above a half to allow for sampling error.
_SAMPLE = 1_000
_NOT_NUMERIC_SHARE = 0.6
# Unparsed cells among numbers or dates count as missing values if there are this many parsed cells
# for each: always at the first ratio, and at the second unless the column looks ordinal.
_RARE_RATIO, _MINORITY_RATIO = 50, 4
_MAX_ORDINAL_LEVELS = 10  # 0, 1, 2 and "3 or more" are four categories
_MAX_TYPO_REPEATS = 2  # on average; a word that repeats more often is a level of its own
_MAX_MARKERS = 3  # so few distinct words among many numbers are the file's own missing markers
_CODE_LENGTHS = range(2, 6)  # of upper-case codes, from EU to LATAM
_NULL_CATEGORY_RATIO = 5  # a "null" in one row of this many is too common to be a missing value
#: Markers of a missing value that can also be the name of a category.
_AMBIGUOUS_MARKERS = ("na", "n/a", "null", "none")
#: Markers of a missing value that among words are only ever categories.
_NUMERIC_MARKERS = ("-", "--", "–", "—", "nd", "missing", "nat", "n.d.")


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
        if _mostly_parsed(cells, dates.values(dates.order is not False)):
            return dates
    if (
        len(cells) > 2 * _SAMPLE
        and np.isnan(parse_numbers(sample).values(".")).mean() > _NOT_NUMERIC_SHARE
    ):
        return None
    numbers = parse_numbers(cells)
    return numbers if _mostly_parsed(cells, numbers.values(".")) else None


def _mostly_parsed(cells: pa.ChunkedArray, values: Array) -> bool:
    """Whether the unparsed cells are missing values, not categories in their own right."""
    missing = pd.isna(values)
    if not missing.any():
        return True
    rest = cells.filter(missing)
    unparsed = rest.filter(~is_missing(rest))
    good, bad = int(np.sum(~missing)), len(unparsed)
    if bad <= max(min(1, good - 1), good / _RARE_RATIO):
        return good > 0
    words = len(pc.unique(unparsed))
    if len(pd.unique(values[~missing])) <= _MAX_ORDINAL_LEVELS:
        return bad <= _MAX_TYPO_REPEATS * words and _MINORITY_RATIO * bad <= good
    return _MINORITY_RATIO * bad <= good or (words <= _MAX_MARKERS and bad < good)


def unparsed_cells(
    name: str, cells: pa.ChunkedArray, missing: Array, kind: str
) -> tuple[set[str], list[str]]:
    """The texts of the cells that gave no value, and a note about them."""
    rest = pc.utf8_trim_whitespace(cells.filter(missing))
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
    words = {labels[i].lower() for i in suspects} & set(_AMBIGUOUS_MARKERS)
    others = [label for label in labels if label.lower() not in MISSING]
    # NA is North America beside EU and APAC.
    among_codes = len(others) > 1 and all(
        len(label) in _CODE_LENGTHS and label.isalpha() and label.isupper() for label in others
    )
    among_codes = among_codes and not {"YES", "TRUE"} & set(others)

    def is_category(i: int) -> bool:
        label, word = labels[i], labels[i].lower()
        if word not in _AMBIGUOUS_MARKERS:
            return word in _NUMERIC_MARKERS and label not in marks
        if keep_na is not None:
            return keep_na
        if label in marks:
            return label == "NA" and among_codes and min(map(len, others)) == 2
        common = label == "null" and int(counts[i]) >= len(codes) / _NULL_CATEGORY_RATIO
        return word == "none" or len(words) > 1 or common or (label == "NA" and among_codes)

    gone = [i for i in suspects if not is_category(i)]
    if kept := sorted({labels[i] for i in set(suspects) - set(gone) if labels[i].lower() in words}):
        notes.append(f"Column {quoted(name)} keeps {listed(kept)} as a category, not as missing.")
    if gone:
        texts = sorted({labels[i] for i in gone})
        hint = any(text.lower() in _AMBIGUOUS_MARKERS and text not in marks for text in texts)
        notes.append(
            f"Column {quoted(name)} has {counted(counts[gone].sum(), 'cell')} with "
            f"{listed(texts)}, read as missing"
            + ("; if that is a category, choose to keep words like NA." if hint else ".")
        )
    for i in gone:
        labels[i] = ""
    values = pa.array([label or None for label in labels], pa.large_string())
    return pd.Series(values.take(codes), dtype="str")
