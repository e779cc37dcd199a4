"""Where this machine stands against its remote."""

from __future__ import annotations

from typing import NamedTuple

from learner.errors import LearnerError
from learner.record import cards, libs, memory, recap, transaction
from learner.sync import base
from learner.sync import manifest as manifests
from learner.sync import remote as remotes
from learner.sync import snapshot as snapshots
from learner.sync.base import Base
from learner.sync.merge import libraries, pages, rows, spots, themes
from learner.sync.snapshot import Snapshot
from learner.sync.state import State


class Status(NamedTuple):
    """`remote_ahead` is None with no remote, or with one whose manifest cannot be read."""

    remote: str | None
    last_push: str | None
    last_pull: str | None
    has_base: bool
    sends_cards: bool
    unpushed: dict[str, int]
    remote_ahead: bool | None
    error: str | None


def status() -> Status:
    """Contacts nothing unless a remote is saved."""
    with transaction.reading():
        stored, bases = State(), base.load()
        sends_cards = bool(stored.consent("cards"))
        ours = snapshots.gather(with_cards=sends_cards)
    if not stored.consent("code"):
        snapshots.take_code(ours)
    place = ahead = error = None
    if stored.folder or stored.gist_id:
        remote = remotes.saved(stored)
        place = remote.place
        try:
            data = remote.manifest()
            ahead = data is not None and not bases.holding(manifests.parse(data, place))
            if data is not None and not remote.atomic:
                manifests.verify(remote.read(), place, by_digest=True)
        except LearnerError as failure:
            error = str(failure)
    last = stored.last("lastPush"), stored.last("lastPull")
    unpushed = _unpushed(ours, bases.agreed)
    return Status(place, *last, bases.agreed is not None, sends_cards, unpushed, ahead, error)


def _unpushed(ours: Snapshot, agreed: Base | None) -> dict[str, int]:
    before = agreed.files if agreed else {}
    counts = manifests.counts(ours)

    def changed(name: str, facts: pages.Facts) -> int:
        return pages.differences(*(facts(snapshots.page(side, name)) for side in (before, ours)))

    def gained(key: str) -> int:
        pushed = agreed.manifest.counts.get(key) if agreed else 0
        return max(0, counts[key] - (pushed if isinstance(pushed, int) else 0))

    old_rows, new_rows = (rows.counted(snapshots.page(s, recap.NAME)) for s in (before, ours))
    return {
        "weak_spots": changed(memory.NAME, spots.facts),
        "themes": changed(recap.NAME, themes.facts),
        "history_rows": (new_rows - old_rows).total(),
        # The shell edition keeps no base of libs.md.
        "libraries": changed(libs.NAME, libraries.facts)
        if libs.NAME in before
        else gained("libsRows"),
        "events": gained("eventLines"),
        "cards": gained("cardLines") if cards.NAME in ours else 0,
    }
