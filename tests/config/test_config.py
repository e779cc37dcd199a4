import json
import os

import pytest

from learner.config.keys import KEYS
from learner.config.layers import Config


@pytest.fixture
def repo(sandbox):
    return sandbox.repo({"pkg/a.py": ""})


def settings(sandbox, cwd):
    return sandbox.run("config", "--json", cwd=cwd, expect=None).json


def test_every_key_is_declared_with_its_type():
    assert list(Config.__annotations__) == list(KEYS)


def test_values_are_validated_and_stored_clean(sandbox):
    sandbox.run(
        "config",
        "level=senior",
        "questionStyles=archi,fill",
        "untrackGlobs=my docs/*, *.md",
        "Coach=TRUE",
    )
    assert json.loads((sandbox.claude_dir / "learner.json").read_text()) == {
        "level": "S",
        "questionStyles": ["architecture", "fill"],
        "untrackGlobs": ["my docs/*", "*.md"],
        "coach": True,
    }
    sandbox.run("config", "coach=")
    assert settings(sandbox, sandbox.home)["coach"] is False


def test_every_fault_is_reported_at_once_and_nothing_is_stored(sandbox):
    faulty = ["levle=J", "blanksPerExercise=0", "synthesisFrequency=daily", "pilotEnabled=true"]
    err = sandbox.run("config", "enabled=false", *faulty, expect=1).err
    for advice in ("Did you mean level?", "from 1", "off, rare, normal, often", "pilot on"):
        assert advice in err
    assert not (sandbox.claude_dir / "learner.json").exists()


def test_a_file_saved_on_windows_reads_and_keeps_its_form_and_unknown_keys(sandbox):
    path = sandbox.claude_dir / "learner.json"
    text = '\ufeff{\r\n"Level": "junior", "enabled": "False", "é": 123456789012345678901234567890}'
    path.write_bytes(text.encode())
    assert [settings(sandbox, sandbox.home)[key] for key in ("level", "enabled")] == ["J", False]
    sandbox.run("config", "level=E")
    assert path.read_bytes().decode() == (
        '\ufeff{\r\n  "enabled": "False",\r\n  "é": 123456789012345678901234567890,\r\n'
        '  "level": "E"\r\n}\r\n'
    )


def test_off_holds_from_a_subfolder_and_in_a_worktree_and_is_ignored_by_git(sandbox, repo):
    repo.commit({".gitignore": "*.log"})
    for _ in range(2):
        sandbox.run("off", cwd=repo / "pkg")
    assert (repo / ".git/info/exclude").read_text().count(".claude/learner.local.json\n") == 1
    assert repo.git("status", "--porcelain") == ""
    repo.git("worktree", "add", "-q", "../other")
    assert not settings(sandbox, repo / "pkg")["enabled"]
    assert not settings(sandbox, sandbox.home / "other")["enabled"]
    sandbox.run("on", cwd=repo)
    assert settings(sandbox, repo)["enabled"]


def test_a_cloned_config_can_only_tighten_privacy(sandbox, repo):
    sandbox.configure(disabledPaths=["/srv"])
    repo.write(".claude/learner.local.json", '{"disabledPaths": [], "pilotEnabled": true}')
    found = settings(sandbox, repo)
    assert (found["disabledPaths"], found["pilotEnabled"]) == (["/srv"], False)


@pytest.mark.parametrize("entry", ["~/app", ["~/app/"], ["~/link"], ["~"]])
def test_a_disabled_repository_and_its_worktrees_are_silent(sandbox, repo, entry):
    (sandbox.home / "link").symlink_to(repo)
    repo.git("worktree", "add", "-q", sandbox.base / "sibling")
    sandbox.configure(disabledPaths=entry)
    (sandbox.base / "sibling/hole.py").write_text("# LEARNER-TODO\n")
    assert sandbox.hook("Stop", sandbox.base / "sibling") == {}
    assert sandbox.hook("SessionStart", repo) == {}


def test_a_disabled_path_is_a_whole_component(sandbox, repo):
    sandbox.configure(disabledPaths=["~/ap", "app"])
    repo.write("hole.py", "# LEARNER-TODO\n")
    assert sandbox.hook("Stop", repo)["decision"] == "block"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{\n"enabled": false,\n}', "learner.local.json:2 is not valid JSON"),
        ("[]", "does not hold a JSON object"),
        ('{"enabled": "no"}', "enabled must be true or false"),
        ("[" * 100_000, "is not valid JSON"),
        (" " * 2_000_000, "is over 1 MB"),
    ],
    ids=range(5),
)
def test_a_broken_file_is_reported_and_asks_nothing(sandbox, repo, text, complaint):
    sandbox.configure(level="J")
    repo.write(".claude/learner.local.json", text)
    assert complaint in sandbox.hook("SessionStart", repo)["systemMessage"]
    sandbox.claude_writes(repo, "pkg/a.py", "x = 1\n")
    assert sandbox.hook("Stop", repo) == {}


def test_a_broken_file_is_never_overwritten(sandbox, repo):
    path = repo.write(".claude/learner.local.json", '{"coach": true,}')
    assert "not valid JSON" in sandbox.run("off", cwd=repo, expect=1).err
    assert path.read_text() == '{"coach": true,}'


def test_a_project_file_that_is_a_pipe_or_leads_out_does_no_harm(sandbox, repo):
    (repo / ".claude").mkdir()
    os.mkfifo(sandbox.home / "pipe")
    (repo / ".claude/learner.local.json").symlink_to(sandbox.home / "pipe")
    assert "not an ordinary file" in sandbox.hook("SessionStart", repo)["systemMessage"]
    assert "leads out" in sandbox.run("off", cwd=repo, expect=1).err


def test_a_retired_key_is_named_once_and_a_missing_level_every_time(sandbox, repo):
    sandbox.configure(coachCadence="pomodoro")
    first, second = (sandbox.hook("SessionStart", repo)["systemMessage"] for _ in range(2))
    assert "coachCadence" in first
    assert "coachCadence" not in second
    assert "no level" in second


@pytest.mark.parametrize("switch", [("coach", "on"), ("on",), ("config", "--project", "level=E")])
def test_a_projects_settings_leave_its_files_alone(sandbox, repo, switch):
    repo.commit({".gitignore": "*.log\n"})
    repo.git("worktree", "add", "-q", "../other")
    sandbox.run(*switch, cwd=sandbox.home / "other")
    assert repo.git("-C", "../other", "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("written", "meant"),
    [("disabledPath", "disabledPaths"), ("disabled_paths", "disabledPaths"), ("enable", "enabled")],
)
def test_a_misspelt_key_is_named_with_the_likely_one(sandbox, repo, written, meant):
    sandbox.configure(level="C", comment="Mine", **{"$schema": "x", written: []})
    notice = sandbox.hook("SessionStart", repo)["systemMessage"]
    doctor = " ".join(sandbox.run("doctor", cwd=repo, expect=1).out.split())
    for said in (notice, doctor):
        assert f"'{written}' is no setting" in said and f"Did you mean {meant}?" in said
        assert said.count("is no setting") == 1
