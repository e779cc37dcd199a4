"""The checks before an edit or a command start Learner only if it could have work to do."""

import json
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.hosts.wiring import shell
from learner.session import command_line
from tests.support import ROOT


@pytest.fixture
def repo(sandbox):
    sandbox.configure(level="C")
    time.sleep(0.02)
    repo = sandbox.repo({"a.py": "x = 1\n"})
    sandbox.hook("SessionStart", repo)
    (sandbox.home / "hooks").mkdir()
    (sandbox.home / "hooks/learner").symlink_to("/bin/echo")
    return repo


@pytest.fixture
def other(sandbox):
    return sandbox.repo({"b.py": "y = 1\n"}, name="other")


def starts(sandbox, repo, session="s1"):
    groups = json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]["PreToolUse"]
    (command,) = (g["hooks"][0]["command"] for g in groups if "Edit" in g["matcher"])
    env = {"CLAUDE_PLUGIN_ROOT": str(sandbox.home), "CLAUDE_CODE_SESSION_ID": session}
    said = subprocess.check_output(command, shell=True, cwd=repo, env=sandbox.env | env, text=True)
    return said == "hook PreToolUse\n"


def test_the_shell_answers_only_for_a_session_that_it_knows(sandbox, repo):
    assert [starts(sandbox, repo, session) for session in ("s1", "s2", "")] == [False, True, True]


@pytest.mark.parametrize("switch", [("coach", "on"), ("config", "--project", "coach=true")])
def test_a_coach_in_another_repository_counts_at_once(sandbox, repo, other, switch):
    sandbox.run(*switch, cwd=other)
    assert starts(sandbox, repo)
    sandbox.hook("SessionStart", repo, "s2")
    assert starts(sandbox, repo, "s2")


def test_a_global_file_changed_by_hand_counts_now_and_later(sandbox, repo):
    sandbox.configure(coach=True)
    assert starts(sandbox, repo)
    time.sleep(0.02)
    sandbox.hook("SessionStart", repo, source="compact")
    assert starts(sandbox, repo)


def test_a_project_file_written_by_hand_counts(sandbox, repo):
    repo.write(".claude/learner.local.json", '{"coach": true}')
    assert starts(sandbox, repo)


def test_one_written_by_hand_elsewhere_counts_once_it_is_seen(sandbox, repo, other):
    other.write(".claude/learner.local.json", '{"coach": true}')
    sandbox.claude_writes(other, "b.py", "y = 2\n")
    assert starts(sandbox, repo)


def reaches_learner(sandbox, repo, command):
    """Whether the client has to wait for Learner."""
    groups = json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]["PreToolUse"]
    (wired,) = (g["hooks"][0]["command"] for g in groups if g["matcher"] == "Bash")
    payload = json.dumps({"cwd": "/learner/tee", "tool_input": {"command": command}})
    env = sandbox.env | {"CLAUDE_PLUGIN_ROOT": str(sandbox.home), "CLAUDE_CODE_SESSION_ID": "s1"}
    return bool(subprocess.check_output(wired, shell=True, env=env, input=payload.encode()))


@pytest.mark.parametrize("command", ["npm test 2>&1 | tail", "git status", "ls -l", "cat a.py >&2"])
def test_the_shell_answers_for_a_command_that_only_looks(sandbox, repo, command):
    assert not reaches_learner(sandbox, repo, command)


@pytest.mark.parametrize(
    "command", ["git commit", "jj new", "learner coach off", "git push", "gh pr create"]
)
def test_the_commands_with_a_gate_reach_learner(sandbox, repo, command):
    assert reaches_learner(sandbox, repo, command)


def test_every_agent_has_the_same_signs():
    assert json.dumps(f" in {shell.SIGNS}) ")[1:-1] in (ROOT / "hooks/hooks.json").read_text()


SIGNS = (*command_line._IN_PLACE_EDITORS, *command_line._WRITERS, *command_line._SCRIPT_WRITES)


@settings(max_examples=300)
@given(
    st.sampled_from(["", "cd a &&", "x 2>&1"]),
    st.sampled_from(" \t\n"),
    st.sampled_from([*sorted(SIGNS), ">", ">>a", ">&a", "&>a", "2>a"]),
    st.sampled_from(["", " -i a", "\t-i", "\n"]),
)
def test_every_command_that_may_write_reaches_learner(sandbox, repo, start, gap, sign, end):
    command = (start and start + gap) + sign + end
    assert reaches_learner(sandbox, repo, command) or not command_line.may_write(command)
