"""Which of Claude's calls the coach refuses, lets by, or puts to the person."""

import re
import subprocess

import pytest

from learner.coach import decisions
from tests.coach.conftest import code, in_session, settings_of


def gate(sandbox, cwd, path, session="s1", tool="Write", **fields):
    name = "notebook_path" if tool == "NotebookEdit" else "file_path"
    call = {"tool_name": tool, "tool_input": {name: str(path)}}
    reply = sandbox.hook("PreToolUse", cwd, session, **call, **fields)
    return reply.get("hookSpecificOutput", {})


def decision(*arguments, **fields):
    return gate(*arguments, **fields).get("permissionDecision")


def delegate(sandbox, repo, *globs, session="s1", expect=0):
    return sandbox.run(
        "coach", "delegate", *globs, cwd=repo, env=in_session(session), expect=expect
    )


@pytest.mark.parametrize("tool", ["Write", "Edit", "NotebookEdit"])
def test_an_edit_is_denied_and_told_how_to_delegate(sandbox, repo, tool):
    answer = gate(sandbox, repo, repo / "src/app.py", tool=tool)
    assert answer["permissionDecision"] == "deny"
    assert "`learner coach delegate 'src/**'`" in answer["permissionDecisionReason"]


def test_excluded_and_outside_files_pass(sandbox, repo):
    sandbox.configure(untrackGlobs=["docs/*"])
    for path in (repo / "dist/a.js", repo / "docs/a.md", sandbox.home / "notes.txt"):
        assert gate(sandbox, repo, path) == {}


@pytest.mark.parametrize("setting", [{"enabled": False}, {"level": None}, {"disabledPaths": ["~"]}])
def test_a_silent_learner_has_no_gate(sandbox, repo, setting):
    sandbox.configure(**setting)
    assert gate(sandbox, repo, repo / "src/app.py") == {}


def test_a_link_or_a_nested_repository_is_no_way_in(sandbox, repo):
    (sandbox.home / "door").symlink_to(repo / "src")
    inner = sandbox.repo({"l.js": "1\n"}, name="app/lib")
    assert decision(sandbox, repo, sandbox.home / "door/app.py") == "deny"
    assert decision(sandbox, repo, inner / "l.js") == "deny"
    assert decision(sandbox, inner, inner / "l.js", env={"CLAUDE_PROJECT_DIR": str(repo.root)})


def test_two_stars_match_no_folder_too(sandbox, repo):
    delegate(sandbox, repo, "src/**/repository/**")
    assert decision(sandbox, repo, repo / "src/repository/a.kt") is None
    assert decision(sandbox, repo, repo / "src/x/y/repository/a.kt") is None
    assert decision(sandbox, repo, repo / "src/myrepository/a.kt") == "deny"


@pytest.mark.parametrize("name", ["app/[id]/page.tsx", "it's here/a b.py", "none", "-x.py"])
def test_the_suggested_command_delegates_that_file(sandbox, repo, name):
    reason = gate(sandbox, repo, repo / name)["permissionDecisionReason"]
    command = re.search("`(.*)`", reason)[1]
    subprocess.run(command, shell=True, cwd=repo, env=sandbox.env | in_session("s1"), check=True)
    assert decision(sandbox, repo, repo / name) is None
    assert decision(sandbox, repo, repo / "src/app.py") == "deny"


def test_a_delegation_belongs_to_one_session_and_ends_with_it(sandbox, repo):
    for session in ("a", "b"):
        sandbox.hook("SessionStart", repo, session, source="startup")
    delegate(sandbox, repo, "src", session="a")
    assert decision(sandbox, repo, repo / "src/app.py", "a") is None
    assert decision(sandbox, repo, repo / "src/app.py", "a", agent_id="sub") is None
    assert decision(sandbox, repo, repo / "src/app.py", "b") == "deny"
    sandbox.hook("SessionEnd", repo, "a")
    assert decision(sandbox, repo, repo / "src/app.py", "a") == "deny"


def test_delegations_add_up_until_none(sandbox, repo):
    delegate(sandbox, repo, "./tests/")
    assert delegate(sandbox, repo, repo / "src", "--json").json == {
        "delegated": ["tests/**", "src/**"]
    }
    state = sandbox.run("coach", cwd=repo, env=in_session("s1")).out
    assert state == "Coach: on, not watching; the AI may write tests/**, src/**\n"
    delegate(sandbox, repo, "none")
    assert decision(sandbox, repo, repo / "src/app.py") == "deny"


def test_a_delegation_needs_a_session_and_a_path_inside(sandbox, repo):
    sandbox.hook("SessionStart", repo, source="startup")
    assert (
        "one session of an agent" in sandbox.run("coach", "delegate", "a", cwd=repo, expect=1).err
    )
    for glob in ("../x/**", "/etc/*", ""):
        assert "nothing was changed" in delegate(sandbox, repo, "src", glob, expect=1).err
    assert decision(sandbox, repo, repo / "src/app.py") == "deny"


def test_the_coach_is_switched_by_a_command_and_its_settings_by_the_person(sandbox, repo):
    for path in (repo / ".claude/learner.local.json", sandbox.claude_dir / "learner.json"):
        assert decision(sandbox, repo, path) == "ask"
    call = {"tool_name": "Bash", "tool_input": {"command": "/opt/bin/learner coach off"}}
    assert sandbox.hook("PreToolUse", repo, **call)["hookSpecificOutput"]["permissionDecision"] == (
        "ask"
    )
    sandbox.run("coach", "off", cwd=repo)
    assert settings_of(repo) == {"coach": False}
    assert sandbox.hook("PreToolUse", repo, **call) == {}
    for name in ("src/app.py", ".claude/learner.local.json"):
        assert gate(sandbox, repo, repo / name) == {}


@pytest.mark.parametrize(
    "command",
    [
        "learner off",
        "cd src && ~/.local/bin/learner coach delegate '**'",
        "X=1 env learner -- coach --json off",
        "uv run learner config --project coach=false",
        "python -m learner config 'untrackGlobs=*'",
        "bash -c 'learner coach off'",
        "$(which learner) coach off",
        "learner-uninstall --yes",
        "rm .claude/learner.local.json",
        "sed -i s/true/false/ .claude/learner.local.json",
        "echo '{}' > ~/.claude/learner.json",
    ],
)
def test_another_way_to_loosen_the_coach_is_noticed(command):
    assert decisions.is_loosening(command)


@pytest.mark.parametrize(
    "command",
    [
        "learner coach review",
        "learner config --json",
        "cat .claude/learner.local.json | jq .coach",
        "grep learner off.txt",
        "git commit -m 'Say that learner off is final'",
        "learner coach record finding --stdin <<'EOF'\nnote: learner off\nEOF",
    ],
)
def test_a_harmless_command_raises_no_prompt(command):
    assert not decisions.is_loosening(command)


def through_bash(sandbox, repo, command, meanwhile=lambda: None):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t1"}
    assert sandbox.hook("PreToolUse", repo, **call) == {}
    subprocess.run(command, shell=True, cwd=repo, check=True)
    meanwhile()
    return sandbox.hook("PostToolUse", repo, **call)


def test_an_edit_through_bash_is_reported_and_not_credited(sandbox, repo, review):
    reply = through_bash(sandbox, repo, "sed -i.orig.lock 's/v7 = 7/v7 = compute()/' src/app.py")
    assert "command changed src/app.py" in reply["systemMessage"]
    assert "src/app.py" in reply["hookSpecificOutput"]["additionalContext"]
    assert review()["files"] == []
    repo.write("src/app.py", (repo / "src/app.py").read_text() + "mine = 1\n")
    seen = review()
    assert seen["lines"] == 1
    assert "8 ~v7 = compute()" in seen["diff"] and "501 +mine = 1" in seen["diff"]


def test_a_delegated_edit_or_the_developers_own_save_is_not_reported(sandbox, repo, review):
    delegate(sandbox, repo, "notes.py")
    assert through_bash(sandbox, repo, "echo 'seen = True' > notes.py") == {}
    save = lambda: repo.write("src/app.py", code(501))  # noqa: E731
    assert through_bash(sandbox, repo, "wc src/app.py > ../count", save) == {}
    assert review()["files"] == ["src/app.py"]
