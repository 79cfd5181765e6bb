"""Mistyped cells in a regression's target, told apart from a heavy tail and from a rare mode.

A cell counts as mistyped if it lies further out than the tail of the other values can account for,
and the features give no reason for it. The tail is taken to be a power law, the heaviest usual
kind, whose index comes from Hill's (1975) estimator.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge

from ..input_checks import check_magnitude
from ..results import Array
from .cell_notes import far_values, name_cells
from .encoding import Encoder
from .missing_values import missing_codes, spelled_like_codes
from .robust import standard_scores

_KEEP = "uqcore.keep_outliers"  # the key in a Series' ``attrs``

# Typos are few: five, or a third of the root of the rows, and never over a tenth of the rows. More
# values far out are a second mode.
_FEW_TYPOS, _TYPOS_PER_ROOT_ROW, _MAX_TYPO_SHARE = 5, 1 / 3, 0.1
_TAIL_ROWS, _MIN_TAIL_ROWS = 30, 8  # behind the tail index: a quarter of the rows, within these
_LIGHTEST_TAIL = 0.15  # the index that a normal sample gives; bounded values get no stricter test
# The chance that the tail opens such a gap. Both the target and the residuals must fail at the
# lenient level, which spares ordinary targets the fits below, and one of them at the strict level.
_SUSPECT_CHANCE, _MISTYPED_CHANCE = 0.05, 0.001
# The models that judge the suspects see at most this many of them, and as many other rows.
_SAMPLE_ROWS, _TREES = 1_000, 30
_FORESEEN_MARGIN = 1.2  # by which a linear trend must put a suspect beyond all other rows
_MIN_LIKENESS = 0.15  # a suspect's out-of-bag probability of being one, if the features tell
_MODE_RATIO = 3  # suspects whose distances from the median are within this factor are one mode
# A positive value like 999 is an amount, not a code, if the features account for this share of the
# variance in which rows have it.
_MIN_AMOUNT_R2 = 0.5


def keep_outliers(y: Any) -> pd.Series:
    """Vouch for a regression's target, so that models and evaluations use all of its values.

    Otherwise they leave out the rows whose target looks mistyped.

    Parameters
    ----------
    y : array-like of shape (rows,)
        The target.

    Returns
    -------
    Series of shape (rows,)
        The same values, marked in the Series' ``attrs``. Slices of it keep the mark.

    Examples
    --------
    >>> import uqcore as uq
    >>> data = uq.WORLDS["wave"].sample(200)
    >>> y = data.y.mask(data.y.index == 7, 9999)
    >>> uq.make_model("forest", "regression").fit(data.X, uq.keep_outliers(y)).n_rows_
    200
    """
    marked = y.copy(deep=False) if isinstance(y, pd.Series) else pd.Series(np.ravel(y))
    marked.attrs = {**marked.attrs, _KEEP: True}
    return marked


def screen(X: pd.DataFrame | Array, values: Array, given: Any) -> tuple[Array, str]:
    """Check the ``values`` of a target that a caller passed as ``given``.

    Returns a mask of the rows to leave out, and a note on them that is empty if there are none.
    """
    vouched = isinstance(given, pd.Series) and _KEEP in given.attrs
    wrong = np.zeros(len(values), dtype=bool) if vouched else mistyped(X, values)
    check_magnitude(values[~wrong])
    if not wrong.any():
        return wrong, ""
    cells = name_cells(pd.Series(values)[wrong], "at position")
    return wrong, (
        f"The target has {far_values(int(wrong.sum()))}: {cells}. Such rows are not learned from "
        "or judged; to use them, pass uqcore.keep_outliers(y)."
    )


def mistyped(X: pd.DataFrame | Array, y: Array) -> Array:
    """Mark the rows whose finite target is a typo or a code, whatever the order of the rows."""
    found = _coded(X, y)
    rows = np.flatnonzero(~found)
    # Scaled by the median distance, which no typo can move.
    deviations = y[rows] / 2 - np.quantile(y[rows] / 2, 0.5, method="lower")
    if not deviations.any():
        return found
    deviations = standard_scores(deviations, 0, np.median(np.abs(deviations[deviations != 0])))
    most = max(_FEW_TYPOS, _TYPOS_PER_ROOT_ROW * len(rows) ** 0.5)
    suspect = _beyond_tail(deviations, int(min(most, _MAX_TYPO_SHARE * len(rows))), _SUSPECT_CHANCE)
    if suspect.any():
        judged, count = _suspects_first(suspect, deviations)
        Z = _encoded(X, rows[judged])
        glaring = _beyond_tail(deviations, count, _MISTYPED_CHANCE)[judged[:count]]
        found[rows[judged[:count]]] = _unexplained(Z, deviations[judged], glaring)
    return found


def _coded(X: pd.DataFrame | Array, y: Array) -> Array:
    """Mark the codes. Only their digits tell them from a fixed amount that fills many cells."""
    codes = missing_codes(y)
    found = np.zeros(len(y), dtype=bool)
    for code in codes[spelled_like_codes(codes)]:
        cells = y == code
        if code > 0 and cells.sum() > 1:
            judged, _ = _suspects_first(cells, y)
            errors = cells[judged] - _likeness(_encoded(X, judged), cells[judged])
            if np.mean(errors**2) < (1 - _MIN_AMOUNT_R2) * cells[judged].var():
                continue
        found |= cells
    return found


def _suspects_first(suspect: Array, y: Array) -> tuple[Array, int]:
    """Sample the suspects and then the other rows evenly by size, and count the former."""
    by_size, samples = np.argsort(y, kind="stable"), []
    for rows in (by_size[suspect[by_size]], by_size[~suspect[by_size]]):
        ranks = np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE_ROWS))
        samples.append(rows[ranks.round().astype(int)])
    return np.concatenate(samples), len(samples[0])


def _encoded(X: pd.DataFrame | Array, rows: Array) -> Array:
    return Encoder().fit_transform(pd.DataFrame(X).iloc[rows].infer_objects())


def _beyond_tail(deviations: Array, most: int, chance: float) -> Array:
    """Mark the deviations beyond the innermost gap that is too wide, among the ``most`` largest.

    Under a power law, the log ratio of the two largest values is exponential with the tail index as
    its mean. With an index estimated from m values, it exceeds r indices with chance (1 + r/m)^-m.
    """
    sizes = np.abs(deviations)
    logs = np.log(np.sort(sizes[sizes > 0])[::-1])
    for count in range(min(most, len(logs) - 2 * _MIN_TAIL_ROWS), 0, -1):
        gap = logs[count - 1] - logs[count]
        m = max(_MIN_TAIL_ROWS, min(_TAIL_ROWS, (len(logs) - count) // 4))
        indices = m * (chance ** (-1 / m) - 1)
        if gap > indices * _LIGHTEST_TAIL and gap > indices * _tail_index(logs[count:], m):
            return sizes > np.exp(logs[count] + gap / 2)
    return np.zeros(len(sizes), dtype=bool)


def _tail_index(logs: Array, m: int) -> float:
    """Apply Hill's estimator to falling logarithms. Ties would make a count's tail look light."""
    index = np.mean(logs[:m] - logs[m])
    steps = -np.diff(logs[: m + 1])
    if not steps.all():
        index = max(index, steps.sum() / np.count_nonzero(steps) if steps.any() else 1)
    return float(index)


def _unexplained(Z: Array, deviations: Array, glaring: Array) -> Array:
    """Mark the suspects that the features do not explain.

    They are the first rows. ``glaring`` says for each whether its target fails the strict test.
    """
    count = len(glaring)
    suspects, others = slice(count), slice(count, None)
    trend = Ridge().fit(Z[others], deviations[others]).predict(Z)
    residuals = deviations - trend
    trend -= trend[others].mean()
    residuals -= _out_of_bag(Z, residuals, np.arange(len(Z)) >= count)
    far = np.where(
        glaring,
        _beyond_tail(residuals, count, _SUSPECT_CHANCE)[suspects],
        _beyond_tail(residuals, count, _MISTYPED_CHANCE)[suspects],
    )
    # An extreme row may well have an extreme target.
    low, high = _FORESEEN_MARGIN * trend[others].min(), _FORESEEN_MARGIN * trend[others].max()
    foreseen = np.where(deviations[suspects] > 0, trend[suspects] > high, trend[suspects] < low)
    if count == 1 or not (far & ~foreseen).any():
        return far & ~foreseen
    # So may rows that resemble each other. A mode stands or falls as a whole.
    ratios = deviations[suspects, None] / deviations[suspects]
    alike = (ratios > 1 / _MODE_RATIO) & (ratios < _MODE_RATIO)
    similar = _likeness(Z, np.arange(len(Z)) < count)[suspects] >= _MIN_LIKENESS
    if similar.mean() < 0.5:  # then a value that is a mode of its own resembles another by chance
        similar &= alike.sum(axis=1) > 1
    explained = foreseen | similar
    return far & ((alike & explained).sum(axis=1) < alike.sum(axis=1) / 2)


def _likeness(Z: Array, suspect: Array) -> Array:
    """Return each row's out-of-bag probability of being a suspect."""
    return _out_of_bag(Z, suspect, np.ones(len(Z), dtype=bool))


def _out_of_bag(Z: Array, y: Array, train: Array) -> Array:
    """Predict every row by the trees of a small forest that did not see it."""
    forest = RandomForestRegressor(_TREES, max_features=0.5, random_state=0).fit(Z[train], y[train])
    unseen = np.ones((_TREES, len(Z)), dtype=bool)
    for tree, sample in enumerate(forest.estimators_samples_):
        unseen[tree, np.flatnonzero(train)[sample]] = False
    predictions = np.array([tree.predict(Z) for tree in forest.estimators_])
    return (predictions * unseen).sum(axis=0) / np.maximum(unseen.sum(axis=0), 1)
