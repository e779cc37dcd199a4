import json
import os

import pytest

from learner import clock
from learner.authorship import devlines, ledger
from learner.git import repository
from learner.pilot import store
from tests.pilot.conftest import START, calls, result, typed


def test_a_session_becomes_one_line_in_the_shell_editions_format(pilot):
    pilot.repo.write("new.py", "".join(f"n{i} = {i}\n" for i in range(10)))
    pilot.end(
        typed("add a discount to the cart"),
        calls("Write", file_path="new.py", content="a\nb\nc\n"),
        result(),
        typed("go on"),
        calls("Edit", "t2", file_path="app.py", new_string="denied\nlines"),
        result("t2", is_error=True),
        calls("Bash", "t3", command="ls"),
        typed("now run the tests", timestamp=clock.stamp(START + 1200)),
    )
    assert pilot.file("pilot-queue") == (
        "sid=s1 date=2026-03-02 repo=shop dur_min=20 prompts=3 pw_med=4 pw_min=2 burst=2 tools=3 "
        f"cl_writes=1 cl_lines=3 dev_lines=7 est=1 coach=0 jsonl={pilot.transcript()}\n"
    )
    assert (pilot.sandbox.data / "pilot-queue").stat().st_mode & 0o777 == 0o600


def test_the_hook_returns_before_the_counting_is_done(pilot):
    pilot.write(typed("hello"))
    with store.lock():
        pilot.sandbox.hook("SessionEnd", pilot.repo, transcript_path=str(pilot.transcript()))
        assert not (pilot.sandbox.data / "pilot-queue").exists()
    assert pilot.run("--json").json["queued"] == 1


def test_outside_git_there_is_no_repository_and_no_estimate(pilot):
    entry = pilot.end(typed("hello"), cwd=pilot.sandbox.home)
    assert (entry["repo"], entry["dev_lines"], entry["est"]) == ("-", "-", "-")


def test_a_session_with_nothing_typed_or_no_transcript_is_not_queued(pilot):
    assert pilot.end(typed("a summary", isCompactSummary=True)) is None
    pilot.sandbox.hook("SessionEnd", pilot.repo, "s2", transcript_path="/no/such/file")
    assert pilot.queued() == {}


def test_the_coachs_tally_wins_when_it_is_larger(pilot):
    pilot.repo.write("app.py", "x = 1\ny = 2\n")
    for session, count in (("s1", 20), ("s2", 9), ("s1", 5)):
        devlines.add(session, count)
    entry = pilot.end(typed("review this"))
    assert (entry["dev_lines"], entry["est"]) == ("25", "0")
    pilot.submit()
    assert pilot.file("pilot-devlines") == "s2 9\n"


def test_the_estimate_leaves_out_old_files_generated_files_and_claudes_shell_edits(pilot):
    os.utime(pilot.repo.write("old.py", "a\nb\n"), (START - 9, START - 9))
    pilot.repo.write("package-lock.json", "a\nb\n")
    pilot.repo.write("app.py", "x = 1\nmine\nclaudes\n")
    evidence = ledger.Evidence(agent="claude", source=ledger.COMMAND, at=START)
    entry = ledger.entry_for("app.py", "x = 1\nmine\n", "x = 1\nmine\nclaudes\n", evidence)
    ledger.append(repository.find(pilot.repo.root), [entry])
    assert pilot.end(typed("hello"))["dev_lines"] == "1"


@pytest.mark.parametrize("folder", ["subagents", "subagents/workflows/w1"])
def test_a_subagents_edits_are_claudes(pilot, folder):
    row = calls("Write", content="a\nb\n") | {"timestamp": clock.stamp(START + 5)}
    path = pilot.transcript().with_suffix("") / folder / "agent-a1.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(typed("the task", isSidechain=True)) + "\n" + json.dumps(row))
    entry = pilot.end(typed("delegate it"))
    assert (entry["prompts"], entry["cl_lines"]) == ("1", "2")


def test_a_resumed_session_keeps_one_line_and_is_not_scored_twice(pilot):
    pilot.end(typed("one"))
    assert pilot.end(typed("two"))["prompts"] == "2"
    assert pilot.file("pilot-queue").count("\n") == 1
    pilot.submit()
    assert pilot.end() is None
    assert pilot.end(typed("three"))["prompts"] == "1"
    assert pilot.messages() == ["three"]


def test_a_repositorys_name_cannot_forge_a_field_or_a_cell(pilot):
    repo = pilot.sandbox.repo(name="a | 4 jsonl=x\nb")
    assert pilot.end(typed("hello"), cwd=repo.root)["jsonl"] == str(pilot.transcript())
    pilot.submit()
    assert "| 2026-03-02 | a ¦ 4 jsonl-x b | - | - | - | - | - |" in pilot.file("pilot.md")
