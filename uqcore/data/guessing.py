"""What a table's columns are for, judged by their names and values."""

import re

import numpy as np
import pandas as pd

from ..errors import InputError
from ..results import Array, Task
from .encoding import as_numbers, is_category, is_date

MAX_CLASSES = 100
IDENTIFIER, FREE_TEXT, CONSTANT, EMPTY = "identifier", "free text", "constant", "empty"
SUBJECT = "subject"

_SAMPLE_ROWS = 2_000  # enough to tell a column's role, and quick on any table
# A column of one value is constant if it is this full. A sparser one is a flag: ticked or missing.
_CONSTANT_SHARE = 0.95
# A row counter rises in steps of one, except where rows were deleted. Unless it starts at 0 or 1 it
# must be long, since a shorter run may be years.
_MIN_COUNTER_ROWS, _UNIT_STEP_SHARE, _MAX_YEARS = 10, 0.9, 300
# A long one may have many gaps. A sorted measurement with this many steps of one would have ties.
_UNIT_STEPS = 30
# Text is no category if most values are distinct. In a small table real categories repeat less, so
# nearly all values must be.
_MIN_DISTINCT, _SMALL_TABLE_ROWS = 10, 100
_MOSTLY_DISTINCT, _NEARLY_ALL_DISTINCT = 0.5, 0.9
_FREE_TEXT_SPACES = 3  # on average in a cell; names and codes have fewer
# Integers are classes if they are few and each occurs several times on average.
_MAX_INTEGER_CLASSES, _ALWAYS_FEW_CLASSES, _ROWS_PER_CLASS = 20, 3, 3
_MIN_COLUMNS_FOR_FIRST = 4  # a narrower table gives too little evidence that its target is first

_ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|identifier)( \d+)?|id .*|row|index|idx|key|no|nr|unnamed 0|"
    r"|(row|case|record|sample|serial) ?(names?|number|no)"
)
_TIME_NAME = re.compile(
    r"t|year|date ?(time)?|(time ?)?(time|step|period|stamp)|(day|week|month|quarter)( n(o|umber))?"
)
# From certain to likely.
_TARGET_NAMES = (
    r"target|class|label|outcome",
    r"(.* )?(target|label|outcome)|class (name|id)|response|diagnosis|species|survived|churn(ed)?",
    r"y|result|quality|variety|default|fraud|(sale ?)?price",
)


def _words(name: object) -> str:
    """'PassengerId' and 'passenger_id' both as 'passenger id'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _is_whole(values: Array) -> bool:
    return bool(np.all(values == np.floor(values)))


def has_identifier_name(column: pd.Series) -> bool:
    return _ID_NAME.fullmatch(_words(column.name)) is not None


def has_time_name(column: pd.Series) -> bool:
    return _TIME_NAME.fullmatch(_words(column.name)) is not None


def reason_to_set_aside(column: pd.Series) -> str | None:
    """Return why a column cannot generalise to new rows, or None if it is a usable feature."""
    present = column.dropna()
    rows = len(present)
    if not rows:
        return EMPTY
    if (present == present.iloc[0]).all():
        return CONSTANT if rows > _CONSTANT_SHARE * len(column) or rows == 1 else None
    if is_date(column):
        return None
    if not is_category(column):
        values = as_numbers(present)
        if not _is_whole(values):
            return None
        with np.errstate(over="ignore"):
            steps = np.diff(values if values[0] < values[-1] else values[::-1])
        if rows >= _MIN_COUNTER_ROWS and steps.min() > 0:
            is_short_count = values[0] in (0, 1) and np.mean(steps == 1) >= _UNIT_STEP_SHARE
            if is_short_count or (rows > _MAX_YEARS and np.sum(steps == 1) >= _UNIT_STEPS):
                return IDENTIFIER
    named = has_identifier_name(column)
    if not named and not is_category(column):
        return None
    distinct = present.nunique()
    if named and (distinct > _NEARLY_ALL_DISTINCT * rows or distinct > MAX_CLASSES):
        return IDENTIFIER
    share = _MOSTLY_DISTINCT if rows > _SMALL_TABLE_ROWS else _NEARLY_ALL_DISTINCT
    if is_category(column) and distinct >= _MIN_DISTINCT and distinct > share * rows:
        wordy = present.iloc[:_SAMPLE_ROWS].astype("str").str.count(" ").mean() >= _FREE_TEXT_SPACES
        return FREE_TEXT if wordy else IDENTIFIER
    return None


def suggest_task(column: pd.Series) -> Task:
    """Guess whether a target column holds classes or numbers.

    Parameters
    ----------
    column : Series of shape (rows,)
        The target. Missing values are ignored.

    Returns
    -------
    {"classification", "regression"}
        Classification for text, for two values, and for up to 20 integers that repeat.
    """
    if is_category(column):
        return "classification"
    values = as_numbers(column)
    values = values[np.isfinite(values)]
    distinct = pd.unique(values)
    most = min(_MAX_INTEGER_CLASSES, max(_ALWAYS_FEW_CLASSES, len(values) / _ROWS_PER_CLASS))
    few = len(distinct) <= most and len(distinct) < len(values)
    return "classification" if len(distinct) <= 2 or (few and _is_whole(distinct)) else "regression"


def suggest_target(frame: pd.DataFrame) -> str:
    """Guess which column of a table is the target.

    Values are judged on a few thousand rows at most, taken at an even stride.

    Parameters
    ----------
    frame : DataFrame of shape (rows, columns)
        The table.

    Returns
    -------
    str
        A column with a name such as ``class`` or ``target``. Otherwise the last usable column, or
        the first if only that one looks like classes.
    """
    if 0 in frame.shape:
        raise InputError("The table is empty; choose a file with rows and columns.")
    rows = frame.iloc[:: max(1, len(frame) // _SAMPLE_ROWS)]
    usable = [
        name
        for name, column in frame.items()
        if not is_date(column)
        and not reason_to_set_aside(column)
        and not (is_category(column) and rows[name].nunique() > MAX_CLASSES)
    ] or list(frame.columns)
    labels = [name for name in usable if suggest_task(rows[name]) == "classification"]
    for pattern in _TARGET_NAMES:
        for name in reversed(usable):
            # Beside x, a y that is not last is a coordinate.
            coordinate = _words(name) == "y" and name not in (usable[0], usable[-1])
            if re.fullmatch(pattern, _words(name)) and not coordinate:
                return name
    first, last = usable[0], usable[-1]
    if len(usable) < _MIN_COLUMNS_FOR_FIRST or first not in labels:
        return last
    if last in labels:
        alike = set(rows[last].dropna()) == set(rows[usable[-2]].dropna())
        return first if alike and _is_grouped(rows[first]) and not _is_grouped(rows[last]) else last
    return first if labels == [first] else last


def _is_grouped(column: pd.Series) -> bool:
    """Published tables often list one class after the other."""
    codes, values = pd.factorize(column.dropna())
    return int(np.count_nonzero(np.diff(codes))) < len(values)
