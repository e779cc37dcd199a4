"""A project's ledger in SQLite, each edit once, so that no command reads a year of it.

It is a cache. It reads what was appended, and starts afresh when it or the ledger was replaced.
"""

from __future__ import annotations

import marshal
import os
import sqlite3
from _blake2 import blake2b
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any, NamedTuple

from learner import files, paths
from learner.authorship import ledger, lines
from learner.authorship.ledger import Evidence
from learner.authorship.outlines import Trail
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.record import log
from learner.syntax import tracing
from learner.syntax.tracing import WRITTEN, Run

# A shorter piece is no reason to look for a file's code in another.
TELLING = 12
_LAYOUT = 2
# What an agent takes out of one place and puts into another within this time was moved.
_MOVE_SECONDS = 600
_LEAST_MOVED = 60
# A piece of this size, such as `}]`, is written again by any edit.
_BRACKETS = 3
_BATCH = 2000
_SCHEMA = (
    "CREATE TABLE logs(path TEXT PRIMARY KEY, offset INT, tail BLOB)",
    # `turn` is the latest catching up that bore on a file. `counts` is from a 1.0 ledger.
    "CREATE TABLE files(id INTEGER PRIMARY KEY, name TEXT UNIQUE, turn INT, counts BLOB,"
    " converted INT)",
    # `undone` tells the runs that it removed. `taken` has their marks, if they are worth moving.
    "CREATE TABLE edits(file INT, digest INT, at REAL, evidence BLOB, added BLOB, undone BLOB,"
    " taken TEXT, outlined INT, UNIQUE(file, digest))",
    "CREATE TABLE trails(file INTEGER PRIMARY KEY, at REAL, outline BLOB, since BLOB)",
    "CREATE INDEX edits_by_time ON edits(at)",
    "CREATE TABLE seeds(checksum INT, file INT, PRIMARY KEY(checksum, file)) WITHOUT ROWID",
)


class Written(NamedTuple):
    """`edit` is the number by which the file's trail knows its edit, or 0."""

    run: Run
    evidence: Evidence
    edit: int


class LedgerIndex:
    """Use it as a context manager, which holds its lock."""

    def __init__(self, repository: Repository) -> None:
        self._ledger = ledger.path_of(repository)
        self._earlier = ledger.earlier_paths(repository)
        name = lines.fingerprint(os.fsencode(self._ledger))
        self._path = f"{paths.cache_dir()}/ledgers/{name}-{_LAYOUT}.sqlite3"
        self._lock: files.Lock | None = files.Lock(f"{self._path}.lock", wait=120)

    def __enter__(self) -> LedgerIndex:
        try:
            assert self._lock
            self._lock.__enter__()
        except LearnerError:
            # On a full or read-only disk the map is still right, only slower.
            self._lock, self._path = None, ":memory:"
        try:
            self.catch_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()
        if self._lock:
            self._lock.__exit__()

    def catch_up(self) -> None:
        try:
            self._open(self._path)
        except sqlite3.Error:
            try:
                files.remove(self._path)
                self._open(self._path)
            except (sqlite3.Error, LearnerError):
                self._open(":memory:")

    def turns(self) -> dict[str, int]:
        """Every file that the ledger names, with a number that changes when its runs may have."""
        return dict(self._database.execute("SELECT name, turn FROM files"))

    def has(self, entry: ledger.Entry) -> bool:
        sql = "SELECT 1 FROM edits JOIN files ON file = id WHERE name = ? AND digest = ?"
        return bool(self._query(sql, entry["file"], digest_of(entry)))

    def written_in(self, file: str) -> list[Written]:
        """Oldest first. A run that only put back what an earlier edit removed is left out."""
        sql = (
            "SELECT edits.rowid * outlined, at, evidence, added, undone FROM edits"
            " JOIN files ON file = id WHERE name = ? ORDER BY at, edits.rowid"
        )
        found: list[Written] = []
        undone: set[int] = set()
        for edit, at, facts, added, removed in self._query(sql, file):
            evidence = Evidence(at=at, **marshal.loads(facts))
            found += [
                Written(Run(kinds, marks), evidence, edit)
                for sign, kinds, marks in marshal.loads(added)
                if sign not in undone
            ]
            undone.update(marshal.loads(removed))
        return found

    def trail_of(self, file: str) -> Trail:
        sql = "SELECT outline, since FROM trails JOIN files ON file = id WHERE name = ?"
        return next((Trail(o, marshal.loads(s)) for o, s in self._query(sql, file)), Trail())

    def without_moved(self, file: str, written: Written) -> Run:
        """A run, less what the agent only brought there from another place."""
        run, at = written.run, written.evidence.at
        if (
            written.evidence.source == ledger.CONVERTED
            or tracing.weight_of(run.marks) < _LEAST_MOVED
        ):
            return run
        sql = (
            "SELECT name, at, taken FROM edits JOIN files ON file = id WHERE at BETWEEN ? AND ?"
            " AND taken IS NOT NULL ORDER BY abs(at - ?) LIMIT 20"
        )
        taken: set[int] = set()
        for_good = cache(lambda: self._removed_for_good(at))
        for name, when, stored in self._query(sql, at - _MOVE_SECONDS, at + _MOVE_SECONDS, at):
            marks = set(tracing.unpacked(stored)).intersection(run.marks)
            # What is removed afterwards was the original only if it stood there already, and did
            # not go to a later edit.
            if name == file and when >= at:
                marks = marks.difference(run.novel()) if when > at else set()
            elif marks and when > at:
                spare = tracing.weight_of(marks & for_good())
                marks = marks if 2 * spare > tracing.weight_of(marks) else set()
            taken |= marks
        kinds, first = bytearray(run.kinds), 0
        for stop, mark in enumerate([*run.marks, 0] if taken else ()):
            if mark not in taken:
                if stop - first > 2 and tracing.weight_of(run.marks[first:stop]) >= _LEAST_MOVED:
                    kinds[first:stop] = bytes(stop - first)
                first = stop + 1
        return Run(bytes(kinds), run.marks)

    def files_with(self, marks: Iterable[int]) -> dict[str, int]:
        """The files in which some of these pieces were written, and how many."""
        checksums = str([mark >> 32 for mark in marks])
        sql = (
            "SELECT name, count(*) FROM json_each(?) CROSS JOIN seeds ON checksum = value"
            " CROSS JOIN files ON file = files.id GROUP BY name"
        )
        return dict(self._query(sql, checksums))

    def unconverted(self) -> dict[str, dict[str, int]]:
        """How many lines with each fingerprint a 1.0 ledger still has for each file."""
        rows = self._query("SELECT name, counts FROM files WHERE counts IS NOT NULL")
        counts = ((name, marshal.loads(stored)) for name, stored in rows)
        return {name: left for name, c in counts if (left := {m: c[m] for m in c if c[m] > 0})}

    def converted(self) -> set[str]:
        return {name for (name,) in self._query("SELECT name FROM files WHERE converted")}

    def telling_marks(self, file: str) -> list[int]:
        marks = (mark for each in self.written_in(file) for mark in each.run.written())
        return [mark for mark in marks if tracing.size_of(mark) >= TELLING]

    def _removed_for_good(self, moment: float) -> set[int]:
        """What the edits soon after a moment removed more often than they wrote it."""
        sql = "SELECT added, taken FROM edits WHERE at > ?1 AND at <= ?1 + ?2 ORDER BY at LIMIT 50"
        balance: Counter[int] = Counter()
        for added, taken in self._query(sql, moment, _MOVE_SECONDS):
            balance.update(set(tracing.unpacked(taken or "")))
            balance.subtract({m for run in marshal.loads(added) for m in Run(*run[1:]).written()})
        return set(+balance)

    def _query(self, sql: str, *values: object) -> list[Any]:
        return self._database.execute(sql, values).fetchall()

    def _open(self, path: str) -> None:
        if hasattr(self, "_database"):
            self._database.close()
        self._database: sqlite3.Connection = sqlite3.connect(path)
        self._database.execute("PRAGMA synchronous = OFF")
        self._database.execute("PRAGMA cache_size = -24000")
        with self._database:
            self._database.execute("BEGIN")
            if not self._query("SELECT 1 FROM sqlite_master LIMIT 1"):
                for statement in _SCHEMA:
                    self._database.execute(statement)
            self._turn = int.from_bytes(os.urandom(7))
            self._ids: dict[str, int] = {}
            self._counts: dict[str, dict[str, int]] = {}
            self._moves: list[float] = []
            for each in (*self._earlier, self._ledger):
                self._read(each)
            if self._moves:
                # What was just removed may be what another file was given a moment before.
                sql = "UPDATE files SET turn = ? WHERE id IN (SELECT file FROM edits WHERE at > ?)"
                self._query(sql, self._turn, min(self._moves) - _MOVE_SECONDS)
            for name, counts in self._counts.items():
                left = {mark: count for mark, count in counts.items() if count}
                stored = marshal.dumps(left) if left else None
                self._query("UPDATE files SET counts = ? WHERE name = ?", stored, name)

    def _read(self, path: str) -> None:
        known = self._query("SELECT offset, tail FROM logs WHERE path = ?", path)
        offset, tail = known[0] if known else (0, b"")
        if log.tail(path, offset) != tail:
            raise sqlite3.DataError("the ledger was replaced")
        # A hook may be in the middle of a line, which is then read next time.
        end = offset
        with open(path if os.path.isfile(path) else os.devnull, "rb") as file:
            file.seek(offset)
            is_earlier = path != self._ledger
            while rows := file.readlines(files.MEGABYTE):
                whole = b"".join(rows if rows[-1].endswith(b"\n") else rows[:-1])
                end += len(whole)
                for entry in ledger.parse(whole, path, 1 if is_earlier else ledger.VERSION):
                    (self._count if is_earlier else self._add)(entry)
        if end != offset:
            self._query("REPLACE INTO logs VALUES (?, ?, ?)", path, end, log.tail(path, end))

    def _id_of(self, name: str) -> int:
        if name not in self._ids:
            sql = "INSERT INTO files(name, turn) VALUES (?1, ?2)"
            self._query(f"{sql} ON CONFLICT(name) DO UPDATE SET turn = ?2", name, self._turn)
            self._ids[name] = self._query("SELECT id FROM files WHERE name = ?", name)[0][0]
        return self._ids[name]

    def _counts_of(self, name: str) -> dict[str, int]:
        if name not in self._counts:
            (stored,) = self._query("SELECT counts FROM files WHERE id = ?", self._id_of(name))[0]
            self._counts[name] = marshal.loads(stored) if stored else {}
        return self._counts[name]

    def _count(self, entry: ledger.Entry) -> None:
        counts = self._counts_of(entry["file"])
        _take(counts, entry.get("removed"))
        lines.tally(counts, _texts(entry.get("added")), 1)

    def _add(self, entry: ledger.Entry) -> None:
        if isinstance(entry.get("was"), str):
            _take(self._counts_of(entry["was"]), entry.get("converted"))
            self._query("UPDATE files SET converted = 1 WHERE name = ?", entry["was"])
        added, removed = ledger.runs_in(entry, "added"), ledger.runs_in(entry, "removed")
        at = entry["at"] if isinstance(entry.get("at"), int | float) else 0
        facts: dict[str, Any] = {k: str(entry.get(k, "")) for k in ("agent", "source", "base")}
        facts["likely"] = bool(entry.get("likely"))
        facts["saved"] = entry["saved"] if isinstance(entry.get("saved"), int) else 0
        # The parts of a changed line that it wrote again have gone nowhere.
        again = {m for run in added for m in run.written() if tracing.size_of(m) > _BRACKETS}
        taken = [mark for run in removed for mark in run.written() if mark not in again]
        is_worth_moving = tracing.weight_of(taken) >= _LEAST_MOVED
        file = self._id_of(entry["file"])
        digest = digest_of(entry)
        is_new = not self._query("SELECT 1 FROM edits WHERE file = ? AND digest = ?", file, digest)
        self._query(
            "INSERT INTO edits VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0)"
            " ON CONFLICT(file, digest) DO UPDATE SET at = ?3, evidence = ?4 WHERE ?3 < at",
            *(file, digest, float(at), marshal.dumps(facts)),
            marshal.dumps([(_sign(run), run.kinds, run.marks) for run in added]),
            marshal.dumps([_sign(run) for run in removed]),
            tracing.packed(taken) if is_worth_moving else None,
        )
        if is_new and "outline" in entry:
            self._follow(file, entry, float(at))
        seeds = [m >> 32 for run in added for m in run.written() if tracing.size_of(m) >= TELLING]
        self._query(
            "INSERT OR IGNORE INTO seeds SELECT value, ? FROM json_each(?)", file, str(seeds)
        )
        if is_worth_moving:
            self._moves.append(at)

    def _follow(self, file: int, entry: ledger.Entry, at: float) -> None:
        """Lead a file's trail on to the edit just stored. It never goes back to a scanned one."""
        if self._query("SELECT 1 FROM trails WHERE file = ? AND at > ?", file, at):
            return
        ((edit,),) = self._query("SELECT max(rowid) FROM edits")
        if trail := self.trail_of(entry["file"]).after(entry, edit):
            stored = trail.outline, marshal.dumps(list(trail.since))
            self._query("REPLACE INTO trails VALUES (?, ?, ?, ?)", file, at, *stored)
            self._query("UPDATE edits SET outlined = 1 WHERE rowid = ?", edit)


class Batch:
    """Credits many edits, each once however often it is offered. Use it as a context manager."""

    def __init__(self, repository: Repository, *, dry_run: bool = False) -> None:
        self._repository, self._dry_run = repository, dry_run
        self._index = LedgerIndex(repository)
        self._offered: set[tuple[str, int]] = set()
        self._waiting: list[ledger.Entry] = []

    def __enter__(self) -> Batch:
        self._index.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._flush()
        finally:
            self._index.__exit__()

    def add(
        self,
        file: str,
        before: str,
        after: str,
        evidence: Evidence,
        only: Collection[int] | None = None,
        *,
        whole: bool,
    ) -> int:
        """Returns how many lines it credits: none if the ledger has this edit already."""
        entry = ledger.entry_for(file, before, after, evidence, only, whole=whole)
        key = (entry["file"], digest_of(entry))
        if (
            not (entry["added"] or entry["removed"])
            or key in self._offered
            or self._index.has(entry)
        ):
            return 0
        self._offered.add(key)
        self._waiting.append(entry)
        if len(self._waiting) == _BATCH:
            self._flush()
        return int(entry["lines"])

    def _flush(self) -> None:
        if not self._dry_run:
            ledger.append(self._repository, self._waiting)
        self._waiting = []


def digest_of(entry: ledger.Entry) -> int:
    content = ascii([entry.get("added"), entry.get("removed"), bool(entry.get("likely"))])
    return int.from_bytes(blake2b(content.encode(), digest_size=7).digest())


def _sign(run: Run) -> int:
    """The same for a run that is removed and one that puts it back."""
    return hash((*run.marks, *(kind & WRITTEN for kind in run.kinds)))


def _take(counts: dict[str, int], stored: object) -> None:
    for mark in _texts(stored):
        if counts.get(mark):
            counts[mark] -= 1
            if not counts[mark]:
                del counts[mark]


def _texts(stored: object) -> list[str]:
    return [mark for mark in stored if isinstance(mark, str)] if isinstance(stored, list) else []
