"""Which folder may import what."""

import ast
from pathlib import Path

import pytest

APP = Path(__file__).parents[2] / "app"


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = ("app", *path.relative_to(APP).parts)[: -node.level] if node.level else ()
            yield from (".".join(filter(None, (*package, node.module, a.name))) for a in node.names)


def importers(*prefixes):
    paths = (p for p in APP.rglob("*.py") if any(name.startswith(prefixes) for name in imports(p)))
    return {path.relative_to(APP).as_posix() for path in paths}


@pytest.mark.parametrize(
    ("imported", "allowed"),
    [
        (("streamlit",), ("ui/", "views/", "main.py", "cli/serving.py")),
        (("streamlit.",), ("ui/streamlit_internals.py",)),
        (("app.ui", "app.views"), ("ui/", "views/", "cli/serving.py")),
    ],
)
def test_streamlit_stays_in_its_place(imported, allowed):
    found = importers(*imported)
    assert found
    assert not {path for path in found if not path.startswith(allowed)}


@pytest.mark.parametrize("folder", ["plot", "state", "frontend"])
def test_a_lower_layer_imports_no_other(folder):
    others = {name for path in (APP / folder).glob("*.py") for name in imports(path)}
    outside = {n for n in others if n.startswith("app.") and not n.startswith(f"app.{folder}.")}
    assert outside <= {"app.ASSETS"}
