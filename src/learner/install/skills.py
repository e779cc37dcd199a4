"""The shipped skills, and Pi's chooser, in each client's own folders."""

import os
from collections.abc import Collection

from learner import bundled, files, paths, textfile
from learner.errors import LearnerError
from learner.install import folders
from learner.install.folders import Contents
from learner.install.plan import Plan, shown

# It puts the questions that hooks raise, and Pi has no such hooks.
_CLAUDE_ONLY = "learner"
_CHOOSER = "extensions/learning.ts"


def pi_dir() -> str:
    chosen = os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"
    return os.path.abspath(os.path.expanduser(chosen))


def shipped() -> dict[str, Contents]:
    source = bundled.path("skills")
    return {
        name: folders.contents_of(f"{source}/{name}")
        for name in files.names_in(source)
        if os.path.isfile(f"{source}/{name}/SKILL.md")
    }


def give_claude(plan: Plan, vacated: Collection[str] = ()) -> list[str]:
    """Plan Claude Code's skills, and return the names that will be Learner's.

    `vacated` are folders that earlier steps of the plan will have cleared.
    """
    return _place(plan, f"{paths.claude_dir()}/skills", shipped(), vacated)


def take_from_claude(plan: Plan) -> None:
    _place(plan, f"{paths.claude_dir()}/skills", {})


def give_pi(plan: Plan, agent_dir: str) -> None:
    if package := _pi_package(agent_dir):
        plan.notes.append(f"Pi already loads Learner from {shown(package)}, so no copy is added.")
        take_from_pi(plan, agent_dir)
        return
    skills = {name: contents for name, contents in shipped().items() if name != _CLAUDE_ONLY}
    if not _shares_skills(agent_dir):
        _place(plan, f"{agent_dir}/skills", skills)
    # Pi loads a folder's index.ts, and a folder of its own can be marked as Learner's.
    chooser = {"index.ts": bundled.text(_CHOOSER).encode()}
    _place(plan, f"{agent_dir}/extensions", {"learning": chooser})


def take_from_pi(plan: Plan, agent_dir: str) -> None:
    if not _shares_skills(agent_dir):
        _place(plan, f"{agent_dir}/skills", {})
    _place(plan, f"{agent_dir}/extensions", {})


def homes(agent_dir: str | None) -> list[str]:
    """The folders that hold what is given to Pi at `agent_dir`, or else to Claude Code."""
    if agent_dir is None:
        return [f"{paths.claude_dir()}/skills"]
    return [f"{agent_dir}/skills", f"{agent_dir}/extensions"]


def _shares_skills(agent_dir: str) -> bool:
    """Whether a link gives Pi the very skills that were installed for Claude Code."""
    claudes = os.path.realpath(f"{paths.claude_dir()}/skills")
    linked = os.path.realpath(f"{agent_dir}/skills") == claudes
    return linked and folders.is_ours(f"{claudes}/{_CLAUDE_ONLY}")


def _pi_package(agent_dir: str) -> str | None:
    """The checkout of Learner that `pi install` has recorded, if any."""
    try:
        packages = (textfile.read_object(f"{agent_dir}/settings.json") or {}).get("packages")
    except LearnerError:
        return None  # Pi loads no package from such a file either.
    for entry in packages if isinstance(packages, list) else ():
        source = str(entry.get("source") if isinstance(entry, dict) else entry)
        folder = os.path.normpath(os.path.join(agent_dir, os.path.expanduser(source)))
        if all(os.path.exists(f"{folder}/{name}") for name in (_CHOOSER, "skills/learner")):
            return folder
    return None


def _place(
    plan: Plan, parent: str, wanted: dict[str, Contents], vacated: Collection[str] = ()
) -> list[str]:
    placed, written = [], []
    for name, contents in wanted.items():
        folder = f"{parent}/{name}"
        if folder in vacated or folders.is_ours(folder) or folders.is_free(folder):
            placed.append(name)
            if folders.fill(plan, folder, contents):
                written.append(name)
        else:
            plan.notes.append(
                f"{shown(folder)} is not Learner's, so it stays and Learner's {name} is skipped."
            )
    if written:
        plan.announce(f"Put {', '.join(written)} in {shown(parent)}")
    removed = []
    known = (*shipped(), "learning")
    for name in files.names_in(parent):
        folder = f"{parent}/{name}"
        if name in wanted:
            continue
        if folders.is_ours(folder):
            folders.empty(plan, folder)
            removed.append(name)
        elif name in known and os.path.isdir(folder) and folders.is_free(folder):
            # All that a kill left of it.
            folders.empty(plan, folder)
    if removed:
        plan.announce(f"Remove {', '.join(removed)} from {shown(parent)}")
    return placed
