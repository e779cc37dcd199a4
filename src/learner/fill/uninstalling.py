"""Ending every open exercise, before Learner is taken away."""

from __future__ import annotations

import os

from learner import files, paths
from learner.cuts import identity, store
from learner.cuts.snapshot import Exercise, content_of
from learner.errors import LearnerError
from learner.fill import ending, restoring, whereabouts


def restore_everything(*, purge: bool = False) -> list[str]:
    """Restore the files with holes, save the other originals where a purge spares them, say so."""
    if not (store.open_exercises() or store.finished_exercises() or store.unreadable()):
        return []
    with store.lock():
        messages = [line for exercise in _unsettled() for line in _settle(exercise)]
        for folder, problem in store.unreadable().items():
            saved = _save(folder, "original")
            messages.append(f"{problem.splitlines()[0]} Its original is saved as {saved}.")
        for exercise in store.finished_exercises() if purge else ():
            if files.read(f"{exercise.folder}/original") and ending.is_needed(exercise):
                saved = _save(exercise.folder, os.path.basename(exercise.file))
                messages.append(f"The original of {exercise.path} is saved as {saved}.")
    return messages


def preview() -> list[str]:
    """What `restore_everything` would set out to do."""
    steps = [
        f"Close the scratch copy of {os.path.join(e.root, e.file)} (exercise {e.id})"
        if e.copy
        else f"{'Restore' if e.has_hole() else 'Look for holes from'} {e.path} (exercise {e.id})"
        for e in _unsettled()
    ]
    return steps + [f"Save the original from {folder}" for folder in store.unreadable()]


def _unsettled() -> list[Exercise]:
    """The open exercises, and the ended ones whose holes have come back, newest first."""
    back = [e for e in store.in_real_files() if not e.is_open and identity.holders(e.root, [e])]
    return [*back, *store.open_exercises()][::-1]


def _settle(exercise: Exercise) -> list[str]:
    """Nobody named a file, so only one that provably has the holes is written to."""
    try:
        places = [exercise.path] if exercise.copy else whereabouts.follow(exercise)
        versions = [content_of(path) for path in places]
    except LearnerError as error:
        return [_save_instead(exercise, error), *_rescue_attempts(exercise, [])]
    attempts = _rescue_attempts(exercise, versions)
    if places or not exercise.is_open:
        return [*(_restore(exercise, path) for path in places), *attempts]
    try:
        if not ending.close_if_filled(exercise):
            raise LearnerError("no file is known to have its holes.")
    except LearnerError as error:
        return [_save_instead(exercise, error), *attempts]
    return [f"Closed the exercise in {exercise.path}, which stays as it is.", *attempts]


def _restore(exercise: Exercise, path: str) -> str:
    try:
        restored = restoring.restore(exercise, file=None if exercise.copy else path)
    except LearnerError as error:
        return _save_instead(exercise, error)
    if exercise.copy:
        return f"Closed the scratch copy of {os.path.join(exercise.root, exercise.file)}."
    return " ".join([f"Restored {path}.", *restored.warnings()])


def _save_instead(exercise: Exercise, error: LearnerError) -> str:
    saved = _save(exercise.folder, os.path.basename(exercise.file))
    cause = str(error).splitlines()[0]
    return f"Could not restore {exercise.path}: {cause} Its original is saved as {saved}."


def _rescue_attempts(exercise: Exercise, versions: list[bytes | None]) -> list[str]:
    """This comes first: after a kill, the next purge would take an ended exercise's attempts."""
    for data in filter(None, versions):
        exercise.save_attempt(data)
    no_attempt = [files.read(f"{exercise.folder}/{name}") for name in ("original", "cut")]
    messages = []
    for name in files.names_in(exercise.folder):
        if name.startswith("attempt-") and exercise.stored(name) not in no_attempt:
            target = f"{_rescue_folder(exercise.id)}/{name}"
            files.write(target, exercise.stored(name), private=True)
            messages.append(f"Your attempt is saved as {target}.")
    return messages


def _save(folder: str, name: str) -> str:
    original = files.read(f"{folder}/original")
    if original is None:
        raise LearnerError(
            f"{folder} is an open exercise, but its original is missing.\n"
            "Check the file that it names for holes, remove that folder, then try again."
        )
    target = f"{_rescue_folder(os.path.basename(folder).rpartition('-')[2])}/{name}"
    files.write(target, original, private=True)
    return target


def _rescue_folder(exercise_id: str) -> str:
    return f"{paths.claude_dir()}/learner-saved/{exercise_id}"
