"""Decisions and prediction sets as columns of scored rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...data.features import unused_name
from ...errors import InputError
from ...results import Array, Assessment
from .abstention import Abstention
from .prediction_sets import Conformal

HAND_OVER = "hand over"
_BLOCK_VALUES = 1_000_000  # rows × classes at one time, to bound memory
_TEXT = pa.large_string()


def decision_frame(
    assessment: Assessment,
    classes: Sequence[Any],
    abstention: Abstention,
    conformal: Conformal,
    index: Any = None,
) -> pd.DataFrame:
    """Tabulate each row's decision, and its prediction set or interval.

    Parameters
    ----------
    assessment : Assessment
        With uncertainties of shape (rows,), as from ``out_of_fold`` or a model's ``assess``.
    classes : sequence
        The labels of the columns of ``assessment.mean``. Empty in regression.
    abstention : Abstention
        From ``abstain``.
    conformal : Conformal
        From ``conformal_sets``.
    index : array-like of shape (rows,), optional
        The result's index. By default 0, 1, 2, ...

    Returns
    -------
    DataFrame of shape (rows, 2) or (rows, 3)
        ``decision`` is text: the class, the value or "hand over", which gets a prime (′) if a class
        has that name. Then ``set``, such as "{A, B}", or in regression ``lower`` and ``upper`` in
        the target's unit. A row that was not assessed is blank.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> held = ev.out_of_fold(uq.make_model("linear"), data.X, data.y)
    >>> rules = ev.abstain(held, share=0.3), ev.conformal_sets(held, 0.97)
    >>> ev.decision_frame(held.model.assess([[-3, -2], [0, 0]]), held.classes, *rules)
        decision     set
    0          A     {A}
    1  hand over  {A, B}
    """
    names = [str(name) for name in classes]
    if assessment.mean.shape[1:] != ((len(names),) if names else ()):
        raise InputError(
            f"{len(names)} classes do not fit predictions of shape {assessment.mean.shape}."
        )
    if names:
        frame = _of_classes(assessment, names, abstention, conformal)
    else:
        values = pa.array(abstention.decide(assessment), from_pandas=True).cast(_TEXT)
        frame = pd.DataFrame(conformal.sets(assessment), columns=["lower", "upper"])
        frame.insert(0, "decision", pd.array(values.fill_null(HAND_OVER), dtype="str"))
    if (unassessed := np.isnan(assessment.total)).any():
        frame.loc[unassessed] = np.nan
    return frame if index is None else frame.set_axis(index)


def _of_classes(
    assessment: Assessment, names: list[str], abstention: Abstention, conformal: Conformal
) -> pd.DataFrame:
    actions = pa.array([unused_name(HAND_OVER, names), *names], _TEXT)
    members = pa.array([_member(name) for name in names], _TEXT)
    rows, step = len(assessment.total), max(1, _BLOCK_VALUES // len(names))
    decisions, sets = [], []
    for start in range(0, rows, step):
        block = assessment.take(np.arange(start, min(start + step, rows)))
        decisions.append(actions.take(abstention.decide(block) + 1))
        sets.append(_written(conformal.sets(block), members))
    columns = {"decision": decisions, "set": sets}.items()
    return pd.DataFrame(
        {name: pd.array(pa.chunked_array(blocks, _TEXT), dtype="str") for name, blocks in columns}
    )


def _member(name: str) -> str:
    """Quote a name as CSV does, where it could pass for two classes or for none."""
    return name if name and not {",", '"'} & set(name) else '"' + name.replace('"', '""') + '"'


def _written(sets: Array, members: pa.Array) -> pa.Array:
    starts = np.r_[0, sets.sum(axis=1).cumsum()]
    lists = pa.LargeListArray.from_arrays(starts, members.take(sets.nonzero()[1]))
    opening, comma, closing, nothing = (pa.scalar(text, _TEXT) for text in ("{", ", ", "}", ""))
    return pc.binary_join_element_wise(opening, pc.binary_join(lists, comma), closing, nothing)
