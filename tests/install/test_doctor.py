"""`learner doctor` names each fault with its remedy."""

import json
import shutil
import subprocess
import sys

import pytest

from learner.hosts.claude import obstacles
from tests.install.homes import (
    read_settings,
    settings_file,
    shell_hook,
    tree,
    write_files,
    write_settings,
)


@pytest.fixture
def repo(sandbox):
    sandbox.run("install", "--yes")
    return sandbox.repo({"a.py": "a = 1\n"})


def said(sandbox, repo, status, **options):
    code = 1 if status == "problem" else 0
    checks = sandbox.run("doctor", "--json", cwd=repo, expect=code, **options).json["checks"]
    return "\n".join(check["message"] for check in checks if check["status"] == status)


def test_a_good_install_passes_and_nothing_is_left_behind(sandbox, repo):
    before = tree(sandbox.home)
    out = sandbox.run("doctor", cwd=repo, env={"PATH": str(sandbox.executable.parent)}).out
    assert "asked about an edit and blocked on a hole" in out and "is in order" in out
    assert "✗" not in out and "!" not in out
    assert tree(sandbox.home) == before
    assert tree(sandbox.base / "tmp") == {}


def test_no_install_is_a_problem(sandbox):
    assert "Run `learner install`" in said(sandbox, sandbox.home, "problem")


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "which is gone"),
        ("exit 0", "followed by no question"),
        ("echo broken; exit 3", "exited with 3: broken"),
        ("echo probe.py", "did not block the Stop"),
    ],
)
def test_the_installed_commands_are_really_run(sandbox, repo, script, message):
    other = sandbox.base / "learner"
    if script:
        other.write_text(f"#!/bin/sh\n{script}\n")
        other.chmod(0o755)
    text = settings_file(sandbox).read_text()
    settings_file(sandbox).write_text(text.replace(str(sandbox.executable), str(other)))
    assert message in said(sandbox, repo, "problem")


def test_every_fault_is_reported_in_one_run(sandbox, repo):
    values = read_settings(sandbox)
    values["hooks"]["PreToolUse"] += [{"matcher": "Bash"}, {"hooks": [shell_hook("coach-gate")]}]
    write_settings(sandbox, values)
    repo.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    shutil.rmtree(sandbox.claude_dir / "skills/exercise")
    sandbox.configure(blanksPerExercise="many")
    problems = said(sandbox, repo, "problem", env={"PATH": str(sandbox.home)})
    for expected in (
        "installed twice",
        "hooks.PreToolUse has no `hooks` list",
        "permission rules are missing",
        "settings.local.json sets disableAllHooks",
        "skills are missing",
        "blanksPerExercise must be",
        "not on the PATH",
    ):
        assert expected in problems


@pytest.mark.parametrize("entry", ["~/.claude/learner", "learner/", "~/.claude/**"])
def test_a_sandbox_needs_the_data_folder_to_be_writable(sandbox, repo, entry):
    remedy = 'Add "~/.claude/learner" to sandbox.filesystem.allowWrite'
    repo.write(".claude/settings.local.json", '{"sandbox": {"enabled": true}}')
    assert remedy in said(sandbox, repo, "problem")
    write_settings(sandbox, read_settings(sandbox) | {"sandbox": {"enabled": True}})
    assert remedy in sandbox.run("install").out
    allowed = {"sandbox": {"filesystem": {"allowWrite": [entry]}}}
    write_settings(sandbox, read_settings(sandbox) | allowed)
    assert "is in order" in sandbox.run("doctor", cwd=repo).out


@pytest.mark.parametrize(
    "policy",
    [
        {"allowManagedHooksOnly": True},
        {"allowManagedPermissionRulesOnly": True},
        {"strictPluginOnlyCustomization": ["hooks"]},
    ],
)
def test_a_managed_policy_is_found_among_its_parts(sandbox, monkeypatch, policy):
    # In this process, since only an administrator may write the real folder.
    monkeypatch.setattr(obstacles, "MANAGED_FOLDERS", [sandbox.base / "etc"])
    write_files(sandbox.base / "etc/managed-settings.d", {"10-it.json": json.dumps(policy)})
    (found,) = obstacles.find({}, None)
    assert f"10-it.json sets {next(iter(policy))}" in found.message


def test_on_macos_a_sandbox_needs_local_binding(sandbox, monkeypatch):
    monkeypatch.setattr(obstacles.sys, "platform", "darwin")
    box = {"enabled": True, "filesystem": {"disabled": True}}
    (found,) = obstacles.find({"sandbox": box}, None)
    assert "Set sandbox.network.allowLocalBinding to true" in found.message
    allowed = box | {"network": {"allowLocalBinding": True}}
    assert not list(obstacles.find({"sandbox": allowed}, None))


def test_it_says_which_form_of_the_program_runs(sandbox, request):
    form = "wheel" if request.config.getoption("--from-source") else "frozen executable"
    assert f"This is the {form}" in sandbox.run("doctor", expect=1).out
    wheel = subprocess.run([sys.executable, "-m", "learner", "doctor"], capture_output=True)
    assert b"This is the wheel" in wheel.stdout


def test_broken_settings_are_reported_with_the_line(sandbox):
    settings_file(sandbox).write_text("{\n// mine\n}")
    assert "settings.json:2" in said(sandbox, sandbox.home, "problem")


def test_recent_failures_are_shown_and_old_ones_are_not(sandbox, repo):
    log = (
        "2026-01-01T00:00:00Z hook Stop: Old\n2026-03-01T00:00:00Z hook Stop: KeyError: 1\n  File\n"
    )
    write_files(sandbox.data, {"failures.log": log})
    notes = said(sandbox, repo, "note", env={"LEARNER_NOW": "2026-03-02"})
    assert "days: 1." in notes and "KeyError: 1" in notes


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({}, "no level is set"),
        ({"level": "C", "enabled": False}, "turned off"),
        ({"level": "C", "disabledPaths": ["~/app"]}, "under disabledPaths"),
    ],
)
def test_it_says_why_nothing_is_being_asked(sandbox, repo, config, reason):
    (sandbox.claude_dir / "learner.json").write_text(json.dumps(config))
    assert reason in said(sandbox, repo, "note")


def test_a_pause_is_named_for_a_file_too(sandbox, repo):
    sandbox.run("snooze", "1h")
    out = sandbox.run("doctor", "a.py", cwd=repo).out
    assert "a.py is material" in out and "paused until" in out


def test_it_says_why_a_file_is_not_material(sandbox):
    repo = sandbox.repo({"a.py": "", "learn/internals/.config.json": "{}"})
    (repo / "out.py").symlink_to(sandbox.home / "x.py")
    sandbox.configure(level="C", untrackGlobs=["docs/*"])
    for name, reason in {
        ".env": "secrets",
        "node_modules/x.js": "inside node_modules/",
        "docs/a b.md": "'docs/*' in untrackGlobs",
        "learn/lesson.py": "course",
        "out.py": "a link that leads out",
        "../x.py": "not in a git repository",
        "learn": "a folder",
    }.items():
        verdict = sandbox.run("doctor", name, "--json", cwd=repo).json
        assert verdict["material"] is False and reason in verdict["reason"]
    assert sandbox.run("doctor", repo / "a.py", "--json").json["material"] is True


def test_the_libraries_are_tried(sandbox):
    assert "Every library works" in sandbox.run("doctor", "--libraries").out
