"""One visitor's scene and upload, with what led up to them."""

from dataclasses import replace
from hashlib import sha256
from threading import RLock
from typing import Any

from uqcore import InputError

from .edits import CANVAS, applied
from .memo import Memo
from .scene import Scene
from .sources import Upload
from .stage import FIT, PLANE, READ, Stage

_UNDO_STEPS = 100
_RECENT_FRAMES = 4


class Workspace:
    """A change that cannot be shown is refused with a ``problem``, and the work on screen stays."""

    def __init__(self, scene: Scene | None = None) -> None:
        self.scene = scene or Scene()
        self._stage: Stage | None = None
        self.upload: Upload | None = None
        self.problem: str | None = None
        #: An upload that could not be used as it was read, so that the reading can be corrected.
        self.refused: tuple[Scene, Upload] | None = None
        #: The mean uncertainties last shown, and those before the latest change.
        self.shown: dict[str, float] | None = None
        self.before: dict[str, float] | None = None
        #: Rows selected on a chart or a map.
        self.picked: tuple[int, ...] = ()
        #: For each board in the browser, the number of its last edit that was applied.
        self.done: dict[str, int] = {}
        self.history: list[dict[str, Any]] = []
        self.mid_stroke = False
        #: Whether that stroke has gone on past its first point, as a click does not.
        self.dragging = False
        self._frames: dict[str, Stage] = {}
        self._lock = RLock()  # Streamlit starts a rerun before the last one has stopped

    @property
    def stage(self) -> Stage:
        with self._lock:
            self._stage = self._stage or Stage(self.scene, self.upload)
            self.scene = self._stage.scene
            return self._stage

    def rest(self) -> bool:
        """Drop all that can be computed again. Whether there was any."""
        with self._lock:
            held, self._stage, self._frames = self._stage, None, {}
            return held is not None

    def close(self) -> None:
        """Forget the visitor's data too."""
        with self._lock:
            self.rest()
            self.scene, self.upload, self.refused, self.history = Scene(), None, None, []

    def change(self, **changes: Any) -> None:
        with self._lock:
            self.open(replace(self.scene, **changes))

    def open(self, scene: Scene, upload: Upload | None = None) -> bool:
        """Show a scene, on a new upload if one is given."""
        with self._lock:
            old = self.stage
            memo = old.memo if upload in (None, self.upload) else Memo()
            try:
                new = Stage(scene, upload or self.upload, memo)
                new.X  # noqa: B018 - fails here if a feature or a point does not fit the data
            except InputError as error:
                self.problem = str(error)
                self.refused = (scene, upload) if upload else None
                return False
            self.problem = self.refused = None
            self.upload = upload or self.upload
            data = (*READ, "target", "task")
            if new.key(data) != old.key(data):
                self.before = self.shown = None
                self.history, self.picked, self._frames = [], (), {}
            elif new.measure != old.measure:
                self.before = self.shown = None
            elif new.key(FIT) != old.key(FIT) and not self.mid_stroke:
                self.before = self.shown
            same_view = (scene.window, scene.probe) == (old.scene.window, old.scene.probe)
            moved = new.key(data) == old.key(data) and new.axes != old.axes
            self._stage = new.but(window=(), probe=()) if moved and same_view else new
            self.scene = self._stage.scene
            return True

    def frame(self) -> str:
        """A name for the plane on screen. Edits carry it, in case the plane changes meanwhile."""
        with self._lock:
            name = sha256(repr(self.stage.key(PLANE)).encode()).hexdigest()[:12]
            others = [item for item in self._frames.items() if item[0] != name]
            self._frames = dict([*others, (name, self.stage)][-_RECENT_FRAMES:])
            return name

    def receive(self, message: dict[str, Any] | None) -> bool:
        """Apply a board's new edits, if there are any. A message may come any number of times."""
        if not message:
            return False
        with self._lock:
            done = self.done.pop(message["client"], 0)
            edits = [edit for edit in message["edits"] if edit["n"] > done]
            self.done = dict(list(self.done.items())[-8:])
            self.done[message["client"]] = edits[-1]["n"] if edits else done
            if edits:
                self.frame()
                self._apply([edit for edit in edits if edit["frame"] in self._frames])
            return bool(edits)

    def _apply(self, edits: list[dict[str, Any]]) -> None:
        scene, problem, stroke = self.scene, None, self.mid_stroke
        for edit in edits:
            if edit.get("opens") or edit["op"] in ("reset", "empty"):
                self.history.append({name: getattr(scene, name) for name in CANVAS})
                del self.history[:-_UNDO_STEPS]
                self.mid_stroke = False
            stroke = edit["op"] in ("paint", "erase")
            if edit["op"] == "undo" and self.history:
                scene = replace(scene, **self.history.pop())
            if edit["op"] == "probe":
                self.picked = (edit["row"],) if "row" in edit else ()
            try:
                scene = applied(scene, edit, self._frames[edit["frame"]])
            except InputError as error:
                problem = str(error)
        self.open(scene)
        self.mid_stroke, self.problem = stroke, problem or self.problem
        self.dragging = stroke and not all(edit.get("opens") for edit in edits)
