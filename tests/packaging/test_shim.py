"""hooks/learner, through which the plugin's hooks find the executable."""

import json
import shutil
from pathlib import Path

import pytest

from tests.packaging import run
from tests.support import ROOT

SHIM = ROOT / "hooks/learner"


@pytest.fixture(autouse=True)
def without_learner(sandbox):
    sandbox.env["PATH"] = "/usr/bin:/bin"
    usual = "/usr/local/bin:/usr/bin:/opt/homebrew/bin:/home/linuxbrew/.linuxbrew/bin"
    assert not shutil.which("learner", path=usual), "these tests need a machine without Learner"


def stand_in(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "learner").write_text('#!/bin/sh\necho "$0" "$@" "$(cat)"\n')
    (folder / "learner").chmod(0o755)
    return folder / "learner"


def fire(sandbox, event, **env):
    return run(SHIM, "hook", event, input="{}", env=sandbox.env | env, cwd=sandbox.home, timeout=30)


def test_it_passes_the_arguments_and_payload_to_the_first_on_the_path(sandbox):
    program = stand_in(sandbox.home / "my [tools] *")
    stand_in(sandbox.home / ".local/bin")
    assert fire(sandbox, "Stop", PATH=f"{program.parent}:/bin") == f"{program} hook Stop {{}}\n"


def test_it_looks_in_the_usual_places_too(sandbox):
    program = stand_in(sandbox.home / ".local/bin")
    assert fire(sandbox, "Stop") == f"{program} hook Stop {{}}\n"


def test_it_runs_neither_a_repositorys_program_nor_a_folder_nor_itself(sandbox):
    stand_in(sandbox.home)
    stand_in(sandbox.home / "bin")
    (sandbox.home / "src/learner").mkdir(parents=True)
    assert fire(sandbox, "Stop", PATH=f":.:bin:{sandbox.home}/src:{SHIM.parent}:/bin:") == ""


@pytest.mark.parametrize("has_folder", [True, False])
def test_without_the_executable_it_says_once_how_to_get_it(sandbox, has_folder):
    env = {"CLAUDE_PLUGIN_DATA": str(sandbox.home / "plugin data")} if has_folder else {}
    assert fire(sandbox, "Stop", **env) == ""
    message = json.loads(fire(sandbox, "SessionStart", **env))["systemMessage"]
    assert "Homebrew or apt" in message
    assert fire(sandbox, "SessionStart", **env) == ""


def test_with_nowhere_to_remember_it_still_exits_0(sandbox):
    Path(sandbox.data).write_text("not a folder")
    assert json.loads(fire(sandbox, "SessionStart")).keys() == {"systemMessage"}


def test_it_leaves_an_event_to_the_installed_hook_only_while_that_one_works(sandbox):
    folder = sandbox.home / "my tools"
    folder.mkdir()
    program = shutil.copy(sandbox.executable, folder)
    path = f"{folder}:/usr/bin:/bin"
    run(program, "install", "--yes", env=sandbox.env | {"PATH": path})
    stand_in(folder)
    for event in json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]:
        assert fire(sandbox, event, PATH=path) == ""
    moved = folder.rename(sandbox.home / "moved")
    assert "hook Stop" in fire(sandbox, "Stop", PATH=f"{moved}:/usr/bin:/bin")
