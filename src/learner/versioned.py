"""Stored JSON that names its format's version. A newer format is refused and left untouched."""

from __future__ import annotations

import orjson

from learner import files, textfile
from learner.errors import LearnerError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Stored = dict[str, Any]


def read(
    path: str,
    newest: int,
    *,
    key: str = "v",
    limit: int = 16 * files.MEGABYTE,
    disposable: bool = False,
) -> Stored | None:
    """The object in a file; None if there is no file, or if a `disposable` one is damaged."""
    try:
        stored = textfile.read_object(path, limit=limit)
    except LearnerError:
        if not disposable:
            raise
        return None
    return stored and checked(path, stored, newest, key=key)


def checked(place: str, stored: Stored, newest: int, *, key: str = "v") -> Stored:
    """A log's line or a part of a file, unless it is too new. No version means the first."""
    version = stored.get(key)
    if isinstance(version, int) and version > newest:
        raise LearnerError(
            f"{place} is in format {version}, and this Learner reads up to {newest}.\n"
            "It was left untouched. Run `learner update` to see how to upgrade."
        )
    return stored


def write(path: str, version: int, fields: Stored, *, durable: bool = True) -> None:
    """Replace one of Learner's private files."""
    files.write(path, orjson.dumps({"v": version, **fields}), private=True, durable=durable)
