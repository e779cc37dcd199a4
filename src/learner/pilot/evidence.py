"""`pilot-evidence.md`: the quote behind each score, under a heading for each day."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TypedDict

from learner.pilot import store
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
