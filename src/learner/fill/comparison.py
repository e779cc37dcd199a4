"""An attempt beside the original."""

from __future__ import annotations

import itertools
import textwrap
from difflib import unified_diff
from typing import NamedTuple

from learner import files
from learner.cuts.snapshot import Exercise
from learner.fill import whereabouts
from learner.fill.merge import LINE_LIMIT, Merge, Zone, part
from learner.session import state as sessions


class Pair(NamedTuple):
    """Holes on neighbouring lines. `original` is None where it is withheld."""

    line: int
    attempt: str
    original: str | None
    open: bool


class Comparison(NamedTuple):
    """`whole_file` is a diff, for when the answers cannot be told from the other edits."""

    pairs: list[Pair]
    whole_file: str


def compare(exercise: Exercise, *, reveal: bool) -> Comparison:
    """A model is not given the original of a hole that is still open, unless it says `reveal`."""
    withhold = bool(sessions.current()) and not reveal
    ended = not exercise.is_open
    attempt = _last_attempt(exercise) if ended else whereabouts.attempt_of(exercise)
    merge = Merge.of(exercise, attempt)
    pairs = [_pair(merge, zone, withhold=withhold and not ended) for zone in merge.zones]
    if not ended and any(pair.open and pair.original is not None for pair in pairs):
        exercise.revealed = True
        exercise.save()
    too_long = max(len(merge.original), len(merge.current)) > LINE_LIMIT
    if too_long or not merge.unclear() or any(pair.original is None for pair in pairs):
        return Comparison(pairs, "")
    before, now = ([line.rstrip("\r\n") for line in x] for x in (merge.original, merge.current))
    return Comparison(pairs, "\n".join(unified_diff(before, now, "original", "yours", lineterm="")))


def side_by_side(pair: Pair, width: int) -> list[str]:
    """Two columns where they fit, and one above the other where they do not."""
    original = "(not shown while the hole is open)" if pair.original is None else pair.original
    left, right = (text.expandtabs(4).split("\n") for text in (pair.attempt, original))
    column = max(len(line) for line in ["Yours", *left])
    if column + max(map(len, right)) + 5 > width:
        return ["  Yours", *(f"    {x}" for x in left), "  Original", *(f"    {x}" for x in right)]
    rows = itertools.zip_longest(["Yours", *left], ["Original", *right], fillvalue="")
    return [f"  {yours.ljust(column)} │ {theirs}".rstrip() for yours, theirs in rows]


def _pair(merge: Merge, zone: Zone, *, withhold: bool) -> Pair:
    is_open = any(hole.line_in(merge.current) for hole in zone.holes)
    original = None if withhold and is_open else _text(part(merge.original, zone.original))
    if zone.answer is None:
        return Pair(zone.cut.start + 1, "(mixed with other edits)", original, is_open)
    return Pair(zone.answer.start + 1, _text(part(merge.current, zone.answer)), original, is_open)


def _last_attempt(exercise: Exercise) -> bytes:
    names = [name for name in files.names_in(exercise.folder) if name.startswith("attempt-")]
    return exercise.stored(max(names, key=lambda name: (len(name), name), default="cut"))


def _text(lines: list[str]) -> str:
    return textwrap.dedent("\n".join(line.rstrip("\r\n") for line in lines))
