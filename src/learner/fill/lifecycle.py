"""What becomes of open exercises when a session starts and when it ends."""

from __future__ import annotations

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
_MOST_NAMED = 10


def at_session_start(event: Started, reply: Reply) -> None:
    """Announce the abandoned exercises here, and drop the snapshots that are past their time."""
    now = clock.now()
    left = store.open_in(event.repository.root if event.repository else event.cwd)
    if left and not event.config.disabled and event.source != "compact":
        abandoned = [e for e in left if not e.is_live(now) and not _close_if_forgotten(e, now)]
        if abandoned:
            _announce(abandoned, reply)
    store.expire(now)


def at_session_end(event: Event, reply: Reply) -> None:
    """Restore this session's exercises that nobody touched. An attempt is left where it is."""
    if not _owned_by(event):
        return
    from learner.fill import restoring

    with store.lock(wait=_LOCK_WAIT_SECONDS):
        for exercise in _owned_by(event):
            try:
                if exercise.is_untouched():
                    restoring.restore(exercise)
                else:
                    exercise.owner_ended = True
                    exercise.save()
            except LearnerError:
                log_failure(f"restoring exercise {exercise.id}")


def _owned_by(event: Event) -> list[Exercise]:
    return [exercise for exercise in store.open_exercises() if exercise.owner == event.session.id]


def _announce(abandoned: list[Exercise], reply: Reply) -> None:
    lines = [_describe(exercise) for exercise in abandoned[:_MOST_NAMED]]
    if len(abandoned) > _MOST_NAMED:
        lines.append(f"`learner fill list` shows {len(abandoned) - _MOST_NAMED} more.")
    report = "🎓 Learner: " + "\n".join(lines)
    reply.notify(report)
    reply.tell_model(
        f"{report}\nOffer the person the restore, which saves their attempt, or to carry on after "
        "`learner fill keep ID`. Do not write the missing code yourself."
    )


def _describe(exercise: Exercise) -> str:
    # A cloned repository chooses its file names, and this text reaches the model.
    name = exercise.strays[0] if exercise.strays else exercise.file
    file = "".join(c if c.isprintable() else "\ufffd" for c in name[-200:])
    data = exercise.current()
    if data is None:
        state = "is unfinished, and its file has moved or gone"
    elif exercise.files_with_holes():
        state = "was left with a hole in it"
    else:
        state = f"has no hole left, but `learner fill check {exercise.id}` has not passed"
    return f"The exercise in {file} {state}. `{exercise.restore_command}` puts the original back."


def _close_if_forgotten(exercise: Exercise, now: float) -> bool:
    data = exercise.current()
    old = now - exercise.active_at > FILLED_AND_FORGOTTEN_SECONDS
    if not old or data is None or exercise.has_hole_in(data):
        return False
    from learner.cuts import renamed_files
    from learner.fill.merge import Merge

    # After a checkout or a stash the holes are gone too, and the snapshot may be the only copy.
    merge = Merge.of(exercise, data)
    if merge.restored() != exercise.original or not all(zone.answer for zone in merge.zones):
        return False
    with store.lock(wait=_LOCK_WAIT_SECONDS):
        if not renamed_files.follow(exercise) or exercise.files_with_holes():
            return False
        exercise.save_attempt(data)
        store.finish(exercise, "kept", now)
    return True
