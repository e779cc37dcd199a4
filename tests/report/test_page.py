import shlex
import shutil

import pytest

from tests.report.history import function
from tests.support import ROOT
from tests.support.browser import PHONE

LAPTOP = {"viewport": {"width": 1366, "height": 650}}
TILES = """tiles => tiles.map(tile => {
  const box = tile.getBoundingClientRect(), style = getComputedStyle(tile);
  return {state: tile.dataset.state, lines: +tile.dataset.lines, area: box.width * box.height,
          texture: style.backgroundImage.split("(")[0], sign: style.getPropertyValue("--sign")};
})"""


def tiles(page):
    return page.eval_on_selector_all("#map [data-lines]", TILES)


def lines_by_state(page):
    totals = {}
    for tile in tiles(page):
        totals[tile["state"]] = totals.get(tile["state"], 0) + tile["lines"]
    return totals


def test_the_treemap_draws_the_four_states_to_scale_and_without_colour(history, browser):
    history.four_states()
    page = browser.open(history.page())
    assert lines_by_state(page) == {"shown": 10, "fading": 12, "missed": 8, "never_asked": 20}
    drawn = tiles(page)
    per_line = [tile["area"] / tile["lines"] for tile in drawn]
    assert min(per_line) == pytest.approx(max(per_line), rel=0.05)
    assert len({tile["sign"] for tile in drawn}) == 4
    assert len({tile["texture"] for tile in drawn}) == 3
    assert "20%" in page.inner_text("h1")
    assert "cannot tell" in page.inner_text("#limits")
    assert "1 concept due now" in page.inner_text("#due")
    assert "missed 1 of 1" in page.inner_text("#themes")
    assert "4 right" in page.inner_text("#progress")
    assert page.locator("#pilot").count() == 0

    page.focus(".tile.missed")
    assert "Missed on 1 Apr 2026. about def refund: twice" in page.inner_text("#detail")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#detail button")
    page.wait_for_selector("text=Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "claude '/learner quiz src/cart.py:refund'"

    page.press(".heading:text('tax.py')", "Enter")
    assert lines_by_state(page) == {"fading": 5, "never_asked": 20}
    page.click("#trail button:text('shop')")
    assert sum(lines_by_state(page).values()) == 50


def test_a_crowded_map_on_a_phone_loses_no_line(history, browser):
    history.claude_writes("big.py", "".join(function(f"f{n}", 2 + n % 5) for n in range(1000)))
    history.claude_writes(f"{'long_name/' * 9}small.py", function("g" * 90, 200))
    page = browser.open(history.page(), color_scheme="dark", **PHONE)
    assert lines_by_state(page) == {"never_asked": 4200}
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.click(".summary[title^='big.py']")
    assert len(tiles(page)) == 1000


def test_names_and_notes_stay_text(history, browser):
    markup = "</script><img src=x onerror=alert(1)>&amp;\"'"
    file = f"__proto__/{markup}.py"
    history.claude_writes(file, function("total", 6))
    history.answer(file, "def total", "revisit", concept=markup, theme=markup, note=markup)
    page = browser.open(history.page())
    page.click(".tile")
    assert page.locator("img").count() == 0
    for panel in ("#detail", "#themes", "#due", "#files"):
        assert markup in page.text_content(panel)


def test_an_empty_page_says_what_to_do_and_shows_pilot_when_it_is_on(history, browser):
    shutil.copytree(ROOT / "tests/fixtures/formats/pilot-shell-v1", history.sandbox.data)
    history.sandbox.configure(pilotEnabled=True)
    page = browser.open(history.page())
    assert "/learner quiz" in page.inner_text(".steps")
    assert "%" not in page.inner_text("main")
    assert "Verification" in page.inner_text("#pilot")
    indices = history.run("pilot", "--json").json["indices"].values()
    assert page.locator("#pilot data").all_inner_texts() == [
        str(index) for index in indices if index is not None
    ]


def is_in_view(page, selector):
    """Whether the element's middle is in the window, with nothing over it."""
    return page.eval_on_selector(
        selector,
        """element => {
          const {x, y, width, height} = element.getBoundingClientRect();
          return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }""",
    )


@pytest.mark.parametrize("window", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_what_is_chosen_is_in_view_and_stays_through_back_and_reload(history, browser, window):
    history.four_states()
    history.claude_writes(f"{'long_name/' * 9}small.py", function("small", 3))
    page = browser.open(history.page(), **window)
    page.click(".tile[title^='levy']", position={"x": 9, "y": 9})
    assert is_in_view(page, "#detail button") and is_in_view(page, ".chosen .label")

    reason = history.report()["worth_asking"][0]["reason"]
    assert reason.endswith("; missed") and reason in page.text_content("#worth")
    page.click("#worth button:text('refund')")
    for arrive in (lambda: None, page.reload):
        arrive()
        assert page.inner_text("#trail [aria-current]") == "cart.py"
        assert page.inner_text(".chosen .label") == "refund"
        assert is_in_view(page, "#detail button")
    page.click("text=It is a guide")
    page.click("#trail button:text('shop')")
    page.go_back()
    assert page.inner_text("#trail [aria-current]") == "cart.py"

    page.click("#files summary")
    assert page.inner_text("#files tbody th") == "src/cart.py"
    ends = page.eval_on_selector_all(
        "#files td", "a => a.map(c => c.getBoundingClientRect().right)"
    )
    assert max(ends) <= window["viewport"]["width"]


def test_the_keyboard_alone_reaches_every_tile_and_copies_the_chosen_ones_command(history, browser):
    history.four_states()
    page = browser.open(history.page(), **LAPTOP, permissions=["clipboard-read", "clipboard-write"])

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.title || document.activeElement.textContent")

    assert press("Tab").startswith("Skip to")
    assert press("Enter", "Tab") == "Show it on the map"
    assert press("Shift+Tab").endswith("Zoom in")
    reached = [press()]
    for title in reached:
        for arrow in ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"):
            page.get_by_title(title, exact=True).focus()
            reached += {press(arrow)}.difference(reached)
    assert len(reached) == page.locator("#map button").count() >= 7

    press("Home")
    assert any(press("PageDown").startswith("tax.py") for _ in range(9))
    assert press("Enter").startswith("levy")
    assert press("ArrowRight").startswith("rate")
    assert press("Tab") == "Copy"
    press("Enter")
    page.wait_for_selector("text=Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "claude '/learner quiz src/tax.py:rate'"
    assert press("Escape").startswith("rate") and page.locator(".chosen").count() == 0
    assert press("Escape").startswith("tax.py")


def test_among_a_thousand_files_tiles_have_names_and_a_miss_is_one_click_away(history, browser):
    files = {f"src/part{n}.py": function(f"f{n}", 6) for n in range(1000)}
    history.repo.commit(files, "Work\n\nCo-authored-by: Claude <noreply@anthropic.com>")
    history.run("scan", "--yes")
    history.claude_writes("known.py", function("known", 90))
    history.answer("src/part617.py", "def f617", "revisit")
    page = browser.open(history.page(), **LAPTOP)
    assert "of the 90 lines known" in page.inner_text(".lead")
    assert "90 + 5,994 likely" in page.inner_text(".legend")
    assert sum(lines_by_state(page).values()) == 6090
    assert page.locator(".tile").count() == page.locator(".tile .label").count() < 40
    assert page.locator(".tile:not(.likely)").count() == 1

    assert is_in_view(page, ".pin")
    page.click(".pin")
    assert "src/part617.py:1 · Missed · Claude: 6 likely lines" in page.inner_text("#detail")
    for button, drawn in (("missed", {"missed": 6}), ("known", {"never_asked": 90})):
        page.click(f"button[value={button}]")
        assert lines_by_state(page) == drawn
        page.go_back()
    page.fill("#find", "PART999")
    assert lines_by_state(page) == {"never_asked": 6}


def test_the_report_splits_by_agent_even_within_one_function(history, browser):
    history.claude_writes("cart.py", function("total", 6))
    history.repo.commit({})
    longer = {"cart.py": function("total", 10), "tax.py": function("levy", 7)}
    history.repo.commit(longer, "Work\n\nCo-authored-by: Codex <noreply@openai.com>")
    history.run("scan", "--yes")
    history.answer("cart.py", "def total", "ok")
    assert history.report()["by_agent"] == [
        {"agent": "codex", "lines": 0, "shown": 0, "likely_lines": 11, "likely_shown": 4},
        {"agent": "claude", "lines": 6, "shown": 6, "likely_lines": 0, "likely_shown": 0},
    ]
    assert "100% of the AI's 6 lines" in history.run("report").out
    said = history.run("report", "--agent", "Codex").out
    assert "Likely Codex's: 11 lines, 36% shown" in said and "Shown understood" not in said
    assert "codex, claude" in history.run("report", "--agent", "pi", expect=1).err

    page = browser.open(history.page(), **LAPTOP)
    assert "36% of 11 likely lines" in page.inner_text("#agents")
    page.select_option("#agent", "Codex")
    page.reload()
    assert lines_by_state(page) == {"shown": 4, "never_asked": 7}
    page.keyboard.press("Escape")
    assert lines_by_state(page) == {"shown": 10, "never_asked": 7}


def test_each_command_leads_to_its_own_place(history):
    loop = "for (const item of items) {\n  if (item.price > limit) total += item.price;\n}\n"
    body = "(a) {\n  if (a > 1 && a < 9) throw new Error('no');\n  return a + 1;\n}"
    text = f"{loop}function between{body}\nconst tasks = {{\n'db:migrate'{body}\n}};\n"
    history.claude_writes("tasks.js", text)
    suggestions = history.report()["worth_asking"]
    assert len(suggestions) == 3 and all(each["reason"] for each in suggestions)
    for each in suggestions:
        target = shlex.split(each["command"])[1].removeprefix("/learner quiz ")
        brief = history.run("quiz", "brief", "--at", target, "--json").json
        assert {place["function"] for place in brief["places"]} == {each["function"]}


def test_a_retired_concept_is_not_due_and_a_miss_needs_no_theme(history):
    history.claude_writes("cart.py", function("total", 6) + function("refund", 6))
    history.run("review", "--retire", history.answer("cart.py", "def total", "ok"))
    history.answer("cart.py", "def refund", "revisit")
    history.go_to(30)
    page = history.run("report", "-o", "-").out
    assert page.startswith("<!doctype") and not (history.repo / "-").exists()
    assert "You retired its card" in page and "due for review" not in page
    assert [theme["name"] for theme in history.report()["weak_themes"]] == ["about def refund"]
    history.answer("cart.py", "def refund", "ok")
    assert history.report()["weak_themes"] == []
