"""The manual's commands run, and its links lead somewhere. Its Python examples are doctests."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from app.cli import main

ROOT = Path(__file__).parents[2]
COMMANDS = re.search(r"```sh\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.S)[
    1
].splitlines()


@pytest.mark.parametrize(
    "command", [pytest.param(c, marks=[pytest.mark.study] * ("scoreboard" in c)) for c in COMMANDS]
)
def test_a_command(command, tmp_path, monkeypatch, capfd):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    arguments = shlex.split(command)[1:]
    assert main(arguments) == 0
    result = Path(arguments[-1]).read_text("utf-8") if "-o" in arguments else capfd.readouterr().out
    assert "aleatoric" in result or "data-content" in result


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links(page):
    for name, anchor in re.findall(r"\]\(([\w/.]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
