"""What people do with the page, in Chromium and in Firefox, from disk and served."""

import json
import shlex
import shutil
import signal
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.course.web.conftest import CURRICULUM, LOANS, box, exported, serving, ticked
from tests.support import FIXTURES, ROOT
from tests.support.browser import PHONE
from tests.support.sandbox import Repo

PATIENT = {"timeout": 30_000}
CHEATSHEET = "# S\n\n| Task | Where |\n|-|-|\n| **Renew** a loan | [lend](shelf/loans.py#L4-L7) |\n"
EXTRAS = """
<a id="s1.3"></a>
###\u00a0Section\u00a01.3:\u00a0The\u00a0desk

<!-- step:1.3:look -->
- [ ] Look into [the package](shelf/) and at [lost.py:1-2](shelf/lost.py), thoroughly.

```mermaid
flowchart LR
  desk[Front desk] -->|asks| loans
```
"""


@pytest.fixture(params=["disk", "served"])
def visit(request, sandbox, repo, either):
    """Opens a course as it is now, in one of the two ways."""
    with ExitStack() as servers:

        def opened(*options, repo=repo, **settings):
            file = sandbox.run("course", "html", "--json", *options, cwd=repo).json["file"]
            if request.param == "disk":
                return either.open(repo / file, **settings)
            server = servers.enter_context(serving(sandbox, repo, *options))
            return either.open(server.url, **settings)

        yield opened


def double_click(text):
    if text.page.context.browser.browser_type.name != "firefox":
        return text.dblclick(position={"x": 12, "y": 10})
    # Playwright can give Firefox only two single clicks, so the events of a double one are sent.
    click = "(at, n) => at.dispatchEvent(new MouseEvent('click', {detail: n, cancelable: true}))"
    text.evaluate(click, 1)
    text.evaluate("node => getSelection().selectAllChildren(node)")
    return text.evaluate(click, 2)


def test_no_export_undoes_a_tick_made_elsewhere(sandbox, repo, visit):
    page = visit()
    box(page, "1.2:try-it").check()
    sandbox.run("course", "tick", "1.2:read-loans", cwd=repo)
    wanted = CURRICULUM.replace("[ ] Try", "[x] Try").replace("[ ] Read", "[x] Read")
    assert exported(page).decode() == wanted

    sandbox.run("course", "tick", "1.2:give-back", cwd=repo)
    page.reload()
    assert ticked(page) == ["0:skim", "1.2:read-loans", "1.2:try-it", "1.2:give-back"]

    repo.write("learn/curriculum.md", exported(page))
    sandbox.run("course", "tick", "--undo", "1.2:try-it", cwd=repo)
    sandbox.run("course", "html", cwd=repo)
    page.reload()
    assert ticked(page) == ["0:skim", "1.2:read-loans", "1.2:give-back"]


def test_no_export_undoes_a_tick_made_by_hand(repo, visit):
    page = visit()
    box(page, "1.2:try-it").check()
    expect(page.get_by_text("2 of 4 steps")).to_be_visible(**PATIENT)
    path = repo / "learn/curriculum.md"
    by_hand = path.read_text().replace("[ ] Read", "[x] Read").replace("[x] Skim", "[ ] Skim")
    path.write_text(by_hand)
    assert exported(page).decode() == by_hand.replace("[ ] Try", "[x] Try")


def test_courses_keep_their_own_ticks_whatever_their_titles(sandbox, repo, either):
    pages = []
    for number, title in enumerate(["Learn Shelf", "Learn Shelf", "本棚", "Полка"]):
        repo.write(f"c{number}/curriculum.md", CURRICULUM.replace("Learn Shelf", title))
        sandbox.run("course", "html", "--learn-dir", f"c{number}", cwd=repo)
        pages.append(repo / f"c{number}/curriculum.html")
    steps = ["1.2:try-it", "1.2:give-back"] * 2
    page = either.open(pages[0])
    for path, step in zip(pages, steps, strict=True):
        page.goto(path.as_uri())
        box(page, step).check()
    for path, step in zip(pages, steps, strict=True):
        page.goto(path.as_uri())
        assert ticked(page) == ["0:skim", step]


@pytest.mark.parametrize("stored", ["page-notes-v1/storage.json", "page-notes-v2/storage.json"])
def test_stored_ticks_of_each_format_are_kept(repo, built, either, stored):
    path = repo.write("learn/curriculum.html", "<!doctype html><title>Earlier</title>")
    page = either.open(path)
    entries = json.loads((FIXTURES / "formats" / stored).read_text().replace("PAGE", str(path)))
    texts = {key: json.dumps(value) for key, value in entries.items()}
    page.evaluate("texts => { Object.assign(localStorage, texts) }", texts)
    built()
    for _ in ("as it was stored", "as this page stores it"):
        page.reload()
        assert ticked(page) == ["1.2:try-it"]
    page.get_by_role("button", name="Continue where I left off").click()
    expect(box(page, "1.2:give-back")).to_be_focused()


def test_an_exercise_s_commands_work_in_a_fresh_clone_of_a_shared_course(sandbox, visit):
    author = sandbox.repo(name="author")
    shutil.copytree(ROOT / "examples/tally", author / "our app")
    author.commit()
    sandbox.run("course", "share", "--yes", cwd=author / "our app")
    author.commit()
    author.git("clone", "-q", ".", "../fresh")
    fresh = Repo(sandbox.home / "fresh", sandbox.env)
    page = visit("--learn-dir", "our app/learn", repo=fresh)

    def run(command):
        return sandbox.run(*shlex.split(command)[1:], "--json", cwd=fresh).json

    step = page.get_by_role("listitem").filter(has=box(page, "1.1:exercise-01"))
    start, check = step.locator(".commands pre").all_text_contents()
    shutil.copy(fresh / "our app/split.js", f"{run(start)['folder']}/our app")
    box(page, "2.1:read-tests").check()
    assert run(check)["ticked"] == "1.1:exercise-01"
    if page.url.startswith("file:"):
        page.get_by_role("button", name="Export ticks").click()
        run(page.get_by_role("dialog").locator("pre").text_content())
        expect(page.get_by_role("button", name="Download")).to_be_hidden()
    page.reload()
    assert ticked(page) == ["1.1:exercise-01", "2.1:read-tests"]
    assert run("learner course status --learn-dir 'our app/learn'")["done"] == 2
    assert fresh.git("status", "--porcelain") == ""


def test_a_suspended_server_s_ticks_do_not_look_saved(repo, served, either):
    page = either.open(served.url)
    served.send_signal(signal.SIGSTOP)
    try:
        box(page, "1.2:try-it").click()
        expect(page.locator("#ui-count")).to_have_text("Saving…")
        expect(page.get_by_role("alert")).to_contain_text("ticks are not saved", **PATIENT)
        expect(box(page, "1.2:try-it")).not_to_be_checked(**PATIENT)
    finally:
        served.send_signal(signal.SIGCONT)
    expect(page.get_by_role("alert")).to_be_hidden(**PATIENT)
    box(page, "1.2:give-back").click()
    expect(page.locator("#ui-count")).not_to_have_text("Saving…", **PATIENT)
    assert "[x] Write the opposite" in (repo / "learn/curriculum.md").read_text()


def test_all_of_a_course_can_be_read_and_searched_without_ticking_it(repo, visit):
    repo.write("learn/curriculum.md", CURRICULUM + EXTRAS)
    repo.write("learn/cheatsheet.md", CHEATSHEET)
    page = visit()
    double_click(page.get_by_text("Write the opposite."))
    assert page.evaluate("getSelection().toString()").startswith("Write")
    page.get_by_role("heading", name="The desk").click()
    page.get_by_text("lost.py:1-2").click()
    page.get_by_role("button", name="the package").click()
    expect(page.locator(".listing li")).to_have_text(["__init__.py", "desk.py", "loans.py"])
    expect(page.locator(".flow li")).to_have_text(["Front desk → loans asks"])
    expect(page.get_by_role("navigation").get_by_role("link", name="1.3 The desk")).to_be_visible()
    page.get_by_role("link", name="cheatsheet", exact=True).click()
    expect(page.get_by_role("cell", name="Renew a loan")).to_be_in_viewport()

    page.keyboard.press("/")
    for words, count in {"It raises": 0, "RENEW loan": 1, "not_cited": 1}.items():
        page.get_by_role("searchbox").fill(words)
        expect(page.locator("#ui-found")).to_contain_text(f"{count} result")
    page.keyboard.press("Enter")
    expect(page.locator(".line.current")).to_have_text("def not_cited():")
    expect(page.locator("#ui-count")).to_have_text("1 of 5 steps", **PATIENT)
    assert (repo / "learn/curriculum.md").read_text() == CURRICULUM + EXTRAS


def test_on_a_phone_the_map_starts_with_the_core_and_what_is_tapped_opens_in_view(repo, visit):
    repo.commit(
        {
            "web/main.py": "from shelf import desk, loans\napp = FastAPI()\n",
            "benchmarks/run.py": "from shelf import desk\nimport web.main\n",
            "mocks/desk.py": "from shelf import loans\n",
        }
    )
    rows = "| [lend](shelf/loans.py#L4-L7) |\n" + "| More |\n" * 40
    repo.write("learn/curriculum.md", f"{CURRICULUM}\n| Where |\n|-|\n{rows}")
    page = visit(**PHONE)
    page.get_by_role("button", name="lend", exact=True).click()
    expect(page.get_by_role("group", name="shelf/loans.py, lines 4–7")).to_be_in_viewport()
    editor = page.get_by_role("figure").get_by_role("link", name="Open in editor")
    expect(editor).to_have_attribute("href", f"vscode://file{repo.root}/shelf/loans.py:4")

    expect(page.locator("#ui-order .module").first).to_have_text("web/main.py")
    folders = page.locator(".folder .title b").all_text_contents()
    assert set(folders[:2]) == {"web/", "shelf/"} and len(folders) == 4
    uses = page.get_by_role("group", name="benchmarks/").locator(".used")
    assert set(uses.all_text_contents()) == {"web/", "shelf/"}
    expect(page.locator("#ui-diagram path")).to_have_count(4)
    page.locator("#ui-diagram").get_by_title("shelf/loans.py").click()
    source = page.get_by_role("group", name="Source of shelf/loans.py")
    expect(source).to_have_text(LOANS)
    expect(source).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
