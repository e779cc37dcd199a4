"""Everything that the report says about one repository, as plain values."""

from __future__ import annotations

from collections import Counter
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from learner import clock
from learner.git.repository import Repository
from learner.record import recap, schedule, transaction
from learner.record.cards import Card
from learner.record.due import is_here
from learner.record.history import middle
from learner.record.index import Index
from learner.record.vocabulary import VERDICTS, fold
from learner.report.headline import Headline, described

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
    """`due_soon` counts the concepts that fall due later today and on each following day.

    `retired` has the keys of the places' concepts that are out of review.
    """

    name: str
    now: float
    headline: Headline
    retired: set[str]
    weeks: list[Week]
    answered: int
    due_now: int
    due_soon: list[int]
    next_due: list[tuple[float, Card]]
    weak_themes: list[WeakTheme]


def gather(repository: Repository, headline: Headline) -> Overview:
    now = clock.now()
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
        due = [row for row in index.due(now + DAYS_AHEAD * schedule.DAY) if belongs(row[2])]
        next_due = [(at, card) for at, id_, _ in due[:MOST_LISTED] if (card := index.card(id_))]
        themes = recap.themes(transaction.read(recap.NAME, leaving=middle))
        right = {place.card.key for place in headline.places if place.card and place.fades_at}
        retired = {key for key in right if (latest := index.latest(key)) and latest.retired}
    graded.sort(key=lambda card: card.closed_at)
    ahead = Counter((day_of(at) - day_of(now)).days for at, _, _ in due if at > now)
    return Overview(
        name=repository.name,
        now=now,
        headline=headline,
        retired=retired,
        weeks=_weeks(graded, day_of(now)),
        answered=len(graded),
        due_now=len(due) - ahead.total(),
        due_soon=[ahead[day] for day in range(DAYS_AHEAD)],
        next_due=next_due,
        weak_themes=_weak_themes(graded, themes),
    )


def day_of(moment: float) -> date:
    return date.fromtimestamp(moment)


def as_object(overview: Overview) -> dict[str, object]:
    return {
        "repo": overview.name,
        **overview.headline.as_object(),
        "places": list(map(described, overview.headline.places)),
        "weeks": [week._asdict() | {"monday": str(week.monday)} for week in overview.weeks],
        "due": overview.due_now,
        "due_soon": overview.due_soon,
        "weak_themes": [theme._asdict() for theme in overview.weak_themes],
    }


def _weeks(graded: list[Card], today: date) -> list[Week]:
    first = today - timedelta(days=today.weekday(), weeks=WEEKS - 1)
    counts = Counter(((day_of(card.closed_at) - first).days // 7, card.verdict) for card in graded)
    return [
        Week(first + timedelta(weeks=week), counts[week, "ok"], counts[week, "revisit"])
        for week in range(WEEKS)
    ]


def _weak_themes(graded: list[Card], themes: list[recap.Theme]) -> list[WeakTheme]:
    """The themes still to improve that were missed in this repository, the most missed first.

    A concept with no theme stands for itself, until it is answered rightly or retired.
    """
    by_theme: dict[str, list[Card]] = {}
    by_concept: dict[str, list[Card]] = {}
    for card in graded:
        by_theme.setdefault(fold(card.theme), []).append(card)
        by_concept.setdefault(card.key, []).append(card)
    unmastered = {fold(theme.name): theme.name for theme in themes if not theme.mastered}
    groups = [(name, by_theme.get(key, [])) for key, name in unmastered.items()]
    groups += [
        (cards[-1].subject, cards)
        for cards in by_concept.values()
        if cards[-1].verdict != "ok" and not (cards[-1].retired or any(c.theme for c in cards))
    ]
    weak = []
    for name, answers in groups:
        if misses := [card for card in answers if card.verdict != "ok"]:
            last = misses[-1]
            note = last.note or (last.concept if last.theme else "")
            weak.append(WeakTheme(name, len(answers) - len(misses), len(misses), note))
    return sorted(weak, key=lambda theme: (-theme.revisit, theme.ok))
