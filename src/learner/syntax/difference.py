"""What an edit wrote and removed: the rows of its diff, less those just moved or laid out anew."""

from __future__ import annotations

from _bisect import bisect_left

from learner.syntax import alignment, tracing
from learner.syntax.tracing import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from learner.syntax.alignment import Hunk

# A diff may pair the wrong brackets in what was only laid out anew, and so cut it into hunks.
_MOST_JOINED = 8
# The bytes that tell of a move; and those that do if no other line is like them.
_TELLING, _TELLING_IF_RARE = 24, 8


def between(before: Text, after: Text) -> tuple[set[int], set[int]]:
    """The lines of `after` that are new, and those of `before` that are gone."""
    if before.stream == after.stream:
        return set(), set()
    rows = (
        alignment.Rows(text.plain_rows(), alignment.depths_of(text.rows))
        for text in (before, after)
    )
    hunks = _without_layout(before, after, alignment.hunks(*rows))
    gone = {before.numbers[at] for old, _ in hunks for at in _pieces(before, old)}
    come = {after.numbers[at] for _, new in hunks for at in _pieces(after, new)}
    added = set(come)
    for old, new in _kept(before, after, hunks) if gone and come else ():
        gone.difference_update(before.numbers[old.start : old.stop])
        added.difference_update(after.numbers[new.start : new.stop])
    for _, new in hunks:
        # A line such as `);` goes with the one above it, or at the top with the first.
        above = next((row + 1 for row in new if row + 1 in come), 0)
        for row in new:
            if row + 1 in come:
                above = row + 1
            elif above in added and after.rows[row].strip():
                added.add(row + 1)
    return added, gone


def _pieces(text: Text, rows: range) -> range:
    return range(
        bisect_left(text.numbers, rows.start + 1), bisect_left(text.numbers, rows.stop + 1)
    )


def _span(text: Text, rows: range) -> tuple[int, int]:
    pieces = _pieces(text, rows)
    return text.starts[pieces.start], text.starts[pieces.stop]


def _without_layout(before: Text, after: Text, hunks: list[Hunk]) -> list[Hunk]:
    spans = [(*_span(before, old), *_span(after, new)) for old, new in hunks]
    left, first = [], 0
    while first < len(hunks):
        a, _, b, _ = spans[first]
        for last, (_, y, _, z) in enumerate(spans[first : first + _MOST_JOINED], first):
            if y - a == z - b and before.stream[a:y] == after.stream[b:z]:
                first = last
                break
        else:
            left.append(hunks[first])
        first += 1
    return left


def _kept(before: Text, after: Text, hunks: list[Hunk]) -> Iterator[tuple[range, range]]:
    """The pieces, old and new, of what the hunks only move or lay out anew.

    That is whole lines on both sides. So a line that was changed is new however it is wrapped.
    """
    taken = bytearray(b"\1" * len(after.stream))
    pieces: list[int] = []
    heads, tails = set[tuple[int, int]](), set[tuple[int, int]]()
    for old, new in hunks:
        start, end = _span(after, new)
        taken[start:end] = bytes(end - start)
        if own := _pieces(before, old):
            heads.add((len(pieces), start))
            pieces += own
            tails.add((len(pieces), end))
    marks = [before.marks[at] for at in pieces]

    def is_kept(first: int, stop: int, offset: int) -> bool:
        size = tracing.weight_of(marks[first:stop])
        if size >= _TELLING or (first, offset) in heads or (stop, offset + size) in tails:
            return True
        return size >= _TELLING_IF_RARE and any(
            len(before.places[m]) == len(after.places.get(m, ())) == 1 for m in marks[first:stop]
        )

    seeds = [*heads, *((stop - 1, end - tracing.size_of(marks[stop - 1])) for stop, end in tails)]
    found = tracing.Finder(after, marks).align(marks, is_kept, taken, seeds)
    stretches: list[list[int]] = []
    for at in sorted(found):
        follows = at - 1 in found and pieces[at - 1] + 1 == pieces[at]
        if not (follows and found[at - 1] + tracing.size_of(marks[at - 1]) == found[at]):
            stretches.append([at, at])
        stretches[-1][1] = at + 1
    for first, stop in stretches:
        shift = found[first] - before.starts[pieces[first]]
        breaks = [
            (at, there)
            for at in range(pieces[first], pieces[stop - 1] + 2)
            if after.starts[there := after.piece_at(before.starts[at] + shift)]
            == before.starts[at] + shift
            and _starts_a_line(before, at)
            and _starts_a_line(after, there)
        ]
        if breaks and is_kept(first, stop, found[first]):
            yield range(breaks[0][0], breaks[-1][0]), range(breaks[0][1], breaks[-1][1])


def _starts_a_line(text: Text, piece: int) -> bool:
    return piece in (0, len(text.numbers)) or text.numbers[piece - 1] != text.numbers[piece]
