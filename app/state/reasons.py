"""Where a model does badly and why: its segments, and the reasons for one row."""

from typing import Any, NamedTuple

import pandas as pd

from uqcore import InputError
from uqcore import evaluation as ev
from uqcore.data.encoding import column_kind
from uqcore.wording import quoted

from . import evaluations, new_rows
from .analysis import Analysis
from .cache import cached
from .jobs import Job
from .sources import Upload


class Inquiry(NamedTuple):
    """The row whose reasons are shown."""

    row: int
    #: The file of new rows that it is from. None for a row of the table.
    upload: Upload | None = None
    #: Cells that the user has changed: each one's column, that column's kind, and the value.
    edits: tuple[tuple[str, str, Any], ...] = ()
    #: The column that was last chosen for that.
    editing: str | None = None


class Explained(NamedTuple):
    #: One row, with the edits.
    cells: pd.DataFrame
    reasons: ev.RowReasons
    #: Whether the model is that of the row's fold, and not that of all rows.
    is_held_out: bool


def segment_pass(analysis: Analysis) -> Job[ev.HeldOut]:
    """Advice goes by entropy, whichever measure the page shows."""
    return evaluations.held_out(analysis.but(measure="entropy"))


@cached(shared=True)
def segments(analysis: Analysis) -> ev.Segments:
    """It waits for ``segment_pass``."""
    data, held_out = analysis.data, segment_pass(analysis).advance()
    X, y = data.rows.X[data.design.inputs], data.rows.y
    return ev.find_segments(None, X, y, held_out=held_out, target_name=data.target)


def rows_in(analysis: Analysis, segment: ev.Segment | ev.BlindSpot) -> tuple[int, ...]:
    """Those that count among its ``rows``."""
    rows = analysis.data.rows
    inside = segment.contains(rows.X) & segment_pass(analysis).advance().measured
    if isinstance(segment, ev.BlindSpot):
        inside &= (rows.y == segment.label).to_numpy()
    return tuple(rows.X.index[inside].tolist())


@cached(keep=3)
def explained(analysis: Analysis, inquiry: Inquiry) -> Explained:
    """By the model that gave the row its score, so that both agree."""
    data, (row, upload, edits, _) = analysis.data, inquiry
    X, y = data.rows.X[data.design.inputs], data.rows.y
    is_held_out = not upload and row in X.index
    if is_held_out:
        at = X.index.get_loc(row)
        fold = next(f for f in evaluations.held_out(analysis).advance().folds if at in f.test)
        source, model, X, y = X, fold.model, X.iloc[fold.train], y.iloc[fold.train]
    else:
        source = new_rows.rows_of(analysis, upload).inputs if upload else data.unseen
        model = analysis.model.fitted
    if row not in source.index:
        raise InputError(f"That row is no longer among those of {quoted(data.title)}.")
    cells = source.loc[[row], X.columns]
    for name, kind, value in edits:
        if name in X and column_kind(X[name]) == kind:
            cells[name] = X[name][:0].reindex(cells.index) if value is None else value
    found = ev.explain_row(model, X, y, cells, measure=analysis.model.measure, features=data.design)
    return Explained(cells, found, is_held_out)
