import json
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

from tests.support.browser import browser, chromium, downloaded, either, engine  # noqa: F401

LOANS = '''"""Lending books."""


def lend(shelf, title):
    if shelf[title] == 0:
        raise LookupError("<none left>")
    shelf[title] -= 1


def not_cited():
    return "in no citation"
'''

CURRICULUM = """# Learn Shelf

<a id="s0"></a>
## Section 0: Overview

<!-- step:0:skim -->
- [x] Skim the [cheatsheet](cheatsheet.md).

<a id="s1.2"></a>
### Section 1.2: Lending a book

**Goal:** follow one loan.

<!-- step:1.2:checkpoint-empty -->
> **Checkpoint:** What happens at zero?
> <details><summary>Answer</summary>
> It raises `LookupError`.
> </details>

<!-- step:1.2:read-loans -->
- [ ] Read [loans.py:4-7](shelf/loans.py)
      and find the guard.

<!-- step:1.2:try-it -->
* [ ] Try it yourself.

  ```python
  for title in shelf:
      lend(shelf, title)
  ```
<!-- step:1.2:give-back -->
- [ ] Write the opposite.
"""


@pytest.fixture
def repo(sandbox):
    return sandbox.repo(
        {
            "shelf/__init__.py": "",
            "shelf/loans.py": LOANS,
            "shelf/desk.py": "from shelf.loans import lend\n\ndef serve(): ...\n",
            "tests/test_loans.py": "from shelf.loans import lend\n",
            "learn/curriculum.md": CURRICULUM,
            "learn/cheatsheet.md": "# Cheatsheet\n",
        }
    )


@pytest.fixture
def built(sandbox, repo):
    """Writes the page, for another curriculum if one is given, and returns its path."""

    def build(curriculum=None):
        if curriculum is not None:
            repo.write("learn/curriculum.md", curriculum)
        return repo / sandbox.run("course", "html", "--json", cwd=repo).json["file"]

    return build


@pytest.fixture
def served(sandbox, repo):
    with serving(sandbox, repo) as server:
        yield server


@contextmanager
def serving(sandbox, repo, *options):
    """A running `course serve`, with its address as `url`."""
    command = [sandbox.executable, "course", "serve", "--json", *options]
    with subprocess.Popen(command, cwd=repo, env=sandbox.env, stdout=subprocess.PIPE) as server:
        try:
            server.url = json.loads(server.stdout.readline())["url"]
            yield server
        finally:
            server.send_signal(signal.SIGTERM)
    assert sandbox.failures() == ""


def box(page, step):
    return page.locator(f'input[data-step="{step}"]')


def choose(page, path):
    with page.expect_file_chooser() as asked:
        page.get_by_label("choose the course's current").click()
    asked.value.set_files(path)


def exported(page):
    page.get_by_role("button", name="Export Markdown").click()
    if page.url.startswith("file:"):
        choose(page, Path(unquote(urlparse(page.url).path)).with_name("curriculum.md"))
    data = downloaded(page, page.get_by_role("button", name="Download"))
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    return data


def ticked(page):
    return page.eval_on_selector_all("input:checked", "all => all.map(box => box.dataset.step)")
