"""Everything that the report says about one repository, as plain values."""

from __future__ import annotations

import shlex
from collections import Counter
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from learner import clock
from learner.authorship import ranking, share, understanding
from learner.authorship.share import Share
from learner.authorship.understanding import Place
from learner.config.layers import Config
from learner.git.repository import Repository
from learner.record import recap, schedule, transaction
from learner.record.cards import Card
from learner.record.due import is_here
from learner.record.history import middle
from learner.record.index import Index
from learner.record.vocabulary import VERDICTS, fold

WEEKS = 12
DAYS_AHEAD = 14
MOST_LISTED = 5


class Week(NamedTuple):
    monday: date
    ok: int
    revisit: int


class WeakTheme(NamedTuple):
    """`note` was written on the latest miss."""

    name: str
    ok: int
    revisit: int
    note: str


class Overview(NamedTuple):
    """`due_soon` counts the concepts that fall due later today and on each following day."""

    name: str
    now: float
    places: list[Place]
    totals: dict[str, int]
    worth_asking: list[Place]
    weeks: list[Week]
    answered: int
    due_now: int
    due_soon: list[int]
    next_due: list[tuple[float, Card]]
    weak_themes: list[WeakTheme]

    @property
    def share(self) -> Share:
        return Share(sum(self.totals.values()), self.totals[understanding.SHOWN])


def gather(repository: Repository, config: Config) -> Overview:
    now = clock.now()
    places = share.all_places(repository, config)
    belongs = cache(lambda root: is_here(root, repository))
    with transaction.reading():
        index = Index()
        name = index.name_of(repository)
        # An imported answer names its repository, but has no root.
        graded = [
            card
            for card in index.cards_since()
            if card.verdict in VERDICTS and (belongs(card.home) if card.root else card.repo == name)
        ]
        due = sorted(row for row in index.due(now + DAYS_AHEAD * schedule.DAY) if belongs(row[2]))
        next_due = [(at, card) for at, id_, _ in due[:MOST_LISTED] if (card := index.card(id_))]
        themes = recap.themes(transaction.read(recap.NAME, leaving=middle))
    graded.sort(key=lambda card: card.closed_at)
    ahead = Counter((day_of(at) - day_of(now)).days for at, _, _ in due if at > now)
    return Overview(
        name=repository.name,
        now=now,
        places=places,
        totals=understanding.lines_by_state(places),
        worth_asking=[place for place, _ in ranking.most_worth_asking(repository, places)],
        weeks=_weeks(graded, day_of(now)),
        answered=len(graded),
        due_now=len(due) - ahead.total(),
        due_soon=[ahead[day] for day in range(DAYS_AHEAD)],
        next_due=next_due,
        weak_themes=_weak_themes(graded, themes),
    )


def day_of(moment: float) -> date:
    return date.fromtimestamp(moment)


def command_for(place: Place) -> str:
    """What to type in a shell, at the repository's root, to be asked about a place."""
    target = f"{place.file}:{place.function}" if place.function else place.file
    # The skill passes the name on to a command, which must not take it for an option.
    return shlex.join(["claude", f"/learner quiz {'./' * target.startswith('-')}{target}"])


def as_object(overview: Overview) -> dict[str, object]:
    return {
        "repo": overview.name,
        "lines": overview.share.lines,
        "likely_lines": sum(place.likely_lines for place in overview.places),
        "percent": overview.share.percent,
        "states": overview.totals,
        "places": [_described(place) for place in overview.places],
        "worth_asking": [
            _described(p) | {"command": command_for(p)} for p in overview.worth_asking
        ],
        "weeks": [week._asdict() | {"monday": str(week.monday)} for week in overview.weeks],
        "due": overview.due_now,
        "due_soon": overview.due_soon,
        "weak_themes": [theme._asdict() for theme in overview.weak_themes],
    }


def _described(place: Place) -> dict[str, object]:
    fields = (
        "file",
        "function",
        "first_line",
        "last_line",
        "lines",
        "state",
        "changed",
        "likely_lines",
    )
    return {field: getattr(place, field) for field in fields}


def _weeks(graded: list[Card], today: date) -> list[Week]:
    first = today - timedelta(days=today.weekday(), weeks=WEEKS - 1)
    counts = Counter(((day_of(card.closed_at) - first).days // 7, card.verdict) for card in graded)
    return [
        Week(first + timedelta(weeks=week), counts[week, "ok"], counts[week, "revisit"])
        for week in range(WEEKS)
    ]


def _weak_themes(graded: list[Card], themes: list[recap.Theme]) -> list[WeakTheme]:
    """The themes still to improve that were missed in this repository, the most missed first."""
    by_theme: dict[str, list[Card]] = {}
    for card in graded:
        by_theme.setdefault(fold(card.theme), []).append(card)
    weak = []
    for key, name in {fold(t.name): t.name for t in themes if not t.mastered}.items():
        answers = by_theme.get(key, [])
        if misses := [card for card in answers if card.verdict != "ok"]:
            note = misses[-1].note or misses[-1].concept
            weak.append(WeakTheme(name, len(answers) - len(misses), len(misses), note))
    return sorted(weak, key=lambda theme: (-theme.revisit, theme.ok))
