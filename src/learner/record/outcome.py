"""What a verdict does to the record: its event and card, its weak spot, its theme and its row."""

from __future__ import annotations

from typing import NamedTuple

from learner import clock
from learner.config.keys import STYLES
from learner.git.repository import Repository
from learner.record import beta, cards, events, history, log, memory, recap, weak_spots
from learner.record.anchors import Anchor
from learner.record.cards import Card
from learner.record.index import Index
from learner.record.memory import WeakSpot
from learner.record.transaction import Transaction
from learner.record.vocabulary import PERSON, cell, fold, shortened

_NOTE_IN_ROW = 300


class Outcome(NamedTuple):
    """The card as it was stored, and the weak spot that it opened, kept open or closed."""

    card: Card
    opened: WeakSpot | None
    closed: WeakSpot | None
    mastered: bool


def record(
    change: Transaction,
    index: Index,
    card: Card,
    repository: Repository | None,
    *,
    weak_spot: str = "",
    anchor: Anchor | None = None,
) -> Outcome:
    spots = weak_spots.read(repository) if weak_spot or card.verdict != "skip" else []
    tested = weak_spots.named(spots, card.repo, weak_spot) if weak_spot else []
    card = _completed(index, card, tested[0].concept if tested else "")
    tested = tested or weak_spots.on(spots, card.repo, card.subject)
    date = clock.local_date(card.closed_at)
    opened = closed = None
    if card.verdict == "revisit":
        opened = tested[0] if tested else WeakSpot(card.domain, card.repo, card.subject, date)
        missed = [opened._replace(seen=date)]
        change.edit(memory.NAME, lambda text: memory.add(text, missed))
    elif tested and card.verdict == "ok":
        closed = tested[0]
        weak_spots.close(change, repository, tested)
    others = [spot for spot in spots if spot not in tested]
    clear = card.verdict == "ok" and bool(card.theme) and not _held_back(index, card, others)
    domain = None
    if not _is_own_word(card):
        domain = _move_beta_theme(change, repository, card, mastered=clear)
    earned = clear and bool(closed or domain or _was_right_before(index, card))
    card, mastered = _update_recap(change, card, domain or card.domain, clear=clear, earned=earned)
    log_result(change, card, anchor)
    return Outcome(card, opened, closed, mastered)


def _completed(index: Index, card: Card, tested: str) -> Card:
    """Fill in what the caller left out, so that the card joins the right concept."""
    card = card._replace(domain=card.domain or "Code")
    reviewed = index.card(card.review_of) if card.review_of else None
    if reviewed and not tested:
        # The schedule that made it due must move, however the concept was worded this time.
        card = card._replace(
            concept=reviewed.concept,
            domain=reviewed.domain or card.domain,
            repo=reviewed.repo or card.repo,
        )
        if not reviewed.concept:
            return card._replace(theme=reviewed.theme)
    concept = tested or card.concept
    if concept and (earlier := index.concept_card(cards.theme_key(card.domain, concept))):
        return card._replace(concept="", theme=earlier.theme)
    if not concept and not card.theme and card.verdict != "skip":
        concept = cards.concept_from(card.prompt)
    card = card._replace(concept=concept)
    return card._replace(theme=card.theme or index.theme_of(card.key))


def _is_own_word(card: Card) -> bool:
    """Whether only the person says that they were right, which leaves the theme where it is."""
    return card.verdict == "ok" and card.judge == PERSON


def _held_back(index: Index, card: Card, spots: list[WeakSpot]) -> bool:
    """Whether another weak spot of the card's theme is still open."""
    theme = fold(card.theme)
    return any(
        fold(index.theme_of(cards.concept_key(spot.repo, spot.concept)) or spot.concept) == theme
        for spot in spots
    )


def _was_right_before(index: Index, card: Card) -> bool:
    return fold(card.theme) in map(fold, index.themes_lately_right())


def _update_recap(
    change: Transaction, card: Card, domain: str, *, clear: bool, earned: bool
) -> tuple[Card, bool]:
    """Returns the card with its theme as the recap spells it, and whether that is mastered.

    `clear` is a right answer that leaves its theme no weak spot. That masters a listed theme. A
    new one, which goes under `domain`, must also have `earned` it, and until then is not listed.
    """
    date = clock.local_date(card.closed_at)
    mastered = False

    def update(text: str) -> str:
        nonlocal card, mastered
        listed = recap.find(text, card.domain, card.theme) if card.theme else None
        if listed:
            card = card._replace(theme=listed.name)
        counts = card.verdict != "skip" and not _is_own_word(card)
        mastered = counts and (earned or (clear and listed is not None))
        if card.theme and counts and (mastered or not clear):
            theme = listed or recap.Theme(domain, cell(card.theme), mastered)
            text = recap.place(text, theme._replace(mastered=mastered))
        style = card.style if card.kind == "quiz" else card.kind
        note = shortened(card.note or card.concept, _NOTE_IN_ROW)
        row = history.Row(date, card.repo, card.domain, style, card.verdict, note, card.theme)
        return history.add(text, [row])

    change.edit(recap.NAME, update, leaving=history.middle)
    return card, mastered


def _move_beta_theme(
    change: Transaction, repository: Repository | None, card: Card, *, mastered: bool
) -> str | None:
    """Returns the domain that the project's own recap lists the theme under, if it does."""
    path = beta.path_of(repository, beta.RECAP) if card.theme else None
    listed = recap.find(change.read(path), card.domain, card.theme) if path else None
    if path and listed and card.verdict != "skip":
        moved = listed._replace(mastered=mastered)
        change.edit(path, lambda text: recap.place(text, moved))
    return listed.domain if listed else None


def log_result(change: Transaction, card: Card, anchor: Anchor | None) -> None:
    skipped = card.verdict == "skip"
    closed = log.optional(
        concept=card.concept,
        expected=card.expected,
        judge="" if skipped else card.judge,
        theme=card.theme if skipped else "",
        anchor=anchor and log.optional(**anchor._asdict()),
    )
    fields = log.optional(
        domain=card.domain, repo=card.repo, style=card.style if card.style in STYLES else ""
    )
    if not skipped:
        fields = {"verdict": card.verdict, **fields, "theme": card.theme or None}
        fields |= log.optional(note=card.note)
    type_ = events.SKIPPED if skipped else events.ANSWERED
    change.append(cards.NAME, [log.entry(cards.CLOSED, card.id, card.closed_at, **closed)])
    change.append(events.NAME, [log.entry(type_, card.id, card.closed_at, **fields)])
