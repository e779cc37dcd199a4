"""What a person wrote around the entries of a page, merged a paragraph at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from learner.record.markdown import Sheet, indent

# Finds the lines that are not notes: each one's index, and what it is known by on every machine.
Entries = Callable[[Sheet], dict[int, object]]


class Paragraph(NamedTuple):
    start: int
    lines: tuple[str, ...]

    @property
    def end(self) -> int:
        return self.start + len(self.lines)


def merge(base: str, ours: str, theirs: str, entries: Entries, *, deleting: bool) -> str:
    """Add their new paragraphs to ours. One that both sides changed stays in both versions."""
    before = paragraphs(base, entries)
    there = Sheet(theirs)
    their_entries = entries(there)
    offered = _paragraphs(there, their_entries)
    document = Sheet(ours)
    our_entries = entries(document)
    dropped = before - {paragraph.lines for paragraph in offered} if deleting else set()
    ends: dict[object, int] = {name: index + 1 for index, name in our_entries.items()}
    kept: set[str] = set()
    for paragraph in _paragraphs(document, our_entries):
        ends[paragraph.lines] = paragraph.end
        if paragraph.lines in dropped:
            document.lines[paragraph.start : paragraph.end] = [""] * len(paragraph.lines)
        else:
            kept.update(paragraph.lines)
    additions: dict[int, list[str]] = {}
    top, bottom = 0, len(document.lines)
    first_entry = min(their_entries, default=len(there.lines))
    for paragraph in offered:
        # Only what is indented goes among the entries, where a heading would change their meaning.
        if indent(paragraph.lines[0]) and paragraph.start - 1 in their_entries:
            place, block = ends.get(their_entries[paragraph.start - 1], bottom), paragraph.lines
        elif paragraph.start > first_entry:
            place, block = bottom, ("", *paragraph.lines)
        else:
            top = ends.get(paragraph.lines, top)
            place, block = top, ("", *paragraph.lines) if top else (*paragraph.lines, "")
        if paragraph.lines not in before and not kept.issuperset(paragraph.lines):
            additions.setdefault(place, []).extend(block)
    return "".join(
        "".join(f"{added}\n" for added in additions.get(index, [])) + line
        for index, line in enumerate([*document.lines, ""])
    )


def paragraphs(text: str, entries: Entries) -> set[tuple[str, ...]]:
    document = Sheet(text)
    return {paragraph.lines for paragraph in _paragraphs(document, entries(document))}


def _paragraphs(document: Sheet, entries: dict[int, object]) -> list[Paragraph]:
    # A blank line inside a code fence does not end a paragraph.
    breaks = [index for index, line in document.prose() if not line or index in entries]
    return [
        Paragraph(start + 1, tuple(line.rstrip("\n") for line in document.lines[start + 1 : end]))
        for start, end in zip([-1, *breaks], [*breaks, len(document.lines)], strict=True)
        if end > start + 1
    ]
