"""Rows that the model has not learnt from: read like its table, assessed and checked."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from uqcore import Assessment, InputError
from uqcore.data.conforming import conform, conform_target
from uqcore.data.reading import Reading, ReadOptions, read
from uqcore.evaluation import Batch, HeldOut
from uqcore.evaluation.diagnosis.batches import compare_batch

from . import decisions, row_values
from .analysis import Analysis
from .cache import cached
from .sources import Upload


class NewRows(NamedTuple):
    reading: Reading
    #: The columns that the features are made of.
    inputs: pd.DataFrame
    #: None if the file has no usable targets.
    y: pd.Series | None
    #: Why not, if it has a column of them.
    unused_targets: str = ""


class Assessed(NamedTuple):
    assessment: Assessment
    unfamiliar: pd.DataFrame


def read_new(analysis: Analysis, source: str | bytes) -> Reading:
    """A second file. Where it is too short to settle a guess, the first file's applies."""
    return read(source, like=ReadOptions() if analysis.data.world else analysis.data.reading.used)


def conformed(analysis: Analysis, new: Reading) -> NewRows:
    """New rows need only the columns that the features are made of."""
    data = analysis.data
    used = replace(data.table, X=data.table.X[data.own_inputs])
    inputs = data.with_noise(conform(new, used).reindex(new.cells.index))
    try:
        return NewRows(new, inputs, conform_target(new, used))
    except InputError as error:
        return NewRows(new, inputs, None, f"The new rows' targets are not used. {error}")


def assess(analysis: Analysis, inputs: pd.DataFrame) -> Assessed:
    """By the model of all training rows."""
    X, model = analysis.data.design(inputs), analysis.model
    return Assessed(model.fitted.assess(X, model.measure), model.fitted.unfamiliar(X))


def check(analysis: Analysis, held_out: HeldOut, new: NewRows, found: Assessed) -> Batch:
    data, conformal = analysis.data, decisions.conformal(analysis, held_out)
    X = data.rows.X[data.own_inputs]
    return compare_batch(held_out, X, new.inputs, *found, new.y, conformal, data.target)


@cached(keep=1)
def _reading_of(analysis: Analysis, upload: Upload) -> Reading:
    return read_new(analysis, upload.content)


@cached(keep=1)
def rows_of(analysis: Analysis, upload: Upload) -> NewRows:
    return conformed(analysis, _reading_of(analysis, upload))


@cached(keep=1)
def assessed(analysis: Analysis, upload: Upload) -> Assessed:
    return assess(analysis, rows_of(analysis, upload).inputs)


@cached(keep=1)
def checked(analysis: Analysis, upload: Upload) -> Batch | None:
    """None if there are too few training rows to hold any out."""
    if not (held_out := row_values.held_out(analysis)):
        return None
    return check(analysis, held_out, rows_of(analysis, upload), assessed(analysis, upload))
