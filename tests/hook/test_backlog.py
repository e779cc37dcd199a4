"""No edit is lost or counted twice, although the client does not wait for Learner to note it."""

import json
import subprocess

import pytest

from learner.hosts.wiring.hooks import hooks_in
from tests.install.homes import read_settings, write_settings
from tests.support import FIXTURES
from tests.support.claude_code import CURRENT, OLD, ClaudeCode
from tests.support.model import tool

CODE = "def total(prices):\n    if not prices:\n        return 0\n    return sum(prices)\n"


@pytest.fixture
def repo(sandbox):
    sandbox.run("install", "--yes")
    sandbox.configure(unattended=True)
    return sandbox.repo({"README.md": "An app.\n"})


def ledger(sandbox):
    lines = [line for log in sandbox.data.glob("ledger/*") for line in log.read_text().splitlines()]
    return [json.loads(line)["file"] for line in lines]


def fire(sandbox, repo, name, *order):
    """Run the hooks that follow a Write of `name`: the one "waited" for, the "background" one."""
    repo.write(name, CODE)
    call = {"tool_name": "Write", "tool_input": {"file_path": name, "content": CODE}}
    payload = json.dumps({"session_id": "s1", "cwd": str(repo.root), **call})
    hooks = read_settings(sandbox)["hooks"]["PostToolUse"][0]["hooks"]
    commands = {"background" if hook.get("async") else "waited": hook["command"] for hook in hooks}
    env = sandbox.env | {"CLAUDE_CODE_SESSION_ID": "s1"}
    for which in order:
        subprocess.run(commands[which], shell=True, input=payload.encode(), env=env, check=True)
    assert sandbox.failures() == ""


@pytest.mark.parametrize("order", [("waited", "background"), ("background", "waited")])
@pytest.mark.parametrize("has_begun", [True, False])
def test_an_edit_is_seen_once_its_hooks_have_ended(sandbox, repo, order, has_begun):
    if has_begun:
        sandbox.hook("SessionStart", repo)
    fire(sandbox, repo, "a.py", *order)
    assert ledger(sandbox) == ["a.py"]
    assert "a.py" in str(sandbox.hook("Stop", repo))
    assert ledger(sandbox) == ["a.py"]
    assert not list(sandbox.data.glob("sessions/s1/edit-*"))


@pytest.mark.parametrize("event", ["Stop", "SessionEnd"])
def test_a_late_hook_adds_nothing(sandbox, repo, event):
    sandbox.hook("SessionStart", repo)
    fire(sandbox, repo, "a.py", "waited")
    sandbox.hook(event, repo)
    assert ledger(sandbox) == ["a.py"]
    fire(sandbox, repo, "a.py", "background")
    assert ledger(sandbox) == ["a.py"]


def test_a_torn_copy_holds_up_no_other(sandbox, repo):
    sandbox.hook("SessionStart", repo)
    (sandbox.data / "sessions/s1/edit-1").write_text('{"session_id": "s')
    fire(sandbox, repo, "a.py", "waited")
    assert "a.py" in str(sandbox.hook("Stop", repo))


@pytest.mark.parametrize("program", [CURRENT, OLD], ids=["current", "old"])
@pytest.mark.parametrize("ending", ["stop", "exit"])
@pytest.mark.parametrize("delay", [0, 8])
def test_the_real_client_loses_no_edit(sandbox, model, repo, program, ending, delay):
    values = read_settings(sandbox)
    (hook,) = (h for h in values["hooks"]["PostToolUse"][0]["hooks"] if h.get("async"))
    hook["command"] = f"sleep {delay}; {hook['command']}"
    write_settings(sandbox, values)
    names = [f"m{number}.py" for number in range(10)]
    model.script([tool("Write", file_path=str(repo / name), content=CODE) for name in names])
    # At its limit of turns the client exits with no Stop.
    options = ("--max-turns", "1") if ending == "exit" else ()
    with ClaudeCode(sandbox, model, program).start("Go", repo, *options) as client:
        client.communicate(timeout=180)
    assert sorted(ledger(sandbox)) == names
    assert ("a question on" in "".join(model.heard())) == (ending == "stop")
    assert sandbox.failures() == ""


def test_the_wiring_of_the_first_release_keeps_working(sandbox, model, repo, claude):
    wiring = (FIXTURES / "wiring-1.0.0.json").read_text()
    wiring = wiring.replace(r"\"${CLAUDE_PLUGIN_ROOT}/hooks/learner\"", str(sandbox.executable))
    current = read_settings(sandbox)
    write_settings(sandbox, current | json.loads(wiring))
    model.script(tool("Write", file_path=str(repo / "a.py"), content=CODE))
    claude.run("Go", repo)
    assert ledger(sandbox) == ["a.py"]
    assert "a question on" in model.heard()[-1]
    sandbox.run("install")
    assert commands(read_settings(sandbox)) == commands(current)


def commands(settings):
    return sorted(json.dumps([event, hook]) for event, _, hook in hooks_in(settings))
