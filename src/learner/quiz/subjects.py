"""Which of a session's edited files hold something to ask about.

Telling logic from trivia takes longer than the rest of a Stop. So each file's weight is kept in
the session, under a fingerprint of its text and its edits, and the hooks that nobody waits for
work it out while the agent is still writing its reply.
"""

from __future__ import annotations

import orjson

from learner.authorship import journal
from learner.authorship.lines import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.git.repository import Repository
    from learner.session.state import Session

    Files = dict[str, tuple[str, str, list[dict[str, Any]]]]


def between(session: Session, repository: Repository, start: int, stop: int) -> list[str]:
    """The files whose edits in a part of the journal are more than trivia, weightiest first."""
    edited: Files = {
        fingerprint(text.encode(errors="replace") + orjson.dumps(edits)): (name, text, edits)
        for name, text, edits in journal.by_file(repository, journal.between(session, start, stop))
    }
    part = "weights" if start else "weights-of-all"
    stored = session.read(part)
    weights = {key: stored[key] for key in edited if key in stored}
    if new := {key: file for key, file in edited.items() if key not in weights}:
        weights |= _weighed(repository, new)
        # Writing would bring back the folder of a session that has ended meanwhile.
        if journal.end(session):
            session.write(part, weights)
    return [edited[key][0] for key in sorted(filter(weights.get, edited), key=weights.__getitem__)]


def _weighed(repository: Repository, edited: Files) -> dict[str, list[float]]:
    """What each file is sorted by. It is empty for one that holds only trivia."""
    from learner.authorship import substance, weighing

    weights = {}
    keys = sorted(edited, key=lambda key: substance.role_of(edited[key][0]))
    for key in keys[: weighing.MOST_FILES]:
        name, text, edits = edited[key]
        changed = weighing.changed_files(repository, {name: journal.surviving(edits, text)})
        weights[key] = [*changed[0].order] if changed else []
    return weights
