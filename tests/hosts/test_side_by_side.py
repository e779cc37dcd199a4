"""Agents that share a record, or that run hooks which were meant for Claude Code."""

import json
import shutil
import subprocess

import pytest

from tests.exercise.samples import CART
from tests.hosts.conftest import credited, play, wire, with_clients
from tests.install.homes import HOLE, commands, with_copy_at
from tests.support import ROOT, copilot

FOREIGN = {
    "cursor": {"conversation_id": "c", "generation_id": "g", "workspace_roots": ["/"]},
    "copilot": {"timestamp": "2026-12-01T10:00:00Z"},
    "codex": {"turn_id": "t"},
    "unknown": {"hook_event_name": "BeforeTool"},
}


def send(sandbox, repo, host, event, **fields):
    payload = {"session_id": host, "cwd": str(repo.root), **fields}
    out = sandbox.run("hook", event, "--host", host, cwd=repo, stdin=json.dumps(payload)).out
    assert sandbox.failures() == ""
    return out


def pi_writes(sandbox, repo, name, content):
    repo.write(name, content)
    given = {"path": name, "content": content}
    send(sandbox, repo, "pi", "PostToolUse", tool_name="write", tool_input=given, original="")


def test_two_agents_at_once_bring_one_question(sandbox):
    sandbox.configure(level="C")
    repo = sandbox.repo({"README.md": "A shop.\n"})
    sandbox.claude_writes(repo, "cart.py", CART)
    pi_writes(sandbox, repo, "till.py", CART.replace("price", "coin"))
    assert "a question on till.py" in send(sandbox, repo, "pi", "Stop")
    assert sandbox.hook("Stop", repo) == {}
    assert credited(sandbox, repo) == {"claude": 13, "pi": 13}


def test_a_reason_that_comes_back_as_a_prompt_is_not_the_person(sandbox):
    sandbox.configure(level="C", thinkFirst=True)
    repo = sandbox.repo({"README.md": "A shop.\n"})
    repo.write("stray.py", HOLE)
    reason = json.loads(send(sandbox, repo, "copilot", "Stop"))["reason"]
    request = "Add a cache in front of the price lookup, so that the cart page loads faster."
    assert send(sandbox, repo, "copilot", "UserPromptSubmit", prompt=f"{request} {reason}") == ""
    assert "think" in send(sandbox, repo, "copilot", "UserPromptSubmit", prompt=request)


@pytest.mark.parametrize("agent", FOREIGN)
def test_anothers_payload_is_neither_blocked_nor_credited(sandbox, agent):
    sandbox.run("install", "--yes")
    repo = sandbox.repo({"README.md": "A shop.\n"})
    sandbox.configure(coach=True)
    repo.write("stray.py", HOLE)
    repo.git("add", "-A")
    given = {"file_path": str(repo.write("cart.py", CART)), "content": CART}
    write = {"tool_name": "Write", "tool_input": given}
    commit = {"tool_name": "Bash", "tool_input": {"command": "git commit -m x"}}
    calls = [("SessionStart", {}), ("PreToolUse", write), ("PreToolUse", commit)]
    for event, fields in [*calls, ("PostToolUse", write), ("Stop", {})]:
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.root), **fields}
        for command in commands(sandbox, event):
            how = {"cwd": repo, "env": sandbox.env, "text": True, "timeout": 60}
            given = json.dumps(payload | FOREIGN[agent])
            assert subprocess.check_output(["/bin/sh", "-c", command], input=given, **how) == ""
    assert (credited(sandbox, repo), sandbox.failures()) == ({}, "")
    assert "deny" in str(sandbox.hook("PreToolUse", repo, **write))


@with_clients("copilot", slow=["codex", "pi"])
def test_a_hook_that_crashes_denies_nothing(sandbox, model, client):
    repo = sandbox.repo({"README.md": "A shop.\n"})
    sandbox.executable = with_copy_at(sandbox, sandbox.base / "bin").executable
    wire(sandbox, client)
    sandbox.run("coach", "on", cwd=repo)
    sandbox.executable.unlink()
    sandbox.executable.write_text("#!/bin/sh\necho '{\"half' ; kill -KILL $$\n")
    sandbox.executable.chmod(0o755)
    play(sandbox, model, client, repo, client.write(repo / "cart.py", CART))
    assert (repo / "cart.py").read_text() == CART


@with_clients(slow=["copilot"])
def test_beside_the_plugin_nothing_fires_twice(sandbox, model, client):
    source = sandbox.base / "plugin"
    for name in (".claude-plugin", "hooks", "skills"):
        shutil.copytree(ROOT / name, source / name)
    for step in (["marketplace", "add", source], ["install", "learner@learner"]):
        how = {"env": sandbox.env, "cwd": sandbox.home, "check": True, "timeout": 180}
        subprocess.run([*copilot.PROGRAM, "plugin", *step], **how)
    wire(sandbox, client)
    sandbox.configure(unattended=True)
    repo = sandbox.repo({"README.md": "A shop.\n"})
    heard = play(
        sandbox, model, client, repo, client.write(repo / "cart.py", CART), "Done.", "Why?"
    )
    assert len(heard) == 2 and heard[1].count("a question on") == 1
    assert credited(sandbox, repo) == {"copilot": 13}
