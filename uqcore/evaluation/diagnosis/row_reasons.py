"""Why a model is unsure of one row: similar training rows, odd cells, and each cell's effect."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ...data.encoding import as_labels, as_numbers, is_category
from ...data.robust import Scale
from ...errors import InputError
from ...input_checks import check_count, check_target
from ...measures import MEASURES
from ...results import Array, Assessment
from ...scales import readable
from ...wording import amount, joined, number, percent, plus_minus, quoted, span
from ..validation.problem import as_frame

#: A cell is exchanged for those of this many other rows, or of fewer where a wide table would
#: otherwise need more than so many predictions.
_DONORS, _LEAST_DONORS, _PREDICTIONS = 16, 2, 800
#: Donors are looked for among this many rows at most.
_POOL = 4_000
#: Two numbers this many standard deviations apart differ as much as two categories.
_FAR = 2.0
#: Every column counts a little in the distance: this share of the mean weight.
_LEAST_WEIGHT = 0.02
#: A sentence names a cell that adds this share of the row's total uncertainty.
_NOTABLE = 0.1
_KINDS = ("aleatoric", "epistemic")


@dataclass(frozen=True, eq=False)
class RowReasons:
    """What lies behind a model's answer for one row.

    Attributes
    ----------
    assessment : Assessment
        The answer, with arrays of length 1.
    similar : DataFrame of shape (neighbours, columns)
        The most similar training rows, the nearest first, under their own index.
    outcomes : Series of shape (neighbours,)
        Their targets.
    unfamiliar : DataFrame of shape (findings, 6)
        What is unfamiliar in the row, as from the model's ``unfamiliar``.
    effects : DataFrame of shape (columns, 2)
        How much higher the ``aleatoric`` and the ``epistemic`` uncertainty are than with that cell
        taken from rows that are otherwise similar. They are in the measure's unit; in regression,
        differences of standard deviations. The largest come first. They need not add up.
    answer : str
        The prediction and its uncertainties in words.
    sentence : str
        The reasons in words.
    """

    assessment: Assessment
    similar: pd.DataFrame
    outcomes: pd.Series
    unfamiliar: pd.DataFrame
    effects: pd.DataFrame
    answer: str
    sentence: str


class _Model(NamedTuple):
    """A model as it answers for rows in the columns of ``X``."""

    model: Any
    measure: str | None
    features: Callable[[pd.DataFrame], pd.DataFrame]

    def assess(self, rows: pd.DataFrame) -> Assessment:
        return self.model.assess(self.features(rows), self.measure)

    def unfamiliar(self, rows: pd.DataFrame, most: int | None = 1) -> pd.DataFrame:
        return self.model.unfamiliar(self.features(rows), most)


def explain_row(
    model: Any,
    X: Any,
    y: Any,
    row: Any,
    *,
    neighbours: int = 5,
    measure: str | None = None,
    features: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
) -> RowReasons:
    """Give the reasons for a fitted model's uncertainty about one row.

    Rows are similar if they agree in the columns that the model heeds.

    Parameters
    ----------
    model : estimator
        From ``make_model``, and fitted. For a training row, take that of its ``HeldOut.folds``.
    X : DataFrame or array of shape (rows, columns)
        The rows that it was fitted on, in raw units.
    y : array-like of shape (rows,)
        Their targets.
    row : Series, dict, array of shape (columns,) or DataFrame of one row
        The row to explain. Columns are matched by name.
    neighbours : int, default 5
        How many similar rows to give.
    measure : str, optional
        A key of ``uqcore.MEASURES``. By default entropy, or variance in regression.
    features : callable, optional
        Turns rows like those of ``X`` into the model's input, if that is derived from them.

    Returns
    -------
    RowReasons
        The similar rows, the unfamiliar cells, and what each cell adds to each kind.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> data = uq.WORLDS["gaussians"].sample(200)
    >>> model = uq.make_model("gp").fit(data.X, data.y)
    >>> why = ev.explain_row(model, data.X, data.y, {"x1": 2, "x2": 40})
    >>> why.effects["epistemic"].idxmax(), why.unfamiliar["column"].tolist(), len(why.similar)
    ('x2', ['x2'], 5)
    """
    check_is_fitted(model)
    check_count("neighbours", neighbours, 1)
    X = as_frame(X)
    check_target(y, model.task, rows=len(X), allow_constant=True)
    y, own = pd.Series(np.ravel(y), X.index, name=getattr(y, "name", None)), _one_row(row, X)
    ask = _Model(model, measure, features or (lambda rows: rows))
    found, unfamiliar = ask.assess(own), ask.unfamiliar(own, None)
    donors = min(max(_PREDICTIONS // X.shape[1], _LEAST_DONORS), _DONORS, len(X))
    pool = X.iloc[:: -(-len(X) // _POOL)]
    weights = _weights(ask, pool, donors)
    distance = sum(weight * gaps for weight, gaps in zip(weights, _gaps(X, own), strict=True))
    nearest = np.argsort(distance, kind="stable")[:neighbours]
    names = [name if isinstance(name, str) else f"x{name}" for name in X]
    is_odd = np.isin(names, unfamiliar["column"])
    effects = _effects(ask, pool, own, weights, donors, is_odd)
    unit = MEASURES[measure or model.default_measure].unit if found.mean.ndim > 1 else plus_minus()
    total = float(readable(found.total, model.task)[0])
    sentences = [
        _of_neighbours(y.iloc[nearest], model.task == "classification"),
        *[f"Unfamiliar: {'; '.join(unfamiliar['text'][:3])}."] * bool(len(unfamiliar)),
        _of_effects(effects, total),
    ]
    answer = _answer(found, model, unit)
    return RowReasons(
        found, X.iloc[nearest], y.iloc[nearest], unfamiliar, effects, answer, " ".join(sentences)
    )


def _one_row(row: Any, X: pd.DataFrame) -> pd.DataFrame:
    if isinstance(row, pd.Series | dict):
        row = pd.DataFrame([dict(row)])
    elif not isinstance(row, pd.DataFrame):
        if np.size(row) != X.shape[1]:
            raise InputError(f"The row must have {X.shape[1]:,} cells, not {np.size(row):,}.")
        row = pd.DataFrame([np.ravel(np.array(row, object))], columns=X.columns).infer_objects()
    if len(row) != 1:
        raise InputError(f"Give one row, not {len(row):,}.")
    if missing := [name for name in X if name not in row]:
        raise InputError(f"The row lacks the column {quoted(missing[0])}.")
    blank = {name: X[name].iloc[:0].reindex(row.index) for name in X if row[name].isna().all()}
    return pd.DataFrame({name: blank.get(name, row[name]) for name in X})


def _gaps(rows: pd.DataFrame, own: pd.DataFrame) -> Iterator[Array]:
    """Yield each column's distances to the row, from 0 to 1, as in Gower's coefficient."""
    for name, column in rows.items():
        if is_category(column):
            yield (as_labels(column) != as_labels(own[name])[0]).astype(np.float32)
            continue
        values, value = as_numbers(column), as_numbers(own[name])[0]
        spread = Scale.of(values[:: -(-len(values) // _POOL)]).spread
        with np.errstate(over="ignore", invalid="ignore"):
            gap = np.abs(values - value) / (_FAR * spread)
            gap = 1 - 1 / (1 + gap) ** 2  # it levels off, yet keeps the order of far values
        yield np.where(np.isnan(gap), np.isnan(values) != np.isnan(value), gap).astype(np.float32)


def _mixed(rows: pd.DataFrame, sources: Array) -> pd.DataFrame:
    """Make rows whose cells come from these positions, of shape (new rows, columns)."""
    columns = zip(rows.items(), sources.T, strict=True)
    return pd.DataFrame({name: column.array.take(at) for (name, column), at in columns})


def _weights(ask: _Model, pool: pd.DataFrame, count: int) -> Array:
    """Weigh each column by how far predictions move when its cells are exchanged between rows."""
    width = pool.shape[1]
    base, other = np.random.default_rng(0).integers(len(pool), size=(2, count, 1))
    is_exchanged = np.eye(width + 1, width, dtype=bool)[:, None]  # the last rows stay whole
    means = ask.assess(_mixed(pool, np.where(is_exchanged, other, base).reshape(-1, width))).mean
    means = means.reshape(width + 1, -1)
    moved = np.abs(means[:-1] - means[-1]).mean(axis=1)
    return moved / (moved.mean() or 1) + _LEAST_WEIGHT


def _effects(
    ask: _Model, pool: pd.DataFrame, own: pd.DataFrame, weights: Array, count: int, is_odd: Array
) -> pd.DataFrame:
    """Exchange each cell for those of the rows that are nearest in all other columns.

    One unfamiliar cell would hide all other effects, so the odd ones are first taken from the
    nearest rows. For the same reason an exchange that is unfamiliar itself counts only if all are.
    """
    width, rows = pool.shape[1], pd.concat([pool, own], ignore_index=True)
    gaps = np.array(list(_gaps(pool, own))) * (weights * ~is_odd)[:, None].astype(np.float32)
    nearest = np.argsort(gaps.sum(axis=0), kind="stable")[:count, None]
    donors = np.argsort(gaps.sum(axis=0) - gaps, axis=1, kind="stable")[:, :count, None]
    itself, mended = np.eye(width, dtype=bool)[:, None], np.where(is_odd, nearest, len(pool))

    def means(sources: Array) -> Array:
        changed = _mixed(rows, sources.reshape(-1, width))
        found, counts = ask.assess(changed), np.ones(len(changed))
        counts[ask.unfamiliar(changed)["row"]] = np.finfo(float).eps
        values = np.array([getattr(found, kind) for kind in _KINDS]).reshape(2, len(sources), -1)
        shares = np.broadcast_to(counts.reshape(len(sources), -1), values.shape)
        return readable(np.average(values, 2, shares), ask.model.task)

    with_cell = np.where(itself, len(pool), mended) if is_odd.any() else mended[None, :1]
    added = means(with_cell) - means(np.where(itself, donors, mended))
    order = np.argsort(-added.max(axis=0), kind="stable")
    return pd.DataFrame(added.T, pool.columns, list(_KINDS)).iloc[order]


def _answer(found: Assessment, model: Any, unit: str) -> str:
    noise, ignorance = (amount(readable(getattr(found, k), model.task)[0], unit) for k in _KINDS)
    said = number(found.mean[0]) if found.mean.ndim == 1 else ""
    if not said:
        label = model.classes_.tolist()[found.mean[0].argmax()]
        said = f"{quoted(label)} ({percent(found.mean[0].max())})"
    return f"predicted {said}, with {noise} aleatoric and {ignorance} epistemic"


def _of_neighbours(outcomes: pd.Series, has_classes: bool) -> str:
    if len(outcomes) == 1:
        outcome = quoted(outcomes.iloc[0]) if has_classes else number(outcomes.iloc[0])
        return f"The most similar training row has {outcome}."
    rows = f"{len(outcomes)} most similar training rows"
    if not has_classes:
        return f"The {rows} have {span(outcomes.min(), outcomes.max(), number)}."
    counts = outcomes.value_counts()
    if len(counts) == 1:
        return f"All {rows} are {quoted(counts.index[0])}."
    return f"The {rows} differ: {joined([f'{n} × {quoted(c)}' for c, n in counts.items()])}."


def _of_effects(effects: pd.DataFrame, total: float) -> str:
    leading = {
        what: quoted(effects[kind].idxmax())
        for kind, what in zip(_KINDS, ("the noise", "the lack of knowledge"), strict=True)
        if effects[kind].max() > _NOTABLE * total
    }
    parts = [f"{cell} adds most to {what}" for what, cell in leading.items()]
    if len(parts) > len(set(leading.values())):
        parts = [f"{leading['the noise']} adds most to both kinds of doubt"]
    return f"Of its cells, {joined(parts)}." if parts else "No single cell adds much doubt."
