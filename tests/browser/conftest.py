import os
from importlib.util import find_spec

import pytest

from tests.browser.driving import FAILURES, chromium, drawn, find_chromium, serving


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
    """Opens a tab as a new visitor, in a browser of its own if it has a device's ``options``.

    Any script error, error page or request to another host fails the test.
    """
    pages, others, faults = [], [], []

    def visit(path="", size=None, scheme="light", prepare=lambda page: None, wait=True, **options):
        url = path if "://" in path else address + path
        own = (address, url.split("?")[0], "data:", "blob:")
        if options:
            others.append(browser.browser.new_context(**options))
        pages.append(page := (others[-1] if options else browser).new_page())
        if size:
            page.set_viewport_size({"width": size[0], "height": size[1]})
        page.emulate_media(color_scheme=scheme)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Component Error" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        prepare(page)
        page.goto(url)
        if wait:
            drawn(page)
        return page

    yield visit
    for page in pages:
        if not page.is_closed():
            faults += page.locator(FAILURES).all_inner_texts()
            page.close()
    for context in others:
        context.close()
    assert not faults
