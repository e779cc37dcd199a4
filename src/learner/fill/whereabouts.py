"""Where an exercise's file is now, and what to tell someone when that is not proven."""

from __future__ import annotations

import os
import shlex

from learner import paths, protected
from learner.cuts import identity, in_git, store
from learner.cuts.snapshot import Exercise, content_of
from learner.errors import LearnerError
from learner.git import repository
from learner.session.reply import listed

_MOST_NAMED = 5


def follow(exercise: Exercise) -> list[str]:
    """The files that provably hold its holes, best first. The store is locked.

    Those of the repository that the command runs in come first, and then its own file.
    """
    if exercise.copy:
        return []
    _follow_link(exercise)
    found: list[str] = []
    for root in _roots(exercise):
        here = [path for path in identity.search(exercise, root) if path not in found]
        identity.follow(exercise, root, here)
        found += sorted(here, key=lambda path: path != exercise.path)
    return found


def attempt_of(exercise: Exercise) -> bytes:
    """The exercise's file as it is now, under whatever name."""
    if not exercise.copy:
        _follow_link(exercise)
        if not identity.holds(exercise.path, exercise):
            follow(exercise)
    data = exercise.current()
    if data is None:
        raise gone(exercise)
    return data


def named_by_person(exercise: Exercise, name: str) -> tuple[str, str]:
    """The repository and the path of a file that someone says is the exercise's.

    A model may run this unasked, so the file must at least look the part.
    """
    path = os.path.realpath(name)
    if exercise.copy:
        raise LearnerError(f"Exercise {exercise.id} is in a scratch copy.\nLeave out --file.")
    root = next((root for root in _roots(exercise) if paths.is_within(path, root)), None)
    if root is None or protected.folder_holding(root, path):
        raise LearnerError(f"{name} is not in this repository's code.\nName a file that is.")
    if path != exercise.path and not _is_candidate(exercise, path):
        raise LearnerError(
            f"{name} is missing, or nothing like {exercise.file} as it was cut.\n"
            f"If it is that file, move it back to {exercise.path}, then try again."
        )
    return root, path


def point_at(exercise: Exercise, name: str) -> None:
    root, path = named_by_person(exercise, name)
    exercise.move_to(root, os.path.relpath(path, root))


def gone(exercise: Exercise) -> LearnerError:
    lines = [f"{exercise.path} is gone, and no other file is known to be it. Nothing was changed."]
    if aside := in_git.holes_set_aside(exercise):
        lines.append(f"Its holes are in {listed(aside, _MOST_NAMED)}: bring them back first.")
    return LearnerError(
        "\n".join([*lines, *suggestions(exercise)])
        + f"\nTo bring it back, run `{exercise.restore_command} --recreate`."
        f"\nTo leave it deleted, run `learner fill done {exercise.id}`."
    )


def suggestions(exercise: Exercise) -> list[str]:
    """The files that look like it, for the person to choose from."""
    ending = os.path.splitext(exercise.file)[1]
    similar = [
        os.path.relpath(path)
        for root in _roots(exercise)
        for path in sorted(f"{root}/{name}" for name in in_git.committable(root))
        if path.endswith(ending) and path != exercise.path and _is_candidate(exercise, path)
    ]
    if not similar:
        return []
    return [
        f"These look like it: {listed(similar, _MOST_NAMED)}. If one is, name it with "
        f"`{exercise.restore_command} --file FILE`, or with "
        f"`learner fill keep {exercise.id} --file FILE` to carry on."
    ]


def command_for(exercise: Exercise, path: str) -> str:
    return f"{exercise.restore_command} --file {shlex.quote(os.path.relpath(path))}"


def refuse_if_anothers(exercise: Exercise, path: str, data: bytes) -> None:
    """For a file with none of this exercise's holes, in which another one is going on."""
    everything = store.in_real_files()
    later = [
        other
        for other in everything
        if other.path == path and other.cut_at > exercise.cut_at and other.is_open
    ]
    for other in identity.owners(path, data, everything) or later:
        if other.id != exercise.id:
            raise LearnerError(
                f"{os.path.relpath(path)} was cut again, as exercise {other.id}.\n"
                f"Run `{other.restore_command}` first."
            )


def _is_candidate(exercise: Exercise, path: str) -> bool:
    try:
        data = content_of(path)
    except LearnerError:
        return False
    return exercise.resembles(data) or exercise.has_hole_in(data or b"")


def _roots(exercise: Exercise) -> list[str]:
    """The repository that the command runs in, unless the exercise's lies in it, and that one."""
    here = repository.find(".")
    own = [exercise.root] if os.path.isdir(exercise.root) else []
    return (
        own if here is None or (own and paths.is_within(own[0], here.root)) else [here.root, *own]
    )


def _follow_link(exercise: Exercise) -> None:
    root, path = os.path.realpath(exercise.root), os.path.realpath(exercise.path)
    if path == exercise.path or not os.path.isdir(root):
        return
    if not paths.is_within(path, root) or protected.folder_holding(root, path):
        raise LearnerError(
            f"{exercise.path} now leads out of its repository's code, to {path}, so nothing was "
            f"changed.\nThe original is {exercise.folder}/original."
        )
    if path == os.path.join(root, exercise.file) or identity.holds(path, exercise):
        exercise.move_to(root, os.path.relpath(path, root))
    else:
        raise LearnerError(
            f"{exercise.path} now leads to {path}, which has none of its holes.\n"
            f"If that is the same file, run `learner fill keep {exercise.id} --file FILE`."
        )
