"""Which of the new lines around a hole are its answer.

A diff cannot say: a filled hole at the end of a file and a function added below it are one
change. Indentation and blank lines can, and where they cannot, nothing is guessed.
"""

from __future__ import annotations

import itertools
from difflib import SequenceMatcher

from learner.cuts.snapshot import Hole

_COMPARED = 400
_MOST_STARTS = 20


def within(
    lines: list[str], *, holes: list[Hole], cut: list[str], original: list[str], following: str
) -> range | None:
    """The answer among `lines`, which stand where `cut` stood; None if that is unclear."""
    if any(_changed_around_placeholder(hole, cut, lines) for hole in holes):
        return None
    marker = next((i for i, line in enumerate(lines) if line.strip() == holes[0].marker), None)
    floor = min(_indent(line) for line in original if line.strip())
    in_block = itertools.takewhile(lambda line: not line.strip() or _indent(line) >= floor, lines)
    starts = (i for i, line in enumerate(in_block) if line == original[0])
    for start in itertools.islice(starts, _MOST_STARTS):
        exact = range(start - (marker == start - 1), start + len(original))
        rest = lines[: exact.start] + lines[exact.stop :]
        if lines[start : exact.stop] == original and not any(h.line_in(rest) for h in holes):
            return exact
    written = [i for i in range(marker or 0, len(lines)) if lines[i].strip()]
    if not written:
        return range(len(lines))
    if floor == 0:
        chosen: list[int] | None = _likest_paragraphs(lines, written, original)
    else:
        chosen = _same_block(lines, written, original, floor)
    if chosen is None:
        return None
    if holes[-1].kind != "lines" and _indent(following) > _indent(cut[-1]):
        chosen = _without_body(lines, chosen, cut[-1])
    # Blank lines go with the answer, unless they set it apart from something that stays.
    start = 0 if marker is None and chosen[0] == written[0] else chosen[0]
    return range(start, len(lines) if chosen[-1] == written[-1] else chosen[-1] + 1)


def likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.strip()[:_COMPARED], other.strip()[:_COMPARED]).ratio()


def _changed_around_placeholder(hole: Hole, cut: list[str], lines: list[str]) -> bool:
    """Whether the hole is still empty but the rest of its line was edited, as by a rename."""
    if not hole.placeholder:
        return False
    was = next((line for line in cut if hole.placeholder in line), "")
    before, _, after = "".join(was.split()).partition(hole.placeholder)
    now = ["".join(line.split()) for line in lines if hole.placeholder in line]
    return any(not (line.startswith(before) and line.endswith(after)) for line in now)


def _same_block(
    lines: list[str], written: list[int], original: list[str], floor: int
) -> list[int] | None:
    """The lines up to the first that leaves the hole's block."""
    if len(written) == 1:
        return written
    # Deeper lines above the answer were added to the block that ends there.
    level = [i for i in written if _indent(lines[i]) <= _indent(original[0])]
    if level and _indent(lines[level[0]]) >= floor:
        written = [i for i in written if i >= level[0]]
    inside = list(itertools.takewhile(lambda i: _indent(lines[i]) >= floor, written))
    if not inside or _likest_paragraphs(lines, inside, original)[-1] != inside[-1]:
        return None
    return inside


def _likest_paragraphs(lines: list[str], written: list[int], original: list[str]) -> list[int]:
    """From the paragraph most like the original's first to the one most like its last."""
    paragraphs = _paragraphs(lines, written)
    wanted = _paragraphs(original, [i for i, line in enumerate(original) if line.strip()])

    def likest(model: list[int], first: int) -> int:
        text = "\n".join(original[i].strip() for i in model)
        return max(
            range(first, len(paragraphs)),
            key=lambda n: likeness(text, "\n".join(lines[i].strip() for i in paragraphs[n])),
        )

    if len(paragraphs) <= len(wanted):
        return written
    first = likest(wanted[0], 0)
    return [i for paragraph in paragraphs[first : likest(wanted[-1], first) + 1] for i in paragraph]


def _paragraphs(lines: list[str], written: list[int]) -> list[list[int]]:
    """Runs of lines. A blank line ends one, unless deeper lines follow it."""
    paragraphs: list[list[int]] = []
    for index in written:
        last = paragraphs[-1] if paragraphs else None
        if last and (index == last[-1] + 1 or _indent(lines[index]) > _indent(lines[last[0]])):
            last.append(index)
        else:
            paragraphs.append([index])
    return paragraphs


def _without_body(lines: list[str], chosen: list[int], header: str) -> list[int]:
    """For a hole in the head of a block, leave out the lines that were added to its body."""
    opener = header.rstrip()[-1:]
    level = [i for i in chosen if _indent(lines[i]) <= _indent(header)]
    for index in (i for i in chosen if level and i >= level[-1]):
        end = lines[index].rstrip()[-1]
        if end == opener if opener in ":{" else end not in "&|,\\(+-":
            return [i for i in chosen if i <= index]
    return chosen


def _indent(line: str) -> int:
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip())
