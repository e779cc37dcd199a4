"""Clearing away the scripts and skills of the shell edition. Its config and record are ours too."""

import os
from functools import partial
from typing import Any

from learner import files, paths, textfile
from learner.install import folders, recognition
from learner.install.plan import Plan, remove_if_empty, shown

_GENERIC_SKILLS = ("quiz", "status", "improve", "coach", "pilot", "export", "sync", "update")


def scripts_in(claude_dir: str) -> list[str]:
    candidates = (f"{claude_dir}/hooks/{name}" for name in recognition.SHELL_SCRIPTS)
    return [path for path in candidates if os.path.lexists(path)]


def skills_in(claude_dir: str, settings: dict[str, Any]) -> list[str]:
    """Its skill folders, `learner` last. Anybody might use those names, so each needs evidence."""
    main = f"{claude_dir}/skills/learner"
    installed = (
        bool(scripts_in(claude_dir))
        or recognition.has_shell_edition(settings)
        or all(os.path.isfile(f"{main}/{name}") for name in ("VERSION", "INSTALL_ORIGIN"))
        or "learner-memory.md" in _skill_text(main)
    )
    if not installed:
        return []
    found = []
    for name in _GENERIC_SKILLS:
        text = _skill_text(f"{claude_dir}/skills/{name}")
        if f"learner {name}" in text or "../learner/" in text:
            found.append(f"{claude_dir}/skills/{name}")
    if os.path.isdir(main) and not folders.is_ours(main) and not folders.is_free(main):
        found.append(main)
    return found


def clear(plan: Plan, settings: dict[str, Any]) -> list[str]:
    """Plan its removal from the user's configuration, and return the skill folders cleared.

    Its hooks must be unwired first: a wired script that is missing blocks every prompt.
    """
    claude_dir = paths.claude_dir()
    skills, scripts = skills_in(claude_dir, settings), scripts_in(claude_dir)
    for folder in skills:
        plan.add(partial(_set_aside, folder))
    if skills:
        plan.announce(f"Move the shell edition's skills to {shown(folders.set_aside_dir())}")
    plan.remove(paths.data_file(".last-update-check"))
    for script in scripts:
        plan.remove(script)
    if scripts:
        plan.add(
            partial(remove_if_empty, f"{claude_dir}/hooks"),
            f"Remove the shell edition's scripts from {shown(claude_dir)}/hooks",
        )
    return skills


def _set_aside(folder: str) -> None:
    if not os.path.islink(folder):
        folders.set_aside(folder)
        return
    # The link stays. SKILL.md goes last, being what the folder is known by.
    for name in sorted(files.names_in(folder), key=lambda name: name == "SKILL.md"):
        folders.set_aside(f"{folder}/{name}")


def _skill_text(folder: str) -> str:
    path = f"{folder}/SKILL.md"
    if not os.path.isfile(path) or os.path.getsize(path) > files.MEGABYTE:
        return ""
    return (textfile.read_text(path) or "").lower()
