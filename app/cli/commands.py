"""The commands that need no browser."""

import argparse
from functools import partial

import pandas as pd

from uqcore.data.writing import write_csv
from uqcore.evaluation import quality
from uqcore.wording import counted

from .. import captions
from ..captions.decisions import handed_over
from ..sharing import experiments, scored_rows
from ..sharing.document import document, drawings
from ..sharing.report import report
from ..state import evaluations, new_rows
from ..state.analysis import Analysis
from .output import output_file, tell, tell_progress
from .settings import analysis_of

_UNITS = (
    "The columns total, aleatoric and epistemic are variances. total_sd, aleatoric_sd and "
    "epistemic_sd are their square roots, in the target's unit."
)
_assessing = partial(tell_progress, "Assessing held-out rows")


def _account(analysis: Analysis, notes: list[str]) -> None:
    """Said only once all input has been checked, so that a mistake gets its line alone."""
    data = analysis.data
    for note in (*notes, *([] if data.world else captions.reading_notes(analysis))):
        tell(note)
    tell(f"Predicting {data.target!r} ({data.task}) from {counted(data.X.shape[1], 'feature')}.")


def score(args: argparse.Namespace) -> None:
    with output_file(args.output, args.file, args.scene, args.predict) as file:
        analysis, notes = analysis_of(args)
        table, summary = (
            _score_new(analysis, args.predict, notes)
            if args.predict
            else _score_own(analysis, notes)
        )
        tell(summary)
        if not analysis.data.classes:
            tell(_UNITS)
        write_csv(table, file)


def _scorer(analysis: Analysis, rules: scored_rows.Rules | None) -> scored_rows.Scorer:
    for rule in rules or ():
        tell(rule.sentence)
    return scored_rows.Scorer(analysis, rules, plain_names=True)


def _score_own(analysis: Analysis, notes: list[str]) -> scored_rows.Scored:
    job = evaluations.held_out(analysis)
    _account(analysis, notes)
    held_out = job.finish(_assessing)
    for note in (*held_out.notes, quality(held_out, analysis.data.target).sentence):
        tell(note)
    return _scorer(analysis, scored_rows.rules_of(analysis, held_out)).own(held_out)


def _score_new(analysis: Analysis, path: str, notes: list[str]) -> scored_rows.Scored:
    new = new_rows.conformed(analysis, new_rows.read_new(analysis, path))
    _account(analysis, notes)
    for note in filter(None, [*new.reading.notes, new.unused_targets]):
        tell(f"{path}: {note}")
    rules, why_not = scored_rows.rules_for_new_rows(analysis, _assessing)
    if why_not:
        tell(why_not)
    scorer = _scorer(analysis, rules)
    tell(f"{captions.fitted_on(analysis)} Scoring {counted(len(new.inputs), 'new row')}.")
    found = new_rows.assess(analysis, new.inputs)
    if rules:
        batch = new_rows.check(analysis, evaluations.held_out(analysis).advance(), new, found)
        for line in (
            batch.headline,
            *(shift.sentence for shift in batch.shifts),
            *batch.sentences,
            *batch.notes,
        ):
            tell(line)
        tell(handed_over(rules[0], found.assessment))
    return scorer.new(new, found)


def write_report(args: argparse.Namespace) -> None:
    with output_file(args.output, args.file, args.scene) as file:
        analysis, notes = analysis_of(args)
        _account(analysis, notes)
        job = report(analysis, args.include_rows)
        while not (draft := job.advance(1)).html:
            tell_progress(draft.doing, job.fraction)
        file.write(draft.html.encode())


def _show(table: pd.DataFrame) -> None:
    print(table.to_string(index=False, float_format="{:.3f}".format))


def rejection(args: argparse.Namespace) -> None:
    with output_file(args.output, args.file) as file:
        analysis, notes = analysis_of(args)
        _account(analysis, notes)
        table, chart = experiments.rejection(analysis, tell_progress)
        _show(table)
        if args.output:
            file.write(document("Forest against DropConnect", drawings(chart)).encode())


def scoreboard(args: argparse.Namespace) -> None:
    _show(experiments.scoreboard(args.worlds, tell_progress))
