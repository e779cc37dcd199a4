"""What the model needs to ask one question, and nothing that answers it."""

from __future__ import annotations

from bisect import bisect_left
from typing import NamedTuple

from learner import bundled
from learner.authorship import lines, share
from learner.authorship.understanding import FADING, MISSED, NEVER_ASKED, SHOWN
from learner.config.keys import LEVELS
from learner.config.layers import Config
from learner.git.repository import Repository
from learner.quiz.scope import Scope
from learner.record import due
from learner.record.cards import Card
from learner.record.memory import WeakSpot
from learner.record.vocabulary import DEFAULT_LEVEL, one_line, shortened
from learner.syntax.languages import language_of
from learner.textfile import storable

# With the Stop's own line, an automatic question stays under 4 KB.
TEXT_BYTES = 3700
MOST_WEAK_SPOTS = 5
MOST_DUE = 2
MOST_PLACES = 6

_AIMS = {
    "D": "what a line or a block is for, and the words for it; define any term that you use",
    "J": "what a function does with a given input, and why it lives where it does",
    "C": "edge cases, error paths, and how the work is split",
    "S": "trade-offs, alternatives, cost and coupling; be terse",
    "E": "invariants, failure modes and behaviour at scale; speak as a peer",
}
_STYLE_AIMS = {
    "code": "ask what the changed code does in a concrete case",
    "architecture": "ask where a responsibility belongs, or what another change would touch",
    "fill": "ask nothing yet: offer a fill-in exercise on one function below, in one line. "
    "Only after a yes, use the learner skill with `fill`",
}
_MODE_AIMS = {"granular": "one place", "synthesis": "how these files work together"}
_ROTATION = ("code", "architecture", "code", "fill", "code")
_PREFERENCE = {MISSED: 0, FADING: 1, NEVER_ASKED: 2, SHOWN: 3}


class Passage(NamedTuple):
    """A changed function, or with no `function` a run of changed lines."""

    file: str
    function: str
    first_line: int
    last_line: int

    def __str__(self) -> str:
        span = (
            f"{self.first_line}-{self.last_line}"
            if self.last_line > self.first_line
            else self.first_line
        )
        return f"{self.function} {span}".lstrip()


class Brief(NamedTuple):
    """`states` has the functions with an answer. If `unchanged`, the places are the report's."""

    level: str | None
    mode: str
    style: str
    styles: list[str]
    places: dict[str, list[Passage]]
    weak_spots: list[WeakSpot]
    due: list[Card]
    states: dict[Passage, str]
    unchanged: bool = False


def gather(repository: Repository, config: Config, scope: Scope, mode: str, number: int) -> Brief:
    """`number` counts the session's automatic questions, and varies their style."""
    states = {
        Passage(*place[:4]): place.state
        for place in share.places_of(repository, config, [f for f in scope if storable(f) == f])
        if place.function and place.card
    }

    def preference(place: Passage) -> int:
        return _PREFERENCE[states.get(place, NEVER_ASKED)]

    places = {}
    for file, numbers in scope.items():
        found = _places(repository, file, numbers)
        places[file] = sorted(found, key=lambda p: (not p.function, preference(p)))[:MOST_PLACES]
    best = {f: preference(p[0]) if p else _PREFERENCE[NEVER_ASKED] for f, p in places.items()}
    places = {file: places[file] for file in sorted(places, key=best.__getitem__)}
    can_cut = not config.coach and any(p.function for found in places.values() for p in found)
    styles = [style for style in config.styles if can_cut or style != "fill"] or ["code"]
    rotation = [style for style in _ROTATION if style in styles]
    style = rotation[max(number - 1, 0) % len(rotation)]
    if mode == "synthesis":
        style = "architecture" if "architecture" in styles else "code"
    spots = due.open_weak_spots(repository)[:MOST_WEAK_SPOTS]
    cards = due.cards_in(repository, scope, MOST_DUE)
    return Brief(config.level, mode, style, styles, places, spots, cards, states)


def as_object(brief: Brief) -> dict[str, object]:
    return {
        "level": brief.level,
        "mode": brief.mode,
        "style": brief.style,
        "styles": brief.styles,
        "files": list(brief.places),
        "places": [place._asdict() for found in brief.places.values() for place in found],
        "answered": [
            place._asdict() | {"state": brief.states[place]}
            for found in brief.places.values()
            for place in found
            if place in brief.states
        ],
        "unchanged": brief.unchanged,
        "weak_spots": [spot._asdict() for spot in brief.weak_spots],
        "due": [{"id": card.id, "files": card.files, "prompt": card.prompt} for card in brief.due],
    }


def as_text(brief: Brief) -> str:
    """The guide and then the facts. The client shows the first lines, so no concept is there."""
    if not brief.places:
        return "Nothing here has changed, so there is nothing to ask about. Say so in one line."
    level = brief.level or DEFAULT_LEVEL
    head = [
        bundled.text("skills/learner/references/question.md"),
        f"Level: {LEVELS[level]}. Aim at {_AIMS[level]}.",
        f"Mode: {brief.mode} ({_MODE_AIMS[brief.mode]}).",
        f"Style: {brief.style} ({_STYLE_AIMS[brief.style]}). Allowed: {', '.join(brief.styles)}.",
    ]
    room = TEXT_BYTES - len("\n".join(head).encode())
    cards = [f"{c.id}, last asked as: {_brief(c.prompt, 120)}" for c in brief.due]
    due_rows = _fitted("Due again", cards, room // 4)
    spot_rows = _fitted("Weak spots", [_brief(s.concept, 300) for s in brief.weak_spots], room // 3)
    room -= len("\n".join(["", *due_rows, *spot_rows]).encode())
    changed = [_row(file, found, brief.states) for file, found in brief.places.items()]
    title = "No changes, so use these, not yet shown understood" if brief.unchanged else "Places"
    place_rows = _fitted(f"{title} (function, lines; best first)", changed, room)
    return "\n".join([*head, *place_rows, *spot_rows, *due_rows])


def _row(file: str, places: list[Passage], states: dict[Passage, str]) -> str:
    listed = ", ".join(f"{p} ({states[p]})" if p in states else str(p) for p in places)
    return f"{file if file.isprintable() else ascii(file)}: {listed}".rstrip(": ")


def _brief(text: str, limit: int) -> str:
    return shortened(one_line(text), limit)


def _fitted(title: str, rows: list[str], room: int) -> list[str]:
    """A titled list of as many rows as fit in `room` bytes."""
    kept = []
    room -= len(title) + len(":\n- and 1000 more\n")
    for row in rows:
        size = len(row.encode(errors="replace")) + len("- \n")
        if size <= room:
            room -= size
            kept.append(f"- {row}")
    if len(kept) < len(rows):
        kept.append(f"- and {len(rows) - len(kept)} more")
    return [f"{title}:", *kept] if rows else []


def _places(repository: Repository, file: str, numbers: list[int]) -> list[Passage]:
    """The functions with the most changed lines, then the longest runs outside any function."""
    if file.endswith(".ipynb") or not numbers:
        return []
    source = (lines.read_source(repository.absolute(file)) or "").encode(errors="replace")
    owners: dict[int, Passage] = {}
    if language_of(file, source):
        from learner.syntax.functions import functions_in

        # An inner function comes after the one around it, and takes its lines from that one.
        for f in functions_in(file, source):
            inside = numbers[
                bisect_left(numbers, f.first_line) : bisect_left(numbers, f.last_line + 1)
            ]
            owners.update(dict.fromkeys(inside, Passage(file, f.name, f.first_line, f.last_line)))
    weights: dict[Passage, int] = {}
    for place in owners.values():
        weights[place] = weights.get(place, 0) + 1
    runs: list[Passage] = []
    for number in (n for n in numbers if n not in owners):
        first = runs.pop().first_line if runs and number - runs[-1].last_line <= 2 else number
        runs.append(Passage(file, "", first, number))
    runs.sort(key=lambda run: run.first_line - run.last_line)
    return [*sorted(weights, key=lambda place: -weights[place]), *runs]
