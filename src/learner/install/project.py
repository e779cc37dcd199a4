"""The plan of `learner uninstall --project`: clearing an early, per-repository install."""

import os
from functools import partial

from learner import files, paths, textfile
from learner.errors import LearnerError
from learner.git import repository
from learner.hosts.claude.settings import Settings
from learner.install import recognition, shell_edition, wiring
from learner.install.plan import Plan, remove_if_empty, shown

PERSONAL_FILES = (
    ".claude/learner.local.json",
    ".claude/learner-memory.md",
    ".claude/learner-recap.md",
)
_TOUCHED = (".claude/settings.json", ".claude/settings.local.json", ".claude/hooks")


def clear(folder: str, *, purge: bool) -> Plan:
    root = os.path.realpath(folder)
    for name in (*_TOUCHED, ".claude/skills"):
        if not paths.is_within(os.path.realpath(f"{root}/{name}"), root):
            raise LearnerError(
                f"{root}/{name} leads out of the project through a link.\n"
                "Nothing was changed. Remove the link, then try again."
            )
    claude_dir = f"{root}/.claude"
    shared, local = (Settings(f"{root}/{name}") for name in _TOUCHED[:2])
    found = [
        *shell_edition.skills_in(claude_dir, shared.values()),
        *shell_edition.scripts_in(claude_dir),
    ]
    plan = Plan()
    for settings in (shared, local):
        settings.remove(wiring.EVERY_HOOK, lambda hook, _: recognition.is_shell_edition(hook))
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
