import json

import pytest

from learner.git.repository import find
from learner.record import anchors, history, questions, recap
from tests.record.support import CART, FILES, stored_cards

ASK = ("quiz", "ask", "--style", "code", "--domain", "Code")


def themes(record):
    return {theme.name: theme.mastered for theme in recap.themes(record.text("recap.md"))}


def test_a_question_is_logged_with_its_anchor_and_commit(record):
    question = record.ask(session="s1")
    assert record.events() == [
        {
            "v": 1,
            "type": "question.asked",
            "id": question,
            "ts": "2026-03-02T09:15:00Z",
            "session": "s1",
            "repo": "shop",
            "root": str(record.repo.root),
            "style": "code",
            "mode": "granular",
            "level": "J",
            "domain": "Code",
            "files": ["cart.py"],
            "prompt": "Why round here?",
            "anchor": {"file": "cart.py", "line": 7},
            "commit": record.repo.git("rev-parse", "HEAD").strip(),
            "dirty": False,
        }
    ]
    (card,) = stored_cards()
    assert (card.kind, card.anchor.function) == ("quiz", "Cart.total")
    assert card.anchor.fingerprint == anchors.fingerprint("".join(CART.split("\n")[4:7]).encode())


def test_a_changed_or_untracked_file_is_dirty_and_an_unborn_branch_has_no_commit(record, sandbox):
    record.repo.write("new.py", "x = 1\n")
    record.ask("--file", "new.py")
    record.repo.write("cart.py", CART + "# more\n")
    record.ask()
    record.ask(cwd=sandbox.repo(name="unborn"))
    assert [event.get("dirty") for event in record.events()] == [True, True, None]


def test_a_miss_opens_a_weak_spot_and_mastery_closes_it(record):
    record.quiz("revisit", concept="rounding before summing", theme="Precision", note="unsure")
    assert record.text("memory.md") == "- [Code][shop] rounding before summing — seen: 2026-03-02\n"
    assert themes(record) == {"Precision": False}

    record.day = 3
    record.quiz("revisit", concept="Rounding  before summing.")
    assert record.text("memory.md") == "- [Code][shop] rounding before summing — seen: 2026-03-05\n"

    result = record.answer(record.ask(), "ok", concept="rounding before summing")
    assert (result["closed"], result["mastered"]) == ("rounding before summing", "Precision")
    assert record.text("memory.md") == ""
    assert themes(record) == {"Precision": True}
    assert (
        record.rows()[0] == "| 2026-03-02 | shop | Code | code | ⚠️ revisit | unsure | Precision |"
    )
    assert [event["theme"] for event in record.events("answered")] == ["Precision"] * 3
    assert {(record.sandbox.data / name).stat().st_mode & 0o777 for name in FILES} == {0o600}


def test_a_theme_is_mastered_with_its_last_weak_spot_and_lost_with_a_miss(record):
    record.quiz("revisit", concept="floats", theme="Precision")
    record.quiz("revisit", concept="ties", theme="precision")
    record.quiz("ok", concept="floats", theme="Precision")
    assert themes(record) == {"Precision": False}
    record.quiz("ok", concept="ties", theme="PRECISION")
    assert themes(record) == {"Precision": True}
    record.quiz("revisit", concept="cents", theme="Precision")
    assert themes(record) == {"Precision": False}
    assert {row.theme for row in history.rows(record.text("recap.md"))} == {"Precision"}


@pytest.mark.parametrize("named", ["old words", "- [Tests][other] old words — seen: 2025-01-01"])
def test_a_named_weak_spot_closes_whatever_the_concept_is_called(record, named):
    record.write("memory.md", "- [Tests][other] old words — seen: 2025-01-01\n")
    question = record.ask()
    before = record.texts()
    refusal = record.answer(question, "ok", expect=1, weak_spot="no such thing")
    assert "No open weak spot" in refusal["error"] and record.texts() == before
    assert record.answer(question, "ok", concept="new", weak_spot=named)["closed"] == "old words"
    assert record.text("memory.md") == ""


def test_one_concept_in_two_repositories_is_two_weak_spots(record, sandbox):
    other = sandbox.repo({"cart.py": CART}, name="a [b]")
    record.answer(record.ask(cwd=other), "revisit", concept="floats")
    record.quiz("ok", concept="floats")
    assert [spot["repo"] for spot in record.status()["weak_spots"]] == ["a (b)"]
    record.answer(record.ask(cwd=other), "ok", concept="floats")
    assert record.text("memory.md") == ""


def test_a_miss_with_no_concept_is_still_remembered(record):
    record.quiz("revisit", theme="Precision")
    record.quiz("revisit")
    assert {spot["concept"] for spot in record.status()["weak_spots"]} == {
        "Precision",
        "Why round here?",
    }


def test_a_skip_leaves_a_row_and_no_weak_spot_and_two_pause_the_questions(record):
    assert not record.answer(record.ask(), "skip", concept="floats", expected="Last.")["paused"]
    assert record.answer(record.ask(), "skip")["paused"]
    assert record.rows()[0] == "| 2026-03-02 | shop | Code | code | ⏭️ skip | floats |  |"
    status = record.status()
    assert (status["weak_spots"], status["answered"]) == ([], 0)
    assert status["paused_until"] == "2026-03-02T11:15:00Z"
    assert len(record.events("skipped")) == 2
    record.day = 1
    assert [card["concept"] for card in record.due()] == ["floats"]


def test_skipping_a_weak_spot_leaves_it_open(record):
    record.quiz("revisit", concept="floats")
    record.day = 2
    before = record.text("memory.md")
    record.quiz("skip", weak_spot="floats", note="later")
    assert (record.text("memory.md"), record.due()) == (before, [])
    assert len(record.events("skipped")) == 1


def test_an_unknown_id_and_a_second_answer_are_refused(record):
    answered, skipped = record.quiz("ok"), record.quiz("skip")
    before = record.texts()
    for question, complaint in (
        ("q_nothing", "No question has the id"),
        ("../../\udcff", "No question has the id"),
        (answered, "already answered"),
        (skipped, "already skipped"),
    ):
        for verdict in ("revisit", "skip"):
            assert complaint in record.answer(question, verdict, expect=1)["error"]
    assert record.texts() == before


def test_awkward_text_cannot_break_a_table_or_a_list(record):
    nasty = "a | b\n## Mastered\r\n- [Code][x] y\u2028z \x1b[31m — seen: 2020-01-01 \udcff"
    record.quiz("revisit", concept=nasty, theme=nasty, note=nasty, expected=nasty)
    (row,) = record.rows()
    assert row.count("|") == 8
    assert len(record.text("memory.md").splitlines()) == 1
    (theme,) = themes(record)
    assert history.parse_row(row).theme == theme == record.events()[-1]["theme"]
    record.quiz("ok", concept=nasty, theme=nasty)
    assert (record.text("memory.md"), themes(record)) == ("", {theme: True})


def test_the_kind_goes_to_the_card_and_the_row_but_not_the_event(record):
    for kind in ("improve", "salvo", "drill"):
        record.answer(record.ask("--kind", kind), "ok")
    assert [card.kind for card in stored_cards()] == ["improve", "salvo", "drill"]
    assert [r.style for r in history.rows(record.text("recap.md"))] == ["improve", "salvo", "drill"]
    assert {event["style"] for event in record.events()} == {"code"}


def test_a_long_prompt_is_cut_in_the_event_and_whole_in_the_card(record):
    record.ask(prompt="é" * 900)
    assert len(record.events()[0]["prompt"]) == 800
    assert stored_cards()[0].prompt == "é" * 900
    assert "8000 is the most" in record.run(*ASK, "--prompt", "x" * 8001, expect=1).err


def test_files_are_found_from_a_subfolder_and_never_outside(record, sandbox):
    inner = record.repo.write("pkg/tax rate.py", "RATE = 1\n")
    (sandbox.home / "private").write_text("mine")
    (record.repo / "link").symlink_to(sandbox.home / "private")
    record.ask("--file", "cart.py", "--file", inner, file="tax rate.py", line=1, cwd=inner.parent)
    assert record.events()[0]["files"] == ["pkg/tax rate.py", "cart.py"]
    for outside in ("../private", "link", sandbox.home / "private"):
        refusal = record.run(*ASK, "--prompt", "?", "--file", outside, expect=1)
        assert "is not a file of" in refusal.err


def test_a_question_needs_no_repository_and_no_level(sandbox, record):
    (sandbox.claude_dir / "learner.json").unlink()
    record.answer(record.ask(file=None, cwd=sandbox.home), "revisit", concept="closures")
    asked = record.events()[0]
    assert (asked["repo"], asked["root"], asked["session"]) == (None, None, "unknown")
    assert record.text("memory.md") == "- [Code] closures — seen: 2026-03-02\n"


def test_a_disabled_repository_is_refused(record, sandbox):
    question = record.ask()
    sandbox.configure(disabledPaths=[str(record.repo.root)])
    before = record.texts()
    assert "disabledPaths" in record.run(*ASK, "--prompt", "?", expect=1).err
    assert "disabledPaths" in record.answer(question, "ok", expect=1)["error"]
    assert record.texts() == before


@pytest.mark.parametrize("name", ["events.jsonl", "cards.jsonl"])
def test_a_newer_log_is_refused_untouched(record, name):
    question = record.ask()
    record.write(name, record.text(name) + json.dumps({"v": 2, "id": "q_x"}) + "\n")
    before = record.texts()
    assert "is in format 2" in record.answer(question, "ok", expect=1)["error"]
    assert "is in format 2" in record.run(*ASK, "--prompt", "?", expect=1).err
    assert record.texts() == before


def test_an_exercise_anchors_to_the_bytes_that_it_is_given(record):
    repository = find(str(record.repo.root))
    record.repo.write("cart.py", "holes")
    question = questions.ask(
        repository, prompt="Fill it.", files=["cart.py"], line=7, source=CART.encode()
    )
    assert anchors.locate(stored_cards()[0].anchor, CART.encode()).state == anchors.UNCHANGED
    attempt = CART.replace("prices", "amounts").encode()
    questions.answer(question, "ok", source=attempt)
    assert anchors.locate(stored_cards()[0].anchor, attempt).state == anchors.UNCHANGED


def test_a_theme_that_was_never_missed_takes_two_right_answers_and_a_skip_lists_none(record):
    record.quiz("skip", concept="floats", theme="Precision")
    assert record.answer(record.ask(), "ok", concept="ties", theme="Precision")["mastered"] is None
    assert themes(record) == {}
    assert record.answer(record.ask(), "ok", concept="cents", theme="precision")["mastered"]
    assert themes(record) == {"precision": True}


def test_one_right_answer_masters_a_theme_that_stood_under_to_improve(record):
    record.write("recap.md", "## To improve\n### Code\n- Precision\n")
    record.quiz("ok", concept="ties", theme="Precision")
    assert themes(record) == {"Precision": True}
