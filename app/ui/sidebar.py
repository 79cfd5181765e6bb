"""The controls for data, features and model."""

from itertools import combinations

import streamlit as st

from uqcore import MEASURES, MODELS
from uqcore.data.encoding import is_category
from uqcore.data.features import DERIVED, Feature, unused_name
from uqcore.models import models_for

from ..scenes.scene import VARIANTS
from ..scenes.sources import BUILT_IN, UPLOAD, Upload
from ..scenes.stage import Stage
from ..scenes.workspace import Workspace
from .widgets import choice, controlled, literal, setting

_ROWS = (2, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1_000, 2_000, 5_000)
_MOST_PILLS = 10
_MOST_NOISE = 20


def sidebar(ws: Workspace) -> None:
    with st.sidebar, st.container(gap="xsmall"):
        _source(ws)
        if ws.stage.world:
            rows(ws)
            _world(ws)
        else:
            target(ws)
        features(ws)
        extra_features(ws)
        model(ws)
        measure(ws)
        _more(ws)


def _source(ws: Workspace) -> None:
    titles = {name: source.title for name, source in BUILT_IN.items()}
    if ws.upload:
        titles = {UPLOAD: f"Your file: {ws.upload.name}"} | titles
    controlled(
        st.selectbox,
        "Data",
        "source",
        ws.scene.source,
        lambda name: ws.open(ws.scene.on(name)),
        options=list(titles),
        format_func=titles.__getitem__,
        help="Toy worlds come first: their truth is known. Sample tables follow.",
    )
    # A new key for each file lets Streamlit drop its copy, and lets the same name come again.
    count = st.session_state.setdefault("uploads", 0)
    file = st.file_uploader("Upload a table", key=f"upload_{count}", label_visibility="collapsed")
    if file:
        with st.spinner("Reading the file…", show_time=True):
            ws.open(ws.scene.on(UPLOAD), Upload(file.name, file.getvalue()))
        st.session_state["uploads"] = count + 1
        st.rerun()


def rows(ws: Workspace) -> None:
    options = sorted({*_ROWS, ws.scene.rows})
    about = "More rows are added to those already there. They shrink epistemic uncertainty."
    setting(ws, st.select_slider, "Rows", "rows", options=options, help=about)


def _world(ws: Workspace) -> None:
    left, right = st.columns(2)
    with left:
        about = "Scales the world's own scatter, and with it aleatoric uncertainty."
        setting(ws, st.slider, "Noise", "noise", step=0.05, format="%.2f×", help=about)
    if ws.stage.classes:
        with right:
            about = "Above one half the first class is commoner than each other; below, rarer."
            setting(ws, st.slider, "Balance", "balance", step=0.05, help=about)


def target(ws: Workspace) -> None:
    controlled(
        st.selectbox,
        "Target",
        "target",
        ws.stage.table.y.name,
        lambda name: ws.open(ws.scene.aimed_at(target=name)),
        options=list(ws.stage.reading.frame.columns),
        help="The column to predict.",
    )


def _switches(ws: Workspace, label: str, key: str, offered: list[Feature], about: str) -> None:
    named: dict[str, Feature] = {}
    for feature in offered:
        named[unused_name(feature.name, named)] = feature
    active = set(ws.stage.features)

    def switch(names: list[str]) -> None:
        own = [Feature("column", (column,)) for column in ws.stage.table.X]
        others = active - set(offered)
        wanted = dict.fromkeys(
            [*filter(others.__contains__, ws.stage.features), *(named[name] for name in names)]
        )
        ordered = [f for f in own if f in wanted] + [f for f in wanted if f.kind != "column"]
        ws.change(features=None if ordered == own else tuple(ordered))

    on = [name for name, feature in named.items() if feature in active]
    style = {"selection_mode": "multi", "format_func": literal}
    widget, style = (
        (st.pills, style) if key == "extras" or len(named) <= _MOST_PILLS else (st.multiselect, {})
    )
    controlled(widget, label, key, on, switch, options=list(named), help=about, **style)


def features(ws: Workspace) -> None:
    own = [Feature("column", (column,)) for column in ws.stage.table.X]
    about = "What the model may look at. Switch one off and see what turns into noise."
    _switches(ws, "Features", "features" if len(own) <= _MOST_PILLS else "columns", own, about)


def _extras(stage: Stage) -> list[Feature]:
    """Those in use, those that the axes' columns can make, and one more column of noise."""
    table = stage.table.X
    leading = dict.fromkeys([*stage.axes, *stage.ranking])
    numeric = [name for name in leading if name in table and not is_category(table[name])][:2]
    derived = [
        Feature(kind, columns)
        for kind, (size, *_) in DERIVED.items()
        for columns in combinations([name for name in table if name in numeric], size)
    ]
    active = [feature for feature in stage.features if feature.kind != "column"]
    count = min(sum(feature.kind == "noise" for feature in active) + 1, _MOST_NOISE)
    noise = [
        Feature("noise", (unused_name(f"noise {i + 1}", table.columns),)) for i in range(count)
    ]
    return list(dict.fromkeys([*derived, *noise, *active]))


def extra_features(ws: Workspace) -> None:
    count = sum(feature.kind != "column" for feature in ws.stage.features)
    label = "Derived and noise features" + (f" ({count})" if count else "")
    with st.popover(label, icon=":material/add:", width="stretch", key="extras_menu"):
        about = "Made from the columns on the axes, after standardising them. Noise says nothing."
        with st.container(width=260):
            _switches(ws, "Extra features", "extras", _extras(ws.stage), about)


def model(ws: Workspace) -> None:
    family = MODELS[ws.scene.model]
    titles = {name: MODELS[name].title for name in models_for(ws.stage.task)}
    choice(ws, st.selectbox, "Model", "model", titles, help=f"{family.about} {family.misleads}")
    if variants := VARIANTS.get(ws.scene.model):
        titles = {name: title for name, (title, _) in variants.items()}
        shown = ws.scene.variant or next(iter(titles))
        choice(
            ws, st.selectbox, "Kind", "variant", titles, shown=shown, label_visibility="collapsed"
        )


def measure(ws: Workspace) -> None:
    if ws.stage.classes:
        titles = {name: MEASURES[name].title for name in ws.stage.measures_of(ws.scene.model)}
        choice(
            ws, st.selectbox, "Measure", "measure", titles, help=MEASURES[ws.stage.measure].about
        )


def _more(ws: Workspace) -> None:
    with st.popover("Members and seed", icon=":material/tune:", width="stretch"):
        about = "The hypotheses whose disagreement is epistemic uncertainty."
        setting(ws, st.slider, "Members", "members", shown=ws.stage.estimator.n_members, help=about)
        titles = {"equal": "Equally", "likelihood": "By how well they fit"}
        choice(ws, st.radio, "Weigh the members", "weighting", titles, horizontal=True)
        about = "Another seed draws other toy rows and other members."
        setting(ws, st.number_input, "Seed", "seed", help=about)
