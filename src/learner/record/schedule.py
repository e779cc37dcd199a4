"""When a concept is next due, from its answers alone."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import fsrs

DAY = 86400
LONGEST_DAYS = 365


def due_after(results: Iterable[tuple[float, str]]) -> float:
    """The start of the day on which a concept is due. `results` are times and verdicts, in order.

    Only the day of an answer counts, on the person's calendar. A skip grades nothing, and waits
    for the next day.
    """
    import fsrs

    card = fsrs.Card(card_id=0)
    due = 0.0
    for moment, verdict in results:
        if verdict == "skip":
            due = max(due, next_day(moment))
            continue
        rating = fsrs.Rating.Good if verdict == "ok" else fsrs.Rating.Again
        # The scheduler counts whole 24 hours in UTC, where no clock change shortens a day.
        day = datetime.combine(date.fromtimestamp(moment), time(), UTC)
        card, _ = _scheduler().review_card(card, rating, day)
        due = _start_of(card.due.date())
    return due


def next_day(moment: float) -> float:
    """Nothing comes back sooner, so today's answer needs no scheduler to say that it is not due."""
    return _start_of(date.fromtimestamp(moment) + timedelta(days=1))


def days_between(earlier: float, later: float) -> int:
    return (date.fromtimestamp(later) - date.fromtimestamp(earlier)).days


def _start_of(day: date) -> float:
    return datetime.combine(day, time()).timestamp()


@cache
def _scheduler() -> fsrs.Scheduler:
    import fsrs

    # Steps of minutes suit a deck that is drilled, and fuzz would make two machines disagree.
    return fsrs.Scheduler(
        learning_steps=(), relearning_steps=(), maximum_interval=LONGEST_DAYS, enable_fuzzing=False
    )
