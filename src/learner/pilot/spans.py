"""`pilot-spans.json`: which stretch of each session's transcript is still to be scored.

A resumed session goes on in the same transcript and a fork starts with a copy of another, so
without this their earlier messages would be scored twice. The marks are transcript times:
`after` is where scoring left off, `until` where counting did, and `shown` what `until` was when
the judge last got a digest. While a session is being recorded, `rows` is how many rows the
logbook had before, which tells after a kill whether its row got in.
"""

from learner import paths, versioned
from learner.pilot import store

VERSION = 1
SESSIONS_KEPT = 2000

Span = dict[str, float]


def get(session_id: str) -> Span:
    return load().get(session_id, {})


def marks(session_id: str, *names: str) -> Span:
    return {name: mark for name, mark in get(session_id).items() if name in names}


def put(session_id: str, span: Span) -> None:
    """The caller holds `store.lock()`."""
    others = [item for item in load().items() if item[0] != session_id]
    sessions = dict([*others, (session_id, span)][-SESSIONS_KEPT:])
    versioned.write(paths.data_file(store.SPANS), VERSION, {"sessions": sessions})


def holds(span: Span, moment: float) -> bool:
    return span.get("after", -1) < moment <= span.get("until", moment)


def load() -> dict[str, Span]:
    stored = versioned.read(paths.data_file(store.SPANS), VERSION) or {}
    sessions = stored.get("sessions")
    return {
        session_id: {name: mark for name, mark in span.items() if isinstance(mark, int | float)}
        for session_id, span in (sessions.items() if isinstance(sessions, dict) else ())
        if isinstance(span, dict)
    }
