import re

import pytest

from tests.record.support import CART, Record, stored_cards
from tests.support.terminal import Terminal

MISS = {"concept": "rounding last", "theme": "Precision", "expected": "Errors would add up."}


@pytest.fixture
def record(sandbox):
    return Record(sandbox)


def terminal(record):
    sandbox = record.sandbox
    return Terminal([sandbox.executable, "review"], record.repo, sandbox.env | record.env, 80)


def review(record, grade):
    """Go through the one due card, and return the screen before and after the reveal."""
    with terminal(record) as screen:
        asking = screen.wait_for("Enter to reveal")
        screen.press("Enter")
        screen.wait_for("Did you have it?")
        screen.enter(grade)
        return asking, screen.wait_for("[exit 0]")


def test_a_miss_comes_back_and_each_right_answer_lengthens_its_interval(record):
    assert record.run("review").out == "Nothing is due.\n"
    first = record.quiz("revisit", **MISS)
    assert "Nothing is due. The next card returns at 2026-03-03" in record.run("review").out
    record.repo.write("cart.py", "import os\n\n" + CART)

    record.day = 1
    asking, done = review(record, "y")
    assert "Why round here?" in asking and "9 │     return round(sum(prices), 2)" in asking
    assert not any(text in asking for text in (*MISS.values(), "changed"))
    assert "Errors would add up." in done and "Next in 2 days. That closes a weak spot." in done
    assert record.text("memory.md") == ""
    assert record.rows()[-1].startswith("| 2026-03-03 | shop | Code | review | ✅ ok |")

    record.day = 2
    assert record.due() == []
    record.day = 3
    assert [card["id"] for card in record.due()] == [first]
    assert int(re.search(r"Next in (\d+) days", review(record, "yes")[1])[1]) > 2
    assert [event["type"][9:] for event in record.events()] == ["asked", "answered"] * 3
    assert [(card.kind, card.self_graded) for card in stored_cards()[:2]] == [
        ("quiz", False),
        ("review", True),
    ]


def test_a_partial_answer_is_a_miss(record):
    record.quiz("ok", **MISS)
    record.day = 5
    assert "Next in 1 day." in review(record, "p")[1]
    assert record.events()[-1]["verdict"] == "revisit"
    assert "rounding last" in record.text("memory.md")


def test_an_exercise_shows_its_code_only_as_the_answer(record):
    record.answer(record.ask("--kind", "drill"), "revisit", concept="total")
    record.day = 1
    asking, done = review(record, "n")
    assert "round(sum" not in asking and "round(sum" in done


def test_a_fills_card_shows_the_function_with_its_holes_and_is_judged_by_the_tests(record):
    record.repo.commit({"tax.py": "def tax(price):\n    if price > 100:\n        return 20\n"})
    record.run("fill", "cut", "tax.py")
    record.run("fill", "restore", "--verdict", "revisit")
    record.repo.write("tax.py", "")
    record.day = 30
    asking, done = review(record, "n")
    assert "def tax(price):" in asking and "if ___" in asking and "price > 100" not in asking
    assert "price > 100" in done
    assert "def tax" not in record.text("events.jsonl")


def test_ones_own_grade_schedules_a_card_and_masters_no_theme(record):
    first = record.quiz("revisit", **MISS)
    record.day = 1
    review(record, "y")
    assert not record.status()["themes"][0]["mastered"]
    assert [card.judge for card in stored_cards()] == ["model", "person"]
    record.answer(record.ask("--review-of", first), "ok", **MISS)
    assert record.status()["themes"][0]["mastered"]
    record.day = 60
    review(record, "y")
    assert record.status()["themes"][0]["mastered"]


def test_code_is_highlighted(record):
    record.quiz("revisit", **MISS)
    record.day = 1
    with terminal(record) as screen:
        screen.wait_for("Enter to reveal")
        assert re.search(r"\x1b\[35mreturn", screen.screen(colours=True))


def test_long_text_breaks_between_words(record):
    words = "Why would the accountants complain about rounding every price separately? " * 3
    record.repo.write("cart.py", CART.replace(", 2)", f", 2)  # {words[:100]}"))
    question = record.ask("--choice", words, "--choice", "No.", prompt=words)
    record.answer(question, "revisit", concept=words, expected=words)
    record.day = 1
    done = review(record, "n")[1]
    assert max(map(len, done.splitlines())) <= 80
    assert " ".join(done.split()).count(words) == 4


@pytest.mark.parametrize("kind", ["quiz", "fill"])
def test_a_long_docstring_is_folded_and_the_question_and_answer_come_last(record, kind):
    docstring = '    """Adds up.\n' + "    More about it.\n" * 70 + '    """\n'
    record.repo.write("cart.py", f"def total(prices):\n{docstring}" + "    prices.pop()\n" * 70)
    record.answer(record.ask("--kind", kind, line=74), "revisit", **MISS)
    record.day = 1
    asking, done = review(record, "n")
    assert "Adds up." in done and "… 71 more lines" in done and "More about" not in done
    assert "131 │     prices.pop()" in done and "… 12 more lines" in done
    assert "│" not in asking.partition("Why round here?")[2] + done.partition("Errors would")[2]


def test_passing_and_interrupting_record_nothing(record):
    record.quiz("revisit", concept="one")
    record.quiz("revisit", concept="two")
    record.day = 1
    before = record.texts()
    with terminal(record) as screen:
        screen.wait_for("Enter to reveal")
        screen.enter("s")
        screen.wait_for("Card 2 of 2")
        screen.enter("my guess")
        screen.wait_for("Did you have it?")
        screen.press("C-d")
        screen.wait_for("[exit 130]")
    assert record.texts() == before


def test_changed_code_says_so_and_can_be_retired(record):
    record.quiz("revisit", **MISS)
    record.repo.write("cart.py", CART.replace(", 2)", ", 3)  # \x1b]0;title\x07"))
    record.day = 1
    with terminal(record) as screen:
        asking = screen.wait_for("Enter to reveal")
        screen.enter("r")
        assert "Retired." in screen.wait_for("[exit 0]")
    assert "has changed" in asking and ", 3)  # \ufffd]0;title" in asking
    record.day = 400
    assert (record.due(), record.text("memory.md")) == ([], "")


def test_gone_code_says_so_and_a_new_answer_ends_a_retirement(record):
    question = record.quiz("revisit", **MISS)
    record.quiz("revisit", concept="rounding last")
    (record.repo / "cart.py").unlink()
    record.day = 1
    listing = record.run("review").out
    assert question in listing and "This code is gone." in listing and "Errors" not in listing
    record.run("review", "--retire", question)
    assert record.status()["due"] == 0
    record.quiz("revisit", concept="rounding last")
    record.day = 9
    assert record.status()["due"] == 1
    assert "No question has the id" in record.run("review", "--retire", "q_0", expect=1).err
    assert "not scheduled" in record.run("review", "--retire", record.ask(), expect=1).err


def test_claude_can_bring_a_card_back_in_other_words(record):
    first = record.quiz("revisit", **MISS)
    record.day = 1
    again = record.ask("--review-of", first, prompt="And with three prices?")
    assert record.answer(again, "ok", concept="when to round")["closed"] == "rounding last"
    assert (record.due(), stored_cards()[-1].kind) == ([], "review")


def test_an_imported_theme_is_reviewed_under_its_own_name(record):
    record.write("recap.md", "| 2026-01-05 | shop | Code | code | ⚠️ revisit | guessed | Floats |\n")
    record.run("events", "import")
    assert "Noted at the time: guessed" in review(record, "y")[1]
    assert record.due() == []
    record.day = 400
    assert [card["concept"] for card in record.due()] == ["Floats"]
    record.quiz("ok", concept="floats")
    assert record.due() == []


def test_this_repository_comes_first_and_a_disabled_one_never(record, sandbox):
    other = sandbox.repo({"cart.py": CART}, name="other")
    record.answer(record.ask(cwd=other), "revisit", concept="there")
    record.day = 1
    record.quiz("revisit", concept="here")
    record.day = 5
    assert [card["concept"] for card in record.due()] == ["here", "there"]
    assert record.run("review", "--here", "--json").json["due"] == 1
    sandbox.configure(disabledPaths=[str(other.root)])
    assert [card["concept"] for card in record.due()] == ["here"]
    assert record.status()["due"] == 1


def test_no_code_is_shown_from_a_secret_or_through_a_link(record, sandbox):
    record.repo.write(".env", "TOKEN=1\n")
    record.answer(record.ask(file=".env", line=1), "revisit", concept="secret")
    record.quiz("revisit", concept="linked")
    (record.repo / "cart.py").rename(sandbox.home / "outside.py")
    (record.repo / "cart.py").symlink_to(sandbox.home / "outside.py")
    record.day = 1
    states = {card["concept"]: (card["code"], card["line"]) for card in record.due()}
    assert states == {"secret": ("none", None), "linked": ("gone", None)}
