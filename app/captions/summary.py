"""Findings for a reader who knows no statistics."""

import numpy as np
import pandas as pd

from uqcore import evaluation as ev
from uqcore.evaluation.diagnosis.suspect_labels import SUSPECT_DISTANCE, SUSPECT_ODDS
from uqcore.evaluation.metrics import absolute_errors
from uqcore.evaluation.validation.quality_sentences import worst_first
from uqcore.results import Array
from uqcore.wording import counted, listed, number, pair, percent, percents, quoted, shortened

from ..plot.held_out import GROUPS
from ..state.analysis import Analysis

_NAME = 40  # letters of the target's name that fit a title
#: Suspect labels are bunched if this many subjects have most of them, and so many each.
_SUBJECTS = 3


def how_good(held_out: ev.HeldOut, target: str) -> tuple[str, str]:
    """A title, and a line that puts it in proportion."""
    found, name = ev.quality(held_out, target), quoted(target, _NAME)
    if held_out.classes:
        title, line = _of_classes(found, target)
        is_better = _leads_with_recall(found) or found.score > found.baseline_score
    else:
        title, line = _of_values(held_out, name)
        is_better = found.score < found.baseline_score
    rows = "rows that it had not seen" if held_out.scheme == ev.Scheme() else held_out.scheme.rows
    line += f" Tested on {found.rows:,} {rows}."
    if found.learned and is_better:
        return title, line
    if is_better and not _leads_with_recall(found):
        few = "periods" if held_out.scheme.is_forward else "independent rows"
        return title, f"{line} With so few {few}, its lead could be luck."
    return f"The model has not been shown to beat guessing {name}", f"{title}. {line}"


def _leads_with_recall(found: ev.Quality) -> bool:
    return bool(found.rare) and len(found.by_class) == 2


def _of_classes(found: ev.Quality, target: str) -> tuple[str, str]:
    ours, plain = percents(found.score, found.baseline_score)
    guess = f"guessing the most common outcome is right for {plain}."
    if not _leads_with_recall(found):
        title = f"The model predicts {quoted(target, _NAME)} correctly for {ours} of rows"
        worst, line = worst_first(found.by_class)[:1], f"Always {guess}"
        if len(found.by_class) > 2 and worst["missed"].item():
            name, recall = quoted(worst.index[0], _NAME), percent(worst["recall"].item())
            line += (
                f" Of {len(found.by_class)} outcomes it is worst at {name}, and catches {recall}."
            )
        return title, line
    rarest = found.by_class.loc[found.rare[0]]
    which = f"where {shortened(target, _NAME)} is {shortened(found.rare[0], _NAME)}"
    line = f"Overall it is right for {ours} of rows, where always {guess}"
    if alarms := int(rarest["caught"] + rarest["false_alarms"]):
        line = (
            f"Of its {counted(alarms, 'alarm')}, {percent(rarest['precision'])} are right. {line}"
        )
    return f"The model catches {percent(rarest['recall'])} of rows {which}", line


def _of_values(held_out: ev.HeldOut, name: str) -> tuple[str, str]:
    measured = held_out.measured
    own = absolute_errors(held_out.assessment.take(measured), held_out.y[measured]).mean()
    ours, plain = pair(own, np.sqrt(held_out.baseline_errors[measured]).mean())
    title = f"Predictions of {name} are off by {ours} on average"
    return title, f"Always guessing the mean is off by {plain}."


def error_figure(found: ev.Segments, error: float) -> str:
    return (
        f"{percent(error)} wrong" if found.task == "classification" else f"off by {number(error)}"
    )


def extent(segment: ev.Segment) -> str:
    return f"{percent(segment.share)} of rows, {percent(segment.error_share)} of errors"


def of_suspects(count: int, held_out: ev.HeldOut) -> tuple[str, str]:
    """A finding about the labels that look wrong, and what makes one look so."""
    rows, what = int(held_out.measured.sum()), "label" if held_out.classes else "value"
    how = f"finds another class at least {SUSPECT_ODDS} times as likely"
    if not held_out.classes:
        how = f"misses it by {SUSPECT_DISTANCE} or more of its standard deviations"
    if not count:
        return f"None of the {rows:,} {what}s looks wrong.", ""
    verb = "looks" if count == 1 else "look"
    return (
        f"{count:,} of {counted(rows, what)} {verb} wrong; the least believable come first.",
        f"For each, a model that had not seen the row {how}. An outcome that was merely unlikely "
        "looks the same, so check them at their source.",
    )


def of_groups(groups: pd.DataFrame, name: str, held_out: ev.HeldOut) -> tuple[str, str]:
    """Which group carries the most errors beyond its share, if that is more than chance."""
    errors = groups["rows"] * groups["error"]
    note = f"Measured on all {held_out.scheme.rows}. Small groups vary by chance."
    note += f" The charts show the first {GROUPS} of {len(groups):,}." * (len(groups) > GROUPS)
    if not groups["stands_out"].any():
        return f"By {name}, no group has clearly more errors than the others.", note
    shares, error_shares = (each / each.sum() for each in (groups["rows"], errors))
    at = int((error_shares - shares).where(groups["stands_out"]).argmax())
    return (
        f"Rows where {name} is {groups.index[at]} are {percent(shares.iloc[at])} of all rows and "
        f"carry {percent(error_shares.iloc[at])} of the errors.",
        note,
    )


def doubts_about_suspects(analysis: Analysis, held_out: ev.HeldOut, rows: pd.Index) -> str:
    """Reasons to blame the model for these rows, and not their labels."""
    doubts, subjects = [], analysis.data.rows.structure.groups
    if not ev.quality(held_out).learned:
        doubts.append("The model has not been shown to beat guessing, so this list says little.")
    if subjects is not None:
        most = subjects.iloc[rows].value_counts()[:_SUBJECTS]
        if most.sum() > max(len(rows) / 2, _SUBJECTS * len(most)):
            doubts.append(
                f"{most.sum():,} of these rows are of {listed(most.index)} alone. The model had "
                f"not seen their {quoted(subjects.name)}, so it may well be the one that is wrong."
            )
    return " ".join(doubts)


def on_all_rows(found: ev.Segments, held_out: ev.HeldOut, inside: Array) -> str:
    """A segment's error as a reader would compute it from the rows that are listed."""
    error = absolute_errors(held_out.assessment.take(inside), held_out.y[inside]).mean()
    return f"With those that chose the rule, they are {error_figure(found, error)}."
