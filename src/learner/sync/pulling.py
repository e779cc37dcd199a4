"""Fetching the remote's record and merging it into ours, all or nothing."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from learner import clock, files, paths, textfile
from learner.errors import explain
from learner.record import cards, events, libs, log, memory, recap, transaction
from learner.record.transaction import Transaction
from learner.sync import base, state
from learner.sync import manifest as manifests
from learner.sync import remote as remotes
from learner.sync import snapshot as snapshots
from learner.sync.base import Base, Bases
from learner.sync.merge import logs, pages, settings
from learner.sync.refusal import Refusal
from learner.sync.snapshot import CONFIG, LOGS, PAGES, Snapshot, path_of
from learner.sync.state import State

BACKUPS_KEPT = 10
_BACKUP_NAME = re.compile(r"[\dT-]{19}Z(?:-\d+)?")


class Pulled(NamedTuple):
    """`changes` counts what was added, altered or removed here. `backup` is None if nothing was."""

    remote: str
    pushed_from: str
    changed: bool
    changes: dict[str, int]
    settings: list[str]
    near_duplicates: list[list[str]]
    backup: str | None = None


def pull(remote: remotes.Remote | None, *, dry_run: bool) -> Pulled:
    """Pull from `remote`, which then becomes the saved one, or else from the saved one."""
    with state.lock():
        with transaction.reading():
            stored = State()
        remote = remote or remotes.saved(stored)
        fetched = remote.read()
        theirs = Base(manifests.verify(fetched, remote.place, by_digest=not remote.atomic), fetched)
        with files.Lock(paths.data_file("config.lock")), transaction.transaction() as real:
            change = Transaction() if dry_run else real
            # A gist that our own lost request made is new to sync.json, but not to the bases.
            had_place = bool(stored.folder or stored.gist_id)
            moved = remotes.remember(stored, remote) and had_place
            common = (Bases() if moved else base.load()).common_with(theirs)
            pulled = _Merge(change, common, theirs, remote.place).run()
            if dry_run:
                return pulled
            if pulled.changed:
                pulled = pulled._replace(backup=_back_up(stored))
            base.advance(change, theirs.files)
            stored.stamp("lastPull")
            stored.save(change)
        return pulled


class _Merge:
    def __init__(self, change: Transaction, common: Snapshot, theirs: Base, place: str) -> None:
        self._change = change
        self._common = common
        self._theirs = theirs
        self._place = place
        self._edited = False

    def run(self) -> Pulled:
        new_cards, concepts = self._log(cards.NAME)
        new_events, answers = self._log(events.NAME)
        answers.of_cards = concepts
        spots = pages.memory(self._sides(memory.NAME))
        libraries = pages.libs(self._sides(libs.NAME))
        merged = pages.recap(self._sides(recap.NAME), answers)
        self._write(memory.NAME, spots.text)
        self._write(libs.NAME, libraries.text)
        self._write(recap.NAME, merged.text)
        keys = self._settings()
        changes = {
            "weak_spots": spots.changed,
            "themes": merged.themes,
            "history_rows": merged.rows,
            "libraries": libraries.changed,
            "events": new_events,
            "cards": new_cards,
        }
        changed = self._edited or bool(new_events or new_cards)
        pushed_from = self._theirs.manifest.pushed_from
        return Pulled(self._place, pushed_from, changed, changes, keys, merged.near_duplicates)

    def _log(self, name: str) -> tuple[int, logs.Answers]:
        path = snapshots.path_of(name)
        union = logs.Union(files.read(path, limit=log.FILE_LIMIT) or b"", path)
        source = f"{name} at {self._place}"
        try:
            # Taken out of the snapshot, to free it before the change is written.
            self._change.append(name, union.missing(self._theirs.files.pop(name, b""), source))
        except TypeError:
            raise Refusal(
                "too-large",
                f"{source} has a line nested over 254 deep, so nothing was changed.\n"
                "Remove that line on the machine that pushed it.",
            ) from None
        return union.added, union.answers()

    def _sides(self, name: str) -> pages.Sides:
        return pages.Sides(
            snapshots.page(self._common, name) if self._common else None,
            self._ours(name),
            snapshots.page(self._theirs.files, name),
            deleting=bool(self._theirs.manifest.digests),
        )

    def _settings(self) -> list[str]:
        path = snapshots.path_of(CONFIG)
        ours = snapshots.settings(textfile.encode(self._change.read(path)), path)
        theirs = snapshots.settings(self._theirs.files[CONFIG], f"{CONFIG} at {self._place}")
        before = snapshots.settings(self._common.get(CONFIG, b""), paths.data_file(base.FOLDER))
        if changed := settings.changes(before, ours, theirs):
            text = snapshots.settings_text(settings.applied(ours, changed))
            if len(text.encode()) > snapshots.LIMITS[CONFIG]:
                raise snapshots.too_large(CONFIG, self._place)
            self._write(CONFIG, text)
        return sorted(changed)

    def _ours(self, name: str) -> str:
        text = textfile.with_plain_newlines(self._change.read(snapshots.path_of(name)))
        return text if not text or text.endswith("\n") else f"{text}\n"

    def _write(self, name: str, text: str) -> None:
        if text != self._ours(name):
            self._edited = True
            self._change.edit(
                snapshots.path_of(name), lambda old: text.replace("\n", textfile.newline_of(old))
            )


def _back_up(stored: State) -> str:
    """Copy what a pull may change into a new folder. Only our own old backups are removed."""
    root = paths.data_file("backups")
    unfinished = f"{root}/.unfinished"
    name = stamp = clock.stamp(clock.now()).replace(":", "-")
    number = 1
    while os.path.lexists(f"{root}/{name}"):
        number += 1
        name = f"{stamp}-{number}"
    files.remove(unfinished)
    try:
        files.make_dirs(unfinished, private=True)
        for kept in (*PAGES, *LOGS, CONFIG):
            if (data := files.read(path_of(kept), limit=log.FILE_LIMIT)) is not None:
                files.write(f"{unfinished}/{kept}", data, private=True)
        os.rename(unfinished, f"{root}/{name}")
    except OSError as error:
        raise explain(error, "write", root) from error
    names = [*(old for old in stored.backups if old != name and _BACKUP_NAME.fullmatch(old)), name]
    for old in names[:-BACKUPS_KEPT]:
        files.remove(f"{root}/{old}")
    stored.backups = names[-BACKUPS_KEPT:]
    return f"{root}/{name}"
