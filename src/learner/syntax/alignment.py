"""Which rows of two versions of a file are the same rows, read as a person reads a diff.

The rarest rows that both have are matched first, as in git's histogram diff. difflib takes
quadratic time on code, and loading libgit2 takes longer than a whole hook.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    # The rows that are gone, and those that stand in their place.
    Hunk = tuple[range, range]

# The depth of a row with nothing on it.
BLANK = 255
_LONGEST_SLIDE = 100
# So that no text takes quadratic time: how many of a row's places are tried, in a region of usual
# size and in a large one; and after how many cuts a region is cut near its middle, and not at all.
_MOST_TRIES, _LARGE, _TRIES_IF_LARGE = 64, 4000, 2
_DEEP, _DEEPEST = 24, 64


class Rows:
    """Rows with equal `keys` are alike. `depths` has the indentation of each."""

    __slots__ = ("depths", "keys")

    def __init__(self, keys: Sequence[object], depths: bytes) -> None:
        self.keys, self.depths = keys, depths


def depths_of(rows: list[bytes]) -> bytes:
    widths = (
        len(row) - len(bare) + 7 * row.count(b"\t", 0, -len(bare)) if (bare := row.lstrip()) else -1
        for row in rows
    )
    return bytes([BLANK if width < 0 else min(width, BLANK - 1) for width in widths])


def hunks(old: Rows, new: Rows) -> list[Hunk]:
    gone, come = _changed(old.keys, new.keys)
    _slide(old, gone, come)
    _slide(new, come, gone)
    found, i, j = list[tuple[range, range]](), 0, 0
    while True:
        step = min(_next(gone, 1, i) - i, _next(come, 1, j) - j)
        i, j = i + step, j + step
        hunk = range(i, i := _next(gone, 0, i)), range(j, j := _next(come, 0, j))
        if not (hunk[0] or hunk[1]):
            return found
        found.append(hunk)


def _next(flags: bytearray, value: int, start: int) -> int:
    return at if (at := flags.find(value, start)) >= 0 else len(flags)


def _changed(old: Sequence[object], new: Sequence[object]) -> tuple[bytearray, bytearray]:
    """For each row of the two, whether it has no counterpart."""
    gone, come = bytearray(b"\1" * len(old)), bytearray(b"\1" * len(new))

    def keep(i: int, j: int, size: int) -> None:
        gone[i : i + size] = come[j : j + size] = bytes(size)

    keep(0, 0, head := _shared(old, new))
    tail = _shared(old[head:][::-1], new[head:][::-1])
    keep(len(old) - tail, len(new) - tail, tail)
    regions = [(range(head, len(old) - tail), range(head, len(new) - tail), 0)]
    while regions:
        ours, theirs, cuts = regions.pop()
        if ours and theirs and cuts < _DEEPEST:
            i, j, size = _rarest_stretch(old, new, ours, theirs, midmost=cuts >= _DEEP)
            if size:
                keep(i, j, size)
                regions.append((range(ours.start, i), range(theirs.start, j), cuts + 1))
                regions.append((range(i + size, ours.stop), range(j + size, theirs.stop), cuts + 1))
    return gone, come


def _shared(one: Sequence[object], other: Sequence[object]) -> int:
    """How many rows both begin with."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _rarest_stretch(
    old: Sequence[object], new: Sequence[object], ours: range, theirs: range, *, midmost: bool
) -> tuple[int, int, int]:
    """Where it starts in each, and its size. Among equals it is the longest, then the first."""
    places: dict[object, list[int]] = {}
    for i in ours:
        places.setdefault(old[i], []).append(i)
    best, found = (-len(old) - 1, 0, 0), (0, 0, 0)
    j, tries = theirs.start, _MOST_TRIES if len(theirs) < _LARGE else _TRIES_IF_LARGE
    while j < theirs.stop:
        starts, reached, following = places.get(new[j], ()), 0, j + 1
        for i in starts[:tries] if len(starts) <= -best[0] else ():
            if i < reached:
                continue
            up, down = 0, 1
            while (
                i - up > ours.start and j - up > theirs.start and old[i - up - 1] == new[j - up - 1]
            ):
                up += 1
            while (
                i + down < ours.stop and j + down < theirs.stop and old[i + down] == new[j + down]
            ):
                down += 1
            count = min([len(places[key]) for key in old[i - up : i + down]])
            rank = (-count, up + down, -abs(2 * j - theirs.start - theirs.stop) * midmost)
            if rank > best:
                best, found = rank, (i - up, j - up, up + down)
            reached, following = i + down, max(following, j + down)
        j = following
    return found


def _slide(rows: Rows, changed: bytearray, others: bytearray) -> None:
    """Where a block's last rows equal those above it, either could be the changed ones.

    Blocks that can be joined are. Then each goes opposite a change on the other side, or else
    to where it parts the code most naturally.
    """
    keys, size = rows.keys, len(changed)
    # The other side's changes, each by the number of unchanged rows before it.
    opposite, at, skipped = set(), 0, 0
    while (at := others.find(1, at)) >= 0:
        opposite.add(at - skipped)
        skipped -= at - (at := _next(others, 0, at))
    stop = skipped = 0
    while (first := changed.find(1, stop)) >= 0:
        stop, length = _next(changed, 0, first), 0
        while length != stop - first:
            length = stop - first
            while first and keys[first - 1] == keys[stop - 1]:
                first, stop = first - 1, stop - 1
                changed[first], changed[stop] = 1, 0
                skipped -= first - (first := changed.rfind(0, 0, first) + 1)
            highest = first
            while stop < size and keys[first] == keys[stop]:
                changed[first], changed[stop] = 0, 1
                first, stop = first + 1, _next(changed, 0, stop)
        if highest < first:
            starts = range(first, max(highest, first - _LONGEST_SLIDE) - 1, -1)
            start = next((s for s in starts if s - skipped in opposite), None)
            if start is None:
                start = min(
                    starts[: length + 2],
                    key=lambda s: _oddness(rows.depths, s) + _oddness(rows.depths, s + length),
                )
            changed[first:stop] = bytes(length)
            changed[start : start + length] = b"\1" * length
        skipped += length


def _oddness(depths: bytes, at: int) -> int:
    """Of a cut above a row. The best is after a blank row, and before the least indented."""
    below = depths[at : at + 20].lstrip(b"\xff")
    above = depths[max(at - 20, 0) : at].rstrip(b"\xff")
    depth = below[0] if below else 0
    if at in (0, len(depths)) or depths[at - 1] == BLANK:
        return depth - 30
    if depths[at] == BLANK:
        return depth - 24
    return depth + (20 if above and above[-1] > depth else 0)
