"""Whether new rows are like those that a model learnt from, and whether it keeps its promises."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ....data.duplicates import duplicate_clusters
from ....data.encoding import as_labels, as_numbers, is_category
from ....data.structure import AUTO
from ....errors import InputError
from ....input_checks import as_input_error
from ....results import Array, Assessment
from ....scales import averages
from ....wording import listed, quoted
from ...decisions.prediction_sets import Conformal, conformal_sets
from ...metrics import SCORE_NAMES, errors, rare_classes, score
from ...validation.cross_validation import HeldOut, held_out_for
from ...validation.problem import as_frame, make_problem
from ..contrasts import design_effect, p_higher
from .results import Batch, Shift
from .sentences import described
from .shifts import is_later, shift_of, unseen

#: The chance of a false alarm from all columns together, and again from all figures together.
_ALPHA = 0.01
_FIGURES = 6
#: A figure is worse only if it is also this many times as bad: errors, misses or doubt.
_WORSE = 1.2
#: Uncertainty counts only if it has risen by this share of the total, and unfamiliar rows by
#: this share of all rows.
_MORE_DOUBT, _MORE_UNFAMILIAR = 0.1, 0.02
#: A random sample of this many rows shows any change that is large enough to report.
_COMPARED_ROWS = 20_000
_UNKNOWN = "(unknown)"


def check_batch(
    model: Any,
    X: Any,
    y: Any,
    new: Any,
    new_y: Any = None,
    *,
    held_out: HeldOut | None = None,
    level: float = 0.9,
    groups: Any = AUTO,
    time: Any = AUTO,
    classes: Sequence[Any] | None = None,
    measure: str | None = None,
    target_name: str | None = None,
    seed: int = 0,
) -> Batch:
    """Compare new rows with the training rows, and the model's figures there with held-out ones.

    Parameters
    ----------
    model : estimator
        From ``make_model``. It is cloned, and never fitted itself.
    X : DataFrame or array of shape (rows, features)
        The training rows, in raw units.
    y : array-like of shape (rows,)
        Class labels, or numbers in regression.
    new : DataFrame or array of shape (new rows, features)
        Columns are matched by name. Subjects, times and dates that are later are no change.
    new_y : array-like of shape (new rows,), optional
        The new rows' targets. Any may be missing. An unknown class counts as an error.
    held_out : HeldOut, optional
        ``out_of_fold``'s result on the training rows, which is then not computed again.
    level : float, default 0.9
        The coverage that conformal sets or intervals promise.
    groups, time, classes, measure : optional
        As for ``out_of_fold``.
    target_name : str, optional
        The name of the predicted column, with which sentences explain labels such as 1 or "yes".
    seed : int, default 0
        Fixes the folds and any sampling, and seeds a model that has no seed of its own.

    Returns
    -------
    Batch
        The unfamiliar share, the columns that changed, and each figure beside its promise.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> old, new = (uq.WORLDS["gaussians"].sample(300, seed=seed) for seed in (0, 1))
    >>> model = uq.make_model("gp")
    >>> ev.check_batch(model, old.X, old.y, new.X, new.y).headline
    'The 300 new rows look like the training rows, and the model does about as well as promised.'
    >>> moved = ev.check_batch(model, old.X, old.y, new.X + [0, 20])
    >>> moved.columns, moved.unfamiliar
    (['x2'], 1.0)
    """
    X, rows = as_frame(X), as_frame(new)
    if not isinstance(new, pd.DataFrame) and rows.shape[1] == X.shape[1]:
        rows = rows.set_axis(X.columns, axis=1)
    if missing := [name for name in X if name not in rows]:
        raise InputError(f"The new rows lack {listed(missing, 12)}.")
    if new_y is not None and np.shape(new_y) != (len(rows),):
        raise InputError(f"There are {len(rows):,} new rows, but new_y is {np.shape(new_y)}.")
    given = {"groups": groups, "time": time}
    held_out = held_out_for(
        model, X, y, held_out, classes=classes, measure=measure, seed=seed, **given
    )
    known = held_out.classes or None
    problem = make_problem(model, X, y, held_out.measure, known, seed, min_rows=1, **given)
    fitted, rows = problem.fit(np.arange(len(X))), rows[X.columns]
    found = fitted.assess(rows, held_out.measure)
    conformal = conformal_sets(held_out, level)
    return compare_batch(
        held_out, X, rows, found, fitted.unfamiliar(rows), new_y, conformal, target_name
    )


def compare_batch(
    held_out: HeldOut,
    X: pd.DataFrame,
    new: pd.DataFrame,
    found: Assessment,
    unfamiliar: pd.DataFrame,
    new_y: Any,
    conformal: Conformal,
    target_name: str | None,
) -> Batch:
    """Do the work of ``check_batch`` for new rows that are already assessed."""
    scheme, y = held_out.scheme, _targets(new_y, held_out, len(new))
    repeated = ~np.isnan(y) & (not np.isnan(y).all() and _repeats(X, new))
    X = X.drop(columns=[scheme.group, scheme.time], errors="ignore")
    units = held_out.units if scheme.group is not None or scheme.is_forward else None
    rng = np.random.default_rng(held_out.seed)
    old, sample = (np.sort(rng.permutation(len(t))[:_COMPARED_ROWS]) for t in (X, new))
    alpha, own = _ALPHA / max(X.shape[1], 1), None if units is None else units[old]
    with as_input_error():
        pairs = [(X[name].iloc[old], new[name].iloc[sample]) for name in X]
        shifts = [shift_of(*pair, own, alpha) for pair in pairs if not is_later(*pair)]
    novel = {name: unseen(X[name], new[name]) for name in X if is_category(X[name])}

    figures = _Figures(held_out, units)
    figures.add_doubt(found, unfamiliar)
    target = None
    if len(labelled := np.flatnonzero(~np.isnan(y) & ~repeated)):
        figures.add_errors(found.take(labelled), y[labelled], conformal)
        target = figures.target_shift(y[labelled], target_name)
    table = pd.DataFrame.from_dict(figures.rows, "index", columns=["promised", "new", "worse"])
    batch = Batch(
        assessment=found,
        unfamiliar=figures.rows["unfamiliar"][1],
        shifts=sorted(filter(None, shifts), key=lambda shift: -shift.size),
        target=target,
        bias=figures.bias,
        new_categories={name: counts for name, counts in novel.items() if len(counts)},
        figures=table,
        labelled=len(labelled),
        rare=figures.rare_class,
        repeated=int(repeated.sum()),
        alarm=any(shifts) or bool(table["worse"].any()),
    )
    return described(batch, held_out, target_name)


def _repeats(X: pd.DataFrame, new: pd.DataFrame) -> Array:
    """Find the new rows that are copies of training rows, as in an export of all rows so far."""
    columns = {}
    for name, column in X.items():
        plain = as_labels if is_category(column) else as_numbers
        columns[name] = np.concatenate([plain(column), plain(new[name])])
    clusters = duplicate_clusters(pd.DataFrame(columns, copy=False))
    return np.isin(clusters[len(X) :], clusters[: len(X)])


def _targets(new_y: Any, held_out: HeldOut, rows: int) -> Array:
    """Return values, or class codes with -1 for an unknown class; NaN where there is no label."""
    if new_y is None:
        return np.full(rows, np.nan)
    column = pd.Series(new_y, name="new_y")
    if not held_out.classes:
        values = as_numbers(column)
        return np.where(np.isfinite(values), values, np.nan)
    labels, known = as_labels(column), as_labels(pd.Series(held_out.classes))
    codes = np.where(labels == "", np.nan, pd.Index(known).get_indexer(pd.Index(labels)))
    if (codes < 0).any() and not (codes >= 0).any():
        raise InputError(
            f"The new rows have labels such as {quoted(labels[codes < 0][0])}, but the classes are "
            f"{listed(known)}."
        )
    return codes


class _Figures:
    """Collects each figure: as promised, on the new rows, and whether that is clearly worse."""

    def __init__(self, held_out: HeldOut, units: Array | None) -> None:
        self.held_out, self.measured = held_out, held_out.measured
        self.seen, self.y = held_out.assessment.take(self.measured), held_out.y[self.measured]
        self.units = None if units is None else units[self.measured]
        self.rows: dict[str, tuple[float, float, bool]] = {}
        self.bias: float | None = None
        self.rare = rare_classes(np.bincount(self.y) if held_out.classes else [])[:1]
        self.rare_class = held_out.classes[self.rare[0]] if len(self.rare) else None

    def _is_worse(self, old: Array, new: Array, margin: float = 0, among: Any = ...) -> bool:
        """Test values of which more is worse. New rows are taken to cluster as the old ones do."""
        if new.mean() <= max(_WORSE * old.mean(), old.mean() + margin):
            return False
        effect = 1.0 if self.units is None else design_effect(old, self.units[among])
        values = np.r_[old, new].astype(float)
        is_new = np.arange(len(values)) >= len(old)
        return p_higher(values, is_new, effect) < _ALPHA / _FIGURES

    def add_doubt(self, found: Assessment, unfamiliar: pd.DataFrame) -> None:
        old = np.isin(np.flatnonzero(self.measured), self.held_out.unfamiliar["row"]) * 1.0
        new = np.isin(np.arange(len(found.total)), unfamiliar["row"]) * 1.0
        is_worse = self._is_worse(old, new, _MORE_UNFAMILIAR)
        self.rows["unfamiliar"] = float(old.mean()), float(new.mean()), is_worse
        before, after = (averages(each, self.held_out.task) for each in (self.seen, found))
        for kind in ("aleatoric", "epistemic"):
            old, new = (np.maximum(getattr(each, kind), 0) for each in (self.seen, found))
            is_worse = self._is_worse(old, new, _MORE_DOUBT * self.seen.total.mean())
            self.rows[kind] = before[kind], after[kind], is_worse

    def target_shift(self, y: Array, name: str | None) -> Shift | None:
        both = [self.y, y]
        if classes := self.held_out.classes:
            names = np.array([*map(str, classes), _UNKNOWN], object)
            both = [names[codes.astype(int)] for codes in both]
        old, new = (pd.Series(values, name=name or "the target") for values in both)
        return shift_of(old, new, self.units, _ALPHA)

    def add_errors(self, found: Assessment, y: Array, conformal: Conformal) -> None:
        task = self.held_out.task
        old, new = errors(self.seen, self.y), errors(found, y)
        before, after = (float(score(each.mean(), task)) for each in (old, new))
        is_worse = self._is_worse(np.sqrt(old), np.sqrt(new)) and new.mean() > old.mean()
        self.rows[SCORE_NAMES[task]] = before, after, bool(is_worse)
        self.bias = None if self.held_out.classes else float((found.mean - y).mean())
        if len(self.rare) and (here := y == self.rare[0]).any():
            there = self.y == self.rare[0]
            is_worse = self._is_worse(old[there], new[here], among=there)
            self.rows["recall"] = 1 - old[there].mean(), 1 - new[here].mean(), is_worse
        old, new = _misses(conformal, self.seen, self.y), _misses(conformal, found, y)
        is_worse = self._is_worse(old, new) and 1 - new.mean() < conformal.level
        self.rows["coverage"] = conformal.level, 1 - new.mean(), bool(is_worse)


def _misses(conformal: Conformal, found: Assessment, y: Array) -> Array:
    sets = conformal.sets(found)
    if found.mean.ndim == 1:
        return 1.0 * ((y < sets[:, 0]) | (y > sets[:, 1]))
    return 1.0 * ((y < 0) | ~sets[np.arange(len(y)), y.astype(int)])
