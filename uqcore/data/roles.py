"""From a table to a dataset: which column is the target, and which are features."""

from collections import defaultdict
from collections.abc import Collection
from difflib import get_close_matches
from functools import partial

import numpy as np
import pandas as pd

from ..errors import InputError
from ..input_checks import check_magnitude
from ..results import Task
from ..wording import counted, listed, quoted
from .cell_notes import cell_notes
from .cells import match_key, tidy
from .conforming import TableDataset, conform, match_name
from .dataset import Dataset
from .encoding import as_labels, as_numbers, is_category, is_date
from .guessing import (
    EMPTY,
    FREE_TEXT,
    IDENTIFIER,
    MAX_CLASSES,
    SUBJECT,
    has_identifier_name,
    reason_to_set_aside,
    suggest_target,
    suggest_task,
)
from .leakage import giveaways
from .recognition import recognise
from .structure import AUTO, Structure, marked, structure_of
from .target_outliers import keep_outliers, mistyped

__all__ = ["MAX_CLASSES", "conform", "giveaways", "prepare", "suggest_target", "suggest_task"]

DROPPED = "left out by choice"
_MAX_NOTES = 5  # of one kind; the rest are only counted


def prepare(
    frame: pd.DataFrame,
    target: str | None = None,
    task: Task | None = None,
    keep: Collection[str] = (),
    drop: Collection[str] = (),
    *,
    groups: str | None = AUTO,
    time: str | None = AUTO,
) -> Dataset:
    """Split a table into features and target.

    Identifiers, free text, and constant and empty columns are set aside. Labels that differ only
    in case, spacing or a final period are merged. In regression, a target that looks mistyped
    counts as missing. Codes for missing values stay in the features, and are named in a note.

    Parameters
    ----------
    frame : DataFrame of shape (rows, columns)
        The table, as from ``read_table``.
    target : str, optional
        The column to predict. By default that of ``suggest_target``.
    task : {"classification", "regression"}, optional
        By default that of ``suggest_task``.
    keep : collection of str, optional
        Columns to use although they look like identifiers, free text or constants. The
        target's name keeps the values that look mistyped.
    drop : collection of str, optional
        Columns to leave out.
    groups, time : str or None, default "auto"
        The columns that name repeated subjects and that put the rows in time. By default one is
        recognised, unless the other is named; None refuses any. A column of subjects is set aside.

    Returns
    -------
    Dataset
        ``X`` and ``y`` of the labelled rows, with an account of what was set aside or changed.

    Examples
    --------
    >>> table = pd.DataFrame({"id": [1, 2, 3], "size": [2.5, 1.0, 2.0], "class": ["a", "b", "a"]})
    >>> data = prepare(table)
    >>> list(data.X), data.classes, data.set_aside
    (['size'], ('a', 'b'), {'id': 'identifier'})
    """
    frame = frame.rename(columns=str).reset_index(drop=True)
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()].unique()
        raise InputError(f"Several columns are called {listed(twice)}; give each its own name.")
    if len(frame) < 2:
        raise InputError(f"The table has {counted(len(frame), 'row')}; a model needs more rows.")
    keep, drop = ({_find(name, frame) for name in names} for names in (keep, drop))
    if target is None:
        target = suggest_target(frame.drop(columns=list(drop)))
    target = _find(target, frame)
    notes: list[str] = []
    y, task = _labelled_target(frame[target], task, target in keep, notes)

    features = frame.drop(columns=target)
    labelled = features if len(y) == len(frame) else features.loc[y.index]
    reasons = {
        name: DROPPED if name in drop else None if name in keep else reason_to_set_aside(column)
        for name, column in features.items()
    }
    for name, reason in reasons.items():
        if not reason and name not in keep and labelled[name].isna().all():
            reasons[name] = EMPTY
    if all(reasons.values()):  # with nothing else to go by, 1, 2, 3, ... is a measurement
        for name, column in features.items():
            counter = reasons[name] == IDENTIFIER and not is_category(column)
            if counter and not has_identifier_name(column):
                reasons[name] = None
    set_aside = {name: reason for name, reason in reasons.items() if reason}
    if len(set_aside) == len(reasons):
        why = "; ".join(
            f"{quoted(n)}: {reason}" for n, reason in list(set_aside.items())[:_MAX_NOTES]
        )
        raise InputError(
            f"No column is left to predict {quoted(target)} from"
            + (f" ({why}); keep one, or add one." if why else "; check the delimiter, or add one.")
        )
    X = features.drop(columns=list(set_aside))
    for name, column in X.items():
        if is_category(column):
            X[name] = _merge_spellings(column, notes, short_codes=True)
    if len(y) < len(X):
        notes.append(
            f"Set aside {counted(len(X) - len(y), 'row')} without a value for {quoted(target)}: "
            "such rows can be scored, but not learned from."
        )
    wrong = y.iloc[:0]
    if task == "regression":
        if target not in keep:
            wrong = y[mistyped(X if len(y) == len(X) else X.loc[y.index], y.to_numpy())]
        y = keep_outliers(y.drop(index=wrong.index))
        check_magnitude(y.to_numpy(), f"Column {quoted(target)}")
    given = [name if name in (AUTO, None) else _find(name, frame) for name in (groups, time)]
    structure = _structure(X.join(features[list(set_aside)]), y, task, set_aside, *given)
    notes += structure.notes()
    subject = None if structure.groups is None else str(structure.groups.name)
    if subject and subject in X and subject not in keep and X.shape[1] > 1:
        X, set_aside = X.drop(columns=subject), set_aside | {subject: SUBJECT}
    unlabelled = X.drop(index=y.index)
    if len(unlabelled):
        X = X.loc[y.index]
    with_values, without_values = cell_notes(X, wrong)
    classes = tuple(pd.factorize(y, sort=True)[1].tolist()) if task == "classification" else ()
    return TableDataset(
        X,
        marked(y, structure),
        task,
        classes,
        unlabelled,
        set_aside,
        (*notes, *with_values),
        columns=tuple(frame),
        outliers=tuple(wrong.index.tolist()),
        anonymous_notes=(*notes, *without_values),
        structure=structure,
    )


def _structure(
    table: pd.DataFrame,
    y: pd.Series,
    task: Task,
    set_aside: dict[str, str],
    groups: str | None,
    time: str | None,
) -> Structure:
    """Find the labelled rows' subjects and times, also among the columns that are set aside."""
    if y.name in (groups, time):
        raise InputError(
            f"Column {quoted(y.name)} is the target, so the rows cannot be split by it; choose "
            "another column, or none."
        )
    if groups == time and groups not in (AUTO, None):
        raise InputError(f"Column {quoted(groups)} cannot be both the subject and the time.")
    find = partial(recognise, y=y.to_numpy(), task=task, identifiers=set_aside)
    structure = structure_of(table.loc[y.index], None, groups, time, find)
    structure.check()
    return structure


def _find(name: object, frame: pd.DataFrame) -> str:
    if (found := match_name(str(name), frame)) is not None:
        return found
    by_key = {match_key(column): column for column in frame.columns}
    near = [by_key[match] for match in get_close_matches(match_key(str(name)), by_key)]
    advice = f"did you mean {listed(near)}?" if near else f"choose from {listed(frame, 12)}."
    raise InputError(f"There is no column {quoted(name)}; {advice}")


def _labelled_target(
    column: pd.Series, task: Task | None, kept: bool, notes: list[str]
) -> tuple[pd.Series, Task]:
    """The labelled rows' target, checked for what a model cannot learn."""
    name = quoted(column.name)
    if task not in (None, "classification", "regression"):
        raise InputError(f"The task must be classification or regression, not {task!r}.")
    if is_date(column):
        raise InputError(f"Column {name} holds dates; choose a target with classes or numbers.")
    if is_category(column):
        y = _merge_spellings(column, notes, short_codes=False).dropna()
    else:
        numbers = pd.Series(as_numbers(column), name=column.name)
        y = numbers[np.isfinite(numbers)]
    distinct = y.nunique()
    if distinct == 0:
        raise InputError(f"Column {name} is empty; choose another target.")
    task = task or suggest_task(y)
    whole = not is_category(y) and bool(((y % 1 == 0) & (y.abs() < 2**53)).all())
    if whole and task == "classification":
        y = y.astype(np.int64)
    if distinct == 1:
        raise InputError(
            f"Column {name} has only one value, {quoted(y.iloc[0])}; choose a target with at "
            "least two, or add rows with another."
        )
    if not kept and (reason := reason_to_set_aside(y)) in (IDENTIFIER, FREE_TEXT):
        raise InputError(
            f"Column {name} looks like {'an identifier' if reason == IDENTIFIER else reason}, "
            f"with {distinct:,} different values in {len(y):,} rows; choose another target."
        )
    if task == "regression" and is_category(y):
        raise InputError(
            f"Column {name} holds categories such as {quoted(y.iloc[0])}; choose classification, "
            "or a target with numbers."
        )
    if task == "classification" and distinct > MAX_CLASSES:
        raise InputError(
            f"Column {name} has {distinct:,} classes, more than the limit of {MAX_CLASSES}; "
            f"{'merge rare ones' if is_category(y) else 'choose regression'}, or choose another "
            "target."
        )
    if task == "classification" and y.dtype.kind == "f":
        y = y.map(repr).astype("str")  # scikit-learn takes fractions for a regression target
    return y, task


def _merge_spellings(column: pd.Series, notes: list[str], short_codes: bool) -> pd.Series:
    """Text with each label in its most common spelling.

    With ``short_codes``, case counts if no label is longer than two letters, as in Aa and aa.
    """
    text = column if column.dtype == "str" else pd.Series(as_labels(column), name=column.name)
    counts = text.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    labels = counts.index.tolist()
    key = tidy if short_codes and all(len(label) <= 2 for label in labels) else match_key
    groups = defaultdict(list)
    for label in labels:
        groups[key(label)].append(label)
    spelling = {label: tidy(group[0]) or None for group in groups.values() for label in group}
    merged = [group for shared, group in groups.items() if shared and len(group) > 1]
    for group in merged[:_MAX_NOTES]:
        notes.append(
            f"In column {quoted(column.name)}, {listed(group)} were merged "
            f"into {quoted(spelling[group[0]])}."
        )
    if len(merged) > _MAX_NOTES:
        more = len(merged) - _MAX_NOTES
        notes.append(f"In column {quoted(column.name)}, {more:,} more were merged alike.")
    changed = any(old != new for old, new in spelling.items())
    return (text.map(spelling) if changed else text).astype("str")
