"""Which lines Claude wrote in each repository, as fingerprints and never as text.

`ledger/<fingerprint of the checkout's path>.jsonl` has one object for each edit: `v`, `ts`,
`file` (repo-relative), and the fingerprints of the lines `added` and `removed`. A linked
worktree shares the ledger of its checkout.
"""

from __future__ import annotations

import os

import orjson

from learner import clock, files, paths, textfile
from learner.authorship import lines

TYPE_CHECKING = False
if TYPE_CHECKING:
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


def read(repository: Repository) -> dict[str, dict[str, int]]:
    """For each file, how many of its lines with each fingerprint are Claude's."""
    path = path_of(repository)
    written: dict[str, dict[str, int]] = {}
    for entry in textfile.objects_in(files.read(path) or b""):
        textfile.refuse_newer(path, entry.get("v"), VERSION)
        counts = written.setdefault(str(entry.get("file")), {})
        for mark in entry.get("removed") or ():
            if counts.get(mark):
                counts[mark] -= 1
        lines.tally(counts, entry.get("added") or (), 1)
    return written
