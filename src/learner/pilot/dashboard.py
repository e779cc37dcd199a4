"""Pilot's results as plain data, for its own commands, `status` and the report."""

from __future__ import annotations

from typing import TypedDict

from learner import clock
from learner.config import layers
from learner.pilot import evidence, logbook, queue

RECENT_ROWS = 5


class ScoredSession(TypedDict):
    date: str
    repo: str
    scores: dict[str, int | None]
    estimated: bool
    note: str


class LiveManoeuvre(TypedDict):
    axis: str
    constraint: str
    until: str
    expired: bool


class Summary(TypedDict):
    enabled: bool
    indices: dict[str, int | None]
    profile: str | None
    manoeuvre: LiveManoeuvre | None
    recent: list[ScoredSession]
    scored: int
    queued: int


class Reasons(TypedDict):
    date: str | None
    sessions: list[ScoredSession]
    quotes: list[evidence.Quote]


def summary() -> Summary:
    """An index runs from 0 to 100, and is None until its axis has enough scores. No quotes."""
    rows = logbook.Logbook().rows()
    values = logbook.indices_of(rows)
    return Summary(
        enabled=layers.load(None).pilotEnabled,
        indices=values,
        profile=logbook.profile(values),
        manoeuvre=live_manoeuvre(),
        recent=[as_data(row) for row in rows[-RECENT_ROWS:]],
        scored=len(rows),
        queued=len(queue.entries()),
    )


def status_line() -> str | None:
    """What `status` says after the label "Pilot"; None while Pilot is off."""
    if not layers.load(None).pilotEnabled:
        return None
    found = summary()
    parts = [found["profile"] or logbook.NO_PROFILE]
    parts += (f"{axis} {value}" for axis, value in found["indices"].items() if value is not None)
    if found["queued"]:
        parts.append(f"{found['queued']} to score")
    if (live := found["manoeuvre"]) and not live["expired"]:
        parts.append(f"{live['axis']} manoeuvre until {live['until']}")
    return ", ".join(parts)


def why(date: str | None) -> Reasons:
    """The scores of a day with their quotes; of the latest scored day if none is given."""
    rows = logbook.Logbook().rows()
    day = date or (rows[-1].date if rows else None)
    return Reasons(
        date=day,
        sessions=[as_data(row) for row in rows if row.date == day],
        quotes=[quote for quote in evidence.quotes() if quote["date"] == day],
    )


def live_manoeuvre() -> LiveManoeuvre | None:
    live = logbook.live_manoeuvre()
    if live is None:
        return None
    expired = live.has_expired(clock.local_date(clock.now()))
    return LiveManoeuvre(
        axis=live.axis, constraint=live.constraint, until=live.until, expired=expired
    )


def as_data(row: logbook.Row) -> ScoredSession:
    estimated = row.estimated and row.scores["writing"] is not None
    return ScoredSession(
        date=row.date, repo=row.repo, scores=row.scores, estimated=estimated, note=row.note
    )
