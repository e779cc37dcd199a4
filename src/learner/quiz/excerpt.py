"""The lines of code that a review card shows."""

from __future__ import annotations

from typing import NamedTuple

from learner import textfile
from learner.record import anchors
from learner.record.anchors import Anchor, Location

_MOST_LINES = 60
_LONGEST_DOCSTRING = 3


class Line(NamedTuple):
    """`left_out` counts the lines after this one that are not shown."""

    number: int
    text: str
    left_out: int


def of(anchor: Anchor, location: Location, source: bytes) -> list[Line]:
    """The located code. A long docstring keeps only its first line."""
    if not location.first_line or "\0" in textfile.decode(source[:4096]):
        return []
    lines = anchors.lines_of(source)
    end = min(location.last_line, len(lines)) + 1
    docstring = _docstring(anchor, location, source)
    folded = docstring[1:] if len(docstring) > _LONGEST_DOCSTRING else range(0)
    numbers = [n for n in range(location.first_line, end) if n not in folded]
    if anchor.line in numbers[_MOST_LINES:]:
        numbers = numbers[numbers.index(anchor.line) - _MOST_LINES // 2 :]
    del numbers[_MOST_LINES:]
    return [
        Line(number, textfile.decode(lines[number - 1]).rstrip(), following - number - 1)
        for number, following in zip(numbers, [*numbers[1:], end], strict=False)
    ]


def _docstring(anchor: Anchor, location: Location, source: bytes) -> range:
    if not anchor.function:
        return range(0)
    from learner.syntax.functions import functions_in

    for function in functions_in(anchor.file, source):
        if function.first_line == location.first_line:
            first = function.body.named_children[:1]
            if first and [node.type for node in first[0].children] == ["string"]:
                return range(first[0].start_point[0] + 1, first[0].end_point[0] + 2)
    return range(0)
