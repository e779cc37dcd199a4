"""Opening an exercise: the refusals, then the way back on disk, and only then the holes."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence

from learner import clock, files, protected, textfile
from learner.authorship import material
from learner.config import layers
from learner.cuts import renamed_files, store
from learner.cuts.marker import MARKER
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError
from learner.fill import holes, recording
from learner.git import repository as repositories
from learner.git.repository import Repository
from learner.syntax.parsing import SIZE_LIMIT


def cut(
    path: str,
    *,
    function: str | None = None,
    lines: tuple[int, int] | None = None,
    hints: Sequence[str] = (),
    blanks: int | None = None,
    copy: bool = False,
) -> Exercise:
    repository, file = _place_of(path)
    config = layers.load_enabled(repository)
    if reason := material.exclusion(repository, file, config):
        raise LearnerError(f"{file} is {reason}, so it is not cut.\nChoose another file.")
    path = repository.absolute(file)
    with store.lock():
        original = files.read(path, limit=SIZE_LIMIT)
        if original is None:
            raise LearnerError(f"{path} does not exist.\nCheck the name, then try again.")
        renamed_files.follow_all(repository.root)
        filled = _earlier_exercises(path, original)
        made = holes.cut(
            file,
            original,
            count=blanks or config.blanksPerExercise,
            function=function,
            lines=lines,
            hints=hints,
        )
        exercise = _new_exercise(repository, file, original, made, copy=copy)
        store.add(exercise, original, made.data)
        if not copy:
            _write_holes(exercise, original, made.data)
            for earlier in filled:
                _make_way(earlier, original)
        recording.ask(exercise, repository, original)
    return exercise


def _place_of(path: str) -> tuple[Repository, str]:
    """The innermost repository of a file, which must lie in the one that the command runs in."""
    here = repositories.require(".")
    if os.path.isdir(path):
        raise LearnerError(f"{path} is a folder.\nName a file in it.")
    if here.relative(path) is None:
        real = os.path.realpath(path)
        where = "is" if real == os.path.abspath(path) else f"leads to {real}, which is"
        raise LearnerError(
            f"{path} {where} not a file in the repository {here.root}.\n"
            "Choose a file inside it, where a forgotten hole will be noticed."
        )
    if folder := protected.folder_holding(here.root, os.path.realpath(path)):
        raise LearnerError(f"{path} is inside {folder}/, so it is not cut.\nChoose another file.")
    repository = repositories.require(path)
    if repository.root != here.root:
        # A submodule in vendor/ is excluded by the repository around it.
        outer = here.relative(path) or ""
        if reason := material.exclusion(here, outer, layers.load_enabled(here)):
            raise LearnerError(f"{outer} is {reason}, so it is not cut.\nChoose another file.")
    return repository, repository.relative(path) or "."


def _make_way(earlier: Exercise, attempt: bytes) -> None:
    """End a filled exercise whose file is cut again, unless its holes live on in another."""
    earlier.save_attempt(attempt)
    if earlier.strays:
        earlier.move_to(earlier.root, earlier.strays[0])
    else:
        store.finish(earlier, "kept", clock.now())


def _earlier_exercises(path: str, data: bytes) -> list[Exercise]:
    """The file's open exercises, whose holes must all have been filled."""
    earlier = [exercise for exercise in store.open_exercises() if exercise.path == path]
    # The holes of a file that was renamed since its cut are only known by their look.
    for exercise in store.open_exercises():
        moved = not exercise.copy and not os.path.exists(exercise.path)
        if path in exercise.files_with_holes() or (moved and exercise.has_hole_in(data)):
            raise LearnerError(
                f"{path} is already cut, as exercise {exercise.id}.\n"
                f"Finish that one, or run `{exercise.restore_command}`."
            )
    return earlier


def _new_exercise(
    repository: Repository, file: str, original: bytes, made: holes.Cut, *, copy: bool
) -> Exercise:
    fields = {
        "id": os.urandom(4).hex(),
        "root": repository.root,
        "file": file,
        "function": made.function,
        "copy": copy,
        "mode": stat.S_IMODE(os.stat(repository.absolute(file)).st_mode),
        "holes": [vars(hole) for hole in made.holes],
        "mentions": textfile.decode(original).count(MARKER),
        "cut_at": clock.now(),
    }
    exercise = Exercise("", fields)
    exercise.take_over()
    return exercise


def _write_holes(exercise: Exercise, original: bytes, cut: bytes) -> None:
    try:
        if exercise.current() != original:
            raise LearnerError(f"{exercise.file} changed while it was being cut.\nTry again.")
        files.write(exercise.path, cut)
    except LearnerError:
        if exercise.current() != cut:
            store.discard(exercise)
        raise
