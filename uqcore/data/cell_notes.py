"""Notes on cells that are not taken at their word: mistyped targets and missing-value codes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..wording import counted, joined, quoted
from .encoding import as_numbers, from_numbers, is_category, is_date
from .missing_values import missing_codes

_NAMED = 5  # cells in one note, and columns with a note of their own


def far_values(count: int) -> str:
    """Describe that many mistyped targets."""
    return f"{counted(count, 'value')} far from all others, which the features do not explain"


def name_cells(cells: pd.Series, word: str) -> str:
    """List values, each with ``word`` and its label in the index.

    >>> name_cells(pd.Series({8: 9999.0, 12: -1.5}), "in row")
    '9999 in row 8 and -1.5 in row 12'
    """
    named = [f"{value:.10g} {word} {row:,}" for row, value in cells.iloc[:_NAMED].items()]
    return joined(named + [f"{len(cells) - _NAMED:,} more"] * (len(cells) > _NAMED))


def cell_notes(X: pd.DataFrame, mistyped: pd.Series) -> tuple[list[str], list[str]]:
    """Return the notes on a table's cells, and the same without any value or row.

    ``mistyped`` holds the targets that were left out, indexed by their positions in the table.
    """
    notes = []  # each is the text before the cells, the cells, and the text after them
    if len(mistyped):
        target = quoted(mistyped.name)
        notes.append(
            (
                f"Column {target} has {far_values(len(mistyped))}",
                name_cells(mistyped.set_axis(mistyped.index + 1), "in row"),
                f". Such rows are set aside: scored, but not learned from. If the values are "
                f"right, keep {target} (--keep, or “Use although set aside” in the app).",
            )
        )
    coded = list(_notes_on_codes(X))
    notes += coded[:_NAMED]
    more = len(coded) - _NAMED
    rest = [f"Such codes occur in {counted(more, 'more column')}."] if more > 0 else []
    return (
        [f"{before}: {cells}{after}" for before, cells, after in notes] + rest,
        [before + after for before, _, after in notes] + rest,
    )


def _notes_on_codes(X: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    for name, column in X.items():
        if not is_category(column) and len(codes := missing_codes(values := as_numbers(column))):
            shown = (
                [f"{date:%Y-%m-%d}" for date in from_numbers(codes, column)]
                if is_date(column)
                else [f"{code:.10g}" for code in codes]
            )
            cells = counted(int(np.isin(values, codes).sum()), "cell")
            yield (
                f"Column {quoted(name)} has {cells} with a likely code for a missing value",
                joined(shown),
                ". Such cells count as blank, in new rows too.",
            )
