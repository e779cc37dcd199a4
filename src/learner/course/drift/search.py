"""Finding fingerprinted lines in a file as it is today. Lines count from 1."""

from __future__ import annotations

import statistics

from learner.course.drift.fingerprint import Fingerprint, Source

Lines = tuple[int, int]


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
