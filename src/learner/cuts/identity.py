"""Whose holes a file holds. Only proof counts here, and never likeness or a file's times.

A marker with an exercise's id proves it, wherever the file is. Holes with no id (those cut by
Learner 1.0.0, and placeholders whose marker was deleted) are an exercise's in two cases: they are
in the file that it was cut in, or the whole file is byte for byte what was cut.
"""

from __future__ import annotations

import os

from learner import files, paths
from learner.cuts import store
from learner.cuts.snapshot import content_of, marks_in
from learner.errors import LearnerError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from learner.cuts.snapshot import Exercise

    # Absolute paths, each with the exercises whose holes it holds.
    Holders = dict[str, list[Exercise]]


def owners(path: str, data: bytes, exercises: list[Exercise]) -> list[Exercise]:
    """Those of `exercises` whose holes are provably in this version of a file."""
    marks = marks_in(data)
    tags = {mark.tag for mark in marks}
    named = [exercise for exercise in exercises if exercise.id in tags]
    explained = {mark.line for exercise in named for mark in exercise.own(marks)}
    loose = [mark for mark in marks if mark.tag is None and mark.line not in explained]
    claims: dict[tuple[bool, ...], list[Exercise]] = {}
    for exercise in exercises if loose else ():
        if exercise in named or not (own := exercise.own(loose)):
            continue
        at_home = os.path.realpath(exercise.path) == path
        exact = files.read(f"{exercise.folder}/cut") == data
        if exact or at_home:
            worded = any(hole.marker in mark.text for hole in exercise.holes for mark in own)
            strength = (exact, at_home, worded, at_home and exercise.is_open)
            claims.setdefault(strength, []).append(exercise)
    best = claims[max(claims)] if claims else []
    # Between equal claims nothing is proven, unless each would put the same code back.
    agree = len({files.read(f"{exercise.folder}/original") for exercise in best}) == 1
    return named + best[-1:] if agree else named


def holders(root: str, exercises: list[Exercise], also: Iterable[str] = ()) -> Holders:
    """The files below `root` with holes: where `exercises` are known to be, and among `also`."""
    places = dict.fromkeys(also)
    for exercise in exercises:
        # The repository may have moved, or this may be another worktree of it.
        for folder in (exercise.root, root) if paths.is_within(exercise.root, root) else (root,):
            places |= {f"{folder}/{name}": None for name in (exercise.file, *exercise.strays)}
    found = {}
    for place in places:
        try:
            data = content_of(place) or b""
        except LearnerError:
            continue
        if marks_in(data):
            path = os.path.realpath(place)
            if paths.is_within(path, root) and (whose := owners(path, data, exercises)):
                found[path] = whose
    return found


def holds(path: str, exercise: Exercise) -> bool:
    found = owners(os.path.realpath(path), content_of(path) or b"", store.in_real_files())
    return any(owner.id == exercise.id for owner in found)


def search(exercise: Exercise, root: str) -> list[str]:
    """Every file in the repository at `root` that holds its holes, ignored copies aside."""
    from learner import protected
    from learner.cuts import in_git

    marked = [f"{root}/{name}" for name in in_git.marked_since_cut(exercise, root)]
    return [
        path
        for path, whose in sorted(holders(root, store.in_real_files(), marked).items())
        if any(owner.id == exercise.id for owner in whose)
        and not protected.folder_holding(root, path)
    ]


def follow(exercise: Exercise, root: str, found: list[str]) -> None:
    """Note the files below `root` that were proven to hold its holes. The store is locked.

    The exercise moves to one of them if its own file is gone, or has become something else.
    """
    if root != exercise.root and os.path.isdir(exercise.root):
        return
    names = [os.path.relpath(path, root) for path in found]
    file = exercise.file
    if found and exercise.path not in found and not _may_be_its_file(exercise):
        # A log or a note that quotes a marker holds a hole too, but is no home for the exercise.
        whole = (name for name in names if exercise.resembles(content_of(f"{root}/{name}")))
        if moved := next(whole, None):
            exercise.move_to(root, moved)
            file = moved
    # A file that is stashed or on another branch today may be back tomorrow.
    strays = sorted({*exercise.strays, *names} - {file})
    if root == exercise.root and strays != exercise.strays:
        exercise.strays = strays
        exercise.save()


def _may_be_its_file(exercise: Exercise) -> bool:
    data = exercise.current()
    taken = owners(exercise.path, data or b"", store.in_real_files())
    return exercise.resembles(data) and not taken
