"""The controls for data, features and model."""

from itertools import combinations
from typing import NamedTuple

import streamlit as st

from uqcore import MEASURES, MODELS
from uqcore.data.encoding import is_category
from uqcore.data.features import DERIVED, Feature, unused_name
from uqcore.models import models_for

from ..state.analysis import Analysis
from ..state.data import column_features
from ..state.scene import VARIANTS
from ..state.sources import BUILT_IN, UPLOAD
from ..state.workspace import Workspace
from .controls import choice, one_of, setting, some_of
from .files import uploader
from .messages import explained, literal

_ROWS = (2, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1_000, 2_000, 5_000)
#: More pills than this push the model's controls off a projector's screen.
_MOST_PILLS = 10
_MOST_NOISE = 20


class _Split(NamedTuple):
    label: str
    about: str
    tested: str


_SPLITS = {
    "group": _Split(
        "Subject",
        "A patient, customer or machine with several rows. Each is held out whole.",
        "a new {}",
    ),
    "time": _Split(
        "Time",
        "A date or period. Models learn from earlier rows and are tested on later ones.",
        "a later {}",
    ),
}


def sidebar(ws: Workspace) -> None:
    with st.sidebar, st.container(gap="xsmall"):
        for section in (_source, _data, features, _extra_features, _model, _members):
            with explained(ws, section.__name__):
                section(ws)


def _source(ws: Workspace) -> None:
    titles = {name: source.title for name, source in BUILT_IN.items()}
    if ws.upload:
        titles = {UPLOAD: f"Your file: {ws.upload.name}"} | titles
    about = "Toy worlds come first: their truth is known. Sample tables follow."
    one_of(st.selectbox, "Data", "source", titles, ws.scene.data.source, ws.choose, help=about)
    uploader("Upload a table", "upload", ws.load, label_visibility="collapsed")
    slot = st.empty()
    if works := ws.earlier_work:
        key = f"earlier_work--{hash(tuple(works))}"  # a late click must not meet another list
        slot.menu_button(
            "Bring back earlier work",
            range(len(works)),
            key=key,
            on_click=lambda: ws.bring_back(works[st.session_state[key]]),
            format_func=lambda at: literal(f"{at + 1}. {works[at].title}"),
            icon=":material/history:",
            width="stretch",
        )


def _data(ws: Workspace) -> None:
    data = ws.analysis.data
    if not data.world:
        columns = {name: name for name in data.reading.frame}
        about = "The column to predict."
        choice(ws, st.selectbox, "Target", "target", columns, value=data.target, help=about)
        _splitting(ws)
        return
    rows(ws)
    left, right = st.columns(2)
    with left:
        about = "Scales the world's own scatter, and with it aleatoric uncertainty."
        setting(ws, st.slider, "Noise", "noise", step=0.05, format="%.2f×", help=about)
    if data.classes:
        with right:
            about = "Above one half the first class is commoner than each other; below, rarer."
            setting(ws, st.slider, "Balance", "balance", step=0.05, help=about)


def _splitting(ws: Workspace) -> None:
    data = ws.analysis.data
    found = {"group": data.table.structure.groups, "time": data.table.structure.time}
    names = {key: str(column.name) for key, column in found.items() if column is not None}
    tested = [_SPLITS[key].tested.format(literal(name)) for key, name in names.items()]
    label = f"Tested on {', '.join(tested) or 'random rows'}"
    menu = st.popover(label, icon=":material/call_split:", width="stretch", key="splits_menu")
    with menu, st.container(width=300):
        for key, split in _SPLITS.items():
            guess = f"Guess: {names.get(key, 'none')}" if ws.scene[key] is None else "Guess"
            columns = [
                name
                for name, column in data.reading.frame.items()
                if name != data.target and (key == "group" or not is_category(column))
            ]
            titles = {None: guess, "": "None"} | {
                name: name for name in (*columns, *filter(None, [ws.scene[key]]))
            }
            choice(ws, st.selectbox, split.label, key, titles, help=split.about)


def rows(ws: Workspace) -> None:
    counts = {count: str(count) for count in sorted({*_ROWS, ws.scene.data.rows})}
    about = "More rows are added to those already there. They shrink epistemic uncertainty."
    choice(ws, st.select_slider, "Rows", "rows", counts, help=about)


def _switches(
    ws: Workspace, label: str, name: str, offered: list[Feature], about: str, pills: bool = True
) -> None:
    def switch(chosen: tuple[Feature, ...]) -> None:
        data = ws.analysis.data
        wanted = dict.fromkeys(f for f in data.features if f in chosen or f not in offered)
        wanted |= dict.fromkeys(chosen)
        own = column_features(data.columns)
        ordered = (*(f for f in own if f in wanted), *(f for f in wanted if f.kind != "column"))
        ws.change(features=None if ordered == own else ordered)

    titles = {feature: literal(feature.name) if pills else feature.name for feature in offered}
    on = filter(titles.__contains__, ws.analysis.data.features)
    if pills:
        some_of(st.pills, label, name, titles, on, switch, help=about, selection_mode="multi")
    else:
        some_of(st.multiselect, label, name, titles, on, switch, help=about)


def features(ws: Workspace) -> None:
    own = list(column_features(ws.analysis.data.columns))
    about = "What the model may look at. Switch one off and see what turns into noise."
    _switches(ws, "Features", "features", own, about, pills=len(own) <= _MOST_PILLS)


def _extras(analysis: Analysis) -> list[Feature]:
    """Those in use, those that the axes' columns can make, and one more column of noise."""
    data, table = analysis.data, analysis.data.table.X
    leading = dict.fromkeys([*analysis.maps.axes, *data.ranking])
    numeric = [name for name in leading if name in table and not is_category(table[name])][:2]
    derived = [
        Feature(kind, columns)
        for kind, (size, *_) in DERIVED.items()
        for columns in combinations([name for name in table if name in numeric], size)
    ]
    active = [feature for feature in data.features if feature.kind != "column"]
    count = min(sum(feature.kind == "noise" for feature in active) + 1, _MOST_NOISE)
    noise = [
        Feature("noise", (unused_name(f"noise {i + 1}", table.columns),)) for i in range(count)
    ]
    return list(dict.fromkeys([*derived, *noise, *active]))


def _extra_features(ws: Workspace) -> None:
    count = sum(feature.kind != "column" for feature in ws.analysis.data.features)
    label = "Derived and noise features" + (f" ({count})" if count else "")
    with st.popover(label, icon=":material/add:", width="stretch", key="extras_menu"):
        about = "Made from the columns on the axes, after standardising them. Noise says nothing."
        with st.container(width=260):
            _switches(ws, "Extra features", "extras", _extras(ws.analysis), about)


def _model(ws: Workspace) -> None:
    analysis, settings = ws.analysis, ws.scene.model
    chosen = analysis.model.family

    def choose(family: str) -> None:
        """Whoever returns to the default gets the next data's default too."""
        ws.change(model=None if family == ws.analysis.model.default_family else family)

    about = f"{MODELS[chosen].about} {MODELS[chosen].misleads}"
    titles = {name: MODELS[name].title for name in models_for(analysis.data.task)}
    one_of(st.selectbox, "Model", "model", titles, chosen, choose, help=about)
    if variants := VARIANTS.get(chosen):
        titles = {name: title for name, (title, _) in variants.items()}
        shown = settings.variant or next(iter(titles))

        def vary(name: str) -> None:
            ws.change(variant=None if name == next(iter(titles)) else name)

        one_of(st.selectbox, "Kind", "variant", titles, shown, vary, label_visibility="collapsed")
    if analysis.data.classes:
        offered = analysis.model.measures_of(chosen)
        measures = {name: MEASURES[name].title for name in offered}
        about = MEASURES[settings.measure].about
        choice(ws, st.selectbox, "Measure", "measure", measures, help=about)


def _members(ws: Workspace) -> None:
    with st.popover(
        "Members and seed", icon=":material/tune:", width="stretch", key="members_menu"
    ):
        about = "The hypotheses whose disagreement is epistemic uncertainty."
        members = ws.analysis.model.estimator.n_members
        setting(ws, st.slider, "Members", "members", value=members, help=about)
        titles = {"equal": "Equally", "likelihood": "By how well they fit"}
        choice(ws, st.radio, "Weigh the members", "weighting", titles, horizontal=True)
        about = "Another seed draws other toy rows and other members."
        setting(ws, st.number_input, "Seed", "seed", help=about)
