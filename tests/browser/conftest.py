import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.server import Server
from tests import chromium
from tests.browser import library
from tests.browser.user import PATIENCE, User

expect.set_options(timeout=PATIENCE)


def pytest_itemcollected(item):
    if Path(__file__).parent in item.path.parents:
        item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def browser():
    """Not kept for the session: while Playwright is open, no other test can start an event loop."""
    if not (path := chromium.find()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium: run `playwright install chromium`")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
        launched = playwright.chromium.launch(executable_path=path, args=flags)
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("browser") / "data") as running:
        yield running


@pytest.fixture
def user(browser, server):
    """Fails the test on any console error, CSP violation or server traceback."""
    said_before = len(server.output)
    with browser.new_context(base_url=server.url, viewport={"width": 1280, "height": 800}) as context:
        someone = User(context, server)
        yield someone
    assert someone.errors == []
    assert "Traceback" not in server.output[said_before:], server.output


@pytest.fixture
def page(user):
    return user.page


@pytest.fixture
def papers(user):
    """A finished project of the two overlapping searches. Returns its path."""
    return user.start_with(library.SEARCHES)
