"""What else a change does to a scene. A choice stays for as long as it still means the same."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from uqcore import InputError
from uqcore.data.encoding import column_kind
from uqcore.data.features import DERIVED, Feature
from uqcore.evaluation import strategies_for
from uqcore.models import models_for

from .analysis import Analysis
from .data import Data, column_features
from .scene import Scene

_DEFAULT = Scene()
_SPLIT_KEYS = "group", "time"


def after_change(old: Analysis, **changes: Any) -> Analysis:
    """Raises ``InputError`` if the change itself cannot be made."""
    if "model" in changes and old.but(**changes).model.family != old.model.family:
        changes = _DEFAULT.settings(("variant", "members")) | changes
    if changes.get("variant"):  # whoever chooses a kind of the default model has chosen that model
        changes = {"model": old.model.family} | changes
    new = old.but(**changes)
    if changes.get("target"):
        new = _without_splits(new, lambda name: name == changes["target"])
    for key, other in (_SPLIT_KEYS, _SPLIT_KEYS[::-1]):  # a column has one role: its latest
        if changes.get(key) and other not in changes and new.whole_scene()[other] == changes[key]:
            new = new.but(**{other: None})
    if not old.data.world and changes.keys() & {"reading", "target", "task", "keep", *_SPLIT_KEYS}:
        named = {key: changes[key] for key in _SPLIT_KEYS if key in changes}  # a typo must fail
        new = _with_same_target(old, with_existing_columns(new).but(**named))
        new = new.but(features=_features(old.data, new.data))
    new = new.but(**carried_canvas(old, new, new.whole_scene().canvas))
    if not same_rows(old, new) and isinstance(old.scene.view.hold, int):
        new = new.but(hold=_DEFAULT.view.hold)
    if (old.scene.view.window or old.scene.view.probe) and not _same_plane(old, new):
        new = new.but(window=(), probe=())
    return new


def applicable(analysis: Analysis) -> Scene:
    """The scene, where each choice that does not apply to its data has given way to the default."""
    data, model = analysis.data, analysis.model
    scene = analysis.whole_scene().but(variant=model.variant)
    if model.family not in models_for(data.task):
        return applicable(analysis.but(**_DEFAULT.settings(("model", "variant", "members"))))
    applies = {
        "measure": not data.classes or model.measure in model.measures_of(model.family),
        "hold": isinstance(scene.view.hold, str) or analysis.maps.held_row is not None,
        "show": data.world or scene.view.show != "truth",
        "check": not data.world or scene.view.check != "table",
        "comparison": data.classes or scene.view.comparison != "measures",
        "strategy": scene.decision.strategy in strategies_for(model.estimator, len(data.classes)),
    }
    return scene.but(**_DEFAULT.settings(key for key, holds in applies.items() if not holds))


def with_existing_columns(analysis: Analysis) -> Analysis:
    """Without the choices about columns that the file, as it is now read, does not have."""
    settings, columns = analysis.scene.data, set(analysis.data.reading.frame)
    kinds = tuple(pair for pair in settings.reading.kinds if pair[0] in columns)
    analysis = analysis.but(
        reading=replace(settings.reading, kinds=kinds),
        keep=tuple(name for name in settings.keep if name in columns),
    )
    analysis = _without_splits(analysis, lambda name: name not in columns)
    return analysis if settings.target in (None, *columns) else analysis.but(target=None, task=None)


def _without_splits(analysis: Analysis, is_gone: Callable[[str], bool]) -> Analysis:
    """With the subject or time recognised again, where the column that was named for it is gone."""
    named = analysis.whole_scene().settings(_SPLIT_KEYS)
    return analysis.but(**{key: None for key, name in named.items() if name and is_gone(name)})


def same_rows(old: Analysis, new: Analysis) -> bool:
    """Whether a row number means the same row in both. More rows or noise leave a world's so."""

    def numbering(analysis: Analysis) -> Any:
        data, settings = analysis.data, analysis.scene.data
        if data.world:
            return settings.source, settings.seed, data.classes and settings.balance
        used = data.reading.used
        layout = used.sheet, used.header, used.skip_lines, len(data.reading.frame)
        return settings.source, data.upload, layout

    return numbering(old) == numbering(new)


def same_target(old: Analysis, new: Analysis) -> bool:
    """Whether both predict the same thing from the same source."""
    first, second = (
        (a.scene.data.source, a.data.upload, a.data.target, a.data.classes) for a in (old, new)
    )
    return first == second


def carried_canvas(old: Analysis, new: Analysis, canvas: dict[str, Any]) -> dict[str, Any]:
    """What is left on the new data of a painting on the old."""
    if not any(canvas.values()):
        return canvas
    before, after = old.data.table.X, new.data.table.X
    shared = before.columns.intersection(after.columns)
    if not same_target(old, new) or any(
        column_kind(before[name]) != column_kind(after[name]) for name in shared
    ):
        return _DEFAULT.canvas
    if same_rows(old, new):
        return canvas
    return canvas | {"erased": tuple(row for row in canvas["erased"] if row < 0)}


def _with_same_target(old: Analysis, new: Analysis) -> Analysis:
    """A guessed target stays too, if its column does. The task belongs to its target."""
    target = old.data.target
    if new.scene.data.target not in (None, target) or target not in new.data.reading.frame:
        return new.but(task=None)
    with suppress(InputError):
        if new.data.target == target:
            return new
    return new.but(target=target)


def _features(old: Data, new: Data) -> tuple[Feature, ...] | None:
    """Columns that were switched off stay off, and others that became usable are on."""
    off = set(column_features(old.columns)) - set(old.features)
    every = column_features(new.columns)
    numeric = {name for name, column in new.table.X.items() if column_kind(column) != "category"}
    kept = [feature for feature in every if feature not in off] + [
        feature
        for feature in old.features
        if feature.kind == "noise" or (feature.kind in DERIVED and numeric >= set(feature.columns))
    ]
    return None if tuple(kept) == every else tuple(kept)


def _same_plane(old: Analysis, new: Analysis) -> bool:
    """Whether coordinates mean the same in both. A world's view widens with its noise."""
    if not (old.data.features and new.data.features) or old.maps.axes != new.maps.axes:
        return False
    return bool(old.data.world and old.maps.axes) or old.maps.home == new.maps.home
