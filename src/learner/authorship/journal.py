"""The edits that the AI has made in one session, in order. A position in it is a byte offset."""

from __future__ import annotations

import os
import time

import orjson

from learner import files, textfile
from learner.authorship import lines
from learner.session.state import EDITS_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from learner.git.repository import Repository
    from learner.session.state import Session

_LONGEST_CARRIED = 200_000


def add(
    session: Session,
    path: str,
    before: str | None,
    added: list[str],
    removed: list[str],
    runs: list[str],
) -> None:
    """The file's text `before` is kept at its first edit since the last question."""
    entry = {
        "at": time.time(),
        "path": textfile.storable(path),
        "added": added,
        "removed": removed,
        "runs": runs,
    }
    copy = session.path(f"before-{lines.fingerprint(os.fsencode(path))}-{asked_up_to(session)}")
    if before is not None and not os.path.exists(copy):
        files.write(copy, textfile.encode(before), private=True, durable=False)
        entry["copy"] = textfile.storable(copy)
    extend(session, orjson.dumps(entry))


def asked_up_to(session: Session) -> int:
    """The position up to which questions have covered the edits."""
    position: int = session.read("quiz").get("stop", 0)
    return position


def portable(entries: bytes) -> bytes:
    """Entries that hold their files' earlier texts themselves, and so outlive their session."""
    rows = []
    for entry in textfile.objects_in(entries):
        if (text := _text_before(entry)) is not None and len(text) < _LONGEST_CARRIED:
            entry["text"] = textfile.storable(text)
        rows.append(orjson.dumps(entry) + b"\n")
    return b"".join(rows)


def extend(session: Session, entries: bytes) -> None:
    files.append_line(_path(session), entries, durable=False)


def end(session: Session) -> int:
    try:
        return os.stat(_path(session)).st_size
    except OSError:
        return 0


def between(session: Session, start: int, stop: int | None = None) -> bytes:
    return (files.read(_path(session)) or b"")[start:stop]


def surviving_in(repository: Repository, entries: bytes) -> dict[str, tuple[list[int], str | None]]:
    """The files that these edits touched, latest first.

    Each has the added lines that still stand, and its text before the first edit, if that is known.
    That text has blanks for the lines which somebody else has removed since.
    """
    return {name: surviving(edits, text) for name, text, edits in by_file(repository, entries)}


def by_file(
    repository: Repository, entries: bytes
) -> Iterator[tuple[str, str, list[dict[str, Any]]]]:
    """The name, the present text and the edits of each file that still stands, latest first."""
    by_path: dict[str, list[dict[str, Any]]] = {}
    for entry in textfile.objects_in(entries):
        by_path[entry["path"]] = by_path.pop(entry["path"], [])
        by_path[entry["path"]].append(entry)
    for path, edits in reversed(by_path.items()):
        if (name := repository.relative(path)) and (text := lines.read_source(path)) is not None:
            yield name, text, edits


def surviving(edits: list[dict[str, Any]], text: str) -> tuple[list[int], str | None]:
    from learner.authorship import ledger

    net: dict[str, int] = {}
    for edit in edits:
        lines.tally(net, edit["added"], 1)
        lines.tally(net, edit["removed"], -1)
    before = _text_before(min(edits, key=lambda edit: edit["at"]))
    removed = {mark for mark, count in net.items() if count < 0}
    before = before and lines.blanked(before, unless_in=text, or_among=removed)
    # The runs outlast a formatter. The counts also know of a bracket that was moved.
    numbers = {*lines.numbers_of(net, text), *ledger.lines_by(edits, "runs", text)}
    return sorted(numbers), before


def _text_before(entry: dict[str, Any]) -> str | None:
    text: str | None = entry.get("text")
    return textfile.read_text(entry["copy"]) if text is None and "copy" in entry else text


def _path(session: Session) -> str:
    return session.path(EDITS_FILE)
