"""How a question's text and choices reach the record."""

import json
import re
from collections import Counter

import pytest

from learner.quiz import choices
from tests.record.support import Record, stored_cards
from tests.support.claude_code import CURRENT, OLD, ClaudeCode
from tests.support.model import bash, text_of

ASK = ("quiz", "ask", "--style", "code", "--domain", "data & db")
AWKWARD = 'What\'s `total()` doing?\n# a comment\n  "quoted" | piped; $(x) $HOME > z'


@pytest.fixture
def record(sandbox):
    return Record(sandbox)


@pytest.mark.parametrize("program", [CURRENT, OLD], ids=["current", "old"])
def test_the_documented_forms_raise_no_prompt_in_claude_code(record, sandbox, model, program):
    def after_asking(command):
        return lambda request: bash(command % re.findall(r"q_2\w+", text_of(request))[-1])

    rules = {"permissions": {"allow": ["Bash(learner quiz *)"]}}
    (sandbox.claude_dir / "settings.json").write_text(json.dumps(rules))
    ask = "learner quiz ask --style code --domain 'Data & DB' --file cart.py --line 7"
    answer = "learner quiz answer %s --verdict revisit --stdin"
    model.script(
        bash(f"{ask} --stdin <<'EOF'\nprompt: {AWKWARD}\nEOF"),
        after_asking(f"{answer} <<'EOF'\nconcept: it's `sum`\nexpected: {AWKWARD}\nEOF"),
        bash(f"{ask} --prompt 'Why'\\''s `{{\"a\": 1}}` here?'"),
        after_asking(f"learner quiz skip %s --expected - <<'EOF'\n{AWKWARD}\nEOF"),
    )
    run = ClaudeCode(sandbox, model, program).run("Quiz me", record.repo, mode="default")
    assert run.denials == []
    assert [(card.prompt, card.concept, card.expected) for card in stored_cards()] == [
        (AWKWARD, "it's `sum`", AWKWARD),
        ('Why\'s `{"a": 1}` here?', "", AWKWARD),
    ]


def test_a_field_runs_on_until_another_begins(record):
    text = "\ufeff\r\nExpected: one\r\nexpected: two\r\n\r\n  note: three\r\nconcept:floats\r\n"
    record.run("quiz", "answer", record.ask(), "--verdict", "ok", "--stdin", stdin=text)
    card = stored_cards()[0]
    assert (card.expected, card.concept) == ("one\nexpected: two\n\n  note: three", "floats")


def test_bad_text_is_refused_with_the_remedy(record):
    assert "`prompt:`" in record.run(*ASK, "--stdin", stdin="Why?", expect=2).err
    assert "--prompt" in record.run(*ASK, "--stdin", expect=2).err
    assert "Only one" in record.run(*ASK, "--stdin", "--prompt", "-", expect=2).err
    assert "empty" in record.run(*ASK, "--prompt", " ", expect=1).err
    assert "over 128 KB" in record.run(*ASK, "--stdin", stdin="x" * 200_000, expect=1).err
    assert "2 to 8" in record.run(*ASK, "--prompt", "?", "--choice", "only", expect=1).err
    assert record.events() == []


def test_choices_are_printed_as_they_are_stored(record):
    text = "prompt: Which?\nchoice: one\nchoice: two\n"
    printed = record.run(*ASK, "--choice", "three", "--stdin", stdin=text).out.splitlines()
    (card,) = stored_cards()
    assert sorted(card.choices) == ["one", "three", "two"]
    assert printed == [card.id, *(f"{a}. {b}" for a, b in zip("ABC", card.choices, strict=True))]


def test_every_order_of_the_choices_is_as_likely():
    orders = Counter(tuple(choices.shuffled("abc")) for _ in range(6000))
    assert len(orders) == 6 and min(orders.values()) > 750
