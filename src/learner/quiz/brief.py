"""What the model needs to ask one question, and nothing that answers it."""

from __future__ import annotations

from typing import NamedTuple

from learner import bundled
from learner.authorship.ranking import Pick
from learner.authorship.understanding import NEVER_ASKED
from learner.config.keys import LEVELS
from learner.config.layers import Config
from learner.git.repository import Repository
from learner.record import due
from learner.record.cards import Card
from learner.record.memory import WeakSpot
from learner.record.vocabulary import DEFAULT_LEVEL, one_line, shortened

# With the Stop's own line, an automatic question stays under 4 KB.
TEXT_BYTES = 3700
MOST_WEAK_SPOTS = 5
MOST_DUE = 2
MOST_PLACES = 60
_MOST_PLACES_IN_TEXT = 6
_MOST_LINES_OF_A_PLACE = 12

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


class Brief(NamedTuple):
    """`places` are best first. If `unchanged`, they are the report's, or the most `central`."""

    level: str | None
    mode: str
    style: str
    styles: list[str]
    places: list[Pick]
    weak_spots: list[WeakSpot]
    due: list[Card]
    unchanged: bool = False
    central: bool = False


def gather(
    repository: Repository, config: Config, places: list[Pick], mode: str, number: int
) -> Brief:
    """`number` counts the session's automatic questions, and varies their style."""
    places = places[:MOST_PLACES]
    can_cut = not config.coach and any(place.function for place in places)
    styles = [style for style in config.styles if can_cut or style != "fill"] or ["code"]
    rotation = [style for style in _ROTATION if style in styles]
    style = rotation[max(number - 1, 0) % len(rotation)]
    if mode == "synthesis":
        style = "architecture" if "architecture" in styles else "code"
    spots = due.open_weak_spots(repository)[:MOST_WEAK_SPOTS]
    cards = due.cards_in(repository, {place.file for place in places}, MOST_DUE)
    return Brief(config.level, mode, style, styles, places, spots, cards)


def as_object(brief: Brief) -> dict[str, object]:
    return {
        "level": brief.level,
        "mode": brief.mode,
        "style": brief.style,
        "styles": brief.styles,
        "files": list(dict.fromkeys(place.file for place in brief.places)),
        "places": [
            place.where
            | {"reason": place.reason, "changed": place.changed, "removed": place.removed}
            for place in brief.places
        ],
        "answered": [p.where | {"state": p.state} for p in brief.places if p.state != NEVER_ASKED],
        "unchanged": brief.unchanged,
        "central": brief.central,
        "weak_spots": [spot._asdict() for spot in brief.weak_spots],
        "due": [{"id": card.id, "files": card.files, "prompt": card.prompt} for card in brief.due],
    }


def as_text(brief: Brief) -> str:
    """The guide and then the facts. The client shows the first lines, so no concept is there."""
    if not brief.places:
        return "Nothing here has changed in a way that is worth a question. Say so in one line."
    level = brief.level or DEFAULT_LEVEL
    head = [
        bundled.text("skills/learner/references/question.md"),
        f"Level: {LEVELS[level]}. Aim at {_AIMS[level]}.",
        f"Mode: {brief.mode} ({_MODE_AIMS[brief.mode]}).",
        f"Style: {brief.style} ({_STYLE_AIMS[brief.style]}). Allowed: {', '.join(brief.styles)}.",
    ]
    room = TEXT_BYTES - _size(head)
    cards = [f"{c.id}, last asked as: {_brief(c.prompt, 120)}" for c in brief.due]
    spots = [_brief(spot.concept, 300) for spot in brief.weak_spots]
    known = _fitted("Weak spots", spots, room // 4) + _fitted("Due again", cards, room // 4)
    room -= _size(known)
    title = "No changes, so use these, not yet shown understood" if brief.unchanged else "Places"
    title = "No changes, so use these, the most central functions" if brief.central else title
    rows = list(map(_row, brief.places))
    most = min(room, max(room * 3 // 5, _size(rows[:1]) + 100))
    places = _fitted(f"{title} (best first)", rows, most, _MOST_PLACES_IN_TEXT)
    return "\n".join([*head, *places, *known, *_changes(brief.places, room - _size(places))])


def _row(place: Pick) -> str:
    changed = place.changed
    is_whole = not place.diff or (not place.removed and place.first_line in changed)
    detail = "" if is_whole else f", changed at {_ranges(changed or [place.lines[0].at])}"
    return f"{place}{detail} ({place.reason})"


def _ranges(numbers: list[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number - runs[-1][-1] <= 2:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ",".join("-".join(map(str, run)) for run in runs[:5]) + "…" * (len(runs) > 5)


def _changes(places: list[Pick], room: int) -> list[str]:
    """The diffs of the best places that were not written from nothing, as far as they fit.

    The model can read what is there now, so where a diff is long, what was removed is kept.
    """
    kept: list[str] = []
    for place in places[:_MOST_PLACES_IN_TEXT]:
        if place.removed or (place.diff and place.first_line not in place.changed):
            whole = rows = _with_gaps(place)
            title = "The change in"
            if len(rows) > _MOST_LINES_OF_A_PLACE and place.removed:
                title, rows = "What was removed from", [f"-{row}" for row in place.removed]
            shown = [f"{title} {place}:", *(_brief(row, 120) for row in rows)]
            while len(shown) > _MOST_LINES_OF_A_PLACE + 1 or _size([*kept, *shown, "…"]) > room:
                if len(shown) <= 2:
                    return kept
                del shown[min(len(shown) - 1, _MOST_LINES_OF_A_PLACE + 1) :]
            kept += shown + ["…"] * (len(shown) <= len(whole))
    return kept


def _with_gaps(place: Pick) -> list[str]:
    """Changed lines that are not neighbours would read as other code than they are."""
    rows: list[str] = []
    above = {"+": 0, "-": 0}
    for line, row in zip(place.in_order, place.diff, strict=True):
        if 0 < above[row[0]] < line.number - 1:
            rows.append("⋮")
            above = {"+": 0, "-": 0}
        above[row[0]] = line.number
        rows.append(row)
    return rows


def _size(rows: list[str]) -> int:
    return sum(len(row.encode(errors="replace")) + 1 for row in rows)


def _brief(text: str, limit: int) -> str:
    return shortened(one_line(text), limit)


def _fitted(title: str, rows: list[str], room: int, most: int = MOST_WEAK_SPOTS) -> list[str]:
    """A titled list of as many rows as fit in `room` bytes."""
    kept: list[str] = []
    room -= len(title) + len(":\n- and 1000 more\n")
    for row in rows:
        size = len(row.encode(errors="replace")) + len("- \n")
        if size <= room and len(kept) < most:
            room -= size
            kept.append(f"- {row}")
    if len(kept) < len(rows):
        kept.append(f"- and {len(rows) - len(kept)} more")
    return [f"{title}:", *kept] if rows else []
