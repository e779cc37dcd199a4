"""`internals/citations.json`: the fingerprint of each citation, one to a line."""

from __future__ import annotations

import re
from typing import Any

import orjson

from learner import textfile, versioned
from learner.course.drift.citations import Key
from learner.course.drift.fingerprint import Fingerprint
from learner.course.folder import Course
from learner.errors import LearnerError

CITATIONS = "internals/citations.json"
VERSION = 1


def load(course: Course) -> dict[Key, Fingerprint]:
    stored = versioned.read(course.path(CITATIONS), VERSION, key="version") or {}
    try:
        return dict(map(_from_entry, stored.get("citations", [])))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise LearnerError(
            f"{course.shown(CITATIONS)} holds something that is not a fingerprint.\n"
            "Restore it from git, or delete it: the citations are then dated by their commits."
        ) from error


def save(course: Course, fingerprints: dict[Key, Fingerprint]) -> None:
    entries = b",\n".join(orjson.dumps(_entry(key, mark)) for key, mark in fingerprints.items())
    course.write(CITATIONS, b'{"version": %d, "citations": [\n%b\n]}\n' % (VERSION, entries))


def _entry(key: Key, mark: Fingerprint) -> dict[str, object]:
    entry: dict[str, object] = {
        **key._asdict(),
        "file": textfile.storable(mark.file),
        "commit": mark.commit,
        "sketch": " ".join(f"{value:x}" for value in mark.sketch),
    }
    if key.lines:
        entry["digest"] = mark.digest
        entry["anchors"] = _written(mark.anchors)
        entry["neighbours"] = _written(mark.neighbours)
        entry["copy"] = [mark.copy, mark.copies]
    return entry


def _from_entry(entry: dict[str, Any]) -> tuple[Key, Fingerprint]:
    document, step, path, file, commit = (
        str(entry[field]) for field in ("document", "step", "path", "file", "commit")
    )
    # The commit becomes an argument of git.
    if not re.fullmatch(r"[0-9a-f]{0,64}", commit):
        raise ValueError(commit)
    sketch = tuple(int(value, 16) for value in entry["sketch"].split())
    if entry["lines"] is None:
        return Key(document, step, path, None), Fingerprint(file, commit, sketch)
    first, last = map(int, entry["lines"])
    copy, copies = map(int, entry["copy"])
    anchors, neighbours = _read(entry["anchors"]), _read(entry["neighbours"])
    if not (anchors and 0 <= copy < copies and 1 <= first <= last):
        raise ValueError(entry)
    mark = Fingerprint(file, commit, sketch, entry["digest"], anchors, neighbours, copy, copies)
    return Key(document, step, path, (first, last)), mark


def _written(anchors: tuple[tuple[int, int], ...]) -> str:
    return " ".join(f"{offset}:{value:x}" for offset, value in anchors)


def _read(text: str) -> tuple[tuple[int, int], ...]:
    pairs = (anchor.split(":") for anchor in text.split())
    return tuple((int(offset), int(value, 16)) for offset, value in pairs)
