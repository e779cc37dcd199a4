"""cards.jsonl holds what an event's schema cannot. A card is all that both logs say of one id."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from learner import clock
from learner.record import events, log
from learner.record.anchors import Anchor
from learner.record.memory import WeakSpot
from learner.record.vocabulary import (
    JUDGES,
    MODEL,
    PERSON,
    PROGRAM,
    VERDICTS,
    fold,
    one_line,
    shortened,
)

NAME = "cards.jsonl"
OPENED = "card.opened"
CLOSED = "card.closed"
RETIRED = "card.retired"
# A line of its own, so that sync can leave it out.
CODE = "card.code"
_CONCEPT_FROM_PROMPT = 120


class Card(NamedTuple):
    """Text that the logs lack is empty. `verdict` is ok, revisit, skip, or empty while open.

    An exercise's card keeps the `code` that was put to the person, and a drill's the `failure`.
    `repo` is the name that its project has in the record, and `filed_under` the one in the log.
    """

    id: str
    kind: str
    session: str
    repo: str
    root: str
    style: str
    domain: str
    files: tuple[str, ...]
    anchor: Anchor | None
    prompt: str
    choices: tuple[str, ...]
    review_of: str = ""
    self_graded: bool = False
    verdict: str = ""
    closed_at: float = 0.0
    theme: str = ""
    note: str = ""
    concept: str = ""
    expected: str = ""
    retired: bool = False
    judge: str = MODEL
    code: str = ""
    failure: str = ""
    project: str = ""
    filed_under: str = ""

    @property
    def subject(self) -> str:
        """The concept's name. Without one of its own, a card is about its theme."""
        return self.concept or self.theme or self.domain

    @property
    def file(self) -> str:
        return self.anchor.file if self.anchor else next(iter(self.files), "")

    @property
    def home(self) -> str:
        """Its folder and project in one value, for the functions of `due`. Empty if it has none."""
        return f"{self.root}\n{self.project}" if self.root else ""

    @property
    def is_exercise(self) -> bool:
        """Whether the code as it stands is the answer."""
        return self.kind in ("fill", "drill") or self.style == "fill"

    @property
    def whereabouts(self) -> str:
        function = self.anchor.function if self.anchor else ""
        return " · ".join(filter(None, (self.repo, self.file, function)))

    @property
    def key(self) -> str:
        """What the cards on one concept share."""
        if self.concept:
            return concept_key(self.repo, self.concept)
        return theme_key(self.domain, self.theme)


def concept_key(repo: str, concept: str) -> str:
    return "\n".join(("concept", *WeakSpot("", repo, concept, "").key))


def theme_key(domain: str, theme: str) -> str:
    return f"theme\n{fold(domain)}\n{fold(theme)}"


def concept_from(prompt: str) -> str:
    """What an answer with neither a concept nor a theme is about."""
    return shortened(one_line(prompt), _CONCEPT_FROM_PROMPT)


def from_entries(card_id: str, by_type: Mapping[str, log.Entry]) -> Card | None:
    """None if no event asked, answered or skipped it."""
    asked, opened, closed = (by_type.get(type_, {}) for type_ in (events.ASKED, OPENED, CLOSED))
    answered = by_type.get(events.ANSWERED, {})
    outcome = answered or by_type.get(events.SKIPPED, {})
    if not asked and not outcome:
        return None
    verdict = "skip" if outcome else ""
    if answered:
        verdict = answered["verdict"] if answered.get("verdict") in VERDICTS else "revisit"
    facts = asked | {name: value for name, value in outcome.items() if value}
    style = _text(facts, "style")
    prompt = _text(opened, "prompt") or _text(asked, "prompt")
    theme = _text(outcome, "theme") or _text(closed, "theme")
    concept = _text(closed, "concept")
    if answered and not (closed or theme):
        # Its card stayed on another machine. Exercises and drills seldom have a theme to go by.
        concept = concept_from(prompt)
    kind = _text(opened, "kind") or ("fill" if style == "fill" else "quiz")
    self_graded = opened.get("self_graded") is True
    # Older cards do not name their judge.
    implied = PERSON if self_graded else PROGRAM if kind in ("fill", "drill") else MODEL
    return Card(
        id=card_id,
        kind=kind,
        session=_text(asked, "session"),
        repo=_text(facts, "repo"),
        root=_text(asked, "root"),
        style=style,
        domain=_text(facts, "domain"),
        files=_texts(asked, "files"),
        anchor=_anchor(closed.get("anchor") or opened.get("anchor") or asked.get("anchor")),
        prompt=prompt,
        choices=_texts(opened, "choices"),
        review_of=_text(opened, "review_of"),
        self_graded=self_graded,
        verdict=verdict,
        closed_at=_moment(outcome),
        theme=theme,
        note=_text(outcome, "note"),
        concept=concept,
        expected=_text(closed, "expected"),
        retired=RETIRED in by_type,
        project=_text(opened, "project"),
        filed_under=_text(facts, "repo"),
        judge=closed["judge"] if closed.get("judge") in JUDGES else implied,
        code=_text(by_type.get(CODE, {}), "code"),
        failure=_text(by_type.get(CODE, {}), "failure"),
    )


def _text(entry: log.Entry, field: str) -> str:
    value = entry.get(field)
    return value if isinstance(value, str) else ""


def _texts(entry: log.Entry, field: str) -> tuple[str, ...]:
    value = entry.get(field)
    return tuple(item for item in value if isinstance(item, str)) if isinstance(value, list) else ()


def _count(entry: log.Entry, field: str) -> int:
    value = entry.get(field)
    return max(0, value) if isinstance(value, int) else 0


def _moment(entry: log.Entry) -> float:
    return clock.parse(entry["ts"]) if entry else 0.0


def _anchor(stored: object) -> Anchor | None:
    if not isinstance(stored, dict) or not _text(stored, "file"):
        return None
    file, function, fingerprint = (_text(stored, f) for f in ("file", "function", "fingerprint"))
    anchor = Anchor(file, _count(stored, "line"), function, fingerprint, _count(stored, "size"))
    shape, marks = _text(stored, "shape"), _text(stored, "marks")
    return anchor._replace(shape=shape, marks=marks, has_twin=stored.get("has_twin") is True)
