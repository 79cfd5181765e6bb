"""The values of the real rows, which a table's maps average."""

from typing import NamedTuple

import numpy as np

from uqcore import Assessment, InputError
from uqcore.evaluation import HeldOut
from uqcore.results import Array
from uqcore.scales import averages

from . import evaluations
from .analysis import Analysis
from .cache import cached
from .jobs import Job
from .model import RIVALS
from .trend import Means

#: Early maps assess at most this many rows, so that they come at once on any table.
_EARLY_ROWS = 5_000


class RowValues(NamedTuple):
    #: For each training row. NaN for one that has not been assessed.
    assessment: Assessment
    #: Empty if these are the final held-out values. Otherwise what stands in for them, in words.
    early: str = ""


def row_pass(analysis: Analysis) -> Job[HeldOut] | None:
    """The job whose values the maps show. None if they show a model's, or if it cannot be done."""
    if not analysis.maps.shows_rows:
        return None
    try:
        job = evaluations.held_out(analysis)
    except InputError:
        return None
    return None if job.has_failed else job


def as_shown(analysis: Analysis) -> Analysis:
    """With a slice in place of the rows, if there are too few different ones to hold any out."""
    return analysis if row_pass(analysis) else as_slice(analysis)


def as_slice(analysis: Analysis) -> Analysis:
    """For a map that needs a model's value at every place."""
    return analysis.but(**analysis.maps.slice_settings) if analysis.maps.shows_rows else analysis


def held_out(analysis: Analysis) -> HeldOut | None:
    """Wait for the pass. None if there are too few different rows to hold any out."""
    try:
        return evaluations.held_out(analysis).advance()
    except InputError:
        return None


def means(analysis: Analysis) -> Means:
    """The figures above the maps: held out where those show the rows, which this waits for."""
    if analysis.maps.shows_rows and (found := held_out(analysis)):
        return averages(found.assessment.take(found.measured), analysis.data.task)
    return analysis.model.means


def final(analysis: Analysis) -> RowValues:
    return RowValues(evaluations.held_out(analysis).advance().assessment)


def so_far(analysis: Analysis) -> RowValues:
    """Without waiting for the pass: its first folds, or before those one quick fit to all rows."""
    job = evaluations.held_out(analysis)
    if job.fraction >= 1:
        return final(analysis)
    if job.fraction:
        return RowValues(job.advance(0).assessment, "from the first folds")
    if analysis.model.is_stack:
        return RowValues(_as_fitted(stand_in(analysis)), "from a Gaussian process")
    return RowValues(_as_fitted(analysis), "not yet held out")


def stand_in(analysis: Analysis) -> Analysis:
    """For a stack that is still being fitted."""
    return analysis.but(model="gp", variant=None)


@cached(keep=RIVALS)
def _as_fitted(analysis: Analysis) -> Assessment:
    X, model = analysis.data.X, analysis.model
    stride = -(-len(X) // _EARLY_ROWS)
    found = model.fitted.assess(X[::stride], model.measure)

    def spread(values: Array) -> Array:
        every = np.full((len(X), *values.shape[1:]), np.nan)
        every[::stride] = values
        return every

    return Assessment(*map(spread, (found.total, found.aleatoric, found.epistemic, found.mean)))
