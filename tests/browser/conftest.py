from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.serving import GLASSFORMER, chromium, serve

expect.set_options(timeout=15_000)


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server():
    with serve(GLASSFORMER) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Open a view. The test fails on any script error, traceback or outside request."""
    faults, pages = [], []

    def check_host(url):
        if urlsplit(url).hostname not in (None, "127.0.0.1"):
            faults.append(url)

    def open_view(url=server.url, context=None, **query):
        page = browser.new_page(**{"viewport": {"width": 1366, "height": 768}} | (context or {}))
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: check_host(request.url))
        page.goto(f"{url}?{urlencode(query)}")
        return page

    yield open_view
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.close()
    assert not faults
