"""Refusing a Stop while an abandoned hole is left in a file: twice at most, for each hole."""

from __future__ import annotations

import os

from learner import clock
from learner.cuts import store
from learner.errors import LearnerError
from learner.guardrail import open_holes, search
from learner.session.reply import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.repository import Repository
    from learner.guardrail.open_holes import OpenHoles
    from learner.session.events import TurnEnded
    from learner.session.reply import Reply

MOST_BLOCKS = 2
MOST_NAMED = 20
# The client drops a hook's output at 30 s (hooks.json), and the Stop would pass in silence.
TIME_LIMIT_SECONDS = 24.0


def at_stop(event: TurnEnded, reply: Reply, repository: Repository) -> None:
    found = open_holes.of_exercises(repository)
    complete = True
    try:
        marked = search.leftovers_in(repository, _time_limit())
        if _may_have_moved(event, repository, marked):
            from learner import deadline

            deadline.interrupt_after(
                _time_limit() / 6, lambda: open_holes.follow_renames(repository)
            )
            found = open_holes.of_exercises(repository)
        found = dict.fromkeys(marked) | found
    except LearnerError as error:
        complete = False
        cause = str(error).partition("\n")[0]
        reply.notify(f"🎓 Learner could not look for exercise holes: {cause}. Run `learner check`.")

    now = clock.now()
    abandoned = {path: e for path, e in sorted(found.items()) if not (e and e.is_live(now))}
    if _spend_a_block(event, repository, abandoned, complete=complete):
        reply.block(_reason(abandoned))


def _may_have_moved(event: TurnEnded, repository: Repository, marked: list[str]) -> bool:
    """Whether to search the tree for an exercise's file: once for each sign of a rename."""
    moved = [e.id for e in store.open_in(repository.root) if e.may_have_moved()]
    if not moved:
        return False
    index = f"{repository.git_dir}/index"
    signs = {"marked": ascii(marked), "index": os.path.exists(index) and os.path.getmtime(index)}
    signs["moved"] = " ".join(moved)
    if event.session.read("renames") == signs:
        return False
    event.session.write("renames", signs)
    return True


def _spend_a_block(
    event: TurnEnded, repository: Repository, abandoned: OpenHoles, *, complete: bool
) -> bool:
    state = event.session.read("guardrail")
    place = ascii(repository.root)
    before: dict[str, int] = state.get(place, {})
    keys = [exercise.id if exercise else ascii(path) for path, exercise in abandoned.items()]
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


def _reason(abandoned: OpenHoles) -> str:
    from learner.cuts.marker import MARKER

    lines = [f"🎓 Learner: {MARKER} holes are still open in {listed(list(abandoned), MOST_NAMED)}."]
    exercises = [exercise for exercise in abandoned.values() if exercise]
    if exercises:
        commands = ", ".join(f"`{e.restore_command}`" for e in exercises[:MOST_NAMED])
        lines.append(f"Before anything else, run {commands}. It keeps the attempt.")
    if len(exercises) < len(abandoned):
        opening = "In the other files" if exercises else "Before anything else"
        lines.append(
            f"{opening}, write the missing code, remove each marker and check that it runs. "
            "There is no snapshot for `learner fill restore`."
        )
    return "\n".join(lines)


def _time_limit() -> float:
    return float(os.environ.get("LEARNER_STOP_SECONDS") or TIME_LIMIT_SECONDS)
