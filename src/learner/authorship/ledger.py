"""What agents wrote in each project, as fingerprints and never as text.

`ledger/<project>.jsonl` has an object for each edit, and only grows. docs/authorship.md gives its
fields. It says nothing of where code stands now: `attribution` works that out from the tree.
"""

from __future__ import annotations

import os

import orjson

from learner import files, paths, textfile, versioned
from learner.authorship import lines, outlines
from learner.git import identity
from learner.syntax import difference, tracing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator
    from typing import Any

    from learner.git.repository import Repository

    Entry = dict[str, Any]

VERSION = 2
# How Learner knows of an edit that it saw being made, and of one from a ledger of release 1.0.
EDIT, COMMAND, TOOL = LIVE = ("edit", "command", "tool")
CONVERTED = "1.0"
# The agent, where the evidence names none.
UNNAMED = "unknown"


class Evidence:
    """Who made an edit and when, and how that is known.

    `base` is the commit that it was made on, and `saved` its file's time then, in nanoseconds.
    What is older than those is not the edit's code under another name, however like it.
    """

    def __init__(
        self,
        *,
        agent: str,
        source: str,
        at: float,
        likely: bool = False,
        base: str = "",
        saved: int = 0,
    ) -> None:
        self.agent, self.source, self.likely = agent, source, likely
        self.at, self.base, self.saved = at, base, saved


def path_of(repository: Repository) -> str:
    return paths.data_file(f"ledger/{identity.of(repository).id}.jsonl")


def earlier_paths(repository: Repository) -> list[str]:
    """The ledgers of release 1.0, which had one for each folder. It may still be adding to them."""
    names = (lines.fingerprint(os.fsencode(root)) for root in identity.of(repository).former)
    return [path for n in names if os.path.isfile(path := paths.data_file(f"ledger/{n}.jsonl"))]


def is_kept() -> bool:
    """False spares recognising a repository: no project has a ledger yet."""
    return os.path.isdir(paths.data_file("ledger"))


def exists(repository: Repository) -> bool:
    return bool(size(repository) or (is_kept() and earlier_paths(repository)))


def size(repository: Repository) -> int:
    return os.path.getsize(p) if is_kept() and os.path.isfile(p := path_of(repository)) else 0


def entry_for(
    file: str,
    before: str,
    after: str,
    evidence: Evidence,
    only: Collection[int] | None = None,
    *,
    whole: bool = True,
) -> Entry:
    """An edit's entry. It credits the lines that are new in `after`, or `only` some by number.

    The texts are those of the `whole` file, or of some passages.
    """
    old, new = tracing.Text(before), tracing.Text(after)
    added, removed = difference.between(old, new)
    added = added if only is None else set(only)
    return {
        "v": VERSION,
        "file": textfile.storable(file),
        **{name: value for name, value in vars(evidence).items() if value},
        "lines": len(added.intersection(new.numbers)),
        "added": [run.stored() for run in tracing.runs_of(new, added, old)],
        "removed": [run.stored() for run in tracing.runs_of(old, removed, new)],
        **(outlines.fields_for(new, added) if whole else {}),
    }


def append(repository: Repository, entries: list[Entry]) -> None:
    if entries:
        files.append_line(
            path_of(repository), b"\n".join(map(orjson.dumps, entries)), durable=False
        )


def parse(data: bytes, path: str, newest: int = VERSION) -> Iterator[Entry]:
    """Torn and damaged lines are passed over, and a newer format is refused."""
    for entry in textfile.objects_in(data):
        versioned.checked(path, entry, newest)
        if isinstance(entry.get("file"), str) and "\0" not in entry["file"]:
            yield entry


def runs_in(entry: Entry, side: str) -> list[tracing.Run]:
    stored = entry.get(side)
    return list(filter(None, map(tracing.run_from, stored))) if isinstance(stored, list) else []


def live_since(
    repository: Repository, offset: int, only: Collection[str]
) -> dict[str, list[Entry]]:
    """The edits of some files that were seen being made, past a byte offset."""
    found: dict[str, list[Entry]] = {}
    if size(repository) > offset:
        with open(path := path_of(repository), "rb") as file:
            file.seek(offset)
            while rows := file.readlines(files.MEGABYTE):
                for entry in parse(b"".join(rows), path):
                    if entry["file"] in only and entry.get("source") in LIVE:
                        found.setdefault(entry["file"], []).append(entry)
    return found


def lines_by(edits: list[Entry], side: str, text: str) -> list[int]:
    """The lines of a text that some edits have `added`, or `removed`."""
    runs = [run for edit in edits for run in runs_in(edit, side)]
    return tracing.lines_of(tracing.Text(text), runs) if runs else []
