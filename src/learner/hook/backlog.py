"""Edits and commands that the agent does not wait for.

The shell that is waited for only copies such a payload into the session's folder. Learner runs in
the background, where it may be late or be killed. So every hook first notes the copies that it
finds, and the session's `noted` part keeps an edit from counting twice.
"""

from __future__ import annotations

import os
import time

from learner import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from learner.session.state import Session

# hooks.json knows this prefix and this variable. A copy may have its event's name as an ending.
_PREFIX = "edit-"
_IN_BACKGROUND = "LEARNER_IN_BACKGROUND"
_MOST_REMEMBERED = 200


def is_in_background() -> bool:
    return _IN_BACKGROUND in os.environ


def catch_up(
    session: Session,
    note: Callable[[str, bytes | bytearray, int], None],
    own: tuple[str, bytearray] | None = None,
) -> None:
    """Note the copied payloads in order, and then this process's `own`.

    `note` gets an event's name, its payload, and its time in nanoseconds.
    """
    began = time.time_ns()
    # The end of a session has noted them all, and the lock would make its folder again.
    if not ((own or _copies(session)) and session.has("client.json")):
        return
    from learner.authorship.lines import fingerprint

    with files.Lock(session.path("backlog.lock"), wait=8):
        if not session.has("client.json"):
            return
        noted = session.read("noted").get("edits", [])

        def note_once(name: str, payload: bytes | bytearray, at: int) -> None:
            # A command's start and end may have one payload, and so may two prompts.
            mark = fingerprint(name.encode() + payload)
            if mark not in noted or name == "UserPromptSubmit":
                note(name, payload, at)
                noted.append(mark)
                session.write("noted", {"edits": noted[-_MOST_REMEMBERED:]})

        # Within one tick of the clock, a command's start still comes before its end.
        copies = ((os.stat(p).st_mtime_ns, ".Pre" not in p[-12:], p) for p in _copies(session))
        for at, _, path in sorted(copies):
            try:
                name = os.path.splitext(path)[1][1:] or "PostToolUse"
                note_once(name, files.read(path) or b"", at)
            except ValueError:
                continue  # It is still being written.
            files.remove(path)
        if own:
            note_once(*own, began)


def _copies(session: Session) -> list[str]:
    return [session.path(n) for n in files.names_in(session.folder) if n.startswith(_PREFIX)]
