"""How a table was read and what was set aside, with a way to overrule each guess."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from uqcore import InputError
from uqcore.data.encoding import column_kind
from uqcore.data.reading import COLUMN_KINDS, Reading, ReadOptions
from uqcore.wording import counted

from .. import captions
from ..state.analysis import Analysis
from ..state.scene import Scene
from ..state.sources import Upload
from ..state.workspace import Workspace
from ..ui.controls import one_of, some_of
from ..ui.messages import literal

_PREVIEW_ROWS = 200
#: More notes than this scroll, so that the options stay on screen.
_VISIBLE_NOTES = 6
_OPTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "delimiter": (
        "Delimiter",
        {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"},
    ),
    "header": ("First row", {True: "names", False: "data"}),
    "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
    "day_first": ("Date order", {True: "day first", False: "month first"}),
    "keep_na": ("NA, None, null", {True: "are words", False: "are gaps"}),
    "skip_lines": ("Lines to skip", {count: str(count) for count in range(51)}),
}
_TASKS = {name: name for name in ("classification", "regression")}


def _size(rows: int, columns: int) -> str:
    return f"{counted(rows, 'row')} and {counted(columns, 'column')}"


def how_it_was_read(ws: Workspace) -> None:
    data, settings = ws.analysis.data, ws.scene.data
    found, table = data.reading, data.table
    st.markdown(
        f"**{_size(*found.frame.shape)}. {_size(*table.X.shape)} can be used to predict "
        f"{literal(data.target)}.**"
    )
    notes = captions.reading_notes(ws.analysis)
    with st.container(height=150 if len(notes) > _VISIBLE_NOTES else "content", border=False):
        st.markdown("\n".join(f"- {literal(note)}" for note in notes))
    _guesses(ws, found)
    first, second, *rest = st.columns(4)
    with first:
        one_of(st.selectbox, "Task", "task", _TASKS, data.task, lambda task: ws.change(task=task))
    with second:
        mistyped = [data.target] if table.outliers else []
        some_of(
            st.multiselect,
            "Use although set aside",
            "keep",
            {name: name for name in sorted({*settings.keep, *table.set_aside, *mistyped})},
            settings.keep,
            lambda names: ws.change(keep=names),
            placeholder="none",
        )
    _kinds(ws, found, *rest)
    st.caption(f"The first {counted(min(len(found.frame), _PREVIEW_ROWS), 'row')}, as read")
    st.dataframe(
        found.frame[:_PREVIEW_ROWS], hide_index=True, height=280, row_height=27, placeholder=""
    )


def refused_file(ws: Workspace, scene: Scene, upload: Upload) -> None:
    """The options for a file that cannot be used as it is read, and may not even be readable."""
    st.markdown(f"**Reading {literal(upload.name)}**")
    found, settings = None, scene.data
    with suppress(InputError):
        found = Analysis.of(scene, upload, ws.cache).data.reading
    _guesses(ws, found)
    if found:
        first, second, *rest = st.columns(4)
        with first:
            one_of(st.selectbox, "Task", "task", _TASKS, settings.task, lambda t: ws.reread(task=t))
        with second:
            one_of(
                st.selectbox,
                "Column to predict",
                "refused_target",
                {name: name for name in found.frame},
                settings.target,
                lambda name: ws.reread(target=name, task=None),
            )
        _kinds(ws, found, *rest)
    is_shown = upload == ws.analysis.data.upload
    st.button("Read it as before" if is_shown else "Leave this file", on_click=ws.dismiss)


def _overrule(ws: Workspace, name: str, value: Any) -> None:
    ws.reread(reading=replace(ws.read_options, **{name: value}))


def _guesses(ws: Workspace, found: Reading | None) -> None:
    used, offered = found.used if found else ReadOptions(), dict(_OPTIONS)
    if found and found.format != "text":
        del offered["delimiter"]
    if found and found.format in ("Parquet", "ARFF"):
        del offered["header"], offered["skip_lines"]
    if found and len(found.sheets) > 1:
        offered = {"sheet": ("Sheet", {name: name for name in found.sheets})} | offered
    columns = st.columns(len(offered))
    for column, (name, (label, titles)) in zip(columns, offered.items(), strict=True):
        value, guess = getattr(ws.read_options, name), getattr(used, name)
        titles = titles | ({} if value in (None, *titles) else {value: str(value)})
        told = value is None and guess is not None
        titles = {None: f"Guess: {titles.get(guess, guess)}" if told else "Guess"} | titles
        with column:
            one_of(st.selectbox, label, f"read_{name}", titles, value, partial(_overrule, ws, name))


def _kinds(ws: Workspace, found: Reading, left: Any, right: Any) -> None:
    name = left.selectbox("The column", list(found.frame))

    def retype(kind: str) -> None:
        _overrule(ws, "kinds", {**dict(ws.read_options.kinds), name: kind})

    with right:
        kinds = {kind: kind for kind in COLUMN_KINDS}
        one_of(st.selectbox, "holds a", "kind", kinds, column_kind(found.frame[name]), retype)
