"""The source that travels inside the page, coloured and compressed."""

from __future__ import annotations

import zlib
from functools import cached_property
from typing import NamedTuple

import orjson

from learner.course.drift.citations import lines_of
from learner.course.folder import Course, read_source
from learner.course.map.ranking import Map
from learner.course.web.state import packed
from learner.git import cli as git
from learner.page.highlight import coloured_lines
from learner.textfile import storable

PACKED_BYTES = 1_000_000
# Each excerpt is cut to the first of these lengths at which all of them fit.
LENGTHS = (400, 120, 40, 12, 0)
WIDEST_LINE = 1000
MOST_LISTED = 200
SOURCE_BYTES = 400_000
# Colouring is slow, so only this much of the first modules gets it.
COLOURED_CHARACTERS = 300_000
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
        self._folders: dict[str, int] = {}

    def add_folder(self, folder: str) -> int:
        return self._folders.setdefault(f"{folder}/".removeprefix("./"), len(self._folders))

    def add(self, file: str, cited: tuple[int, int] | None, status: str) -> int | None:
        """The excerpt's number, or None if the file is not text that may be shown."""
        if file not in self._lines:
            self._lines[file] = _text_of(self._course, file)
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
        folders = list(map(self._listing, self._folders))
        for length in LENGTHS:
            lines: dict[str, dict[str, str]] = {storable(file): {} for file in coloured}
            for file, first, last, _ in self._numbers:
                numbers = range(first, min(last + 1, first + length))
                lines[storable(file)].update((str(n), coloured[file][n - 1]) for n in numbers)
            packed = packed_json({"places": places, "lines": lines, "folders": folders})
            if len(packed) <= PACKED_BYTES:
                break
        return packed

    def _coloured(self) -> dict[str, tuple[str, ...]]:
        # Colouring starts at the top of the file, since an excerpt may begin inside a string.
        ends: dict[str, int] = {}
        for file, first, last, _ in self._numbers:
            ends[file] = max(ends.get(file, 0), min(last, first + LENGTHS[0]))
        return {
            file: _markup(file, self._lines[file][: end + _LINES_AFTER])
            for file, end in ends.items()
        }

    def _listing(self, folder: str) -> tuple[str, list[str], int]:
        inside = (file[len(folder) :] for file in self._files if file.startswith(folder))
        names = {"".join(name.partition("/")[:2]) for name in inside}
        listed = sorted(names, key=lambda name: (not name.endswith("/"), name))[:MOST_LISTED]
        return storable(folder), list(map(storable, listed)), len(names)

    @cached_property
    def _files(self) -> list[str]:
        return git.files_in(self._course.repository.root)


def source(course: Course, file: str) -> tuple[str, ...]:
    return _markup(file, _text_of(course, file))


def sources(course: Course, found: Map) -> dict[str, tuple[str, ...]]:
    """Whole modules, in reading order and then by rank, for as long as there is room.

    A page may be committed, so it holds no file that git does not track.
    """
    tracked = set(git.files_in(course.root, untracked=False))
    held, room, colouring = {}, SOURCE_BYTES, COLOURED_CHARACTERS
    for index in found.in_order:
        path = found.files[index].path
        file = course.from_top(path)
        lines = _text_of(course, file) if path in tracked else []
        colouring -= sum(map(len, lines))
        markup = _markup(file if colouring >= 0 else "", lines)
        room -= len(zlib.compress("".join(markup).encode(), 1))
        if room < 0:
            break
        if lines:
            held[storable(file)] = markup
    return held


def packed_json(value: object) -> str:
    return packed(orjson.dumps(value))


def _text_of(course: Course, file: str) -> list[str]:
    lines = lines_of(read_source(course, file) or b"")
    return [] if any("\0" in line for line in lines) else lines


def _markup(file: str, lines: list[str]) -> tuple[str, ...]:
    cut = (line if len(line) <= WIDEST_LINE else f"{line[:WIDEST_LINE]}…" for line in lines)
    return coloured_lines("\n".join(cut) + "\n", file_name=file)
