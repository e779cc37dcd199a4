"""The shipped skills, and Pi's chooser, in each client's own folders."""

import os
from collections.abc import Collection

from learner import bundled, files, paths
from learner.install import folders
from learner.install.folders import Contents
from learner.install.plan import Plan, shown

# It puts the questions that hooks raise, and Pi has no such hooks.
_CLAUDE_ONLY = "learner"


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
    skills = {name: contents for name, contents in shipped().items() if name != _CLAUDE_ONLY}
    _place(plan, f"{agent_dir}/skills", skills)
    # Pi loads a folder's index.ts, and a folder of its own can be marked as Learner's.
    chooser = {"index.ts": bundled.text("extensions/learning.ts").encode()}
    _place(plan, f"{agent_dir}/extensions", {"learning": chooser})


def take_from_pi(plan: Plan, agent_dir: str) -> None:
    _place(plan, f"{agent_dir}/skills", {})
    _place(plan, f"{agent_dir}/extensions", {})


def homes(agent_dir: str | None) -> list[str]:
    """The folders that hold what is given to Pi at `agent_dir`, or else to Claude Code."""
    if agent_dir is None:
        return [f"{paths.claude_dir()}/skills"]
    return [f"{agent_dir}/skills", f"{agent_dir}/extensions"]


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
