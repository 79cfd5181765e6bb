"""A batch in words. Every figure is read from the result that the words go with."""

from dataclasses import replace

from ....measures import MEASURES
from ....wording import (
    amount,
    counted,
    joined,
    listed,
    number,
    pair,
    percent,
    percents,
    plus_minus,
    quoted,
)
from ...validation.cross_validation import HeldOut
from ...validation.quality_sentences import which_class
from .results import Batch

#: With fewer new rows than this, raising no alarm says little.
_FEW_ROWS = 50
_NAMED_COLUMNS = 5
#: A bias of this share of the RMSE is three standard errors even on so few rows.
_BIASED = 0.4


def described(batch: Batch, held_out: HeldOut, target: str | None) -> Batch:
    unit = MEASURES[held_out.measure].unit if held_out.classes else plus_minus()
    figures = batch.figures
    changes = [
        "{} {} against {}".format(
            kind, *(amount(v, unit) for v in figures.loc[kind, ["new", "promised"]])
        )
        for kind in ("aleatoric", "epistemic")
    ]
    sentences = [
        "Of the new rows {} are unfamiliar, against {} of {}.".format(
            *map(percent, figures.loc["unfamiliar", ["new", "promised"]]), held_out.scheme.rows
        ),
        f"Their uncertainty: {', '.join(changes)}.",
        *_of_labels(batch, bool(held_out.classes), target),
    ]
    notes = _of_categories(batch)
    notes += [batch.target.sentence] if batch.target else []
    if (
        batch.bias
        and batch.labelled >= _FEW_ROWS
        and abs(batch.bias) > _BIASED * figures["new"]["RMSE"]
    ):
        side = "high" if batch.bias > 0 else "low"
        notes.append(f"Predictions are {number(abs(batch.bias))} too {side} on average.")
    if batch.repeated:
        notes.append(
            f"{counted(batch.repeated, 'labelled row')} of the training table came again; such "
            "rows would flatter the model, so their errors are not counted."
        )
    return replace(batch, headline=_headline(batch), sentences=tuple(sentences), notes=tuple(notes))


def _headline(batch: Batch) -> str:
    rows, worse = len(batch.assessment.total), batch.figures["worse"]
    which = f"the {rows:,} new rows" if rows > 1 else "the new row"
    if not batch.alarm and rows < _FEW_ROWS:
        return f"Nothing in {which} raises an alarm, but so few could show only a large change."
    if not batch.alarm:
        kept = ", and the model does about as well as promised" * (batch.labelled >= _FEW_ROWS)
        return f"The {rows:,} new rows look like the training rows{kept}."
    signs = []
    if batch.shifts:
        names = [quoted(name) for name in batch.columns]
        names[3:] = [f"{len(names) - 3:,} more"] * (len(names) > 3)
        signs.append(f"{joined(names)} changed")
    if worse["unfamiliar"]:
        share = f"{percent(batch.unfamiliar)} are" if rows > 1 else "something is"
        signs.append(f"{share} unfamiliar")
    elif worse[["aleatoric", "epistemic"]].any():
        signs.append("the model is less sure")
    if worse.drop(["unfamiliar", "aleatoric", "epistemic"]).any():
        signs.append("the model does worse than promised")
    return f"In {which}, {'; '.join(signs)}."


def _of_labels(batch: Batch, has_classes: bool, target: str | None) -> list[str]:
    if not batch.labelled:
        return []

    def compared(name: str) -> tuple[str, str]:
        new, promised, is_worse = batch.figures.loc[name, ["new", "promised", "worse"]]
        here, there = (pair if name == "RMSE" else percents)(new, promised)
        return here, f"{'clearly worse than' if is_worse else 'against'} the {there} promised"

    name = "accuracy" if has_classes else "RMSE"
    sentences = [
        "On {} with a label, {} is {}, {}.".format(
            counted(batch.labelled, "row"), name, *compared(name)
        )
    ]
    if "recall" in batch.figures.index:
        here, there = compared("recall")
        sentences.append(f"It catches {here} of rows {which_class(batch.rare, target)}, {there}.")
    sets = "Sets" if has_classes else "Intervals"
    return [*sentences, "{} hold the truth for {}, {}.".format(sets, *compared("coverage"))]


def _of_categories(batch: Batch) -> list[str]:
    columns = [
        f"{listed(counts.index, 3)} in {quoted(name)} ({counted(counts.sum(), 'row')})"
        for name, counts in batch.new_categories.items()
    ]
    if len(columns) > _NAMED_COLUMNS:
        columns[_NAMED_COLUMNS:] = [f"others in {counted(len(columns) - _NAMED_COLUMNS, 'column')}"]
    return [f"New categories: {'; '.join(columns)}."] if columns else []
