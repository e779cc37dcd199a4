"""Real browsers, in which nothing but files and the loopback servers of a test can be reached.

A conftest.py takes the fixtures with `from tests.support.browser import browser, chromium`. For
tests that run in both Chromium and Firefox, it takes `either` and `engine`.
"""

import os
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
_FIREFOX = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    # Playwright turns this off, and a page on disk could then do what nobody's can.
    "security.fileuri.strict_origin_policy": True,
}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


class Browser:
    """Opens pages, and keeps what they asked the network for and what went wrong in them."""

    def __init__(self, launched):
        self._launched = launched
        self._contexts = []
        self.remote_requests = []
        self.errors = []

    def open(self, target, *, before="", **options):
        """Show a file or an address in a fresh profile. `before` is script that runs first."""
        is_file = isinstance(target, Path)
        context = self._launched.new_context(offline=is_file, **options)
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


def launch_firefox(playwright, home):
    """Debian's own Firefox, which Playwright drives over WebDriver BiDi."""
    path = shutil.which("firefox-esr")
    assert path, "firefox-esr is missing: run scripts/setup"
    env = {"HOME": str(home), "PATH": os.defpath}
    launched = playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=path,
        firefox_user_prefs=_FIREFOX,
        env=env,
        downloads_path=home / "downloads",
    )
    launched.downloads = home / "downloads"
    return launched


def downloaded(page, button):
    """The bytes of the file that a click on `button` saves."""
    browser = page.context.browser
    if browser.browser_type.name != "firefox":
        with page.expect_download() as download:
            button.click()
        return download.value.path().read_bytes()
    # Playwright is not told of a download that a script starts in Firefox.
    button.click()
    for _ in range(600):
        files = list(browser.downloads.glob("*"))
        if len(files) == 1 and files[0].suffix != ".part" and (data := files[0].read_bytes()):
            files[0].unlink()
            return data
        page.wait_for_timeout(100)
    raise AssertionError(f"Firefox saved {files}")


# Playwright holds an event loop while it runs, which would break later tests that start one.
@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        launched = launch(playwright)
        yield launched
        launched.close()


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def engine(request, tmp_path_factory):
    with sync_playwright() as playwright:
        if request.param == "firefox":
            launched = launch_firefox(playwright, tmp_path_factory.mktemp("firefox"))
        else:
            launched = launch(playwright)
        yield launched
        launched.close()


@pytest.fixture
def browser(chromium):
    yield from _watched(chromium)


@pytest.fixture
def either(engine):
    yield from _watched(engine)


def _watched(launched):
    """Fails the test if a page threw, broke its own policy or asked for anything remote."""
    opened = Browser(launched)
    yield opened
    opened.close()
    assert opened.errors == []
    assert opened.remote_requests == []
