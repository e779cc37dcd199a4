"""The headline share, from a cache that assesses again only the files that something touched."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from learner import __version__, clock, files, paths
from learner.authorship import ledger, lines
from learner.config.layers import Config
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.record import cards, events, log

if TYPE_CHECKING:
    from learner.authorship.understanding import Place


class Share(NamedTuple):
    """Claude's lines that are still there, and those of them that count as shown."""

    lines: int
    shown: int

    @property
    def percent(self) -> int | None:
        """Rounded to the nearest, but 0 only for none and 100 only for all."""
        if not self.lines:
            return None
        nearest = (200 * self.shown + self.lines) // (2 * self.lines)
        return min(max(nearest, int(self.shown > 0)), 100 - int(self.shown < self.lines))


def current(repository: Repository, config: Config) -> Share:
    if not os.path.exists(ledger.path_of(repository)):
        return Share(0, 0)
    cache = _Cache(repository, config)
    cache.catch_up()
    return cache.share(clock.now())


def all_places(repository: Repository, config: Config) -> list[Place]:
    """Assess everything afresh. The cache takes the result, so that `status` agrees with it."""
    if not os.path.exists(ledger.path_of(repository)):
        return []
    return _Cache(repository, config).refresh(None)


def places_of(repository: Repository, config: Config, names: Collection[str]) -> list[Place]:
    """The places in some files, under any former names that the cache knows."""
    from learner.authorship import assessment

    found = assessment.of_files(repository, config, names, _Cache(repository, config).moved)
    return [place for name in names for place in found.places.get(name, ())]


class _Cache:
    """For each file: its signature, Claude's lines, and [lines, fades_at, concept] of the shown."""

    def __init__(self, repository: Repository, config: Config) -> None:
        self._repository, self._config = repository, config
        name = lines.fingerprint(os.fsencode(f"{paths.data_dir()}\0{repository.root}"))
        self._path = f"{paths.cache_dir()}/shares/{name}.json"
        self._logs = [ledger.path_of(repository), *map(paths.data_file, (events.NAME, cards.NAME))]
        # Taken before anything is read, so that what arrives meanwhile is seen the next time.
        self._ends = [_end_of(path) for path in self._logs]
        self._basis = [__version__, config.untrackGlobs]
        stored = self._load()
        self._seen: list[list[Any]] = stored.get("ends", [])
        self._files: dict[str, list[Any]] = stored.get("files", {})
        self.moved: dict[str, str] = stored.get("moved", {})

    def share(self, now: float) -> Share:
        rows = self._files.values()
        shown = sum(count for row in rows for count, fades_at, _ in row[2] if now < fades_at)
        return Share(sum(row[1] for row in rows), shown)

    def catch_up(self) -> None:
        if not self._seen or not all(map(_has_only_grown, self._logs, self._seen)):
            self.refresh(None)
            return
        root = self._repository.root
        touched = {f for f, row in self._files.items() if _signature(f"{root}/{f}") != row[0]}
        if self._seen[0] != self._ends[0]:
            touched.update(ledger.net_since(self._repository, self._seen[0][0]))
        if self._seen[1:] != self._ends[1:]:
            touched |= self._answered()
        if touched:
            self.refresh(touched)
        elif self._seen != self._ends:
            self._store()

    def refresh(self, only: set[str] | None) -> list[Place]:
        from learner.authorship import assessment

        absolute = self._repository.absolute
        before = {f: _signature(absolute(f)) for f in (self._files if only is None else only)}
        if only is None:
            self._files, self.moved = {}, {}
        found = assessment.of_files(self._repository, self._config, only, self.moved)
        self.moved = found.moved
        for file, places in found.places.items():
            shown = [
                [p.lines, p.fades_at, _concept(p.card.key)] for p in places if p.card and p.fades_at
            ]
            signature = before[file] if file in before else _signature(absolute(file))
            self._files[file] = [signature, sum(place.lines for place in places), shown]
        self._store()
        return [place for places in found.places.values() for place in places]

    def _answered(self) -> set[str]:
        """The files with a new answer, on their code or on a concept that keeps some shown."""
        from learner.record import transaction
        from learner.record.index import Index

        with transaction.reading():
            index = Index()
            new = [
                card
                for name, (offset, _) in zip((events.NAME, cards.NAME), self._seen[1:], strict=True)
                for card in index.cards_since(name, offset)
                if card.verdict
            ]
        concepts = {_concept(card.key) for card in new}
        return ({card.anchor.file for card in new if card.anchor} & self._files.keys()) | {
            file for file, row in self._files.items() if any(s[2] in concepts for s in row[2])
        }

    def _load(self) -> dict[str, Any]:
        try:
            stored = orjson.loads(files.read(self._path) or b"")
        except (LearnerError, ValueError):
            return {}
        return stored if isinstance(stored, dict) and stored.get("basis") == self._basis else {}

    def _store(self) -> None:
        data = {"basis": self._basis, "ends": self._ends, "files": self._files, "moved": self.moved}
        try:
            files.write(self._path, orjson.dumps(data), private=True, durable=False)
        except LearnerError:
            return  # On a full or read-only disk the share is still right, only slower.


def _signature(path: str) -> int:
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def _end_of(path: str) -> list[Any]:
    """A log's size, and a fingerprint of its last bytes."""
    size = os.path.getsize(path) if os.path.isfile(path) else 0
    return [size, _tail(path, size)]


def _has_only_grown(path: str, end: list[Any]) -> bool:
    return bool(_tail(path, end[0]) == end[1])


def _tail(path: str, size: int) -> str:
    return lines.fingerprint(log.tail(path, size) if size else b"")


def _concept(key: str) -> str:
    return lines.fingerprint(key.encode())
