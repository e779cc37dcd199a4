"""The page in real Chromium, opened from disk with the network off."""

import json
import subprocess
import tarfile

import pytest
from playwright.sync_api import expect

from tests.course.building import PROJECT, SOLUTION, Course, exercise
from tests.course.indexes import index_env
from tests.course.web.conftest import CURRICULUM, LOANS, box, choose, exported, serving, ticked
from tests.support import OUTER_ENV
from tests.support.browser import PHONE


def storing(entries):
    """Script that fills the browser's storage before the first visit."""
    return f"if (!localStorage.length) Object.assign(localStorage, {json.dumps(entries)})"


def test_ticks_show_survive_a_reload_and_reset(browser, built):
    page = browser.open(built())
    assert ticked(page) == ["0:skim"]
    page.get_by_text("Try it yourself.").click()
    box(page, "0:skim").uncheck()
    box(page, "1.2:give-back").check()
    page.reload()
    assert ticked(page) == ["1.2:try-it", "1.2:give-back"]
    expect(page.get_by_role("status").first).to_have_text("2 of 4 steps")
    assert page.get_by_role("progressbar").evaluate("bar => bar.position") == 0.5
    expect(page.get_by_role("navigation").get_by_role("img", name="2 of 3 done")).to_be_visible()

    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Reset").click()
    assert len(ticked(page)) == 2
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Reset").click()
    page.reload()
    assert ticked(page) == []


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b"stray \xe9",
        lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
    ],
    ids=["plain", "bom-crlf-stray-byte", "utf-16"],
)
def test_the_export_differs_only_in_its_ticks(browser, built, save):
    text = CURRICULUM.replace("Overview", "Überblick 📚 </script>").replace("* [ ]", "* [X]")
    text += "\n```\n<!-- step:9:sample -->\n- [ ] only a sample\n```\n\n- [ ] no marker\n"
    page = browser.open(built(save(text)))
    box(page, "0:skim").uncheck()
    box(page, "1.2:read-loans").check()
    wanted = text.replace("[x] Skim", "[ ] Skim").replace("[ ] Read", "[x] Read")
    assert exported(page) == save(wanted)
    assert page.locator("textarea").input_value().startswith(wanted)


def test_a_file_keeps_the_underscores_of_its_name(browser, built, repo):
    repo.write("shelf/__init__.py", "VERSION = 1\n")
    links = "[__init__.py:1](shelf/__init__.py) [`__init__.py:1`](shelf/__init__.py)"
    page = browser.open(built(f"{CURRICULUM}\n{links} [__see__](shelf/desk.py)\n"))
    assert page.locator("a.cite").all_inner_texts()[-3:] == [*["__init__.py:1"] * 2, "see"]


def test_an_exercise_says_how_to_open_its_notebook(browser, built, repo):
    repo.write("learn/internals/.config.json", '{"user": {"env_manager": "uv"}}')
    repo.write("learn/notebooks/exercise-02-lend.ipynb", "{}")
    link = "[Exercise 02](notebooks/exercise-02-lend.ipynb)"
    page = browser.open(built(CURRICULUM.replace("Write the opposite.", link)))
    page.get_by_role("button", name="Exercise 02").click()
    commands = [
        "learner course env\n(cd learn/notebooks && "
        "JUPYTER_PREFER_ENV_PATH=1 .venv/bin/python -m jupyterlab ..)",
        "learner course check 2",
    ]
    expect(page.get_by_role("figure").locator("pre")).to_have_text(commands)
    assert ticked(page) == ["0:skim"]


@pytest.mark.full
def test_a_notebook_s_commands_work_in_a_fresh_clone_of_a_pip_course(
    sandbox, browser, shared_cache
):
    author = Course(sandbox, sandbox.repo(PROJECT, name="author")).build(exercise(), manager="pip")
    author.edit(
        "curriculum.md", "Exercise 01 — pending", f"[Tax](notebooks/{author.notebook().name})"
    )
    author.type_into("scaffold", SOLUTION)
    author.folder.rename(author.repo / "our tour")
    author.repo.commit()
    author.repo.git("clone", "-q", ".", "../fresh")
    fresh = sandbox.home / "fresh"
    sandbox.run("course", "html", "--learn-dir", "our tour", cwd=fresh)
    page = browser.open(fresh / "our tour/curriculum.html")
    page.get_by_role("button", name="Tax", exact=True).click()
    expect(page.get_by_role("figure")).to_be_visible()
    script = "\n".join(page.get_by_role("figure").locator("pre").all_text_contents())
    # JupyterLab itself would wait for a person.
    script = script.replace("jupyterlab ..", "jupyterlab --version")
    env = sandbox.env | index_env(sandbox, shared_cache)
    subprocess.run(["sh", "-ec", script], cwd=fresh, env=env, check=True)
    page.reload()
    assert ticked(page) == ["1.1:exercise-01"]


def test_a_page_on_disk_offers_no_file_that_is_behind_the_curriculum(repo, built, browser):
    page = browser.open(built())
    dialog, download = page.get_by_role("dialog"), page.get_by_role("button", name="Download")
    box(page, "1.2:try-it").check()
    page.get_by_role("button", name="Export Markdown").click()
    expect(dialog).to_contain_text("learner course tick 1.2:try-it", timeout=30_000)
    expect(download).to_be_hidden()

    ticked_too = CURRICULUM.replace("[ ] Read", "[x] Read")
    for pulled in (ticked_too.replace("one loan", "two days"), f"Pulled.\n\n{ticked_too}"):
        path = repo.write("learn/curriculum.md", pulled)
        choose(page, path)
        expect(dialog).to_contain_text(
            'more than its ticks. Run "learner course html"', timeout=30_000
        )
        expect(download).to_be_hidden()
        built()
        choose(page, path)
        expect(download).to_be_visible(timeout=30_000)
        expect(dialog.locator("textarea")).to_have_value(pulled.replace("[ ] Try", "[x] Try"))
        dialog.get_by_role("button", name="Close").click()
        page.get_by_role("button", name="Export Markdown").click()

    choose(page, path)
    expect(download).to_be_visible(timeout=30_000)
    path.write_text(pulled.replace("[ ] Write", "[x] Write"))
    download.click()
    expect(dialog).to_contain_text("has changed or cannot be read", timeout=30_000)
    expect(download).to_be_hidden()


def test_a_page_whose_server_has_stopped_offers_no_file(sandbox, repo, browser):
    with serving(sandbox, repo) as server:
        page = browser.open(server.url)
    page.get_by_role("button", name="Export Markdown").click()
    expect(page.get_by_role("dialog")).to_contain_text("server is not answering", timeout=30_000)
    expect(page.get_by_role("button", name="Download")).to_be_hidden()


def test_the_export_goes_to_the_clipboard(browser, built, repo):
    page = browser.open(built(), permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Export Markdown").click()
    choose(page, repo / "learn/curriculum.md")
    page.get_by_role("dialog").get_by_role("button", name="Copy", exact=True).click()
    expect(page.get_by_text("Copied to the clipboard.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == CURRICULUM


def test_ticks_of_the_earlier_page_carry_over(browser, built):
    earlier = {"1.2:read-loans": True, "1.2:try-it": False, "0:skim": False, "7:removed": True}
    path = built(CURRICULUM.replace("# Learn Shelf", "# Learn `shelf_2.0` — Tour"))
    page = browser.open(
        path, before=storing({"learn-shelf20-tour-curriculum": json.dumps(earlier)})
    )
    assert ticked(page) == ["0:skim", "1.2:read-loans"]
    assert page.title() == "Learn shelf_2.0 — Tour"


def test_a_step_unticked_in_the_markdown_is_unticked_in_the_page(browser, built):
    page = browser.open(built())
    box(page, "1.2:read-loans").check()
    built(exported(page))
    page.reload()
    built(CURRICULUM)
    page.reload()
    assert ticked(page) == ["0:skim"]


def test_without_storage_the_page_works_and_says_so(browser, built):
    refuse = "Object.defineProperty(window, 'localStorage', {get() { throw Error('denied') }})"
    page = browser.open(built(), before=refuse)
    box(page, "1.2:read-loans").check()
    expect(page.get_by_role("alert")).to_contain_text("not keeping your ticks")
    assert b"[x] Read" in exported(page)


def test_everything_works_by_keyboard(browser, built):
    page = browser.open(built())
    for key in ("Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("checkbox", name="and find the guard")).to_be_focused()
    for key in ("Space", "Tab", "Space"):
        page.keyboard.press(key)
    assert ticked(page) == ["0:skim", "1.2:read-loans"]
    expect(page.get_by_role("button", name="loans.py:4-7", expanded=True)).to_be_focused()
    expect(page.get_by_text("It raises")).to_be_hidden()
    for key in ("Shift+Tab", "Shift+Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("It raises")).to_be_visible()
    assert page.locator("h1, main h2, main h3").all_text_contents()[:3] == [
        "Learn Shelf",
        "Section 0 Overview",
        "Section 1.2 Lending a book",
    ]


@pytest.mark.full
def test_an_accessibility_audit_finds_nothing(sandbox, browser, built):
    fetch = ["npm", "pack", "--silent", "--cache", "cache", "axe-core@4.10.2"]
    subprocess.run(fetch, cwd=sandbox.base, env=OUTER_ENV, check=True, capture_output=True)
    with tarfile.open(next(sandbox.base.glob("*.tgz"))) as archive:
        axe = archive.extractfile("package/axe.min.js").read().decode()
    for options in ({"color_scheme": "light"}, {"color_scheme": "dark"}, PHONE):
        page = browser.open(built(), before=axe, **options)
        page.get_by_text("Answer", exact=True).click()
        page.get_by_role("button", name="loans.py:4-7").click()
        page.locator("#ui-diagram").get_by_title("shelf/loans.py").click()
        expect(page.get_by_role("figure")).to_be_visible()
        violations = page.evaluate("axe.run({preload: false})")["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in violations] == []


def test_cited_lines_open_in_place_and_are_coloured(browser, built, repo):
    page = browser.open(built())
    page.get_by_role("button", name="loans.py:4-7").click()
    excerpt = page.get_by_role("group", name="shelf/loans.py, lines 4–7")
    assert excerpt.text_content() == "".join(LOANS.splitlines(keepends=True)[3:7])
    assert ticked(page) == ["0:skim"]
    colour = "node => getComputedStyle(node).color"
    assert excerpt.get_by_text("raise").evaluate(colour) != excerpt.evaluate(colour)
    assert page.locator("pre .k").all_text_contents()[-2:] == ["for", "in"]
    whole = page.get_by_role("link", name="Whole file").get_attribute("href")
    assert whole == (repo / "shelf/loans.py").as_uri()
    page.get_by_role("button", name="loans.py:4-7").click()
    expect(excerpt).to_be_hidden()


def test_an_excerpt_follows_its_code_and_says_when_that_changed(browser, built, repo):
    repo.write("shelf/loans.py", "import os\n" + LOANS.replace("== 0", "<= 0"))
    page = browser.open(built())
    page.get_by_role("button", name="loans.py:4-7").click()
    expect(page.get_by_role("figure")).to_contain_text("lines 5–8")
    expect(page.get_by_role("figure")).to_contain_text("has changed since it was cited")


def test_themes_follow_the_system_until_one_is_chosen_and_paper_is_light(browser, built):
    def paper():
        return page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")

    page = browser.open(built(), color_scheme="dark")
    assert paper() < 50
    page.get_by_role("button", name="Dark theme", pressed=True).click()
    page.reload()
    assert paper() > 200
    page.get_by_role("button", name="Dark theme", pressed=False).click()
    assert paper() < 50

    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert paper() == 255
    expect(page.get_by_role("navigation")).to_be_hidden()
    expect(page.get_by_text("It raises")).to_be_visible()


def test_a_phone_needs_no_sideways_scrolling(browser, built):
    wide = f"\n`{'x' * 200}`\n\n| {'a' * 90} | b |\n|-|-|\n\n```\n{'y ' * 200}\n```\n"
    page = browser.open(built(CURRICULUM + wide), **PHONE)
    page.get_by_role("button", name="loans.py:4-7").tap()
    page.get_by_role("button", name="desk.py").first.tap()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    page.get_by_role("button", name="Close").tap()
    page.get_by_role("button", name="Outline").tap()
    page.get_by_role("link", name="Lending a book").tap()
    expect(page.get_by_role("navigation")).to_be_hidden()
    expect(page.get_by_role("heading", name="Lending a book")).to_be_in_viewport()


def test_the_map_leads_to_the_sections(browser, built):
    page = browser.open(built())
    page.locator("#ui-diagram").get_by_title("shelf/loans.py").click()
    chosen = page.get_by_role("region", name="shelf/loans.py")
    for fact in ("lend", "shelf/desk.py", "tests/test_loans.py"):
        expect(chosen).to_contain_text(fact)
    expect(page.locator("#ui-diagram path")).to_have_count(1)
    chosen.get_by_role("link", name="Section 1.2").click()
    expect(page.get_by_role("heading", name="Lending a book")).to_be_in_viewport()


def test_500_steps_on_500_modules_stay_small_and_readable(browser, built, repo):
    steps = []
    for number in range(500):
        name = f"app/area{number % 10}/part{number % 50}/m{number}.py"
        body = "".join(f"def f{number}_{n}(x):\n    return x * {n * number}\n" for n in range(20))
        repo.write(name, f"import app.area{number % 7}.part{number % 7}.m{number % 7}\n{body}")
        steps.append(f"<!-- step:1.1:s{number} -->\n- [ ] Read [m{number}.py:2-41]({name}).\n")
    path = built("# Big\n\n### Section 1.1: All\n\n" + "\n".join(steps))
    assert path.stat().st_size < 2_000_000
    page = browser.open(path)
    page.get_by_role("button", name="m499.py:2-41").click()
    expect(page.get_by_role("figure")).to_contain_text("def f499_19(x)")
    expect(page.locator(".folder .module")).to_have_count(503)
    assert page.locator(".folder").count() <= 20
    assert page.locator(".folder .module:visible").count() <= 100


def test_the_same_course_gives_the_same_bytes_without_the_machine_s_paths(built, repo):
    first = built().read_text()
    assert built().read_text() == first
    assert str(repo.root) not in first


def test_without_a_course_it_says_how_to_get_one(sandbox, repo):
    for command in ("html", "serve", "drift"):
        said = sandbox.run("course", command, "--learn-dir", "none", cwd=repo, expect=1).err
        assert "none/curriculum.md is missing" in said
    assert not (repo / "none").exists()
