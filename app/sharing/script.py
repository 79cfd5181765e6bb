"""A short program that reproduces a scene's numbers with ``uqcore`` alone."""

from pprint import pformat

from ..scenes.stage import Stage


def table_name(stage: Stage) -> str:
    """The file that the script expects beside it."""
    return stage.upload.name if stage.upload else f"{stage.scene.source}.csv"


def script(stage: Stage) -> str:
    """Users' text enters only as the ``repr`` of a string."""
    scene = stage.scene
    imports, lines = ["import uqcore as uq"], []
    if stage.world:
        lines += [
            f"world = uq.WORLDS[{scene.source!r}]",
            f"data = world.sample({scene.rows}, {scene.noise}, {scene.balance}, seed={scene.seed})",
        ]
    else:
        imports.append("from uqcore.data.roles import prepare")
        given = "".join(
            f", {k}={v!r}" for k, v in vars(scene.reading).items() if v not in (None, ())
        )
        lines += [
            f"table = uq.read_table({table_name(stage)!r}{given})",
            f"data = prepare(table, {stage.table.y.name!r}, {stage.task!r}, keep={scene.keep!r})",
        ]
    rows, fit = "data.X", f", classes={stage.classes!r}" if stage.classes else ""
    if scene.features is not None:
        imports = ["from dataclasses import replace\n", *imports]
        imports.append("from uqcore.data.features import Feature, FeatureSet, add_noise")
        backdrop = (
            f"add_noise(world.sample(2000, {scene.noise}).X, features)" if stage.world else "data.X"
        )
        lines += [
            f"features = {pformat(list(scene.features))}",
            f"data = replace(data, X=add_noise(data.X, features, seed={scene.seed}))",
            f"design = FeatureSet(features, {backdrop})",
        ]
        rows = "design(data.X)"
    if stage.is_edited:
        imports.append("from uqcore.data.editing import edit")
        lines += [
            f"reference = {rows}",
            f"painted = {pformat([tuple(point) for point in scene.painted], compact=True)}",
            f"erased = {pformat(scene.erased, compact=True)}",
            f"data = edit(data, painted, erased, blank={scene.blank})",
        ]
        fit += ", reference=reference"
    settings = "".join(f", {name}={value!r}" for name, value in stage.settings.items())
    imports.append("from uqcore.scales import averages")
    lines += [
        f"X = {rows}",
        "",
        f"model = uq.make_model({scene.model!r}{settings})",
        f"model.fit(X, data.y{fit})",
        f"u = model.uncertainty(X{f'[::{stage.stride}]' * (stage.stride > 1)}, {stage.measure!r})",
        "for kind, mean in averages(u, data.task).items():",
        '    print(f"{kind}: {mean:.6g}")',
    ]
    about = '"""Prints the mean uncertainties that Uncertainty Explorer shows above its maps."""'
    return "\n".join([about, "", *imports, "", *lines, ""])
