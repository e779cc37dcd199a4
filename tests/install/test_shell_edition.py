"""Taking over from the shell edition, in the home and in a project."""

import json

import pytest

from tests.install.homes import (
    commands,
    give_shell_edition,
    hook,
    read_settings,
    shell_hook,
    tree,
    write_files,
)
from tests.support.sandbox import snapshot

USERS_OWN = (
    "hooks/learner-notes.sh",
    "skills/status/SKILL.md",
    "learner.json",
    "learner/memory.md",
)


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_the_shell_edition_goes_and_all_else_stays(sandbox, command):
    give_shell_edition(sandbox)
    before = snapshot(sandbox.claude_dir)
    sandbox.run(command, "--yes")
    after = snapshot(sandbox.claude_dir)
    assert [after[name] for name in USERS_OWN] == [before[name] for name in USERS_OWN]
    assert [name for name in after if name.startswith("hooks/")] == ["hooks/learner-notes.sh"]
    assert [c for c in commands(sandbox) if ".sh" in c] == [shell_hook("learner-notes")["command"]]
    assert "Task" not in [
        g.get("matcher") for gs in read_settings(sandbox)["hooks"].values() for g in gs
    ]
    assert not {"skills/quiz/SKILL.md", "skills/learner/VERSION"} & after.keys()
    assert before["skills/quiz/SKILL.md"] in snapshot(sandbox.data / "set-aside").values()


def test_a_linked_skill_of_the_shell_edition_stays_a_link(sandbox):
    give_shell_edition(sandbox)
    link = sandbox.claude_dir / "skills/learner"
    link.rename(sandbox.home / "dotfile")
    link.symlink_to(sandbox.home / "dotfile")
    sandbox.run("install")
    assert link.is_symlink() and not (link / "VERSION").exists()
    assert "Quiz the developer" not in (link / "SKILL.md").read_text()


def test_without_the_shell_edition_skills_of_its_names_are_the_users(sandbox):
    own = {"skills/status/SKILL.md": "Run `learner status`.", "skills/learner/SKILL.md": "Mine."}
    write_files(sandbox.claude_dir, own)
    before = tree(sandbox.home)
    sandbox.run("install")
    assert "Skill(learner)" not in read_settings(sandbox)["permissions"]["allow"]
    sandbox.run("uninstall")
    assert tree(sandbox.home) == before


@pytest.fixture
def project(sandbox):
    ours = hook('sh "$CLAUDE_PROJECT_DIR/.claude/hooks/learner-quiz.sh"')
    repo = sandbox.repo(
        {
            ".gitignore": "*.o\r\n.claude/learner.local.json\r\n.claude/learner-memory.md\r\n",
            ".claude/settings.json": json.dumps(
                {"hooks": {"Stop": [{"hooks": [ours, hook("ls")]}]}}
            ),
            ".claude/hooks/learner-quiz.sh": "exit 0\n",
            ".claude/skills/learner/SKILL.md": "Quiz.",
            ".claude/skills/deploy/SKILL.md": "Deploy.",
        }
    )
    repo.write(".claude/learner-memory.md", "- [Code] arrondis — vu: 2026-01-01\n")
    return repo


def test_a_project_is_cleared_and_its_notes_stay_ignored(sandbox, project):
    sandbox.run("install")
    home = tree(sandbox.claude_dir)
    sandbox.run("uninstall", "--project", project)
    assert sorted(snapshot(project / ".claude")) == [
        "learner-memory.md",
        "settings.json",
        "skills/deploy/SKILL.md",
    ]
    wiring = json.loads((project / ".claude/settings.json").read_text())
    assert wiring == {"hooks": {"Stop": [{"hooks": [hook("ls")]}]}}
    assert (project / ".gitignore").read_bytes() == b"*.o\r\n"
    assert "learner-memory" not in project.git("status", "--porcelain", "-uall")
    assert tree(sandbox.claude_dir) == home
    assert "Nothing was changed" in sandbox.run("uninstall", "--project", project).out


def test_purging_a_project_needs_consent_and_deletes_its_notes(sandbox, project):
    sandbox.run("uninstall", "--project", project, "--purge", expect=1)
    assert (project / ".claude/hooks/learner-quiz.sh").exists()
    sandbox.run("uninstall", "--project", project, "--purge", "--yes")
    assert not (project / ".claude/learner-memory.md").exists()


def test_an_empty_project_path_is_an_error(sandbox, project):
    before = tree(sandbox.home)
    assert "not a folder" in sandbox.run("uninstall", "--project", "", cwd=project, expect=1).err
    assert tree(sandbox.home) == before


def test_a_project_cannot_lead_the_removal_elsewhere(sandbox):
    give_shell_edition(sandbox)
    repo = sandbox.repo()
    (repo / ".claude").symlink_to(sandbox.claude_dir)
    before = tree(sandbox.claude_dir)
    assert "leads out" in sandbox.run("uninstall", "--project", repo, expect=1).err
    assert tree(sandbox.claude_dir) == before
