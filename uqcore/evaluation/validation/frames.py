"""Assessments as DataFrames: row by row, or averaged by group."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...results import Assessment, Uncertainty

_PARTS = ("total", "aleatoric", "epistemic")


def score_frame(assessment: Assessment, classes: Sequence[Any], index: Any = None) -> pd.DataFrame:
    """Tabulate each row's prediction, uncertainties and class probabilities.

    Parameters
    ----------
    assessment : Assessment
        With uncertainties of shape (rows,), as from ``out_of_fold`` or a model's ``assess``.
    classes : sequence
        The labels of the columns of ``assessment.mean``. Empty in regression.
    index : array-like of shape (rows,), optional
        The result's index. By default 0, 1, 2, ...

    Returns
    -------
    DataFrame of shape (rows, 4 + classes)
        Columns prediction, total, aleatoric and epistemic, then ``p(<class>)`` for each class.
        Uncertainties are in the measure's unit: bits for entropy, variances in regression.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> held = ev.out_of_fold(model, data.X, data.y)
    >>> list(ev.score_frame(held.assessment, held.classes))
    ['prediction', 'total', 'aleatoric', 'epistemic', 'p(A)', 'p(B)']
    """
    mean, names = assessment.mean, list(classes)
    if mean.shape[1:] != ((len(names),) if names else ()):
        raise InputError(f"{len(names)} classes do not fit predictions of shape {mean.shape}.")
    frame = pd.DataFrame({part: getattr(assessment, part) for part in _PARTS})
    if names:
        best = pd.Series(names).take(mean.argmax(axis=1)).reset_index(drop=True)
        frame.insert(0, "prediction", best.where(~np.isnan(assessment.total)))
        shares = pd.DataFrame(mean, columns=[f"p({name})" for name in names])
        frame = pd.concat([frame, shares], axis=1)
    else:
        frame.insert(0, "prediction", mean)
    return frame if index is None else frame.set_axis(index)


def uncertainty_by_group(uncertainty: Uncertainty, groups: Any) -> pd.DataFrame:
    """Average the uncertainties within each group of rows.

    Parameters
    ----------
    uncertainty : Uncertainty
        With arrays of shape (rows,).
    groups : array-like of shape (rows,)
        Each row's group, such as its class or a column's value. Missing values form a group too.

    Returns
    -------
    DataFrame of shape (groups, 4)
        Columns rows, total, aleatoric and epistemic: the count, and the means in the measure's
        unit. It is indexed by group, with the highest total first.
    """
    if len(groups) != len(uncertainty.total):
        raise InputError(f"There are {len(groups):,} groups for {len(uncertainty.total):,} rows.")
    frame = pd.DataFrame({part: getattr(uncertainty, part) for part in _PARTS})
    grouped = frame.groupby(pd.Series(groups).reset_index(drop=True), dropna=False, sort=False)
    table = grouped.mean()
    table.insert(0, "rows", grouped["total"].count())
    return table.sort_values("total", ascending=False, kind="stable")
