"""The cited lines that travel inside the page, coloured and compressed."""

from __future__ import annotations

import base64
import zlib
from typing import NamedTuple

import orjson

from learner.course.drift.citations import lines_of, read_source
from learner.course.folder import Course
from learner.page.highlight import coloured_lines
from learner.textfile import storable

PACKED_BYTES = 1_000_000
# Each excerpt is cut to the first of these lengths at which all of them fit.
LENGTHS = (400, 120, 40, 12, 0)
WIDEST_LINE = 1000
# Colouring a little further lets a string or a comment that an excerpt ends in be closed.
_LINES_AFTER = 60


class Excerpt(NamedTuple):
    file: str
    first: int
    last: int
    status: str


class Excerpts:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._numbers: dict[Excerpt, int] = {}
        self._lines: dict[str, list[str]] = {}

    def add(self, file: str, cited: tuple[int, int] | None, status: str) -> int | None:
        """The excerpt's number, or None if the file is not text that may be shown."""
        if file not in self._lines:
            lines = lines_of(read_source(self._course, file) or b"")
            self._lines[file] = [] if any("\0" in line for line in lines) else lines
        if not (length := len(self._lines[file])):
            return None
        first, last = cited or (1, length)
        excerpt = Excerpt(file, max(first, 1), min(last, length), status)
        if status == "gone" or excerpt.first > excerpt.last:
            excerpt = Excerpt(file, 1, 0, "gone")
        return self._numbers.setdefault(excerpt, len(self._numbers))

    def packed(self) -> str:
        """Each excerpt's place, and each file's lines by number: once, however often cited."""
        coloured = self._coloured()
        places = [[storable(e.file), e.first, e.last, e.status] for e in self._numbers]
        for length in LENGTHS:
            lines: dict[str, dict[str, str]] = {storable(file): {} for file in coloured}
            for file, first, last, _ in self._numbers:
                numbers = range(first, min(last + 1, first + length))
                lines[storable(file)].update((str(n), coloured[file][n - 1]) for n in numbers)
            packed = packed_json({"places": places, "lines": lines})
            if len(packed) <= PACKED_BYTES:
                break
        return packed

    def _coloured(self) -> dict[str, tuple[str, ...]]:
        # Colouring starts at the top of the file, since an excerpt may begin inside a string.
        ends: dict[str, int] = {}
        for file, first, last, _ in self._numbers:
            ends[file] = max(ends.get(file, 0), min(last, first + LENGTHS[0]))
        found = {}
        for file, end in ends.items():
            lines = self._lines[file][: end + _LINES_AFTER]
            cut = (line if len(line) <= WIDEST_LINE else f"{line[:WIDEST_LINE]}…" for line in lines)
            found[file] = coloured_lines("\n".join(cut) + "\n", file_name=file)
        return found


def packed(data: bytes) -> str:
    """Data in the form that `unpack` in web/course/dom.js reads."""
    return base64.b64encode(zlib.compress(data)).decode()


def packed_json(value: object) -> str:
    return packed(orjson.dumps(value))
