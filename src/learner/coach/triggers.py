"""What the hooks tell the model while the coach is on, so that a watcher runs."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.repository import Repository
    from learner.session.events import Event, Started
    from learner.session.reply import Reply

_ROLE = (
    "Learner's coach is on: the developer writes the code in this repository, and you review and "
    "explain. Do not edit it or paste finished code, unless they delegate a path."
)
_START = (
    "Start the coach's watcher now: load the `learner` skill with the arguments `coach watch` "
    "and follow it."
)


def at_session_start(event: Started, reply: Reply, repository: Repository) -> None:
    reply.tell_model(_ROLE)
    if event.source != "compact" and _is_wanted(event) and not _is_watched(repository):
        reply.tell_model(_START)


def at_prompt(event: Event, reply: Reply, repository: Repository) -> None:
    """Warn once if nothing watches. The first prompt comes before the model can start anything."""
    state = event.session.read("coach")
    if state.get("warned") or not _is_wanted(event):
        return
    if not state:
        event.session.write("coach", {"warned": False})
    elif not _is_watched(repository):
        event.session.write("coach", {"warned": True})
        reply.notify(
            "🧑‍🏫 Coach: nothing is watching your changes. `/learner coach watch` starts it."
        )


def _is_wanted(event: Event) -> bool:
    return event.has_reader and event.can_watch


def _is_watched(repository: Repository) -> bool:
    from learner.coach import scratch

    return scratch.watcher(repository) is not None
