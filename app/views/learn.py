"""The lessons, slide by slide: each step is a question, then its answer."""

import streamlit as st

from ..frontend import assets
from ..lessons import LESSONS
from ..lessons.bookmark import Bookmark, finding, steps
from ..ui.controls import control, one_of
from ..ui.messages import explained, literal, show_problem
from ..ui.progress import is_unfinished
from ..ui.session import page_named, visit, workspace
from . import slides


def page() -> None:
    here = visit().bookmark
    if not here.is_open:
        here.go(here.lesson, here.slide)
    ws, step = here.workspace, here.step
    view = step.view if isinstance(step.view, str) else step.view[here.answered]
    with st.container(key="lesson", gap="xsmall"):
        _navigation(here, view)
        st.subheader(literal(step.question), anchor=False)
        with st.container(key="answer", vertical_alignment="center"):
            answer = st.container(horizontal=True, vertical_alignment="center", gap="medium")
        show_problem(ws)
        with st.container(key=f"view_{view.replace('canvas', 'maps')}"), explained(ws, "slide"):
            if view == "table":
                slides.table(step.tables[here.answered], f"members_{here.slide}")
            else:
                slides.VIEWS[view](ws)
        with answer:
            (_takeaway if here.answered else _guess)(here)
    if here.presenting:
        st.html(assets.FOLDER / "presenting.css")


def _navigation(here: Bookmark, view: str) -> None:
    titles = {name: f"{i}. {title}" for i, (name, (title, _)) in enumerate(LESSONS.items(), 1)}
    progress = f"step {here.slide // 2 + 1} of {len(steps(here.lesson))}"
    with st.container(horizontal=True, vertical_alignment="center"):
        if here.presenting:
            st.caption(literal(f"{titles[here.lesson]}, {progress}"), width="stretch")
        else:
            one_of(
                st.selectbox,
                "Lesson",
                "lesson_choice",
                titles,
                here.lesson,
                lambda name: here.go(name, 0),
                label_visibility="collapsed",
                width=240,
            )
            st.caption(progress.capitalize(), width="stretch")
            for home in map(
                page_named, dict.fromkeys(["explore", slides.HOMES.get(view, "explore")])
            ):
                if st.button(
                    f"Open in {home.title}", type="tertiary", icon=":material/open_in_new:"
                ):
                    workspace().open(here.workspace.scene)
                    workspace().forget_means()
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
        for label, key, by in (("← Back", "back", -1), ("Next →", "next", 1)):
            st.button(
                label, key=key, on_click=here.move, args=(by,), disabled=not here.neighbour(by)
            )


def _guess(here: Bookmark) -> None:
    step, at = here.step, (here.lesson, here.slide // 2)
    st.markdown("Your guess:", width="content")
    guess = here.guesses.get(at)
    control(
        lambda **given: st.pills(
            "Your guess", step.guesses, default=guess, label_visibility="collapsed", **given
        ),
        "guess",
        guess,
        lambda guess: here.guesses.update({at: guess}),
        at,
    )
    st.button(step.action, key="act", type="primary", on_click=here.move, args=(1,))


def _takeaway(here: Bookmark) -> None:
    if is_unfinished():
        st.caption("Working out the answer…", width="stretch")
    else:
        text = finding(here.workspace.analysis, here.step).text
        guess = here.guesses.get((here.lesson, here.slide // 2))
        recalled = f" :gray[You guessed: {literal(guess)}.]" if guess else ""
        with st.container(key="takeaway"):
            st.markdown(literal(text) + recalled)
    for name in here.step.controls:
        with st.container(width=330):
            slides.CONTROLS[name](here.workspace)
