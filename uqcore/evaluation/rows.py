"""A model with checked rows to try it on, and the ways to split those rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..data.words import counted, listed
from ..errors import InputError
from ..measures import find_measure
from ..results import Array, Assessment, Task
from .copies import copy_groups

_RARE = 5  # rows of a class


@dataclass(frozen=True, eq=False)
class Rows:
    """What every evaluation starts from. Methods take and give positions in ``X``."""

    model: Any
    measure: str
    X: pd.DataFrame
    #: Each row's position in ``classes``, or its number.
    y: Array
    classes: tuple[Any, ...]
    #: Copies share a number, and are never parted.
    groups: Array
    #: Where each row stood in the input, of which this may be a sample.
    positions: Array
    notes: tuple[str, ...]

    @property
    def task(self) -> Task:
        return self.model.task

    def __len__(self) -> int:
        return len(self.y)

    def fit(self, train: Array, reference: pd.DataFrame | None = None) -> Any:
        """A fresh model that has seen those rows, and knows of every class."""
        y = pd.Series(self.classes).to_numpy()[self.y[train]] if self.classes else self.y[train]
        classes = self.classes or None
        return clone(self.model).fit(self.X.iloc[train], y, classes=classes, reference=reference)

    def assess(self, train: Array, test: Array) -> Assessment:
        return self.fit(train).assess(self.X.iloc[test], self.measure)

    def folds(self, count: int, rng: np.random.Generator) -> list[tuple[Array, Array]]:
        """Training and held-out rows, such that each row is held out once, classes evenly."""
        first = rng.permutation(np.unique(self.groups, return_index=True)[1])
        if self.classes:
            first = first[np.argsort(pd.factorize(self.y[first])[0], kind="stable")]
        fold = np.empty(len(first), dtype=int)
        fold[self.groups[first]] = np.arange(len(first)) % count
        held_out = (fold[self.groups] == k for k in range(min(count, len(first))))
        return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in held_out]

    def split(self, held_out: float, rng: np.random.Generator) -> tuple[Array, Array]:
        """Training and held-out rows, drawn without a look at the labels."""
        count = self.groups.max() + 1
        held = rng.permutation(count)[self.groups] < np.clip(round(held_out * count), 2, count - 2)
        return np.flatnonzero(~held), np.flatnonzero(held)

    def shuffled(self, rows: Array, rng: np.random.Generator) -> Array:
        """A random order of which every beginning holds the classes in proportion."""
        rows = rng.permutation(rows)
        if not self.classes:
            return rows
        by_class = pd.Series(rows).groupby(self.y[rows])
        return rows[np.argsort(by_class.cumcount() / by_class.transform("size"), kind="stable")]


def prepare(
    model: Any,
    X: Any,
    y: Any,
    measure: str | None,
    classes: Sequence[Any] | None,
    seed: int,
    *,
    least: int,
    most: int | None = None,
) -> Rows:
    """Check the input, which needs ``least`` different rows, and sample ``most`` of them."""
    if not hasattr(model, "assess"):
        raise InputError("The model must come from make_model. 'bagging' wraps any estimator.")
    check_count("seed", seed, 0)
    frame = as_frame(X)
    target, known = _target(y, len(frame), model.task, classes)
    measure = usable_measure(model, measure, len(known))
    positions, notes = np.arange(len(frame)), []
    if most is not None and len(frame) > most:
        check_count("max_rows", most, least)
        notes.append(f"A random sample of {most:,} of the {len(frame):,} rows was used.")
        positions = np.sort(np.random.default_rng(seed).choice(len(frame), most, replace=False))
        frame, target = frame.iloc[positions], target[positions]
    groups = copy_groups(frame)
    if (different := int(groups.max()) + 1) < least:
        raise InputError(f"This needs at least {least} different rows, not {different}. Add rows.")
    if different < len(frame):
        notes.append(
            f"Rows with the same features were held out together, so that none is predicted from "
            f"its own copy ({counted(len(frame) - different, 'repeat')})."
        )
    if known:
        counts = np.bincount(target, minlength=len(known))
        if rare := [name for name, count in zip(known, counts, strict=True) if count < _RARE]:
            notes.append(
                f"Classes with fewer than {_RARE} rows can hardly be learnt or checked: "
                f"{listed(rare)}."
            )
    return Rows(seeded(model, seed), measure, frame, target, known, groups, positions, tuple(notes))


def seeded(model: Any, seed: int) -> Any:
    """An unfitted copy that gives the same answers in any process."""
    fresh = clone(model)
    fixed = isinstance(fresh.random_state, Integral)
    return fresh if fixed else fresh.set_params(random_state=seed)


def usable_measure(model: Any, measure: str | None, classes: int) -> str:
    measure = measure or model.default_measure
    find_measure(measure, classes)
    if measure not in (offered := model.measures(classes)):
        raise InputError(
            f"The measure {measure!r} does not apply to this model. "
            f"Choose from {', '.join(offered)}."
        )
    return measure


def check_count(name: str, value: Any, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")


def as_frame(X: Any) -> pd.DataFrame:
    try:
        shape = np.shape(X)
    except ValueError as error:
        raise InputError("The features must be a table with rows of equal length.") from error
    if len(shape) != 2 or 0 in shape:
        raise InputError(f"The features must be a table of rows and columns, not of shape {shape}.")
    return X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, copy=False).infer_objects()


def _target(
    y: Any, rows: int, task: Task, classes: Sequence[Any] | None
) -> tuple[Array, tuple[Any, ...]]:
    values = np.asarray(y)
    if values.shape not in ((rows,), (rows, 1)):
        raise InputError(f"There are {rows:,} rows, but the target has the shape {values.shape}.")
    values = values.ravel()
    if pd.isna(values).any():
        raise InputError("The target contains NaN or blanks. Leave those rows out.")
    if task == "regression":
        numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(float)
        if not np.isfinite(numbers).all():
            raise InputError("A regression target must hold finite numbers only.")
        if numbers.min() == numbers.max():
            raise InputError("The target is the same in every row, so there is nothing to learn.")
        return numbers, ()
    if classes is None and values.dtype.kind == "f" and (values != values.round()).any():
        raise InputError("The target holds fractions, not classes. Use a regression model.")
    known = pd.factorize(pd.Series(values if classes is None else list(classes)), sort=True)[1]
    if len(known) < 2:
        raise InputError("The target has only one class. A classifier needs at least two.")
    codes = known.get_indexer(pd.Index(values))
    if codes.min() < 0:
        raise InputError(f"The label {values[codes.argmin()]!r} is not among the given classes.")
    return codes, tuple(known.tolist())
