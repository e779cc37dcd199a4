"""Edits are weighed in the background, and the Stop trusts that only while it is true."""

import pytest

from learner.authorship import substance
from learner.git.repository import find
from learner.quiz import subjects
from learner.session.state import Session

OLD = "def total(prices):\n    return sum(prices)\n"
LOGIC = "def total(prices):\n    if not prices:\n        return 0\n    return sum(prices)\n"
BACKGROUND = {"LEARNER_IN_BACKGROUND": "1"}


@pytest.fixture
def repo(sandbox):
    sandbox.configure(level="C", unattended=True, questionGapMinutes=0)
    repo = sandbox.repo({"a.py": OLD, "b.py": OLD})
    sandbox.hook("SessionStart", repo)
    return repo


def test_the_stop_finds_the_weighing_done(sandbox, repo, monkeypatch):
    sandbox.claude_writes(repo, "a.py", "# Adds them up.\n" + OLD, env=BACKGROUND)
    sandbox.claude_writes(repo, "b.py", LOGIC, env=BACKGROUND)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(sandbox.claude_dir))
    monkeypatch.delattr(substance, "hunks")
    assert subjects.between(Session("s1"), find(str(repo.root)), 0, 10**6) == ["b.py"]
    assert "a question on b.py (" in str(sandbox.hook("Stop", repo))


def test_logic_that_was_undone_since_brings_no_question(sandbox, repo):
    sandbox.claude_writes(repo, "a.py", LOGIC, env=BACKGROUND)
    repo.git("checkout", "a.py")
    assert sandbox.hook("Stop", repo) == {}


def test_trivia_that_became_logic_since_brings_one(sandbox, repo):
    sandbox.claude_writes(repo, "a.py", "# Adds them up.\n" + OLD, env=BACKGROUND)
    sandbox.claude_writes(repo, "a.py", LOGIC)
    assert "a question on a.py (" in str(sandbox.hook("Stop", repo))


def test_nothing_is_weighed_while_no_question_may_come(sandbox, repo):
    sandbox.run("snooze", "1h")
    sandbox.claude_writes(repo, "a.py", LOGIC, env=BACKGROUND)
    assert [path.name for path in sandbox.data.glob("sessions/s1/[ew]*")] == ["edits.jsonl"]
