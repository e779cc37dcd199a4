"""Modules grouped by folder, into few enough groups to take in at a glance."""

from __future__ import annotations

from functools import cache
from os.path import dirname

from learner.course.map.ranking import Map
from learner.course.map.roles import Role

MOST_GROUPS = 20


def grouped(found: Map) -> dict[str, list[int]]:
    """Each folder with its modules, both in order of rank.

    The subfolder whose modules matter most gets a group of its own, again and again. What is
    left stays with the folder above it. What is beside the product is not split further.
    """
    folders = {index: dirname(found.files[index].path) for index in found.ranked}
    weights = {index: 1 / (10 + place) for place, index in enumerate(found.ranked)}
    groups = {"": list(found.ranked)}

    # A round changes two groups, so the others' choices stand. A group only ever shrinks.
    @cache
    def splits(parent: str, _size: int) -> list[tuple[float, str, str, list[int]]]:
        held = groups[parent]
        if parent and all(found.roles[index] == Role.ASIDE for index in held):
            return []
        return [
            (sum(weights[index] for index in members), parent, child, members)
            for child, members in _subfolders(parent, held, folders).items()
        ]

    while len(groups) < MOST_GROUPS:
        choices = [split for parent, held in groups.items() for split in splits(parent, len(held))]
        if not choices:
            break
        _, parent, child, members = max(choices, key=lambda choice: choice[0])
        groups[child] = members
        taken = set(members)
        groups[parent] = [index for index in groups[parent] if index not in taken]
        if not groups[parent]:
            del groups[parent]
    filled = (group for group in groups.items() if group[1])
    return dict(sorted(filled, key=lambda group: -weights[group[1][0]]))


def _subfolders(parent: str, held: list[int], folders: dict[int, str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for index in held:
        folder = folders[index]
        if folder != parent:
            end = folder.find("/", len(parent) + 1)
            found.setdefault(folder if end < 0 else folder[:end], []).append(index)
    return found
