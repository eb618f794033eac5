import os
from contextlib import ExitStack

import browser as stage
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from nightcap.server.app import create_app

expect.set_options(timeout=30_000)


@pytest.fixture
def client(home):
    with TestClient(create_app(home), base_url="http://127.0.0.1/viewer/api") as opened:
        yield opened


# Not for the session: Playwright keeps an event loop running in this thread until it is stopped.
@pytest.fixture(scope="module")
def browser():
    if not stage.CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with stage.chromium() as started:
        yield started


@pytest.fixture
def visit(browser, home):
    """Open the viewer. A script error, a breach of the content policy or a request to elsewhere fails the test."""
    faults = []

    def heard(message):
        # The browser logs every refusal by the server, and tests ask for some.
        if message.type == "error" and ("/viewer/api/" not in message.location["url"] or "of 5" in message.text):
            faults.append(message.text)

    with ExitStack() as stack:

        def open_at(place="review", token=None, **options):
            address = stack.enter_context(stage.serving(home, token))
            page = stack.enter_context(browser.new_context(**options)).new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", heard)
            page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
            page.goto(f"{address}#/{place}")
            page.locator(".page").wait_for()
            return page

        yield open_at
    assert faults == []
