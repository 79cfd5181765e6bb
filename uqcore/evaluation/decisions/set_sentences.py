"""Prediction sets in words. Every figure is read from the result that the words go with."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import bdtr

from ...wording import counted, listed, number, percent, quoted
from ..validation.cross_validation import HeldOut
from .abstention_sentences import which_rare
from .pooling import Pool

if TYPE_CHECKING:
    from .prediction_sets import Conformal, SetQuality

_MIN_EMPTY_SHARE = 0.005  # a smaller share of empty sets is not worth a sentence
_SHORTFALL_LEVEL = 0.05  # of the test by which a class is said to be covered too seldom


def describe_credal(found: SetQuality, pool: Pool) -> str:
    """Write the coverage and size of credal sets."""
    rare = list(pool.rare)
    rows, of_rare = pool.count()[rare], ""
    if rare:
        share = np.nansum(found.class_coverage[rare] * rows) / rows.sum()
        of_rare = f" ({percent(share)} of those {which_rare(pool, None)})"
    return (
        f"Credal sets hold the true class for {percent(found.coverage.mean)} of "
        f"{pool.splits.scheme.rows}{of_rare}, with {_size(found)}"
    )


def describe(found: Conformal, pool: Pool, name: str | None) -> list[str]:
    """Write the sentences on conformal sets or intervals, the headline first."""
    scheme, level = pool.splits.scheme, f"{100 * found.level:.4g}%"
    covered = f"{percent(found.coverage.mean)} of {scheme.rows}"
    if not pool.classes:
        size = f"{number(found.size.mean)} wide on average"
        headline = (
            f"Asked for {level}, conformal intervals hold the true value for {covered}, and are "
            f"{size if np.isfinite(found.size.mean) else 'unbounded'}."
        )
        rest = []
    else:
        asked = f"{level} of each class" if np.ndim(found.threshold) else level
        headline = f"Asked for {asked}, conformal sets hold the true class for {covered}"
        if pool.rare:
            headline += f", and for {_of_rare(found, pool)} {which_rare(pool, name)}."
            rest = [f"They have {_size(found)}"]
        else:
            headline, rest = f"{headline}, with {_size(found)}", []
        if (empty := found.size_shares[0]) >= _MIN_EMPTY_SHARE:
            rest.append(f"For {percent(empty)} no class is probable enough, and the set is empty.")
    rest += _short_classes(found, pool)
    if scheme.is_forward:
        if found.coverage.mean < found.level and percent(found.coverage.mean) != level:
            headline += f" That falls short of {level}."
        rest.append("Time voids the guarantee, as later rows need not resemble earlier ones.")
    return [headline, *rest, *_too_few(found, pool)]


def _size(found: SetQuality) -> str:
    single = percent(found.size_shares[1])
    return f"{found.size.mean:.2f} classes on average; {single} name a single class."


def _of_rare(found: Conformal, pool: Pool) -> str:
    rows, covered = found.by_class.iloc[list(pool.rare)][["rows", "covered"]].sum()
    if isinstance(pool.splits, HeldOut):
        return f"{covered:,} of {counted(rows, 'row')}"
    return f"{percent(covered / rows)} of those"


def _short_classes(found: Conformal, pool: Pool) -> list[str]:
    """Name the least covered class of those that fall short by more than chance explains."""
    table = found.by_class
    if not pool.classes or not isinstance(pool.splits, HeldOut):
        return []
    chance = bdtr(table["covered"].to_numpy(), table["rows"].to_numpy(), found.level)
    short = table[chance < _SHORTFALL_LEVEL / len(table)]["coverage"]
    if short.empty:
        return []
    name, share = quoted(short.idxmin()), percent(short.min())
    if len(short) == 1:
        return [f"The coverage of {name} falls short, at {share}."]
    return [f"The coverage of {len(short):,} classes falls short, down to {share} for {name}."]


def _too_few(found: Conformal, pool: Pool) -> list[str]:
    unbounded = np.isinf(found.threshold)
    if not unbounded.any():
        return []
    group = pool.splits.scheme.group
    needed = counted(found.rows_needed, "held-out row")
    if group is not None:
        needed = f"{counted(found.rows_needed, 'subject')} in {quoted(group)}"
    if not np.ndim(found.threshold):
        return [f"That level needs {needed} to calibrate on; with fewer, nothing can be ruled out."]
    have = found.by_class["calibrated_on"][unbounded]
    if unbounded.all():
        fault = "No class has as many, so nothing can be ruled out."
    elif len(have) == 1:
        fault = f"{listed(have.index)} has {have.iloc[0]:,}, so it is never ruled out."
    else:
        fault = f"{listed(have.index, 3)} have fewer, so they are never ruled out."
    return [f"That level needs {needed} for each class. {fault}"]
