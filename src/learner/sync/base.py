"""sync-base/: what this machine and the remote last agreed on, from which a merge starts."""

from __future__ import annotations

from typing import NamedTuple

from learner import files, paths, versioned
from learner.record import recap
from learner.record.transaction import Transaction
from learner.sync import earlier
from learner.sync import manifest as manifests
from learner.sync import snapshot as snapshots
from learner.sync.manifest import Manifest
from learner.sync.merge import rows
from learner.sync.refusal import Refusal
from learner.sync.snapshot import CONFIG, MANIFEST, PAGES, Snapshot

FOLDER = "sync-base"
VERSION = 1
_LIMIT = 256 * files.MEGABYTE
_LAST_PUSH = f"{FOLDER}/last-push.json"
# The logs merge by id, and need no base.
_KEPT = (*PAGES, CONFIG, MANIFEST)


class Base(NamedTuple):
    manifest: Manifest
    files: Snapshot


class Bases(NamedTuple):
    """`sent` is the last push, which may never have arrived, and `before` is what it replaced."""

    agreed: Base | None = None
    sent: Base | None = None
    before: Base | None = None

    def holding(self, remote: Manifest) -> Base | None:
        """The base that the remote still is, if no other machine has pushed since."""
        ours = (self.agreed, self.sent)
        return next((base for base in ours if base and base.manifest.id == remote.id), None)

    def common_with(self, remote: Base) -> Snapshot:
        """The newest state that both sides were built on; empty if we hold no copy of it.

        After two pushes race, the remote lacks what the loser added. Against the loser's own
        base, that would read as a deletion.
        """
        held = {base.manifest.id: base.files for base in (remote, *self) if base}
        known = {item for base in self if base for item in base.manifest.lineage}
        if fork := next((item for item in remote.manifest.lineage if item in known), None):
            return held.get(fork) or earlier.load(fork)
        # The shell edition names no ancestors. Every answer adds a row, so those are the evidence.
        if self.agreed and self.agreed.manifest.pushed_at <= remote.manifest.pushed_at:
            ours, theirs = (
                rows.counted(snapshots.page(base.files, recap.NAME))
                for base in (self.agreed, remote)
            )
            if ours.keys() <= theirs.keys():
                return self.agreed.files
        return {}


def load() -> Bases:
    """Call it inside `transaction.reading()`. A damaged base is no base, which loses nothing."""
    last = versioned.read(paths.data_file(_LAST_PUSH), VERSION, limit=_LIMIT, disposable=True) or {}
    return Bases(_agreed(), *(_base(_encoded(last.get(part))) for part in ("sent", "before")))


def advance(change: Transaction, snapshot: Snapshot) -> None:
    if (old := _agreed()) and old.files[MANIFEST] != snapshot[MANIFEST]:
        earlier.keep(old.manifest.id, old.files)
    for name in _KEPT:
        change.write(f"{FOLDER}/{name}", snapshot.get(name, b"").decode())


def note_push(snapshot: Snapshot, before: Base | None) -> None:
    """Written before sending, so that a push whose answer is lost is known again."""
    parts = {"sent": snapshot, "before": before.files if before else {}}
    stored = {
        part: {name: kept[name].decode() for name in _KEPT if name in kept}
        for part, kept in parts.items()
    }
    versioned.write(paths.data_file(_LAST_PUSH), VERSION, stored)


def forget_push() -> None:
    files.remove(paths.data_file(_LAST_PUSH))


def clear() -> None:
    forget_push()
    for name in (f"{FOLDER}/{MANIFEST}", FOLDER):
        files.remove(paths.data_file(name))


def _agreed() -> Base | None:
    stored = {name: files.read(paths.data_file(f"{FOLDER}/{name}")) for name in _KEPT}
    return _base({name: snapshots.clean(data) for name, data in stored.items() if data})


def _encoded(stored: object) -> Snapshot:
    texts = stored if isinstance(stored, dict) else {}
    return {name: text.encode() for name, text in texts.items() if isinstance(text, str)}


def _base(snapshot: Snapshot) -> Base | None:
    try:
        return Base(manifests.parse(snapshot.get(MANIFEST, b""), paths.data_file(FOLDER)), snapshot)
    except Refusal:
        return None
