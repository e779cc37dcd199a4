"""Edits that the agent does not wait for.

Two hooks get such an edit's payload. The one that is waited for only copies it into the session's
folder. The other runs Learner in the background, where it may be late or be killed. So every hook
first notes the copies that it finds, and the session's `noted` part keeps an edit from counting
twice.
"""

from __future__ import annotations

import os

from learner import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from learner.session.state import Session

# hooks.json knows this prefix and this variable.
_PREFIX = "edit-"
_IN_BACKGROUND = "LEARNER_IN_BACKGROUND"
_MOST_REMEMBERED = 200


def is_in_background() -> bool:
    return _IN_BACKGROUND in os.environ


def catch_up(
    session: Session, note: Callable[[bytes | bytearray], None], own: bytearray | None = None
) -> None:
    """Note the copied payloads in order, and then this process's `own`."""
    # The end of a session has noted them all, and the lock would make its folder again.
    if not ((own or _copies(session)) and session.has("client.json")):
        return
    from learner.authorship.lines import fingerprint

    with files.Lock(session.path("backlog.lock"), wait=8):
        if not session.has("client.json"):
            return
        noted = session.read("noted").get("edits", [])

        def note_once(payload: bytes | bytearray) -> None:
            if (mark := fingerprint(bytes(payload))) not in noted:
                note(payload)
                noted.append(mark)
                session.write("noted", {"edits": noted[-_MOST_REMEMBERED:]})

        for path in sorted(_copies(session), key=os.path.getmtime):
            try:
                note_once(files.read(path) or b"")
            except ValueError:
                continue  # It is still being written.
            files.remove(path)
        if own:
            note_once(own)


def _copies(session: Session) -> list[str]:
    return [session.path(n) for n in files.names_in(session.folder) if n.startswith(_PREFIX)]
