"""Finding cards without holding a whole log as objects. Use inside `transaction.reading()`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from learner import paths
from learner.record import cards, events, log
from learner.record.cards import Card
from learner.record.index import Index
from learner.record.jsonlines import entries_in


def every_card(index: Index) -> Iterator[Card]:
    """Oldest question first."""
    return _cards(index, entries_in(paths.data_file(events.NAME)))


def on_files(index: Index, names: Collection[str]) -> Iterator[Card]:
    """The cards anchored in files of these names, in any repository."""
    anchored = (
        entry
        for entry in entries_in(paths.data_file(cards.NAME), naming=names)
        if isinstance(anchor := entry.get("anchor"), dict) and str(anchor.get("file")) in names
    )
    return _cards(index, anchored)


def since(index: Index, name: str, offset: int) -> Iterator[Card]:
    """The cards that a log has mentioned past an offset."""
    return _cards(index, entries_in(paths.data_file(name), offset))


def _cards(index: Index, entries: Iterable[log.Entry]) -> Iterator[Card]:
    ids = dict.fromkeys(str(entry.get("id")) for entry in entries)
    return (card for card_id in ids if (card := index.card(card_id)))
