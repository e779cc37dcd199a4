"""The two logs merge by id and type. A long one is never held as objects all at once."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator

from learner import clock, files
from learner.record import cards, events, log
from learner.record.history import Row
from learner.record.vocabulary import cell

# Date, repository, domain, verdict, theme and note: all that an event shares with its row.
Likeness = str


class Union:
    """Our log and the remote's. What it tells of their answers is ready once `missing` ends."""

    def __init__(self, ours: bytes, path: str) -> None:
        self.added = 0
        self._only_ours = {_key(item): _likeness(item) for item in _entries(ours, path)}
        self._known = set(self._only_ours)
        self._shared: Counter[Likeness] = Counter()
        self._only_theirs: Counter[Likeness] = Counter()

    def missing(self, theirs: bytes, source: str) -> Iterator[log.Entry]:
        for item in _entries(theirs, source):
            key = _key(item)
            if key in self._only_ours:
                self._shared[self._only_ours.pop(key)] += 1
            elif key not in self._known:
                self._known.add(key)
                self._only_theirs[_likeness(item)] += 1
                self.added += 1
                yield item

    def answers(self) -> Answers:
        return Answers(self._shared, Counter(self._only_ours.values()), self._only_theirs)


class Answers:
    """How many answers of each likeness both logs hold, and how many only one does."""

    def __init__(
        self, shared: Counter[Likeness], ours: Counter[Likeness], theirs: Counter[Likeness]
    ) -> None:
        self._shared, self._ours, self._theirs = shared, ours, theirs
        self.of_cards: Answers | None = None

    def on_concept(self, row: Row) -> int:
        """How many cards of a row's day have its note as their concept, if cards travel."""
        return self.of_cards.total(_joined(row.date, row.note)) if self.of_cards else 0

    def likeness_of(self, row: Row) -> Likeness | None:
        """None for a row that no event stands behind, such as the coach's."""
        theme = "" if row.verdict == "skip" else row.theme
        # An event with no note leaves its concept in the row.
        for note in (row.note, ""):
            likeness = _joined(row.date, row.repo, row.domain, row.verdict, theme, note)
            if self.total(likeness):
                return likeness
        return None

    def total(self, likeness: Likeness) -> int:
        return self._shared[likeness] + self._ours[likeness] + self._theirs[likeness]

    def twins(self, likeness: Likeness) -> int:
        """The most answers that both machines can have given apart."""
        return min(self._ours[likeness], self._theirs[likeness])


def _entries(data: bytes, source: str) -> Iterator[log.Entry]:
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + files.MEGABYTE) + 1 or len(data)
        yield from log.parse(data[start:end], source)
        start = end


def _key(item: log.Entry) -> str:
    return f"{item['type']}\n{item['id']}"


def _likeness(item: log.Entry) -> Likeness:
    if item["type"] == cards.CLOSED:
        return sys.intern(_joined(clock.local_date(clock.parse(item["ts"])), item.get("concept")))
    closes = item["type"] in (events.ANSWERED, events.SKIPPED)
    if not closes or item["id"].startswith(events.IMPORTED_PREFIX):
        return ""
    verdict = item.get("verdict") if item["type"] == events.ANSWERED else "skip"
    date = clock.local_date(clock.parse(item["ts"]))
    repo, domain, theme, note = map(item.get, ("repo", "domain", "theme", "note"))
    return sys.intern(_joined(date, repo, domain, verdict, theme, note))


def _joined(*fields: object) -> Likeness:
    # A row holds only the start of a long note.
    return "|".join([cell(field)[:200] if isinstance(field, str) else "" for field in fields])
