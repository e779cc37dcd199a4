"""Asking the map. `status`, the report and a review read one cached assessment, and so agree."""

from __future__ import annotations

import io
import marshal
import os
import struct
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from learner import __version__, clock, files, paths
from learner.authorship import ledger, lines
from learner.config.layers import Config
from learner.errors import LearnerError
from learner.git import identity, listing
from learner.git.repository import Repository
from learner.record import cards, events, log, transaction

if TYPE_CHECKING:
    from learner.authorship.assessment import Assessment
    from learner.authorship.attribution import Credit
    from learner.authorship.understanding import Place
    from learner.record.cards import Card

_LAYOUT = 6


class Share(NamedTuple):
    """An agent's lines that are still there and those that count as shown: known, then likely."""

    lines: int
    shown: int
    likely_lines: int = 0
    likely_shown: int = 0

    @property
    def percent(self) -> int | None:
        """Of the known lines. Rounded to the nearest, but 0 only for none and 100 only for all."""
        if not self.lines:
            return None
        nearest = (200 * self.shown + self.lines) // (2 * self.lines)
        return min(max(nearest, int(self.shown > 0)), 100 - int(self.shown < self.lines))


def current(repository: Repository, config: Config) -> Share:
    if not ledger.exists(repository):
        return Share(0, 0)
    known, likely, shown = _Cache(repository, config, totals_only=True).totals
    now = clock.now()
    holding = [row for row in struct.iter_unpack("3d", shown) if now < row[0]]
    holds = [int(sum([row[column] for row in holding])) for column in (1, 2)]
    return Share(known, holds[0], likely, holds[1])


def all_places(repository: Repository, config: Config) -> list[Place]:
    return places_of(repository, config, None)


def places_of(repository: Repository, config: Config, names: Collection[str] | None) -> list[Place]:
    if not ledger.exists(repository):
        return []
    from learner.authorship.understanding import place_of

    found = _Cache(repository, config).assessment()
    spans = [(f, s) for f in (found.files() if names is None else names) for s in found.spans(f)]
    answers, now = _cards([span.answer for _, span in spans if span.answer]), clock.now()
    return [
        place_of(file, span, answers.get(span.answer), found.fades_at(span), now)
        for file, span in spans
    ]


def agents_lines(repository: Repository, config: Config) -> dict[str, Collection[int]]:
    """For each file, the lines that an agent is known or likely to have written."""
    return dict(_credits(repository, config))


def sources(repository: Repository, config: Config) -> dict[str, tuple[int, int]]:
    """How many of the lines that stand are known, and how many likely, from each source."""
    counts: dict[str, list[int]] = {}
    for _, credits in _credits(repository, config):
        for likely, _, source in credits.values():
            counts.setdefault(source, [0, 0])[likely] += 1
    return {source: (known, likely) for source, (known, likely) in sorted(counts.items())}


def answers_in(
    repository: Repository, config: Config, names: Collection[str]
) -> dict[str, list[Card]]:
    """The latest graded cards on the code that is now in some files, whoever wrote it."""
    ids = {
        f: own for f, own in _Cache(repository, config).assessment().answers().items() if f in names
    }
    found = _cards([card for own in ids.values() for card in own])
    return {
        file: [_in(file, found[card]) for card in own if card in found] for file, own in ids.items()
    }


def followed(repository: Repository, config: Config, asked: list[Card]) -> list[Card]:
    """These cards, each with its anchor in the file that its code has moved to."""
    if config.disabled or not any(card.anchor for card in asked):
        return asked
    found = _Cache(repository, config).assessment()
    return [_in(found.file_of(card.anchor), card) if card.anchor else card for card in asked]


class _Cache:
    """Its file has the totals first, and `status` reads no further while nothing has changed."""

    def __init__(
        self, repository: Repository, config: Config, *, totals_only: bool = False
    ) -> None:
        self._repository, self._config = repository, config
        name = lines.fingerprint(os.fsencode(f"{paths.data_dir()}\0{repository.root}"))
        self._path = f"{paths.cache_dir()}/shares/{name}"
        self._assessment: Assessment | None = None
        project = identity.of(repository)
        self._basis = (__version__, _LAYOUT, config.untrackGlobs, project.id, project.former)
        ledgers = [ledger.path_of(repository), *ledger.earlier_paths(repository)]
        self._logs = [*map(paths.data_file, (events.NAME, cards.NAME)), *ledgers]
        with _opened(self._path) as file:
            try:
                basis, seen, listed, unlisted, self.totals, sizes = marshal.load(file)
                is_whole = os.fstat(file.fileno()).st_size == file.tell() + sum(sizes)
            except (OSError, EOFError, ValueError, TypeError):
                basis, is_whole = None, False
            if basis != self._basis or not is_whole:
                seen, listed, unlisted, sizes = ([], None), [], [], []
            # Taken before anything is read, so that what arrives meanwhile is seen the next time.
            ends = [_end_of(path) for path in self._logs]
            stamps = listing.stamps(repository, listed)
            is_stale = seen != (ends, tree := self._sign_of(stamps, unlisted)) or tree is None
            self._parts = list(map(file.read, sizes)) if is_stale or not totals_only else []
        if is_stale:
            self._refresh(seen[0], ends, stamps)

    def assessment(self) -> Assessment:
        from learner.authorship.assessment import Assessment

        if self._assessment is None:
            # Each part is let go once it is loaded, so that the next can have its memory.
            stored = dict(marshal.loads(self._parts.pop(0)) for _ in range(len(self._parts)))
            self._assessment = Assessment(self._repository, self._config, stored)
        return self._assessment

    def _sign_of(self, stamps: dict[str, listing.Stamp], unlisted: list[str]) -> str | None:
        others = [listing.stamp_of(self._repository.absolute(file)) for file in unlisted]
        if None in others or None in stamps.values():
            return None
        head = identity.head_of(self._repository)
        return lines.fingerprint(marshal.dumps((sorted(stamps.items()), others, head), 2))

    def _refresh(
        self, before: list[Any], ends: list[Any], stamps: dict[str, listing.Stamp]
    ) -> None:
        found = self.assessment()
        if not before or not all(map(_has_only_grown, self._logs[:2], before)):
            found.read_answers(None)
        elif before[:2] != ends[:2]:
            found.read_answers([end[0] for end in before[:2]])
        found.derive(stamps)
        self.totals = found.totals()
        unlisted = found.stored["unlisted"]
        seen = (ends, self._sign_of(stamps, unlisted))
        # In parts, because growing and joining one block of megabytes takes twice as long.
        parts = list(map(marshal.dumps, found.stored.items()))
        sizes = list(map(len, parts))
        head = marshal.dumps((self._basis, seen, list(stamps), unlisted, self.totals, sizes))
        try:
            files.write(self._path, [head, *parts], private=True, durable=False)
        except LearnerError:
            return  # On a full or read-only disk the map is still right, only slower.


def _opened(path: str) -> BinaryIO:
    try:
        return open(path, "rb") if os.path.isfile(path) else io.BytesIO()
    except OSError:
        return io.BytesIO()


def _credits(repository: Repository, config: Config) -> Iterator[tuple[str, dict[int, Credit]]]:
    if ledger.exists(repository):
        found = _Cache(repository, config).assessment()
        yield from ((file, found.credits(file)) for file in found.files())


def _cards(ids: list[str]) -> dict[str, Card]:
    if not ids:
        return {}
    from learner.record.index import Index

    with transaction.reading():
        index = Index()
        return {card.id: card for card in map(index.card, ids) if card}


def _in(file: str, card: Card) -> Card:
    return card._replace(anchor=card.anchor and card.anchor._replace(file=file))


def _end_of(path: str) -> list[Any]:
    """A log's size, and a fingerprint of its last bytes."""
    size = os.path.getsize(path) if os.path.isfile(path) else 0
    return [size, _tail(path, size)]


def _has_only_grown(path: str, end: list[Any]) -> bool:
    return bool(_tail(path, end[0]) == end[1])


def _tail(path: str, size: int) -> str:
    return lines.fingerprint(log.tail(path, size) if size else b"")
