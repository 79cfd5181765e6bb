"""What a lesson's step can show and offer. Nearly all of it is the other pages' own code."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from uqcore.wording import times

from .. import plot
from ..lessons import coins
from ..lessons.confidence import Digits
from ..state.spot import Spot
from ..state.workspace import Workspace
from ..ui import sidebar
from ..ui.drawings import show_chart
from ..ui.messages import is_ready
from . import compare, decide
from .explore import live_maps
from .inspector import arithmetic, inspector, spread
from .what_to_label import replay

_FLIPS = 20


def _maps(ws: Workspace, editable: bool = False) -> None:
    if is_ready(ws.analysis, rows=False):
        live_maps(ws, "maps", editable, inspects=True, headline="", caption="")


def _coins(ws: Workspace, with_spread: bool = True) -> None:
    pairs = zip(
        st.columns(2, gap="large"), coins.coins(ws.analysis), coins.flips(ws.scene), strict=True
    )
    for number, (column, spot, flips) in enumerate(pairs, 1):
        title = f"Coin {number}, flipped {times(flips)}"
        with column:
            if with_spread:
                chart = spread(spot, 420).update_layout(title=f"{title}: what its chance could be")
                show_chart(chart, f"coin_{number}")
            else:
                st.metric(title, f"{spot.mean[1]:.0%} tails", border=True)


def _flip(ws: Workspace) -> None:
    def to(flips: int) -> None:
        ws.open(coins.flipped(ws.scene.data.seed, min(flips, coins.MOST_FLIPS)))

    done = coins.flips(ws.scene)[1]
    with st.container(horizontal=True, wrap=False):
        st.button("Flip once", on_click=to, args=(done + 1,))
        st.button(f"Flip {_FLIPS}", on_click=to, args=(done + _FLIPS,))
        st.button("New coin", on_click=to, args=(0,))


def _digits(ws: Workspace) -> None:
    analysis = ws.analysis
    with st.spinner("Learning the digits…"):
        shown = Digits.shown_to(analysis)
    show_chart(
        plot.digits(
            shown.images, shown.digits, shown.found, not analysis.model.cannot_disagree, 400
        ),
        "digits",
    )


def table(probabilities: tuple[float, ...], key: str) -> None:
    """Members that the class can edit."""
    editor, sums, chart = st.columns([1, 1.3, 1.3], gap="medium")
    column = st.column_config.NumberColumn(
        min_value=0, max_value=1, step=0.01, required=True, default=0.5
    )
    given = pd.DataFrame({"p(B)": probabilities})
    edited = editor.data_editor(given, key=key, num_rows="dynamic", column_config={"p(B)": column})
    values = edited["p(B)"].dropna().tolist()
    if not values:
        sums.info("Add a member to the table.")
        return
    spot = Spot.typed(values)
    editor.caption(f"One row is one member. Their average is {spot.mean[1]:.2f}.")
    with sums:
        arithmetic(spot, formulas=False)
    with chart:
        show_chart(spread(spot, 380), "members_chart")


VIEWS: dict[str, Callable[[Workspace], None]] = {
    "maps": _maps,
    "canvas": lambda ws: _maps(ws, editable=True),
    "bets": lambda ws: _coins(ws, with_spread=False),
    "coins": _coins,
    "digits": _digits,
    "spot": lambda ws: inspector(
        ws.analysis.maps.spot(ws.scene.view.probe), formulas=False, height=380
    ),
    "gaps": lambda ws: compare.gaps(ws, explain=False),
    "abstain": lambda ws: decide.abstain(ws, explain=False),
    "sets": lambda ws: decide.sets(ws, explain=False),
    "label": lambda ws: replay(ws, explain=False),
}
CONTROLS: dict[str, Callable[[Workspace], None]] = {
    "rows": sidebar.rows,
    "features": sidebar.features,
    "flip": _flip,
    "share": decide.share,
    "coverage": decide.coverage,
}
#: The page that shows the same scene in full, where that is not Explore.
HOMES = {"gaps": "compare", "abstain": "decide", "sets": "decide", "label": "decide"}
