"""Repeated splits, kept so that curves, thresholds and sets need no further fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..results import Array, Assessment, Task
from .dominance import predict_credal
from .repeats import Stream, Streamed, stream
from .rows import Rows, check_count, prepare
from .scores import errors


@dataclass(frozen=True, eq=False)
class Split:
    """The held-out rows of one split, and what a model fitted on the others said of them."""

    #: Positions in the input.
    rows: Array
    #: Each row's position in the classes, or its number.
    y: Array
    assessment: Assessment
    #: 1 for the wrong class and 0 for the right one, or the squared error.
    errors: Array
    #: (rows, classes): the classes that no other dominates. None in regression.
    credal: Array | None
    #: A random whole number that stays with a row and its copies in every split, to deal them by.
    lots: Array


@dataclass(frozen=True, eq=False)
class Splits:
    """Held-out predictions of one model and measure."""

    task: Task
    classes: tuple[Any, ...]
    measure: str
    each: tuple[Split, ...]
    #: The fitted model of the first split: the one to apply a threshold to.
    model: Any
    rows_used: int
    rows_fitted: int
    notes: tuple[str, ...]


@Streamed
def repeated_splits(
    model: Any,
    X: Any,
    y: Any,
    *,
    repeats: int = 20,
    held_out: float = 0.3,
    max_rows: int = 5_000,
    classes: Sequence[Any] | None = None,
    measure: str | None = None,
    seed: int = 0,
) -> Stream[Splits]:
    """Fit on 70% of the rows and assess the rest, again and again.

    The splits depend on the rows and the seed alone, so models can be compared on them. They are
    not stratified: conformal sets need held-out rows that are exchangeable with new ones.
    """
    check_count("repeats", repeats, 1)
    if not 0 < held_out < 1:
        raise InputError(f"held_out is a share between 0 and 1, not {held_out!r}.")
    rows = prepare(model, X, y, measure, classes, seed, least=10, most=max_rows)
    rng = np.random.default_rng(seed)
    lots = rng.permutation(rows.groups.max() + 1)[rows.groups]
    splits = [rows.split(held_out, rng) for _ in range(repeats)]

    def summarise(results: list[tuple[Split, Any]]) -> Splits:
        each, fitted = tuple(split for split, _ in results), results[0][1]
        return Splits(
            rows.task,
            rows.classes,
            rows.measure,
            each,
            fitted,
            len(rows),
            fitted.n_rows_,
            rows.notes,
        )

    jobs = [(rows, train, test, lots[test], i == 0) for i, (train, test) in enumerate(splits)]
    return stream(_try, jobs, summarise)


def _try(rows: Rows, train: Array, test: Array, lots: Array, keep: bool) -> tuple[Split, Any]:
    fitted, X, y = rows.fit(train), rows.X.iloc[test], rows.y[test]
    assessment = fitted.assess(X, rows.measure)
    credal = predict_credal(fitted, X) if rows.classes else None
    split = Split(rows.positions[test], y, assessment, errors(assessment, y), credal, lots)
    return split, fitted if keep else None
