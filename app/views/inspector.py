"""From the members at one spot to the three numbers."""

import streamlit as st
from plotly.graph_objects import Figure

from .. import plot
from ..captions import spot as words
from ..plot.member_spread import supports
from ..plot.style import TITLES
from ..state.spot import DECIMALS, Spot
from ..ui.drawings import show_chart

_COLOURS = {"aleatoric": "orange", "epistemic": "blue", "total": "gray"}
_CREDAL = ("levi", "levi-hartley", "gs")
#: With more classes, their probabilities go last, or they push the other columns out of view.
_FEW_CLASSES = 3
_ROW_HEIGHT, _HEADER_HEIGHT = 28, 38
#: Pixels for the column of names, and the most letters that it makes room for.
_LETTER, _PADDING, _LEAST_WIDTH, _LONGEST_NAME = 7, 26, 70, 24


def spread(spot: Spot, height: int) -> Figure:
    if spot.supports is not None and len(spot.supports) == 1:  # the members play no part
        return supports(spot.supports[0], [str(label) for label in spot.classes], height)
    credal, graded = spot.measure in _CREDAL, spot.measure == "gs"
    return plot.members(
        spot.members, spot.classes, spot.weights, credal, height, spot.families, graded
    )


def arithmetic(spot: Spot, formulas: bool = True) -> None:
    for kind, step in words.steps(spot).items():
        figure = words.figure(spot, getattr(spot, kind))
        st.markdown(f":{_COLOURS[kind]}[**{TITLES[kind]} {figure}**] is {step.words}.")
    if spot.split:
        between, within = (words.figure(spot, part) for part in spot.split)
        st.markdown(
            f"Of that, :violet[**{between}**] is between the families' averages, and "
            f":blue[**{within}**] within the families."
        )
    st.caption(f"{words.check(spot)}  \n{words.note(spot)}")
    if not formulas:
        return
    with st.popover("Formulas", icon=":material/function:"):
        for name, formula in words.formulas(spot).items():
            st.latex(rf"\text{{{name}}} = {formula}")
        if spot.measure == "entropy":
            st.caption(
                "Entropy calls even complete ignorance mostly aleatoric (Wimmer et al. 2023). "
                "The credal measures do not."
            )


def inspector(spot: Spot, formulas: bool = True, height: int = 290) -> None:
    members = spot.table()
    if len(spot.classes) > _FEW_CLASSES:
        members = members[sorted(members.columns, key=lambda name: name.startswith("p("))]
    is_wide = spot.families is not None or members.shape[1] > 3
    table, sums, chart = st.columns([1.7 if is_wide else 1.15, 1, 1.1], gap="medium")
    with table:
        places = dict.fromkeys(members, words.places(spot)) | {"weight": DECIMALS}
        # Streamlit would fit this column to the members' numbers, and cut the names above them.
        longest = min(members.index.str.len().max(), _LONGEST_NAME)
        names = st.column_config.Column(width=max(_LEAST_WIDTH, _PADDING + _LETTER * int(longest)))
        st.dataframe(
            members,
            height=min(height, _HEADER_HEIGHT + _ROW_HEIGHT * len(members)),
            row_height=_ROW_HEIGHT,
            placeholder="",
            column_config={"_index": names}
            | {
                name: st.column_config.NumberColumn(format=f"%,.{count}f")
                for name, count in places.items()
            },
        )
    with sums:
        arithmetic(spot, formulas)
    with chart:
        show_chart(spread(spot, height), "members_chart")
