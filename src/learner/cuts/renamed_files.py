"""Finding an exercise's file after it, its folder or its whole repository was renamed."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterable, Iterator

from learner import files, paths, protected, textfile
from learner.authorship.material import floor_exclusion
from learner.cuts import in_git, store
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError
from learner.git import repository
from learner.syntax.parsing import SIZE_LIMIT

_EDITOR_LITTER = ("~", "#", ".swp", ".tmp")
_LEAST_LIKENESS = 0.6
# With no hole in it, only its other lines vouch for a file.
_LEAST_LIKENESS_IF_FILLED = 0.8


def follow(exercise: Exercise) -> bool:
    """Point the exercise at its file, wherever that now is. False if it is nowhere.

    A rename whose old name is taken again cannot be told from a copy whose source was filled in.
    So the exercise keeps a file that could be its own, and notes the others as its strays.
    """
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
    if root == exercise.root:
        _note_strays(exercise)
    found = (_displaced(exercise) or path) if os.path.isfile(path) else _renamed(exercise, root)
    if found and found != exercise.path:
        exercise.move_to(root, os.path.relpath(found, root))
    return found is not None


def follow_all(root: str) -> None:
    """Follow the open exercises below a folder. The caller holds the store's lock."""
    for exercise in store.open_in(root):
        # The restore explains an obstacle to the person; here the other exercises still count.
        with contextlib.suppress(LearnerError):
            follow(exercise)


def _note_strays(exercise: Exercise) -> None:
    """Only files that git would commit count, which leaves out an editor's local history."""
    strays = []
    if exercise.may_have_moved():
        wanted = _fingerprint(exercise.cut)
        shown = (os.path.join(exercise.root, name) for name in in_git.committable(exercise))
        strays = sorted(
            os.path.relpath(path, exercise.root)
            for path, data in _touched_since_cut(exercise, shown)
            if exercise.has_own_hole_in(data)
            and _resembles(wanted, _fingerprint(data))
            and os.path.realpath(path) == path
            and not protected.folder_holding(exercise.root, path)
        )
    if strays != exercise.strays:
        exercise.strays = strays
        exercise.save()


def _displaced(exercise: Exercise) -> str | None:
    """Where the file went, if one that has nothing to do with it has taken its name."""
    if not exercise.strays:
        return None
    if _resembles(_around_holes(exercise.cut), _fingerprint(exercise.current() or b"")):
        return None
    return os.path.join(exercise.root, exercise.strays[0])


def _renamed(exercise: Exercise, root: str) -> str | None:
    """The file most like the cut one: with the hole still in it, or else touched since the cut."""
    cut = exercise.cut
    wanted = _fingerprint(cut)
    scores = {}
    for path, data in _touched_since_cut(exercise, _files_below(root)):
        lines = _fingerprint(data)
        likeness = len(wanted & lines) / len(wanted | lines)
        if exercise.has_hole_in(data) and _resembles(wanted, lines):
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


def _touched_since_cut(exercise: Exercise, places: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """A file that was there all along may be a twin of the lost one, and is not taken for it."""
    since = os.stat(f"{exercise.folder}/cut").st_mtime
    taken = {exercise.path, *(other.path for other in store.open_exercises())}
    for path in places:
        try:
            status = os.lstat(path)
            if stat.S_ISREG(status.st_mode) and status.st_ctime >= since and path not in taken:
                yield path, files.read(path, limit=SIZE_LIMIT) or b""
        except (LearnerError, OSError):
            continue


def _resembles(wanted: set[str], lines: set[str]) -> bool:
    return len(wanted & lines) > len(wanted) * _LEAST_LIKENESS


def _around_holes(cut: bytes) -> set[str]:
    return {line for line in _fingerprint(cut) if "LEARNER" not in line}


def _could_be_filled(exercise: Exercise, cut: bytes, lines: set[str], path: str) -> bool:
    around = _around_holes(cut)
    same_ending = os.path.splitext(path)[1] == os.path.splitext(exercise.file)[1]
    expected = max(len(around), len(lines) - len(exercise.holes))
    return same_ending and len(around & lines) > expected * _LEAST_LIKENESS_IF_FILLED


def _fingerprint(data: bytes) -> set[str]:
    return {line.strip() for line in textfile.decode(data).splitlines()} - {""}


def _files_below(root: str) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [
            name
            for name in folders
            if not floor_exclusion(f"{name}/file")
            and not protected.folder_holding(root, f"{folder}/{name}")
        ]
        yield from (f"{folder}/{name}" for name in names if not name.endswith(_EDITOR_LITTER))
