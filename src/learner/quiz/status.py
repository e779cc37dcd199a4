"""Where the person stands: weak spots, themes, what is due, and how the last days went."""

from __future__ import annotations

from typing import NamedTuple

from learner import clock
from learner.config.layers import Config
from learner.git.repository import Repository
from learner.record import beta, due, history, recap, schedule, transaction, weak_spots
from learner.record.index import Index
from learner.record.memory import WeakSpot
from learner.record.recap import Theme

RECENT_DAYS = 7


class Standing(NamedTuple):
    """`recent` counts the last days' results by verdict."""

    weak_spots: list[WeakSpot]
    themes: list[Theme]
    due: int
    due_here: int
    answered: int
    recent: dict[str, int]
    has_unimported_history: bool


def standing(repository: Repository | None, config: Config) -> Standing:
    if config.disabled:
        repository = None
    now = clock.now()
    with transaction.reading():
        index = Index()
        names = filter(None, (beta.path_of(repository, beta.RECAP), recap.NAME))
        recaps = [transaction.read(name, leaving=history.middle) for name in names]
        spots = weak_spots.read(repository)
        name = index.name_of(repository) if repository and spots else ""
        due_by_root = index.due_by_root(now)
        answered = index.count("ok") + index.count("revisit")
        since = now - RECENT_DAYS * schedule.DAY
        recent = {verdict: index.count_since(verdict, since) for verdict in history.MARKS}
        unlogged = not answered and not index.count("skip")
    return Standing(
        weak_spots=due.most_relevant_first(spots, name),
        themes=list({t.key: t for text in recaps for t in recap.themes(text)}.values()),
        due=sum(n for root, n in due_by_root.items() if not due.is_disabled(root, config)),
        due_here=sum(n for root, n in due_by_root.items() if due.is_here(root, repository)),
        answered=answered,
        recent=recent,
        has_unimported_history=unlogged and any(map(history.rows, recaps)),
    )
