import os
from importlib.util import find_spec

import pytest

from tests.browser.driving import chromium, find_chromium, serving, settle


@pytest.fixture(scope="session")
def browser():
    if not (find_chromium() and find_spec("playwright")):
        reason = "browser tests need Playwright, and Chromium on PATH or in UQ_CHROMIUM"
        (pytest.fail if os.environ.get("UQ_REQUIRE_BROWSER") else pytest.skip)(reason)
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def address(browser):
    with serving() as (url, _):
        yield url


@pytest.fixture
def visit(browser, address):
    """Opens a page as a new visitor. Any script error or request to another host fails the test."""
    contexts, faults = [], []

    def visit(path="", size=(1366, 768), prepare=lambda page: None, **options):
        url = path if "://" in path else address + path
        own = (address, url.split("?")[0], "data:", "blob:")
        contexts.append(
            browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Component Error" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        prepare(page)
        page.goto(url)
        if url.startswith("http"):
            settle(page)
        return page

    yield visit
    for context in contexts:
        for page in context.pages:
            faults += page.get_by_test_id("stException").all_inner_texts()
        context.close()
    assert not faults
