"""Rows with their scores, for downloads and for the command line."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from uqcore import Assessment, InputError
from uqcore.data.features import unused_name
from uqcore.data.writing import with_scores
from uqcore.evaluation import (
    Abstention,
    Conformal,
    HeldOut,
    decision_frame,
    describe_unfamiliar,
    rank_for_labelling,
    score_frame,
)
from uqcore.evaluation.validation.frames import PARTS
from uqcore.scales import readable

from ..state import decisions, evaluations, new_rows
from ..state.analysis import Analysis
from ..state.cache import cached
from ..state.new_rows import Assessed, NewRows
from ..state.sources import Upload

Rules = tuple[Abstention, Conformal]


class Scored(NamedTuple):
    table: pd.DataFrame
    #: How many rows are unfamiliar, and why. It quotes no cell.
    summary: str


def training_rows(analysis: Analysis) -> pd.DataFrame:
    """What the model learns from: its features and the target, painted points included."""
    return analysis.data.X.assign(
        **{
            unused_name(
                str(analysis.data.rows.y.name), analysis.data.X.columns
            ): analysis.data.rows.y
        }
    )


def _in_units(scores: pd.DataFrame, analysis: Analysis, plain_names: bool = False) -> pd.DataFrame:
    """In regression, add standard deviations in the target's unit, and name the variances as such.

    With ``plain_names`` the variances keep the names and places that ``score_frame`` gives them.
    """
    if analysis.data.classes:
        return scores
    deviations = {f"{part}_sd": readable(scores[part].to_numpy(), "regression") for part in PARTS}
    if plain_names:
        return scores.assign(**deviations)
    variances = {f"{part}_variance": scores[part] for part in PARTS}
    shown = scores.assign(**{part: deviations[f"{part}_sd"] for part in PARTS}, **variances)
    return shown.rename(columns={part: f"{part}_sd" for part in PARTS})


def rules_of(analysis: Analysis, held_out: HeldOut) -> Rules:
    return decisions.abstention(analysis, held_out), decisions.conformal(analysis, held_out)


@dataclass(frozen=True)
class Scorer:
    """Scores rows. Without ``rules``, they get no decision and no set."""

    analysis: Analysis
    rules: Rules | None
    #: Whether variances are called ``total`` and so on, as the command line calls them.
    plain_names: bool = False

    def _frame(self, found: Assessment, index: pd.Index, unfamiliar: pd.DataFrame) -> pd.DataFrame:
        classes = self.analysis.data.classes
        parts = [score_frame(found, classes, index, unfamiliar=unfamiliar)]
        if self.rules:
            parts.append(decision_frame(found, classes, *self.rules, index))
        return _in_units(pd.concat(parts, axis=1), self.analysis, self.plain_names)

    def held_out(self, held_out: HeldOut) -> pd.DataFrame:
        return self._frame(held_out.assessment, self.analysis.data.X.index, held_out.unfamiliar)

    def own(self, held_out: HeldOut) -> Scored:
        """Every row of the source in its order: out-of-fold, or without a label, by the model."""
        data, model = self.analysis.data, self.analysis.model.estimator
        scores, unfamiliar = self.held_out(held_out), held_out.unfamiliar
        if data.world:
            summary = describe_unfamiliar(unfamiliar, len(scores), model)
            return Scored(with_scores(training_rows(self.analysis), scores), summary)
        cells = data.reading.cells
        if len(unseen := data.unseen):
            assessment, found = new_rows.assess(self.analysis, unseen)
            more = self._frame(assessment, unseen.index, found)
            unfamiliar = pd.concat([unfamiliar, found.assign(row=found["row"] + len(scores))])
            scores = pd.concat([scores, more])
        # Painted points have no row in the source.
        unfamiliar = unfamiliar[scores.index[unfamiliar["row"]].isin(cells.index)]
        summary = describe_unfamiliar(unfamiliar, len(cells), model)
        return Scored(with_scores(cells, scores.loc[cells.index]), summary)

    def new(self, new: NewRows, found: Assessed) -> Scored:
        scores = self._frame(found.assessment, new.inputs.index, found.unfamiliar)
        summary = describe_unfamiliar(found.unfamiliar, len(scores), self.analysis.model.estimator)
        return Scored(with_scores(new.reading.cells, scores), summary)


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    """With each row's number in front, counted from 1. A painted point has none."""
    numbers = pd.Series(table.index + 1, table.index, "Int64").where(table.index >= 0)
    joined = with_scores(table, numbers.to_frame("row"))
    return joined[["row", *joined.columns[:-1]]]


def _identified(analysis: Analysis, table: pd.DataFrame) -> pd.DataFrame:
    """Number the rows, unless a column tells them apart."""
    names = table.columns.intersection(analysis.data.identifiers)
    return table if any(table[name].is_unique for name in names) else _numbered(table)


def held_out_scores(analysis: Analysis, held_out: HeldOut) -> pd.DataFrame:
    return Scorer(analysis, rules_of(analysis, held_out)).held_out(held_out)


def scored(analysis: Analysis, held_out: HeldOut) -> pd.DataFrame:
    table, _ = Scorer(analysis, rules_of(analysis, held_out)).own(held_out)
    return _identified(analysis, table)


def rules_for_new_rows(
    analysis: Analysis, tell: Callable[[float], object] = lambda _: None
) -> tuple[Rules | None, str]:
    """The rules, from the held-out pass; or none, and the reason."""
    try:
        held_out = evaluations.held_out(analysis).finish(tell)
    except InputError as error:
        missing = "decision and set" if analysis.data.classes else "decision, lower and upper"
        return None, f"The columns {missing} are left out, as they need held-out rows. {error}"
    return rules_of(analysis, held_out), ""


@cached(keep=1)
def scored_upload(analysis: Analysis, upload: Upload) -> tuple[Scored, tuple[str, ...]]:
    """A second file's rows with their scores, and the notes on how it was read."""
    new = new_rows.rows_of(analysis, upload)
    rules, why_not = rules_for_new_rows(analysis)
    table, summary = Scorer(analysis, rules).new(new, new_rows.assessed(analysis, upload))
    return Scored(_identified(analysis, table), summary), (
        *new.reading.notes,
        *filter(None, [why_not]),
    )


@cached()
def to_label(analysis: Analysis) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The rows without a target that are most worth labelling, and notes on the ranking."""
    pool = analysis.data.design(analysis.data.with_noise(analysis.data.table.unlabelled))
    found = rank_for_labelling(
        analysis.model.estimator,
        analysis.data.X,
        analysis.data.rows.y,
        pool,
        analysis.scene.decision.batch,
        classes=analysis.data.classes or None,
        measure=analysis.model.measure,
        seed=analysis.scene.data.seed,
    )
    unfamiliar = analysis.model.fitted.unfamiliar(pool.loc[found.index])
    scores = score_frame(found.assessment, analysis.data.classes, unfamiliar=unfamiliar)
    cells = analysis.data.reading.cells.loc[found.index]
    return _numbered(with_scores(cells, _in_units(scores, analysis))), found.notes
