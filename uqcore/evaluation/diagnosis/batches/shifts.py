"""Which columns of new rows differ from the training rows, and how.

A column is compared through shares of its rows: those below each of some cuts, those of each
category, and the blank ones. One exact test serves them all.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from ....data.cuts import BLANK, band_names, band_of, round_cuts, roundest, values_of, written
from ....data.encoding import as_labels, is_category, is_date
from ....results import Array
from ....wording import listed, pair, percent, percents, quoted
from ..contrasts import design_effect
from .results import Shift

#: A smaller change matters to nobody, however many rows make it significant: 50% to 56%.
_LEAST_SIZE = 0.125
_TESTED_QUANTILES = np.r_[0, 0.01, np.linspace(0.025, 0.975, 20), 0.99, 1]
_TESTED_CATEGORIES = 50
#: A chart has about this many bands, between these quantiles.
_BANDS, _DRAWN_QUANTILES = 10, (0.01, 0.99)
#: The median describes a change if it has itself moved, at this level of significance.
_MEDIAN_ALPHA = 0.001
_MONTH = 30.44  # days
#: Dates are later if all but this share of the new ones follow all but this share of the old.
_EARLY = 0.05
_OTHERS = "(others)"


def _p_differs(old: Array, new: Array, rows: Sequence[int], effect: float) -> Array:
    """Compare counts by Fisher's exact test, two-sided, with rows that count 1 / ``effect``."""
    before, after = np.rint(old / effect), np.rint(new / effect)
    old_rows, new_rows = (round(count / effect) for count in rows)
    given = old_rows + new_rows, before + after, new_rows
    tail = np.minimum(hypergeom.cdf(after, *given), hypergeom.sf(after - 1, *given))
    return np.nan_to_num(2 * tail, nan=1)


def _largest_change(
    counts: Sequence[Array], rows: Sequence[int], effect: float, alpha: float
) -> tuple[int, float]:
    """Return which of the old and new counts changed most, and Cohen's h: 0 if none did clearly."""
    old, new = counts
    if not (len(old) and all(rows)):
        return 0, 0.0
    size = 2 * np.abs(np.arcsin(np.sqrt(old / rows[0])) - np.arcsin(np.sqrt(new / rows[1])))
    size[size < _LEAST_SIZE] = 0
    at = np.flatnonzero(size)
    size[at] *= _p_differs(old[at], new[at], rows, effect) < alpha / len(old)
    return int(size.argmax()), float(size.max())


def _effect(units: Array | None, *columns: Array) -> float:
    return 1.0 if units is None else max(design_effect(each * 1.0, units) for each in columns)


def _went(before: float, after: float) -> str:
    return "{} from {} to {}".format("rose" if after > before else "fell", *percents(before, after))


def shift_of(old: pd.Series, new: pd.Series, units: Array | None, alpha: float) -> Shift | None:
    """Compare a column at the level ``alpha``. New rows are taken to cluster as the old ones do."""
    return (_of_categories if is_category(old) else _of_numbers)(old, new, units, alpha)


def is_later(old: pd.Series, new: pd.Series) -> bool:
    """Tell whether a column holds dates that have moved on, as those of any next batch do."""
    if not is_date(old):
        return False
    before, after = (pd.Series(values_of(column)) for column in (old, new))
    return bool(after.quantile(_EARLY) >= before.quantile(1 - _EARLY))


def unseen(old: pd.Series, new: pd.Series) -> pd.Series:
    """Count the new rows in each category that the old ones lack, the most common first."""
    counts = new.value_counts()
    counts = counts[counts > 0].groupby(as_labels(counts.index[counts > 0].to_series())).sum()
    known = [*as_labels(old.drop_duplicates()), ""]
    return counts[~counts.index.isin(known)].sort_values(ascending=False, kind="stable")


def _of_categories(
    old: pd.Series, new: pd.Series, units: Array | None, alpha: float
) -> Shift | None:
    rows, labels = [len(old), len(new)], pd.Series(as_labels(old))
    columns = {"training": labels.value_counts(), "new": pd.Series(as_labels(new)).value_counts()}
    counts = pd.DataFrame(columns).fillna(0).sort_index()
    counts = counts.sort_values(["training", "new"], ascending=False, kind="stable")
    is_new = (counts["training"] == 0) & (counts.index != "")
    tested, novel = counts[~is_new][:_TESTED_CATEGORIES], counts["new"][is_new]
    effect = _effect(units, *(labels.eq(label).to_numpy() for label in tested.index[:3]))
    # By Good and Turing, new categories are as common as those that one row, or one subject, had.
    sources = pd.Series(labels.index if units is None else units).groupby(labels).nunique()
    lone = counts["training"][sources.index[sources == 1]].sum()
    before = np.r_[tested["training"], min(lone, novel.sum() * rows[0] / rows[1])]
    at, size = _largest_change([before, np.r_[tested["new"], novel.sum()]], rows, effect, alpha)
    if not size:
        return None
    if at == len(tested):
        what = "the new category" if len(novel) == 1 else f"{len(novel):,} new categories:"
        text = f"{percent(novel.sum() / rows[1])} of rows have {what} {listed(novel.index, 3)}"
    else:
        name = quoted(tested.index[at]) if tested.index[at] else "blank cells"
        text = f"{name} {_went(*(tested.to_numpy()[at] / rows))} of rows"
    shares = (counts / np.array(rows)).rename(index={"": BLANK})
    if len(shares) > _BANDS:
        kept = (shares["new"] - shares["training"]).abs().nlargest(_BANDS - 1).index
        shares = pd.concat([shares.loc[kept], shares.drop(kept).sum().to_frame(_OTHERS).T])
    return Shift(old.name, size, shares, f"In {quoted(old.name)}, {text}.")


def _of_numbers(old: pd.Series, new: pd.Series, units: Array | None, alpha: float) -> Shift | None:
    kind, both = old.dtype.kind, [values_of(old), values_of(new)]
    known = [np.sort(values[~np.isnan(values)]) for values in both]
    rows, filled = ([len(values) for values in each] for each in (both, known))
    cuts, _ = round_cuts(np.concatenate(known), _TESTED_QUANTILES, kind == "M")
    below = [values.searchsorted(cuts) for values in known]
    blanks = [np.isnan(values).sum(keepdims=True) for values in both]
    ranks = known[0].searchsorted(both[0])
    at, size = _largest_change(below, filled, _effect(units, ranks), alpha / 2)
    _, blank_size = _largest_change(blanks, rows, _effect(units, np.isnan(both[0])), alpha / 2)
    parts = []
    if size:
        side = f"{'before' if kind == 'M' else 'under'} {written(cuts[at], kind)}"
        share = _went(below[0][at] / filled[0], below[1][at] / filled[1])
        parts.append(_of_medians(known, kind) or f"the share {side} {share}")
    if blank_size:
        parts.append(f"blank cells {_went(blanks[0][0] / rows[0], blanks[1][0] / rows[1])} of rows")
    if not parts:
        return None
    text = f"In {quoted(old.name)}, {', and '.join(parts)}."
    return Shift(old.name, max(size, blank_size), _histogram(both, kind), text)


def _of_medians(known: list[Array], kind: str) -> str:
    """Say how the median moved; nothing if it hardly did, or if the column has but two values."""
    before, after = (np.median(values) for values in known)
    below = [values.searchsorted([max(before, after)]) for values in known]
    _, size = _largest_change(below, [len(values) for values in known], 1, _MEDIAN_ALPHA)
    if not size or len(np.unique(known[0])) == 2:
        return ""
    way = "rose" if after > before else "fell"
    if kind == "M":
        first, second = (written(np.floor(day), kind) for day in (before, after))
        return f"the median moved from {first} to {second}" * (first != second)
    first, second = pair(before, after)
    is_amount = before > 0 and min(values[0] for values in known) >= 0
    change = round(after / before - 1, 2) if is_amount else 0
    text = f"the median {way} from {first} to {second}" + f" ({change:+,.0%})" * bool(change)
    return text * (first != second)


def _histogram(both: list[Array], kind: str) -> pd.DataFrame:
    """Give the shares in bands of one round width, or of each value if there are few."""
    known = [values[~np.isnan(values)] for values in both if not np.isnan(values).all()]
    cuts = np.unique(np.concatenate(known))
    if len(cuts) <= _BANDS:
        names, cuts = [written(value, kind) for value in cuts], cuts[1:]
    else:
        ends = np.array([np.quantile(values, _DRAWN_QUANTILES) for values in known])
        low, high = (ends.min(), ends.max()) if np.ptp(ends) else cuts[[0, -1]]
        cuts = _even_cuts(low, high, kind)
        names = band_names(cuts, kind)
    counts = [
        np.bincount(band_of(v, cuts, len(names)), minlength=len(names) + 1) / len(v) for v in both
    ]
    shares = pd.DataFrame({"training": counts[0], "new": counts[1]}, [*names, BLANK])
    return shares if shares.iloc[-1].any() else shares.iloc[:-1]


def _even_cuts(low: float, high: float, kind: str) -> Array:
    width = high / _BANDS - low / _BANDS
    if kind == "M" and width > _MONTH / 2:
        years = int(width // (12 * _MONTH)) + 1
        months = next((n for n in (1, 2, 3, 6) if n * _MONTH >= width), 12 * years)
        first, last = (
            np.array([low, high]).astype("datetime64[D]").astype("datetime64[M]").astype(int)
        )
        starts = months * np.arange(first // months + 1, last // months + 1)
        return starts.astype("datetime64[M]").astype("datetime64[D]").astype(float)
    step, _ = roundest(0.7 * width, 1.7 * width)
    grid = step * np.arange(np.floor(low / step) + 1, np.floor(high / step) + 1)
    return np.array([float(f"{cut:.15g}") for cut in grid])
