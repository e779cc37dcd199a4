"""The two things that Learner does to an exercise unasked: close it, and drop its snapshot.

Both need proof. In doubt the exercise stays open, and its original stays on disk.
"""

from __future__ import annotations

import os

from learner import clock, files
from learner.cuts import identity, in_git, store
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError
from learner.fill import whereabouts
from learner.fill.evidence import Evidence


def close_if_filled(
    exercise: Exercise, data: bytes | None = None, *, if_committed: bool = False
) -> bool:
    """End an open exercise whose holes were provably filled, with no verdict and no write.

    `data` is its file, if that has been cut again since.
    """
    if exercise.copy or whereabouts.follow(exercise):
        return False
    data = data or exercise.current()
    if data is None or exercise.has_hole_in(data):
        return False
    if identity.owners(exercise.path, data, store.in_real_files()):
        return False
    evidence = Evidence(exercise, data)
    if not evidence.is_filled():
        return False
    if if_committed and (evidence.doubt or not evidence.is_committed()):
        return False
    exercise.save_attempt(data)
    store.finish(exercise, "restored" if exercise.is_whole_in(data) else "kept", clock.now())
    return True


def is_needed(exercise: Exercise) -> bool:
    """Whether an ended exercise's original exists nowhere else, or its holes are still about."""
    if exercise.copy:
        return False
    try:
        return not (exercise.put_back or in_git.holds_original(exercise)) or _may_have_holes(
            exercise
        )
    except LearnerError:
        return True


def expire(exercise: Exercise, now: float) -> None:
    """Remove a snapshot that is past its time, or else keep it for as long again."""
    if is_needed(exercise):
        store.keep_from(exercise, now)
    else:
        files.remove(exercise.folder)


def _may_have_holes(exercise: Exercise) -> bool:
    # A repository that has moved, or is on a drive that is not here, cannot be looked at.
    if not os.path.isdir(exercise.root) or identity.search(exercise, exercise.root):
        return True
    in_git_itself = (in_git.committed(exercise), in_git.staged(exercise))
    if any(exercise.has_hole_in(data or b"") for data in in_git_itself):
        return True
    return in_git.holes_set_aside(exercise) != []
