"""A report's tables. Each is as wide as the page, and no wider."""

from html import escape
from itertools import batched

import pandas as pd

from uqcore import evaluation as ev
from uqcore.scales import readable
from uqcore.wording import counted, number, percent, shortened

from .. import captions
from ..captions.summary import error_figure
from ..state.analysis import Analysis
from .listed_rows import arranged, by_uncertainty, how_decided
from .scored_rows import rules_of, scored

#: As many rows as fit a printed page, and as many columns as can be read across one.
_ROWS, _COLUMNS = 25, 9
#: Tables of further columns. Nobody reads more on paper.
_MOST_TABLES = 8
_LETTERS = 200  # of one cell
_OFF_BY = "“Off by” is the mean absolute error. The RMSE is larger, as it stresses large errors."


def _html(table: pd.DataFrame, kind: str) -> str:
    def text(cell: object) -> str:
        return number(cell) if isinstance(cell, float) else shortened(cell, _LETTERS)

    cells = table.astype(object).map(text, na_action="ignore").fillna("")
    return cells.to_html(index=False, border=0, classes=kind, justify="left")


def segment_table(analysis: Analysis, found: ev.Segments) -> str:
    if not found.segments:
        return ""
    by_entropy = analysis.but(measure="entropy")

    def line(name: str, own: ev.Segment | pd.Series) -> dict[str, str]:
        doubt = {
            kind: readable(getattr(own, kind), found.task) for kind in ("aleatoric", "epistemic")
        }
        return {
            "segment": name,
            "rows": f"{own.rows:,.0f} ({percent(own.share)})",
            "of all errors": "",
            "errors": error_figure(found, own.error),
        } | {kind: captions.amount(by_entropy, float(value)) for kind, value in doubt.items()}

    lines = [
        line(each.rule, each)
        | {
            "of all errors": percent(each.error_share),
            "what to do": f"{each.advice}. {each.reason}",
        }
        for each in found.segments
    ]
    table = _html(pd.DataFrame([*lines, line("In no segment", found.rest)]), "segments")
    notes = [*found.notes, *[_OFF_BY] * (found.task == "regression")]
    return f"<h2>Segments</h2><p>{escape(' '.join(notes))}</p>{table}"


def most_uncertain_rows(analysis: Analysis, held_out: ev.HeldOut) -> str:
    """The scores come first. Further columns follow in tables of their own."""
    data, table = analysis.data, scored(analysis, held_out)
    table = table.loc[by_uncertainty(analysis, table)[:_ROWS]]
    table = arranged(analysis, table, ["row", *data.identifiers[:1], data.target])
    name, *others = table.columns
    parts = list(batched(others, _COLUMNS - 1, strict=False))
    notes = [how_decided(analysis, rules_of(analysis, held_out))]
    if left_out := sum(map(len, parts[_MOST_TABLES:])):
        notes.append(f"The scored rows have {counted(left_out, 'further column')}.")
    tables = "".join(_html(table[[name, *part]], "rows") for part in parts[:_MOST_TABLES])
    return f"<h2>The most uncertain rows</h2><p>{escape(' '.join(notes))}</p>{tables}"
