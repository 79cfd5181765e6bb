"""Find the column that names repeated subjects.

Its levels must have an effect that nothing else explains. So has a category such as the state, but
new rows come from the same states. A subject therefore also needs a sign of being one of many.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtr

from ...results import Array
from ..encoding import is_category
from ..guessing import has_identifier_name
from .resemblance import Evidence, Resemblance, level_means, numbers_of

_MIN_LEVELS = 10  # fewer are an ordinary category, whatever their effect
_MIN_REPEATED = 0.25  # the share of all rows whose level has another row
_MAX_LEVEL_SHARE = 0.25  # a level with more of the rows is a default value, not a subject
_FEW_LEVELS = 12  # up to so many may be months
# Beyond this many levels, with at most this many rows each, new rows will bring new levels.
_MANY_LEVELS, _FEW_ROWS = 60, 10
_PANEL_ROWS = 60  # equally large levels are a sign of a panel up to this size; larger, of a design
# A trait is a feature that a level largely fixes, with enough values to tell the levels apart.
_TRAIT_SHARE, _TRAIT_VALUES = 0.5, 5
# The share of the error that rows must have in common, given a sure, a likely or a faint sign.
_SURE_SHARE, _LIKELY_SHARE, _POSSIBLE_SHARE = 0.1, 0.25, 0.5
_MAX_VARIATION = 0.75  # of the levels' sizes; those of places and products vary more
_EVEN_CHANCE = 0.001
# Only so many columns are looked at closely, and so many tested, the most promising first.
_MAX_LOOKS, _MAX_TESTS = 8, 4


class Candidate(NamedTuple):
    at: int
    #: Each row's level, in the order of the values; -1 where the cell is missing.
    levels: Array
    is_number: bool


def candidate(at: int, column: pd.Series) -> Candidate | None:
    """Tell cheaply whether a column holds text or integers with many levels, which repeat."""
    if not is_category(column) and (column.dtype.kind in "Mm" or not is_whole(column)):
        return None
    sizes = column.value_counts(sort=False).to_numpy()
    if (
        np.count_nonzero(sizes > 1) < _MIN_LEVELS
        or sizes[sizes > 1].sum() < _MIN_REPEATED * len(column)
        or sizes.max() > _MAX_LEVEL_SHARE * len(column)
    ):
        return None
    if column.dtype.kind in "iu":  # as floats, long codes would run together
        return Candidate(at, pd.factorize(column, sort=True)[0], True)
    values, is_coded = numbers_of(column)
    levels = pd.factorize(np.where(column.isna(), np.nan, values), sort=True)[0]
    return Candidate(at, levels, not is_coded)


def is_whole(column: pd.Series) -> bool:
    if column.dtype.kind in "iu":
        return True
    parts = column.iloc[:50], column  # most columns of fractions show it at once
    return not any((numbers_of(part)[0] % 1 > 0).any() for part in parts)


def are_flat(sizes: Array) -> bool:
    """Tell whether counts are at least as equal as those of rows that pick a level at random."""
    return bool(_chance_of_less_spread(sizes) < 1 - _EVEN_CHANCE)


def _chance_of_less_spread(sizes: Array) -> float:
    return float(chdtr(len(sizes) - 1, len(sizes) * sizes.var() / sizes.mean()))


def are_even(sizes: Array) -> bool:
    """Tell whether counts are more equal than those of rows that pick their level at random."""
    return bool(_chance_of_less_spread(sizes) < _EVEN_CHANCE and sizes.var() < sizes.mean() / 2)


def find_subject(
    evidence: Evidence, candidates: list[Candidate], heeds_order: bool
) -> tuple[Candidate, Resemblance] | None:
    """Return the candidate whose rows have the most in common, if any names subjects."""
    promise = {c.at: _promise(evidence, c, heeds_order) for c in candidates}
    ranked = sorted(
        (c for c in candidates if promise[c.at] > -np.inf), key=lambda c: -promise[c.at]
    )
    found: list[tuple[Candidate, Resemblance]] = []
    bars = ((c, _least_share(evidence, c, heeds_order)) for c in ranked[:_MAX_LOOKS])
    for one, bar in [(c, bar) for c, bar in bars if bar][:_MAX_TESTS]:
        alike = evidence.resemblance(one.levels, one.at, smooth=_may_measure(evidence, one))
        if alike.share >= bar:
            found.append((one, alike))
    # An age is shared by whole subjects, and so resembles one.
    own = [
        (one, alike)
        for one, alike in found
        if not (one.is_number and any(_is_trait(one, of) for of, _ in found))
    ]
    return max(own, key=lambda pair: pair[1].size, default=None)


def _may_measure(evidence: Evidence, one: Candidate) -> bool:
    return one.is_number and not has_identifier_name(evidence.table.iloc[:, one.at])


def _is_in_runs(one: Candidate) -> bool:
    """Tell whether the table lists one level after the other."""
    return bool(np.count_nonzero(np.diff(one.levels)) <= one.levels.max())


def _promise(evidence: Evidence, one: Candidate, heeds_order: bool) -> float:
    """Estimate how much of the target's variance a level explains; -inf for a measurement."""
    is_listed = heeds_order and _is_in_runs(one) and are_even(np.bincount(one.levels + 1)[1:])
    if _may_measure(evidence, one) and not is_listed and evidence.changes_gradually(one.levels):
        return -np.inf
    levels, target = one.levels[one.levels >= 0], evidence.target[one.levels >= 0]
    means = level_means(target, levels)
    within = np.square(target - means[levels]).sum() / (len(levels) - len(means))
    return float(1 - within + (one.at not in evidence.columns))  # identifiers come first


def _least_share(evidence: Evidence, one: Candidate, heeds_order: bool) -> float | None:
    """Weigh the signs of being a subject. Returns the resemblance that then proves it, if any."""
    column, sizes = evidence.table.iloc[:, one.at], np.bincount(one.levels[one.levels >= 0])
    traits = evidence.traits(one.levels, one.at)
    constants = [values for fixed, values in traits if fixed == 1]
    has_own_number = max(constants, default=0) >= _TRAIT_VALUES
    has_trait = any(fixed >= _TRAIT_SHARE and values >= _TRAIT_VALUES for fixed, values in traits)
    is_code = one.is_number or column.dropna().astype(str).str.contains(r"\d").all()
    in_runs = heeds_order and _is_in_runs(one)
    are_small, are_alike = sizes.mean() <= _PANEL_ROWS, sizes.std() <= _MAX_VARIATION * sizes.mean()
    is_many = len(sizes) > _MANY_LEVELS and sizes.mean() <= _FEW_ROWS
    is_panel = are_small and are_even(sizes)
    if len(sizes) <= _FEW_LEVELS:
        is_likely = has_own_number or (is_code and has_trait and (in_runs or is_panel))
        return _LIKELY_SHARE if is_likely else None
    if (
        (are_small and has_identifier_name(column))
        or (is_panel and len(sizes) > _MANY_LEVELS)
        or (is_many and (constants or not one.is_number))
        or (is_code and has_own_number)
    ):
        return _SURE_SHARE
    if is_panel or is_many or has_own_number:
        return _LIKELY_SHARE
    if is_code and are_alike and (has_trait or (are_small and (in_runs or constants))):
        return _LIKELY_SHARE
    return _POSSIBLE_SHARE if has_trait else None


def _is_trait(one: Candidate, of: Candidate) -> bool:
    """Tell whether ``one`` is coarser than ``of``, and the same throughout each of its levels."""
    value = np.empty(of.levels.max() + 2, dtype=int)
    value[of.levels] = one.levels
    return one.levels.max() < of.levels.max() and np.array_equal(value[of.levels], one.levels)
