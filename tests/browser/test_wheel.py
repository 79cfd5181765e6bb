"""The product as it is installed. Every other test imports it from the clone."""

import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest

from tests.browser.driving import (
    ROOT,
    download,
    go,
    serving,
)

FOLDERS = {
    "uqcore": "uqcore",
    "app": "uq_explorer",
    "sample_data": "uq_explorer/sample_data",
    ".streamlit": "uq_explorer/.streamlit",
}


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in [*FOLDERS, "tests"]:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture
def installed(source, tmp_path):
    build = "from hatchling.build import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    return tmp_path


def test_it_holds_every_file_under_names_of_our_own(source, installed):
    assert {path.name for path in installed.iterdir() if not path.suffix} == {
        "uqcore",
        "uq_explorer",
    }
    for name, place in FOLDERS.items():
        assert not files(source / name) - files(installed / place)


def test_it_serves_a_sample_in_its_theme_under_a_base_path(installed, visit):
    command = [sys.executable, "-m", "uq_explorer.cli", "--no-browser"]
    with serving(command, folder=installed, STREAMLIT_SERVER_BASE_URL_PATH="class/1") as (url, _):
        page = visit(f"{url}class/1/?source=penguins", scheme="dark")
        assert "Gentoo" in page.locator(".uq-toolbar").inner_text()
        background = page.get_by_test_id("stApp").evaluate("e => getComputedStyle(e).background")
        assert "rgb(17, 20, 27)" in background
        go(page, "Share")
        assert download(page, "The rows as CSV").startswith(b"island,")
        page.close()
