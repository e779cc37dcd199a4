"""The questions that a session has asked and not yet closed. Light enough for any hook."""

from __future__ import annotations

import os

from learner import clock, paths
from learner.record import INTENT_FILE
from learner.session.state import QUESTIONS_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.record.transaction import Transaction
    from learner.session.state import Session

_PART = QUESTIONS_FILE.removesuffix(".json")


def kinds(session: Session) -> dict[str, str]:
    """The kind of each open question by its id, oldest first."""
    return session.read(_PART)


def ids(session: Session) -> list[str]:
    return list(kinds(session))


def abandon(session: Session) -> None:
    """Log a session's open questions as abandoned. Each can still be answered later."""
    if not kinds(session) and not os.path.exists(paths.data_file(INTENT_FILE)):
        return
    from learner.record import events, log
    from learner.record.transaction import transaction

    with transaction(durable=False) as change:
        now = clock.now()
        change.append(
            events.NAME,
            [log.entry(events.ABANDONED, each, now, session=session.id) for each in ids(session)],
        )
        store(change, session, {})


def store(change: Transaction, session: Session, open_kinds: dict[str, str]) -> None:
    """Set a session's open questions along with the events that open or close them."""
    import orjson

    if open_kinds != kinds(session):
        change.write(session.path(QUESTIONS_FILE), orjson.dumps(open_kinds).decode())
