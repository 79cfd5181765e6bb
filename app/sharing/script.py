"""A short program that reproduces a scene's numbers with ``uqcore`` alone."""

from pprint import pformat
from typing import Any

from ..state.analysis import Analysis
from ..state.data import REFERENCE_ROWS
from ..state.row_values import row_pass


def table_name(analysis: Analysis) -> str:
    """The file that the script expects beside it."""
    return (
        analysis.data.upload.name if analysis.data.upload else f"{analysis.scene.data.source}.csv"
    )


def _keywords(values: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in values.items())


def script(analysis: Analysis) -> str:
    """Users' text enters only as the ``repr`` of a string."""
    data, model, settings = analysis.data, analysis.model, analysis.scene.data
    imports, lines = ["import uqcore as uq"], []
    if data.world:
        lines += [
            f"world = uq.WORLDS[{settings.source!r}]",
            f"data = world.sample({settings.rows}, {settings.noise}, {settings.balance}, "
            f"seed={settings.seed})",
        ]
    else:
        imports.append("from uqcore.data.roles import prepare")
        given = _keywords({k: v for k, v in vars(settings.reading).items() if v not in (None, ())})
        roles = _keywords({"keep": settings.keep} | data.split_choices)
        lines += [
            f"table = uq.read_table({table_name(analysis)!r}{given})",
            f"data = prepare(table, {data.target!r}, {data.task!r}{roles})",
        ]
    rows, fit, classes = "data.X", "", f", classes={data.classes!r}" * bool(data.classes)
    if data.world:
        fit += _keywords(data.splitting)
    if settings.features is not None:
        imports = ["from dataclasses import replace\n", *imports]
        imports.append("from uqcore.data.features import Feature, FeatureSet, add_noise")
        reference = (
            f"add_noise(world.sample({REFERENCE_ROWS}, {settings.noise}).X, features)"
            if data.world
            else "data.X"
        )
        lines += [
            f"features = {pformat(list(settings.features))}",
            f"data = replace(data, X=add_noise(data.X, features, seed={settings.seed}))",
            f"design = FeatureSet(features, {reference})",
        ]
        rows = "design(data.X)"
    if data.is_edited:
        imports.append("from uqcore.data.editing import edit")
        if not data.classes:
            known = f"world.sample({REFERENCE_ROWS}, {settings.noise})" if data.world else "data"
            lines.append(f"reference_y = {known}.y")
            fit += ", reference_y=reference_y"
        lines += [
            f"reference = {rows}",
            f"painted = {pformat([tuple(point) for point in settings.painted], compact=True)}",
            f"erased = {pformat(settings.erased, compact=True)}",
            f"data = edit(data, painted, erased, blank={settings.blank})",
        ]
        fit += ", reference=reference"
    imports.append("from uqcore.scales import averages")
    lines += [
        f"X = {rows}",
        "",
        f"model = uq.make_model({analysis.model.family!r}{_keywords(model.parameters)})",
    ]
    if row_pass(analysis):
        imports.append("from uqcore.evaluation import out_of_fold")
        given = _keywords({"measure": model.measure, "seed": settings.seed})
        lines += [
            f"held = out_of_fold(model, X, data.y{classes}{given}, **data.structure.keywords)",
            "u = held.assessment.take(held.measured)",
        ]
    else:
        sample = f"[::{model.stride}]" * (model.stride > 1)
        lines += [
            f"model.fit(X, data.y{classes}{fit})",
            f"u = model.uncertainty(X{sample}, {model.measure!r})",
        ]
    lines += [
        "for kind, mean in averages(u, data.task).items():",
        '    print(f"{kind}: {mean:.6g}")',
    ]
    about = '"""Prints the mean uncertainties that Uncertainty Explorer shows above its maps."""'
    return "\n".join([about, "", *imports, "", *lines, ""])
