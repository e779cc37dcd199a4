"""The repository as a marketplace and a plugin, in the real Claude Code."""

import json

import pytest

from learner import __version__
from learner.cuts.marker import MARKER
from tests.packaging import run
from tests.support import ROOT
from tests.support.claude_code import CURRENT


def plugin(claude, *arguments):
    return run(*CURRENT, "plugin", *arguments, env=claude.env, cwd=claude.sandbox.home, timeout=300)


def add_plugin(claude, clone):
    plugin(claude, "marketplace", "add", clone.root)
    plugin(claude, "install", "learner@learner")


def test_the_plugin_has_the_programs_version():
    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_text())["version"] == __version__


@pytest.mark.parametrize("manifest", ["marketplace.json", "plugin.json"])
def test_it_is_strictly_valid(claude, clone, manifest):
    said = plugin(claude, "validate", "--strict", clone / ".claude-plugin" / manifest)
    assert "Validation passed" in said


@pytest.mark.parametrize("order", ["plugin", "plugin, install", "install, plugin"])
def test_the_guardrail_fires_once_whatever_else_is_installed(sandbox, claude, clone, order):
    for step in order.split(", "):
        add_plugin(claude, clone) if step == "plugin" else sandbox.run("install", "--yes")
    repo = sandbox.repo({"app.py": "x = 1\n"})
    hole = repo.write("left.py", f"# {MARKER}: write this\n")
    claude.model.script("Done.", lambda request: hole.unlink() or "Removed.")

    session = claude.run("Hello", repo)

    [block] = [reply for reply in session.replies("Stop") if reply]
    assert block["decision"] == "block"
    assert "left.py" in claude.model.heard()[1]
    [start] = [row for row in session.rows if row.get("subtype") == "init"]
    assert {f"learner:{skill.name}" for skill in (clone / "skills").iterdir()} <= {*start["skills"]}
    assert sandbox.failures() == ""


def test_without_the_executable_it_says_once_how_to_get_it(sandbox, claude, clone):
    sandbox.env["PATH"] = "/usr/bin:/bin"
    add_plugin(claude, clone)
    repo = sandbox.repo({"app.py": "x = 1\n"})

    first, second = claude.run("Hello", repo), claude.run("Again", repo)

    [reply] = first.replies("SessionStart")
    assert "Homebrew or apt" in reply["systemMessage"]
    assert second.replies("SessionStart") == [{}]
    hooks = [row for row in first.rows + second.rows if row.get("subtype") == "hook_response"]
    assert {(row["exit_code"], row["stderr"]) for row in hooks} == {(0, "")}
