"""Choose a batch of rows to label next: uncertain, and different from each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...data.duplicates import row_ids
from ...data.structure import AUTO
from ...errors import InputError
from ...input_checks import check_count
from ...results import KINDS, Array, Assessment
from ..validation.problem import as_frame, make_problem

# Each pick costs a pass over the candidates, so these two bound the time of a batch.
_CANDIDATES = 2_000  # the highest scores, among which diversity is sought
_MAX_DIVERSE_PICKS = 500  # a larger batch is filled up without updating the distances
_PROBES = 50  # candidates, taken at a stride, that suffice for a median neighbour distance
# A pick discounts about a quarter of the rows that it would stand for in an evenly spread batch,
# so that a very uncertain region can still get several picks.
_NEIGHBOURHOOD_DIVISOR = 4
_TINY = 1e-12  # keeps distances and scores above 0, so that diversity decides among zero scores


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rows to label, most useful first.

    Attributes
    ----------
    rows : ndarray of int, shape (batch,)
        Positions in the unlabelled table.
    index : pandas.Index of shape (batch,)
        That table's index at those positions.
    assessment : Assessment
        Of those rows in that order, by a model fitted on the labelled ones. Uncertainties have the
        shape (batch,) and the measure's unit.
    classes : tuple
        The class labels, sorted. Empty in regression.
    rows_considered : int
        The number of unlabelled rows that were assessed.
    notes : tuple of str
        Sentences on any sampling.
    """

    rows: Array
    index: pd.Index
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
    groups: Any = AUTO,
    time: Any = AUTO,
    classes: Sequence[Any] | None = None,
    measure: str | None = None,
    seed: int = 0,
) -> Ranking:
    """Choose the unlabelled rows that are most worth labelling.

    Rows are picked by uncertainty. Each pick lowers its neighbours' scores, so that the batch is
    diverse, and duplicates come last.

    Parameters
    ----------
    model : estimator
        From ``make_model``. It is cloned, and never fitted itself.
    X : DataFrame or array of shape (rows, features)
        In raw units. A DataFrame may hold categories, dates and missing values.
    y : array-like of shape (rows,)
        Class labels, or numbers in regression.
    unlabelled : DataFrame or array of shape (unlabelled rows, features)
        The pool. Columns are matched by name, or by position if either table has no names.
    batch : int, default 20
        The number of rows to choose, or all if there are fewer.
    kind : {"epistemic", "aleatoric", "total"}, default "epistemic"
        The uncertainty to rank by.
    max_rows : int, default 100000
        Of a larger pool, a random sample of this many rows is ranked.
    groups, time : "auto", None, str or array-like of shape (rows,), default "auto"
        Each labelled row's subject and time, as in a model's ``fit``.
    classes : sequence, optional
        All classes that exist, where ``y`` may lack some.
    measure : str, optional
        A key of ``uqcore.MEASURES``. By default entropy, or variance in regression.
    seed : int, default 0
        Fixes any sampling and breaks ties, and seeds a model that has no seed of its own.

    Returns
    -------
    Ranking
        The chosen rows, most useful first, with their assessment.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("linear")
    >>> pool = [[-1, -0.5], [-6, 12], [1, 0.5]]
    >>> ev.rank_for_labelling(model, data.X, data.y, pool, batch=1).rows.tolist()
    [1]
    """
    check_count("batch", batch, 1)
    check_count("max_rows", max_rows, 1)
    if kind not in KINDS:
        raise InputError(f"The kind of uncertainty is one of {', '.join(KINDS)}, not {kind!r}.")
    if not len(unlabelled):
        raise InputError("There are no unlabelled rows. Leave the target blank in some.")
    problem = make_problem(
        model, X, y, measure, classes, seed, min_rows=1, every_row=False, groups=groups, time=time
    )
    pool = as_frame(unlabelled)
    order = np.random.default_rng(seed).permutation(len(pool))[:max_rows]
    notes = []
    if len(order) < len(pool):
        notes.append(f"A sample of {len(order):,} of the {len(pool):,} unlabelled rows was ranked.")
    considered = _align_columns(problem.X, pool.iloc[order])
    train = problem.fit_sample(np.arange(len(problem)))
    # Scales come from both tables: a few labelled rows may not vary where the others do.
    fitted = problem.fit(train, pd.concat([problem.X.iloc[train], considered]))
    if fitted.n_rows_ < len(problem):
        notes.append(f"The model was fitted on a sample of {fitted.n_rows_:,} labelled rows.")
    found = fitted.assess(considered, problem.measure)
    picks = choose_batch(fitted, considered, getattr(found, kind), batch)
    return Ranking(
        rows=order[picks],
        index=pool.index[order[picks]],
        assessment=type(found)(**{name: part[picks] for name, part in vars(found).items()}),
        classes=problem.classes,
        rows_considered=len(order),
        notes=tuple(notes),
    )


def choose_batch(fitted: Any, X: pd.DataFrame, scores: Array, batch: int) -> Array:
    """Pick the positions of high scores greedily, discounting the neighbours of each pick.

    Duplicates come last. Of equal scores the earlier row is taken.
    """
    order = np.argsort(-scores, kind="stable")
    if batch == 1 or len(order) == 1:
        return order[:1]
    duplicate = pd.Series(row_ids(X)[order]).duplicated().to_numpy()
    order = np.r_[order[~duplicate], order[duplicate]]
    count = min(int((~duplicate).sum()), _CANDIDATES)
    Z = fitted.encoder_.transform(X.iloc[order[:count]]).astype(float)
    norms = np.square(Z).sum(axis=1)

    def squared_distances(i: int) -> Array:
        return np.maximum(norms + norms[i] - 2 * (Z @ Z[i]), 0)

    neighbour = min(max(count // (_NEIGHBOURHOOD_DIVISOR * batch), 1), count - 1)
    probes = range(0, count, max(count // _PROBES, 1))
    reach = np.median([np.sort(squared_distances(i))[neighbour] for i in probes]) + _TINY
    worth, novelty = scores[order[:count]] + _TINY * (scores.max() or 1), np.ones(count)
    picks: list[int] = []
    for _ in range(min(batch, count, _MAX_DIVERSE_PICKS)):
        picks.append(int(np.argmax(worth * novelty)))
        novelty = np.minimum(novelty, -np.expm1(-squared_distances(picks[-1]) / reach))
        novelty[picks[-1]] = -1
    rest = np.argsort(-worth * novelty, kind="stable")[: count - len(picks)]
    return np.r_[order[picks], order[rest], order[count:]][:batch]


def _align_columns(labelled: pd.DataFrame, pool: pd.DataFrame) -> pd.DataFrame:
    """Give the pool the labelled rows' columns: by name, or by position if either has none."""
    if not any(isinstance(table.columns, pd.RangeIndex) for table in (labelled, pool)):
        if missing := [name for name in labelled.columns if name not in pool.columns]:
            raise InputError(f"The unlabelled rows lack {', '.join(map(repr, missing))}.")
        return pool[labelled.columns]
    if pool.shape[1] != labelled.shape[1]:
        raise InputError(
            f"The unlabelled rows have {pool.shape[1]} features, the others {labelled.shape[1]}."
        )
    return pool.set_axis(labelled.columns, axis=1)
