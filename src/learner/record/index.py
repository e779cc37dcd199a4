"""A cache of both logs in SQLite, so that no command reads them whole.

It follows the logs by itself: it reads what was appended, and starts afresh when a log was
replaced or the cache is damaged. Use it only while holding the record's lock.
"""

from __future__ import annotations

import contextlib
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import orjson

from learner import files, paths
from learner.errors import LearnerError
from learner.git import identity
from learner.git.repository import Repository
from learner.record import cards, events, log, schedule
from learner.record.cards import Card
from learner.record.memory import tag
from learner.record.vocabulary import PERSON, fold
from learner.textfile import storable

NAME = "index-v4.sqlite3"
_EARLIER_NAMES = ("index-v1.sqlite3", "index-v2.sqlite3", "index-v3.sqlite3")

_LATELY = 1000
_CHUNK_BYTES = 4 * files.MEGABYTE
_SCHEMA = (
    "CREATE TABLE logs(name TEXT PRIMARY KEY, inode TEXT, modified INT, offset INT, tail BLOB)",
    "CREATE TABLE entries(id TEXT, type TEXT, body BLOB, UNIQUE(id, type))",
    # `worth` ranks the cards of one concept for showing.
    "CREATE TABLE results(id TEXT UNIQUE, concept TEXT, at REAL, verdict TEXT, theme TEXT,"
    " worth INT, retired INT, judge TEXT)",
    "CREATE INDEX results_by_concept ON results(concept, at)",
    "CREATE INDEX results_by_verdict ON results(verdict, at)",
    # SQLite counts rows by visiting each one.
    "CREATE TABLE totals(verdict TEXT PRIMARY KEY, count INT) WITHOUT ROWID",
    # Until `exact`, `due` is only the earliest time possible. It is null once retired.
    "CREATE TABLE concepts(key TEXT PRIMARY KEY, card TEXT, root TEXT, theme TEXT, due REAL,"
    " exact INT)",
    "CREATE INDEX concepts_by_root ON concepts(root, due)",
    "CREATE INDEX concepts_unscheduled ON concepts(due) WHERE NOT exact",
    # The name that the cards of each home go by: one for each project, and no two the same.
    "CREATE TABLE homes(home TEXT PRIMARY KEY, project TEXT, name TEXT)",
    "CREATE TABLE places(concept TEXT, file TEXT, PRIMARY KEY(concept, file)) WITHOUT ROWID",
    "CREATE INDEX places_by_file ON places(file)",
)


class Index:
    def __init__(self) -> None:
        self._path = paths.data_file(NAME)
        try:
            self._open(self._path)
        except (sqlite3.Error, OSError):
            self._start_afresh()

    def cards_since(self, name: str = events.NAME, offset: int = 0) -> Iterator[Card]:
        """The cards that a log mentions past an offset, oldest first, never all held at once."""
        entries = log.entries_in(paths.data_file(name), offset)
        ids = dict.fromkeys(str(entry.get("id")) for entry in entries)
        return (card for card_id in ids if (card := self.card(card_id)))

    def card(self, card_id: str) -> Card | None:
        return _card(self._query, card_id)

    def require(self, card_id: str) -> Card:
        card = self.card(storable(card_id))
        if card is None:
            raise LearnerError(
                f"No question has the id {card_id[:100]!r}.\n"
                "Use the id that `learner quiz ask` or `learner review --list` printed."
            )
        return card

    def concept_card(self, key: str) -> Card | None:
        """The card that stands for a concept: the latest one that can be reviewed best."""
        found = self._query("SELECT card FROM concepts WHERE key = ?", (key,))
        return self.card(found[0][0]) if found else None

    def theme_of(self, key: str) -> str:
        """The theme that a concept was last given."""
        found = self._query("SELECT theme FROM concepts WHERE key = ?", (key,))
        return found[0][0] if found else ""

    def latest(self, key: str) -> Card | None:
        found = self._query(
            "SELECT id FROM results WHERE concept = ? ORDER BY at DESC, rowid DESC LIMIT 1", (key,)
        )
        return self.card(found[0][0]) if found else None

    def results(self, key: str) -> list[tuple[float, str]]:
        return self._query(
            "SELECT at, verdict FROM results WHERE concept = ? ORDER BY at, rowid", (key,)
        )

    def name_of(self, repository: Repository) -> str:
        """What the record calls a project, even if it has been renamed or has a namesake."""
        return _name_for(self._query, identity.of(repository).id, storable(repository.name))

    def due_after_each(self, card_ids: Iterable[str]) -> dict[str, float]:
        """When each answer made its concept due, before any later one."""
        sql = "SELECT id, at, verdict FROM results WHERE concept = ? ORDER BY at, rowid"
        dues, latest = {}, {}
        for card in filter(None, map(self.card, card_ids)):
            rows = self._query(sql, (card.key,))
            ids = [row[0] for row in rows]
            if ids[-1:] == [card.id]:
                latest[card.id] = card.key
            else:
                earlier = rows[: ids.index(card.id)] if card.id in ids else []
                results = [*(row[1:] for row in earlier), (card.closed_at, card.verdict)]
                dues[card.id] = schedule.due_after(results)
        known = self.due_times(latest.values())
        return dues | {card_id: known[key] for card_id, key in latest.items()}

    def count(self, verdict: str) -> int:
        found = self._query("SELECT count FROM totals WHERE verdict = ?", (verdict,))
        return found[0][0] if found else 0

    def count_since(self, verdict: str, since: float) -> int:
        sql = "SELECT count(*) FROM results WHERE verdict = ? AND at >= ?"
        return int(self._query(sql, (verdict, since))[0][0])

    def themes_lately_right(self) -> list[str]:
        """Of the latest judged answers only, so that a long record costs no more."""
        latest = "SELECT theme, judge FROM results WHERE verdict = 'ok' ORDER BY at DESC LIMIT ?"
        sql = f"SELECT DISTINCT theme FROM ({latest}) WHERE judge != ?"
        return [row[0] for row in self._query(sql, (_LATELY, PERSON))]

    def next_due(self, now: float, wanted: Callable[[str], bool]) -> float | None:
        """When the first concept that is not yet due will be, among the roots that are wanted."""
        first = None
        sql = "SELECT due, exact, key, root FROM concepts WHERE due > ? ORDER BY due"
        for earliest, exact, key, root in self._query(sql, (now,)):
            if first is not None and earliest >= first:
                break
            if wanted(root):
                due = earliest if exact else schedule.due_after(self.results(key))
                first = min(due, first or due)
        return first

    def due_by_root(self, now: float) -> dict[str, int]:
        self._schedule(now)
        # Stepping from root to root is quicker than GROUP BY, which compares every row's path.
        sql = (
            "WITH RECURSIVE roots(name) AS (SELECT min(root) FROM concepts UNION ALL"
            " SELECT (SELECT min(root) FROM concepts WHERE root > name) FROM roots"
            " WHERE name IS NOT NULL)"
            " SELECT name, (SELECT count(*) FROM concepts WHERE root = name AND due <= ?)"
            " FROM roots"
        )
        return {root: count for root, count in self._query(sql, (now,)) if count}

    def due_times(self, keys: Iterable[str]) -> dict[str, float]:
        """When each concept is due, or would be if it were not retired."""
        sql = "SELECT due FROM concepts WHERE key = ? AND exact"
        known = {key: self._query(sql, (key,)) for key in keys}
        worked_out = self._work_out([key for key, found in known.items() if not found])
        return {key: found[0][0] for key, found in known.items() if found} | worked_out

    def due(self, now: float, file: str | None = None) -> list[tuple[float, str, str]]:
        """The due time, card id and root of each due concept, or of those in one file.

        The longest overdue come first, and of one day the newest, which fade the fastest.
        """
        self._schedule(now)
        sql = "SELECT due, card, root FROM concepts WHERE due <= ?"
        order = " ORDER BY due, card DESC"
        if file is None:
            return self._query(sql + order, (now,))
        within = " AND key IN (SELECT concept FROM places WHERE file = ?)"
        return self._query(sql + within + order, (now, file))

    def _schedule(self, now: float) -> None:
        waiting = self._query("SELECT key FROM concepts WHERE NOT exact AND due <= ?", (now,))
        self._work_out(key for (key,) in waiting)

    def _work_out(self, keys: Iterable[str]) -> dict[str, float]:
        """Run the scheduler, and keep its answers: even loading it is slow."""
        dues = {key: schedule.due_after(self.results(key)) for key in keys}
        sql = "UPDATE concepts SET due = ?2, exact = 1 WHERE key = ?1 AND due IS NOT NULL"
        try:
            with self._database:
                self._database.executemany(sql, dues.items())
        except sqlite3.Error:
            self._open(":memory:")
            self._database.executemany(sql, dues.items())
        return dues

    def _query(self, sql: str, values: Sequence[object]) -> list[Any]:
        try:
            return self._database.execute(sql, values).fetchall()
        except sqlite3.DatabaseError:
            self._start_afresh()
            return self._database.execute(sql, values).fetchall()

    def _start_afresh(self) -> None:
        try:
            files.remove(f"{self._path}-journal")
            files.remove(self._path)
            self._open(self._path)
        except (sqlite3.Error, OSError, LearnerError):
            # On a full or read-only disk the record can still be read, only more slowly.
            self._open(":memory:")

    def _open(self, path: str) -> None:
        if path == self._path and not os.path.exists(path):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
            for name in _EARLIER_NAMES:
                with contextlib.suppress(OSError):
                    os.remove(paths.data_file(name))
        self._database = sqlite3.connect(path)
        # The rollback journal still covers a kill. After a power cut, a cache may be lost.
        self._database.execute("PRAGMA synchronous = OFF")
        with self._database:
            self._database.execute("BEGIN")
            _Follower(self._database).catch_up()


class _StaleError(sqlite3.Error):
    """A log was replaced, not appended to."""


class _Follower:
    """Brings the tables up to the ends of the logs."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._ids: dict[str, None] = {}
        self._gained: Counter[str] = Counter()
        self._homes: set[str] = set()

    def catch_up(self) -> None:
        if not self._query("SELECT 1 FROM sqlite_master LIMIT 1", ()):
            for statement in _SCHEMA:
                self._database.execute(statement)
        for name in (events.NAME, cards.NAME):
            self._read(name)
        keys = {key for card_id in self._ids for key in self._note_result(card_id)}
        for key in keys:
            self._note_concept(key)
        self._database.executemany(
            "INSERT INTO totals VALUES (?1, ?2)"
            " ON CONFLICT(verdict) DO UPDATE SET count = count + ?2",
            self._gained.items(),
        )

    def _query(self, sql: str, values: Sequence[object]) -> list[Any]:
        return self._database.execute(sql, values).fetchall()

    def _read(self, name: str) -> None:
        path = paths.data_file(name)
        inode, modified, size = _identity(path)
        known = self._query("SELECT inode, modified, offset, tail FROM logs WHERE name = ?", [name])
        old_inode, old_modified, offset, tail = known[0] if known else ("", 0, 0, b"")
        if (inode, modified, size) == (old_inode, old_modified, offset):
            return
        if offset and (inode != old_inode or size <= offset or log.tail(path, offset) != tail):
            raise _StaleError
        while chunk := log.bytes_from(path, offset, _CHUNK_BYTES):
            whole = chunk[: chunk.rfind(b"\n") + 1]
            self._store(log.parse(chunk, path))
            if not whole and len(chunk) < _CHUNK_BYTES:
                # Another program may be in the middle of this line, so it is read again later.
                break
            offset += len(whole or chunk)
        row = (name, inode, modified, offset, log.tail(path, offset))
        self._query("REPLACE INTO logs VALUES (?, ?, ?, ?, ?)", row)

    def _store(self, entries: Iterable[log.Entry]) -> None:
        rows = []
        for entry in entries:
            try:
                rows.append((entry["id"], entry["type"], orjson.dumps(entry)))
            except orjson.JSONEncodeError:
                continue  # Nested deeper than any event is.
            # A question's place among those of one second is that of its answer.
            if entry["type"] in (events.ANSWERED, events.SKIPPED):
                self._ids.pop(entry["id"], None)
            self._ids[entry["id"]] = None
        self._database.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", rows)

    def _note_result(self, card_id: str) -> list[str]:
        """Returns the concepts that this changes."""
        card = _card(self._query, card_id)
        if card and card.home and card.home not in self._homes:
            self._note_home(card)
            card = _card(self._query, card_id)
        if not card or not card.verdict:
            return []
        old = self._query("SELECT concept, verdict FROM results WHERE id = ?", (card_id,))
        self._gained[card.verdict] += 1
        self._gained.subtract(verdict for _, verdict in old)
        key = card.key if _is_reviewable(card) else None
        worth = 0 if card.self_graded else 1 + 2 * bool(card.expected) + bool(card.prompt)
        its_standing = (card.retired, card.judge)
        self._query(
            "INSERT INTO results VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT(id) DO UPDATE"
            " SET concept = ?2, at = ?3, verdict = ?4, theme = ?5, worth = ?6, retired = ?7,"
            " judge = ?8",
            (card_id, key, card.closed_at, card.verdict, card.theme, worth, *its_standing),
        )
        return [each for each in (key, old[0][0] if old else None) if each]

    def _note_home(self, card: Card) -> None:
        self._homes.add(card.home)
        if self._query("SELECT 1 FROM homes WHERE home = ?", (card.home,)):
            return
        if project := identity.id_behind(card.root, card.project):
            # A worktree's folder is not the project's name.
            checkout = identity.checkout_of(project, card.root)
            is_linked = checkout and checkout.root == card.root != checkout.main_root
            name = os.path.basename(checkout.main_root) if checkout and is_linked else card.repo
            row = (card.home, project, _name_for(self._query, project, storable(name)))
            self._query("INSERT INTO homes VALUES (?, ?, ?)", row)

    def _note_concept(self, key: str) -> None:
        self._query("DELETE FROM places WHERE concept = ?", (key,))
        shown, theme, best = "", "", -1
        latest = None
        newest_first = self._database.execute(
            "SELECT id, at, theme, worth, retired FROM results WHERE concept = ?"
            " ORDER BY at DESC, rowid DESC LIMIT 100",
            (key,),
        )
        for card_id, at, its_theme, worth, retired in newest_first:
            latest = latest or (at, retired)
            theme = theme or its_theme
            if worth > best:
                shown, best = card_id, worth
        card = _card(self._query, shown)
        if not card or not latest:
            self._query("DELETE FROM concepts WHERE key = ?", (key,))
            return
        due = None if latest[1] else schedule.next_day(latest[0])
        row = (key, shown, card.home, theme, due)
        self._query("REPLACE INTO concepts VALUES (?, ?, ?, ?, ?, 0)", row)
        places = [(key, file) for file in set(card.files)]
        self._database.executemany("INSERT INTO places VALUES (?, ?)", places)


def _card(query: Callable[[str, Sequence[object]], list[Any]], card_id: str) -> Card | None:
    rows = query("SELECT type, body FROM entries WHERE id = ?", (card_id,))
    entries = {type_: orjson.loads(body) for type_, body in rows}
    card = cards.from_entries(card_id, entries)
    # A review that was asked in another project stays with the card that it reviews.
    if not card or (card.review_of and card.repo != entries.get(events.ASKED, {}).get("repo")):
        return card
    named = query("SELECT name FROM homes WHERE home = ?", (card.home,))
    return card._replace(repo=named[0][0]) if named and named[0][0] != card.repo else card


def _name_for(query: Callable[[str, Sequence[object]], list[Any]], project: str, name: str) -> str:
    names = dict(query("SELECT project, name FROM homes", ()))
    taken = {fold(tag(each)) for each in names.values()}
    offers = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 3)))
    return str(names.get(project) or next(each for each in offers if fold(tag(each)) not in taken))


def _is_reviewable(card: Card) -> bool:
    named = bool(card.concept or card.theme)
    return named or (card.verdict != "skip" and bool(card.prompt))


def _identity(path: str) -> tuple[str, int, int]:
    if not os.path.exists(path):
        return "", 0, 0
    status = os.stat(path)
    if not os.path.isfile(path) or status.st_size > log.FILE_LIMIT:
        files.read(path, limit=log.FILE_LIMIT)  # Refuses it, and says why.
    return str(status.st_ino), status.st_mtime_ns, status.st_size
