"""Held-out errors by the categories or bands of one column."""

from typing import Any

import numpy as np
import pandas as pd

from ...data.cuts import in_bands
from ...errors import InputError
from ..metrics import absolute_errors
from ..validation.cross_validation import HeldOut
from ..validation.frames import uncertainty_by_group
from .contrasts import p_higher_by_units
from .fold_losses import ALPHA

#: The groups with the most errors beyond their share are tested. No chart shows more.
_TESTED = 20


def errors_by_group(held_out: HeldOut, column: Any) -> pd.DataFrame:
    """Average the held-out errors and uncertainties by any column, a numeric one in bands.

    Parameters
    ----------
    held_out : HeldOut
        From ``out_of_fold``. Its ``measured`` rows count.
    column : array-like of shape (rows,)
        Categories, numbers or dates. More than 16 different numbers are cut into about eight bands
        with round ends. Blank cells form a group too.

    Returns
    -------
    DataFrame of shape (groups, 6)
        As from ``uncertainty_by_group``, with ``error``: the error rate, or the mean absolute
        error; and ``stands_out``: whether that is above the other rows' at the 5% level, shared
        among the groups. Bands are in their order; categories with the most errors come first.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> held = ev.out_of_fold(uq.make_model("linear"), data.X, data.y)
    >>> table = ev.errors_by_group(held, data.X["x1"])
    >>> list(table), int(table["rows"].sum())
    (['rows', 'total', 'aleatoric', 'epistemic', 'error', 'stands_out'], 200)
    """
    if np.shape(column) != held_out.y.shape:
        raise InputError(
            f"There are {len(held_out.y):,} rows, but the column is {np.shape(column)}."
        )
    measured = held_out.measured
    found, bands = held_out.assessment.take(measured), in_bands(pd.Series(column)[measured])
    wrong = pd.Series(absolute_errors(found, held_out.y[measured]))
    table = uncertainty_by_group(found, bands).assign(error=wrong.groupby(bands).mean())
    excess = table["rows"] * (table["error"] - wrong.mean())
    units, alpha = held_out.units[measured], ALPHA / len(table)
    worse = [
        name
        for name in excess[excess > 0].nlargest(_TESTED if len(table) > 1 else 0).index
        if p_higher_by_units(wrong.to_numpy(), np.asarray(bands == name), units) < alpha
    ]
    table["stands_out"] = table.index.isin(worse)
    if bands.ordered:
        return table.sort_index()
    return table.iloc[np.argsort(-(table["rows"] * table["error"]).to_numpy(), kind="stable")]
