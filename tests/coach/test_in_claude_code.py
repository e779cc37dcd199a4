"""The coach in the real Claude Code, current and old."""

import os
import time

import pytest

from learner import files
from learner.coach import scratch
from learner.git.repository import require
from tests.coach.conftest import code, settings_of
from tests.support.claude_code import CURRENT, OLD, ClaudeCode
from tests.support.model import bash, tool
from tests.support.terminal import Terminal


@pytest.fixture(autouse=True)
def installed(sandbox):
    sandbox.run("install", "--level", "J", "--yes")


@pytest.fixture(params=[CURRENT, OLD], ids=["current", "old"])
def any_claude(request, sandbox, model):
    return ClaudeCode(sandbox, model, request.param)


def write(path, content="x = 1\n"):
    return tool("Write", file_path=str(path), content=content)


def interactive(claude, repo, *options):
    claude.skip_onboarding(repo)
    return Terminal(
        [*claude.program, "--permission-mode", "acceptEdits", *options], repo, claude.env
    )


def test_an_edit_is_denied_and_a_delegated_one_allowed(sandbox, repo, any_claude, model):
    test = repo / "tests/test_a.py"
    model.script(write(test), bash("learner coach delegate 'tests/**'"), write(test))
    model.script(write(repo / "src/new.py"), "The test is yours now.")
    with interactive(any_claude, repo) as terminal:
        terminal.wait_for("accept edits")
        terminal.enter("You write the tests")
        terminal.wait_for("Do you want to proceed?")
        assert "learner coach delegate 'tests/**'" in model.heard()[1]
        assert not test.exists()
        terminal.agree("Do you want to proceed?")
        terminal.wait_for("The test is yours now.")
    assert test.read_text() == "x = 1\n"
    assert not (repo / "src/new.py").exists()
    assert sandbox.failures() == ""


def test_claude_cannot_loosen_the_coach_unasked(sandbox, repo, any_claude, model):
    ways = [
        bash("learner coach off"),
        bash("learner off"),
        bash(f"{sandbox.executable} coach delegate '**'"),
        bash("rm .claude/learner.local.json"),
    ]
    model.script(*ways, write(repo / "src/new.py"))
    run = any_claude.run("Write it", repo, "--allowedTools", "Bash")
    assert len(run.denials) == len(ways) + 1
    assert settings_of(repo) == {"coach": True}
    assert not (repo / "src/new.py").exists()


@pytest.mark.parametrize("first", ["", "learner status && "])
def test_an_edit_through_bash_reaches_the_model(repo, claude, model, first):
    model.script(bash(f"{first}echo 'rate = 3' > src/tax.py"))
    claude.run("Write it", repo, "--allowedTools", "Bash")
    assert "that command changed src/tax.py" in model.heard()[1]


def test_the_watcher_wakes_the_model_and_ends_with_the_client(sandbox, repo, claude, model):
    sandbox.configure(coachPollSeconds=5)
    command = "learner coach watch --once"
    start = tool("Bash", command=command, description="Watch", run_in_background=True)
    model.script(start, "Watching.", bash("learner coach review"), start, "Reviewed.")
    with interactive(claude, repo, "--allowedTools", "Bash(learner coach watch *)") as terminal:
        terminal.wait_for("accept edits")
        terminal.enter("Hello")
        terminal.wait_for("Watching.")
        repo.write("src/app.py", code(512))
        terminal.wait_for("Reviewed.")
        assert "512 +v511 = 511" in model.heard()[3]
        watcher = until(lambda: scratch.watcher(require(os.fspath(repo))))
    # Its process holds this lock for as long as it lives.
    with files.Lock(scratch.of(require(os.fspath(repo))).path(watcher), wait=60):
        pass


def until(probe):
    deadline = time.monotonic() + 60
    while not (found := probe()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found
