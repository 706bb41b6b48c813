"""Real Chromium against the production server."""

import os
import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 30_000
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True}


@pytest.fixture(scope="module")
def chromium():
    """The system's, or else the one that `playwright install chromium` fetched. In CI, having none is a failure."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(path).exists() and not os.environ.get("CI"):
            pytest.skip("The pages' tests need Chromium; install it, or run .venv/bin/playwright install chromium.")
        launched = playwright.chromium.launch(executable_path=path)
        yield launched
        launched.close()


@pytest.fixture
def serve(make_app):
    """Serves an app with `create_app`'s options, and gives its address."""
    from companion.web.server import Server, listen

    running = []

    def start(**options):
        listening = listen("127.0.0.1", 0)
        server = Server(make_app(**options), listening)
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return f"http://127.0.0.1:{listening.getsockname()[1]}"

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


@pytest.fixture
def open_browser(chromium, serve):
    """Opens an address in a browser with cookies of its own. A script error or an outside request fails the test."""
    contexts, problems = [], []

    def open_at(url, **options):
        contexts.append(context := chromium.new_context(**(options or PHONE)))
        context.set_default_timeout(PATIENCE_MS)
        page, local = context.new_page(), ("http://127.0.0.1:", "data:")
        page.on("pageerror", problems.append)
        page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
        page.goto(url)
        return page

    yield open_at
    for context in contexts:
        context.close()
    assert problems == []
