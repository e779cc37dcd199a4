"""sync.json: where this machine syncs, when it last did, and what its owner agreed to send."""

from __future__ import annotations

from typing import Any

from learner import clock, files, paths, versioned
from learner.record.transaction import Transaction
from learner.sync.snapshot import settings_text

NAME = "sync.json"
VERSION = 1


def lock() -> files.Lock:
    """Keeps two syncs apart. The record's own lock is never held across the network."""
    return files.Lock(paths.data_file("sync.lock"))


class State:
    """Read it inside `transaction.reading()`. Keys that we do not know are kept."""

    def __init__(self) -> None:
        self._stored = versioned.read(paths.data_file(NAME), VERSION, limit=files.MEGABYTE) or {}

    @property
    def folder(self) -> str:
        return _text(self._part("folder").get("path"))

    @property
    def gist_id(self) -> str:
        """Kept while a folder is in use, so that uninstalling can still name the gist."""
        return _text(self._part("github").get("gistId"))

    @property
    def backups(self) -> list[str]:
        """The backups that we made, oldest first."""
        names = self._stored.get("backups")
        return [_text(name) for name in names] if isinstance(names, list) else []

    @backups.setter
    def backups(self, names: list[str]) -> None:
        self._stored["backups"] = names

    def point_at(self, *, folder: str = "", gist_id: str = "") -> bool:
        """Returns whether that is a new place. Another place has other readers, so consent goes."""
        if (folder, gist_id) == (self.folder, "" if self.folder else self.gist_id):
            return False
        self._stored.pop("consent", None)
        self._stored.pop("folder", None)
        if folder:
            self._stored["folder"] = {"path": folder}
        else:
            self._stored["github"] = {"gistId": gist_id}
        return True

    def consent(self, to: str) -> bool | None:
        """To `events` (the record), `cards` or `code` (their functions). None if never asked."""
        given = self._part("consent").get(to)
        return given if isinstance(given, bool) else None

    def agree(self, to: str, given: bool) -> None:
        self._stored["consent"] = self._part("consent") | {to: given}

    def last(self, key: str) -> str | None:
        """The time of `lastPush` or `lastPull`."""
        return _text(self._part(self._in_use).get(key)) or None

    def stamp(self, key: str) -> None:
        self._stored[self._in_use] = self._part(self._in_use) | {key: clock.stamp(clock.now())}

    def save(self, change: Transaction) -> None:
        change.write(NAME, settings_text(self._stored | {"v": VERSION}))

    @property
    def _in_use(self) -> str:
        return "folder" if self.folder else "github"

    def _part(self, key: str) -> dict[str, Any]:
        part = self._stored.get(key)
        return part if isinstance(part, dict) else {}


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
