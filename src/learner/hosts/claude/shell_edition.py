"""Clearing away the scripts and skills of the shell edition. Its config and record are ours too."""

import os
from functools import partial
from typing import Any

from learner import files, paths, textfile
from learner.errors import LearnerError
from learner.git import repository
from learner.hosts.claude import recognition
from learner.hosts.wiring import folders, hooks
from learner.hosts.wiring.plan import Plan, remove_if_empty
from learner.paths import shown

PERSONAL_FILES = (
    ".claude/learner.local.json",
    ".claude/learner-memory.md",
    ".claude/learner-recap.md",
)
_TOUCHED = (".claude/settings.json", ".claude/settings.local.json", ".claude/hooks")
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


def clear_project(folder: str, *, purge: bool) -> Plan:
    """The plan of `learner uninstall --project`, for an early, per-repository install."""
    root = os.path.realpath(folder)
    for name in (*_TOUCHED, ".claude/skills"):
        if not paths.is_within(os.path.realpath(f"{root}/{name}"), root):
            raise LearnerError(
                f"{root}/{name} leads out of the project through a link.\n"
                "Nothing was changed. Remove the link, then try again."
            )
    from learner.hosts.wiring.settings import Settings

    claude_dir = f"{root}/.claude"
    shared, local = (Settings(f"{root}/{name}") for name in _TOUCHED[:2])
    found = [
        *skills_in(claude_dir, shared.values()),
        *scripts_in(claude_dir),
    ]
    plan = Plan()
    for settings in (shared, local):
        settings.remove(hooks.EVERY_HOOK, lambda hook, _: recognition.is_shell_edition(hook))
        if settings.changed:
            plan.add(settings.save, f"Take Learner's hooks out of {shown(settings.path)}")
    personal = [name for name in PERSONAL_FILES if os.path.lexists(f"{root}/{name}")]
    if purge:
        found += [f"{root}/{name}" for name in personal]
    elif personal:
        plan.notes.append(f"These are yours and stay, ignored by git: {', '.join(personal)}")
    for path in found:
        plan.remove(path, f"Remove {shown(path)}")
        plan.add(partial(remove_if_empty, os.path.dirname(path)))
    _unignore(plan, root, [] if purge else personal)
    return plan


def _unignore(plan: Plan, root: str, staying: list[str]) -> None:
    """Take Learner's lines out of .gitignore, without exposing personal notes to a commit."""
    path = f"{root}/.gitignore"
    before = b"" if os.path.islink(path) else files.read(path) or b""
    lines = textfile.decode(before).splitlines(keepends=True)
    listed = {line.strip().lstrip("/") for line in lines}.intersection(PERSONAL_FILES)
    still_hidden = sorted(listed.intersection(staying))
    enclosing = repository.find(root)
    if enclosing is None or enclosing.root != root:
        listed.difference_update(staying)
    elif still_hidden:
        plan.add(partial(_exclude, f"{enclosing.common_dir}/info/exclude", still_hidden))
    if listed:
        kept = "".join(line for line in lines if line.strip().lstrip("/") not in listed)
        plan.add(
            partial(files.write, path, textfile.encode(kept, like=before)),
            f"Take Learner's lines out of {shown(path)}",
        )


def _exclude(path: str, names: list[str]) -> None:
    for name in names:
        if name not in (textfile.read_text(path) or "").split("\n"):
            files.append_line(path, name.encode())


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
