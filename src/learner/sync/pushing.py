"""Sending the record, and what a person reads first. The caller has asked for their consent."""

from __future__ import annotations

import json
from collections.abc import Iterator

from learner import clock, textfile
from learner.errors import LearnerError
from learner.record import cards, events, libs, memory, recap, transaction
from learner.sync import base
from learner.sync import manifest as manifests
from learner.sync import remote as remotes
from learner.sync import snapshot as snapshots
from learner.sync.base import Base
from learner.sync.folder import Folder
from learner.sync.merge import libraries
from learner.sync.refusal import Refusal, Unsure
from learner.sync.remote import Remote
from learner.sync.snapshot import CONFIG, LOGS, MANIFEST, Snapshot
from learner.sync.state import State

HOLDS = {
    memory.NAME: "your weak spots, with the names of their repositories",
    recap.NAME: "your themes, and each answer's date, repository, verdict and note",
    libs.NAME: "the libraries that you were coached on",
    events.NAME: "every question's text, its file names and its repository's full path",
    cards.NAME: "concepts, function names and expected answers, which may quote your code",
    CONFIG: "your settings, with the full paths in disabledPaths",
    MANIFEST: "the time, this machine's label, counts and checksums",
}
NEVER_SENT = "Pilot's data, the ledger and exercise snapshots are never sent."
_LINES_SHOWN = 8
_ENTRIES_SHOWN = 4
_HEAD = ("ts", "type", "id")
_FREE_TEXT = ("prompt", "choices", "concept", "expected", "note", "code", "failure")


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

    def send(self, *, repair: bool = False, **consents: bool | None) -> None:
        """Call it inside `state.lock()`, held since this was made."""
        try:
            before = self._replaced()
        except manifests.Damaged:
            # Other machines then merge from the last state that this one knew to be there.
            before = self._bases.agreed
            if not (repair and (before or self._bases.sent)):
                raise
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
            for name, given in consents.items():
                if given is not None:
                    self.state.agree(name, given)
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


def warning(remote: Remote) -> str:
    if isinstance(remote, Folder):
        return "Anyone who can read that folder, or a copy of it, can read all of this."
    return (
        "A secret gist is unlisted, not private: anyone with its URL can read all of this, with "
        "no account, and earlier versions too. Treat the URL like a password."
    )


def described(snapshot: Snapshot, *, full: bool) -> list[dict[str, object]]:
    return [
        {"name": name, "bytes": len(data), "lines": data.count(b"\n"), "holds": holds}
        | ({"content": data.decode()} if full else {})
        for name, holds in HOLDS.items()
        if (data := snapshot.get(name))
    ]


def shown(snapshot: Snapshot, *, full: bool) -> Iterator[tuple[str, str]]:
    """Each file's heading and its text, which is cut to its last lines unless `full`."""
    for name, holds in HOLDS.items():
        if data := snapshot.get(name):
            yield f"{name} ({len(data):,} bytes): {holds}", "\n".join(_text(name, data, full=full))


def _text(name: str, data: bytes, *, full: bool) -> Iterator[str]:
    if name in (CONFIG, MANIFEST):
        # The standard parser, because a setting may hold an integer of any size.
        yield from [_field(*item) for item in json.loads(data).items()] or ["nothing"]
        return
    most = _ENTRIES_SHOWN if name in LOGS else _LINES_SHOWN
    earlier = 0 if full else data.count(b"\n") - most
    lines = data.removesuffix(b"\n").rsplit(b"\n", most if earlier > 1 else -1)
    if earlier > 1:
        del lines[0]
        yield f"… {earlier:,} earlier lines: `learner sync push --dry-run --full` has all"
    for line in lines:
        yield _entry(line) if name in LOGS else line.decode()


def _entry(line: bytes) -> str:
    """Every field of a log's line, the free text last. Any other line goes as it is written."""
    fields = next(iter(textfile.objects_in(line)), {})
    if not all(isinstance(fields.get(name), str) for name in _HEAD):
        return line.decode()
    head = "  ".join(fields.pop(name) for name in _HEAD)
    try:
        texts = [_field(name, fields.pop(name)) for name in _FREE_TEXT if name in fields]
        facts = "; ".join(_field(*item) for item in fields.items())
    except RecursionError:
        return line.decode()
    return head + "".join(f"\n{text}" for text in (facts, *texts) if text).replace("\n", "\n  ")


def _field(name: str, value: object) -> str:
    if isinstance(value, list) and value:
        return f"{name}: {', '.join(map(_worded, value))}"
    if isinstance(value, dict) and value:
        return f"{name}: {', '.join(f'{key} {_worded(item)}' for key, item in value.items())}"
    return f"{name}: {_worded(value)}"


def _worded(value: object) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
