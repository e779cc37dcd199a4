"""Transcripts on disk: JSON Lines files of any size, in which any row may be torn."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from learner import clock, files
from learner.hosts.payloads import parse, text_of

ROW_LIMIT = 8 * files.MEGABYTE

Row = dict[str, Any]

_OPENING_ROWS = 200
_damage: dict[str, int] = {}


def below(folder: str) -> list[str]:
    """The transcripts in a folder, at any depth."""
    found = (f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names)
    return sorted(path for path in found if path.endswith(".jsonl") and os.path.isfile(path))


def rows(path: str, *signs: bytes) -> Iterator[Row]:
    """With `signs`, only rows that hold one of them are parsed, which is most of the time."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        return
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        return
    with open(descriptor, "rb", buffering=files.MEGABYTE) as file:
        overlong, _damage[path] = False, 0
        while line := file.readline(ROW_LIMIT):
            continued, overlong = overlong, len(line) == ROW_LIMIT and not line.endswith(b"\n")
            _damage[path] += overlong and not continued
            if continued or overlong or (signs and not any(sign in line for sign in signs)):
                continue
            try:
                row = parse(line)
            except (ValueError, RecursionError):
                _damage[path] += bool(line.strip())
                continue
            if isinstance(row, dict):
                yield row


def damage(path: str) -> int:
    """How many rows were torn or too long, when the file was last read."""
    return _damage.get(path, 0)


def opening(path: str, field: Callable[[Row], str]) -> str:
    """The first value that a field has in the opening rows."""
    return next(filter(None, map(field, islice(rows(path), _OPENING_ROWS))), "")


def moment_of(row: Row) -> float:
    """0 if the row does not say."""
    try:
        return max(clock.parse(text_of(row, "timestamp")), 0)
    except (ValueError, OverflowError):
        return 0
