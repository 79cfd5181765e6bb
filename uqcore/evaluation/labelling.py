"""Which rows to label next: the most uncertain, but not several of the same kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..results import KINDS, Array, Assessment
from .copies import fingerprints
from .rows import as_frame, check_count, prepare

_CANDIDATES = 2_000
_SPACED = 500  # beyond this many, a batch is filled up without looking at distances again
_PROBES = 50


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rows to label, most useful first."""

    #: Positions in the unlabelled table, and its index at those positions.
    rows: Array
    index: pd.Index
    #: Of those rows, in that order, by a model fitted on the labelled ones.
    assessment: Assessment
    classes: tuple[Any, ...]
    rows_considered: int
    notes: tuple[str, ...]


def rank_for_labelling(
    model: Any,
    X: Any,
    y: Any,
    unlabelled: Any,
    batch: int = 20,
    *,
    kind: str = "epistemic",
    max_rows: int = 100_000,
    classes: Sequence[Any] | None = None,
    measure: str | None = None,
    seed: int = 0,
) -> Ranking:
    """Choose ``batch`` rows of ``unlabelled``, or of a sample of ``max_rows`` of them."""
    check_count("batch", batch, 1)
    check_count("max_rows", max_rows, 1)
    if kind not in KINDS:
        raise InputError(f"The kind of uncertainty is one of {', '.join(KINDS)}, not {kind!r}.")
    if not len(unlabelled):
        raise InputError("There are no unlabelled rows. Leave the target blank in some.")
    rows, pool = prepare(model, X, y, measure, classes, seed, least=1), as_frame(unlabelled)
    order = np.random.default_rng(seed).permutation(len(pool))[:max_rows]
    notes = []
    if len(order) < len(pool):
        notes.append(f"A sample of {len(order):,} of the {len(pool):,} unlabelled rows was ranked.")
    considered = _like(rows.X, pool.iloc[order])
    # Scales come from both tables: a few labelled rows may not vary where the others do.
    fitted = rows.fit(np.arange(len(rows)), pd.concat([rows.X[:max_rows], considered]))
    if fitted.n_rows_ < len(rows):
        notes.append(f"The model was fitted on a sample of {fitted.n_rows_:,} labelled rows.")
    found = fitted.assess(considered, rows.measure)
    picks = choose_batch(fitted, considered, getattr(found, kind), batch)
    return Ranking(
        rows=order[picks],
        index=pool.index[order[picks]],
        assessment=Assessment(**{name: part[picks] for name, part in vars(found).items()}),
        classes=rows.classes,
        rows_considered=len(order),
        notes=tuple(notes),
    )


def choose_batch(fitted: Any, X: pd.DataFrame, scores: Array, batch: int) -> Array:
    """Positions of high scores. Each pick lowers its neighbours' scores, and a copy's to nothing.

    Of equal scores the earlier row is taken.
    """
    order = np.argsort(-scores, kind="stable")
    if batch == 1 or len(order) == 1:
        return order[:1]
    repeat = pd.Series(fingerprints(X)[order]).duplicated().to_numpy()
    order = np.r_[order[~repeat], order[repeat]]
    count = min(int((~repeat).sum()), _CANDIDATES)
    Z = fitted.encoder_.transform(X.iloc[order[:count]]).astype(float)
    norms = np.square(Z).sum(axis=1)

    def squared_distances(i: int) -> Array:
        return np.maximum(norms + norms[i] - 2 * (Z @ Z[i]), 0)

    # A pick speaks for a quarter of the rows that would fall to it if the batch were spread evenly.
    neighbour = min(max(count // (4 * batch), 1), count - 1)
    probes = range(0, count, max(count // _PROBES, 1))
    reach = np.median([np.sort(squared_distances(i))[neighbour] for i in probes]) + 1e-12
    worth, novelty = scores[order[:count]] + 1e-12 * (scores.max() or 1), np.ones(count)
    picks: list[int] = []
    for _ in range(min(batch, count, _SPACED)):
        picks.append(int(np.argmax(worth * novelty)))
        novelty = np.minimum(novelty, -np.expm1(-squared_distances(picks[-1]) / reach))
        novelty[picks[-1]] = -1
    rest = np.argsort(-worth * novelty, kind="stable")[: count - len(picks)]
    return np.r_[order[picks], order[rest], order[count:]][:batch]


def _like(labelled: pd.DataFrame, pool: pd.DataFrame) -> pd.DataFrame:
    """The pool with the labelled rows' columns: by name, or by position if either has no names."""
    if not any(isinstance(table.columns, pd.RangeIndex) for table in (labelled, pool)):
        if missing := [name for name in labelled.columns if name not in pool.columns]:
            raise InputError(f"The unlabelled rows lack {', '.join(map(repr, missing))}.")
        return pool[labelled.columns]
    if pool.shape[1] != labelled.shape[1]:
        raise InputError(
            f"The unlabelled rows have {pool.shape[1]} features, the others {labelled.shape[1]}."
        )
    return pool.set_axis(labelled.columns, axis=1)
