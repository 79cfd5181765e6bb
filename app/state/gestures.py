"""What each gesture on a map does to a scene. Pure, so that it is tested without a browser."""

from dataclasses import replace
from hashlib import sha256
from typing import Any

import numpy as np

from uqcore import InputError
from uqcore.data.editing import point

from .analysis import Analysis
from .scene import MAX_PAINTED, Scene
from .shelf import Work

Edit = dict[str, Any]
_UNDO_STEPS = 100


def can_paint(analysis: Analysis) -> bool:
    """A painted point needs a target: a class to paint with, or a height along one feature."""
    return bool(analysis.data.classes) or len(analysis.maps.plane.axes) == 1


def frame_name(analysis: Analysis) -> str:
    """A name for the rows and the plane that an edit refers to, the same in every process."""
    with analysis.inputs.recorded() as reads:
        _ = analysis.data.unedited, analysis.data.features and analysis.maps.plane
    upload = analysis.data.upload
    described = repr([sorted(reads.items()), upload and upload.fingerprint])
    return sha256(described.encode()).hexdigest()[:12]


def after_edit(work: Work, edit: Edit, seen: Analysis) -> Work:
    """The work after an edit that was made while looking at ``seen``."""
    scene, undo = work.scene, work.undo
    if edit["op"] == "undo":
        return replace(work, scene=scene.but(**undo[-1]), undo=undo[:-1]) if undo else work
    if edit.get("opens") or edit["op"] in ("reset", "empty"):
        undo = (*undo, scene.canvas)[-_UNDO_STEPS:]
    return replace(work, scene=scene.but(**_changes(scene, edit, seen)), undo=undo)


def _changes(scene: Scene, edit: Edit, seen: Analysis) -> dict[str, Any]:
    painted, erased, axes = scene.data.painted, scene.data.erased, len(seen.maps.plane.axes)
    match edit:
        case {"op": "paint", "at": at, "brush": brush} if can_paint(seen):
            if len(painted) >= MAX_PAINTED:
                raise InputError(f"A scene holds {MAX_PAINTED:,} painted points. Reset it first.")
            row = seen.maps.plane.rows(*np.reshape(at[:axes], (axes, 1)))
            target = str(seen.data.classes[brush]) if seen.data.classes else float(at[1])
            return {"painted": (*painted, point(row, target))}
        case {"op": "erase", "rows": rows}:
            return {"erased": tuple(dict.fromkeys([*erased, *map(int, rows)]))}
        case {"op": "reset" | "empty" as op}:
            return {"painted": (), "erased": (), "blank": op == "empty"}
        case {"op": "zoom", "window": window}:
            return {"window": tuple(map(float, window[: 2 * axes]))}
        case {"op": "probe", "at": at}:
            return {"probe": tuple(map(float, at[:axes]))}
    return {}
