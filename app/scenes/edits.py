"""What each gesture on a map does to a scene. Pure, so that it is tested without a browser."""

from dataclasses import replace
from typing import Any

import numpy as np

from uqcore import InputError
from uqcore.data.editing import point

from .scene import MAX_PAINTED, Scene
from .stage import Stage

#: The fields that undo restores.
CANVAS = ("painted", "erased", "blank")


def can_paint(stage: Stage) -> bool:
    """A painted point needs a target: a class to paint with, or a height along one feature."""
    return bool(stage.classes) or len(stage.plane.axes) == 1


def applied(scene: Scene, edit: dict[str, Any], seen: Stage) -> Scene:
    """The scene after an edit that was made while looking at ``seen``."""
    axes = len(seen.plane.axes)
    match edit:
        case {"op": "paint", "at": at, "brush": brush} if can_paint(seen):
            if len(scene.painted) >= MAX_PAINTED:
                raise InputError(f"A scene holds {MAX_PAINTED:,} painted points. Reset it first.")
            row = seen.plane.rows(*np.reshape(at[:axes], (axes, 1)))
            target = str(seen.classes[brush]) if seen.classes else float(at[1])
            return replace(scene, painted=(*scene.painted, point(row, target)))
        case {"op": "erase", "rows": rows}:
            return replace(scene, erased=tuple(dict.fromkeys([*scene.erased, *map(int, rows)])))
        case {"op": "reset" | "empty" as op}:
            return replace(scene, painted=(), erased=(), blank=op == "empty")
        case {"op": "zoom", "window": window}:
            return replace(scene, window=tuple(map(float, window[: 2 * axes])))
        case {"op": "probe", "row": int(row), "at": at} if row >= 0:
            others = len(seen.design.inputs) > len(seen.axes)
            return replace(scene, probe=tuple(at[:axes]), hold=row if others else scene.hold)
        case {"op": "probe", "at": at}:
            return replace(scene, probe=tuple(at[:axes]))
    return scene
