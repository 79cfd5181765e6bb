"""What errors and reviews cost, asked in plain words."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from uqcore.wording import number, quoted

from ..state.decisions import NO_REVIEW, error_costs, own_costs
from ..state.scene import RANGES, Scene
from ..state.workspace import Workspace
from ..ui.controls import control, one_of, setting
from ..ui.messages import literal

_WIDTH = 160  # pixels, of each input
_MAX_NAME = 14  # characters of a class's name that fit an input's label
#: The class that is looked for is the second, such as "yes" or 1, unless the first is this rare.
_MINORITY = 0.4
_MOST_LISTED = 6  # costs of their own, under the editor
_NUMBER: dict[str, Any] = {"step": 1.0, "format": "%g", "width": _WIDTH}


def cost_inputs(ws: Workspace) -> None:
    classes = ws.analysis.data.classes
    if len(classes) == 2:
        is_first = (ws.analysis.data.rows.y == classes[0]).mean() < _MINORITY
        sought, other = classes if is_first else classes[::-1]
        name = literal(quoted(sought, _MAX_NAME)[1:-1])  # screen readers would read out any escapes
        _cost(ws, f"A missed '{name}' costs", "miss", [(sought, other)])
        _cost(ws, "A false alarm costs", "false_alarm", [(other, sought)])
    else:
        label = "An error costs" if classes else "A unit of error costs"
        setting(ws, st.number_input, label, "error_cost", **_NUMBER)
        if classes:
            with st.popover("Some cost more"):
                _editor(ws)
    _review(ws)


def _review(ws: Workspace) -> None:
    is_possible = ws.scene.decision.review_cost < NO_REVIEW
    if is_possible:
        setting(ws, st.number_input, "A review costs", "review_cost", **_NUMBER)
    control(
        lambda **given: st.toggle("Can be reviewed", is_possible, **given),
        "can_review",
        is_possible,
        lambda can: ws.change(review_cost=Scene().decision.review_cost if can else NO_REVIEW),
    )


def _cost(ws: Workspace, label: str, name: str, errors: Iterable[tuple[Any, Any]]) -> None:
    """One input for these errors, each a true and a predicted class. It is blank if they differ."""
    costs, errors = error_costs(ws.analysis, ws.analysis.data.classes), list(errors)
    first, *others = {costs[error] for error in errors}
    value = None if others else float(first)

    def change(cost: float | None) -> None:
        if cost is not None:
            own = {(true, said): each for true, said, each in ws.scene.decision.error_costs}
            own |= {(str(true), str(said)): cost for true, said in errors}
            ws.change(error_costs=tuple((*error, each) for error, each in own.items()))

    low, high = RANGES["error_cost"]
    control(
        lambda **given: st.number_input(label, low, high, value, **_NUMBER, **given),
        name,
        value,
        change,
        errors,
    )


def _editor(ws: Workspace) -> None:
    classes = ws.analysis.data.classes
    with st.container(horizontal=True, vertical_alignment="bottom", width=3 * _WIDTH + 40):
        true = _pick("When the truth is", "cost_true", {at: str(c) for at, c in enumerate(classes)})
        others = {at: str(name) for at, name in enumerate(classes) if at != true}
        said = _pick("and the answer is", "cost_said", {-1: "any other class"} | others)
        answers = others if said == -1 else [said]
        _cost(ws, "it costs", "own_cost", [(classes[true], classes[at]) for at in answers])
    own = [
        f"{quoted(true)} taken for {quoted(said)}: {number(cost)}"
        for (true, said), cost in own_costs(ws.analysis).items()
    ]
    if own:
        more = [f"and {len(own) - _MOST_LISTED:,} more"] * (len(own) > _MOST_LISTED)
        st.caption("  \n".join(map(literal, own[:_MOST_LISTED] + more)))
        st.button("Make all errors cost the same", on_click=lambda: ws.change(error_costs=()))


def _pick(label: str, name: str, titles: dict[int, str]) -> int:
    """A choice that only says which cost is being edited, and so is no part of the scene."""
    chosen = st.session_state.get(name)
    chosen = chosen if chosen in titles else next(iter(titles))

    def remember(at: int) -> None:
        st.session_state[name] = at

    one_of(st.selectbox, label, name, titles, chosen, remember, width=_WIDTH)
    return chosen
