"""Each theme with its counts and its level: the rows of the Notion database."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from learner.record.history import Row
from learner.record.memory import WeakSpot
from learner.record.recap import Theme
from learner.record.vocabulary import fold
from learner.textfile import storable

LEVELS = ("Discovered", "Shaky", "Progressing", "Solid", "Mastered")


class Subject(NamedTuple):
    """`passes` counts every row on the theme, and `to_revisit` those missed or skipped."""

    name: str
    domain: str
    level: str
    passes: int
    to_revisit: int
    last_reviewed: str | None
    repos: list[str]
    open_concepts: list[str]


def level(*, mastered: bool, ok: int, bad: int) -> str:
    if mastered:
        return "Mastered"
    if not ok and not bad:
        return "Discovered"
    if ok < bad:
        return "Shaky"
    return "Solid" if not bad and ok >= 2 else "Progressing"


def compute(
    themes: Iterable[Theme], rows: Iterable[Row], spots: Iterable[tuple[WeakSpot, str]]
) -> list[Subject]:
    """`spots` pairs each open weak spot with its card's theme, which is empty if it has none."""
    listed = {theme.key: theme for theme in themes}
    by_name = {key[1]: key for key in listed}

    @cache
    def key_of(domain: str, name: str) -> tuple[str, str]:
        # The recap lists a theme once, whatever the domains of the questions on it.
        key = (fold(domain), fold(name))
        return key if key in listed else by_name.get(key[1], key)

    tagged: dict[tuple[str, str], list[Row]] = {}
    missed_on: dict[tuple[str, str, str], str] = {}
    for row in (row for row in rows if row.theme):
        key = key_of(row.domain, row.theme)
        listed.setdefault(key, Theme(row.domain, row.theme, mastered=False))
        tagged.setdefault(key, []).append(row)
        if row.verdict == "revisit":
            missed_on[row.domain, row.repo, row.date] = row.theme
    concepts: dict[tuple[str, str], list[str]] = {}
    for spot, theme in spots:
        if not theme and key_of(spot.domain, spot.concept) not in listed:
            # The shell edition tied a weak spot to its theme only by the row of the same miss.
            theme = missed_on.get((spot.domain, spot.repo, spot.seen), "")
        concepts.setdefault(key_of(spot.domain, theme or spot.concept), []).append(spot.concept)
    return [
        _subject(listed[key], tagged.get(key, []), concepts.get(key, [])) for key in sorted(listed)
    ]


def _subject(theme: Theme, rows: list[Row], concepts: list[str]) -> Subject:
    bad = sum(row.verdict != "ok" for row in rows)
    return Subject(
        name=theme.name,
        domain=theme.domain,
        level=level(mastered=theme.mastered, ok=len(rows) - bad, bad=bad),
        passes=len(rows),
        to_revisit=bad,
        last_reviewed=max((row.date for row in rows), default=None),
        repos=sorted({row.repo for row in rows if row.repo}),
        open_concepts=list(dict.fromkeys(map(storable, concepts))),
    )
