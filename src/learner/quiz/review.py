"""Spaced review with no model: which cards are due, their code as it is now, and the grade."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from learner import clock
from learner.config import layers
from learner.config.keys import STYLES
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.record import (
    anchors,
    cards,
    due,
    events,
    excerpt,
    log,
    outcome,
    questions,
    schedule,
    weak_spots,
)
from learner.record.cards import Card
from learner.record.index import Index
from learner.record.transaction import reading, transaction
from learner.record.vocabulary import PERSON


class Item(NamedTuple):
    """A due card. `state` is as `excerpt.of_card` gives it.

    `repository` is where its `code` was found.
    """

    card: Card
    due: float
    repository: Repository | None
    state: str
    code: list[excerpt.Line]

    @property
    def question(self) -> str:
        return self.card.prompt or f"What do you know about {self.card.subject}?"


def due_items(here: Repository | None, *, only_here: bool, limit: int) -> tuple[list[Item], int]:
    """The first due cards, those of this repository and the longest overdue first; and how many."""
    with reading():
        index = Index()
        rows = index.due(clock.now())
        homes = {root: due.repository_at(root, here) for root in {row[2] for row in rows}}
        ours = {root for root, home in homes.items() if home and home is here}
        allowed = {root for root in (ours if only_here else homes) if _is_on(root, homes[root])}
        queue = sorted((row for row in rows if row[2] in allowed), key=lambda r: r[2] not in ours)
        first = [(index.card(card_id), at, homes[root]) for at, card_id, root in queue[:limit]]
    return [_item(card, at, home) for card, at, home in first if card], len(queue)


def _item(card: Card, at: float, home: Repository | None) -> Item:
    state, code = excerpt.of_card(card, home)
    if home and state in (anchors.CHANGED, anchors.GONE):
        from learner.authorship import share

        (card,) = share.followed(home, layers.load(home), [card])
        state, code = excerpt.of_card(card, home)
    return Item(card, at, home, state, code)


def next_due(here: Repository | None, *, only_here: bool) -> float | None:
    """When the next card returns, if any will."""

    @cache
    def wanted(root: str) -> bool:
        home = due.repository_at(root, here)
        return (not only_here or home is here) and _is_on(root, home)

    with reading():
        return Index().next_due(clock.now(), wanted)


def grade(item: Item, verdict: str) -> tuple[outcome.Outcome, int]:
    """Log a review as a new question with its answer. Also returns the days until the next."""
    now, old = clock.now(), item.card
    # The anchor stays as it was: grading oneself shows nothing about code that has since changed.
    card = old._replace(
        id=events.new_id(now),
        kind="review",
        session="",
        style=old.style if old.style in STYLES else STYLES[0],
        domain=old.domain or "Code",
        prompt=item.question,
        review_of=old.id,
        self_graded=True,
        verdict=verdict,
        closed_at=now,
        note="",
        judge=PERSON,
        code="",
        failure="",
    )
    with transaction() as change:
        index = Index()
        questions.log_asked(change, card, layers.load(item.repository).level)
        result = outcome.record(change, index, card, item.repository)
        results = sorted([*index.results(old.key), (now, verdict)], key=lambda each: each[0])
    return result, schedule.days_between(now, schedule.due_after(results))


def retire(card_id: str) -> Card:
    """Stop reviewing a card's concept and close its weak spot, until it is next answered."""
    with transaction() as change:
        index = Index()
        card = index.require(card_id)
        latest = index.latest(card.key) if card.verdict else None
        if latest is None:
            raise LearnerError(
                f"Question {card.id} is not scheduled for review.\n"
                "`learner review --list` shows the cards that are due."
            )
        if not latest.retired:
            change.append(cards.NAME, [log.entry(cards.RETIRED, latest.id, clock.now())])
        repository = due.repository_at(card.home, None)
        spots = weak_spots.on(weak_spots.read(repository), card.repo, card.subject)
        weak_spots.close(change, repository, spots)
    return card


def _is_on(root: str, repository: Repository | None) -> bool:
    config = layers.load(repository)
    return not config.disabled and not due.is_disabled(root, config)
