"""The lessons, slide by slide: each step is a question, then its answer."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import streamlit as st

from ..lessons import LESSONS
from ..lessons.step import Step
from ..scenes.stage import Stage
from ..scenes.workspace import Workspace
from ..ui.drawings import listen_to_keys, receive_edits
from ..ui.progress import is_unfinished
from ..ui.visitors import belongs_to_visitor
from ..ui.widgets import controlled, explained, literal, show_problem, workspace
from . import slides

_NAMES = list(LESSONS)
_BOARDS = ("maps", "gap_maps", "decision_map")


@cache
def _steps(lesson: str) -> list[Step]:
    return LESSONS[lesson][1](0)


@dataclass
class _Place:
    """Where a visitor is. Lessons have a workspace of their own, so Explore's work stays."""

    lesson: str = _NAMES[0]
    slide: int = 0
    presenting: bool = False
    ws: Workspace = field(default_factory=Workspace)
    guesses: dict[tuple[str, int], str | None] = field(default_factory=dict)

    @property
    def step(self) -> Step:
        return _steps(self.lesson)[self.slide // 2]

    @property
    def answered(self) -> int:
        return self.slide % 2

    def go(self, lesson: str, slide: int) -> None:
        self.lesson, self.slide = lesson, max(0, min(slide, 2 * len(_steps(lesson)) - 1))
        if not self.answered:
            self.ws.shown = None
        self.ws.open(self.step.after if self.answered else self.step.before)
        if not self.answered:
            self.ws.before = None
        st.session_state["playing"] = False

    def move(self, by: int) -> None:
        slides = [(name, i) for name in _NAMES for i in range(2 * len(_steps(name)))]
        at = slides.index((self.lesson, self.slide)) + by
        if 0 <= at < len(slides):
            self.go(*slides[at])


def _place() -> _Place:
    if "place" not in st.session_state:
        asked, slide = st.query_params.get("lesson"), st.query_params.get("slide", "")
        here = _Place(presenting="present" in st.query_params)
        here.go(
            asked if asked in LESSONS else here.lesson, int(slide[:3]) if slide.isdecimal() else 0
        )
        st.session_state["place"] = here
    return st.session_state["place"]


def place() -> dict[str, str]:
    """The query parameters that lead back to this slide."""
    here = _place()
    return {"lesson": here.lesson, "slide": str(here.slide)} | (
        {"present": "1"} if here.presenting else {}
    )


def page() -> None:
    here = _place()
    ws, step = belongs_to_visitor(here.ws), here.step
    for key in _BOARDS:
        receive_edits(ws, key)
    view = step.view if isinstance(step.view, str) else step.view[here.answered]
    listen_to_keys()
    with st.container(key="lesson", gap="xsmall"):
        _navigation(here, view)
        st.subheader(literal(step.question), anchor=False)
        with st.container(key="answer", vertical_alignment="center"):
            answer = st.container(horizontal=True, vertical_alignment="center", gap="medium")
        show_problem(ws)
        with st.container(key=f"view_{view.replace('canvas', 'maps')}"), explained():
            if view == "table":
                slides.table(step.tables[here.answered], f"members_{here.slide}")
            else:
                slides.VIEWS[view](ws)
        with answer:
            (_takeaway if here.answered else _guess)(here)
    if here.presenting:
        st.html(Path(__file__).parents[1] / "ui" / "presenting.css")


def _navigation(here: _Place, view: str) -> None:
    titles = {name: f"{i}. {LESSONS[name][0]}" for i, name in enumerate(_NAMES, 1)}
    progress = f"step {here.slide // 2 + 1} of {len(_steps(here.lesson))}"
    with st.container(horizontal=True, vertical_alignment="center"):
        if here.presenting:
            st.caption(literal(f"{titles[here.lesson]}, {progress}"), width="stretch")
        else:
            controlled(
                st.selectbox,
                "Lesson",
                "lesson_choice",
                here.lesson,
                lambda name: here.go(name, 0),
                options=_NAMES,
                format_func=titles.__getitem__,
                label_visibility="collapsed",
                width=240,
            )
            st.caption(progress.capitalize(), width="stretch")
            for name in dict.fromkeys(["explore", slides.HOMES.get(view, "explore")]):
                home = st.session_state["pages"][name]
                if st.button(
                    f"Open in {home.title}", type="tertiary", icon=":material/open_in_new:"
                ):
                    workspace().open(here.ws.scene)
                    st.switch_page(home)
        with st.popover("Formula", icon=":material/function:", type="tertiary"):
            st.latex(here.step.formula)
        label, icon = (
            ("Leave", "close_fullscreen") if here.presenting else ("Present", "co_present")
        )
        st.button(
            label,
            key="present",
            type="tertiary",
            icon=f":material/{icon}:",
            on_click=lambda: setattr(here, "presenting", not here.presenting),
        )
        first = (here.lesson, here.slide) == (_NAMES[0], 0)
        last = (here.lesson, here.slide) == (_NAMES[-1], 2 * len(_steps(_NAMES[-1])) - 1)
        st.button("← Back", key="back", on_click=here.move, args=(-1,), disabled=first)
        st.button("Next →", key="next", on_click=here.move, args=(1,), disabled=last)


def _guess(here: _Place) -> None:
    step, at = here.step, (here.lesson, here.slide // 2)
    st.markdown("Your guess:", width="content")
    controlled(
        st.pills,
        "Your guess",
        f"guess_{at[0]}_{at[1]}",
        here.guesses.get(at),
        lambda guess: here.guesses.update({at: guess}),
        options=step.guesses,
        label_visibility="collapsed",
    )
    st.button(step.action, key="act", type="primary", on_click=here.move, args=(1,))


def _takeaway(here: _Place) -> None:
    step, memo = here.step, here.ws.stage.memo
    if is_unfinished():
        st.caption("Working out the answer…", width="stretch")
    else:
        stages = (Stage(scene, memo=memo) for scene in (step.before, step.after))
        finding = memo.get("finding", (here.lesson, here.slide), lambda: step.finding(*stages))
        guess = here.guesses.get((here.lesson, here.slide // 2))
        recalled = f" :gray[You guessed: {literal(guess)}.]" if guess else ""
        with st.container(key="takeaway"):
            st.markdown(literal(finding.text) + recalled)
    for name in step.controls:
        with st.container(width=330):
            slides.CONTROLS[name](here.ws)
