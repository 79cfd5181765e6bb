"""From the members at one spot to the three numbers."""

import streamlit as st
from plotly.graph_objects import Figure

from uqcore import MEASURES

from .. import plot
from ..plot.style import TITLES
from ..state.spot import Spot
from ..ui.drawings import show_chart

_COLOURS = {"aleatoric": "orange", "epistemic": "blue", "total": "gray"}
_CREDAL = ("levi", "levi-hartley", "gs")
#: For each measure: how total, aleatoric and epistemic come about, in words and as formulas.
_STEPS = {
    "entropy": (
        ("the entropy of the average row", r"H\big(\textstyle\sum_m w_m p_m\big)"),
        ("the average of the members' entropies", r"\textstyle\sum_m w_m H(p_m)"),
        ("what is left: the members' disagreement", r"\text{total} - \text{aleatoric}"),
    ),
    "variance": (
        ("the variance of the average row", r"\textstyle\sum_k \bar p_k(1-\bar p_k)"),
        ("the average of the members' variances", r"\textstyle\sum_k \mathbb E[p_k(1-p_k)]"),
        ("the variance between the members", r"\textstyle\sum_k \operatorname{Var}(p_k)"),
    ),
    "levi": (
        ("the highest entropy of any mixture of members", r"\max_{q\in Q} H(q)"),
        ("the lowest entropy of any member", r"\min_{q\in Q} H(q)"),
        ("the range between them", r"\text{total} - \text{aleatoric}"),
    ),
    "levi-hartley": (
        ("the highest entropy of any mixture of members", r"\max_{q\in Q} H(q)"),
        ("what the size of the set leaves of it", r"\text{total} - \text{epistemic}"),
        ("the size of the set of mixtures", r"\textstyle\sum_A m(A)\log_2|A|"),
    ),
    "gs": (
        (
            "the highest entropy, averaged over levels of plausibility",
            r"\int_0^1 S^*(Q_\alpha)\,d\alpha",
        ),
        ("what the size of the sets leaves of it", r"\text{total} - \text{epistemic}"),
        ("the sets' size, averaged over those levels", r"\int_0^1 GH(Q_\alpha)\,d\alpha"),
    ),
    "likelihood": (
        ("both parts together", r"\text{aleatoric} + \text{epistemic}"),
        ("how far neither class is fully supported", r"1 - \max(\pi_0, \pi_1)"),
        ("how far both classes are supported at once", r"\min(\pi_0, \pi_1)"),
    ),
    "regression": (
        ("both variances together", r"\text{aleatoric} + \text{epistemic}"),
        ("the average of the members' variances", r"\textstyle\sum_m w_m \sigma_m^2"),
        ("the variance of the members' means", r"\textstyle\sum_m w_m (\mu_m - \bar\mu)^2"),
    ),
}
#: The disagreement of the families f, which have the weights w and the averages p or μ.
_BETWEEN = {
    "entropy": r"\text{between} = \text{total} - \textstyle\sum_f w_f H(p_f)",
    "variance": r"\text{between} = \textstyle\sum_f w_f \lVert p_f - \bar p \rVert^2",
    "regression": r"\text{between} = \textstyle\sum_f w_f (\mu_f - \bar\mu)^2",
}
_ANY_MEASURE = (("all the doubt", ""), ("its share of noise", ""), ("its share of ignorance", ""))


def spread(spot: Spot, height: int) -> Figure:
    credal = spot.measure in _CREDAL
    return plot.members(spot.members, spot.classes, spot.weights, credal, height, spot.families)


def arithmetic(spot: Spot, formulas: bool = True) -> None:
    unit = " bits" if spot.classes and MEASURES[spot.measure].unit == "bits" else ""
    digits = ".3f" if spot.classes else ".4g"
    values = {
        kind: format(getattr(spot, kind), digits) for kind in ("total", "aleatoric", "epistemic")
    }
    steps = _STEPS.get(spot.measure if spot.classes else "regression", _ANY_MEASURE)
    for kind, (words, _) in zip(values, steps, strict=True):
        st.markdown(f":{_COLOURS[kind]}[**{TITLES[kind]} {values[kind]}{unit}**] is {words}.")
    if spot.split:
        between, within = (format(max(part, 0), digits) for part in spot.split)
        st.markdown(
            f"Of that, :violet[**{between}**] is between the families' averages, and "
            f":blue[**{within}**] within the families."
        )
    total, aleatoric, epistemic = values.values()
    sign = "=" if format(float(total) - float(aleatoric), digits) == epistemic else "≈"
    st.caption(f"{total} − {aleatoric} {sign} {epistemic}")
    if not formulas:
        return
    with st.popover("Formulas", icon=":material/function:"):
        for kind, (_, formula) in zip(values, steps, strict=True):
            if formula:
                st.latex(rf"\text{{{kind}}} = {formula}")
        if spot.split:
            st.latex(_BETWEEN[spot.measure if spot.classes else "regression"])
            st.latex(r"\text{within} = \text{epistemic} - \text{between}")
        if spot.measure == "entropy":
            st.caption(
                "Entropy calls even complete ignorance mostly aleatoric (Wimmer et al. 2023). "
                "The credal measures do not."
            )


def inspector(spot: Spot, formulas: bool = True, height: int = 290) -> None:
    named = spot.families is not None  # which takes room
    table, sums, chart = st.columns([1.6 if named else 1, 1, 1.2], gap="medium")
    with table:
        members = spot.table()
        style = st.column_config.NumberColumn(format="%.3f" if spot.classes else "%.4g")
        config = dict.fromkeys(members, style)
        if not spot.classes:
            config["weight"] = st.column_config.NumberColumn(format="%.3f")
        st.dataframe(members, height=height, row_height=28, column_config=config)
    with sums:
        arithmetic(spot, formulas)
    with chart:
        show_chart(spread(spot, height), "members_chart")
