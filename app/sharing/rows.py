"""Rows with their scores, for downloads and for the command line."""

from dataclasses import replace

import pandas as pd

from uqcore.data.features import unused_name
from uqcore.data.reading import Reading, ReadOptions, read
from uqcore.data.roles import conform
from uqcore.data.writing import with_scores
from uqcore.evaluation import HeldOut, rank_for_labelling, score_frame

from ..scenes.stage import Stage


def data(stage: Stage) -> pd.DataFrame:
    """What the model learns from: its features and the target, painted points included."""
    return stage.X.assign(**{unused_name(str(stage.rows.y.name), stage.X.columns): stage.rows.y})


def _scores(stage: Stage, rows: pd.DataFrame) -> pd.DataFrame:
    found = stage.model.assess(stage.design(stage.with_noise(rows)), stage.measure)
    return score_frame(found, stage.classes, rows.index)


def scored(stage: Stage, held_out: HeldOut) -> pd.DataFrame:
    """Every row of the source in its order: out-of-fold, or where it has no label, by the model."""
    scores = score_frame(held_out.assessment, stage.classes, stage.X.index)
    if stage.world:
        return with_scores(data(stage), scores)
    table, cells = stage.table, stage.reading.cells
    unseen = pd.concat([table.X.drop(index=scores.index, errors="ignore"), table.unlabelled])
    if len(unseen):
        scores = pd.concat([scores, _scores(stage, unseen)])
    return with_scores(cells, scores.loc[cells.index])


def read_new(stage: Stage, source: str | bytes) -> Reading:
    """A second file. Where it is too short to settle a guess, the first file's applies."""
    return read(source, like=ReadOptions() if stage.world else stage.reading.used)


def features_of(stage: Stage, new: Reading) -> pd.DataFrame:
    """New rows need only the columns that the features are made of."""
    used = [column for column in stage.design.inputs if column in stage.table.X]
    return conform(new, replace(stage.table, X=stage.table.X[used])).reindex(new.cells.index)


def scored_new(stage: Stage, new: Reading, features: pd.DataFrame) -> pd.DataFrame:
    return with_scores(new.cells, _scores(stage, features))


def to_label(stage: Stage) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The rows without a target that are most worth labelling, and notes on the ranking."""
    found = rank_for_labelling(
        stage.estimator,
        stage.X,
        stage.rows.y,
        stage.design(stage.with_noise(stage.table.unlabelled)),
        stage.scene.batch,
        classes=stage.classes or None,
        measure=stage.measure,
        seed=stage.scene.seed,
    )
    scores = score_frame(found.assessment, stage.classes).assign(row=found.index + 1)
    listed = with_scores(stage.reading.cells.loc[found.index], scores)
    return listed[["row", *listed.columns[:-1]]], found.notes
