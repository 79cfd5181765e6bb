"""Where a visitor is in the lessons. Each step has two slides: its question, then its answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from ..state.analysis import Analysis
from ..state.cache import cached
from ..state.workspace import Workspace
from . import LESSONS
from .step import Finding, Step


@cache
def steps(lesson: str) -> list[Step]:
    return LESSONS[lesson][1](0)


@cached()
def finding(on_screen: Analysis, step: Step) -> Finding:
    """It is about the step's own two scenes. Of the one on screen, it uses only the cache."""
    scenes = step.before, step.after
    return step.finding(*(on_screen.but(**scene.settings()) for scene in scenes))


@dataclass
class Bookmark:
    workspace: Workspace
    lesson: str = next(iter(LESSONS))
    slide: int = 0
    #: Whether the workspace shows that slide, which is put off until Learn is opened.
    is_open: bool = False
    presenting: bool = False
    guesses: dict[tuple[str, int], str | None] = field(default_factory=dict)

    @property
    def step(self) -> Step:
        return steps(self.lesson)[self.slide // 2]

    @property
    def answered(self) -> int:
        return self.slide % 2

    @property
    def link(self) -> dict[str, str]:
        """The query parameters that lead back to this slide."""
        present = {"present": "1"} if self.presenting else {}
        return {"lesson": self.lesson, "slide": str(self.slide)} | present

    def follow(self, link: Mapping[str, str]) -> None:
        slide = link.get("slide", "")
        self.presenting = "present" in link
        if link.get("lesson") in LESSONS:
            self.go(link["lesson"], int(slide[:3]) if slide.isdecimal() else 0)

    def go(self, lesson: str, slide: int) -> None:
        self.lesson, self.slide = lesson, max(0, min(slide, 2 * len(steps(lesson)) - 1))
        if not self.answered:
            self.workspace.forget_means()
        self.workspace.open(self.step.after if self.answered else self.step.before)
        self.is_open = True

    def neighbour(self, by: int) -> tuple[str, int] | None:
        """The lesson and slide after this one, or before it, if there is one."""
        names = list(LESSONS)
        if 0 <= self.slide + by < 2 * len(steps(self.lesson)):
            return self.lesson, self.slide + by
        if not 0 <= (at := names.index(self.lesson) + by) < len(names):
            return None
        return names[at], 0 if by > 0 else 2 * len(steps(names[at])) - 1

    def move(self, by: int) -> None:
        if place := self.neighbour(by):
            self.go(*place)

    def copy(self) -> Bookmark:
        return replace(self, workspace=self.workspace.copy(), guesses=dict(self.guesses))
