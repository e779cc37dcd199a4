"""Which exercises a command means, given an id, a file or nothing."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from learner import clock, paths
from learner.cuts import store
from learner.cuts.snapshot import Exercise, content_of
from learner.errors import LearnerError
from learner.git import repository
from learner.session import state as sessions


def here() -> list[Exercise]:
    """The open exercises of this repository; outside any, all of them."""
    found = repository.find(".")
    everything = store.open_exercises()
    if found is None or paths.is_within(os.getcwd(), paths.data_dir()):
        return everything
    return [exercise for exercise in everything if _belongs(exercise, found.root)]


def all_here() -> list[Exercise]:
    """Those that `--all` takes, newest first: a session leaves alone what is live elsewhere."""
    session = sessions.current()
    return [
        exercise
        for exercise in reversed([*_come_back(), *here()])
        if session is None or exercise.owner == session.id or not exercise.is_live(clock.now())
    ]


def one(name: str | None, *, or_finished: bool = False) -> Exercise:
    """`or_finished` falls back on the latest finished exercise here, when none is open."""
    if name:
        return _named(name)
    nearby = here()
    candidates = [exercise for exercise in nearby if not _is_someone_elses(exercise)]
    session = sessions.current()
    own = [exercise for exercise in candidates if session and exercise.owner == session.id]
    if len(own or candidates) == 1:
        return (own or candidates)[0]
    if nearby:
        problem = "Several exercises are open" if candidates else "Another session is working on"
        rows = "\n".join(f"  {exercise.id}  {exercise.file}" for exercise in nearby)
        raise LearnerError(f"{problem}:\n{rows}\nGive the id of the one that you mean.")
    for message in store.unreadable().values():
        raise LearnerError(message)
    found = repository.find(".")
    ended = [e for e in store.finished_exercises() if found and paths.is_within(e.root, found.root)]
    come_back = _come_back()
    if come_back or (ended and or_finished):
        return (come_back or ended)[-1]
    latest = f" The latest was {ended[-1].id}, in {ended[-1].file}." if ended else ""
    raise LearnerError(
        f"No exercise is open here.{latest}\n"
        "Cut one with `learner fill cut FILE`, or see them all with `learner fill list --all`."
    )


@contextmanager
def held(name: str | None, *, or_finished: bool = False) -> Iterator[Exercise]:
    """The same, with the store locked while it is worked on."""
    with store.lock():
        yield one(name, or_finished=or_finished)


def _come_back() -> list[Exercise]:
    """The ended exercises whose holes are here again, as after a stash or an editor's undo."""
    found = repository.find(".")
    exercises = store.in_real_files()
    if found is None or all(exercise.is_open for exercise in exercises):
        return []
    from learner.cuts import identity, in_git

    changed = map(found.absolute, in_git.uncommitted_with_marker(found.root))
    holders = identity.holders(found.root, exercises, changed).values()
    return [e for e in exercises if not e.is_open and any(e in whose for whose in holders)]


def _is_someone_elses(exercise: Exercise) -> bool:
    """Whether this command runs in one session, and the exercise is live in another."""
    session = sessions.current()
    others = session is not None and exercise.owner not in (None, session.id)
    return others and exercise.is_live(clock.now())


def _named(name: str) -> Exercise:
    path = os.path.realpath(name)
    if exercise := store.find(name.strip().lower()) or _of_file(path):
        found = repository.find(".")
        if _is_in_reach(exercise) or (found and _has_holes_in(exercise, found.root)):
            return exercise
        raise LearnerError(
            f"Exercise {exercise.id} is in another repository.\n"
            "Run this command there, or in a terminal."
        )
    remedy = "See them with `learner fill list --all`."
    if name.isdecimal() and len(name) <= 2:
        remedy += f" For a hint on hole {name}, run `learner fill hint --hole {name}`."
    raise LearnerError(f"There is no exercise {name}.\n{remedy}")


def _of_file(path: str) -> Exercise | None:
    """The exercise whose holes a file has, or else the latest open one that was cut in it."""
    from learner.cuts import identity

    cut_in_it = [exercise for exercise in store.open_exercises() if exercise.path == path]
    owners = identity.owners(path, content_of(path) or b"", store.in_real_files())
    return next(reversed(owners or cut_in_it), None)


def everywhere() -> list[Exercise]:
    """The finished and the open exercises of every repository that the caller may see."""
    return list(filter(_is_in_reach, [*store.finished_exercises(), *store.open_exercises()]))


def _is_in_reach(exercise: Exercise) -> bool:
    """A model runs these commands unasked, so they give it nothing of another repository."""
    session, found = sessions.current(), repository.find(".")
    if session is None or found is None:
        return True
    return exercise.owner == session.id or _belongs(exercise, found.root)


def _belongs(exercise: Exercise, root: str) -> bool:
    if os.path.isdir(exercise.root):
        return paths.is_within(os.path.realpath(exercise.root), root)
    # Its repository was moved or renamed, and may be this one.
    return os.path.isfile(os.path.join(root, exercise.file)) or (
        exercise.is_open and _has_holes_in(exercise, root)
    )


def _has_holes_in(exercise: Exercise, root: str) -> bool:
    from learner.cuts import identity

    return not exercise.copy and bool(identity.search(exercise, root))
