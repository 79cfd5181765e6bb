"""What each gesture on a map does to a scene."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np

from uqcore import InputError
from uqcore.data.editing import point

from .analysis import Analysis
from .changes import same_rows, same_target
from .scene import MAX_PAINTED, Scene
from .shelf import Work

Edit = dict[str, Any]
_UNDO_STEPS = 100
#: Edits can be on their way while what is on screen changes this many times.
_RECENT_FRAMES = 4


def can_paint(analysis: Analysis) -> bool:
    """A painted point needs a target: a class to paint with, or a height along one feature."""
    return bool(analysis.data.classes) or len(analysis.maps.plane.axes) == 1


def _frame_name(analysis: Analysis) -> str:
    """A name for the rows and the plane that an edit refers to, the same in every process."""
    with analysis.inputs.recorded() as reads:
        _ = analysis.data.unedited, analysis.data.features and analysis.maps.plane
    upload = analysis.data.upload
    described = repr([sorted(reads.items()), upload and upload.fingerprint])
    return sha256(described.encode()).hexdigest()[:12]


class Outcome(NamedTuple):
    work: Work
    #: None where no edit selected any.
    selected: Sequence[int] | None
    problem: str | None
    #: The latest edit that asks for a row's reasons.
    asked: Edit | None


@dataclass
class Gestures:
    """The stroke that is under way, and what was on screen when the latest edits were made."""

    mid_stroke: bool = False
    #: Whether that stroke has gone on past its first point, as a click does not.
    dragging: bool = False
    #: How many gestures there have been. A whole stroke is one.
    count: int = 0
    _frames: dict[str, Analysis] = field(default_factory=dict)

    def frame(self, shown: Analysis) -> str:
        """A name for what is on screen. Edits carry it, in case that changes meanwhile."""
        name = _frame_name(shown)
        others = [item for item in self._frames.items() if item[0] != name]
        self._frames = dict([*others, (name, shown)][-_RECENT_FRAMES:])
        return name

    def apply(self, edits: Sequence[Edit], work: Work, now: Analysis) -> Outcome:
        """An edit that no longer fits the data on screen is left out."""
        self.frame(now)
        selected, problem, asked = None, None, None
        for edit in edits:
            seen = self._frames.get(edit["frame"])
            if not seen or not (same_rows if "rows" in edit else same_target)(seen, now):
                continue
            self.count += bool(edit.get("opens")) or not self.mid_stroke
            self.mid_stroke = edit["op"] in ("paint", "erase")
            if edit["op"] == "select":
                selected = edit["rows"]
            elif edit["op"] == "explain":
                asked = edit
            try:
                work = _after_edit(work, edit, seen)
            except InputError as error:
                problem = str(error)
        self.dragging = self.mid_stroke and not all(edit.get("opens") for edit in edits)
        return Outcome(work, selected, problem, asked)


def _after_edit(work: Work, edit: Edit, seen: Analysis) -> Work:
    """The work after an edit that was made while looking at ``seen``."""
    scene, undo = work.scene, work.undo
    if edit["op"] == "undo":
        return replace(work, scene=scene.but(**undo[-1]), undo=undo[:-1]) if undo else work
    if edit.get("opens") or edit["op"] in ("reset", "empty"):
        undo = (*undo, scene.canvas)[-_UNDO_STEPS:]
    return replace(work, scene=scene.but(**_changes(scene, edit, seen)), undo=undo)


def _what_if(scene: Scene, seen: Analysis) -> dict[str, Any]:
    """A painted point is an invented row, and takes its other features from a slice."""
    return seen.maps.slice_settings if scene.view.hold is None and seen.maps.shows_rows else {}


def _changes(scene: Scene, edit: Edit, seen: Analysis) -> dict[str, Any]:
    painted, erased, axes = scene.data.painted, scene.data.erased, len(seen.maps.plane.axes)
    match edit:
        case {"op": "paint", "at": at, "brush": brush} if can_paint(seen):
            if len(painted) >= MAX_PAINTED:
                raise InputError(f"A scene holds {MAX_PAINTED:,} painted points. Reset it first.")
            row = seen.maps.plane.rows(*np.reshape(at[:axes], (axes, 1)))
            target = str(seen.data.classes[brush]) if seen.data.classes else float(at[1])
            return {"painted": (*painted, point(row, target))} | _what_if(scene, seen)
        case {"op": "erase", "rows": rows}:
            return {"erased": tuple(dict.fromkeys([*erased, *map(int, rows)]))}
        case {"op": "slice"}:
            return _what_if(scene, seen)
        case {"op": "reset" | "empty" as op}:
            canvas = {"painted": (), "erased": (), "blank": op == "empty"}
            return canvas | (_what_if(scene, seen) if op == "empty" else {})
        case {"op": "zoom", "window": window}:
            return {"window": tuple(map(float, window[: 2 * axes]))}
        case {"op": "probe", "at": at}:
            return {"probe": tuple(map(float, at[:axes]))}
    return {}
