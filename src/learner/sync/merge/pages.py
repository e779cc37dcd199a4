"""The three Markdown pages, each merged by its entries and then by its notes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from learner.sync.merge import libraries, notes, rows, spots, themes
from learner.sync.merge.logs import Answers

Facts = Callable[[str], dict[object, object]]


class Sides(NamedTuple):
    """Three versions of a page, with plain line ends. `base` is None if there is none.

    The shell edition drops other machines' notes, so after its push `deleting` is false.
    """

    base: str | None
    ours: str
    theirs: str
    deleting: bool = True


class Merged(NamedTuple):
    """`changed` counts the entries that were added, altered or removed."""

    text: str
    changed: int


class MergedRecap(NamedTuple):
    text: str
    themes: int
    rows: int
    near_duplicates: list[list[str]]


def memory(sides: Sides) -> Merged:
    text = spots.merge(sides.base or "", sides.ours, sides.theirs)
    return _finish(sides, text, spots.entries, spots.facts)


def libs(sides: Sides) -> Merged:
    text = libraries.merge(sides.base or "", sides.ours, sides.theirs)
    return _finish(sides, text, libraries.entries, libraries.facts)


def recap(sides: Sides, answers: Answers) -> MergedRecap:
    base, ours, theirs = map(rows.Table, (sides.base or "", sides.ours, sides.theirs))
    frames = Sides(base.frame, ours.frame, theirs.frame, sides.deleting)
    before = None if sides.base is None else base.lines
    new = rows.missing(before, ours.lines, theirs.lines, answers)
    ours.add(new)
    placed = themes.merge(base.frame, ours.frame, theirs.frame, ours.lines)
    ours.frame = _with_notes(frames, placed, themes.entries)
    adopt = (
        _is_untouched(sides)
        and _say_the_same(ours.frame, theirs.frame, themes.entries, themes.facts)
        and Counter(map(rows.key, ours.lines)) == Counter(map(rows.key, theirs.lines))
    )
    return MergedRecap(
        sides.theirs if adopt else str(ours),
        differences(themes.facts(frames.ours), themes.facts(ours.frame)),
        len(new),
        themes.near_duplicates(frames.ours, ours.frame),
    )


def differences(old: dict[object, object], new: dict[object, object]) -> int:
    return sum(1 for key in old.keys() | new.keys() if old.get(key) != new.get(key))


def _finish(sides: Sides, text: str, entries: notes.Entries, facts: Facts) -> Merged:
    text = _with_notes(sides, text, entries)
    if _is_untouched(sides) and _say_the_same(text, sides.theirs, entries, facts):
        text = sides.theirs
    return Merged(text, differences(facts(sides.ours), facts(text)))


def _with_notes(sides: Sides, text: str, entries: notes.Entries) -> str:
    return notes.merge(sides.base or "", text, sides.theirs, entries, deleting=sides.deleting)


def _is_untouched(sides: Sides) -> bool:
    """Such a page takes their order and layout too, so that machines end with the same bytes."""
    return sides.ours == (sides.base or "")


def _say_the_same(ours: str, theirs: str, entries: notes.Entries, facts: Facts) -> bool:
    our_notes, their_notes = (
        {line for paragraph in notes.paragraphs(text, entries) for line in paragraph}
        for text in (ours, theirs)
    )
    return facts(ours) == facts(theirs) and our_notes <= their_notes
