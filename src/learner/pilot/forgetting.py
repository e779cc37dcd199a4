"""Removing quotes from every file under `$CFG/learner/` that holds one. Scores stay."""

from __future__ import annotations

import os
from collections import defaultdict

from learner import files, paths
from learner.pilot import evidence, logbook, store


def forget(before: str | None) -> int:
    """Remove the quotes of the days before a date, or all. Returns how many there were."""
    with store.lock():
        holders = {path: store.lines_at(path) for path in _copies("pilot-evidence")}
        holders |= _left_by_a_kill()
        gone: dict[str, set[str]] = defaultdict(set)
        for lines in holders.values():
            for quote in evidence.quotes_in(lines):
                if _goes(quote["date"], before):
                    gone[quote["date"]].add(quote["text"])
        count = sum(_goes(quote["date"], before) for quote in evidence.quotes())
        # The notes go first: once the quotes have gone, nothing tells which notes repeat one.
        for path in _copies("pilot.md"):
            _clean_notes(path, gone)
        for path, lines in holders.items():
            kept = [line for day, line in evidence.dated(lines) if not _goes(day, before)]
            if kept != lines:
                store.rewrite(path, kept)
    return count


def _goes(day: str, before: str | None) -> bool:
    return before is None or "" < day < before


def _copies(name: str) -> list[str]:
    """A file and its copies: in a backup folder, or renamed as editors and people do."""
    return [
        path
        for folder, _, names in os.walk(paths.data_dir())
        for other in names
        if other.lstrip(".#").lower().startswith(name)
        and os.path.isfile(path := f"{folder}/{other}")
    ]


def _left_by_a_kill() -> dict[str, list[str]]:
    """The quotes that were being written when a command was killed."""
    names = files.names_in(paths.data_dir())
    temporary = [paths.data_file(n) for n in names if n.startswith(".learner-")]
    found = {path: store.lines_at(path) for path in temporary}
    return {
        path: lines
        for path, lines in found.items()
        if any(quote["date"] for quote in evidence.quotes_in(lines))
    }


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
