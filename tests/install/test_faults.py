"""A kill, a full disk and a denied permission at each write of install and uninstall."""

import json

import pytest

from tests.install.homes import (
    SKILLS,
    commands,
    give_shell_edition,
    settings_file,
    tree,
    write_files,
    write_settings,
)
from tests.support.faults import FAULTS, each_fault
from tests.support.sandbox import snapshot

# The stride is a prime, so that the sample meets every kind of fault and of write.
SAMPLE_OR_ALL = pytest.mark.parametrize(
    ("faults", "every"),
    [
        pytest.param(FAULTS, 23, id="sample"),
        *(pytest.param([fault], 1, id=fault, marks=pytest.mark.full) for fault in FAULTS),
    ],
)


def leave_only(sandbox, *names):
    """Give the user skills of all our other names, whose writes would repeat the same steps."""
    taken = {f"{name}/SKILL.md": "Mine." for name in SKILLS if name not in names}
    write_files(sandbox.claude_dir / "skills", taken)


@pytest.fixture
def lived_in(sandbox):
    """A home before Learner is installed, with a record in it."""
    write_settings(sandbox, {"model": "opus", "hooks": {}, "permissions": {"allow": ["Read"]}})
    write_files(sandbox.claude_dir, {"learner/memory.md": "- a\n", "learner.json": "{}"})
    leave_only(sandbox, "exercise", "opensource-reading")
    return tree(sandbox.home)


def installed_state(sandbox):
    return settings_file(sandbox).read_bytes(), tree(sandbox.claude_dir / "skills")


@SAMPLE_OR_ALL
def test_a_failed_install_can_be_finished_or_undone(sandbox, lived_in, faults, every):
    sandbox.run("install")
    finished = installed_state(sandbox)
    sandbox.run("uninstall")
    original = settings_file(sandbox).read_bytes()
    for number, run in enumerate(each_fault(sandbox, "install", faults=faults, every=every)):
        assert settings_file(sandbox).read_bytes() in (original, finished[0]), run
        if run.result.code == 0:
            assert installed_state(sandbox) == finished, run
        if number % 2:
            sandbox.run("install")
            assert installed_state(sandbox) == finished, run
        sandbox.run("uninstall")
        assert tree(sandbox.home) == lived_in, run


@SAMPLE_OR_ALL
def test_a_failed_uninstall_can_be_finished(sandbox, lived_in, faults, every):
    original = settings_file(sandbox).read_bytes()
    sandbox.run("install")
    wired = settings_file(sandbox).read_bytes()
    for run in each_fault(sandbox, "uninstall", faults=faults, every=every):
        assert settings_file(sandbox).read_bytes() in (original, wired), run
        sandbox.run("uninstall")
        assert tree(sandbox.home) == lived_in, run


@pytest.mark.full
def test_a_failed_takeover_never_leaves_a_wired_script_missing(sandbox):
    give_shell_edition(sandbox)
    leave_only(sandbox, "learner")
    before = snapshot(sandbox.claude_dir)
    kept = [v for k, v in before.items() if k.startswith(("skills/", "learner.", "learner/mem"))]
    for run in each_fault(sandbox, "install"):
        for command in commands(sandbox):
            if '.sh"' in command:
                script = command.partition("}/")[2].partition('"')[0]
                assert (sandbox.claude_dir / script).exists(), run
        sandbox.run("install")
        after = snapshot(sandbox.claude_dir)
        assert set(kept) <= set(after.values()), run
        assert not {"hooks/learner-quiz.sh", "skills/quiz/SKILL.md"} & after.keys(), run
        assert "SKILL.md" in json.loads(after["skills/learner/.learner-files.json"])["files"], run
