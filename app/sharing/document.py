"""An HTML file that carries its own scripts, and is barred from the network."""

from base64 import b64encode
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from ..maps import wire


def drawings(*contents: dict[str, Any]) -> str:
    """One board or chart, or two side by side."""
    packed = (b64encode(wire.pack(content)).decode() for content in contents)
    html = "".join(f'<div class="drawing" data-content="{text}"></div>' for text in packed)
    return f'<div class="pair">{html}</div>' if len(contents) > 1 else html


def document(title: str, body: str) -> str:
    """``title`` is text and ``body`` is HTML."""
    return Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8")).substitute(
        title=escape(title),
        body=body,
        css=wire.source("drawings.css"),
        plotly=(wire.plotly_folder() / "plotly.min.js").read_text(encoding="utf-8"),
        scripts=wire.source(*dict.fromkeys([*wire.BOARD_SCRIPTS, *wire.CHART_SCRIPTS])),
    )
