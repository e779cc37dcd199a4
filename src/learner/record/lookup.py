"""Finding cards without holding a whole log as objects. Use inside `transaction.reading()`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from learner import paths
from learner.record import events, log
from learner.record.cards import Card
from learner.record.index import Index
from learner.record.log import entries_in


def every_card(index: Index) -> Iterator[Card]:
    """Oldest question first."""
    return _cards(index, entries_in(paths.data_file(events.NAME)))


def since(index: Index, name: str, offset: int) -> Iterator[Card]:
    """The cards that a log has mentioned past an offset."""
    return _cards(index, entries_in(paths.data_file(name), offset))


def _cards(index: Index, entries: Iterable[log.Entry]) -> Iterator[Card]:
    ids = dict.fromkeys(str(entry.get("id")) for entry in entries)
    return (card for card_id in ids if (card := index.card(card_id)))
