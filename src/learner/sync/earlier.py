"""sync-base/earlier/: past bases. A machine whose drive was offline pushes on top of one."""

from __future__ import annotations

import gzip
import os
import zlib

import orjson

from learner import files, paths, versioned
from learner.sync.manifest import ANCESTORS_KEPT
from learner.sync.snapshot import Snapshot

VERSION = 1
MOST_BYTES = 64 * files.MEGABYTE
_FOLDER = "sync-base/earlier"


def keep(push_id: str, snapshot: Snapshot) -> None:
    """Add one, and drop the oldest of those past the limits."""
    stored = {"v": VERSION, "files": {name: data.decode() for name, data in snapshot.items()}}
    files.write(_path(push_id), gzip.compress(orjson.dumps(stored), 1, mtime=0), private=True)
    with os.scandir(paths.data_file(_FOLDER)) as listed:
        newest_first = sorted(listed, key=lambda entry: -entry.stat().st_mtime_ns)
    size = 0
    for count, entry in enumerate(newest_first):
        if count >= ANCESTORS_KEPT or size > MOST_BYTES:
            files.remove(entry.path)
        size += entry.stat().st_size


def load(push_id: str) -> Snapshot:
    """Empty if it was never held or is damaged: a merge then only adds."""
    try:
        data = files.read(_path(push_id)) if push_id.isalnum() else None
        stored = versioned.checked(
            _path(push_id), orjson.loads(gzip.decompress(data or b"")), VERSION
        )
        return {name: text.encode() for name, text in stored["files"].items()}
    except (OSError, EOFError, zlib.error, ValueError, KeyError, AttributeError):
        return {}


def _path(push_id: str) -> str:
    return paths.data_file(f"{_FOLDER}/{push_id}.json.gz")
