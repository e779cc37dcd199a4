"""What the person has shown about each place in a file that holds an agent's lines."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from learner import textfile
from learner.authorship.attribution import Credit
from learner.record import anchors
from learner.record.anchors import Anchor
from learner.record.cards import Card

SHOWN = "shown"
FADING = "fading"
MISSED = "missed"
NEVER_ASKED = "never_asked"
STATES = (SHOWN, FADING, MISSED, NEVER_ASKED)

# Each agent's name, with its known lines and its likely ones.
Agents = tuple[tuple[str, int, int], ...]


class Place(NamedTuple):
    """A function; or with no `function`, a passage that was asked about, or the rest of the file.

    `lines` counts those known to be an agent's, and `likely_lines` the others of an agent's.
    `card` is the answer that decides the state, and `changed` says that it was about other code.
    `fades_at` is when a right answer on this very code falls due.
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
    likely_lines: int = 0
    agents: Agents = ()


class Span(NamedTuple):
    """A place as it is cached. `answer` is the id of its card, if it has one."""

    function: str
    first_line: int
    last_line: int
    answer: str = ""
    changed: bool = False
    lines: int = 0
    likely_lines: int = 0
    agents: Agents = ()


def spans_in(
    code: anchors.Code, credits: Mapping[int, Credit], answers: Iterable[tuple[str, Anchor]]
) -> list[Span]:
    """The places with credited lines. `answers` are cards' ids and anchors, oldest first."""
    functions = {
        f: Span(textfile.storable(f.name), f.first_line, f.last_line) for f in code.functions
    }
    passages: dict[tuple[int, int], Span] = {}
    for card, anchor in answers:
        if anchor.function:
            state, function = code.function_of(anchor)
            if function:
                functions[function] = _decided(functions[function], card, state)
        # A question on the whole file counts only where there is nothing smaller to ask about.
        elif anchor.fingerprint and (anchor.line or not functions):
            state, *rows = code.locate(anchor)
            if state != anchors.GONE:
                span = passages.pop((rows[0], rows[1]), Span("", rows[0], rows[1]))
                passages[rows[0], rows[1]] = _decided(span, card, state)
    # Later spans take their lines from earlier ones, as an inner function does from the outer.
    spans = [(s, s.first_line) for s in sorted(passages.values(), key=lambda s: not s.changed)]
    spans += [(span, code.start_of(function)) for function, span in functions.items()]
    numbers = sorted(credits)
    owners = dict.fromkeys(numbers, -1)
    for position, (span, first) in enumerate(spans):
        start, end = bisect_left(numbers, first), bisect_left(numbers, span.last_line + 1)
        owners.update(dict.fromkeys(numbers[start:end], position))
    held: dict[int, list[int]] = {}
    for number, position in owners.items():
        held.setdefault(position, []).append(number)
    rest = held.get(-1, [0])
    spans.append((Span("", rest[0], rest[-1]), 0))
    return [_counted(spans[at][0], [credits[n] for n in own]) for at, own in held.items()]


def place_of(file: str, span: Span, card: Card | None, fades_at: float, now: float) -> Place:
    state = NEVER_ASKED
    if card:
        state = MISSED if card.verdict != "ok" else SHOWN if now < fades_at else FADING
    where = file, span.function, span.first_line, span.last_line
    return Place(
        *where, span.lines, state, card, span.changed, fades_at, span.likely_lines, span.agents
    )


def lines_by_state(places: Iterable[Place], *, likely: bool = False) -> dict[str, int]:
    totals = dict.fromkeys(STATES, 0)
    for place in places:
        totals[place.state] += place.likely_lines if likely else place.lines
    return totals


def _decided(span: Span, card: str, state: str) -> Span:
    """The latest answer on this very code decides; without one, the latest on its earlier code."""
    changed = state == anchors.CHANGED
    return (
        span
        if changed and span.answer and not span.changed
        else span._replace(answer=card, changed=changed)
    )


def _counted(span: Span, credits: list[Credit]) -> Span:
    likely = sum(credit[0] for credit in credits)
    counts = Counter(credit[:2] for credit in credits)
    names = sorted({name for _, name in counts})
    agents = tuple((name, counts[False, name], counts[True, name]) for name in names)
    return span._replace(lines=len(credits) - likely, likely_lines=likely, agents=agents)
