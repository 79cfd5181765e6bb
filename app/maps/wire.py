"""How boards and charts, and the code that draws them, travel to a browser."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

_HERE = Path(__file__).parent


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


@cache
def source(*names: str) -> str:
    """Files of this folder, joined. They share one scope, which spares a build step."""
    return "\n".join((_HERE / name).read_text(encoding="utf-8") for name in names)


BOARD_SCRIPTS = ("common.js", "marks.js", "panel.js", "toolbar.js", "board.js")
CHART_SCRIPTS = ("common.js", "chart.js")


def plotly_folder() -> Path:
    """Where the installed plotly package keeps ``plotly.min.js``."""
    spec = find_spec("plotly")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "package_data"
