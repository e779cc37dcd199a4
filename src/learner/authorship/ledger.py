"""Which lines Claude wrote in each repository, as fingerprints and never as text.

`ledger/<fingerprint of the checkout's path>.jsonl` has one object for each edit: `v`, `ts`,
`file` (repo-relative), and the fingerprints of the lines `added` and `removed`. A linked
worktree shares the ledger of its checkout.
"""

from __future__ import annotations

import os

import orjson

from learner import clock, files, paths, textfile, versioned
from learner.authorship import lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator
    from typing import Any

    from learner.git.repository import Repository

VERSION = 1


def path_of(repository: Repository) -> str:
    return paths.data_file(f"ledger/{lines.fingerprint(os.fsencode(repository.main_root))}.jsonl")


def add(repository: Repository, relative: str, added: list[str], removed: list[str]) -> None:
    entry = {
        "v": VERSION,
        "ts": clock.stamp(clock.now()),
        "file": textfile.storable(relative),
        "added": added,
        "removed": removed,
    }
    files.append_line(path_of(repository), orjson.dumps(entry), durable=False)


def read(repository: Repository, only: Collection[str] | None = None) -> dict[str, dict[str, int]]:
    """For each file, or `only` some, how many of its lines with each fingerprint are Claude's."""
    written: dict[str, dict[str, int]] = {}
    for entry in _entries(repository, 0, only):
        if only is not None and entry["file"] not in only:
            continue
        counts = written.setdefault(entry["file"], {})
        for mark in _marks(entry.get("removed")):
            if counts.get(mark):
                counts[mark] -= 1
        lines.tally(counts, _marks(entry.get("added")), 1)
    return written


def net_since(repository: Repository, offset: int) -> dict[str, dict[str, int]]:
    """For each file, the lines added past a byte offset, less those removed, by fingerprint."""
    net: dict[str, dict[str, int]] = {}
    for entry in _entries(repository, offset, None):
        counts = net.setdefault(entry["file"], {})
        lines.tally(counts, _marks(entry.get("added")), 1)
        lines.tally(counts, _marks(entry.get("removed")), -1)
    return net


def _entries(
    repository: Repository, offset: int, naming: Collection[str] | None
) -> Iterator[dict[str, Any]]:
    from learner.record.log import entries_in

    path = path_of(repository)
    for entry in entries_in(path, offset, naming=naming):
        versioned.checked(path, entry, VERSION)
        if isinstance(entry.get("file"), str) and "\0" not in entry["file"]:
            yield entry


def _marks(stored: object) -> list[str]:
    return [mark for mark in stored if isinstance(mark, str)] if isinstance(stored, list) else []
