"""Scratch state of one session, kept until the session ends."""

from __future__ import annotations

import os
import time

import orjson

from learner import caller, files, paths, process, textfile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STALE_SECONDS = 7 * 86400
# Hooks look for these files before they import the features that keep them.
EDITS_FILE = "edits.jsonl"
QUESTIONS_FILE = "questions.json"
_SAFE_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_")


class Session:
    """A folder in which each feature keeps its own named part."""

    __slots__ = ("folder", "id")

    def __init__(self, session_id: str) -> None:
        self.id = session_id
        safe = _SAFE_LETTERS.issuperset(session_id) and 0 < len(session_id) <= 100
        name = session_id if safe else "=" + session_id.encode(errors="replace").hex()[-200:]
        self.folder = f"{paths.sessions_dir()}/{name}"

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def has(self, name: str) -> bool:
        return os.path.exists(self.path(name))

    def read(self, part: str) -> dict[str, Any]:
        """A part as it was last written; empty if it is missing or damaged."""
        found = textfile.objects_in(files.read(self.path(f"{part}.json")) or b"")
        return found[0] if found else {}

    def write(self, part: str, state: dict[str, Any]) -> None:
        files.write(self.path(f"{part}.json"), orjson.dumps(state), private=True, durable=False)

    def clear(self, part: str) -> None:
        files.remove(self.path(f"{part}.json"))

    def lock(self) -> files.Lock:
        """Hold this between a read and a write: subagents' hooks run side by side."""
        return files.Lock(self.path("lock"), wait=2)

    def begin(self, client_pid: int) -> None:
        """Note which process is the client, so that others can tell when it has died."""
        self.write("client", {"pid": client_pid, "birthmark": process.birthmark(client_pid)})

    def end(self) -> None:
        files.remove(self.folder)

    def is_running(self) -> bool:
        """Whether the session has begun, has not ended, and its client is still alive."""
        client = self.read("client")
        mark = client.get("birthmark")
        return mark is not None and process.birthmark(client["pid"]) == mark


def current() -> Session | None:
    """The session whose agent started this command; None in a plain terminal."""
    return Session(caller.session_id) if caller.session_id else None


def prune() -> None:
    """Remove what sessions that crashed a week ago or more have left."""
    for name in files.names_in(paths.sessions_dir()):
        session = Session(name)
        try:
            idle = time.time() - os.stat(session.folder).st_mtime
        except OSError:
            continue
        if idle > STALE_SECONDS and not session.is_running():
            session.end()
