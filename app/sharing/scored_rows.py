"""Rows with their scores, for downloads and for the command line."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from uqcore.data.features import unused_name
from uqcore.data.reading import Reading, ReadOptions, read
from uqcore.data.roles import conform
from uqcore.data.writing import with_scores
from uqcore.evaluation import HeldOut, describe_unfamiliar, rank_for_labelling, score_frame

from ..state.analysis import Analysis
from ..state.cache import cached
from ..state.sources import Upload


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


def _scores(analysis: Analysis, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The fitted model's scores for the rows, and what it finds unfamiliar in them."""
    model, X = analysis.model.fitted, analysis.data.design(analysis.data.with_noise(rows))
    found, unfamiliar = model.assess(X, analysis.model.measure), model.unfamiliar(X)
    return score_frame(found, analysis.data.classes, rows.index, unfamiliar=unfamiliar), unfamiliar


def held_out_scores(analysis: Analysis, held_out: HeldOut) -> pd.DataFrame:
    data = analysis.data
    return score_frame(
        held_out.assessment, data.classes, data.X.index, unfamiliar=held_out.unfamiliar
    )


def scored(analysis: Analysis, held_out: HeldOut) -> pd.DataFrame:
    return scored_own(analysis, held_out).table


def scored_own(analysis: Analysis, held_out: HeldOut) -> Scored:
    """Every row of the source in its order: out-of-fold, or where it has no label, by the model."""
    scores, model = held_out_scores(analysis, held_out), analysis.model.estimator
    unfamiliar = held_out.unfamiliar
    if analysis.data.world:
        summary = describe_unfamiliar(unfamiliar, len(scores), model)
        return Scored(with_scores(training_rows(analysis), scores), summary)
    table, cells = analysis.data.table, analysis.data.reading.cells
    unseen = pd.concat([table.X.drop(index=scores.index, errors="ignore"), table.unlabelled])
    if len(unseen):
        more, found = _scores(analysis, unseen)
        unfamiliar = pd.concat([unfamiliar, found.assign(row=found["row"] + len(scores))])
        scores = pd.concat([scores, more])
    # Painted points have no row in the source.
    unfamiliar = unfamiliar[scores.index[unfamiliar["row"]].isin(cells.index)]
    summary = describe_unfamiliar(unfamiliar, len(cells), model)
    return Scored(with_scores(cells, scores.loc[cells.index]), summary)


def read_new(analysis: Analysis, source: str | bytes) -> Reading:
    """A second file. Where it is too short to settle a guess, the first file's applies."""
    return read(source, like=ReadOptions() if analysis.data.world else analysis.data.reading.used)


def features_of(analysis: Analysis, new: Reading) -> pd.DataFrame:
    """New rows need only the columns that the features are made of."""
    used = [column for column in analysis.data.design.inputs if column in analysis.data.table.X]
    return conform(new, replace(analysis.data.table, X=analysis.data.table.X[used])).reindex(
        new.cells.index
    )


def scored_new(analysis: Analysis, new: Reading, features: pd.DataFrame) -> Scored:
    scores, unfamiliar = _scores(analysis, features)
    summary = describe_unfamiliar(unfamiliar, len(scores), analysis.model.estimator)
    return Scored(with_scores(new.cells, scores), summary)


@cached(keep=1)
def _reading_of(analysis: Analysis, upload: Upload) -> Reading:
    return read_new(analysis, upload.content)


@cached(keep=1)
def scored_upload(analysis: Analysis, upload: Upload) -> tuple[Scored, tuple[str, ...]]:
    """A second file's rows with their scores, and the notes on how it was read."""
    new = _reading_of(analysis, upload)
    return scored_new(analysis, new, features_of(analysis, new)), new.notes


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
    listed = with_scores(cells, scores.assign(row=found.index + 1))
    return listed[["row", *listed.columns[:-1]]], found.notes
