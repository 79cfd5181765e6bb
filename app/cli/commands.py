"""The commands that need no browser."""

import argparse
from dataclasses import fields
from functools import partial
from pathlib import Path

import pandas as pd

from uqcore import InputError, make_model
from uqcore.data.reading import ReadOptions, content_of
from uqcore.data.writing import write_csv
from uqcore.evaluation import quality
from uqcore.wording import counted, listed, number, quoted

from .. import captions
from ..sharing import experiments, scored_rows
from ..sharing.document import document, drawings
from ..sharing.report import report
from ..state import evaluations
from ..state.analysis import Analysis
from ..state.decisions import NO_REVIEW
from ..state.scene import PLACES, RANGES, Scene
from ..state.sources import UPLOAD, Upload
from .output import output_file, tell, tell_progress

_UNITS = (
    "The columns total, aleatoric and epistemic are variances. total_sd, aleatoric_sd and "
    "epistemic_sd are their square roots, in the target's unit."
)
#: Costs are relative, so one that is given is not set against the app's example values.
_UNSAID_COSTS = {"error_cost": 1.0, "review_cost": NO_REVIEW}
_assessing = partial(tell_progress, "Assessing held-out rows")


def _analysis(args: argparse.Namespace) -> Analysis:
    """Options that are named like settings set them. One that does not apply is refused."""
    given = {key: value for key, value in vars(args).items() if key in PLACES and value is not None}
    for name in given.keys() & RANGES.keys():
        _check_range(f"--{name.replace('_', '-')}", given[name], name)
    reading = ReadOptions(**{f.name: getattr(args, f.name) for f in fields(ReadOptions)})
    scene = Scene.of(UPLOAD, **given | {"reading": reading, "keep": tuple(args.keep)})
    analysis = Analysis.of(scene, Upload(Path(args.file).name, content_of(args.file)))
    make_model(analysis.model.family, analysis.data.task)
    offered = analysis.model.measures_of(analysis.model.family)
    if "measure" in given and scene.model.measure not in offered:
        raise InputError(
            f"The measure {args.measure!r} does not apply here. Choose from {', '.join(offered)}."
        )
    costs = getattr(args, "cost", [])
    if not (costs or given.keys() & {"error_cost", "review_cost"}):
        return analysis
    if "share" in given:
        raise InputError("Give --share or costs, not both: the costs decide what is handed over.")
    own = tuple(_error_cost(analysis, *cost) for cost in costs)
    usual = {name: given.get(name, cost) for name, cost in _UNSAID_COSTS.items()}
    return analysis.but(rule="costs", error_costs=own, **usual)


def _check_range(option: str, value: float, setting: str) -> None:
    low, high = RANGES[setting]
    if not low <= value <= high:
        raise InputError(f"{option} must be from {number(low)} to {number(high)}.")


def _error_cost(analysis: Analysis, true: str, predicted: str, cost: str) -> tuple[str, str, float]:
    names = [str(name) for name in analysis.data.classes]
    if not names:
        raise InputError("--cost is for classes. In regression, give --error-cost.")
    for name in (true, predicted):
        if name not in names:
            raise InputError(f"--cost names {quoted(name)}, but the classes are {listed(names)}.")
    if true == predicted:
        raise InputError("--cost is for an error, so TRUE and PREDICTED must differ.")
    amount = float(pd.to_numeric(cost, errors="coerce"))
    _check_range("The COST of --cost", amount, "error_cost")
    return true, predicted, amount


def _account(analysis: Analysis) -> None:
    """Said only once all input has been checked, so that a mistake gets its line alone."""
    for note in captions.reading_notes(analysis):
        tell(note)
    data = analysis.data
    tell(f"Predicting {data.target!r} ({data.task}) from {counted(data.X.shape[1], 'feature')}.")


def score(args: argparse.Namespace) -> None:
    with output_file(args.output, args.file, args.predict) as file:
        analysis = _analysis(args)
        table, summary = (
            _score_new(analysis, args.predict) if args.predict else _score_own(analysis)
        )
        tell(summary)
        if not analysis.data.classes:
            tell(_UNITS)
        write_csv(table, file)


def _scorer(analysis: Analysis, rules: scored_rows.Rules | None) -> scored_rows.Scorer:
    for rule in rules or ():
        tell(rule.sentence)
    return scored_rows.Scorer(analysis, rules, plain_names=True)


def _score_own(analysis: Analysis) -> scored_rows.Scored:
    job = evaluations.held_out(analysis)
    _account(analysis)
    held_out = job.finish(_assessing)
    for note in (*held_out.notes, quality(held_out, analysis.data.target).sentence):
        tell(note)
    return _scorer(analysis, scored_rows.rules_of(analysis, held_out)).own(held_out)


def _score_new(analysis: Analysis, path: str) -> scored_rows.Scored:
    new = scored_rows.read_new(analysis, path)
    features = scored_rows.features_of(analysis, new)
    _account(analysis)
    for note in new.notes:
        tell(f"{path}: {note}")
    rules, why_not = scored_rows.rules_for_new_rows(analysis, _assessing)
    if why_not:
        tell(why_not)
    scorer = _scorer(analysis, rules)
    tell(f"{captions.fitted_on(analysis)} Scoring {counted(len(features), 'new row')}.")
    return scorer.new(new, features)


def write_report(args: argparse.Namespace) -> None:
    with output_file(args.output, args.file) as file:
        analysis = _analysis(args)
        _account(analysis)
        job = report(analysis, args.include_rows)
        while not (draft := job.advance(1)).html:
            tell_progress(draft.doing, job.fraction)
        file.write(draft.html.encode())


def _show(table: pd.DataFrame) -> None:
    print(table.to_string(index=False, float_format="{:.3f}".format))


def rejection(args: argparse.Namespace) -> None:
    with output_file(args.output, args.file) as file:
        analysis = _analysis(args)
        _account(analysis)
        table, chart = experiments.rejection(analysis, tell_progress)
        _show(table)
        if args.output:
            file.write(document("Forest against DropConnect", drawings(chart)).encode())


def scoreboard(args: argparse.Namespace) -> None:
    _show(experiments.scoreboard(args.worlds, tell_progress))
