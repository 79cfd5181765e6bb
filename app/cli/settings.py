"""From a command's options, and any saved scene, to the analysis that it works on."""

import argparse
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from uqcore import InputError, make_model
from uqcore.data.reading import ReadOptions, content_of
from uqcore.wording import listed, number, quoted

from ..state.analysis import Analysis
from ..state.decisions import NO_REVIEW
from ..state.formats import from_file
from ..state.scene import PLACES, RANGES, Scene
from ..state.sources import SAMPLES, UPLOAD, Fingerprint, Upload

#: Costs are relative, so one that is given is not set against the app's example values.
_UNSAID_COSTS = {"error_cost": 1.0, "review_cost": NO_REVIEW}
#: What an option resets in a saved scene, if it differs from the scene's own.
_DEPENDENT = {
    "target": ("task", "features", "painted", "erased", "blank"),
    "model": ("variant", "members"),
}


def analysis_of(args: argparse.Namespace) -> tuple[Analysis, list[str]]:
    """Options that are named like settings set them. One that does not apply is refused.

    It comes with notes on what was left out of a saved scene.
    """
    given = {key: value for key, value in vars(args).items() if key in PLACES and value is not None}
    for name in given.keys() & RANGES.keys():
        _check_range(f"--{name.replace('_', '-')}", given[name], name)
    scene, upload, notes = _scene_and_table(args.file, getattr(args, "scene", None))
    for key, dependent in _DEPENDENT.items():
        if key in given and scene[key] not in (None, given[key]):
            scene = scene.but(**Scene().settings(dependent))
    keep = [name for name in scene.data.keep if name != given.get("target")] + args.keep
    given |= {"reading": _reading(scene.data.reading, args), "keep": tuple(keep)}
    analysis = Analysis.of(scene.but(**given), upload)
    make_model(analysis.model.family, analysis.data.task)
    offered = analysis.model.measures_of(analysis.model.family)
    if "measure" in given and args.measure not in offered:
        raise InputError(
            f"The measure {args.measure!r} does not apply here. Choose from {', '.join(offered)}."
        )
    return _with_rule(analysis, given, getattr(args, "cost", [])), notes


def _scene_and_table(file: str | None, saved: str | None) -> tuple[Scene, Upload | None, list[str]]:
    if not (file or saved):
        raise InputError("Give a FILE, or a --scene that holds its table.")
    upload = Upload(Path(file).name, content_of(file)) if file else None
    if not saved:
        return Scene.of(UPLOAD), upload, []
    scene, table = from_file(content_of(saved), resolved=True)
    if upload is None and isinstance(table, Fingerprint):
        raise InputError(
            f"The scene does not hold its table. Give {table.name}, or one like it, as FILE."
        )
    if upload is None:
        return scene, table if isinstance(table, Upload) else None, []
    own = table.fingerprint if isinstance(table, Upload) else table
    if own and own.sha256 == upload.fingerprint.sha256:
        return scene, upload, []
    if not table and scene.data.source not in SAMPLES:
        return scene.on(UPLOAD), upload, ["The scene is of a toy world: its model and rule apply."]
    note = "The scene's painted and erased rows belong to another table, and are left out."
    hold = None if isinstance(scene.view.hold, int) else scene.view.hold
    cleared = scene.but(source=UPLOAD, hold=hold, window=(), **Scene().canvas)
    return cleared, upload, [note] * any(scene.canvas.values())


def _reading(saved: ReadOptions, args: argparse.Namespace) -> ReadOptions:
    given = {each.name: getattr(args, each.name) for each in fields(ReadOptions)}
    given["kinds"] = (*saved.kinds, *given["kinds"])
    return replace(saved, **{name: value for name, value in given.items() if value is not None})


def _with_rule(analysis: Analysis, given: dict[str, Any], costs: list[list[str]]) -> Analysis:
    """Costs that are given add to those of a saved scene that decides by costs."""
    if not (costs or given.keys() & _UNSAID_COSTS.keys()):
        return analysis.but(rule="share") if "share" in given else analysis
    if "share" in given:
        raise InputError("Give --share or costs, not both: the costs decide what is handed over.")
    own, saved = tuple(_error_cost(analysis, *cost) for cost in costs), analysis.scene.decision
    if saved.rule == "costs":
        return analysis.but(error_costs=(*saved.error_costs, *own))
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
