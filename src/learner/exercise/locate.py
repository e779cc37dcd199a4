"""Finding an exercise's file after it, its folder or its whole repository was renamed."""

from __future__ import annotations

import os
from collections.abc import Iterator

from learner import files, paths, protected, textfile
from learner.authorship.material import floor_exclusion
from learner.errors import LearnerError
from learner.exercise import store
from learner.exercise.snapshot import Exercise
from learner.git import repository
from learner.syntax.parsing import SIZE_LIMIT

_LEAST_LIKENESS = 0.6
# With no hole in it, only its other lines vouch for a file.
_LEAST_LIKENESS_IF_FILLED = 0.8


def follow(exercise: Exercise) -> bool:
    """Point the exercise at its file, wherever that now is. False if it is nowhere."""
    if exercise.copy:
        return os.path.isfile(exercise.path)
    root = exercise.root
    if not os.path.isdir(root) and (here := repository.find(".")):
        root = here.root
    root = os.path.realpath(root)
    path = os.path.realpath(exercise.path)
    if os.path.isdir(exercise.root) and (
        not paths.is_within(path, root) or protected.folder_holding(root, path)
    ):
        raise LearnerError(
            f"{exercise.path} now leads out of its repository's code, to {path}, so nothing was "
            f"changed.\nThe original is {exercise.folder}/original."
        )
    found = path if os.path.isfile(path) else _renamed(exercise, root)
    if found and found != exercise.path:
        exercise.root, exercise.file = root, os.path.relpath(found, root)
        exercise.save()
    return found is not None


def _renamed(exercise: Exercise, root: str) -> str | None:
    """The file most like the cut one: with the hole still in it, or else touched since the cut."""
    cut = exercise.stored("cut")
    wanted = _fingerprint(cut)
    # A file that was there all along may be a twin of the lost one, and must not be taken for it.
    since = os.stat(f"{exercise.folder}/cut").st_mtime
    taken = {other.path for other in store.open_exercises()}
    scores = {}
    for path, status in _files_below(root):
        if status.st_ctime < since or status.st_size > SIZE_LIMIT or path in taken:
            continue
        try:
            data = files.read(path) or b""
        except LearnerError:
            continue
        lines = _fingerprint(data)
        likeness = len(wanted & lines) / len(wanted | lines)
        if exercise.has_hole_in(data) and len(wanted & lines) > len(wanted) * _LEAST_LIKENESS:
            scores[path] = 1 + likeness
        elif _could_be_filled(exercise, cut, lines, path) and root == exercise.root:
            scores[path] = likeness
    best = sorted(scores, key=lambda path: -scores[path])
    if len(best) > 1 and scores[best[0]] == scores[best[1]]:
        raise LearnerError(
            f"{exercise.file} is gone, and both {best[0]} and {best[1]} could be it.\n"
            f"Move the right one back to {exercise.path}, then try again."
        )
    return best[0] if best else None


def _could_be_filled(exercise: Exercise, cut: bytes, lines: set[str], path: str) -> bool:
    around = {line for line in _fingerprint(cut) if "LEARNER" not in line}
    same_ending = os.path.splitext(path)[1] == os.path.splitext(exercise.file)[1]
    expected = max(len(around), len(lines) - len(exercise.holes))
    return same_ending and len(around & lines) > expected * _LEAST_LIKENESS_IF_FILLED


def _fingerprint(data: bytes) -> set[str]:
    return {line.strip() for line in textfile.decode(data).splitlines()} - {""}


def _files_below(root: str) -> Iterator[tuple[str, os.stat_result]]:
    for folder, folders, names in os.walk(root):
        folders[:] = [
            name
            for name in folders
            if not floor_exclusion(f"{name}/file")
            and not protected.folder_holding(root, f"{folder}/{name}")
        ]
        for path in (f"{folder}/{name}" for name in names if not _is_editor_litter(name)):
            if os.path.isfile(path) and not os.path.islink(path):
                yield path, os.stat(path)


def _is_editor_litter(name: str) -> bool:
    return name.endswith(("~", "#", ".swp", ".tmp"))
