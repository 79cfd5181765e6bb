"""Short rules for the rows on which a model does badly: chosen on half, checked on the rest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ....data.structure import AUTO
from ....errors import InputError
from ....input_checks import check_count
from ....results import Array
from ...metrics import rare_classes
from ...validation.cross_validation import HeldOut, held_out_for
from ...validation.problem import as_frame
from ..contrasts import p_higher_by_units
from . import sentences
from .remedies import Outcomes
from .results import BlindSpot, Rule, Segment, Segments
from .search import MIN_ROWS, Limits, Search

#: A rule must pass a one-sided test at this level on the checking rows.
_ALPHA = 0.02
#: Its mean error must also be this many times that of the rest, or any large table would have one.
_MORE_ERRORS = {"classification": 1.5, "regression": 1.25}
#: After the first segment the rest is cleaner, so a rule is also chosen to be this far above all.
_ABOVE_AVERAGE = {"classification": 1.4, "regression": 1.2}
#: A thin region may have too few rows for its errors to pass. It stands out if its epistemic
#: uncertainty is this many times the rest's, and this share of the mean loss of all rows.
_MORE_IGNORANCE, _MUCH_IGNORANCE = 3, 0.3
#: That takes so many checking rows, since the outermost few of any column are little known.
_THIN_ROWS = 15
#: A blind spot is chosen where this share of the class is missed. The checking rows must then
#: catch it at most so often as elsewhere.
_MISSED, _BLIND = 0.99, 1 / 3
#: A search ends once this many of its rules have failed their test.
_FAILURES = 2
#: Values are capped at this quantile, so that a few wild ones make no segment.
_CAP = 0.995
#: More rows than this choose no better rules.
_CHOOSING_ROWS = 20_000


def find_segments(
    model: Any,
    X: Any,
    y: Any,
    *,
    held_out: HeldOut | None = None,
    max_segments: int = 5,
    groups: Any = AUTO,
    time: Any = AUTO,
    cv: Any = None,
    classes: Sequence[Any] | None = None,
    target_name: str | None = None,
    seed: int = 0,
) -> Segments:
    """Find short rules for the rows on which a model does badly, and say what would help each.

    Half of the held-out rows choose the rules. The other half confirms them and gives their
    figures. Subjects, duplicates and stretches of time are not parted.

    Parameters
    ----------
    model : estimator
        From ``make_model``. It is cloned, and never fitted itself.
    X : DataFrame or array of shape (rows, features)
        In raw units. Rules may name any column but those of subjects and times.
    y : array-like of shape (rows,)
        Class labels, or numbers in regression.
    held_out : HeldOut, optional
        ``out_of_fold``'s result on these rows, with the default measure. Nothing is then fitted
        again, and ``X`` may have other columns than the model.
    max_segments : int, default 5
        The most segments to report.
    groups, time, cv, classes : optional
        As for ``out_of_fold``.
    target_name : str, optional
        The name of the predicted column, with which sentences explain labels such as 1 or "yes".
    seed : int, default 0
        Fixes the folds and the halves. With ``held_out``, its own seed does.

    Returns
    -------
    Segments
        The segments, the most important first; none if nothing stands out.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({"age": rng.integers(18, 90, 2000), "dose": rng.normal(size=2000)})
    >>> y = (X.dose > 0) ^ (rng.random(2000) < np.where(X.age >= 70, 0.4, 0.02))
    >>> worst = ev.find_segments(uq.make_model("forest"), X, y).segments[0]
    >>> worst.rule, worst.advice, int(worst.contains(X).sum()) == worst.rows
    ('age ≥ 70', 'Find a new feature', True)
    """
    check_count("max_segments", max_segments, 1)
    given = {"groups": groups, "time": time, "cv": cv, "classes": classes, "seed": seed}
    held_out = held_out_for(model, X, y, held_out, **given)
    if held_out.measure != ("entropy" if held_out.classes else "variance"):
        raise InputError(f"Segments need the default measure, not {held_out.measure!r}.")
    frame = as_frame(X)
    frame = frame.drop(columns=[held_out.scheme.group, held_out.scheme.time], errors="ignore")
    finder = _Finder(Outcomes(held_out, frame))
    segments, rest = finder.segments(max_segments)
    spot, seen = finder.blind_spot(), finder.outcomes
    checking = np.zeros(len(frame), bool)
    checking[seen.positions[seen.checks]] = True
    checked, units = int(checking.sum()), len(np.unique(seen.units[seen.checks]))
    shared = int((sum(each.contains(seen.X) for each in segments) > np.ones(len(seen.y))).sum())
    return Segments(
        task=held_out.task,
        segments=segments,
        blind_spot=spot and sentences.of_blind_spot(spot, target_name),
        checking=checking,
        rest=pd.Series(rest),
        sentence=sentences.headline(segments, held_out.task, units, bool(seen.errors.any())),
        notes=sentences.method(len(finder.choosing), checked, shared),
    )


def _capped(values: Array) -> Array:
    capped = np.minimum(values, np.quantile(values, _CAP))
    return capped / capped.max() if capped.any() else values


class _Finder:
    def __init__(self, outcomes: Outcomes) -> None:
        self.outcomes, self.task = outcomes, outcomes.held_out.task
        choosing = np.flatnonzero(~outcomes.checks)
        self.choosing = choosing[:: -(-len(choosing) // _CHOOSING_ROWS)]
        self.errors = _capped(outcomes.errors)
        self.ignorance = _capped(np.maximum(outcomes.found.epistemic, 0))

    def segments(self, most: int) -> tuple[list[Segment], dict[str, Any]]:
        """Return the segments, and the figures of the rest."""
        seen, rows = self.outcomes, self.choosing
        search = Search(seen.X.iloc[rows], [self.errors[rows], self.ignorance[rows]])
        found: dict[Rule, Array] = {}
        rest = np.ones(len(seen.y), bool)
        # Ignorance outlines a thin region more sharply than its few errors do, so it goes first.
        for values, tests, count in (
            (self.ignorance, [self._is_thin, self._errs_more], 1),
            (self.errors, [self._errs_more], most),
            (self.ignorance, [self._is_thin], 1),
        ):
            failed: list[Array] = []
            limit = min(len(found) + count, most)
            while len(found) < limit and len(failed) < min(count, _FAILURES):
                open_ = rest & ~np.any(failed, axis=0)
                least = _ABOVE_AVERAGE[self.task] * values[rows].mean() * bool(found)
                limits = Limits([inside[rows] for inside in found.values()], least)
                if not (conditions := search.best(values[rows], open_[rows], limits)):
                    break
                inside = (rule := Rule(tuple(conditions))).contains(seen.X)
                if all(
                    test(inside & rest & seen.checks, ~inside & rest & seen.checks)
                    for test in tests
                ):
                    found[rule], rest = inside, rest & ~inside
                else:
                    failed.append(inside)
        segments = [self._segment(rule, inside, rest) for rule, inside in found.items()]
        segments.sort(key=lambda s: (not s.errs_more, s.rows * (s.rest_error - s.error)))
        return segments, self._figures(rest)

    def _is_higher(self, values: Array, own: Array, other: Array) -> bool:
        both = own | other
        if min(own.sum(), other.sum()) < MIN_ROWS / 2:
            return False
        return p_higher_by_units(values[both], own[both], self.outcomes.units[both]) < _ALPHA

    def _errs_more(self, own: Array, other: Array) -> bool:
        wrong = self.outcomes.errors
        return self._is_higher(self.errors, own, other) and bool(
            wrong[own].mean()
            > max(_MORE_ERRORS[self.task] * wrong[other].mean(), wrong[self.outcomes.checks].mean())
        )

    def _is_thin(self, own: Array, other: Array) -> bool:
        seen = self.outcomes
        if not (self._is_higher(self.ignorance, own, other) and seen.lacks_knowledge(own, other)):
            return False
        here, there = (seen.found.epistemic[rows].mean() for rows in (own, seen.checks & ~own))
        if own.sum() < _THIN_ROWS and not self._errs_more(own, other):
            return False
        return bool(here > max(_MORE_IGNORANCE * there, _MUCH_IGNORANCE * seen.losses.mean()))

    def _error(self, errors: Array, rows: Array) -> float:
        checked = errors[rows & self.outcomes.checks]
        return float(checked.mean()) if len(checked) else np.nan

    def _figures(self, rows: Array) -> dict[str, Any]:
        seen = self.outcomes
        found = seen.found.take(rows & seen.checks if seen.checks.any() else rows)
        return {
            "rows": int(rows.sum()),
            "share": float(rows.mean()),
            "error": self._error(seen.errors, rows),
            "aleatoric": float(found.aleatoric.mean()),
            "epistemic": float(found.epistemic.mean()),
        }

    def _segment(self, rule: Rule, inside: Array, rest: Array) -> Segment:
        seen = self.outcomes
        own, other = (
            side.sum() * seen.errors[side & seen.checks].mean() for side in (inside, ~inside)
        )
        segment = Segment(
            conditions=rule.conditions,
            checked=int((inside & seen.checks).sum()),
            error_share=float(own / (own + other)) if own else 0.0,
            rest_error=self._error(seen.errors, rest),
            expected_error=self._error(seen.expected, inside),
            errs_more=self._errs_more(inside & seen.checks, rest & seen.checks),
            remedy=seen.remedy(inside, rest),
            **self._figures(inside),
        )
        return sentences.described(segment, self.task, self._figures(rest)["epistemic"])

    def blind_spot(self) -> BlindSpot | None:
        seen, classes = self.outcomes, self.outcomes.held_out.classes
        if not (classes and len(rare := rare_classes(np.bincount(seen.y)))):
            return None
        of_class = seen.y == rare[0]
        rows = np.flatnonzero(of_class & ~seen.checks)[:_CHOOSING_ROWS]
        if len(rows) < 2 * MIN_ROWS:
            return None
        missed, limits = seen.errors[rows], Limits(least_mean=_MISSED)
        if not (conditions := Search(seen.X.iloc[rows], [missed]).best(missed, rows >= 0, limits)):
            return None
        inside = Rule(tuple(conditions)).contains(seen.X)
        own, other = (of_class & seen.checks & side for side in (inside, ~inside))
        if not self._is_higher(seen.errors, own, other):
            return None
        caught, recall = int((seen.errors[own] == 0).sum()), float(1 - seen.errors[other].mean())
        if caught > _BLIND * recall * own.sum():
            return None
        counts = int((of_class & inside).sum()), int(own.sum()), caught
        return BlindSpot(tuple(conditions), classes[rare[0]], *counts, recall)
