"""What the person has shown about each place in a file that holds lines of Claude's."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from learner import textfile
from learner.authorship import lines
from learner.record import anchors
from learner.record.cards import Card
from learner.syntax.languages import language_of

SHOWN = "shown"
FADING = "fading"
MISSED = "missed"
NEVER_ASKED = "never_asked"
STATES = (SHOWN, FADING, MISSED, NEVER_ASKED)

# Finding a passage that has moved costs a pass over its file.
MOST_PASSAGES = 30


class Place(NamedTuple):
    """A function; or with no `function`, a passage that was asked about, or the rest of the file.

    `lines` counts Claude's. `card` is the answer that decides the state, and `changed` says that
    it was about other code. `fades_at` is when a right answer on this very code falls due.
    """

    file: str
    function: str
    first_line: int
    last_line: int
    lines: int
    state: str = NEVER_ASKED
    card: Card | None = None
    changed: bool = False
    fades_at: float = 0.0


def places_in(
    file: str,
    text: str,
    counts: dict[str, int],
    cards: Iterable[Card],
    now: float,
    dues: Mapping[str, float],
) -> list[Place]:
    """`cards` are the file's graded ones, oldest first. `dues` is by their concepts' keys."""
    numbers = lines.numbers_of(counts, text)
    if not numbers:
        return []
    # A notebook's lines are numbered through its cells, and an anchor's through its JSON.
    anchored = [] if file.endswith(".ipynb") else [card for card in cards if card.anchor]
    source = textfile.encode(text)
    functions = _functions(file, source, anchored)
    spans = [*_outside(file, source, anchored, whole=not functions), *functions]
    owners = dict.fromkeys(numbers, -1)
    # Later spans take their lines from earlier ones, as an inner function does from the outer.
    for position, span in enumerate(spans):
        start, end = bisect_left(numbers, span.first_line), bisect_left(numbers, span.last_line + 1)
        owners.update(dict.fromkeys(numbers[start:end], position))
    if rest := [number for number, owner in owners.items() if owner < 0]:
        spans.append(Place(file, "", rest[0], rest[-1], 0))
    return [
        _judged(spans[position]._replace(lines=count), now, dues)
        for position, count in Counter(owners.values()).items()
    ]


def lines_by_state(places: Iterable[Place]) -> dict[str, int]:
    totals = dict.fromkeys(STATES, 0)
    for place in places:
        totals[place.state] += place.lines
    return totals


def _functions(file: str, source: bytes, cards: list[Card]) -> list[Place]:
    if language_of(file, source) is None:
        return []
    from learner.syntax.functions import functions_in

    source_lines = anchors.lines_of(source)
    functions = functions_in(file, source)
    marks = [anchors.fingerprint(anchors.code_of(f, source_lines)) for f in functions]
    names, present = {textfile.storable(f.name) for f in functions}, set(marks)
    # The latest card on the same code under its name; on that code in a class since renamed;
    # and on code of that name that is no longer here. Overloads share a name.
    same: dict[tuple[str, str], Card] = {}
    moved: dict[str, Card] = {}
    outdated: dict[str, Card] = {}
    for card in cards:
        if (anchor := card.anchor) and anchor.function:
            same[anchor.function, anchor.fingerprint] = card
            if anchor.function not in names:
                moved[anchor.fingerprint] = card
            elif anchor.fingerprint not in present:
                outdated[anchor.function] = card
    places = []
    for function, mark in zip(functions, marks, strict=True):
        name = textfile.storable(function.name)
        current = same.get((name, mark)) or moved.get(mark)
        place = Place(file, name, function.first_line, function.last_line, 0)
        old = None if current else outdated.get(name)
        places.append(place._replace(card=current or old, changed=old is not None))
    return places


def _outside(file: str, source: bytes, cards: list[Card], *, whole: bool) -> list[Place]:
    """The passages asked about. A question on the `whole` file counts only if that is allowed."""
    latest: dict[tuple[str, bool], tuple[anchors.Anchor, Card]] = {}
    for card in cards:
        anchor = card.anchor
        if anchor and anchor.fingerprint and not anchor.function and (anchor.line or whole):
            key = (anchor.fingerprint, bool(anchor.line))
            latest.pop(key, None)
            latest[key] = (anchor, card)
    places = []
    for anchor, card in list(latest.values())[-MOST_PASSAGES:]:
        found = anchors.locate(anchor, source)
        if found.state != anchors.GONE:
            place = Place(file, "", found.first_line, found.last_line, 0, card=card)
            places.append(place._replace(changed=found.state == anchors.CHANGED))
    return sorted(places, key=lambda place: not place.changed)


def _judged(place: Place, now: float, dues: Mapping[str, float]) -> Place:
    if place.card is None:
        return place
    if place.card.verdict != "ok":
        return place._replace(state=MISSED)
    if place.changed:
        return place._replace(state=FADING)
    fades_at = dues[place.card.key]
    return place._replace(state=SHOWN if now < fades_at else FADING, fades_at=fades_at)
