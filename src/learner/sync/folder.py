"""The record in a folder that something else carries: a shared drive, a private checkout."""

from __future__ import annotations

import os

from learner import files
from learner.sync import snapshot as snapshots
from learner.sync.refusal import Refusal
from learner.sync.snapshot import LIMITS, MANIFEST, Snapshot


class Folder:
    atomic = False

    def __init__(self, path: str) -> None:
        self.place = path

    def manifest(self) -> bytes | None:
        """None if nothing was pushed here yet."""
        return self._read(MANIFEST)

    def read(self) -> Snapshot:
        return {name: data for name in LIMITS if (data := self._read(name)) is not None}

    def write(self, snapshot: Snapshot, dropping: list[str], *, resuming: bool) -> None:
        """The manifest goes last. Unless `resuming`, files without one are someone else's."""
        taken = [name for name in LIMITS if os.path.exists(self._path(name))]
        if taken and MANIFEST not in taken and not resuming:
            raise Refusal(
                "not-a-record",
                f"{self.place} holds {', '.join(taken)} but no {MANIFEST}, so nothing was sent.\n"
                "If it is still being copied, wait. Otherwise choose an empty folder.",
            )
        for name in dropping:
            files.remove(self._path(name))
        for name in sorted(snapshot, key=lambda name: name == MANIFEST):
            files.write(self._path(name), snapshot[name], private=True)

    def _read(self, name: str) -> bytes | None:
        data = files.read(self._path(name), limit=LIMITS[name])
        return None if data is None else snapshots.clean(data)

    def _path(self, name: str) -> str:
        if not os.path.isdir(self.place):
            raise Refusal(
                "no-folder",
                f"{self.place} is not there, so nothing was changed.\n"
                "Connect its drive, or choose another folder with `learner sync use`.",
            )
        path = f"{self.place}/{name}"
        if os.path.islink(path):
            raise Refusal(
                "not-a-record",
                f"{path} is a link, which could lead anywhere, so nothing was changed.\n"
                "Remove it, then try again.",
            )
        return path
