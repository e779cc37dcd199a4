"""What an export holds: the whole record, less the repositories that are disabled."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from learner import clock
from learner.config import layers
from learner.config.layers import Config
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.record import (
    beta,
    cards,
    due,
    events,
    history,
    importing,
    recap,
    transaction,
    weak_spots,
)
from learner.record.cards import Card
from learner.record.history import Row
from learner.record.index import Index
from learner.record.memory import WeakSpot, tag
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


def subjects_of(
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


class Contents(NamedTuple):
    """`questions` have a result, and come oldest first. `concepts` has each one's best card."""

    questions: list[Card]
    concepts: list[Card]
    weak_spots: list[WeakSpot]
    subjects: list[Subject]


def read(repository: Repository | None, *, only_here: bool = False) -> Contents:
    """`repository` adds the files that the beta kept inside it, and is the one of `only_here`."""
    config = layers.load(repository)
    if config.unreadable:
        raise LearnerError(
            "The settings cannot be read, so the disabled repositories are not known.\n"
            + "\n".join(config.problems)
        )
    repository = None if config.disabled else repository
    with transaction.reading():
        index = Index()
        logged = [card for card in index.cards_since() if card.verdict]
        is_disabled = cache(lambda root: _is_disabled(root, config))
        # Rows and weak spots name a repository, but not its folder.
        hidden = {_name(card.repo) for card in logged if is_disabled(card.home)}
        hidden |= {_name(os.path.basename(path.rstrip("/"))) for path in config.disabledPaths}
        is_ours = cache(lambda root: due.is_here(root, repository))
        own = {
            _name(card.repo) for card in logged if only_here and card.root and is_ours(card.home)
        }
        own |= {_name(index.name_of(repository))} if repository else set()

        @cache
        def is_hidden(repo: str) -> bool:
            return (bool(repo) and _name(repo) in hidden) or (only_here and _name(repo) not in own)

        def is_allowed(card: Card) -> bool:
            if not card.root:
                return not is_hidden(card.repo)
            return not is_disabled(card.home) and bool(not only_here or is_ours(card.home))

        themes, table = _recap(repository)
        questions = list(filter(is_allowed, [*_unlogged(table, logged), *logged]))
        questions.sort(key=lambda card: card.closed_at)
        latest = {card.key: card for card in questions}
        best = (index.concept_card(key) for key, card in latest.items() if not card.retired)
        concepts = [card for card in best if card and is_allowed(card)]
        spots = [spot for spot in weak_spots.read(repository) if not is_hidden(spot.repo)]
        spot_themes = [index.theme_of(cards.concept_key(s.repo, s.concept)) for s in spots]
    rows = [row for _, row in table if not is_hidden(row.repo)]
    private = {fold(row.theme) for _, row in table if is_hidden(row.repo)}
    private -= {fold(theme) for theme in {row.theme for row in rows}}
    themes = [theme for theme in themes if fold(theme.name) not in private]
    if only_here:
        met = {fold(row.theme) for row in rows}
        themes = [theme for theme in themes if fold(theme.name) in met]
    found = subjects_of(themes, rows, list(zip(spots, spot_themes, strict=True)))
    return Contents(questions, concepts, spots, found)


def _name(repo: str) -> str:
    return fold(tag(repo))


def _is_disabled(root: str, config: Config) -> bool:
    found = due.repository_at(root, None)
    return due.is_disabled(root, config) or (found is not None and layers.load(found).disabled)


def _recap(repository: Repository | None) -> tuple[list[recap.Theme], list[tuple[str, Row]]]:
    """The themes, and each row with the line from which `events import` would make its id."""
    text = storable(transaction.read(recap.NAME))
    themes = recap.themes(text)
    table = [(line, row) for line, row in history.entries(text) if row]
    if repository and (path := beta.path_of(repository, beta.RECAP)):
        text, name = storable(transaction.read(path)), storable(repository.name)
        themes = [*recap.themes(text), *themes]
        table += [(f"|{name}{s}", r._replace(repo=name)) for s, r in history.entries(text) if r]
    return themes, table


def _unlogged(table: list[tuple[str, Row]], logged: list[Card]) -> list[Card]:
    """The rows from before the event log that nobody has imported, as importing makes them."""
    live = (card.closed_at for card in logged if not card.id.startswith(events.IMPORTED_PREFIX))
    live_from = importing.date_of_first(live)
    known = {card.id for card in logged}
    found = []
    for line, row in table:
        if row.date < live_from and (row_id := importing.row_id(line)) not in known:
            try:
                moment = clock.parse(row.date)
            except ValueError:
                continue
            known.add(row_id)
            card = Card(row_id, "quiz", "", row.repo, "", row.style, row.domain, (), None, "", ())
            found.append(
                card._replace(verdict=row.verdict, closed_at=moment, theme=row.theme, note=row.note)
            )
    return found
