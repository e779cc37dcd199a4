"""Turning history rows that predate the event log into events."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from learner import clock, textfile
from learner.config.keys import STYLES
from learner.git.repository import Repository
from learner.record import beta, events, history, log, recap
from learner.record.history import Row
from learner.record.transaction import transaction

_CKSUM_POLYNOMIAL = 0x04C11DB7


class Counts(NamedTuple):
    """`live` rows are from the days that the log covers already."""

    imported: int
    already: int
    invalid: int
    live: int


def import_history(repository: Repository | None, *, dry_run: bool = False) -> Counts:
    """Import recap.md, and the beta's recap in `repository`. A second run adds nothing."""
    with transaction() as change:
        logged = log.read(events.NAME)
        live_from = _first_live_date(logged)
        table = history.entries(change.read(recap.NAME))
        old = [(line, row) for line, row in table if row is None or row.date < live_from]
        live = len(table) - len(old)
        if repository and (path := beta.path_of(repository, beta.RECAP)):
            # The beta logged no events, and two projects may hold the very same row.
            old += [
                (f"|{repository.name}{line}", row and row._replace(repo=repository.name))
                for line, row in history.entries(change.read(path))
            ]
        offered = [event for line, row in old if row and (event := _event(row_id(line), row))]
        new = log.missing(logged, offered)
        if not dry_run:
            change.append(events.NAME, new)
    return Counts(len(new), len(offered) - len(new), len(old) - len(offered), live)


def row_id(line: str) -> str:
    """The id that every edition gives a row: its POSIX `cksum` and length, spacing aside."""
    data = textfile.encode("|".join(" ".join(text.split()) for text in line.split("|")))
    length = len(data).to_bytes((len(data).bit_length() + 7) // 8, "little")
    crc = 0
    for byte in data + length:
        crc = (crc << 8 & 0xFFFFFFFF) ^ _CKSUM_TABLE[crc >> 24 ^ byte]
    return f"{events.IMPORTED_PREFIX}{crc ^ 0xFFFFFFFF}_{len(data)}"


def _first_live_date(logged: list[log.Entry]) -> str:
    live = [item for item in logged if not item["id"].startswith(events.IMPORTED_PREFIX)]
    return date_of_first(clock.parse(item["ts"]) for item in live)


def date_of_first(live_moments: Iterable[float]) -> str:
    """The date from which the log has every answer, and no history row is to be imported."""
    first = min(live_moments, default=None)
    if first is None:
        return "9999"
    # Rows carry the local date and events the UTC time. The earlier never counts an answer twice.
    return min(clock.local_date(first), clock.stamp(first)[:10])


def _event(event_id: str, row: Row) -> log.Entry | None:
    try:
        moment = clock.parse(row.date)
    except ValueError:
        return None
    if not row.domain or not log.is_plausible(moment):
        return None
    row = Row(*map(textfile.storable, row))
    fields = log.optional(
        domain=row.domain, repo=row.repo, style=row.style if row.style in STYLES else ""
    )
    if row.verdict == "skip":
        return log.entry(events.SKIPPED, event_id, moment, **fields)
    fields |= {"theme": row.theme or None, **log.optional(note=row.note)}
    return log.entry(events.ANSWERED, event_id, moment, verdict=row.verdict, **fields)


def _table_entry(byte: int) -> int:
    crc = byte << 24
    for _ in range(8):
        crc = (crc << 1 ^ (_CKSUM_POLYNOMIAL if crc >> 31 else 0)) & 0xFFFFFFFF
    return crc


# zlib's CRC-32 has the same polynomial, but takes the bits in the other order.
_CKSUM_TABLE = [_table_entry(byte) for byte in range(256)]
