"""A model with the validated rows to evaluate it on. Every split and every fit starts here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ...data.duplicates import duplicate_clusters
from ...data.guessing import reason_to_set_aside
from ...data.recognition import recognise
from ...data.structure import AUTO, Structure, is_auto, structure_of
from ...data.target_outliers import keep_outliers, screen
from ...errors import InputError
from ...input_checks import check_count, check_limit, check_target
from ...results import Array, Assessment, Task
from ...splitters import (
    TrainTest,
    forward_splits,
    k_folds,
    of_new_subjects,
    random_state,
    rolling_splits,
    shuffle_splits,
)
from ...wording import listed
from .custom_splits import custom_splits, needs_groups, within
from .scheme import Scheme, scheme_of

#: The share of test rows in a holdout split: the 70/30 of the published rejection experiment.
TEST_SHARE = 0.3
_RARE_CLASS_ROWS = 5  # with fewer, a class is absent from some of the usual five test folds
_MIN_SIDE = 2  # clusters on each side of a holdout split


@dataclass(frozen=True, eq=False)
class Problem:
    """An unfitted model and labelled rows. Methods take and return positions in ``X``.

    ``clusters`` decides which rows stay together, and ``folds`` and ``holdouts`` decide how they
    are split. No evaluation splits the table in any other way.
    """

    model: Any
    measure: str
    X: pd.DataFrame
    #: Each row's index into ``classes``, or its target value. NaN for a mistyped target, if such
    #: rows were not dropped: ``fit_sample`` leaves them out, so they are only ever assessed.
    y: Array
    classes: tuple[Any, ...]
    #: Each row's cluster, numbered from 0. Rows of one cluster, a subject or duplicates, are not
    #: independent: no random split separates them, and significance tests count them once.
    clusters: Array
    #: Each row's position in the input, of which this may be a sample.
    positions: Array
    seed: int
    notes: tuple[str, ...]
    structure: Structure
    scheme: Scheme
    #: The caller's own splits, or number of folds. They overrule what an evaluation asks for.
    cv: list[TrainTest] | int | None

    @property
    def task(self) -> Task:
        return self.model.task

    def __len__(self) -> int:
        return len(self.y)

    def folds(self, count: int, repeats: int = 1) -> list[TrainTest]:
        """Split for cross-validation, stratified in classification, ``repeats`` times over.

        Forward folds come once, in the order of time, and never test the earliest rows.
        """
        if isinstance(self.cv, list):
            return self.cv
        count = self.cv or count
        if (times := self.structure.times) is not None:
            return self._forward(forward_splits(times, count))
        state, labels = random_state(self.seed), self.y if self.classes else None
        return [f for _ in range(repeats) for f in k_folds(self.clusters, count, state, labels)]

    def holdouts(self, repeats: int, test_share: float = TEST_SHARE) -> list[TrainTest]:
        """Draw independent random splits, not stratified; or roll the origin back in time."""
        if self.cv is not None:
            return self.folds(repeats)
        if (times := self.structure.times) is not None:
            return self._forward(rolling_splits(times, repeats, test_share))[:repeats]
        count = int(self.clusters.max()) + 1
        least = min(_MIN_SIDE, count // 2)
        size = int(np.clip(round(test_share * count), least, count - least))
        return shuffle_splits(self.clusters, repeats, size, random_state(self.seed))

    def _forward(self, splits: list[TrainTest]) -> list[TrainTest]:
        if self.structure.groups is None:
            return splits
        if not (splits := of_new_subjects(splits, self.clusters, random_state(self.seed))):
            raise InputError("No subject's rows follow another's. Split by subject or by time.")
        return splits

    def shuffled(self) -> Problem:
        """Return the problem as it would be without subjects and times.

        A named column of subjects is then a feature like any other, unless it is an identifier.
        """
        X, groups = self.X, self.structure.groups
        is_absent = groups is not None and isinstance(groups.name, str) and groups.name not in X
        if groups is not None and is_absent and not reason_to_set_aside(groups):
            X = X.rename(columns=str).assign(**{str(groups.name): groups.array})
        plain: dict[str, Any] = {"structure": Structure(), "scheme": Scheme(), "cv": None}
        return replace(self, X=X, clusters=duplicate_clusters(X), notes=(), **plain)

    def stratified_sample(self, rows: Array, size: int, rng: np.random.Generator) -> Array:
        """Draw up to ``size`` of the rows, in an order whose every prefix is stratified too."""
        rows = rng.permutation(rows)
        if not self.classes:
            return rows[:size]
        labels = self.y.astype(np.min_scalar_type(len(self.classes)))[rows]  # sorts faster
        # Each row's rank within its class, as a share of the class.
        quantile = np.empty(len(rows))
        quantile[np.argsort(labels, kind="stable")] = np.concatenate(
            [np.arange(count) / count for count in np.bincount(labels) if count]
        )
        early = np.flatnonzero(quantile <= size / len(rows))  # the rest need not be sorted
        return rows[early[np.argsort(quantile[early], kind="stable")[:size]]]

    def fit_size(self, rows: int) -> int:
        """Count how many of that many training rows the model's own ``max_rows`` admits."""
        return min(rows, self.model.max_rows or rows)

    def fit_notes(self, rows: int) -> tuple[str, ...]:
        """Say so if a fit on that many training rows uses only a sample of them."""
        if (size := self.fit_size(rows)) == rows:
            return ()
        return (f"The model's own max_rows limits a fit to a sample of {size:,} training rows.",)

    def fit_sample(self, train: Array) -> Array:
        """Sample the training rows down to the model's ``max_rows``, so that it need not warn."""
        train = train[~np.isnan(self.y[train])]
        if (size := self.fit_size(len(train))) == len(train):
            return train
        return self.stratified_sample(train, size, np.random.default_rng(self.seed))

    def fit(self, train: Array, reference: pd.DataFrame | None = None) -> Any:
        """Fit a clone that knows every class. The caller reports any sampling by ``fit_notes``."""
        train = self.fit_sample(train)
        y: Any = self.y[train]
        # Outliers are judged once, on the whole table: a part of it may make a real value look odd.
        y = pd.Series(self.classes).to_numpy()[y] if self.classes else keep_outliers(y)
        given = {"classes": self.classes or None, "reference": reference}
        given |= self.structure.take(train).keywords
        return clone(self.model).fit(self.X.iloc[train], y, **given)

    def assess(self, train: Array, test: Array) -> Assessment:
        """Fit on the training rows and assess the test rows."""
        return self.fit(train).assess(self.X.iloc[test], self.measure)


def make_problem(
    model: Any,
    X: Any,
    y: Any,
    measure: str | None,
    classes: Sequence[Any] | None,
    seed: int,
    *,
    min_rows: int,
    max_rows: int | None = None,
    every_row: bool = True,
    groups: Any = AUTO,
    time: Any = AUTO,
    cv: Any = None,
) -> Problem:
    """Validate the input, which needs ``min_rows`` distinct rows, and sample ``max_rows`` of it.

    Rows whose target looks mistyped stay only with ``every_row``, and have NaN as their target.
    ``groups``, ``time`` and ``cv`` are those of ``out_of_fold``.
    """
    model = seeded_clone(model, seed)
    check_limit("max_rows", max_rows, min_rows)
    frame = as_frame(X)
    target, labels = check_target(y, model.task, classes, rows=len(frame))
    known = tuple(pd.Index(labels).tolist())
    measure = model.check_measure(measure, len(known))
    if is_count := isinstance(cv, Integral):
        check_count("cv", cv, 2)
    elif cv is not None:
        groups = None if is_auto(groups) and not needs_groups(cv) else groups
        time = None if is_auto(time) else time
    structure = structure_of(frame, y, groups, time, partial(recognise, y=target, task=model.task))
    own = None if cv is None or is_count else custom_splits(cv, frame, target, structure)
    positions, notes = np.arange(len(frame)), []
    if not known:
        wrong, note = screen(frame, target, y)
        check_target(target[~wrong], model.task)
        if note:
            notes.append(note)
            target = np.where(wrong, np.nan, target)
            positions = positions if every_row else positions[~wrong]
    if max_rows is not None and len(positions) > max_rows:
        notes.append(f"A random sample of {max_rows:,} of the {len(frame):,} rows was used.")
        positions = np.sort(np.random.default_rng(seed).choice(positions, max_rows, replace=False))
    if len(positions) < len(frame):
        frame, target = frame.iloc[positions], target[positions]
        structure = structure.take(positions)
    structure.check()
    own = own if own is None else within(own, positions)
    scheme, duplicates = scheme_of(structure, own, len(frame)), duplicate_clusters(frame)
    # Rows of different subjects or times are different, even if their features are equal.
    distinct = int(duplicates.max()) + 1 if scheme == Scheme() else len(frame)
    if distinct < min_rows:
        which = "labelled rows" + " with different features" * (distinct < len(frame))
        raise InputError(f"This needs at least {min_rows} {which}, not {distinct}. Add rows.")
    if scheme != Scheme():
        notes.append(scheme.note)
    elif distinct < len(frame) and own is None:
        notes.append("Rows with the same features were held out together, to prevent leakage.")
    if known:
        counts = np.bincount(target, minlength=len(known))
        if rare := [known[code] for code in np.flatnonzero(counts < _RARE_CLASS_ROWS)]:
            notes.append(
                f"Classes with fewer than {_RARE_CLASS_ROWS} rows can hardly be learnt or "
                f"checked: {listed(rare)}."
            )
    return Problem(
        model=model,
        measure=measure,
        X=frame,
        y=target,
        classes=known,
        clusters=structure.clusters(duplicates),
        positions=positions,
        seed=seed,
        notes=tuple(notes),
        structure=structure,
        scheme=scheme,
        cv=int(cv) if is_count else own,
    )


def seeded_clone(model: Any, seed: int) -> Any:
    """Validate a model, and return an unfitted clone that gives the same answers in any process."""
    if not hasattr(model, "assess"):
        raise InputError("The model must come from make_model. 'bagging' wraps any estimator.")
    check_count("seed", seed, 0)
    check_limit("The model's max_rows", model.max_rows)
    fresh = clone(model)
    fixed = isinstance(fresh.random_state, Integral)
    return fresh if fixed else fresh.set_params(random_state=seed)


def as_frame(X: Any) -> pd.DataFrame:
    """Validate that the features are a non-empty table, and return them as a DataFrame."""
    try:
        shape = np.shape(X)
    except ValueError as error:
        raise InputError("The features must be a table with rows of equal length.") from error
    if len(shape) != 2 or 0 in shape:
        raise InputError(f"The features must be a table of rows and columns, not of shape {shape}.")
    return X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, copy=False).infer_objects()
