"""`pilot-evidence.md`: the quote behind each score, under a heading for each day."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TypedDict

from learner import paths
from learner.pilot import logbook, store
from learner.pilot.logbook import AXES

_DAY = re.compile(r"\s*#+\s*(\d{4}-\d\d-\d\d)")
_AXIS = re.compile(rf"(?:^|\s)[—–-]\s({'|'.join(AXES)})\s?:", re.I)


class Quote(TypedDict):
    date: str
    repo: str
    axis: str
    text: str


def add(date: str, repo: str, quotes: dict[str, str]) -> None:
    """The caller holds `store.lock()`."""
    lines = store.read_lines(store.EVIDENCE)
    new = [f'{repo} — {axis}: "{text}"' for axis, text in quotes.items()]
    same_day = [i for i, (day, line) in enumerate(dated(lines)) if day == date and line.strip()]
    if same_day:
        known = {lines[i] for i in same_day}
        lines[same_day[-1] + 1 : same_day[-1] + 1] = [line for line in new if line not in known]
    else:
        lines += [*([""] if lines else []), f"## {date}", *new]
    store.write_lines(store.EVIDENCE, lines)


def quotes() -> list[Quote]:
    return quotes_in(store.read_lines(store.EVIDENCE))


def quotes_in(lines: list[str]) -> list[Quote]:
    """Oldest first."""
    found = [
        Quote(
            date=day,
            repo=line[: match.start()].strip().removeprefix("- "),
            axis=match[1].lower(),
            text=_unquoted(line[match.end() :].strip()),
        )
        for day, line in dated(lines)
        if (match := _AXIS.search(line))
    ]
    return sorted(found, key=lambda quote: quote["date"])


def dated(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each line with the day that it stands under, which is empty above the first heading."""
    day = ""
    for line in lines:
        if heading := _DAY.match(line):
            day = heading[1]
        yield day, line


def _unquoted(text: str) -> str:
    return text[1:-1] if text.startswith(('"', "“")) and text.endswith(('"', "”")) else text


def forget(before: str | None) -> int:
    """Remove the quotes of the days before a date, or all. Returns how many there were."""
    with store.lock():
        holders = {path: store.lines_at(path) for path in _copies("pilot-evidence")}
        # A write that was killed leaves its temporary file, which may be a copy of either.
        temporary = {path: store.lines_at(path) for path in _copies("learner-", ".tmp")}
        holders |= {path: lines for path, lines in temporary.items() if _has_quotes(lines)}
        gone: dict[str, set[str]] = defaultdict(set)
        for lines in holders.values():
            for quote in quotes_in(lines):
                if _goes(quote["date"], before):
                    gone[quote["date"]].add(quote["text"])
        count = sum(_goes(quote["date"], before) for quote in quotes())
        # The notes go first: once the quotes have gone, nothing tells which notes repeat one.
        for path in [*_copies("pilot.md"), *temporary]:
            _clean_notes(path, gone)
        for path, lines in holders.items():
            kept = [line for day, line in dated(lines) if not _goes(day, before)]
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
    return any(quote["date"] for quote in quotes_in(lines))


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
