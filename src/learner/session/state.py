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
LOOK_FILE = "latest-look"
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
        mark = process.birthmark(client_pid)
        self.write("client", {"pid": client_pid, "birthmark": mark, "space": _pid_space()})

    def end(self) -> None:
        files.remove(self.folder)

    def is_running(self) -> bool:
        """Whether the session has begun, has not ended, and its client is not known to be dead.

        A process id means something only where it was taken. In a sandbox or a container, the
        session runs until a hook that can see its client notes otherwise.
        """
        client = self.read("client")
        if client.get("birthmark") is None:
            return False
        return not _can_see(client) or process.birthmark(client["pid"]) == client["birthmark"]


def current() -> Session | None:
    """The session whose agent started this command; None in a plain terminal."""
    return Session(caller.session_id) if caller.session_id else None


def prune() -> None:
    """Note which clients have died, and remove what their sessions left a week ago or more."""
    for name in files.names_in(paths.sessions_dir()):
        session = Session(name)
        try:
            idle = time.time() - os.stat(session.folder).st_mtime
        except OSError:
            continue
        client = session.read("client") if os.path.isdir(session.folder) else {}
        if idle > STALE_SECONDS and not (session.is_running() and _can_see(client)):
            session.end()
        elif client.get("birthmark") is not None and not session.is_running():
            session.write("client", client | {"birthmark": None})


def _can_see(client: dict[str, Any]) -> bool:
    return bool(client.get("space", _pid_space()) == _pid_space())


def _pid_space() -> str:
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""
