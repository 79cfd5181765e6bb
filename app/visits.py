"""What the server keeps for each browser tab, and how a tab finds it again after a reload.

A tab names itself by a random token in its session storage. No link holds that token.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import Any, NamedTuple

from uqcore import InputError

from .lessons.bookmark import Bookmark
from .state.cache import Cache
from .state.formats import OMITTED, PARAMETERS, from_link, omissions
from .state.scene import Scene
from .state.shelf import Work
from .state.sources import UPLOAD, Fingerprint, Upload
from .state.workspace import Workspace

#: Seconds between sweeps, and of absence before a visitor's results are dropped.
SWEEP = 10
#: Bytes that a painting in a tab's backup may unpack to: 3,000 points of 400 columns.
_MAX_UNPACKED = 50_000_000
#: A tab that reloads has a new client, and the last edits of the old one may still arrive.
_RECENT_CLIENTS = 4

#: The file that the command line named, and its target if one was given.
Opening = Callable[[], tuple[Upload, str | None]]


class Download(NamedTuple):
    name: str
    content: bytes


@dataclass
class Visit:
    """Lessons have a workspace of their own, so that the visitor's work stays."""

    workspace: Workspace
    bookmark: Bookmark
    #: For each client in the browser, the number of its last edit that was applied.
    done: dict[str, int] = field(default_factory=dict)
    #: The files that the browser has yet to fetch, by a random token each.
    downloads: dict[str, Download] = field(default_factory=dict)
    _lock: Lock = field(default_factory=Lock)

    @staticmethod
    def new(shared: Cache | None = None) -> Visit:
        return Visit(Workspace(shared), Bookmark(Workspace(shared)))

    @property
    def workspaces(self) -> dict[str, Workspace]:
        return {"own": self.workspace, "lesson": self.bookmark.workspace}

    def copy(self) -> Visit:
        return Visit(self.workspace.copy(), self.bookmark.copy(), self.done)

    def close(self) -> None:
        """Forget everything. Streamlit holds on to its last session, and so to this visit."""
        self.downloads.clear()
        for workspace in self.workspaces.values():
            workspace.close()

    def receive(self, message: Mapping[str, Any] | None) -> None:
        """Apply a page's new edits. A message may come any number of times."""
        if not message:
            return
        with self._lock:
            client = message["client"]
            edits = [edit for edit in message["edits"] if edit["n"] > self.done.get(client, 0)]
            for name, workspace in self.workspaces.items():
                if own := [edit for edit in edits if edit["workspace"] == name]:
                    workspace.receive(own)
            if edits:
                others = [item for item in self.done.items() if item[0] != client]
                self.done = dict([*others, (client, edits[-1]["n"])][-_RECENT_CLIENTS:])

    def backup(self) -> list[dict[str, Any]]:
        """For the tab to keep, in case the server forgets: the scene, then earlier work."""
        ws = self.workspace
        works = [ws.work, *filter(None, [ws.awaited]), *(w for w in ws.shelf if w.is_offered)]
        return [
            {"scene": work.parameters, "table": work.table, "displaced": work.is_displaced}
            for work in works
        ]

    def restore(self, backup: Sequence[Mapping[str, Any]], opening: Opening | None) -> bool:
        """Whether the backup held a scene."""
        works = []
        for entry in backup:
            with suppress(InputError):
                table = Fingerprint(*entry["table"]) if entry["table"] else None
                scene = from_link(entry["scene"], _MAX_UNPACKED)
                works.append(Work(scene, table, is_displaced=entry["displaced"]))
        if not works:
            return False
        ws, (current, *others) = self.workspace, works
        if current.table:  # its settings show meanwhile, if the table has to be uploaded again
            ws.open(current.scene.on(Scene().data.source))
        ws.open(current.scene, current.table)
        with suppress(InputError):
            if ws.awaited and opening and (given := opening()[0]).fingerprint == current.table:
                ws.load(given)
        ws.shelf = tuple(others)
        return True

    def follow(self, link: Mapping[str, str], opening: Opening | None) -> None:
        """Open the scene of an address, or else the file that the command line named."""
        try:
            self._follow(link, opening)
        except InputError as error:
            self.workspace.problem = str(error)

    def _follow(self, link: Mapping[str, str], opening: Opening | None) -> None:
        ws, scene = self.workspace, from_link(link)
        if opening and not link.keys() & {"v", "source"}:
            is_bare = link.keys().isdisjoint(PARAMETERS)
            scene = scene.on(UPLOAD) if is_bare else from_link({**link, "source": UPLOAD})
        if scene.data.source == UPLOAD:
            self._open_upload(scene, opening)
        elif not omissions(link):
            ws.open(scene)
        elif own := [work for work in (ws.work, *ws.shelf) if _is_link_to(work, link)]:
            ws.bring_back(replace(own[0], is_displaced=True))
        elif ws.open(scene):
            ws.problem = (
                f"This link had no room for its {omissions(link)}. Ask for the saved scene."
            )

    def _open_upload(self, scene: Scene, opening: Opening | None) -> None:
        ws = self.workspace
        if ws.upload:
            ws.load(ws.upload, like=scene)
        elif opening:
            upload, target = opening()
            ws.open(scene.on(UPLOAD).but(target=target), upload)
        else:
            ws.open(scene.on(Scene().data.source))
            ws.problem = (
                "An uploaded table is never kept in a link. Upload it again; the settings are here."
            )


def _is_link_to(work: Work, link: Mapping[str, str]) -> bool:
    return work.link == {key: link[key] for key in (OMITTED, *PARAMETERS) if key in link}


@dataclass
class _Presence:
    visit: Visit
    session: str
    seen: float
    #: Whether a later session has taken a copy, as after a reload.
    superseded: bool = False


class Visits:
    def __init__(self) -> None:
        #: Results about built-in data as it comes. Nothing of a visitor's is here.
        self.shared = Cache()
        self._by_token: dict[str, _Presence] = {}

    def get(self, token: str | None) -> Visit | None:
        presence = self._by_token.get(token or "")
        return presence.visit if presence else None

    def resume(self, earlier: Sequence[str]) -> Visit | None:
        """A copy of the visit of a tab's latest token. A duplicated tab has the same tokens."""
        for presence in filter(None, map(self._by_token.get, earlier)):
            presence.superseded = True
            return presence.visit.copy()
        return None

    def add(self, token: str, visit: Visit, session: str, now: float) -> None:
        self._by_token[token] = _Presence(visit, session, now)

    def take_download(self, token: str) -> Download | None:
        for presence in self._by_token.copy().values():
            if download := presence.visit.downloads.pop(token, None):
                return download
        return None

    def sweep(
        self,
        is_connected: Callable[[str], bool],
        close: Callable[[str], None],
        now: float,
        kept: float,
    ) -> bool:
        """Forget those who left more than ``kept`` seconds ago. Whether any memory was let go."""
        freed = False
        for token, presence in self._by_token.copy().items():
            if is_connected(presence.session):
                presence.seen, presence.superseded = now, False
            elif presence.superseded or now - presence.seen > kept:
                del self._by_token[token]
                presence.visit.close()
                close(presence.session)
                freed = True
            elif now - presence.seen > SWEEP:
                for workspace in presence.visit.workspaces.values():
                    freed |= workspace.cache.clear()
        return freed
