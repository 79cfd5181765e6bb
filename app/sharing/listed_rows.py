"""Scored rows as a page lists them: the most uncertain first, and what matters most on the left."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from uqcore.data.reading import Reading
from uqcore.data.writing import with_scores
from uqcore.evaluation import HeldOut, describe_unfamiliar
from uqcore.evaluation.validation.frames import PARTS
from uqcore.wording import percent, quoted

from ..state import evaluations
from ..state.analysis import Analysis
from ..state.cache import cached
from ..state.workspace import Selection
from .scored_rows import Rules, Scored, Scorer, held_out_scores, rules_of, training_rows

#: A table of more cells than this makes every redraw slow. The download has them all.
LISTED_CELLS = 200_000
_LEAST_LISTED_ROWS = 100
#: With more classes, their probabilities go last, or no feature would ever be in view.
_FEW_CLASSES = 5
DEVIATIONS = tuple(f"{part}_sd" for part in PARTS)
_LEADING = ("prediction", "decision", "set", "lower", "upper", *PARTS, *DEVIATIONS, "unfamiliar")


def scores_so_far(analysis: Analysis, held_out: HeldOut) -> Scored:
    """The scores of the labelled rows that are done, painted points included."""
    scores = held_out_scores(analysis, held_out)[held_out.done]
    summary = describe_unfamiliar(held_out.unfamiliar, len(scores), analysis.model.estimator)
    return Scored(scores, summary)


@cached(keep=1)
def all_scores(analysis: Analysis) -> Scored:
    """Once the held-out pass is done: its scores, then the model's of the rows without a target."""
    held_out, data = evaluations.held_out(analysis).advance(), analysis.data
    labelled = scores_so_far(analysis, held_out)
    if data.world or not len(data.table.unlabelled):
        return labelled
    table, summary = Scorer(analysis, rules_of(analysis, held_out)).own(held_out)
    unlabelled = table.loc[data.table.unlabelled.index, labelled.table.columns]
    return Scored(pd.concat([labelled.table, unlabelled]), summary)


def most_uncertain(analysis: Analysis, scores: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """As many rows as a page can list, and as many of the selected. They keep their index."""
    most, ranked = most_listed(analysis, scores), by_uncertainty(analysis, scores)
    first = ranked.isin(selection.listed_first)
    rest = ranked[~first]
    beyond = rest[most:].intersection(pd.Index(selection.rows), sort=False)
    return with_cells(analysis, scores, ranked[first][:most].append([rest[:most], beyond[:most]]))


def most_listed(analysis: Analysis, scores: pd.DataFrame) -> int:
    return max(_LEAST_LISTED_ROWS, LISTED_CELLS // (analysis.data.X.shape[1] + scores.shape[1]))


def by_uncertainty(analysis: Analysis, scores: pd.DataFrame) -> pd.Index:
    total = scores["total" if analysis.data.classes else "total_sd"]
    return total.sort_values(ascending=False, kind="stable").index


def with_cells(analysis: Analysis, scores: pd.DataFrame, rows: pd.Index) -> pd.DataFrame:
    """These rows' identifiers, targets and scores, and then their features."""
    data = analysis.data
    cells = training_rows(analysis)
    if len(unlabelled := rows.difference(cells.index)):
        features = data.design(data.unseen.loc[unlabelled])
        cells = pd.concat([cells, features])
    names = data.reading.cells[data.identifiers] if data.identifiers else cells[[]]
    cells = with_scores(cells.loc[rows], names.reindex(rows))
    table = with_scores(cells, scores.loc[rows])
    target, *identifiers = table.columns[data.X.shape[1] : cells.shape[1]]
    return arranged(analysis, table, [*identifiers, target])


def typed(analysis: Analysis, table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """With the file's cells as they were read, so that numbers and dates sort as such."""
    cells, values = (each.loc[table.index] for each in (reading.cells, reading.frame))
    names = cells.columns.intersection(table.columns).difference(analysis.data.identifiers)
    table = table.copy(deep=False)
    for name in (name for name in names if table[name].equals(cells[name])):
        table[name] = values[name]
    return table


def arranged(analysis: Analysis, table: pd.DataFrame, first: Sequence[str]) -> pd.DataFrame:
    """Keep the scores in view, however wide the table."""
    own = PARTS if analysis.data.classes else DEVIATIONS
    foreign = {*PARTS, *DEVIATIONS, *(("lower", "upper") if analysis.data.classes else ("set",))}
    leading = [name for name in _LEADING if name in own or name not in foreign]
    if len(analysis.data.classes) <= _FEW_CLASSES:
        leading += [f"p({label})" for label in analysis.data.classes]
    order = [name for name in dict.fromkeys([*first, *leading, *table.columns]) if name in table]
    if analysis.data.classes:
        return table[order]
    table = table[order].drop(columns=[f"{part}_variance" for part in PARTS])
    if "decision" in table:  # where it is a number, it only repeats the prediction
        is_number = pd.to_numeric(table["decision"], errors="coerce").notna()
        table["decision"] = table["decision"].mask(is_number, "predict")
    return table


def how_decided(analysis: Analysis, rules: Rules) -> str:
    """Which rule and which coverage made the columns."""
    abstention, conformal = rules
    sets = "Sets" if analysis.data.classes else "Intervals"
    rule = f"A row is handed over where {abstention.condition}."
    costs = abstention.cost_rule
    if (costs.review_cost if costs else abstention.threshold) == float("inf"):
        rule = "No row is handed over."
    aim = f"{sets} aim at {100 * conformal.level:.4g}% coverage"
    if analysis.data.splitting["time"] is not None:
        aim += f", and reached {percent(conformal.coverage.mean)} on later rows"
    text = f"{rule} {aim}. Both are set on Decide."
    if analysis.data.classes and np.min(conformal.threshold) < 1 - 1 / len(analysis.data.classes):
        text += " A set is not always the likeliest class: each class has its own threshold."
    unit = f" Each ± is a standard deviation of {quoted(analysis.data.target)}."
    return text if analysis.data.classes else text + unit
