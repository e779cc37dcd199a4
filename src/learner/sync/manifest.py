"""manifest.json: when a snapshot was pushed, what it holds, and which pushes came before it."""

from __future__ import annotations

import hashlib
import os
import re
from typing import Any, NamedTuple

import orjson

from learner import __version__, caller, clock, textfile, versioned
from learner.record import cards, events, libs, log, memory, recap
from learner.sync.refusal import Refusal
from learner.sync.snapshot import MANIFEST, REQUIRED, Snapshot

VERSION = 1
ANCESTORS_KEPT = 200

_BULLET = re.compile(rb"^- ", re.MULTILINE)
_ANY_BULLET = re.compile(rb"^[ \t]*-[ \t]", re.MULTILINE)
_TABLE_LINE = re.compile(rb"^[ \t]*\|.*", re.MULTILINE)
_RULE = re.compile(rb"[|:\s-]*")
_HEADER = re.compile(rb"\s*\|\s*(?:Date|Library)\s*\|")
_DATED = re.compile(rb"\|\s*\d{4}-\d\d-\d\d\s*\|")
_FILLED_LINE = re.compile(rb"^[ \t]*\S", re.MULTILINE)
_COUNTED = {
    "memoryLines": memory.NAME,
    "historyRows": recap.NAME,
    "libsRows": libs.NAME,
    "eventLines": events.NAME,
}


class Damaged(Refusal):
    """A manifest that is not even JSON. Another program's would be."""


class Manifest(NamedTuple):
    """`lineage` is its own id, then those of the pushes that it was built on, newest first."""

    lineage: list[str]
    pushed_at: float
    pushed_from: str
    counts: dict[str, Any]
    digests: dict[str, Any]

    @property
    def id(self) -> str:
        return self.lineage[0]


def parse(data: bytes, place: str) -> Manifest:
    try:
        stored = orjson.loads(data)
        versioned.checked(f"The record at {place}", {"v": int(stored["schemaVersion"])}, VERSION)
        # The shell edition stores its own copy with other spacing.
        own_id = _digest(orjson.dumps(stored, option=orjson.OPT_SORT_KEYS))
        ancestors = [str(item) for item in stored.get("ancestors", [])[:ANCESTORS_KEPT]]
        pushed_at = clock.parse(stored["pushedAt"])
        if not log.is_plausible(pushed_at):
            raise ValueError(pushed_at)
        return Manifest(
            [own_id, *ancestors],
            pushed_at,
            str(stored.get("pushedFrom") or "unknown")[:100],
            dict(stored.get("counts") or {}),
            dict(stored.get("digests") or {}),
        )
    except orjson.JSONDecodeError as error:
        raise Damaged(
            "not-a-record",
            f"{MANIFEST} at {place} is empty or damaged, so nothing was changed.\n"
            "If it is still being copied, wait. Otherwise run `learner sync push --repair` on the "
            "machine that synced there last, or choose another place with `learner sync use`.",
        ) from error
    except (ValueError, TypeError, KeyError) as error:
        raise Refusal(
            "not-a-record",
            f"{MANIFEST} at {place} is not one that Learner wrote, so nothing was changed.\n"
            "Choose another gist or folder with `learner sync use`.",
        ) from error


def make(snapshot: Snapshot, over: Manifest | None) -> bytes:
    """The manifest for a push that replaces `over`."""
    label = os.environ.get("LEARNER_MACHINE_NAME") or caller.machine_name
    stored = {
        "schemaVersion": VERSION,
        # The shell edition goes by the time alone, which a slow clock must not turn back.
        "pushedAt": clock.stamp(max(clock.now(), over.pushed_at + 1 if over else 0)),
        "pushedFrom": textfile.storable(label or "unknown")[:100],
        "learnerVersion": __version__,
        "counts": counts(snapshot),
        # A machine that keeps its cards to itself leaves the remote's in place, unlisted.
        "digests": {name: _digest(data) for name, data in snapshot.items()},
        "ancestors": over.lineage[:ANCESTORS_KEPT] if over else [],
    }
    return orjson.dumps(stored, option=orjson.OPT_APPEND_NEWLINE)


def counts(snapshot: Snapshot) -> dict[str, int]:
    found = {key: _readings(name, snapshot.get(name, b""))[0] for key, name in _COUNTED.items()}
    found["themeLines"] = len(_BULLET.findall(snapshot.get(recap.NAME, b"")))
    if cards.NAME in snapshot:
        found["cardLines"] = _readings(cards.NAME, snapshot[cards.NAME])[0]
    return found


def verify(snapshot: Snapshot, place: str, *, by_digest: bool) -> Manifest:
    """Refuse a snapshot that arrived in part. `by_digest` is for a place with no atomic write."""
    absent = [name for name in REQUIRED if name not in snapshot]
    if absent and not (by_digest and MANIFEST in snapshot):
        raise Refusal(
            "not-a-record",
            f"{place} has no {', '.join(absent)}, so nothing was changed.\n"
            "Push a record there first, or choose another place with `learner sync use`.",
        )
    manifest = parse(snapshot[MANIFEST], place)
    wrong = {
        name
        for key, name in _COUNTED.items()
        if isinstance(count := manifest.counts.get(key), int)
        # A push with no such file leaves in place the one that a racing push added.
        and (count or name in REQUIRED)
        and count not in _readings(name, snapshot.get(name, b""))
    }
    wrong.update(absent)
    sent = manifest.counts.get("cardLines")
    if isinstance(sent, int) and _readings(cards.NAME, snapshot.get(cards.NAME, b""))[0] < sent:
        wrong.add(cards.NAME)
    if by_digest:
        wrong |= {
            name
            for name in (*_COUNTED.values(), *REQUIRED, cards.NAME)
            if name in manifest.digests
            and manifest.digests[name] != _digest(snapshot.get(name, b""))
        }
    if wrong:
        raise Refusal(
            "incomplete",
            f"{', '.join(sorted(wrong))} at {place} does not match {MANIFEST}, so nothing was "
            "changed.\nIf it is still being copied, wait. Otherwise push again from the machine "
            f"that pushed last ({manifest.pushed_from}).",
        )
    return manifest


def _readings(name: str, data: bytes) -> list[int]:
    """Our count of a file, then the others that the format's loose wording allows."""
    if name == memory.NAME:
        return [len(pattern.findall(data)) for pattern in (_BULLET, _ANY_BULLET)]
    if name not in (recap.NAME, libs.NAME):
        return [sum(1 for _ in _FILLED_LINE.finditer(data))]
    lines = _TABLE_LINE.findall(data)
    rules = sum(1 for line in lines if _RULE.fullmatch(line))
    headers = sum(1 for line in lines if _HEADER.match(line))
    dated = sum(1 for line in lines if _DATED.search(line))
    return [len(lines) - rules - headers, len(lines) - 2 * rules, dated]


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()
