"""What a person reads before anything leaves the machine."""

from __future__ import annotations

from collections.abc import Iterator

from learner.record import cards, events, libs, memory, recap
from learner.sync.folder import Folder
from learner.sync.remote import Remote
from learner.sync.snapshot import CONFIG, MANIFEST, Snapshot

HOLDS = {
    memory.NAME: "your weak spots, with the names of their repositories",
    recap.NAME: "your themes, and each answer's date, repository, verdict and note",
    libs.NAME: "the libraries that you were coached on",
    events.NAME: "every question's text, its file names and its repository's full path",
    cards.NAME: "concepts, function names and expected answers, which may quote your code",
    CONFIG: "your settings, with the full paths in disabledPaths",
    MANIFEST: "the time, this machine's label, counts and checksums",
}
NEVER_SENT = "Pilot's data, the ledger and exercise snapshots are never sent."
_LINES_SHOWN = 8


def warning(remote: Remote) -> str:
    if isinstance(remote, Folder):
        return "Anyone who can read that folder, or a copy of it, can read all of this."
    return (
        "A secret gist is unlisted, not private: anyone with its URL can read all of this, with "
        "no account, and earlier versions too. Treat the URL like a password."
    )


def described(snapshot: Snapshot, *, full: bool) -> list[dict[str, object]]:
    return [
        {"name": name, "bytes": len(data), "lines": data.count(b"\n"), "holds": holds}
        | ({"content": data.decode()} if full else {})
        for name, holds in HOLDS.items()
        if (data := snapshot.get(name))
    ]


def shown(snapshot: Snapshot, *, full: bool) -> Iterator[tuple[str, str]]:
    """Each file's heading and its text, which is cut to its last lines unless `full`."""
    for name, holds in HOLDS.items():
        if data := snapshot.get(name):
            lines = data.removesuffix(b"\n").rsplit(b"\n", -1 if full else _LINES_SHOWN)
            if not full and (earlier := data.count(b"\n") - _LINES_SHOWN) > 1:
                note = f"… {earlier:,} earlier lines: `learner sync push --dry-run --full` has all"
                lines[0] = note.encode()
            text = b"\n".join(b"    " + line for line in lines).decode()
            yield f"{name} ({len(data):,} bytes): {holds}", text
