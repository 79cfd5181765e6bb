"""The files that a browser needs."""

from functools import cache
from hashlib import sha256
from pathlib import Path

import plotly as plotly_package

FOLDER = Path(__file__).parent


@cache
def text(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def modules() -> dict[str, str]:
    return {path.name: text(path.name) for path in sorted(FOLDER.glob("*.js"))}


def plotly() -> Path:
    """The installed package's own copy of Plotly.js."""
    return Path(plotly_package.__file__).parent / "package_data" / "plotly.min.js"


@cache
def address() -> str:
    """Where the app serves them. It changes with their content, so browsers may keep them."""
    digest = sha256(repr([modules(), plotly_package.__version__]).encode()).hexdigest()
    return f"frontend-{digest[:12]}"
