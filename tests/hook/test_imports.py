"""What each hook may import on its usual path. Every import is paid for on every turn."""

import json
import subprocess
import sys

import pytest

# The probe loads the two native libraries first, because only the frozen build has a light way
# into them, and then forgets all that they brought along.
PROBE = """
import os, sys
start = set(sys.modules)
import orjson, pygit2
import learner.frozen.shortcuts
for name in set(sys.modules) - start:
    if not name.startswith(("orjson", "pygit2", "learner")):
        del sys.modules[name]
start = set(sys.modules) - {name for name in sys.modules if name.startswith("learner")}
leave = os._exit
def report(code):
    os.write(report.to, " ".join(set(sys.modules) - start).encode() + b" ")
    leave(code)
report.to, os._exit = os.dup(2), report
from learner.__main__ import main
main()
"""
BUILT_IN = {"__future__", "_bisect", "_blake2", "binascii", "fcntl", "select"}
EDIT = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": "x = 2\n"}}
RUN = {"tool_name": "Bash", "tool_input": {"command": "npm test"}}
EVERY_HOOK = {"frozen", "hook", "hosts", "session", "config", "git"}


@pytest.mark.parametrize(
    ("event", "fields", "packages"),
    [
        ("SessionStart", {}, {"cuts", "fill", "install"}),
        ("UserPromptSubmit", {"prompt": "hello"}, set()),
        ("PreToolUse", EDIT, set()),
        ("PreToolUse", RUN, set()),
        ("PostToolUse", EDIT, {"authorship", "syntax", "cuts"}),
        ("PostToolUse", RUN, {"authorship"}),
        ("PostToolUseFailure", RUN, {"authorship"}),
        ("PostToolUse", {"tool_name": "Agent"}, {"quiz", "record"}),
        ("SubagentStop", {"agent_id": "a1"}, {"quiz", "record"}),
        ("Stop", {}, {"cuts", "guardrail", "quiz", "record", "authorship"}),
        ("SessionEnd", {}, {"cuts", "fill", "record", "authorship"}),
    ],
)
def test_a_hook_imports_only_what_is_listed(sandbox, event, fields, packages):
    sandbox.configure(level="C")
    assert_imports(sandbox, event, fields, packages)


@pytest.mark.parametrize(
    ("event", "fields", "packages"),
    [
        ("SessionStart", {}, {"cuts", "fill", "install", "coach", "authorship"}),
        ("UserPromptSubmit", {"prompt": "hello"}, {"coach"}),
        ("PreToolUse", EDIT, {"coach", "authorship"}),
        ("PreToolUse", RUN, set()),
        ("PreToolUse", RUN | {"tool_input": {"command": "learner coach off"}}, {"coach"}),
    ],
)
def test_the_coach_adds_only_light_imports(sandbox, event, fields, packages):
    sandbox.configure(level="C", coach=True)
    assert_imports(sandbox, event, fields, packages)


def assert_imports(sandbox, event, fields, packages):
    repo = sandbox.repo({"a.py": "x = 1\n"})
    done = subprocess.run(
        [sys.executable, "-c", PROBE, "hook", event],
        input=json.dumps({"session_id": "s1", "cwd": str(repo.root), **fields}),
        env=sandbox.env,
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = set(done.stderr.split())
    ours = {name for name in loaded if name.startswith("learner")}
    assert sandbox.failures() == ""
    assert "learner.hook.dispatch" in ours
    assert loaded - ours <= BUILT_IN
    assert {name.split(".")[1] for name in ours if name.count(".") > 1} <= EVERY_HOOK | packages
