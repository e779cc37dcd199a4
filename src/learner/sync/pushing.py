"""Sending the record. Nothing here asks: the caller has the person's consent."""

from __future__ import annotations

from learner import clock
from learner.errors import LearnerError
from learner.record import events, libs, transaction
from learner.sync import base
from learner.sync import manifest as manifests
from learner.sync import remote as remotes
from learner.sync import snapshot as snapshots
from learner.sync.base import Base
from learner.sync.merge import libraries
from learner.sync.refusal import Refusal, Unsure
from learner.sync.snapshot import MANIFEST, Snapshot
from learner.sync.state import State


class Push:
    """The record as it was when this was made, so that what is shown is what is sent."""

    def __init__(self) -> None:
        with transaction.reading():
            self.state = State()
            self._bases = base.load()
            self.files = snapshots.gather(with_cards=True)
        self.remote = remotes.saved(self.state)
        if snapshots.is_empty(self.files):
            raise Refusal(
                "empty-record",
                "This machine has no record yet, so nothing was sent.\n"
                "To fetch the one from another machine, run `learner sync pull`.",
            )

    def preview(self) -> Snapshot:
        agreed = self._bases.agreed
        return self.files | {MANIFEST: manifests.make(self.files, agreed and agreed.manifest)}

    def send(self, *, cards_consent: bool | None) -> None:
        """Call it inside `state.lock()`, held since this was made."""
        before = self._replaced()
        sent = self.files | {MANIFEST: manifests.make(self.files, before and before.manifest)}
        resuming = self._bases.sent is not None
        base.note_push(sent, before)
        try:
            emptied = [name for name in (events.NAME, libs.NAME) if name not in sent]
            self.remote.write(sent, emptied, resuming=resuming)
        except Unsure:
            if not self._arrived(sent[MANIFEST]):
                raise
        except Refusal:
            if not resuming:
                base.forget_push()
            raise
        with transaction.transaction() as change:
            base.advance(change, sent)
            remotes.remember(self.state, self.remote)
            self.state.agree("events", True)
            if cards_consent is not None:
                self.state.agree("cards", cards_consent)
            self.state.stamp("lastPush")
            self.state.save(change)

    def _replaced(self) -> Base | None:
        """What the remote holds, which this machine must have merged."""
        data = self.remote.manifest()
        if data is None:
            return None
        found = manifests.parse(data, self.remote.place)
        held = self._bases.holding(found)
        if held is None:
            raise Refusal(
                "remote-ahead" if self._bases.agreed else "needs-pull",
                f"{self.remote.place} has a push that this machine has not merged, from "
                f"{found.pushed_from} at {clock.local_time(found.pushed_at)}. Nothing was sent.\n"
                "Run `learner sync pull`, then push again.",
            )
        theirs = found.counts.get("libsRows")
        ours = manifests.counts({libs.NAME: self.files.get(libs.NAME, b"")})["libsRows"]
        if libs.NAME in held.files:
            # The shell edition may list one angle twice, which a merge makes one.
            theirs, ours = (
                len(libraries.facts(snapshots.page(side, libs.NAME)))
                for side in (held.files, self.files)
            )
        if isinstance(theirs, int) and ours < theirs:
            raise Refusal(
                "needs-pull",
                f"{libs.NAME} has fewer rows here than at {self.remote.place}. Nothing was sent.\n"
                "Run `learner sync pull`, then push again.",
            )
        return held

    def _arrived(self, manifest: bytes) -> bool:
        try:
            return self.remote.manifest() == manifest
        except LearnerError:
            return False
