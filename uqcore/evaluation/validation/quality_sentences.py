"""A model's quality in words. Every figure is read from the result that the words go with."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from ...wording import counted, number, pair, percent, percents, quoted
from ..metrics import COVERAGE_LEVEL
from .scheme import Scheme

if TYPE_CHECKING:
    from .quality import Quality

_SHORT_LABEL = 3  # characters: "yes", "N" and ">50" say nothing without the target's name
_MAX_NAME = 20  # characters of a label or a target, so that a headline fits on one line
#: Intervals that miss twice as often as they promise are too narrow to go unmentioned.
_POOR_COVERAGE = 1 - 2 * (1 - COVERAGE_LEVEL)
#: Those that miss a tenth as often are too wide, on so many rows that chance is no explanation.
_SLACK_COVERAGE, _SLACK_ROWS = 1 - (1 - COVERAGE_LEVEL) / 10, 50


def describe(found: Quality, scheme: Scheme, target: str | None, closer: bool) -> list[str]:
    """Write the sentences, the headline first. ``closer``: the score clearly beats the baseline."""
    is_accuracy = found.score_name == "accuracy"
    ours, plain = (percents if is_accuracy else pair)(found.score, found.baseline_score)
    guess = "the most common class" if is_accuracy else "the mean"
    against = f"is {ours}, against {plain} for always predicting {guess}."
    if found.rare:
        sentences = [*_rare(found, scheme, target), f"Accuracy {against}"]
    else:
        sentences = [f"On {scheme.rows}, {found.score_name} {against}"]
        if found.shuffled:
            other = (percent if is_accuracy else number)(found.shuffled.score)
            sentences[0] += f" On {scheme.shuffled_rows}, it is {other}."
    return sentences + _verdict(found, closer) + _miscalibration(found)


def _rare(found: Quality, scheme: Scheme, target: str | None) -> list[str]:
    rare = found.by_class[found.by_class.index.isin(found.rare)]
    rows, caught, missed, alarms = found.totals(found.rare).values()
    which = f"of {len(rare)} rare classes" if len(rare) > 1 else which_class(found.rare[0], target)
    sentences = [
        f"On {scheme.rows}, the model catches {caught:,} of {counted(rows, 'row')} {which} and "
        f"misses {missed:,}, with {counted(alarms, 'false alarm')}."
    ]
    # The random split may have scored other rows, so only shares can be compared.
    if found.shuffled and (other := found.shuffled.totals(found.rare))["rows"]:
        here, there = percents(caught / rows, other["caught"] / other["rows"])
        sentences[0] += f" That is {here} caught; on {scheme.shuffled_rows}, it is {there}."
    if len(rare) > 1 and missed:
        worst = worst_first(rare)[:1]
        sentences.append(
            f"Of those classes it does worst on {quoted(worst.index[0])}, with "
            f"{worst['caught'].item():,} of {worst['rows'].item():,} caught."
        )
    return sentences


def worst_first(by_class: pd.DataFrame) -> pd.DataFrame:
    """Sort classes by the share that is missed, and equals by their rows."""
    return by_class.sort_values(["recall", "rows"], ascending=[True, False])


def which_class(label: Any, target: str | None) -> str:
    """Name a class, to follow "rows"."""
    is_word = isinstance(label, str) and any(map(str.isalpha, label))
    name = quoted(label, _MAX_NAME) if isinstance(label, str) else str(label)
    speaks = is_word and len(label) > _SHORT_LABEL and label.lower() not in ("true", "false")
    if target and not speaks:
        return f"where {quoted(target, _MAX_NAME)} is {name}"
    return f"of class {name}"


def _verdict(found: Quality, closer: bool) -> list[str]:
    if not found.learned and len(found.periods):
        gains = found.periods["score"] - found.periods["baseline_score"]
        wins = int((gains > 0 if found.score_name == "accuracy" else gains < 0).sum())
        record = f"It beats guessing in {wins} of {counted(len(gains), 'period')}"
        if wins == len(gains):
            return [f"{record}, but so few periods cannot rule out luck."]
        return [f"{record}, which does not show that it learned anything lasting."]
    if not found.learned:
        return ["These rows do not show that the model learned anything: distrust its maps."]
    if not closer:
        return [
            f"Its {found.score_name} is not clearly better than guessing, but its log loss is, so "
            "it learned something."
        ]
    return []


def _miscalibration(found: Quality) -> list[str]:
    if found.coverage is not None and found.coverage < _POOR_COVERAGE:
        return [
            f"Its own {COVERAGE_LEVEL:.0%} intervals hold only {percent(found.coverage)} of these "
            "rows: it is surer than it should be."
        ]
    if (found.coverage or 0) >= _SLACK_COVERAGE and found.rows >= _SLACK_ROWS:
        return [
            f"Its own {COVERAGE_LEVEL:.0%} intervals hold {percent(found.coverage or 0)} of these "
            "rows: it overstates its uncertainty."
        ]
    if found.learned and found.log_loss > found.baseline_log_loss:
        return ["Yet its log loss is worse than guessing: distrust how sure it says it is."]
    return []
