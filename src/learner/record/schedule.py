"""When a concept is next due, from its answers alone."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import fsrs

DAY = 86400
# Nothing comes back sooner, so a fresher answer needs no scheduler to say that it is not due.
SHORTEST_INTERVAL = DAY
LONGEST_DAYS = 365


def due_after(results: Iterable[tuple[float, str]]) -> float:
    """`results` are times and verdicts, oldest first. A skip grades nothing, and waits a day."""
    from datetime import UTC, datetime

    import fsrs

    card = fsrs.Card(card_id=0)
    due = 0.0
    for moment, verdict in results:
        if verdict == "skip":
            due = max(due, moment + SHORTEST_INTERVAL)
            continue
        rating = fsrs.Rating.Good if verdict == "ok" else fsrs.Rating.Again
        card, _ = _scheduler().review_card(card, rating, datetime.fromtimestamp(moment, UTC))
        due = card.due.timestamp()
    return due


@cache
def _scheduler() -> fsrs.Scheduler:
    import fsrs

    # Steps of minutes suit a deck that is drilled, and fuzz would make two machines disagree.
    return fsrs.Scheduler(
        learning_steps=(), relearning_steps=(), maximum_interval=LONGEST_DAYS, enable_fuzzing=False
    )
