"""What is kept of cited code, which is no source text, and finding that code again by it."""

from __future__ import annotations

import hashlib
import heapq
import itertools
import statistics
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

MOST_ANCHORS = 24
NEIGHBOURS = 4
SKETCH_SIZE = 16
# A file of one line repeated would otherwise take quadratic time.
MOST_COPIES = 200
Lines = tuple[int, int]


@dataclass(frozen=True)
class Fingerprint:
    """`sketch` samples the whole file, to know it under another name. The rest is about lines.

    An anchor is `(offset from the first cited line, hash)` of a line that the file has only
    once, if there are such. `neighbours` are anchors just outside the cited lines. The lines
    stood in the file `copies` times, and the cited ones were number `copy`, from 0.
    """

    file: str
    commit: str
    sketch: tuple[int, ...]
    digest: str = ""
    anchors: tuple[tuple[int, int], ...] = ()
    neighbours: tuple[tuple[int, int], ...] = ()
    copy: int = 0
    copies: int = 1


class Source:
    """The lines of a file, indexed by their hashes. Positions count from 0."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        # Spacing and the style of quotes are left out, so that reformatted code is recognised.
        bare = (line.encode(errors="replace").translate(None, b" \t'\"") for line in lines)
        self.hashes = list(map(zlib.crc32, bare))

    @cached_property
    def positions(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for position, value in enumerate(self.hashes):
            found.setdefault(value, []).append(position)
        return found

    @cached_property
    def sketch(self) -> tuple[int, ...]:
        return tuple(heapq.nsmallest(SKETCH_SIZE, self.positions.keys() - {0}))

    def has(self, position: int, value: int) -> bool:
        return 0 <= position < len(self.hashes) and self.hashes[position] == value

    def digest(self, start: int, length: int) -> str:
        text = "\n".join(line.rstrip() for line in self.lines[start : start + length])
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]

    def copies_of(self, digest: str, length: int, anchor: tuple[int, int], near: int) -> list[int]:
        """Each position where the lines with this digest start."""
        offset, value = anchor
        starts = {near, *(position - offset for position in self.positions.get(value, ()))}
        nearest = heapq.nsmallest(MOST_COPIES, starts, key=lambda start: abs(start - near))
        last = len(self.lines) - length
        return sorted(s for s in nearest if 0 <= s <= last and self.digest(s, length) == digest)

    def distinctive(self, among: Iterable[int]) -> Iterable[int]:
        return (p for p in among if self.hashes[p] and len(self.positions[self.hashes[p]]) == 1)


def take(
    source: Source, lines: tuple[int, int] | None, file: str, commit: str
) -> Fingerprint | None:
    """The fingerprint of a whole file or of its cited lines; None if it has no such lines."""
    if lines is None:
        return Fingerprint(file, commit, source.sketch)
    start, end = lines[0] - 1, lines[1]
    if not 0 <= start < end <= len(source.lines):
        return None
    inside = list(source.distinctive(range(start, end))) or [
        min(range(start, end), key=lambda p: len(source.positions[source.hashes[p]]))
    ]
    sampled = inside[:: -(-len(inside) // MOST_ANCHORS)]
    above = itertools.islice(source.distinctive(range(start - 1, -1, -1)), NEIGHBOURS)
    below = itertools.islice(source.distinctive(range(end, len(source.lines))), NEIGHBOURS)
    anchors = tuple((p - start, source.hashes[p]) for p in sampled)
    neighbours = tuple((p - start, source.hashes[p]) for p in sorted([*above, *below]))
    digest = source.digest(start, end - start)
    copies = source.copies_of(digest, end - start, anchors[0], start)
    return Fingerprint(
        file, commit, source.sketch, digest, anchors, neighbours, copies.index(start), len(copies)
    )


def intact(source: Source, mark: Fingerprint, cited: Lines) -> Lines | None:
    """Where the very same lines stand, give or take line ends and trailing spaces."""
    was, length = cited[0] - 1, cited[1] - cited[0] + 1
    starts = source.copies_of(mark.digest, length, mark.anchors[0], was)
    same_copy = starts[mark.copy] if len(starts) == mark.copies else None

    def company(start: int) -> int:
        return sum(source.has(start + offset, value) for offset, value in mark.neighbours)

    if mark.copies > len(starts):
        # A copy was edited or removed. If that was the cited one, its twin must not stand in.
        starts = [start for start in starts if company(start)]
    if not starts:
        return None
    best = max(starts, key=lambda start: (company(start), start == same_copy, -abs(start - was)))
    return best + 1, best + length


def edited(source: Source, mark: Fingerprint, cited: Lines) -> Lines | None:
    """About where the lines stand, if a third of them is left, or their first and one more."""
    length = cited[1] - cited[0] + 1
    found = [
        (offset, source.positions[value])
        for offset, value in mark.anchors
        if value in source.positions
    ]
    if not found or mark.copies > 1:
        return None
    centre = statistics.median_low(places[0] - offset for offset, places in found)
    nearest = [(o, min(places, key=lambda p: abs(p - o - centre))) for o, places in found]
    kept = [(offset, p) for offset, p in nearest if abs(p - offset - centre) <= 2 * length + 10]
    has_opening = kept[0][0] == mark.anchors[0][0] and len(kept) > 1
    if not has_opening and 3 * len(kept) < len(mark.anchors):
        return None
    places = [position for _, position in kept]
    first = min(kept[0][1] - kept[0][0], *places)
    last = max(kept[-1][1] + length - 1 - kept[-1][0], *places)
    return max(first + 1, 1), min(last + 1, len(source.lines))


def rewritten(source: Source, mark: Fingerprint, cited: Lines) -> Lines | None:
    """What now stands between the old neighbours, if they have not closed the gap."""
    length = cited[1] - cited[0] + 1
    found = _found_neighbours(source, mark)
    starts = [position - offset for offset, position in found if offset < 0]
    ends = [position - offset + length for offset, position in found if offset >= 0]
    if all(offset >= 0 for offset, _ in mark.neighbours):
        starts = [cited[0] - 1]
    if all(offset < 0 for offset, _ in mark.neighbours):
        ends = [len(source.lines)]
    if not starts or not ends:
        return None
    start, end = max(starts[-1], 0), min(ends[0], len(source.lines))
    filled = sum(map(bool, source.hashes[start:end])) if end > start else 0
    return (start + 1, end) if filled and length <= 4 * (end - start) else None


def _found_neighbours(source: Source, mark: Fingerprint) -> list[tuple[int, int]]:
    return [
        (offset, source.positions[value][0])
        for offset, value in mark.neighbours
        if len(source.positions.get(value, ())) == 1
    ]
