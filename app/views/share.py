"""Keep the scene, or hand it on: a link, a file, the data, a script or a report."""

from urllib.parse import urlencode, urljoin

import streamlit as st

from uqcore import InputError
from uqcore.data.writing import csv_bytes

from ..sharing.report import report
from ..sharing.scored_rows import training_rows
from ..sharing.script import script, table_name
from ..sharing.slide import slide
from ..state import reasons
from ..state.formats import from_file, omissions, to_file
from ..state.sources import SAMPLES, Upload
from ..state.workspace import Workspace
from ..ui.drawings import show_slide
from ..ui.files import download, uploader
from ..ui.messages import explained, is_ready, literal, show_problem
from ..ui.progress import ASSESSING, busy, meanwhile, watched
from ..ui.session import page_named, workspace


def page() -> None:
    ws = workspace()
    if st.session_state.pop("scene_opened", False):
        st.switch_page(page_named("explore"))
    show_problem(ws)
    summary, beside = st.columns([2.1, 1], gap="medium")
    cards = [*st.columns(3, border=True), beside.container(border=True)]
    st.caption("Every map and chart saves itself: use **PNG** or **SVG** beside it.")
    sections = {
        "A link to this scene": _link,
        "Save or open a scene": _file,
        "The data, and a script": _script,
        "A report": _report,
    }
    # What takes long comes last, so that the other cards are there meanwhile.
    for card, (title, section) in zip(cards, sections.items(), strict=True):
        with card, explained(ws, section.__name__):
            st.subheader(title, anchor=False)
            section(ws)
    with summary, explained(ws, "slide"):
        _slide(ws)


def _slide(ws: Workspace) -> None:
    if not is_ready(ws.analysis):
        return
    if meanwhile(ws, reasons.segment_pass(ws.analysis), ASSESSING):
        with busy("Looking for segments…"):
            svg = slide(ws.analysis)
        show_slide(svg)
    else:
        st.info("The one-slide summary appears here once every row is assessed.")


def _report(ws: Workspace) -> None:
    st.write("One HTML file that opens offline and prints: this slide, findings, maps and caveats.")
    about = "Draws the rows on the maps, and lists the most uncertain ones."
    with_rows = st.checkbox("Include individual rows", help=about)
    if not is_ready(ws.analysis):
        return
    job, slot = report(ws.analysis, with_rows), st.empty()
    if job.fraction or slot.button("Write the report", type="primary"):
        draft = watched(job, "Writing the report", early_results=False)
        with slot.container():
            if draft.html:
                download("Download the report", "report.html", draft.html.encode, type="primary")
            else:
                st.caption(f"{draft.doing}…")


def _link(ws: Workspace) -> None:
    link = ws.work.link
    st.code(f"{urljoin(st.context.url or '', '.')}?{urlencode(link)}".rstrip("?"), language=None)
    if ws.work.table:
        st.write("Nothing of your file goes into a link. This one carries the settings alone.")
    elif omitted := omissions(link):
        st.warning(f"This link has no room for the {omitted}. Save the scene to hand it on.")
    else:
        st.write("The address bar always holds this too, with the seed and any painted points.")


def _file(ws: Workspace) -> None:
    scene, upload = ws.scene, ws.analysis.data.upload
    about = "Without it, the scene still names columns and holds the painted points."
    embed = bool(upload) and st.checkbox("Put the uploaded table into the file", help=about)
    resolved = ws.analysis.data.resolved
    download("Save the scene", "scene.json", lambda: to_file(scene, upload, embed, resolved))
    if resolved:
        st.caption("To run it again: `uq-explorer score FILE --scene scene.json --predict NEW`")

    def open_file(file: Upload) -> None:
        try:
            st.session_state["scene_opened"] = ws.open(*from_file(file.content))
        except InputError as error:
            ws.problem = str(error)

    uploader("Open a saved scene", "scene_file", open_file)


def _script(ws: Workspace) -> None:
    analysis = ws.analysis
    if not is_ready(analysis):
        return
    text = script(analysis)
    st.code(text, height=190)
    with st.container(horizontal=True):
        download("The script", "reproduce.py", text.encode)
        download("The rows as CSV", "rows.csv", lambda: csv_bytes(training_rows(analysis)))
        if sample := SAMPLES.get(ws.scene.data.source):
            download("The script's table", table_name(analysis), sample.content)
    if not analysis.data.world:
        st.caption(literal(f"Run the script in the folder that holds {table_name(analysis)}."))
