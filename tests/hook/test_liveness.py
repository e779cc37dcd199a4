"""A sandbox that hides other processes, as Claude Code's does on Linux, changes nobody's state."""

import json
import subprocess

import pytest

from tests.coach.test_watch import running, watching
from tests.exercise.samples import CART

HIDDEN = ("unshare", "--user", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc")


@pytest.fixture
def repo(sandbox):
    sandbox.configure(level="C", coach=True)
    return sandbox.repo({"cart.py": CART})


def hidden(sandbox, repo, *arguments):
    command = [*HIDDEN, sandbox.executable, *arguments, "--json"]
    env = sandbox.env | {"CLAUDE_CODE_SESSION_ID": "s1"}
    return json.loads(subprocess.check_output(command, cwd=repo, env=env))


@pytest.mark.parametrize("cut_hidden", [False, True])
def test_an_exercise_lives_as_long_as_its_client(sandbox, repo, cut_hidden):
    def is_live():
        (inside,) = hidden(sandbox, repo, "fill", "list")["exercises"]
        (outside,) = sandbox.run("fill", "list", "--json", cwd=repo).json["exercises"]
        assert inside["state"] == outside["state"]
        return inside["state"] == "live"

    with running(["sleep", "600"]) as client:
        sandbox.hook("SessionStart", repo, env={"CLAUDE_PID": str(client.pid)})
        if cut_hidden:
            hidden(sandbox, repo, "fill", "cut", "cart.py")
        else:
            sandbox.run("fill", "cut", "cart.py", cwd=repo, env={"CLAUDE_CODE_SESSION_ID": "s1"})
        assert is_live()
    # The hook before another session's command runs outside the sandbox.
    call = {"tool_name": "Bash", "tool_input": {"command": "learner fill list"}}
    sandbox.hook("PreToolUse", repo, "s2", **call)
    assert not is_live()


def test_a_watcher_is_seen_from_inside(sandbox, repo):
    with watching(sandbox, repo):
        assert hidden(sandbox, repo, "coach")["coach"]["watching"]
    assert not hidden(sandbox, repo, "coach")["coach"]["watching"]


def test_a_watcher_inside_is_seen_from_outside_and_ends_with_its_session(sandbox, repo):
    sandbox.hook("SessionStart", repo)
    with watching(sandbox, repo, launcher=HIDDEN) as watcher:
        assert "coach watch" not in str(sandbox.hook("SessionStart", repo, source="resume"))
        sandbox.hook("SessionEnd", repo)
        assert watcher.wait(20) == 0
