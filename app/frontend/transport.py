"""How boards and charts travel to a browser. ``transport.js`` unpacks them."""

import json
from html import unescape
from typing import Any

import numpy as np
from plotly.graph_objects import Figure


def chart(figure: Figure) -> dict[str, Any]:
    """The page sets a chart's title and size in its own type, so they leave the layout."""
    plain = figure.to_plotly_json()
    layout = plain["layout"]
    return plain | {"title": unescape(layout.pop("title")["text"]), "height": layout.pop("height")}


def pack(value: Any) -> bytes:
    """A JSON header, after its length, then the raw bytes of every array that it mentions."""
    chunks: list[bytes] = []
    seen: dict[int, dict[str, Any]] = {}

    def encode(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        if item.dtype.name not in ("uint8", "uint16", "int32", "float64"):
            return item.tolist()
        if id(item) not in seen:
            start = sum(map(len, chunks))
            chunks.append(item.tobytes())
            seen[id(item)] = {"dtype": item.dtype.name, "bytes": (start, start + item.nbytes)}
        return seen[id(item)]

    header = json.dumps(value, default=encode, allow_nan=False).encode()
    return b"".join([len(header).to_bytes(4, "little"), header, *chunks])
