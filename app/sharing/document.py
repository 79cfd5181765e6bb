"""An HTML file that carries its own scripts, and is barred from the network."""

import json
from base64 import b64encode
from html import escape
from pathlib import Path
from string import Template

from plotly.graph_objects import Figure

from ..boards.board import Board
from ..frontend import assets, transport


def drawings(*contents: Board | Figure) -> str:
    """One board or chart, or two side by side."""
    plain = (transport.chart(item) if isinstance(item, Figure) else item for item in contents)
    packed = (b64encode(transport.pack(content)).decode() for content in plain)
    html = "".join(f'<div class="drawing" data-content="{text}"></div>' for text in packed)
    return f'<div class="pair">{html}</div>' if len(contents) > 1 else html


def _import_map() -> str:
    """Modules in data URLs have no folder, so they import each other by name instead."""
    sources = {
        name: text.replace('from "./', 'from "uq/') for name, text in assets.modules().items()
    }
    encoded = {f"uq/{name}": b64encode(text.encode()).decode() for name, text in sources.items()}
    imports = {name: f"data:text/javascript;base64,{text}" for name, text in encoded.items()}
    return json.dumps({"imports": imports})


def document(title: str, body: str, cover: str = "") -> str:
    """``title`` is text. ``body`` and ``cover``, which comes before the title, are HTML."""
    return Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8")).substitute(
        title=escape(title),
        body=body,
        cover=cover,
        css=assets.text("drawings.css"),
        plotly=assets.plotly().read_text(encoding="utf-8"),
        modules=_import_map(),
    )
