"""Recognise repeated subjects and order in time, by how the rows behave."""

from collections.abc import Collection

import pandas as pd

from ...blocks import single_threaded_blas
from ...results import Array, Task
from .clocks import clock, find_time
from .resemblance import Evidence, level_means
from .subjects import candidate, find_subject

_MIN_ROWS = 30  # no test is clear on fewer
# A model that goes forward knows the latest level, which the test of time does not. So that test
# overstates the loss, and must win by this factor.
_TIME_MARGIN = 2


def recognise(
    table: pd.DataFrame,
    y: Array,
    task: Task,
    *,
    identifiers: Collection[str] = (),
    subjects: bool = True,
    time: bool = True,
    heeds_order: bool = True,
) -> tuple[int | None, int | None]:
    """Return the positions of the column of subjects and of time. At least one is None.

    ``identifiers`` are columns of ``table`` that are no features. Without ``heeds_order``, it is
    no evidence that the table is sorted by a column. Where there are subjects and a calendar, the
    one that random folds hide more error of is returned.
    """
    if len(table) < _MIN_ROWS or not (subjects or time):
        return None, None
    columns = [(at, c) for at, (_, c) in enumerate(table.items()) if c.dtype.kind != "c"]
    clocks = [found for at, column in columns if (found := clock(at, column, heeds_order))]
    calendars = [one for one in clocks if one.kind != "count"]
    dated = {one.at for one in calendars if one.kind == "dates"}
    undated = [(at, column) for at, column in columns if at not in dated and subjects]
    candidates = [one for at, column in undated if (one := candidate(at, column))]
    features = [at for at, column in columns if column.name not in identifiers]
    evidence = Evidence(table, y, task, features)
    with single_threaded_blas():
        who = find_subject(evidence, candidates, heeds_order)
        if who and all(one.at != who[0].at for one in calendars):
            # Time is judged on what the subjects leave unexplained.
            levels = pd.factorize(who[0].levels)[0]
            evidence.target = evidence.target - level_means(evidence.target, levels)[levels]
            clocks = calendars
        when = find_time(evidence, clocks, heeds_order) if time else None
    if when and (not who or who[0].at == when[0].at or when[1].size > _TIME_MARGIN * who[1].size):
        return None, when[0].at
    return who[0].at if who else None, None
