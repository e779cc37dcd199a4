"""Ending every open exercise, before Learner is taken away."""

from __future__ import annotations

import os

from learner import files, paths
from learner.cuts import store
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError
from learner.fill import restoring


def restore_everything() -> list[str]:
    """Restore what can be, save the other originals where a purge spares them, and say so."""
    if not store.open_exercises() and not store.unreadable():
        return []
    with store.lock():
        messages = [_restore_or_save(exercise) for exercise in reversed(store.open_exercises())]
        for folder, problem in store.unreadable().items():
            saved = _save(folder, "original")
            messages.append(f"{problem.splitlines()[0]} Its original is saved as {saved}.")
    return messages


def preview() -> list[str]:
    """What `restore_everything` would set out to do."""
    steps = [
        f"Close the scratch copy of {os.path.join(e.root, e.file)} (exercise {e.id})"
        if e.copy
        else f"Restore {e.path} (exercise {e.id})"
        for e in reversed(store.open_exercises())
    ]
    return steps + [f"Save the original from {folder}" for folder in store.unreadable()]


def _restore_or_save(exercise: Exercise) -> str:
    try:
        restoring.choose_file(exercise)
        data = None if exercise.is_untouched() else exercise.current()
    except LearnerError as error:
        return _save_instead(exercise, error)
    attempt = _rescue_attempt(exercise, data)
    try:
        restoring.restore_chosen(exercise)
    except LearnerError as error:
        return _save_instead(exercise, error) + attempt
    path = os.path.join(exercise.root, exercise.file)
    message = f"Closed the scratch copy of {path}." if exercise.copy else f"Restored {path}."
    return " ".join([message + attempt, *restoring.holes_left(exercise)])


def _save_instead(exercise: Exercise, error: LearnerError) -> str:
    saved = _save(exercise.folder, os.path.basename(exercise.file))
    cause = str(error).splitlines()[0]
    return f"Could not restore {exercise.path}: {cause} Its original is saved as {saved}."


def _rescue_attempt(exercise: Exercise, data: bytes | None) -> str:
    """This comes first: after a kill, the next purge would take an ended exercise's attempt."""
    if data is None or data == files.read(f"{exercise.folder}/original"):
        return ""
    target = f"{_rescue_folder(exercise.id)}/{exercise.save_attempt(data)}"
    files.write(target, data, private=True)
    return f" Your attempt is saved as {target}."


def _save(folder: str, name: str) -> str:
    original = files.read(f"{folder}/original")
    if original is None:
        raise LearnerError(
            f"{folder} is an open exercise, but its original is missing.\n"
            "Check the file that it names for holes, remove that folder, then try again."
        )
    target = f"{_rescue_folder(os.path.basename(folder))}/{name}"
    files.write(target, original, private=True)
    return target


def _rescue_folder(exercise_id: str) -> str:
    return f"{paths.claude_dir()}/learner-saved/{exercise_id}"
