"""The work on one visitor's screen, and the only place where it changes."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from threading import RLock
from typing import Any, NamedTuple

from uqcore import InputError
from uqcore.data.reading import ReadOptions

from .analysis import Analysis
from .background import Background
from .cache import Cache
from .changes import (
    after_change,
    applicable,
    carried_canvas,
    same_rows,
    same_target,
    with_existing_columns,
)
from .gestures import Edit, Gestures
from .reasons import Inquiry
from .scene import PLACES, TABLE_KEYS, Scene
from .shelf import Shelf, Work, exchanged
from .sources import BUILT_IN, UPLOAD, Fingerprint, Upload
from .trend import Means, Trend

_UNEXPECTED = "That change met an unexpected error, so it was not made. Your work is as it was."


class Selection(NamedTuple):
    """The rows that every chart, table and map marks."""

    rows: tuple[int, ...] = ()
    #: Those that a table lists first, because they were picked outside it.
    listed_first: tuple[int, ...] = ()


class Workspace:
    """A change that cannot be shown is refused with a ``problem``, and the work on screen stays.

    But for the cache, the gestures and the background, no attribute is changed in place, so
    copies are cheap.
    """

    def __init__(self, shared: Cache | None = None) -> None:
        self.work = self.previous = Work(Scene())
        self.shelf: Shelf = ()
        #: By their digests, the latest last: it, and those that earlier work needs.
        self.uploads: dict[str, Upload] = {}
        self.problem: str | None = None
        #: An upload that could not be used as it was read, so that the reading can be corrected.
        self.refused: tuple[Scene, Upload] | None = None
        #: Work that opens as soon as its table is uploaded.
        self.awaited: Work | None = None
        #: The latest file of rows to score, by the subject of the work that it is for.
        self.new_rows: dict[str, Upload] = {}
        self.selection = Selection()
        self.inquiry: Inquiry | None = None
        self.gestures = Gestures()
        #: Whether the labelling is being played turn by turn.
        self.playing = False
        self.cache = Cache(shared)
        self.background = Background()
        #: The scene as it was last opened. Until it is changed, it is nobody's own work.
        self._opened = self.scene
        self._trend, self._changes = Trend(), 0
        self._lock = RLock()  # Streamlit starts a rerun before the last one has stopped

    @property
    def scene(self) -> Scene:
        return self.work.scene

    @property
    def upload(self) -> Upload | None:
        """The latest, which need not be on screen."""
        return next(reversed(self.uploads.values()), None)

    @property
    def analysis(self) -> Analysis:
        with self._lock:
            return self._analysis(self.work)

    @property
    def earlier_work(self) -> list[Work]:
        """That which can be brought back."""
        return [work for work in self.shelf if work.is_offered and self._has_table(work)]

    @property
    def read_options(self) -> ReadOptions:
        """Those that ``reread`` changes."""
        return (self.refused[0] if self.refused else self.scene).data.reading

    @property
    def can_go_back(self) -> bool:
        return self.previous is not self.work and self._has_table(self.previous)

    def go_back(self) -> None:
        """To the scene before the latest change."""
        self.bring_back(replace(self.previous, is_displaced=True))

    def start_afresh(self) -> None:
        self.open(Scene())

    def rest(self) -> None:
        """Drop all that can be computed again."""
        self.cache.clear()

    def change(self, **changes: Any) -> None:
        """Change some settings, on the same data."""
        with self._attempt():
            self.refused = None
            self._show(self._changed(self.work, changes))

    def choose(self, source: str) -> None:
        """Go to other data, as it was left."""
        if source == UPLOAD and self.upload:
            return self.load(self.upload)
        with self._attempt():
            self._show(self._as_left(Work(self.scene.on(source))))

    def load(self, upload: Upload, like: Scene | None = None) -> None:
        """Go to a user's table: as it was left, if it was here before."""
        fresh = Work((like or self.scene).on(UPLOAD), upload.fingerprint)
        if self.awaited and self.awaited.subject == fresh.subject:
            self.open(self.awaited.scene, upload)
            return
        with self._attempt():
            self.refused = fresh.scene, upload
            self._show(self._as_left(fresh, upload), upload)

    def open(self, scene: Scene, table: Upload | Fingerprint | None = None) -> bool:
        """Show a whole scene: of a link, a file or a lesson. Whether that worked."""
        with self._attempt():
            if isinstance(table, Fingerprint):
                table = self._find(Work(scene, table))
            self.refused = (scene, table) if table else None
            work = Work(scene, table.fingerprint if table else None)
            is_own = self.scene != self._opened or self.work.is_painting
            self._show(work, table, displacing=is_own)
            self._opened = self.scene
            return True
        return False

    def bring_back(self, work: Work) -> None:
        with self._attempt():
            scene = work.scene
            if not work.is_displaced:
                scene = replace(self.scene, data=scene.data).but(**scene.settings(TABLE_KEYS))
            coming = replace(work, scene=scene, is_displaced=False)
            self._show(coming, self._find(work) if work.table else None, work.is_displaced)

    def reread(self, **changes: Any) -> None:
        """Change how a table is read. An upload may need a second change before it is usable."""
        with self._attempt():
            scene, upload = self.refused or (self.scene, self.analysis.data.upload)
            self.refused = (scene.but(**changes), upload) if upload else None
            if not upload or upload == self.analysis.data.upload:
                wanted = scene.but(**changes).settings(("reading", "target", "task", "keep"))
                work = self._changed(self.work, wanted)
                before, after = (self._analysis(w).data.reading.frame for w in (self.work, work))
                self._show(work, displacing=not set(before) <= set(after))
            else:
                tried = with_existing_columns(Analysis.of(scene.but(**changes), upload, self.cache))
                self.refused = tried.whole_scene(), upload
                self._show(Work(tried.whole_scene(), upload.fingerprint), upload)

    def play_on(self, last: int) -> None:
        """Show the next turn of the labelling, and stop at the ``last``."""
        with self._lock:
            if self.playing:
                self.change(turn=min(self.scene.decision.turn + 1, last))
                self.playing = self.scene.decision.turn < last

    def dismiss(self) -> None:
        """Put a problem away, and let go of a file that was refused."""
        self.problem = self.refused = None

    def select(self, rows: Sequence[int], in_table: bool = False) -> None:
        """One row that is picked in a table shows its reasons. Open reasons follow any pick."""
        picked = tuple(dict.fromkeys(map(int, rows)))
        self.selection = Selection(picked, self.selection.listed_first if in_table else picked)
        self.ask(Inquiry(picked[0]) if len(picked) == 1 and (in_table or self.inquiry) else None)

    def ask(self, inquiry: Inquiry | None) -> None:
        self.inquiry = inquiry

    def score(self, upload: Upload) -> None:
        """Take a file of new rows for the work on screen."""
        self.new_rows, self.inquiry = {self.work.subject: upload}, None

    def means_before(self, analysis: Analysis) -> Means | None:
        """Note the means that are being drawn, and give those before the latest change."""
        data, model = analysis.data, analysis.model
        basis = self.work.subject, data.target, data.task, model.measure
        change = self._changes + self.gestures.count
        self._trend = self._trend.after(basis, change, model.means if len(data.X) else None)
        return self._trend.before

    def forget_means(self) -> None:
        self._trend = Trend()

    def frame(self) -> str:
        with self._lock:
            return self.gestures.frame(self.analysis)

    def receive(self, edits: Sequence[Edit]) -> None:
        with self._attempt():
            work, selected, problem, asked = self.gestures.apply(edits, self.work, self.analysis)
            _ = self._analysis(work).data.X  # fails here if a point does not fit the data
            if len(work.scene.data.painted) < len(self.scene.data.painted):
                # Their numbers will go to the next points that are painted.
                self.select([row for row in self.selection.rows if row >= 0])
            if selected is not None:
                self.select(selected)
            if asked:
                upload = self.new_rows.get(work.subject) if asked["of"] == "new" else None
                self.ask(Inquiry(int(asked["rows"][0]), upload))
            if work.scene.canvas != self.scene.canvas:
                self.background.make_way()
            if work.scene != self.scene:
                self.previous = self.work
            self.work, self.problem, self.refused = work, problem, None

    def copy(self) -> Workspace:
        with self._lock:
            twin = copy(self)
        twin.cache, twin._lock = self.cache.copy(), RLock()
        twin.gestures, twin.playing, twin.background = Gestures(), False, Background()
        twin.forget_means()
        return twin

    def close(self) -> None:
        self.cache.clear()
        vars(self).update(vars(Workspace()))

    @contextmanager
    def _attempt(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except InputError as error:
                self.problem = str(error)
            except Exception:
                logging.getLogger(__name__).exception("A change failed")
                self.problem = _UNEXPECTED

    def _has_table(self, work: Work) -> bool:
        return not work.table or work.subject in self.uploads

    def _find(self, work: Work) -> Upload:
        assert work.table is not None
        for upload in (*self.uploads.values(), *(self.refused or ())[1:]):
            if upload.fingerprint.sha256 == work.subject:
                return upload
        self.awaited = work
        raise InputError(
            f"This scene is about {work.table.name}, which the server does not hold. "
            "Upload that file as it was then, and the scene opens."
        )

    def _analysis(self, work: Work, upload: Upload | None = None) -> Analysis:
        return Analysis.of(work.scene, upload or self.uploads.get(work.subject), self.cache)

    def _changed(self, work: Work, changes: dict[str, Any], upload: Upload | None = None) -> Work:
        old = self._analysis(work, upload)
        new = after_change(old, **changes)
        undo = work.undo if same_target(old, new) else ()
        undo = tuple(carried_canvas(old, new, canvas) for canvas in undo)
        return replace(work, scene=new.whole_scene(), undo=undo)

    def _as_left(self, fresh: Work, upload: Upload | None = None) -> Work:
        """The present settings, with those of its own that a table had when it was last shown."""
        left = next((w for w in (self.work, *self.shelf) if w.subject == fresh.subject), None)
        if left is None:
            return fresh
        general = fresh.scene.settings(PLACES.keys() - set(TABLE_KEYS))
        return self._changed(replace(left, table=fresh.table, is_displaced=False), general, upload)

    def _show(self, work: Work, upload: Upload | None = None, displacing: bool = False) -> None:
        new = self._analysis(work, upload)
        _ = new.data.X  # fails here if a feature or a point does not fit the data
        work = replace(work, scene=applicable(new))
        if not same_rows(self.analysis, new):
            self.selection, self.inquiry = Selection(), None
        self.shelf = exchanged(self.shelf, replace(self.work, is_displaced=displacing), work)
        self.previous, self.work = self.work, work
        self.problem = self.refused = None
        self.gestures.mid_stroke = self.gestures.dragging = self.playing = False
        self.background.carry_on()
        self._changes += 1
        if upload:
            self._keep(upload)

    def _keep(self, upload: Upload) -> None:
        digest = upload.fingerprint.sha256
        needed = {work.subject for work in self.shelf if work.is_offered} - {digest}
        self.uploads = {key: old for key, old in self.uploads.items() if key in needed}
        self.uploads[digest] = upload
        self.new_rows = {
            key: new for key, new in self.new_rows.items() if key in (*BUILT_IN, *self.uploads)
        }
        self.cache.discard(lambda reads: reads.get("upload") not in (None, upload))
        self.gestures = Gestures(count=self.gestures.count)  # its frames hold the old table
        if self.awaited and self.awaited.subject == digest:
            self.awaited = None
