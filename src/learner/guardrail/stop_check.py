"""Refusing a Stop while an abandoned hole is left in a file: twice at most, for each hole."""

from __future__ import annotations

import os
import time

from learner import files
from learner.config import layers
from learner.cuts import store
from learner.errors import LearnerError
from learner.git import repository as repositories
from learner.guardrail import open_holes, search
from learner.session.reply import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.cuts.snapshot import Exercise
    from learner.git.repository import Repository
    from learner.guardrail.open_holes import Hole
    from learner.session.events import TurnEnded
    from learner.session.reply import Reply

MOST_BLOCKS = 2
MOST_NAMED = 20
# The client drops a hook's output at 30 s (hooks.json), and the Stop would pass in silence.
TIME_LIMIT_SECONDS = 24.0


def at_stop(event: TurnEnded, reply: Reply, repository: Repository) -> None:
    end = time.monotonic() + _time_limit()
    exercises = store.in_real_files()
    holes: list[Hole] = []
    failures: list[LearnerError] = []
    around = _with_superprojects(repository)
    for each in around:
        holes += _holes_in(event, each, exercises, end, failures)
    # The session may have cut a file in another repository, before it went to this one.
    own = {e.root for e in exercises if e.is_open and e.owner == event.session.id}
    for root in own - {each.root for each in around}:
        if not layers.load(repositories.find(root)).disabled:
            elsewhere = open_holes.attributed(root, exercises, [])
            holes += [h for h in elsewhere if h.exercise and h.exercise.owner == event.session.id]
    if failures:
        cause = str(failures[0]).partition("\n")[0]
        reply.notify(f"🎓 Learner could not look for exercise holes: {cause}. Run `learner check`.")

    abandoned = [hole for hole in holes if not hole.is_live]
    if _spend_a_block(event, repository, _keys(abandoned), complete=not failures):
        reply.block(_reason(abandoned, repository.root, exercises))


def _with_superprojects(repository: Repository) -> list[Repository]:
    """A `cd` into a submodule does not leave the project."""
    outer = repositories.find(os.path.dirname(repository.root))
    if outer is None or outer.root == repository.root:
        return [repository]
    listing = outer.absolute(".gitmodules")
    name = os.fsencode(os.path.relpath(repository.root, outer.root))
    is_listed = os.path.isfile(listing) and name in (files.read(listing) or b"")
    if not is_listed or layers.load(outer).disabled:
        return [repository]
    return [repository, *_with_superprojects(outer)]


def _holes_in(
    event: TurnEnded,
    repository: Repository,
    exercises: list[Exercise],
    end: float,
    failures: list[LearnerError],
) -> list[Hole]:
    """What one search has found stands when the next fails, which is added to `failures`."""
    root, marked = repository.root, []
    try:
        marked = list(map(repository.absolute, search.leftovers_in(repository, _left_until(end))))
    except LearnerError as error:
        failures.append(error)
    holes = open_holes.attributed(root, exercises, marked)
    if failures or not exercises:
        return holes
    lost = open_holes.out_of_sight(repository, holes, exercises)
    try:
        found = _renamed_files(event, repository, marked, lost)
    except LearnerError as error:
        failures.append(error)
        return holes
    return open_holes.attributed(root, exercises, marked, found) if found else holes


def _renamed_files(
    event: TurnEnded, repository: Repository, marked: list[str], lost: list[Exercise]
) -> list[str]:
    """Search the tree for holes that have left their file: once for each sign of a rename."""
    if not lost:
        event.session.clear("renames")
        return []
    index = f"{repository.git_dir}/index"
    indexed_at = os.path.exists(index) and os.path.getmtime(index)
    signs = ascii([repository.root, marked, indexed_at, [exercise.id for exercise in lost]])
    last = event.session.read("renames")
    known = [os.fsdecode(bytes.fromhex(path)) for path in last.get("found", ())]
    if last.get("signs") == signs and all(map(os.path.exists, known)):
        return known
    from learner import deadline

    seconds = _time_limit() / 6
    found = deadline.interrupt_after(seconds, lambda: open_holes.look_for(lost, repository.root))
    event.session.write("renames", {"signs": signs, "found": [os.fsencode(p).hex() for p in found]})
    return found


def _keys(holes: list[Hole]) -> list[str]:
    """What tells one hole from the next: its file, its exercise, and its marker's words."""
    keys = [ascii(hole.path) + (hole.exercise.id if hole.exercise else "") for hole in holes]
    for hole in sorted(holes, key=lambda hole: bool(hole.exercise))[: 2 * MOST_NAMED]:
        from learner.cuts.marker import MARKER
        from learner.cuts.snapshot import marks_in

        marks = marks_in(_content(hole))
        if hole.exercise:
            its = [mark for mark in hole.exercise.own(marks) if MARKER in mark.text]
        else:
            owned = [mark for exercise in hole.owners for mark in exercise.own(marks)]
            its = [mark for mark in marks if mark not in owned]
        keys += [ascii((hole.path, mark.text.strip()[-200:])) for mark in its[:MOST_NAMED]]
    return keys


def _content(hole: Hole) -> bytes:
    from learner.cuts.snapshot import content_of

    try:
        return content_of(hole.path) or b""
    except LearnerError:
        return b""


def _spend_a_block(
    event: TurnEnded, repository: Repository, keys: list[str], *, complete: bool
) -> bool:
    state = event.session.read("guardrail")
    place = ascii(repository.root)
    before: dict[str, int] = state.get(place, {})
    blocking = any(before.get(key, 0) < MOST_BLOCKS for key in keys)
    # A hole that has gone is forgotten, so the next one in that file starts afresh.
    after = {key: min(before.get(key, 0) + 1, MOST_BLOCKS) for key in keys}
    if not complete:
        after = before | after
    if after != before:
        try:
            event.session.write("guardrail", state | {place: after})
        except LearnerError:
            # With nowhere to count, the client's own flag is what bounds the loop.
            return blocking and not event.continued
    return blocking


def _reason(holes: list[Hole], root: str, exercises: list[Exercise]) -> str:
    from learner.cuts.marker import MARKER

    def names(some: list[Hole]) -> str:
        return listed(list(dict.fromkeys(os.path.relpath(h.path, root) for h in some)), MOST_NAMED)

    lines = [f"🎓 Learner: {MARKER} holes are still open in {names(holes)}."]
    commands = list(dict.fromkeys(f"`{h.exercise.restore_command}`" for h in holes if h.exercise))
    if commands:
        run = ", ".join(commands[:MOST_NAMED])
        lines.append(f"Before anything else, run {run}. It keeps the attempt.")
    unproven = [hole for hole in holes if not hole.exercise]
    likely = [(hole, e) for hole in unproven[:MOST_NAMED] if (e := _likely(hole, exercises))]
    for hole, exercise in likely:
        lines.append(
            f"{names([hole])} may have the holes that were cut in {listed([exercise.file], 1)}. "
            f"If the developer says so, run `{exercise.restore_command} --file FILE` on it."
        )
    if rest := [hole for hole in unproven if all(hole is not other for other, _ in likely)]:
        opening = (
            f"For the other markers, in {names(rest)}" if lines[1:] else "Before anything else"
        )
        # A marker can lose its id, so only an empty store proves that it has no snapshot.
        lines.append(
            f"{opening}, write the missing code, remove each marker and check that it runs. "
            + (
                "If one is from an exercise in `learner fill list --all`, restore that instead."
                if exercises or store.unreadable() or store.open_exercises()
                else "There is no snapshot for `learner fill restore`."
            )
        )
    return "\n".join(lines)


def _likely(hole: Hole, exercises: list[Exercise]) -> Exercise | None:
    """The latest exercise whose holes these look like. It is only suggested."""
    data = _content(hole) if exercises and not hole.owners else b""
    try:
        return next((e for e in exercises[::-1] if e.has_hole_in(data) and e.resembles(data)), None)
    except LearnerError:
        return None


def _left_until(end: float) -> float:
    return max(round(end - time.monotonic(), 1), 0.1)


def _time_limit() -> float:
    return float(os.environ.get("LEARNER_STOP_SECONDS") or TIME_LIMIT_SECONDS)
