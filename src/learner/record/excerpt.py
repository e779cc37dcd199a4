"""The lines of code that a card shows, in a review and in an export."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from learner import textfile
from learner.git.repository import Repository
from learner.protected import is_secret
from learner.record import anchors, questions
from learner.record.anchors import Anchor, Location
from learner.record.cards import Card

NO_CODE = "none"
ELSEWHERE = "elsewhere"

_MOST_LINES = 60
_LONGEST_DOCSTRING = 3
_CONTEXT_LINES = 8


class Line(NamedTuple):
    """`left_out` counts the lines after this one that are not shown."""

    number: int
    text: str
    left_out: int


def of_card(card: Card, repository: Repository | None) -> tuple[str, list[Line]]:
    """A card's code as it is now, after its anchor's state, or NO_CODE, or ELSEWHERE."""
    anchor = card.anchor or Anchor(card.file)
    if not anchor.file or is_secret(os.path.basename(anchor.file)):
        return NO_CODE, []
    if repository is None:
        return ELSEWHERE, []
    source = questions.read_source(repository, anchor.file)
    location = anchors.locate(anchor, source)
    return location.state, _located(anchor, location, source or b"")


def _located(anchor: Anchor, location: Location, source: bytes) -> list[Line]:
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


def put_to_person(file: str, source: bytes, line: int, holes: Sequence[range] = ()) -> str:
    """The function around a line, for a card to keep, with a blank for each of the `holes`.

    They are ranges of the source's bytes in UTF-8, in order.
    """
    anchor = anchors.make(file, source, line, 0)
    found = anchors.locate(anchor, source)
    text = textfile.as_utf8(source)
    lines = text.splitlines(keepends=True)
    last_needed = max([line, *(len(text[: hole.stop].splitlines()) for hole in holes)])
    first, last = found.first_line, max(found.last_line, last_needed)
    if not anchor.function or last - first >= _MOST_LINES:
        first, last = max(line - _CONTEXT_LINES, 1), last_needed + _CONTEXT_LINES
    start, end = (sum(map(len, lines[:number])) for number in (first - 1, last))
    pieces = []
    for number, hole in enumerate(holes, 1):
        pieces += [text[start : hole.start], b"___%d___" % number if holes[1:] else b"______"]
        start = hole.stop
    code = b"".join([*pieces, text[start:end]]).decode(errors="replace")
    return textwrap.dedent(textfile.with_plain_newlines(code)).rstrip()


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
