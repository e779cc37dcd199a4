"""The shipped skills, in each agent's own folders."""

import os
from collections.abc import Collection

from learner import bundled, files
from learner.hosts.wiring import folders
from learner.hosts.wiring.folders import Contents
from learner.hosts.wiring.plan import Plan
from learner.paths import shown


def shipped() -> dict[str, Contents]:
    source = bundled.path("skills")
    return {
        name: folders.contents_of(f"{source}/{name}")
        for name in files.names_in(source)
        if os.path.isfile(f"{source}/{name}/SKILL.md")
    }


def place(
    plan: Plan, parent: str, wanted: dict[str, Contents], vacated: Collection[str] = ()
) -> list[str]:
    """Plan that Learner's folders in `parent` are the `wanted` ones, and return their names.

    `vacated` are folders that earlier steps of the plan will have cleared.
    """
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
