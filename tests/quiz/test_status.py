import subprocess
import sys

from learner import __version__
from tests.record.support import Record


def test_an_empty_record_is_shown_without_being_made(sandbox):
    status = sandbox.run("status", "--json").json
    assert [status[key] for key in ("level", "weak_spots", "due", "answered")] == [None, [], 0, 0]
    assert "learner config level=" in sandbox.run("status").out
    assert not sandbox.data.exists()


def test_status_shows_level_weak_spots_what_is_due_and_recent_progress(sandbox):
    record = Record(sandbox)
    sandbox.run("install", "--yes")
    record.quiz("ok", concept="guards", theme="Validation")
    record.day = 10
    record.quiz("revisit", concept="rounding last", theme="Precision")
    record.quiz("skip")
    record.day = 11
    before = record.texts()
    lines = [" ".join(line.split()) for line in record.run("status").out.splitlines()]
    assert {
        f"Learner {__version__}",
        "Level J (Junior)",
        "Questions on",
        "Due 2 concepts: run `learner review`",
        "Last 7 days 0 right, 1 to revisit, 1 skipped",
        "In all 2 answered, 0 themes mastered",
        "- rounding last (Code, shop, 2026-03-12)",
        "- Precision",
    } <= set(lines)
    assert record.status()["recent"] == {"days": 7, "ok": 0, "revisit": 1, "skip": 1}
    assert record.texts() == before


def test_status_says_why_no_question_comes(sandbox):
    record = Record(sandbox)
    sandbox.configure(enabled=False)
    assert "`learner on`" in record.run("status").out
    sandbox.configure(disabledPaths=[str(record.repo.root)])
    assert "under disabledPaths" in record.run("status").out
    (sandbox.claude_dir / "learner.json").write_text("{,}")
    assert "not valid JSON" in record.run("status").err


def test_questions_are_on_only_while_claude_code_runs_the_hooks(sandbox):
    record = Record(sandbox)

    def is_on():
        shown = " ".join(record.run("status").out.split())
        installed = record.status()["installed"]
        assert ("Questions on" in shown) == ("Salvo" in shown) == installed
        assert ("Run `learner install`" in shown) != installed
        return installed

    assert not is_on()
    sandbox.run("install", "--yes")
    assert is_on()
    sandbox.run("uninstall", "--yes")
    assert not is_on()
    record.repo.write(".claude/settings.json", '{"enabledPlugins": {"learner@learner": true}}')
    assert is_on()


def test_it_loads_nothing_that_only_an_install_needs(sandbox):
    command = [sys.executable, "-X", "importtime", "-m", "learner", "status"]
    done = subprocess.run(command, env=sandbox.env, capture_output=True, text=True, check=True)
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert "learner.install.checkup" in loaded
    assert loaded.isdisjoint({"hashlib", "shutil", "tempfile", "tomllib", "difflib"})
