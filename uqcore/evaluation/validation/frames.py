"""Assessments as DataFrames: row by row, or averaged by group."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ...models.familiarity.signs import Reason
from ...results import Assessment, Uncertainty
from ...wording import counted, listed, quoted

PARTS = ("total", "aleatoric", "epistemic")
_JOINED_ROWS = 65_536  # at one time, which bounds the copies of their text
_CAUSES = {
    Reason.ABOVE: "{0} is above its range in training",
    Reason.BELOW: "{0} is below its range in training",
    Reason.UNSEEN: "{0} holds a category never seen in training",
    Reason.BLANK: "{0} is blank, which it hardly ever was in training",
    Reason.FILLED: "{0} has a value, which it never had in training",
    Reason.MANY_BLANKS: "unusually many cells are blank",
    Reason.COMBINATION: "the values of {0} were never seen together",
    Reason.FAR: "{1} far from the training rows",
}


def score_frame(
    assessment: Assessment,
    classes: Sequence[Any],
    index: Any = None,
    *,
    unfamiliar: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Tabulate each row's prediction, uncertainties and class probabilities.

    Parameters
    ----------
    assessment : Assessment
        With uncertainties of shape (rows,), as from ``out_of_fold`` or a model's ``assess``.
    classes : sequence
        The labels of the columns of ``assessment.mean``. Empty in regression.
    index : array-like of shape (rows,), optional
        The result's index. By default 0, 1, 2, ...
    unfamiliar : DataFrame, optional
        Findings on the same rows, from ``HeldOut.unfamiliar`` or a model's ``unfamiliar``. They
        add a last column of text, ``unfamiliar``, which is empty for a familiar row.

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
    frame = pd.DataFrame({part: getattr(assessment, part) for part in PARTS})
    if names:
        best = pd.Series(names).take(mean.argmax(axis=1)).reset_index(drop=True)
        frame.insert(0, "prediction", best.where(~np.isnan(assessment.total)))
        shares = pd.DataFrame(mean, columns=[f"p({name})" for name in names])
        frame = pd.concat([frame, shares], axis=1)
    else:
        frame.insert(0, "prediction", mean)
    if unfamiliar is not None:
        frame["unfamiliar"] = _texts(unfamiliar, len(frame))
    return frame if index is None else frame.set_axis(index)


def _texts(found: pd.DataFrame, rows: int) -> Any:
    """Join each row's findings, and count those that were left off."""
    if not found["row"].is_monotonic_increasing:
        found = found.sort_values("row", kind="stable")
    places = found["row"].to_numpy()
    if len(places) and places[-1] >= rows:
        raise InputError(f"There is a finding for row {places[-1]:,}, but only {rows:,} rows.")
    starts = np.searchsorted(places, np.arange(rows + 1))
    left_off = np.zeros(rows, int)
    left_off[places] = found["in_row"] - np.diff(starts)[places]
    texts = pa.chunked_array(pa.array(found["text"], pa.large_string()))
    semicolon, nothing = (pa.scalar(text, texts.type) for text in ("; ", ""))
    ends = ["", *(f"; and {count:,} more" for count in range(1, left_off.max(initial=0) + 1))]
    blocks = []
    for first in range(0, rows, _JOINED_ROWS):
        own = starts[first : first + _JOINED_ROWS + 1]
        lists = pa.LargeListArray.from_arrays(
            own - own[0], texts[own[0] : own[-1]].combine_chunks()
        )
        end = pa.array(ends, texts.type).take(left_off[first : first + _JOINED_ROWS])
        blocks.append(pc.binary_join_element_wise(pc.binary_join(lists, semicolon), end, nothing))
    return pd.array(pa.chunked_array(blocks, texts.type), dtype="str")


def describe_unfamiliar(unfamiliar: pd.DataFrame, rows: int, model: Any) -> str:
    """Say how many rows are unfamiliar, and why. It quotes no cell.

    Parameters
    ----------
    unfamiliar : DataFrame
        Findings, from ``HeldOut.unfamiliar`` or a model's ``unfamiliar``.
    rows : int
        The number of rows that were checked.
    model : estimator
        From ``make_model``. It decides whether their uncertainty is said to be raised.

    Returns
    -------
    str
        A sentence on the most common cause, and one on any other columns with odd cells.

    Examples
    --------
    >>> import uqcore as uq
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("gp").fit(data.X, data.y)
    >>> print(describe_unfamiliar(model.unfamiliar([[0, 0], [99, 0]]), 2, model))
    1 of 2 rows is unfamiliar, because 'x1' is above its range in training; this raises its
    epistemic uncertainty.
    """
    count = unfamiliar["row"].nunique()
    if not count:
        return "The row is familiar." if rows == 1 else f"None of the {rows:,} rows is unfamiliar."
    causes = unfamiliar.groupby(["column", "reason"], observed=True).size()
    cells = causes.drop(Reason.COMBINATION, level="reason", errors="ignore")
    most = int(causes.max())
    column, reason = (cells if cells.max() == most else causes).idxmax()  # a cell is plainer
    name = column if reason == Reason.COMBINATION else quoted(column)
    why = "because " + _CAUSES[Reason(reason)].format(name, "it is" if most == 1 else "they are")
    if most < count:
        all_listed = unfamiliar.drop_duplicates("row")["in_row"].sum() == len(unfamiliar)
        why = f"{'' if all_listed else 'at least '}{most:,} of them {why}"
    elif unfamiliar["in_row"].max() > 1:
        why = f"partly {why}"
    effect = "this model's uncertainty may not show it"
    if model._heeds_familiarity and model.n_members > 1:
        effect = f"this raises {'its' if count == 1 else 'their'} epistemic uncertainty"
    verb = "is" if count == 1 else "are"
    text = f"{count:,} of {counted(rows, 'row')} {verb} unfamiliar, {why}; {effect}."
    others = cells.sort_values(ascending=False, kind="stable").index.unique("column")
    others = others.drop([column, ""], errors="ignore")
    return f"{text} Also odd: cells in {listed(others, 3)}." if len(others) else text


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
    frame = pd.DataFrame({part: getattr(uncertainty, part) for part in PARTS})
    grouped = frame.groupby(pd.Series(groups).reset_index(drop=True), dropna=False, sort=False)
    table = grouped.mean()
    table.insert(0, "rows", grouped["total"].count())
    return table.sort_values("total", ascending=False, kind="stable")
