"""Making an edit again on a text that someone else has changed meanwhile."""

from __future__ import annotations

from difflib import SequenceMatcher

from learner.record.markdown import Document


def replay(before: str, after: str, *, onto: str) -> str:
    """Carry the lines that `after` added and removed over to `onto`, which loses no other line."""
    document = Document(onto)
    base, ours = before.splitlines(), after.splitlines()
    place = {
        start + offset: target + offset
        for start, target, size in SequenceMatcher(
            None, base, onto.splitlines()
        ).get_matching_blocks()
        for offset in range(size)
    }
    # From the end, so that the places still to be used do not shift.
    for tag, start, end, first, last in reversed(SequenceMatcher(None, base, ours).get_opcodes()):
        if tag == "equal":
            continue
        above = next((place[line] for line in range(end - 1, -1, -1) if line in place), -1)
        document.insert(above + 1, ours[first:last])
        for line in range(start, end):
            if line in place:
                document.lines[place[line]] = ""
    return str(document)
