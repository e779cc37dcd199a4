"""Removing quotes from every file under `$CFG/learner/` that holds one. Scores stay."""

from __future__ import annotations

import os
from collections import defaultdict

from learner import paths
from learner.pilot import evidence, logbook, store


def forget(before: str | None) -> int:
    """Remove the quotes of the days before a date, or all. Returns how many there were."""
    with store.lock():
        holders = {path: store.lines_at(path) for path in _copies("pilot-evidence")}
        # A write that was killed leaves its temporary file, which may be a copy of either.
        temporary = {path: store.lines_at(path) for path in _copies("learner-", ".tmp")}
        holders |= {path: lines for path, lines in temporary.items() if _has_quotes(lines)}
        gone: dict[str, set[str]] = defaultdict(set)
        for lines in holders.values():
            for quote in evidence.quotes_in(lines):
                if _goes(quote["date"], before):
                    gone[quote["date"]].add(quote["text"])
        count = sum(_goes(quote["date"], before) for quote in evidence.quotes())
        # The notes go first: once the quotes have gone, nothing tells which notes repeat one.
        for path in [*_copies("pilot.md"), *temporary]:
            _clean_notes(path, gone)
        for path, lines in holders.items():
            kept = [line for day, line in evidence.dated(lines) if not _goes(day, before)]
            if kept != lines:
                store.rewrite(path, kept)
    return count


def _goes(day: str, before: str | None) -> bool:
    return before is None or "" < day < before


def _copies(start: str, end: str = "") -> list[str]:
    """A file and its copies: in a backup folder, or renamed as editors and people do."""
    named = (
        f"{folder}/{name}"
        for folder, _, names in os.walk(paths.data_dir())
        for name in names
        if name.lstrip(".#").lower().startswith(start) and name.endswith(end)
    )
    return list(filter(os.path.isfile, named))


def _has_quotes(lines: list[str]) -> bool:
    return any(quote["date"] for quote in evidence.quotes_in(lines))


def _clean_notes(path: str, gone: dict[str, set[str]]) -> None:
    # In the shell edition the model wrote each row's note, and could repeat a quote there.
    lines = store.lines_at(path)
    cleaned = list(lines)
    for index, row in enumerate(map(logbook.parse_row, lines)):
        if row and any(text and text in row.note for text in gone.get(row.date, ())):
            row.note = ""
            cleaned[index] = row.line()
    if cleaned != lines:
        store.rewrite(path, cleaned)
