import os
import subprocess

import pytest

from learner.cli.wrapping import wrap
from tests.support.terminal import Terminal


@pytest.mark.parametrize(
    ("words", "meant"), [(["stauts"], "status"), (["help"], "--help"), (["course", "mapp"], "map")]
)
def test_a_mistyped_command_gets_a_suggestion(sandbox, words, meant):
    assert f"Did you mean '{meant}'?" in sandbox.run(*words, expect=2).err


def test_a_refusal_is_one_object_too(sandbox):
    refusal = sandbox.run("check", "--json", expect=1).json
    assert refusal["ok"] is False
    assert "not inside a git repository" in refusal["error"]


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("sync psuh", "Did you mean 'push'?"),
        ("coach status", "Did you mean `learner coach`?"),
        ("pilot status --json", "Did you mean `learner pilot --json`?"),
        ("fill status", "Did you mean `learner fill list`?"),
        ("fill cart.py --copy", "Did you mean `learner fill cut cart.py --copy`?"),
        ("drill src/cart.py", "Did you mean `learner drill start src/cart.py`?"),
        ("sync everything", "Use one of: pull, push, status, use."),
    ],
)
def test_every_group_says_what_to_type_instead(sandbox, typed, advice):
    assert advice in sandbox.run(*typed.split(), expect=2).err


@pytest.mark.parametrize(
    ("words", "whole"),
    [
        (["fill", "cart.py", "--function", "total"], "`learner fill cut cart.py --function total`"),
        (["sync", "use", "a-folder-that-nobody-has-made-on-this-machine"], "gist's"),
    ],
)
def test_an_error_fits_a_narrow_terminal(sandbox, words, whole):
    with Terminal([sandbox.executable, *words], sandbox.home, sandbox.env, columns=60) as terminal:
        screen = terminal.wait_for("[exit")
    assert whole in screen and max(map(len, screen.splitlines())) <= 60


def test_a_wide_character_takes_two_columns():
    assert wrap("  " + "漢字 " * 6, 22) == ["  漢字 漢字 漢字 漢字", "  漢字 漢字"]


def with_no_reader(sandbox, *words, cwd=None):
    """Run a command whose stdout and stderr lead into a pipe that was closed at once."""
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        command = [sandbox.executable, *words]
        options = {"cwd": cwd or sandbox.home, "env": sandbox.env, "stdin": subprocess.DEVNULL}
        return subprocess.run(command, stdout=pipe, stderr=pipe, timeout=120, **options).returncode


def test_every_exercise_is_restored_though_nobody_reads(sandbox):
    code = "def total(items):\n    if not items:\n        return 0\n    return sum(items) * 2\n"
    names = [f"cart{number}.py" for number in range(3)]
    repo = sandbox.repo(dict.fromkeys(names, code))
    for name in names:
        sandbox.run("fill", "cut", name, cwd=repo)
    assert with_no_reader(sandbox, "fill", "restore", "--all", cwd=repo) == 0
    assert repo.git("status", "--porcelain") == ""


def test_work_that_follows_output_is_done_though_nobody_reads(sandbox):
    assert with_no_reader(sandbox, "install", "--yes") == 0
    assert sandbox.run("install", "--dry-run", "--json").json["changes"] == []
    assert with_no_reader(sandbox, "check") == 1
    assert sandbox.failures() == ""
