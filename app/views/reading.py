"""How a table was read and what was set aside, with a way to overrule each guess."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from uqcore import InputError
from uqcore.data.encoding import is_category, is_date
from uqcore.data.reading import COLUMN_KINDS, Reading, ReadOptions, read

from ..figures import words
from ..scenes.scene import Scene
from ..scenes.sources import Upload
from ..scenes.workspace import Workspace
from ..ui.widgets import controlled, literal

_PREVIEW_ROWS = 200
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
_GUESS = "guess"


def _kind(column: pd.Series) -> str:
    return "category" if is_category(column) else "date" if is_date(column) else "number"


def reading(ws: Workspace) -> None:
    stage = ws.stage
    found, table = stage.reading, stage.table
    rows, columns = found.frame.shape
    st.markdown(
        f"**{rows:,} rows and {columns:,} columns. {len(table.X):,} rows and "
        f"{table.X.shape[1]:,} columns can be used to predict {literal(table.y.name)}.**"
    )
    notes = words.reading_notes(stage)
    with st.container(height=150 if len(notes) > 6 else "content", border=False):
        st.markdown("\n".join(f"- {literal(note)}" for note in notes))
    reading_options(ws, ws.scene, stage.upload, found)
    st.caption(f"The first {min(rows, _PREVIEW_ROWS)} rows, as they were read")
    st.dataframe(
        found.frame[:_PREVIEW_ROWS], hide_index=True, height=280, row_height=27, placeholder=""
    )


def reading_options(
    ws: Workspace, scene: Scene, upload: Upload | None, found: Reading | None = None
) -> None:
    """Without ``found`` the file is one that was refused, and may not even be readable."""
    refused = found is None
    if upload and refused:
        found = ws.stage.memo.get(
            "refused", (upload.digest, scene.reading), lambda: _tried(upload, scene), 1
        )
    used = found.used if found else ReadOptions()

    def reopen(changed: Scene) -> None:
        ws.open(changed, upload)

    def reread(name: str, value: Any) -> None:
        change: dict[str, Any] = {name: None if value == _GUESS else value}
        options = replace(scene.reading, **change)
        if name in ("sheet", "delimiter", "header", "skip_lines"):  # the columns may be others now
            reopen(scene.aimed_at(reading=replace(options, kinds=()), target=None, keep=()))
        else:
            reopen(scene.aimed_at(reading=options))

    offered = dict(_OPTIONS)
    if found and found.format != "text":
        del offered["delimiter"]
    if found and found.format in ("Parquet", "ARFF"):
        del offered["header"], offered["skip_lines"]
    if found and len(found.sheets) > 1:
        offered = {"sheet": ("Sheet", {name: name for name in found.sheets})} | offered
    for column, (name, (label, titles)) in zip(
        st.columns(len(offered)), offered.items(), strict=True
    ):
        value, guess = getattr(scene.reading, name), getattr(used, name)
        titles = titles | ({} if value in (None, *titles) else {value: str(value)})
        guessed = (
            f"Guess: {titles.get(guess, guess)}" if value is None and guess is not None else "Guess"
        )
        titles = {_GUESS: guessed} | titles
        with column:
            controlled(
                st.selectbox,
                label,
                f"read_{name}",
                _GUESS if value is None else value,
                partial(reread, name),
                options=list(titles),
                format_func=titles.__getitem__,
            )
    if found:
        _roles(ws, scene, upload, found.frame, refused)
    if refused:
        st.button("Leave this file", on_click=ws.change)


def _tried(upload: Upload, scene: Scene) -> Reading | None:
    try:
        return read(upload.content, scene.reading)
    except InputError:
        return None


def _roles(
    ws: Workspace, scene: Scene, upload: Upload | None, frame: pd.DataFrame, refused: bool
) -> None:
    def select(label: str, value: Any, options: list[str], change: Any) -> None:
        controlled(
            st.selectbox,
            label,
            f"role_{label}",
            value,
            lambda v: ws.open(change(v), upload),
            options=options,
        )

    def retyped(kind: str) -> Scene:
        kinds = {**dict(scene.reading.kinds), name: kind}
        return scene.aimed_at(reading=replace(scene.reading, kinds=tuple(kinds.items())))

    first, second, third, fourth = st.columns(4)
    table = None if refused else ws.stage.table
    with first:
        task = table.task if table else scene.task
        select(
            "Task", task, ["classification", "regression"], lambda task: scene.aimed_at(task=task)
        )
    with second:
        if table:
            controlled(
                st.multiselect,
                "Use although set aside",
                "keep",
                list(scene.keep),
                lambda names: ws.open(scene.aimed_at(keep=tuple(names), task=scene.task)),
                options=list(dict.fromkeys([*scene.keep, *table.set_aside])),
                placeholder="none",
            )
        else:
            select(
                "Column to predict",
                scene.target,
                list(frame),
                lambda name: scene.aimed_at(target=name),
            )
    name = third.selectbox("The column", list(frame))
    with fourth:
        select("holds a", _kind(frame[name]), list(COLUMN_KINDS), retyped)
