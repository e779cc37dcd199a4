"""Opening an exercise: the refusals, then the way back on disk, and only then the holes."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Sequence

from learner import clock, files, protected, textfile
from learner.authorship import material
from learner.config import layers
from learner.cuts import identity, in_git, store
from learner.cuts.marker import MARKER
from learner.cuts.snapshot import Exercise, marks_in, tag_of
from learner.errors import LearnerError
from learner.fill import aiming, holes, recording
from learner.git import repository as repositories
from learner.git.repository import Repository
from learner.syntax.parsing import SIZE_LIMIT


def cut(
    path: str | None,
    *,
    function: str | None = None,
    lines: tuple[int, int] | None = None,
    hints: Sequence[str] = (),
    blanks: int | None = None,
    copy: bool = False,
) -> Exercise:
    if path is None:
        here = repositories.require(".")
        settings = layers.load_enabled(here)
        file, function = aiming.best_place(here, settings, blanks or settings.blanksPerExercise)
        path = here.absolute(file)
    repository, file = _place_of(path)
    config = layers.load_enabled(repository)
    if reason := material.exclusion(repository, file, config):
        raise LearnerError(f"{file} is {reason}, so it is not cut.\nChoose another file.")
    path = repository.absolute(file)
    with store.lock(), contextlib.closing(in_git.Past(repository.root, file)) as past:
        original = files.read(path, limit=SIZE_LIMIT)
        if original is None:
            raise LearnerError(f"{path} does not exist.\nCheck the name, then try again.")
        _refuse_if_cut(path, original)
        if not copy and os.stat(path).st_nlink > 1:
            raise LearnerError(
                f"{path} has a second hard link, which a cut would break.\n"
                "Cut a scratch copy instead, with --copy."
            )
        exercise_id = os.urandom(4).hex()
        made = holes.cut(
            file,
            original,
            count=blanks or config.blanksPerExercise,
            function=function,
            lines=lines,
            hints=hints,
            tag=tag_of(exercise_id),
            aim=aiming.aim_at(repository, config, file),
        )
        exercise = _new_exercise(exercise_id, repository, file, original, made, copy=copy)
        earlier = [] if copy else [e for e in store.open_exercises() if e.path == path]
        if not copy:
            past.note_in(exercise)
        store.add(exercise, original, made.data)
        if not copy:
            _write_holes(exercise, original, made.data)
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


def _make_way(earlier: list[Exercise], attempt: bytes) -> None:
    """Close the file's earlier exercises that were filled. One whose holes are elsewhere stays."""
    for exercise in earlier:
        from learner.fill import ending

        with contextlib.suppress(LearnerError):
            ending.close_if_filled(exercise, attempt)


def _refuse_if_cut(path: str, data: bytes) -> None:
    """An original with holes in it would be no way back."""
    if not marks_in(data):
        return
    everything = store.in_real_files()
    moved = [e for e in everything if e.is_open and not os.path.exists(e.path)]
    for exercise in identity.owners(path, data, everything) or moved:
        if exercise.has_hole_in(data):
            raise LearnerError(
                f"{path} is already cut, as exercise {exercise.id}.\n"
                f"Finish that one, or run `{exercise.restore_command}`."
            )


def _new_exercise(
    exercise_id: str,
    repository: Repository,
    file: str,
    original: bytes,
    made: holes.Cut,
    *,
    copy: bool,
) -> Exercise:
    fields = {
        "id": exercise_id,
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
