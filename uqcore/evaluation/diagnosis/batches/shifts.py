"""Which columns of new rows differ from the training rows, and how.

A column is compared through shares of its rows: those below each of some cuts, those of each
category, and the blank ones. One exact test serves them all.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from ....data.cuts import BLANK, band_names, band_of, round_cuts, roundest, values_of, written
from ....data.encoding import as_labels, is_category
from ....results import Array
from ....wording import counted, listed, pair, percent, percents, quoted
from ..contrasts import design_effect
from .results import Shift

#: A smaller change matters to nobody, however many rows make it significant: 50% to 56%.
_LEAST_SIZE = 0.125
_TESTED_QUANTILES = np.r_[0, 0.01, np.linspace(0.025, 0.975, 20), 0.99, 1]
_TESTED_CATEGORIES = 50
#: A chart has about this many bands, between these quantiles.
_BANDS, _DRAWN_QUANTILES = 10, (0.01, 0.99)
#: The median describes a change if it has moved by this many interquartile ranges.
_MEDIAN_SHIFT = 0.1
_OTHERS = "(others)"


def p_differs(old: Any, old_rows: int, new: Any, new_rows: int, effect: float = 1.0) -> Any:
    """Compare counts by Fisher's exact test, two-sided, with rows that count 1 / ``effect``."""
    old, old_rows, new, new_rows = (np.rint(n / effect) for n in (old, old_rows, new, new_rows))
    given = old_rows + new_rows, old + new, new_rows
    return np.nan_to_num(
        2 * np.minimum(hypergeom.cdf(new, *given), hypergeom.sf(new - 1, *given)), nan=1
    )


def _largest_change(
    old: Array, new: Array, rows: tuple[int, int], effect: float, alpha: float
) -> tuple[int, float]:
    """Return which of these counts changed most, and Cohen's h: 0 if none changed clearly."""
    size = 2 * np.abs(np.arcsin(np.sqrt(old / rows[0])) - np.arcsin(np.sqrt(new / rows[1])))
    size[size < _LEAST_SIZE] = 0
    at = np.flatnonzero(size)
    size[at] *= p_differs(old[at], rows[0], new[at], rows[1], effect) < alpha / len(old)
    return int(size.argmax()), float(size.max())


def _effect(units: Array | None, *columns: Array) -> float:
    return 1.0 if units is None else max(design_effect(each * 1.0, units) for each in columns)


def _went(before: float, after: float) -> str:
    return "{} from {} to {}".format("rose" if after > before else "fell", *percents(before, after))


def shift_of(old: pd.Series, new: pd.Series, units: Array | None, alpha: float) -> Shift | None:
    """Compare a column at the level ``alpha``. New rows are taken to cluster as the old ones do."""
    return (_of_categories if is_category(old) else _of_numbers)(old, new, units, alpha)


def unseen(old: pd.Series, new: pd.Series) -> pd.Series:
    """Count the new rows in each category that the old ones lack, the most common first."""
    counts = new.value_counts()
    counts = counts[counts > 0].groupby(as_labels(counts.index[counts > 0].to_series())).sum()
    known = [*as_labels(old.drop_duplicates()), ""]
    return counts[~counts.index.isin(known)].sort_values(ascending=False, kind="stable")


def _of_categories(
    old: pd.Series, new: pd.Series, units: Array | None, alpha: float
) -> Shift | None:
    cells, rows = [as_labels(old), as_labels(new)], (len(old), len(new))
    counts = pd.DataFrame(
        dict(zip(("training", "new"), (pd.Series(c).value_counts() for c in cells), strict=True))
    )
    counts = counts.fillna(0).sort_index().sort_values("training", ascending=False, kind="stable")
    is_new = (counts["training"] == 0) & (counts.index != "")
    tested = counts[~is_new][:_TESTED_CATEGORIES]
    effect = _effect(units, *(cells[0] == label for label in tested.index[:3]))
    # By Good and Turing, new categories are as common as those that were seen once; or with
    # subjects, as those that only one of them has.
    sources = pd.Series(np.arange(len(old)) if units is None else units).groupby(cells[0]).nunique()
    expected, novel = (
        counts["training"][sources.index[sources == 1]].sum(),
        counts["new"][is_new].sum(),
    )
    before = np.r_[tested["training"], min(expected, novel * rows[0] / rows[1])]
    at, size = _largest_change(before, np.r_[tested["new"], novel], rows, effect, alpha)
    if not size:
        return None
    shares = (counts / rows).rename(index={"": BLANK})
    if at == len(tested):
        labels = counts["new"][is_new].sort_values(ascending=False, kind="stable").index
        what = (
            "the new category" if len(labels) == 1 else counted(len(labels), "new category") + ":"
        )
        text = f"{percent(novel / rows[1])} of rows have {what} {listed(labels, 3)}"
    else:
        name = quoted(tested.index[at]) if tested.index[at] else "blank cells"
        text = f"{name} {_went(*(tested.iloc[at] / rows))} of rows"
    if len(shares) > _BANDS:
        kept = shares.diff(axis=1)["new"].abs().nlargest(_BANDS - 1).index
        shares = pd.concat([shares.loc[kept], shares.drop(kept).sum().to_frame(_OTHERS).T])
    return Shift(old.name, size, shares, f"In {quoted(old.name)}, {text}.")


def _of_numbers(old: pd.Series, new: pd.Series, units: Array | None, alpha: float) -> Shift | None:
    kind, rows, both = old.dtype.kind, (len(old), len(new)), [values_of(old), values_of(new)]
    pooled, known = np.concatenate(both), [np.sort(values[~np.isnan(values)]) for values in both]
    cuts, _ = round_cuts(pooled, _TESTED_QUANTILES, kind == "M")
    ranks = pd.Series(both[0]).rank().fillna((len(known[0]) + 1) / 2).to_numpy()
    effect = _effect(units, ranks, np.isnan(both[0]))
    blanks = [np.array([count - len(values)]) for count, values in zip(rows, known, strict=True)]
    _, blank_size = _largest_change(*blanks, rows, effect, alpha / 2)
    below, filled, at, size = (
        [values.searchsorted(cuts) for values in known],
        (len(known[0]), len(known[1])),
        0,
        0.0,
    )
    if len(cuts) and all(filled):
        at, size = _largest_change(below[0], below[1], filled, effect, alpha / 2)
    if not (size or blank_size):
        return None
    parts = []
    if size:
        shares = [counts[at] / count for counts, count in zip(below, filled, strict=True)]
        side = f"{'before' if kind == 'M' else 'under'} {written(cuts[at], kind)}"
        parts.append(_of_medians(known, kind) or f"the share {side} {_went(*shares)}")
    if blank_size:
        parts.append(f"blank cells {_went(blanks[0][0] / rows[0], blanks[1][0] / rows[1])} of rows")
    text = f"In {quoted(old.name)}, {', and '.join(parts)}."
    return Shift(old.name, max(size, blank_size), _histogram(both, kind), text)


def _of_medians(known: list[Array], kind: str) -> str:
    """Say how the median moved; nothing if it hardly did, or if the column has but two values."""
    (low, before, high), after = np.quantile(known[0], [0.25, 0.5, 0.75]), np.median(known[1])
    if abs(after - before) <= _MEDIAN_SHIFT * (high - low) or len(np.unique(known[0])) == 2:
        return ""
    ends = (
        [written(np.floor(v), kind) for v in (before, after)]
        if kind == "M"
        else pair(before, after)
    )
    is_amount = kind != "M" and before > 0 and min(known[0][0], known[1][0]) >= 0
    change = (
        f" ({after / before - 1:+,.0%})" * bool(is_amount and abs(after / before - 1) >= 0.005)
        if is_amount
        else ""
    )
    return f"the median {'rose' if after > before else 'fell'} from {ends[0]} to {ends[1]}{change}"


def _histogram(both: list[Array], kind: str) -> pd.DataFrame:
    """Give the shares in bands of one round width, or of each value if there are few."""
    known = [values[~np.isnan(values)] for values in both if not np.isnan(values).all()]
    cuts = np.unique(np.concatenate(known))
    if len(cuts) <= _BANDS:
        names, cuts = [written(value, kind) for value in cuts], cuts[1:]
    else:
        ends = np.array([np.quantile(values, _DRAWN_QUANTILES) for values in known])
        low, high = (ends.min(), ends.max()) if np.ptp(ends) else cuts[[0, -1]]
        width = high / _BANDS - low / _BANDS
        step, _ = roundest(0.7 * width, 1.7 * width)
        grid = step * np.arange(np.floor(low / step) + 1, np.floor(high / step) + 1)
        cuts = np.array([float(f"{cut:.15g}") for cut in grid])
        names = band_names(cuts, kind)
    counts = [
        np.bincount(band_of(v, cuts, len(names)), minlength=len(names) + 1) / len(v) for v in both
    ]
    shares = pd.DataFrame({"training": counts[0], "new": counts[1]}, [*names, BLANK])
    return shares if shares.iloc[-1].any() else shares.iloc[:-1]
