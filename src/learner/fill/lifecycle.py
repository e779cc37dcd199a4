"""What becomes of exercises when a session starts and when it ends."""

from __future__ import annotations

import os
import time

from learner import clock
from learner.cuts import store
from learner.errors import LearnerError, log_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.cuts.snapshot import Exercise
    from learner.session.events import Event, Started
    from learner.session.reply import Reply

# A filled exercise that nobody checked would keep its file out of every quiz for ever.
FILLED_AND_FORGOTTEN_SECONDS = 24 * 60 * 60
_LOCK_WAIT_SECONDS = 1.0
_EXPIRING_SECONDS = 2.0
_MOST_NAMED = 10


def at_session_start(event: Started, reply: Reply) -> None:
    """Announce the abandoned exercises here, and drop the snapshots that are past their time."""
    now = clock.now()
    if event.source == "resume":
        _end_earlier_run(event)
    exercises = store.in_real_files()
    if exercises and not event.config.disabled and event.source != "compact":
        root = event.repository.root if event.repository else event.cwd
        if lines := _abandoned(root, exercises, now):
            _announce(lines, reply)
    if store.overdue(now):
        from learner.fill import ending

        end = time.monotonic() + _EXPIRING_SECONDS
        try:
            with store.lock(wait=_LOCK_WAIT_SECONDS):
                for exercise in store.overdue(now):
                    if time.monotonic() < end:
                        ending.expire(exercise, now)
        except LearnerError:
            # Another session that is starting holds the lock, and is doing the same.
            return


def at_session_end(event: Event, reply: Reply) -> None:
    """Restore this session's exercises that nobody touched. An attempt is left where it is."""
    if not _owned_by(event):
        return
    from learner.fill import restoring

    with store.lock(wait=_LOCK_WAIT_SECONDS):
        for exercise in _owned_by(event):
            try:
                if not restoring.restore_if_untouched(exercise):
                    exercise.owner_ended = True
                    exercise.save()
            except LearnerError:
                log_failure(f"restoring exercise {exercise.id}")


def _end_earlier_run(event: Event) -> None:
    """Where the process that made a cut was never known, only a resume shows that it has gone."""
    if any(not (exercise.client or exercise.owner_ended) for exercise in _owned_by(event)):
        with store.lock(wait=_LOCK_WAIT_SECONDS):
            for exercise in _owned_by(event):
                exercise.owner_ended |= not exercise.client
                exercise.save()


def _owned_by(event: Event) -> list[Exercise]:
    return [exercise for exercise in store.open_exercises() if exercise.owner == event.session.id]


def _abandoned(root: str, exercises: list[Exercise], now: float) -> list[str]:
    from learner.cuts import identity

    held = {
        exercise.id: (exercise, path)
        for path, whose in identity.holders(root, exercises).items()
        for exercise in whose
    }
    lines = [
        _describe(exercise, os.path.relpath(path, root), "was left with a hole in it")
        for exercise, path in held.values()
        if not exercise.is_live(now, [path])
    ]
    for exercise in store.open_in(root):
        if exercise.id not in held and not exercise.is_live(now):
            try:
                lines += _without_holes(exercise.id, now)
            except LearnerError:
                lines.append(_describe(exercise, exercise.file, "is unfinished"))
    return lines


def _without_holes(exercise_id: str, now: float) -> list[str]:
    """Close an exercise whose holes are not where they were, or say what is known of it."""
    from learner.cuts import in_git
    from learner.fill import ending, whereabouts

    with store.lock(wait=_LOCK_WAIT_SECONDS):
        exercise = store.find(exercise_id)
        if exercise is None or not exercise.is_open:
            return []
        if holders := whereabouts.follow(exercise):
            name = os.path.relpath(holders[0], exercise.root)
            return [_describe(exercise, name, "was left with a hole in it")]
        forgotten = abs(now - exercise.active_at) > FILLED_AND_FORGOTTEN_SECONDS
        if forgotten and ending.close_if_filled(exercise):
            return []
        if aside := in_git.holes_set_aside(exercise):
            state = f"is unfinished, and its holes are in {aside[0]}"
        elif exercise.current() is None:
            state = "is unfinished, and its file has moved or gone"
        elif forgotten:
            state = f"has no hole in sight, and stays open until `learner fill done {exercise.id}`"
        else:
            state = f"has no hole left, but `learner fill check {exercise.id}` has not passed"
        # This can last for months, and is no danger to the tree. So it is said once.
        if state == exercise.announced:
            return []
        if forgotten:
            exercise.announced = state
            exercise.save()
    return [_describe(exercise, exercise.file, state)]


def _describe(exercise: Exercise, name: str, state: str) -> str:
    # A cloned repository chooses its file names, and this text reaches the model.
    about = "".join(c if c.isprintable() else "\ufffd" for c in f"{name[-200:]} {state[:200]}")
    return f"The exercise in {about}. `{exercise.restore_command}` puts the original back."


def _announce(lines: list[str], reply: Reply) -> None:
    if len(lines) > _MOST_NAMED:
        lines[_MOST_NAMED:] = [f"`learner fill list` shows {len(lines) - _MOST_NAMED} more."]
    report = "🎓 Learner: " + "\n".join(lines)
    reply.notify(report)
    reply.tell_model(
        f"{report}\nOffer the person the restore, which saves their attempt, or to carry on after "
        "`learner fill keep ID`. Do not write the missing code yourself."
    )
