"""Keep the scene, or hand it on: a link, a file, the data, a script or a report."""

from urllib.parse import urlencode, urljoin

import streamlit as st

from uqcore import InputError
from uqcore.data.writing import csv_bytes

from ..scenes.formats import from_file, to_file, to_link
from ..scenes.sources import SAMPLES
from ..scenes.workspace import Workspace
from ..sharing.report import report
from ..sharing.rows import data
from ..sharing.script import script, table_name
from ..ui.widgets import download, is_ready, literal, show_problem, workspace


def page() -> None:
    ws = workspace()
    show_problem(ws)
    sections = {
        "A report for someone without the app": _report,
        "A link to this scene": _link,
        "Save or open a scene": _file,
        "The data, and a script": _script,
    }
    cards = [*st.columns(2, border=True), *st.columns(2, border=True)]
    st.caption("Every map and chart saves itself: use **PNG** or **SVG** beside it.")
    # The report comes last, so that the other cards are there while it is written.
    for card, (title, section) in reversed(list(zip(cards, sections.items(), strict=True))):
        with card:
            st.subheader(title, anchor=False)
            section(ws)


def _report(ws: Workspace) -> None:
    stage = ws.stage
    st.write("One HTML file that opens offline and prints: findings, maps, charts and caveats.")
    about = "Draws the rows on the maps, and lists the most uncertain ones."
    with_rows = st.checkbox("Include individual rows", help=about)
    if not is_ready(stage):
        return
    written = stage.memo.get("report", (stage.scene, with_rows), list[bytes], keep=1)
    if not written and st.button("Write the report", type="primary"):
        bar = st.progress(0.0)
        html = report(stage, with_rows, lambda doing, share: bar.progress(share, f"{doing}…"))
        written.append(html.encode())
        st.rerun()
    if written:
        download(
            "Download the report",
            "report.html",
            lambda: written[0],
            mime="text/html",
            type="primary",
        )


def _link(ws: Workspace) -> None:
    parameters, whole = to_link(ws.scene)
    st.code(
        f"{urljoin(st.context.url or '', '.')}?{urlencode(parameters)}".rstrip("?"), language=None
    )
    if whole:
        st.write("The address bar always holds this too, with the seed and any painted points.")
    elif ws.stage.upload:
        st.write("Nothing of your file goes into a link. This one carries the settings alone.")
    else:
        st.write("There are too many painted points for a link. Save the scene to keep them.")


def _file(ws: Workspace) -> None:
    scene, upload = ws.scene, ws.stage.upload
    about = "Without it, the scene still names columns and holds the painted points."
    embed = bool(upload) and st.checkbox("Put the uploaded table into the file", help=about)
    download("Save the scene", "scene.json", lambda: to_file(scene, upload, embed))
    count = st.session_state.setdefault("scene_files", 0)
    if file := st.file_uploader("Open a saved scene", key=f"scene_file_{count}"):
        st.session_state["scene_files"] = count + 1
        try:
            with st.spinner("Opening the scene…"):
                opened = ws.open(*from_file(file.getvalue(), ws.upload))
        except InputError as error:
            opened, ws.problem = False, str(error)
        if opened:
            st.switch_page(st.session_state["pages"]["explore"])
        st.rerun()


def _script(ws: Workspace) -> None:
    stage = ws.stage
    if not is_ready(stage):
        return
    text = script(stage)
    st.code(text, height=190)
    with st.container(horizontal=True):
        download("The script", "reproduce.py", text.encode)
        download("The rows as CSV", "rows.csv", lambda: csv_bytes(data(stage)))
        if sample := SAMPLES.get(ws.scene.source):
            download("The script's table", table_name(stage), sample.content)
    if not stage.world:
        st.caption(literal(f"Run the script in the folder that holds {table_name(stage)}."))
