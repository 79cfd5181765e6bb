"""What a table's columns are for, judged by their names and values."""

import re

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ..errors import InputError
from ..results import Array, Task
from .dataset import Dataset
from .encoding import as_numbers, is_category, is_date

MAX_CLASSES = 100
IDENTIFIER, FREE_TEXT, CONSTANT, EMPTY = "identifier", "free text", "constant", "empty"

_SAMPLE = 2000
_ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|identifier)( \d+)?|id .*|row|index|idx|key|no|nr|unnamed 0|"
    r"|(row|case|record|sample|serial) ?(names?|number|no)"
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


def reason_to_set_aside(column: pd.Series) -> str | None:
    """Why a model can learn nothing from this column that holds for new rows."""
    present = column.dropna()
    rows = len(present)
    if not rows:
        return EMPTY
    if (present == present.iloc[0]).all():
        return CONSTANT if rows > 0.95 * len(column) or rows == 1 else None  # else a tick or none
    if is_date(column):
        return None
    if not is_category(column):
        values = as_numbers(present)
        if not _is_whole(values):
            return None
        steps = np.diff(values)
        counts = rows >= 10 and steps.min() > 0 and np.mean(steps == 1) >= 0.9
        if counts and (values[0] in (0, 1) or rows > 300):  # a shorter run may be years
            return IDENTIFIER
    named = has_identifier_name(column)
    if not named and not is_category(column):
        return None
    distinct = present.nunique()
    if named and (distinct > 0.9 * rows or distinct > MAX_CLASSES):
        return IDENTIFIER
    if is_category(column) and distinct >= 10 and distinct > (0.5 if rows > 100 else 0.9) * rows:
        wordy = present.iloc[:_SAMPLE].astype("str").str.count(" ").mean() >= 3
        return FREE_TEXT if wordy else IDENTIFIER
    return None


def suggest_task(column: pd.Series) -> Task:
    """Classification for words, for two values, and for a few whole numbers that repeat."""
    if is_category(column):
        return "classification"
    values = as_numbers(column)
    values = values[np.isfinite(values)]
    distinct = pd.unique(values)
    few = len(distinct) <= min(20, max(3, len(values) / 3)) and len(distinct) < len(values)
    return "classification" if len(distinct) <= 2 or (few and _is_whole(distinct)) else "regression"


def suggest_target(frame: pd.DataFrame) -> str:
    """A column named like a target; else the last one, unless the first has more to show."""
    if 0 in frame.shape:
        raise InputError("The table is empty; choose a file with rows and columns.")
    rows = frame.iloc[:: max(1, len(frame) // _SAMPLE)]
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
    if len(usable) < 4 or first not in labels:
        return last
    if last in labels:
        alike = set(rows[last].dropna()) == set(rows[usable[-2]].dropna())
        return first if alike and _is_grouped(rows[first]) and not _is_grouped(rows[last]) else last
    return first if labels == [first] else last


def _is_grouped(column: pd.Series) -> bool:
    """Published tables often list one class after the other."""
    codes, values = pd.factorize(column.dropna())
    return int(np.count_nonzero(np.diff(codes))) < len(values)


def leaking_columns(dataset: Dataset) -> list[str]:
    """The features that alone predict the target all but perfectly, judged on a sample.

    Such a column is usually made from the target, and unknown when a prediction is needed.
    """
    rows = np.random.default_rng(0).permutation(len(dataset.y))[:_SAMPLE]
    if len(rows) < 20:
        return []
    X, y = dataset.X.iloc[rows], dataset.y.iloc[rows]
    if dataset.task == "classification":
        return [name for name in X if _tells_class(X[name], pd.factorize(y)[0])]
    return [name for name in X if _tells_number(X[name], as_numbers(y))]


def _neighbours(column: pd.Series, y: Array) -> tuple[Array, Array]:
    """The targets of pairs of rows in the same category, or next to each other in value."""
    values = pd.factorize(column)[0] if is_category(column) else as_numbers(column)
    order = np.argsort(values, kind="stable")
    paired = np.diff(values[order]) == 0 if is_category(column) else slice(None)
    return y[order][:-1][paired], y[order][1:][paired]


def _tells_class(column: pd.Series, y: Array) -> bool:
    a, b = _neighbours(column, y)
    by_chance = len(a) * (1 - float(np.sum((np.bincount(y) / len(y)) ** 2)))
    borders = 0 if is_category(column) else int(y.max())
    changes = int(np.sum(a != b)) - borders
    return len(a) >= len(y) / 2 and by_chance - borders >= 8 and changes <= 0.02 * by_chance


def _tells_number(column: pd.Series, y: Array) -> bool:
    if is_category(column):
        a, b = _neighbours(column, y)
        return len(a) >= len(y) / 2 and np.mean((a - b) ** 2) < 0.002 * y.var()
    values = as_numbers(column)
    known = np.isfinite(values)
    ranks = rankdata([values[known], y[known]], axis=1)
    if known.mean() < 0.5 or not ranks.std(axis=1).all():
        return False
    return abs(np.corrcoef(ranks)[0, 1]) > 0.9995
