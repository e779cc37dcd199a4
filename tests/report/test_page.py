import shutil

import pytest

from tests.report.history import function
from tests.support import ROOT
from tests.support.browser import PHONE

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
