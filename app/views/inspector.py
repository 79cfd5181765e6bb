"""From the members at one spot to the three numbers."""

import streamlit as st

from uqcore import MEASURES

from ..figures.members import Spot
from ..figures.style import TITLES
from ..ui.drawings import show_chart

_COLOURS = {"aleatoric": "orange", "epistemic": "blue", "total": "gray"}


def arithmetic(spot: Spot, formulas: bool = True) -> None:
    unit = " bits" if spot.classes and MEASURES[spot.measure].unit == "bits" else ""
    digits = ".3f" if spot.classes else ".4g"
    values = {kind: format(value, digits) for kind, value, *_ in spot.steps()}
    for kind, _, words, _ in spot.steps():
        st.markdown(f":{_COLOURS[kind]}[**{TITLES[kind]} {values[kind]}{unit}**] is {words}.")
    total, aleatoric, epistemic = values.values()
    sign = "=" if format(float(total) - float(aleatoric), digits) == epistemic else "≈"
    st.caption(f"{total} − {aleatoric} {sign} {epistemic}")
    if not formulas:
        return
    with st.popover("Formulas", icon=":material/function:"):
        for kind, _, _, formula in spot.steps():
            if formula:
                st.latex(rf"\text{{{kind}}} = {formula}")
        if spot.measure == "entropy":
            st.caption(
                "Entropy calls even complete ignorance mostly aleatoric (Wimmer et al. 2023). "
                "The credal measures do not."
            )


def inspector(spot: Spot, formulas: bool = True, height: int = 290) -> None:
    table, sums, chart = st.columns([1, 1, 1.2], gap="medium")
    with table:
        members = spot.table()
        style = st.column_config.NumberColumn(format="%.3f" if spot.classes else "%.4g")
        st.dataframe(
            members, height=height, row_height=28, column_config=dict.fromkeys(members, style)
        )
    with sums:
        arithmetic(spot, formulas)
    with chart:
        show_chart(spot.chart(height), "members_chart")
