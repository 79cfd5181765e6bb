"""All that an evaluation asks of a fitted model about some rows, computed in one pass."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ..blocks import by_blocks
from ..measures import MEASURES
from ..results import Array, Assessment
from .ensemble import BLOCK_VALUES, Ensemble, Parts


def examine(
    model: Ensemble, X: pd.DataFrame, measure: str, of_members: Callable[[Array], Array]
) -> tuple[Assessment, Array | None, Array]:
    """Assess the rows, predicting with the members and judging familiarity only once.

    Returns the assessment; in classification, what ``of_members`` makes of the members'
    probabilities; and the positions of the rows in which ``unfamiliar`` may find something.
    """
    weights, has_classes = model.member_weights(measure), model.task == "classification"

    def work(Z: Array) -> Parts:
        degree = Z[:, -1] if model._heeds_familiarity else np.ones(len(Z))
        if not has_classes:
            return *model._assess(Z, measure, weights), degree, degree
        members = model._members(Z)
        if MEASURES[measure].parts:
            return *model._reduce(members, measure, weights), of_members(members), degree
        return *model._assess(Z, measure, weights), of_members(members), degree

    def in_blocks(Z: Array) -> Parts:
        size = BLOCK_VALUES // (len(weights) * model._outputs)
        return tuple(by_blocks(lambda block: work(Z[block]), len(Z), size))

    chunks = [in_blocks(model._encoded(rows)) for rows in model._chunks(X)]
    *parts, summary, degree = map(np.concatenate, zip(*chunks, strict=True))
    assessment = model._assessment(tuple(parts), (len(X),))
    return assessment, summary if has_classes else None, np.flatnonzero(degree)
