"""Work that is not on screen, kept so that it can be brought back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from uqcore import MODELS
from uqcore.wording import counted

from .formats import to_link, to_parameters
from .scene import Scene
from .sources import BUILT_IN, Fingerprint

#: Of paintings, and again of displaced scenes: each has a line in a menu, and keeps its table.
MAX_OFFERED = 12
#: Enough to remember how every built-in source, and a day's uploads, were left.
_MAX_OTHERS = 40


@dataclass(frozen=True, eq=False)
class Work:
    """A scene, the uploaded table that it is about, and the canvases that undo leads back to."""

    scene: Scene
    table: Fingerprint | None = None
    undo: tuple[dict[str, Any], ...] = ()
    #: Whether it lost settings that the user did not touch, as when a lesson's scene is opened.
    #: It then comes back whole. Otherwise only its data does, and the model and rules stay.
    is_displaced: bool = False

    @property
    def subject(self) -> str:
        """The same for all work on one table, whatever its file was called."""
        return self.table.sha256 if self.table else self.scene.data.source

    @property
    def is_painting(self) -> bool:
        return bool(self.scene.data.painted or self.scene.data.erased)

    @property
    def is_offered(self) -> bool:
        return self.is_painting or self.is_displaced

    @property
    def title(self) -> str:
        data = self.scene.data
        painted = len(data.painted) - sum(row < 0 for row in data.erased)
        erased = sum(row >= 0 for row in data.erased)
        parts = [f"{counted(painted, 'point')} painted"] * bool(data.painted)
        parts += [f"{counted(erased, 'row')} erased"] * bool(erased)
        if self.is_displaced:
            chosen = self.scene.model.family
            parts.append(f"{MODELS[chosen].title} and all settings" if chosen else "all settings")
        name = self.table.name if self.table else BUILT_IN[data.source].title
        return f"{name}: {', '.join(parts)}"

    @cached_property
    def parameters(self) -> dict[str, str]:
        return to_parameters(self.scene)

    @cached_property
    def link(self) -> dict[str, str]:
        return to_link(self.parameters)

    def covers(self, other: Work) -> bool:
        """Whether nothing that is offered is lost if this takes the other's place."""
        if other.subject != self.subject:
            return False
        if other.is_displaced:
            return other.scene == self.scene
        return not other.is_painting or other.scene.canvas == self.scene.canvas


#: The latest first.
Shelf = tuple[Work, ...]


def exchanged(shelf: Shelf, leaving: Work, coming: Work) -> Shelf:
    """The shelf after one work has replaced another on screen."""
    works = [leaving, *(work for work in shelf if not leaving.covers(work))]
    works = [work for work in works if not coming.covers(work)]
    kept = [
        *[work for work in works if work.is_painting][:MAX_OFFERED],
        *[work for work in works if work.is_displaced][:MAX_OFFERED],
        *[work for work in works if not work.is_offered][:_MAX_OTHERS],
    ]
    return tuple(work for work in works if work in kept)
