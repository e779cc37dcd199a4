"""Real Chromium, in which nothing but files and the loopback servers of a test can be reached.

A conftest.py takes the fixtures with `from tests.support.browser import browser, chromium`.
"""

import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

_QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


class Browser:
    """Opens pages, and keeps what they asked the network for and what went wrong in them."""

    def __init__(self, chromium):
        self._chromium = chromium
        self._contexts = []
        self.remote_requests = []
        self.errors = []

    def open(self, target, *, before="", **options):
        """Show a file or an address in a fresh profile. `before` is script that runs first."""
        is_file = isinstance(target, Path)
        context = self._chromium.new_context(offline=is_file, **options)
        context.set_default_timeout(30_000)
        self._contexts.append(context)
        context.on("request", self._note_request)
        if before:
            context.add_init_script(before)
        page = context.new_page()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note_message)
        page.goto(target.as_uri() if is_file else target)
        return page

    def close(self):
        for context in self._contexts:
            context.close()

    def _note_request(self, request):
        address = urlsplit(request.url)
        if address.scheme not in ("file", "data", "blob") and address.hostname != "127.0.0.1":
            self.remote_requests.append(request.url)

    def _note_message(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)


def launch(playwright):
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "chromium is missing: run scripts/setup"
    return playwright.chromium.launch(executable_path=path, args=_QUIET)


# Playwright holds an event loop while it runs, which would break later tests that start one.
@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        launched = launch(playwright)
        yield launched
        launched.close()


@pytest.fixture
def browser(chromium):
    """Fails the test if a page threw, broke its own policy or asked for anything remote."""
    opened = Browser(chromium)
    yield opened
    opened.close()
    assert opened.errors == []
    assert opened.remote_requests == []
