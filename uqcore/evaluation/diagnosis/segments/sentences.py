"""Segments in words. Every figure is read from the result that the words go with."""

from dataclasses import replace

import numpy as np

from ....results import Task
from ....scales import readable
from ....wording import counted, decimals, pair, percent, percents
from ...validation.quality_sentences import which_class
from .results import BlindSpot, Segment

ADVICE = {
    "rows": "Collect more rows like these",
    "features": "Find a new feature",
    "labels": "Check these labels",
    "model": "Try another model",
    "unclear": "Too early to say",
}
_REASONS = {
    "rows": "The model has seen too few rows like these to know them.",
    "features": "Rows that look alike end differently here, which more rows will not change.",
    "model": "There is a pattern here that the model misses: a small forest finds it.",
    "unclear": "There are too few rows to tell whether noise or a lack of knowledge is to blame.",
}
#: From this ratio on, a segment's ignorance is worth quoting.
_TIMES = 1.2
#: With fewer checking rows, subjects or stretches of time, finding no segment says little.
_FEW_UNITS = 250


def described(segment: Segment, task: Task, rest_epistemic: float) -> Segment:
    has_classes = task == "classification"
    here, there = (percents if has_classes else pair)(segment.error, segment.rest_error)
    expected = percent(segment.expected_error) if has_classes else ""
    times = readable(np.array(segment.epistemic / (rest_epistemic or np.inf)), task)
    if segment.remedy == "rows" and times >= _TIMES:
        reason = (
            "More rows would remove part of this: the model's lack of knowledge is "
            f"{times:,.{decimals(float(times), 2)}f} times that elsewhere."
        )
    elif segment.remedy != "labels":
        reason = _REASONS[segment.remedy]
    elif has_classes:
        reason = f"The model is sure, yet wrong: it expects only {expected} errors here."
    else:
        reason = "The model is sure, yet wrong: most values are close, but a few are far off."
    errors = f"is wrong on {here} of them" if has_classes else f"is off by {here} on average"
    against = "against" if segment.errs_more else "which is not clearly more than"
    advice = ADVICE[segment.remedy]
    return replace(
        segment,
        advice=advice,
        reason=reason,
        sentence=f"{_extent(segment, task)} The model {errors}, {against} {there} for rows in no "
        f"segment. {reason} {advice}.",
    )


def _extent(segment: Segment, task: Task) -> str:
    errors = "the errors" if task == "classification" else "the total error"
    return (
        f"Rows where {segment.rule} are {percent(segment.share)} of all rows and carry "
        f"{percent(segment.error_share)} of {errors}."
    )


def headline(segments: list[Segment], task: Task, units: int, has_errors: bool) -> str:
    if segments and segments[0].errs_more:
        return f"{_extent(segments[0], task)} {segments[0].advice}."
    if segments:
        return (
            f"No segment has clearly more errors, but the model knows little about rows where "
            f"{segments[0].rule}. {segments[0].advice}."
        )
    if not has_errors:
        return "The model makes no error on held-out rows, so no segment stands out."
    if units < _FEW_UNITS:
        return "No segment stands out, but with so few independent rows only a large gap would."
    return "No segment stands out: no short rule finds rows with clearly more errors than the rest."


def of_blind_spot(spot: BlindSpot, target: str | None) -> BlindSpot:
    caught = f"only {spot.caught:,}" if spot.caught else "none"
    return replace(
        spot,
        sentence=f"Where {spot.rule}, the model catches {caught} of {spot.checked:,} checked rows "
        f"{which_class(spot.label, target)}; elsewhere it catches {percent(spot.rest_recall)}.",
    )


def method(chosen_on: int, checked_on: int, shared: int) -> tuple[str, ...]:
    return (
        f"Rules are chosen on {counted(chosen_on, 'held-out row')}; their errors and "
        f"uncertainties are measured on {checked_on:,} others.",
        *[f"Segments overlap in {counted(shared, 'row')}."] * bool(shared),
    )
