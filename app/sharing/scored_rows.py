"""Rows with their scores, for downloads and for the command line."""

from dataclasses import replace

import pandas as pd

from uqcore.data.features import unused_name
from uqcore.data.reading import Reading, ReadOptions, read
from uqcore.data.roles import conform
from uqcore.data.writing import with_scores
from uqcore.evaluation import HeldOut, rank_for_labelling, score_frame

from ..state.analysis import Analysis
from ..state.cache import cached
from ..state.sources import Upload


def training_rows(analysis: Analysis) -> pd.DataFrame:
    """What the model learns from: its features and the target, painted points included."""
    return analysis.data.X.assign(
        **{
            unused_name(
                str(analysis.data.rows.y.name), analysis.data.X.columns
            ): analysis.data.rows.y
        }
    )


def _scores(analysis: Analysis, rows: pd.DataFrame) -> pd.DataFrame:
    found = analysis.model.fitted.assess(
        analysis.data.design(analysis.data.with_noise(rows)), analysis.model.measure
    )
    return score_frame(found, analysis.data.classes, rows.index)


def scored(analysis: Analysis, held_out: HeldOut) -> pd.DataFrame:
    """Every row of the source in its order: out-of-fold, or where it has no label, by the model."""
    scores = score_frame(held_out.assessment, analysis.data.classes, analysis.data.X.index)
    if analysis.data.world:
        return with_scores(training_rows(analysis), scores)
    table, cells = analysis.data.table, analysis.data.reading.cells
    unseen = pd.concat([table.X.drop(index=scores.index, errors="ignore"), table.unlabelled])
    if len(unseen):
        scores = pd.concat([scores, _scores(analysis, unseen)])
    return with_scores(cells, scores.loc[cells.index])


def read_new(analysis: Analysis, source: str | bytes) -> Reading:
    """A second file. Where it is too short to settle a guess, the first file's applies."""
    return read(source, like=ReadOptions() if analysis.data.world else analysis.data.reading.used)


def features_of(analysis: Analysis, new: Reading) -> pd.DataFrame:
    """New rows need only the columns that the features are made of."""
    used = [column for column in analysis.data.design.inputs if column in analysis.data.table.X]
    return conform(new, replace(analysis.data.table, X=analysis.data.table.X[used])).reindex(
        new.cells.index
    )


def scored_new(analysis: Analysis, new: Reading, features: pd.DataFrame) -> pd.DataFrame:
    return with_scores(new.cells, _scores(analysis, features))


@cached(keep=1)
def _reading_of(analysis: Analysis, upload: Upload) -> Reading:
    return read_new(analysis, upload.content)


@cached(keep=1)
def scored_upload(analysis: Analysis, upload: Upload) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """A second file's rows with their scores, and the notes on how it was read."""
    new = _reading_of(analysis, upload)
    return scored_new(analysis, new, features_of(analysis, new)), new.notes


@cached()
def to_label(analysis: Analysis) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The rows without a target that are most worth labelling, and notes on the ranking."""
    found = rank_for_labelling(
        analysis.model.estimator,
        analysis.data.X,
        analysis.data.rows.y,
        analysis.data.design(analysis.data.with_noise(analysis.data.table.unlabelled)),
        analysis.scene.decision.batch,
        classes=analysis.data.classes or None,
        measure=analysis.model.measure,
        seed=analysis.scene.data.seed,
    )
    scores = score_frame(found.assessment, analysis.data.classes).assign(row=found.index + 1)
    listed = with_scores(analysis.data.reading.cells.loc[found.index], scores)
    return listed[["row", *listed.columns[:-1]]], found.notes
