"""The edits that Claude has made in one session, in order. A position in it is a byte offset."""

from __future__ import annotations

import os
import time

import orjson

from learner import files, textfile
from learner.authorship import lines
from learner.session.state import EDITS_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.git.repository import Repository
    from learner.session.state import Session


def add(
    session: Session, path: str, before: str | None, added: list[str], removed: list[str]
) -> None:
    entry = {
        "at": time.time(),
        "path": textfile.storable(path),
        "before": before,
        "added": added,
        "removed": removed,
    }
    extend(session, orjson.dumps(entry))


def extend(session: Session, entries: bytes) -> None:
    files.append_line(_path(session), entries, durable=False)


def end(session: Session) -> int:
    try:
        return os.stat(_path(session)).st_size
    except OSError:
        return 0


def between(session: Session, start: int, stop: int | None = None) -> bytes:
    return (files.read(_path(session)) or b"")[start:stop]


def surviving_in(repository: Repository, entries: bytes) -> dict[str, list[int]]:
    """The files in which some of these edits still stand, latest first, with the lines added.

    A file has no lines when Claude only removed or reordered some.
    """
    by_path: dict[str, list[dict[str, Any]]] = {}
    for entry in textfile.objects_in(entries):
        by_path[entry["path"]] = by_path.pop(entry["path"], [])
        by_path[entry["path"]].append(entry)
    return {
        relative: numbers
        for path, edits in reversed(by_path.items())
        if (relative := repository.relative(path))
        and (numbers := _standing(path, sorted(edits, key=lambda edit: edit["at"]))) is not None
    }


def _standing(path: str, edits: list[dict[str, Any]]) -> list[int] | None:
    text = lines.read_source(path)
    if text is None or lines.fingerprint_of_file(text) == edits[0]["before"]:
        return None
    net: dict[str, int] = {}
    for edit in edits:
        lines.tally(net, edit["added"], 1)
        lines.tally(net, edit["removed"], -1)
    if any(count > 0 for count in net.values()):
        return lines.numbers_of(net, text) or None
    undone = bool(net) and not any(net.values())
    return None if undone else []


def _path(session: Session) -> str:
    return session.path(EDITS_FILE)
